//! Keyframed motion as OpenSimulator stores it: its class `KeyframeMotion`, serialised by .NET.

use super::dotnet::{Node, Stream};
use super::{Keyframe, Keyframes, MAX_KEYFRAMES, PlayMode, Progress, notes};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Quat, Vec3};
use region_format::{Object, UnknownElement};

pub const ELEMENT: &str = "KeyframeMotion";
/// By their numbers there, which are not those of scripts.
const MODES: [PlayMode; 4] =
    [PlayMode::Forward, PlayMode::Reverse, PlayMode::Loop, PlayMode::PingPong];

pub fn element(object: &Object) -> Option<&UnknownElement> {
    object.unknown.iter().find(|element| element.name == ELEMENT)
}

/// `None` if it has none, or that cannot be read.
pub fn read(object: &Object) -> Option<(Keyframes, Progress)> {
    let bytes = BASE64_STANDARD.decode(notes::content(element(object)?)?).ok()?;
    let stream = Stream::read(&bytes)?;
    let number = |path: &[&str]| stream.at(stream.root()?, path)?.number();
    let Node::Array(frames) = stream.at(stream.root()?, &["m_keyframes"])? else { return None };
    if frames.len() > MAX_KEYFRAMES {
        return None;
    }
    let keyframes = Keyframes {
        mode: *MODES.get(number(&["m_mode", "value__"])? as usize)?,
        frames: frames.iter().map(|frame| keyframe(&stream, frame)).collect::<Option<_>>()?,
    };

    // It counts the passes that it has begun, and lists the frames that are left of the last.
    let (passes, left) = (number(&["m_iterations"])? as usize, number(&["m_frames", "_size"])?);
    let leg = passes.checked_mul(frames.len())?.checked_sub(left as usize)?;
    let leg = if keyframes.repeats() { leg.checked_rem(keyframes.legs())? } else { leg };
    let [whole, rest] = ["TimeTotal", "TimeMS"].map(|name| number(&["m_currentFrame", name]));
    let seconds = if left > 0.0 { (whole? - rest?) / 1000.0 } else { 0.0 };
    let progress = Progress { is_playing: number(&["m_running"])? != 0.0, leg, seconds };
    let progress = if leg < keyframes.legs() { progress } else { Progress::default() };
    Some((keyframes, progress))
}

/// One with no position or no rotation has a null there.
fn keyframe<'a>(stream: &Stream<'a>, frame: &Node<'a>) -> Option<Keyframe> {
    let part = |path: &[&str]| stream.at(frame, path)?.number().map(|it| it as f32);
    let shift = ["X", "Y", "Z"].map(|axis| part(&["Position", axis]).unwrap_or_default());
    let turn = ["X", "Y", "Z", "W"].map(|axis| part(&["Rotation", axis]).unwrap_or_default());
    let seconds = part(&["TimeMS"])? / 1000.0;
    Some(Keyframe { shift: Vec3::from(shift), turn: Quat::from_array(turn), seconds })
}

//! `llSetKeyframedMotion`, and the events at its start and end.

use super::super::outcome::mistake;
use super::super::{Acting, Arguments, Library, Stop};
use crate::scene::motion::{Command, Keyframe, Keyframes, MAX_KEYFRAMES, PlayMode};
use crate::script::Value;
use crate::viewer::scripting::agenda::{event, post_to_prim};
use glam::{Quat, Vec3};

const COMMAND: i32 = 0;
const MODE: i32 = 1;
const DATA: i32 = 2;
const ROTATION: i32 = 1;
const TRANSLATION: i32 = 2;
/// By the `KFM_` constants.
const MODES: [PlayMode; 4] =
    [PlayMode::Forward, PlayMode::Loop, PlayMode::PingPong, PlayMode::Reverse];
const COMMANDS: [Command; 3] = [Command::Play, Command::Stop, Command::Pause];
/// In the machine's units, to write a frame and read it back.
const COST_PER_FRAME: i64 = 600;
/// To read a path that was not playing.
const COST_PER_BYTE: i64 = 3;

pub(super) fn register(library: &mut Library) {
    library.raises(&["moving_start", "moving_end"]);
    library.act("llSetKeyframedMotion", |me, given| {
        if !given.list(0).is_empty() {
            return play(me, given);
        } else if given.list(1).is_empty() {
            command(me, Command::Stop);
        }
        // However many there are, they come to the last, after a rewind if any is a stop.
        let all = || option(given, COMMAND).filter_map(|it| chosen(COMMANDS, it));
        let (stop, last) = (all().find(|&it| it == Command::Stop), all().last());
        stop.filter(|_| stop != last).into_iter().chain(last).for_each(|it| command(me, it));
        Ok(())
    });
}

/// Each value that the options give to that one.
fn option(given: Arguments<'_>, name: i32) -> impl Iterator<Item = i32> {
    let pairs = given.list(1).as_chunks().0.iter();
    pairs.filter(move |[it, _]| it.integer() == name).map(|[_, value]| value.integer())
}

fn chosen<T: Copy, const N: usize>(all: [T; N], number: i32) -> Option<T> {
    all.get(usize::try_from(number).ok()?).copied()
}

fn play(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let mode = option(given, MODE).filter_map(|it| chosen(MODES, it)).last().unwrap_or_default();
    let data = option(given, DATA).last().unwrap_or(ROTATION | TRANSLATION);
    let (shifts, turns) = (data & TRANSLATION != 0, data & ROTATION != 0);
    let frames = given.list(0).chunks_exact(1 + usize::from(shifts) + usize::from(turns));
    if frames.len() > MAX_KEYFRAMES {
        return mistake(format!("there can be {MAX_KEYFRAMES} keyframes at most"));
    }
    me.pay_for_copy();
    me.spent += COST_PER_FRAME * frames.len() as i64;
    let frames = (1..).zip(frames).map(|(number, values)| {
        let wrong = || Stop::Fail(format!("keyframe {number} has a value of the wrong type"));
        keyframe(given.with(values), shifts, turns).ok_or_else(wrong)
    });
    let (slot, frames) = (me.place.object, frames.collect::<Result<_, _>>()?);
    if me.region.scene.set_keyframes(slot, &Keyframes { mode, frames }) {
        announce(me, "moving_start");
    }
    Ok(())
}

fn keyframe(it: Arguments, shifts: bool, turns: bool) -> Option<Keyframe> {
    let (second, last) = (usize::from(shifts), it.values.len() - 1);
    let is = |index: usize, kind| it.values[index].kind().name() == kind;
    let seconds = match it.values[last] {
        Value::Integer(whole) => whole as f32,
        Value::Float(_) => it.float(last),
        _ => return None,
    };
    let shift = if shifts { is(0, "vector").then(|| it.vector(0))? } else { Vec3::ZERO };
    let turn =
        if turns { is(second, "rotation").then(|| it.rotation(second))? } else { Quat::IDENTITY };
    Some(Keyframe { shift, turn, seconds })
}

fn command(me: &mut Acting, command: Command) {
    let (slot, scene) = (me.place.object, &mut me.region.scene);
    let was_playing = scene.is_playing_keyframes(slot);
    if command == Command::Play && !was_playing {
        me.spent += COST_PER_BYTE * scene.keyframe_bytes(slot) as i64;
    }
    scene.command_keyframes(slot, command);
    match (was_playing, scene.is_playing_keyframes(slot)) {
        (_, true) => announce(me, "moving_start"),
        (true, false) => announce(me, "moving_end"),
        (false, false) => return,
    }
    me.pay_for_copy();
}

fn announce(me: &mut Acting, name: &str) {
    let root = me.root_place();
    post_to_prim(me.region, root, &event(name, []));
}

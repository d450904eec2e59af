//! A path of keyframes, and how far along it an object is.

use super::notes::Note;
use crate::physics::unit;
use glam::{Quat, Vec3};
use region_format::Prim;
use serde::{Deserialize, Serialize};

pub const MAX_KEYFRAMES: usize = 4096;
/// The least is a tick of OpenSimulator's.
const SECONDS: [f32; 2] = [0.05, 1e7];
const LONGEST_SHIFT: f32 = 65_536.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlayMode {
    #[default]
    Forward,
    Reverse,
    Loop,
    PingPong,
}

/// A move from wherever the last one ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframe {
    /// Along the region's axes.
    pub shift: Vec3,
    /// About the object's own.
    pub turn: Quat,
    pub seconds: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframes {
    pub mode: PlayMode,
    pub frames: Vec<Keyframe>,
}

impl Note for Keyframes {
    const ELEMENT: &'static str = "HeartlandKeyframes";
    const MAX_BYTES: usize = 256 * MAX_KEYFRAMES;
}

/// It goes with a pose, so while it plays it is kept beside the object as that is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub(super) is_playing: bool,
    /// A frame as it is played. A ping-pong has two for each.
    pub(super) leg: usize,
    pub(super) seconds: f64,
}

impl Note for Progress {
    const ELEMENT: &'static str = "HeartlandKeyframeProgress";
}

impl Progress {
    pub fn write_to(&self, root: &mut Prim) {
        self.write(root);
    }
}

impl Keyframes {
    pub(super) fn repeats(&self) -> bool {
        matches!(self.mode, PlayMode::Loop | PlayMode::PingPong)
    }

    pub(super) fn legs(&self) -> usize {
        self.frames.len() * if self.mode == PlayMode::PingPong { 2 } else { 1 }
    }

    /// Within limits, whatever is stored. `None` past the last.
    pub(super) fn leg(&self, leg: usize) -> Option<Keyframe> {
        let from_end = self.legs().checked_sub(leg)?.checked_sub(1)?;
        let is_back = self.mode == PlayMode::Reverse || leg >= self.frames.len();
        let Keyframe { shift, turn, seconds } = self.frames[if is_back { from_end } else { leg }];
        let shift = shift.clamp(Vec3::splat(-LONGEST_SHIFT), Vec3::splat(LONGEST_SHIFT));
        let turn = unit(turn);
        let (shift, turn) = if is_back { (-shift, turn.conjugate()) } else { (shift, turn) };
        Some(Keyframe { shift, turn, seconds: seconds.clamp(SECONDS[0], SECONDS[1]) })
    }
}

impl Keyframe {
    /// The shorter way round.
    pub(super) fn scaled_axis(&self) -> Vec3 {
        if self.turn.w < 0.0 { -self.turn } else { self.turn }.to_scaled_axis()
    }

    /// The shift and turn that have been made after that long.
    pub(super) fn after(&self, seconds: f64) -> (Vec3, Quat) {
        let share = (seconds / f64::from(self.seconds)).clamp(0.0, 1.0) as f32;
        (self.shift * share, Quat::from_scaled_axis(self.scaled_axis() * share))
    }
}

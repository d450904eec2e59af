//! Walks or flies an avatar in a straight line to a place.

use super::locomotion::{ControlFlags, Controls};
use glam::{Quat, Vec3};
use std::time::{Duration, Instant};

// Each is more than a frame's travel, or the avatar would overshoot and turn back.
const WALK_ARRIVAL_METRES: f32 = 0.5;
const FLY_ARRIVAL_METRES: f32 = 1.0;
/// It slows down within this many times the distance of arrival.
const SLOW_WITHIN: f32 = 6.0;
/// It is stuck if it has not come this much nearer in this time.
const PROGRESS_METRES: f32 = 0.25;
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Autopilot {
    target: Vec3,
    nearest: f32,
    gives_up_at: Instant,
}

impl Autopilot {
    pub fn new(now: Instant, target: Vec3) -> Self {
        Self { target, nearest: f32::INFINITY, gives_up_at: now + PATIENCE }
    }

    /// The controls to use in place of the viewer's. `None` on arrival, on a key, or when stuck.
    pub fn steer(&mut self, now: Instant, position: Vec3, own: Controls) -> Option<Controls> {
        let (way, arrival) = if own.flags.contains(ControlFlags::FLY) {
            (self.target - position, FLY_ARRIVAL_METRES)
        } else {
            ((self.target - position).with_z(0.0), WALK_ARRIVAL_METRES)
        };
        let metres = way.length();
        if metres < self.nearest - PROGRESS_METRES {
            (self.nearest, self.gives_up_at) = (metres, now + PATIENCE);
        }
        if metres <= arrival || now >= self.gives_up_at || own.flags.takes_over() {
            return None;
        }
        let mut flags = own.flags | ControlFlags::AT_POS;
        flags.set(ControlFlags::FAST_AT, metres > arrival * SLOW_WITHIN);
        let pitch = Quat::from_rotation_y(-way.z.atan2(way.truncate().length()));
        let body_rotation = Quat::from_rotation_z(way.truncate().to_angle()) * pitch;
        Some(Controls { flags, body_rotation, ..own })
    }
}

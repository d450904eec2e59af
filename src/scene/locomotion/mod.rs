//! Turns a viewer's controls into a drive for physics and a gait for animation.

mod controls;
mod gait;
#[cfg(test)]
mod tests;

pub use controls::{ControlFlags, Controls};
pub use gait::Gait;

use crate::physics::{AvatarState, Drive};
use glam::{Vec2, Vec3};
use std::time::{Duration, Instant};

// Metres a second.
const WALK_SPEED: f32 = 3.4;
const SLOW_WALK_SPEED: f32 = 2.0;
const RUN_SPEED: f32 = 5.1;
const FLY_SPEED: f32 = 14.0;
const SLOW_FLY_SPEED: f32 = 8.4;
const JUMP_SPEED: f32 = 6.0;
/// Dropping faster than this, for longer than `FALL_DELAY`, is a fall.
const FALL_SPEED: f32 = 3.0;
const SOFT_LAND_SPEED: f32 = 12.6;
const STAND_UP_SPEED: f32 = 17.3;
/// The share of its speed that an avatar keeps while the stop key is held.
const STOPPING: f32 = 0.2;

/// A tap on a key may be a single message, and moves the avatar for this long.
const NUDGE_TIME: Duration = Duration::from_millis(200);
const PRE_JUMP_TIME: Duration = Duration::from_millis(450);
const FALL_DELAY: Duration = Duration::from_millis(800);
const LAND_TIME: Duration = Duration::from_millis(600);
const SOFT_LAND_TIME: Duration = Duration::from_millis(1500);
const STAND_UP_TIME: Duration = Duration::from_secs(3);

/// One avatar's movement from frame to frame.
#[derive(Clone, Debug, Default)]
pub struct Locomotion {
    gait: Gait,
    /// When a pre-jump or a landing ends, if the viewer does not end it first.
    gait_ends: Option<Instant>,
    /// The moves of the last nudge, and when they end.
    nudge: Option<(ControlFlags, Instant)>,
    dropping_since: Option<Instant>,
    /// The last two frames' downward speeds, since the frame of a landing is cut short.
    drop_speeds: [f32; 2],
}

impl Locomotion {
    pub fn gait(&self) -> Gait {
        self.gait
    }

    /// Call once a frame, before the physics step, with the state that the last step left.
    pub fn update(&mut self, now: Instant, controls: &Controls, state: &AvatarState) -> Drive {
        let flags = controls.flags;
        let direction = self.moves(now, flags).direction();
        let grounded = state.ground.is_some();
        let flying = flags.contains(ControlFlags::FLY);
        let dropping = !grounded && !flying && state.velocity.z < -0.5;
        self.dropping_since = dropping.then(|| self.dropping_since.unwrap_or(now));
        let fast = controls.always_run || flags.intersects(ControlFlags::FAST);
        let stopping = flags.contains(ControlFlags::STOP);
        let brake = if stopping { STOPPING } else { 1.0 };

        if flying {
            self.gait = flying_gait(direction, fast && !stopping, grounded);
            let speed = if fast { FLY_SPEED } else { SLOW_FLY_SPEED };
            return Drive::Fly(controls.facing() * direction.normalize_or_zero() * speed * brake);
        }

        let speed = match (grounded && direction.z < 0.0, controls.always_run, fast) {
            (false, true, _) => RUN_SPEED,
            (false, false, true) => WALK_SPEED,
            _ => SLOW_WALK_SPEED,
        };
        let along = controls.heading().rotate(direction.truncate().normalize_or_zero());
        let along = along * speed * brake;
        if !grounded {
            self.in_the_air(now, direction, state.velocity);
            // The stop key arrests a fall.
            let arrested = stopping && self.gait == Gait::Fall && direction == Vec3::ZERO;
            return if arrested { Drive::Fly(Vec3::ZERO) } else { Drive::Walk(along) };
        }
        self.on_the_ground(now, controls, direction);
        self.drop_speeds = [0.0; 2];
        match self.gait {
            Gait::Jump => Drive::Jump { along, up: JUMP_SPEED },
            _ => Drive::Walk(along),
        }
    }

    /// The keys that are held, and those of a recent nudge.
    fn moves(&mut self, now: Instant, flags: ControlFlags) -> ControlFlags {
        let (held, nudged) = (flags & ControlFlags::MOVES, flags.nudged_moves());
        if !nudged.is_empty() {
            self.nudge = Some((nudged, now + NUDGE_TIME));
        } else if !held.is_empty() {
            self.nudge = None;
        }
        self.nudge = self.nudge.filter(|&(_, ends)| now < ends);
        self.nudge.map_or(held, |(nudged, _)| held | nudged)
    }

    fn in_the_air(&mut self, now: Instant, direction: Vec3, velocity: Vec3) {
        self.drop_speeds = [self.drop_speeds[1], -velocity.z];
        let long = self.dropping_since.is_some_and(|since| now - since > FALL_DELAY);
        self.gait = match self.gait {
            _ if long && velocity.z < -FALL_SPEED => Gait::Fall,
            Gait::Fly | Gait::FlySlow | Gait::HoverUp | Gait::HoverDown => Gait::Hover,
            Gait::Walk | Gait::Run if direction == Vec3::ZERO => Gait::Stand,
            Gait::PreJump => Gait::Stand,
            gait => gait,
        };
    }

    fn on_the_ground(&mut self, now: Instant, controls: &Controls, direction: Vec3) {
        let flags = controls.flags;
        let finish = flags.contains(ControlFlags::FINISH_ANIM);
        let playing = !finish && self.gait_ends.is_some_and(|ends| now < ends);
        // A nudge upwards is no jump.
        let up = flags.contains(ControlFlags::UP_POS) && direction.z > 0.0;
        let moving = direction.truncate() != Vec2::ZERO;
        let impact = self.drop_speeds[0].max(self.drop_speeds[1]);
        let (gait, lasts) = match self.gait {
            Gait::PreJump if playing => return,
            Gait::PreJump => (Gait::Jump, None),
            _ if up && finish => (Gait::Jump, None),
            _ if up => (Gait::PreJump, Some(PRE_JUMP_TIME)),
            // Walking on cuts a landing short, or the avatar would slide along in it.
            _ if moving => (walking_gait(controls, direction), None),
            Gait::Land | Gait::SoftLand | Gait::StandUp if playing => return,
            Gait::Fall if impact > STAND_UP_SPEED => (Gait::StandUp, Some(STAND_UP_TIME)),
            Gait::Fall if impact > SOFT_LAND_SPEED => (Gait::SoftLand, Some(SOFT_LAND_TIME)),
            Gait::Fall | Gait::Jump | Gait::Hover | Gait::HoverDown | Gait::Fly | Gait::FlySlow => {
                (Gait::Land, Some(LAND_TIME))
            }
            _ => (standing_gait(flags, direction), None),
        };
        (self.gait, self.gait_ends) = (gait, lasts.map(|time| now + time));
    }
}

fn flying_gait(direction: Vec3, fast: bool, grounded: bool) -> Gait {
    match (direction.truncate() != Vec2::ZERO, fast) {
        (true, true) => Gait::Fly,
        (true, false) => Gait::FlySlow,
        _ if direction.z > 0.0 => Gait::HoverUp,
        _ if direction.z < 0.0 && grounded => Gait::Land,
        _ if direction.z < 0.0 => Gait::HoverDown,
        _ => Gait::Hover,
    }
}

fn walking_gait(controls: &Controls, direction: Vec3) -> Gait {
    if direction.z < 0.0 {
        Gait::CrouchWalk
    } else if controls.flags.contains(ControlFlags::STOP) {
        Gait::Stand
    } else if controls.always_run {
        Gait::Run
    } else {
        Gait::Walk
    }
}

fn standing_gait(flags: ControlFlags, direction: Vec3) -> Gait {
    if direction.z < 0.0 {
        Gait::Crouch
    } else if flags.contains(ControlFlags::TURN_LEFT) {
        Gait::TurnLeft
    } else if flags.contains(ControlFlags::TURN_RIGHT) {
        Gait::TurnRight
    } else {
        Gait::Stand
    }
}

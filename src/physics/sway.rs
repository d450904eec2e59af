//! What scripts do to avatars. It bends their drive and momentum just before a step, so those whom
//! nothing sways pay nothing.

use super::avatar::{Avatar, AvatarHandle};
use super::steering::{GRAVITY, TERMINAL_SPEED};
use super::{Drive, Goal, Hover, World};
use glam::{Vec2, Vec3};

/// Legs and flight resist a force, so it adds the speed that it would give in this many seconds.
const DRIFT_SECONDS: f32 = 0.5;
/// How fast a pushed avatar's feet slow it, in m/s².
const SKID: f32 = 12.0;
/// A push that is upwards by less than this, in metres a second, leaves the feet on the ground.
const LIFT_OFF: f32 = 0.5;
/// Anything slower would be taken for rest, and a weak pull would never get going.
const STIR: f32 = 0.05;
/// A goal that is no higher than this above a walker is walked to.
const WALKABLE_RISE: f32 = 1.0;
const ARRIVED: f32 = 0.1;

/// It holds for one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sway {
    pub acceleration: Vec3,
    pub buoyancy: f32,
    pub goal: Option<Goal>,
    pub hover: Option<Hover>,
}

impl World {
    /// To be called after [`drive`](Self::drive). Says whether the goal has been reached.
    pub fn sway(&mut self, handle: AvatarHandle, sway: Sway, seconds: f32) -> bool {
        let Some(index) = self.index_of(handle) else { return false };
        let avatar = &mut self.avatars[index];
        let position = avatar.state.position;
        if let Some(goal) = sway.goal {
            return avatar.make_for(goal, seconds);
        }
        let drift = sway.acceleration * DRIFT_SECONDS;
        let climb = |it: Hover| it.climb(position, &self.scenery.terrain, self.water, seconds);
        let along = wish_of(avatar.drive) + drift.truncate();
        avatar.drive = match (sway.hover.and_then(climb), avatar.drive) {
            (Some(climb), _) => {
                avatar.motion.momentum.z = climb;
                Drive::Fly(along.extend(climb))
            }
            (None, Drive::Fly(wish)) => Drive::Fly(wish + drift),
            (None, drive) => {
                avatar.lift(sway.acceleration.z + sway.buoyancy * GRAVITY, seconds);
                with_wish(drive, along)
            }
        }
        .limited();
        false
    }

    /// Adds to an avatar's velocity. On the ground it skids to a halt.
    pub fn push_avatar(&mut self, handle: AvatarHandle, change: Vec3) {
        let Some(index) = self.index_of(handle).filter(|_| change.length().is_finite()) else {
            return;
        };
        let avatar = &mut self.avatars[index];
        avatar.set_velocity((avatar.motion.momentum + change).clamp_length_max(TERMINAL_SPEED));
        avatar.motion.grounded &= change.z < LIFT_OFF;
        self.skidding.insert(handle);
    }

    pub(super) fn skid(&mut self, seconds: f32) {
        for handle in std::mem::take(&mut self.skidding) {
            let Some(index) = self.index_of(handle) else { continue };
            let Avatar { drive, motion, .. } = &mut self.avatars[index];
            let wish = wish_of(*drive);
            let along = motion.momentum.truncate().move_towards(wish, SKID * seconds);
            if along != wish && !matches!(drive, Drive::Fly(_)) {
                *drive = with_wish(*drive, along);
                self.skidding.insert(handle);
            }
        }
    }
}

impl Avatar {
    fn make_for(&mut self, goal: Goal, seconds: f32) -> bool {
        let way = goal.position - self.state.position;
        let velocity = goal.velocity(self.state.position, seconds);
        if self.motion.grounded && !matches!(self.drive, Drive::Fly(_)) && way.z < WALKABLE_RISE {
            let level = Goal { position: goal.position - Vec3::Z * way.z, ..goal };
            self.drive = Drive::Walk(level.velocity(self.state.position, seconds).truncate());
            return way.truncate().length() < ARRIVED;
        }
        (self.drive, self.motion.momentum) = (Drive::Fly(velocity), velocity);
        way.length() < ARRIVED
    }

    /// Takes so much off gravity, in m/s².
    fn lift(&mut self, lift: f32, seconds: f32) {
        let (motion, net) = (&mut self.motion, lift - GRAVITY);
        motion.grounded &= net <= 0.0;
        if !motion.grounded && lift.is_finite() {
            if motion.momentum.z == 0.0 && net != 0.0 {
                motion.momentum.z = STIR.copysign(net);
            }
            motion.momentum.z = (motion.momentum.z + lift * seconds).min(TERMINAL_SPEED);
        }
    }
}

fn wish_of(drive: Drive) -> Vec2 {
    match drive {
        Drive::Walk(along) | Drive::Jump { along, .. } => along,
        Drive::Fly(velocity) => velocity.truncate(),
    }
}

fn with_wish(drive: Drive, along: Vec2) -> Drive {
    match drive {
        Drive::Jump { up, .. } => Drive::Jump { along, up },
        _ => Drive::Walk(along),
    }
}

//! Turns what an avatar wants to do into the velocity that its body starts a step with.

use super::footing::Surface;
use glam::{Vec2, Vec3};

pub(super) const GRAVITY: f32 = 9.8;
pub(super) const TERMINAL_SPEED: f32 = 50.0;
/// A free walker changes velocity at once, so that a turn costs viewers one update. One that is
/// held back pushes only this hard, in m/s².
const PUSH_ACCELERATION: f32 = 20.0;
/// Too weak to scale a slope that cannot be walked up.
const AIR_ACCELERATION: f32 = 8.0;
const FLIGHT_ACCELERATION: f32 = 40.0;
/// The time constant, in seconds, with which the body follows a step in the floor.
const SUSPENSION: f32 = 0.1;
/// A standing avatar settles at least this fast, until it is `SETTLED` from the floor.
const SETTLING_SPEED: f32 = 0.25;
const SETTLED: f32 = 0.005;
/// To the right, by 30 degrees.
const SIDESTEP: Vec2 = Vec2::new(0.866, -0.5);

/// What an avatar tries to do, in metres a second. It holds until the next one is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    /// Keeps to the ground at this speed along it, or falls and steers a little.
    Walk(Vec2),
    /// Leaves the ground once, if on it, and goes on as `Walk(along)`.
    Jump { along: Vec2, up: f32 },
    /// Moves free of gravity. Zero hovers.
    Fly(Vec3),
}

impl Default for Drive {
    fn default() -> Self {
        Self::Walk(Vec2::ZERO)
    }
}

impl Drive {
    /// With every speed finite and at most the terminal speed.
    pub(super) fn limited(self) -> Self {
        let limit = |v: Vec3| {
            if v.length().is_finite() { v.clamp_length_max(TERMINAL_SPEED) } else { Vec3::ZERO }
        };
        match self {
            Self::Walk(along) => Self::Walk(limit(along.extend(0.0)).truncate()),
            Self::Jump { along, up } => {
                let velocity = limit(along.extend(up));
                Self::Jump { along: velocity.truncate(), up: velocity.z }
            }
            Self::Fly(velocity) => Self::Fly(limit(velocity)),
        }
    }
}

/// What held an avatar back in the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Obstacle {
    #[default]
    None,
    Scenery,
    /// Another avatar, so squarely that the two would not slide apart.
    AvatarAhead,
}

/// What the last step left an avatar with.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    pub momentum: Vec3,
    /// The floor, if one is near, and how far the feet are above it.
    pub floor: Option<(Surface, f32)>,
    /// The feet keep to the floor.
    pub grounded: bool,
    /// Held up with no floor underfoot, as in a cleft or on somebody's head.
    pub wedged: bool,
    pub obstacle: Obstacle,
}

impl Motion {
    /// How far the floor may drop away under a walker before it falls: a step, and what the
    /// suspension lags by on the way down a flight of them.
    pub fn stick_distance(&self) -> f32 {
        0.55 + self.momentum.truncate().length() * SUSPENSION * 1.5
    }

    pub fn steer(&mut self, drive: Drive, dt: f32) -> Vec3 {
        match drive {
            Drive::Jump { along, up } if self.grounded || self.wedged => {
                let run_up = self.steer(Drive::Walk(along), dt);
                self.grounded = false;
                run_up.with_z(run_up.z.max(0.0) + up)
            }
            Drive::Walk(along) | Drive::Jump { along, .. } => match self.floor {
                Some((surface, gap)) if self.grounded => self.walk(along, &surface, gap, dt),
                _ => {
                    let along = self.momentum.truncate().move_towards(along, AIR_ACCELERATION * dt);
                    let up = (self.momentum.z - GRAVITY * dt).max(-TERMINAL_SPEED);
                    self.above_floor(along.extend(up), dt)
                }
            },
            Drive::Fly(wish) => {
                self.grounded = false;
                self.above_floor(self.momentum.move_towards(wish, FLIGHT_ACCELERATION * dt), dt)
            }
        }
    }

    fn walk(&self, wish: Vec2, surface: &Surface, gap: f32, dt: f32) -> Vec3 {
        if wish == Vec2::ZERO {
            return Vec3::Z * settle(gap, dt);
        }
        let mut along =
            if self.obstacle == Obstacle::AvatarAhead { SIDESTEP.rotate(wish) } else { wish };
        if let Some(bank) = surface.bank {
            along -= bank * along.dot(bank).min(0.0);
        }
        along = along.extend(surface.rise(along)).clamp_length_max(wish.length()).truncate();
        if self.obstacle != Obstacle::None {
            along = self.momentum.truncate().move_towards(along, PUSH_ACCELERATION * dt);
        }
        let fastest_drop = 1.0 + 1.5 * along.length();
        along.extend(surface.rise(along) - (gap / SUSPENSION.max(dt)).min(fastest_drop))
    }

    /// Ends a descent with the feet on the floor.
    fn above_floor(&self, velocity: Vec3, dt: f32) -> Vec3 {
        let Some((surface, gap)) = self.floor else { return velocity };
        let to_floor = if gap > SETTLED { -gap / dt } else { settle(gap, dt) };
        velocity.with_z(velocity.z.max(surface.rise(velocity.truncate()) + to_floor))
    }
}

/// The vertical speed that closes `gap` smoothly, and in a finite time.
fn settle(gap: f32, dt: f32) -> f32 {
    let distance = gap.abs();
    if distance <= SETTLED {
        return 0.0;
    }
    (distance / SUSPENSION).max(SETTLING_SPEED).min(distance / dt).copysign(-gap)
}

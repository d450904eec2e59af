//! The forces and goals that scripts give to a body.

use super::World;
use super::body::{BodyState, GRAVITY, MAX_SPEED, MAX_SPIN};
use super::motors::Driven;
use glam::{Quat, Vec3};
use region_format::Terrain;
use serde::{Deserialize, Serialize};
use std::f32::consts::PI;

/// Towards a goal or a hover height, in metres a second.
const FASTEST: f32 = 50.0;
/// Without a least speed, a goal would only ever be approached.
const SLOWEST: f32 = 0.1;
/// In metres or radians. Positions far from the origin are no finer.
const ARRIVED: f32 = 0.002;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Urges {
    /// For each kilogram, in the region's frame.
    pub force: Vec3,
    pub torque: Vec3,
    pub goal: Option<Goal>,
    pub hover: Option<Hover>,
    pub facing: Option<Facing>,
}

/// A place that is neared at a speed that would reach it in `tau` seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub position: Vec3,
    pub tau: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hover {
    pub height: f32,
    pub over_water: bool,
    /// Above the height, it falls as usual.
    pub only_lifts: bool,
    pub tau: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facing {
    pub rotation: Quat,
    pub tau: f32,
}

/// The velocity that closes a gap, and does not overshoot in a step of this length.
fn closing(gap: Vec3, tau: f32, seconds: f32) -> Vec3 {
    let distance = gap.length();
    if !(ARRIVED..f32::INFINITY).contains(&distance) {
        return Vec3::ZERO;
    }
    gap / distance * (distance / tau.max(seconds)).clamp(SLOWEST, FASTEST).min(distance / seconds)
}

impl Goal {
    pub(super) fn velocity(self, from: Vec3, seconds: f32) -> Vec3 {
        closing(self.position - from, self.tau, seconds)
    }
}

impl Hover {
    /// The upward speed for something at that place, unless it is left to fall.
    pub(super) fn climb(
        self,
        at: Vec3,
        terrain: &Terrain,
        water: f32,
        seconds: f32,
    ) -> Option<f32> {
        let ground = terrain.height_at(at.x, at.y);
        let level = self.height + if self.over_water { ground.max(water) } else { ground };
        let is_held = level > ground && !(self.only_lifts && at.z > level + ARRIVED);
        is_held.then(|| closing(Vec3::Z * (level - at.z), self.tau, seconds).z)
    }
}

impl Facing {
    /// As in OpenSimulator, a time under a second turns no faster than that.
    fn spin(self, from: Quat, seconds: f32) -> Vec3 {
        let turn = self.rotation * from.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let rate = (PI / self.tau.max(1.0)).min(1.0 / seconds);
        if turn.length() < ARRIVED { Vec3::ZERO } else { turn * rate }
    }
}

impl Urges {
    pub fn is_idle(&self) -> bool {
        *self == Self::default()
    }

    /// All but the torque. Says whether the body has yet to get somewhere.
    pub(super) fn drive(&self, body: &mut Driven) -> bool {
        let Driven { position, terrain, water, seconds, .. } = *body;
        let mut is_lively = self.force != Vec3::ZERO;
        if let Some(goal) = self.goal {
            (body.velocity, body.weight) = (goal.velocity(position, seconds), 0.0);
            is_lively |= body.velocity != Vec3::ZERO;
        } else if let Some(hover) = self.hover
            && let Some(climb) = hover.climb(position, terrain, water, seconds)
        {
            (body.velocity.z, body.weight) = (climb, 0.0);
            is_lively |= climb != 0.0;
        }
        // What opposes gravity is set against it, or the two would take turns within the step.
        body.velocity += self.force.with_z(0.0) * seconds;
        body.weight += self.force.z / GRAVITY.z;
        if let Some(facing) = self.facing {
            body.spin = facing.spin(body.rotation, seconds);
            is_lively |= body.spin != Vec3::ZERO;
        }
        is_lively
    }
}

impl World {
    /// They last through edits, and rest while the object is fixed.
    pub fn urge(&mut self, key: u32, urges: Urges) {
        if self.drives.get(&key).map(|drives| drives.urges).unwrap_or_default() != urges {
            self.change_drives(key, |drives| drives.urges = urges);
        }
    }

    /// Gives a body an angular impulse, which is for each of its kilograms.
    pub fn twist(&mut self, key: u32, impulse: Vec3) {
        if self.bodies.contains_key(&key) {
            self.change_drives(key, |drives| drives.twist += impulse);
        }
    }

    /// Changes a body's velocity and spin, and gives its new state. A fixed object takes no notice.
    pub fn throw(
        &mut self,
        key: u32,
        change: impl FnOnce(&mut Vec3, &mut Vec3),
    ) -> Option<BodyState> {
        let body = self.bodies.get_mut(&key)?;
        let (mut velocity, mut spin) = body.velocities(&self.rapier);
        change(&mut velocity, &mut spin);
        if (velocity.length() + spin.length()).is_finite() {
            let spin = body.allowed_spin(spin.clamp_length_max(MAX_SPIN));
            body.set_velocities(velocity.clamp_length_max(MAX_SPEED), spin, &mut self.rapier);
        }
        Some(body.state)
    }

    /// Sets the share of gravity that a body feels from its root, without building it again.
    pub fn reweigh(&mut self, key: u32, root: &region_format::Prim) {
        if let Some(body) = self.bodies.get_mut(&key) {
            body.weight = super::body::weight_of(root);
            self.change_drives(key, |_| ());
        }
    }

    /// Of a body, in the last step.
    pub fn acceleration(&self, key: u32) -> Vec3 {
        self.bodies.get(&key).map_or(Vec3::ZERO, |body| body.gain)
    }

    /// In the region. `None` unless it is a body whose shapes have been built.
    pub fn centre_of_mass(&self, key: u32) -> Option<Vec3> {
        let body = self.bodies.get(&key).filter(|body| body.unbuilt.is_none())?;
        Some(body.pose() * self.rapier.bodies[body.handle].local_center_of_mass())
    }
}

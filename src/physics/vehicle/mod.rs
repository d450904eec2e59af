//! Objects that scripts have made vehicles of.

mod model;
mod parameters;

pub use parameters::{VehicleFlags, limited, of_kind};

use super::body::GRAVITY;
use super::motors::Tread;
use super::{Driven, Motor};
use glam::Vec3;
use region_format::PrimId;
use region_format::xml::Vehicle;

/// Slower than this, in metres or radians a second, it may fall asleep.
const STILL: f32 = 0.01;

pub struct Engine {
    /// Of the object that it is in.
    pub root: PrimId,
    vehicle: Vehicle,
    /// For the next step, where its driver looks in mouselook.
    pub gaze: Option<Vec3>,
    /// It has been tuned since the last step.
    is_stirred: bool,
}

impl Engine {
    pub fn new(root: PrimId, vehicle: Vehicle) -> Self {
        Self { root, vehicle: limited(vehicle), gaze: None, is_stirred: true }
    }

    pub fn vehicle(&self) -> Vehicle {
        self.vehicle
    }

    pub fn tune(&mut self, vehicle: Vehicle) {
        (self.vehicle, self.is_stirred) = (limited(vehicle), true);
    }
}

impl Motor for Engine {
    fn drive(&mut self, body: &mut Driven) -> bool {
        let (vehicle, gaze) = (&mut self.vehicle, self.gaze.take());
        let is_pushing = [&vehicle.linear_motor, &vehicle.angular_motor]
            .iter()
            .any(|motor| model::rate_of(motor) * motor.direction.length() > STILL);
        let is_moving = body.velocity.length().max(body.spin.length()) > STILL;
        // As in OpenSimulator, it glides on what it touches for as long as its motor runs.
        let is_slippery = model::rate_of(&vehicle.linear_motor) > 0.0;
        body.tread = Tread { is_slippery, rides_seams: true, is_grounded: body.is_touching };
        let (velocity, spin) = model::step(vehicle, body, gaze);
        // Given as a weight, what is vertical is spread over the step, and rests quietly on a floor.
        body.weight = (velocity.z - body.velocity.z) / (GRAVITY.z * body.seconds);
        (body.velocity, body.spin) = (velocity.with_z(body.velocity.z), spin);
        body.spin_damping = 0.0;
        std::mem::take(&mut self.is_stirred) || is_pushing || is_moving || gaze.is_some()
    }
}

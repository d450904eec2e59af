//! The types of vehicle, and the range of each parameter. The figures are those of OpenSimulator's
//! default engine, ubODE.

use crate::physics::contacts::within;
use crate::physics::unit;
use glam::{Quat, Vec3};
use region_format::xml::{Effect, Motor, Vehicle};

/// One of ubODE's steps.
pub const SHORTEST: f32 = 0.02;
/// A motor with this timescale is off.
pub const NEVER: f32 = 1000.0;
const LONGEST_DECAY: f32 = 120.0;
const MAX_MOTOR_SPEED: f32 = 100.0;
const MAX_MOTOR_SPIN: f32 = 4.0 * std::f32::consts::PI;
const MAX_MOTOR_OFFSET: f32 = 100.0;
/// Keeps sums finite. No timescale or height that means anything is larger.
const LARGEST: f32 = 1e6;

bitflags::bitflags! {
    /// As the `VEHICLE_FLAG_` constants.
    #[derive(Clone, Copy)]
    pub struct VehicleFlags: i32 {
        const NO_DEFLECTION_UP = 1;
        const LIMIT_ROLL_ONLY = 1 << 1;
        const HOVER_WATER_ONLY = 1 << 2;
        const HOVER_TERRAIN_ONLY = 1 << 3;
        const HOVER_GLOBAL_HEIGHT = 1 << 4;
        const HOVER_UP_ONLY = 1 << 5;
        const LIMIT_MOTOR_UP = 1 << 6;
        const MOUSELOOK_STEER = 1 << 7;
        const MOUSELOOK_BANK = 1 << 8;
        const CAMERA_DECOUPLED = 1 << 9;
        const NO_X = 1 << 10;
        const NO_Y = 1 << 11;
        const NO_Z = 1 << 12;
        const LOCK_HOVER_HEIGHT = 1 << 13;
    }
}

impl VehicleFlags {
    pub const MOUSELOOK: Self = Self::MOUSELOOK_STEER.union(Self::MOUSELOOK_BANK);

    pub fn of(vehicle: &Vehicle) -> Self {
        Self::from_bits_retain(vehicle.flags)
    }
}

/// A sled, car, boat, airplane or balloon, by its `VEHICLE_TYPE_` constant.
pub fn of_kind(kind: i32) -> Option<Vehicle> {
    use VehicleFlags as Flag;
    let column = usize::try_from(kind).ok()?.checked_sub(1).filter(|&column| column < 5)?;
    let pick = |row: [f32; 5]| row[column];
    let effect = |efficiencies, timescales| Effect {
        efficiency: pick(efficiencies),
        timescale: pick(timescales),
    };
    let motor = |timescales, decays| Motor {
        timescale: pick(timescales),
        decay: pick(decays),
        ..Motor::default()
    };
    let level = Flag::NO_DEFLECTION_UP | Flag::LIMIT_MOTOR_UP;
    let flags = [
        level | Flag::LIMIT_ROLL_ONLY,
        level | Flag::LIMIT_ROLL_ONLY | Flag::HOVER_UP_ONLY,
        level | Flag::HOVER_WATER_ONLY | Flag::HOVER_UP_ONLY,
        Flag::LIMIT_ROLL_ONLY,
        Flag::empty(),
    ];
    Some(Vehicle {
        kind,
        flags: flags[column].bits(),
        linear_motor: motor([NEVER, 1.0, 5.0, 2.0, 5.0], [120.0, 60.0, 60.0, 60.0, 60.0]),
        motor_offset: Vec3::ZERO,
        angular_motor: motor([NEVER, 1.0, 4.0, 4.0, 6.0], [120.0, 0.8, 4.0, 8.0, 10.0]),
        linear_friction: Vec3::new(
            pick([30.0, 100.0, 10.0, 200.0, 5.0]),
            pick([1.0, 2.0, 3.0, 10.0, 5.0]),
            pick([NEVER, NEVER, 2.0, 5.0, 5.0]),
        ),
        angular_friction: Vec3::splat(pick([NEVER, NEVER, 10.0, 20.0, 10.0])),
        linear_deflection: effect([1.0, 1.0, 0.5, 0.5, 0.0], [1.0, 2.0, 3.0, 0.5, 5.0]),
        angular_deflection: effect([0.0, 0.0, 0.5, 1.0, 0.0], [10.0, 10.0, 5.0, 2.0, 5.0]),
        banking: effect([0.0, -0.2, -0.3, 1.0, 0.0], [10.0, 1.0, 1.0, 2.0, 5.0]),
        banking_mix: pick([1.0, 1.0, 0.8, 0.7, 0.7]),
        hover: effect([1.0, 0.0, 0.5, 0.5, 0.8], [10.0, NEVER, 2.0, NEVER, 10.0]),
        hover_height: pick([0.0, 0.0, 0.0, 0.0, 5.0]),
        buoyancy: pick([0.0, 0.0, 1.0, 0.0, 1.0]),
        vertical_attraction: effect([1.0, 1.0, 0.5, 0.9, 1.0], [NEVER, 10.0, 5.0, 2.0, NEVER]),
        reference_frame: Quat::IDENTITY,
    })
}

/// Brings every parameter into its range.
pub fn limited(vehicle: Vehicle) -> Vehicle {
    let time = |seconds| within(seconds, SHORTEST, LARGEST);
    let short = |vector: Vec3, most| {
        vector.map(|part| within(part, -LARGEST, LARGEST)).clamp_length_max(most)
    };
    let effect = |it: Effect, least| Effect {
        efficiency: within(it.efficiency, least, 1.0),
        timescale: time(it.timescale),
    };
    let motor = |it: Motor, most| Motor {
        direction: short(it.direction, most),
        timescale: time(it.timescale),
        decay: within(it.decay, SHORTEST, LONGEST_DECAY),
        strength: within(it.strength, 0.0, 1.0),
    };
    Vehicle {
        linear_motor: motor(vehicle.linear_motor, MAX_MOTOR_SPEED),
        motor_offset: short(vehicle.motor_offset, MAX_MOTOR_OFFSET),
        angular_motor: motor(vehicle.angular_motor, MAX_MOTOR_SPIN),
        linear_friction: vehicle.linear_friction.map(time),
        angular_friction: vehicle.angular_friction.map(time),
        linear_deflection: effect(vehicle.linear_deflection, 0.0),
        angular_deflection: effect(vehicle.angular_deflection, 0.0),
        banking: effect(vehicle.banking, -1.0),
        banking_mix: within(vehicle.banking_mix, 0.0, 1.0),
        hover: effect(vehicle.hover, 0.0),
        hover_height: within(vehicle.hover_height, -LARGEST, LARGEST),
        buoyancy: within(vehicle.buoyancy, -1.0, 1.0),
        vertical_attraction: effect(vehicle.vertical_attraction, 0.0),
        reference_frame: unit(vehicle.reference_frame),
        ..vehicle
    }
}

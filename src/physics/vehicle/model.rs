//! How a vehicle's motors, frictions and springs change its motion in one step.
//!
//! The accelerations are those of OpenSimulator's ubODE, for which content is tuned. Here they are
//! solved for the end of the step, so that no timescale is too short for it.

use super::parameters::{NEVER, SHORTEST, VehicleFlags as Flag};
use crate::physics::Driven;
use crate::physics::body::GRAVITY;
use glam::{BVec3, Mat3, Quat, Vec3};
use region_format::xml::{Motor, Vehicle};
use std::f32::consts::{FRAC_PI_2, PI};

/// ubODE's formulas count in its steps.
const STEPS_A_SECOND: f32 = 1.0 / SHORTEST;
/// Hover and vertical attraction are off from this timescale on.
const SLACK: f32 = 300.0;
/// A motor that has decayed to this is off.
const SPENT: f32 = 0.01;
const LINEAR_DECAY_GRACE: f32 = 0.2;
/// The share of its velocity and of its spin that ubODE takes from any body in a second.
const DRAG: f32 = 0.1;
const SPIN_DRAG: f32 = 0.025;
/// The root hovers this much above the stated height.
const HOVER_LIFT: f32 = 0.21;
/// One that hovers only upwards is let go this far above its height.
const HOVER_BAND: f32 = 0.1;
/// From this speed on, banking has its full effect whatever the mix.
const BANKING_SPEED: f32 = 10.0;
/// Angles, speeds and offsets below this count as none.
const SLIGHT: f32 = 0.01;
const MAX_MOUSE_SPIN: f32 = 4.0;
/// Of one that is steered by mouselook while nobody is in it.
const UNSTEERED_DAMPING: f32 = 10.0;

/// The velocity and spin that it is to have after the step, if it touches nothing.
pub fn step(vehicle: &mut Vehicle, at: &Driven, gaze: Option<Vec3>) -> (Vec3, Vec3) {
    let frame = (at.rotation * vehicle.reference_frame).normalize();
    let (velocity, thrust) = travel(vehicle, at, frame);
    let twist = at.leverage * (at.rotation * vehicle.motor_offset).cross(thrust);
    let spin = frame * turn(vehicle, at, frame.inverse(), twist, gaze);
    decay(&mut vehicle.linear_motor, LINEAR_DECAY_GRACE, at.seconds);
    decay(&mut vehicle.angular_motor, 0.0, at.seconds);
    (velocity, spin)
}

/// The share of what it lacks that a motor makes up in a second.
pub fn rate_of(motor: &Motor) -> f32 {
    if motor.timescale < NEVER { motor.strength / motor.timescale } else { 0.0 }
}

fn decay(motor: &mut Motor, grace: f32, dt: f32) {
    let left = motor.strength * (-dt / (motor.decay + grace)).exp();
    motor.strength = if left > SPENT { left } else { 0.0 };
}

/// Gives the new velocity, and the motor's part of the acceleration.
fn travel(vehicle: &Vehicle, at: &Driven, frame: Quat) -> (Vec3, Vec3) {
    let (flags, axes, dt) = (Flag::of(vehicle), Mat3::from_quat(frame), at.seconds);
    let level_if = |flag| Vec3::ONE.with_z(f32::from(!flags.contains(flag)));
    let motor = rate_of(&vehicle.linear_motor) * level_if(Flag::LIMIT_MOTOR_UP);
    let goal = frame * vehicle.linear_motor.direction;
    let deflection = vehicle.linear_deflection.efficiency / vehicle.linear_deflection.timescale
        * level_if(Flag::NO_DEFLECTION_UP);
    let deflected = axes.x_axis * at.velocity.length().copysign(axes.x_axis.dot(at.velocity));
    let friction = axes * Mat3::from_diagonal(vehicle.linear_friction.recip()) * axes.transpose();
    let gravity = GRAVITY * at.weight;

    // The acceleration is `push - resistance * velocity`.
    let mut push = motor * goal + deflection * deflected + gravity * (1.0 - vehicle.buoyancy);
    let mut resistance = friction + Mat3::from_diagonal(motor + deflection + DRAG);
    match shortfall(vehicle, at) {
        None => {}
        Some(metres) if flags.contains(Flag::HOVER_UP_ONLY) && metres <= -HOVER_BAND => {
            push += gravity * vehicle.buoyancy;
        }
        Some(metres) => {
            let damping = vehicle.hover.efficiency * STEPS_A_SECOND;
            let is_locked = flags.contains(Flag::LOCK_HOVER_HEIGHT);
            let timescale = if is_locked { SHORTEST } else { vehicle.hover.timescale };
            let stiffness = (1.0 + damping) / timescale;
            push.z += stiffness * metres;
            resistance.z_axis.z = resistance.z_axis.z.max(damping) + stiffness * dt;
        }
    }
    let velocity = (Mat3::IDENTITY + resistance * dt).inverse() * (at.velocity + push * dt);
    let is_barred = [Flag::NO_X, Flag::NO_Y, Flag::NO_Z].map(|flag| flags.contains(flag));
    (Vec3::select(BVec3::from(is_barred), Vec3::ZERO, velocity), motor * (goal - velocity))
}

/// How far it is below the height at which it hovers, if it does.
fn shortfall(vehicle: &Vehicle, at: &Driven) -> Option<f32> {
    let (flags, height) = (Flag::of(vehicle), vehicle.hover_height);
    let ground = at.terrain.height_at(at.position.x, at.position.y);
    let goal = match () {
        () if flags.contains(Flag::HOVER_GLOBAL_HEIGHT) => height.max(ground),
        () if flags.contains(Flag::HOVER_WATER_ONLY) => height + at.water,
        () if flags.contains(Flag::HOVER_TERRAIN_ONLY) => height + ground,
        () => height + ground.max(at.water),
    };
    (vehicle.hover.timescale < SLACK).then_some(goal + HOVER_LIFT - at.position.z)
}

/// About each of the vehicle's own axes, the acceleration is `push - damping * spin`.
struct Turning {
    push: Vec3,
    damping: Vec3,
    /// How much `push` falls for each radian that it turns.
    stiffness: Vec3,
}

/// Gives the new spin in the vehicle's frame.
fn turn(vehicle: &Vehicle, at: &Driven, to_local: Quat, twist: Vec3, gaze: Option<Vec3>) -> Vec3 {
    let (flags, velocity) = (Flag::of(vehicle), to_local * at.velocity);
    let damping = vehicle.angular_friction.recip();
    let mut it = Turning { push: to_local * twist, damping, stiffness: Vec3::ZERO };
    let mut motor = Vec3::splat(rate_of(&vehicle.angular_motor));
    if vehicle.vertical_attraction.timescale < SLACK {
        it.attract(vehicle, to_local * Vec3::Z, velocity.x);
        let weakened = 1.0 - 0.8 * vehicle.vertical_attraction.efficiency;
        motor *= Vec3::splat(weakened).with_z(1.0);
    }
    match gaze {
        _ if !flags.intersects(Flag::MOUSELOOK) => {
            it.push += motor * vehicle.angular_motor.direction;
            it.damping += motor;
            it.deflect(vehicle, velocity);
        }
        Some(gaze) => it.follow(vehicle, to_local * gaze),
        None => it.damping = Vec3::splat(UNSTEERED_DAMPING),
    }
    let resistance = it.damping + SPIN_DRAG + it.stiffness * at.seconds;
    (to_local * at.spin + it.push * at.seconds) / (1.0 + resistance * at.seconds)
}

impl Turning {
    /// Rights it, and turns it the way that it leans. Its damping replaces the angular friction.
    fn attract(&mut self, vehicle: &Vehicle, up: Vec3, speed: f32) {
        let (flags, attraction) = (Flag::of(vehicle), vehicle.vertical_attraction);
        let is_banked_by_mouse = flags.contains(Flag::MOUSELOOK_BANK);
        let timescale = attraction.timescale * if is_banked_by_mouse { 2.0 } else { 1.0 };
        let stiffness = STEPS_A_SECOND / (timescale * timescale);
        // The angles that would bring it upright. Each counts for less as the other nears a right one.
        let (pitch, roll) = (up.x.clamp(-1.0, 1.0).asin(), (-up.y).atan2(up.z));
        let roll = if roll.abs() > FRAC_PI_2 { PI.copysign(roll) - roll } else { roll };
        let beside = |other: f32| 1.0 - (other / FRAC_PI_2).powi(2);
        let lean = Vec3::new(roll * beside(pitch), pitch * beside(roll), 0.0);
        let axes = Vec3::new(1.0, f32::from(!flags.contains(Flag::LIMIT_ROLL_ONLY)), 0.0);
        self.push += lean * axes * stiffness;
        self.stiffness += axes * stiffness;
        let damping = attraction.efficiency * STEPS_A_SECOND / 2.0;
        (self.damping.x, self.damping.y) = (damping, damping);

        let banking = vehicle.banking.efficiency / vehicle.banking.timescale;
        let may_bank = is_banked_by_mouse || !flags.contains(Flag::MOUSELOOK_STEER);
        if may_bank && banking != 0.0 && lean.x.abs() > SLIGHT {
            let share = 1.0 + ((speed.abs() / BANKING_SPEED).min(1.0) - 1.0) * vehicle.banking_mix;
            let is_reversed = speed < 0.0 && vehicle.banking_mix != 0.0;
            self.push += up * lean.x * banking * if is_reversed { -share } else { share };
            (self.damping.y, self.damping.z) = (banking.abs(), banking.abs());
        }
    }

    /// Turns its nose, or its tail if it is backing, the way that it moves.
    fn deflect(&mut self, vehicle: &Vehicle, velocity: Vec3) {
        let rate = vehicle.angular_deflection.efficiency / vehicle.angular_deflection.timescale;
        let way = if velocity.x < -SLIGHT { -velocity } else { velocity };
        let angle =
            |aside: f32| if aside.abs() > SLIGHT { aside.atan2(way.x.max(SLIGHT)) } else { 0.0 };
        self.push += Vec3::new(0.0, -angle(way.z), angle(way.y)) * rate;
        self.stiffness += Vec3::new(0.0, rate, rate);
    }

    /// Turns it to where its driver looks. The angular motor's direction is the gain of each axis.
    fn follow(&mut self, vehicle: &Vehicle, gaze: Vec3) {
        let (gain, rate) =
            (vehicle.angular_motor.direction, vehicle.angular_motor.timescale.recip());
        let (pitch, yaw) = (-gaze.z.atan2(gaze.truncate().length()), gaze.y.atan2(gaze.x));
        let across = match Flag::of(vehicle).contains(Flag::MOUSELOOK_BANK) {
            true => (0, -yaw, gain.x),
            false => (2, yaw, gain.z * rate),
        };
        for (axis, angle, gain) in [(1, pitch, gain.y), across] {
            if angle.abs() > SLIGHT {
                self.push[axis] += (angle * gain).clamp(-MAX_MOUSE_SPIN, MAX_MOUSE_SPIN) * rate;
                self.damping[axis] += rate;
            } else {
                self.damping[axis] = STEPS_A_SECOND;
            }
        }
    }
}

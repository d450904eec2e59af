//! What acts on a body before each step, besides gravity and contacts.

use super::World;
use super::body::{Body, MAX_SPEED, MAX_SPIN, SPIN_DAMPING};
use super::urges::Urges;
use glam::{Mat3, Quat, Vec3};
use rapier3d::prelude::PhysicsWorld;
use region_format::Terrain;
use std::any::Any;

/// Drives one object, such as a vehicle. It lasts through edits, and rests while the object is
/// fixed, selected or held by hand.
pub trait Motor: Any + Send + Sync {
    /// Says whether the body is to be kept awake. If not, it may fall asleep, and what is done to it
    /// while it sleeps is dropped.
    fn drive(&mut self, body: &mut Driven) -> bool;
}

/// A body just before a step. Changes to the first five fields take effect.
pub struct Driven<'a> {
    /// Of its centre of mass, in the region's frame.
    pub velocity: Vec3,
    /// In the region's frame.
    pub spin: Vec3,
    /// The share of gravity that the step will add. It begins as the object's own.
    pub weight: f32,
    /// The share of its spin that it loses in a second.
    pub spin_damping: f32,
    pub tread: Tread,
    /// Its mass over its inertia, in the region's frame.
    pub leverage: Mat3,
    /// Its root's.
    pub position: Vec3,
    pub rotation: Quat,
    /// It touched something in the last step.
    pub is_touching: bool,
    /// The length of the step.
    pub seconds: f32,
    pub terrain: &'a Terrain,
    pub water: f32,
}

/// How a body meets what it runs on. The default is as any body does.
#[derive(Clone, Copy, Default)]
pub struct Tread {
    /// It has no friction.
    pub is_slippery: bool,
    /// It rides over joints and low lips.
    pub rides_seams: bool,
    pub is_grounded: bool,
}

#[derive(Default)]
pub(super) struct Drives {
    motor: Option<Box<dyn Motor>>,
    pub urges: Urges,
    /// An angular impulse for each kilogram, which waits for a step since the body may be unbuilt.
    pub twist: Vec3,
    /// Its body was touching something when it was replaced by one that has no contacts yet.
    pub was_touching: bool,
}

impl World {
    pub fn set_water(&mut self, height: f32) {
        self.water = height;
    }

    pub fn set_motor(&mut self, key: u32, motor: Option<Box<dyn Motor>>) {
        self.change_drives(key, |drives| drives.motor = motor);
    }

    pub fn motor<T: Motor>(&mut self, key: u32) -> Option<&mut T> {
        (self.drives.get_mut(&key)?.motor.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    pub fn has_motor(&self, key: u32) -> bool {
        self.drives.get(&key).is_some_and(|drives| drives.motor.is_some())
    }

    /// For a key whose object has gone for good.
    pub fn forget_drives(&mut self, key: u32) {
        self.drives.remove(&key);
    }

    pub(super) fn change_drives(&mut self, key: u32, change: impl FnOnce(&mut Drives)) {
        let mut drives = self.drives.remove(&key).unwrap_or_default();
        change(&mut drives);
        if let Some(body) = self.bodies.get(&key) {
            let rigid = &mut self.rapier.bodies[body.handle];
            rigid.set_gravity_scale(body.weight, false);
            rigid.set_angular_damping(SPIN_DAMPING);
            rigid.wake_up(true);
            body.set_tread(Tread::default(), &mut self.rapier);
        }
        if drives.motor.is_some() || !drives.urges.is_idle() || drives.twist != Vec3::ZERO {
            self.drives.insert(key, drives);
        }
    }

    pub(super) fn drive_bodies(&mut self, seconds: f32) {
        let Self { drives, bodies, rapier, scenery, water, .. } = self;
        for (key, drives) in drives {
            if let Some(body) = bodies.get(key).filter(|body| body.is_free()) {
                drives.apply(body, rapier, &scenery.terrain, *water, seconds);
            }
        }
    }
}

impl Drives {
    fn apply(
        &mut self,
        body: &Body,
        rapier: &mut PhysicsWorld,
        terrain: &Terrain,
        water: f32,
        seconds: f32,
    ) {
        let rigid = &rapier.bodies[body.handle];
        let was_touching = std::mem::take(&mut self.was_touching);
        let inverse_inertia = rigid.mass_properties().effective_world_inv_inertia;
        let mut driven = Driven {
            velocity: rigid.linvel(),
            spin: rigid.angvel(),
            weight: body.weight,
            spin_damping: SPIN_DAMPING,
            tread: Tread::default(),
            leverage: Mat3::from_cols_array_2d(
                &Vec3::AXES.map(|axis| (inverse_inertia * (axis * rigid.mass())).to_array()),
            ),
            position: body.state.position,
            rotation: body.state.rotation,
            is_touching: self.motor.is_some() && (was_touching || body.is_touching(rapier)),
            seconds,
            terrain,
            water,
        };
        let mut is_lively = self.motor.as_mut().is_some_and(|motor| motor.drive(&mut driven));
        let twist = std::mem::take(&mut self.twist) + self.urges.torque * seconds;
        driven.spin += driven.leverage * twist;
        is_lively |= twist != Vec3::ZERO;
        is_lively |= self.urges.drive(&mut driven);

        let Driven { velocity, spin, weight, spin_damping, .. } = driven;
        let is_sound = (velocity.length() + spin.length() + weight + spin_damping).is_finite();
        if is_sound && (is_lively || !rigid.is_sleeping()) {
            let rigid = &mut rapier.bodies[body.handle];
            rigid.set_linvel(velocity.clamp_length_max(MAX_SPEED), false);
            rigid.set_angvel(body.allowed_spin(spin.clamp_length_max(MAX_SPIN)), false);
            rigid.set_gravity_scale(weight, false);
            rigid.set_angular_damping(spin_damping.max(0.0));
            if is_lively {
                rigid.wake_up(true);
            }
            body.set_tread(driven.tread, rapier);
        }
    }
}

//! A physical linkset: one rigid body with a collider for each of its prims.

use super::avatar::CEILING;
use super::contacts::{Event, Layer, within};
use super::motors::Tread;
use super::scenery::Scenery;
use super::shapes::{self, Purpose, Shapes, Solid};
use glam::{BVec2, BVec3, Quat, Vec3, Vec4};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use rapier3d::prelude::{
    ActiveEvents, ActiveHooks, LockedAxes, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};
use region_format::{Object, Prim, Terrain};
use std::sync::Arc;

pub(super) const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.8);
/// The most that a terse update can tell, in metres and radians a second.
pub const MAX_SPEED: f32 = 128.0;
pub const MAX_SPIN: f32 = 64.0;
/// Stands in for rolling resistance, without which a ball would never sleep.
pub(super) const SPIN_DAMPING: f32 = 0.4;
/// Colliders are loaded this much further out than they are needed, so that loading is rare.
const LOAD_SLACK: f32 = 2.0;
/// A grabbed body makes up this share of the way to its goal in each step.
const GRIP_STIFFNESS: f32 = 0.3;
const MAX_PULL_SPEED: f32 = 20.0;
/// Deeper than this under the terrain, no contact will bring a piece's centre back.
const BURIED: f32 = 0.05;
/// Keeps a body's root inside the region, whose far edges belong to its neighbours.
const EDGE_MARGIN: f32 = 0.01;
/// Faster than this, in metres a step, a body is swept against other bodies as well as scenery.
const BULLET_STEP: f32 = 0.25;

/// Scripts, viewers and archives may give any four numbers for a rotation.
pub fn unit(rotation: Quat) -> Quat {
    Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W))
}

/// Where a body's root prim is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyState {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    /// Radians a second about each axis of the region.
    pub spin: Vec3,
    /// Gravity while it flies free, and otherwise zero.
    pub acceleration: Vec3,
}

impl BodyState {
    pub fn of(root: &Prim) -> Self {
        let &Prim { position, rotation, velocity, angular_velocity: spin, .. } = root;
        Self { position, rotation, velocity, spin, acceleration: Vec3::ZERO }
    }

    pub fn write_to(&self, root: &mut Prim) {
        (root.position, root.rotation) = (self.position, self.rotation);
        (root.velocity, root.angular_velocity) = (self.velocity, self.spin);
    }

    pub fn stopped(self) -> Self {
        Self { position: self.position, rotation: self.rotation, ..Self::default() }
    }

    pub fn is_at_rest(&self) -> bool {
        *self == self.stopped()
    }
}

/// Where somebody who has grabbed a body wants its root.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grip {
    pub position: Option<Vec3>,
    pub rotation: Option<Quat>,
}

pub(super) struct Body {
    pub handle: RigidBodyHandle,
    /// In the root's frame.
    pub solids: Vec<Solid>,
    /// Until the shapes of all its prims have been built.
    pub unbuilt: Option<Arc<Object>>,
    /// While some of its solids are stand-ins.
    provisional: Option<Arc<Object>>,
    pub phantom: bool,
    pub grip: Grip,
    pub state: BodyState,
    /// Everything in here has colliders, unless `scenery_changed`.
    pub loaded: Aabb,
    pub scenery_changed: bool,
    /// The share of gravity that it feels, unless it is driven.
    pub weight: f32,
    /// What the last step did to its velocity, for each second.
    pub gain: Vec3,
    /// The axes of the region about which it may not turn.
    locks: BVec3,
    radius: f32,
    /// A point inside it, in the root's frame, that can never rightly be under the terrain.
    keel: Vec3,
    /// For each level axis.
    at_edge: BVec2,
    /// While it waits for shapes to be built, the velocity and spin that it will go on with.
    suspended: Option<(Vec3, Vec3)>,
}

pub(super) fn weight_of(root: &Prim) -> f32 {
    let own = root.physics.as_ref();
    own.map_or(1.0, |own| within(own.gravity_multiplier * (1.0 - own.buoyancy), -28.0, 28.0))
}

/// A prim's locks are on its own axes, and rapier's on the region's, so the nearest stand in.
fn locks_of(root: &Prim, rotation: Quat) -> BVec3 {
    let bits = root.physics.as_ref().map_or(0, |own| own.rotation_axis_locks);
    let own = BVec3::new(bits & 2 != 0, bits & 4 != 0, bits & 8 != 0);
    let nearest = |axis: BVec3| {
        let axis = (rotation * Vec3::select(axis, Vec3::ONE, Vec3::ZERO)).abs();
        Vec3::AXES[axis.max_position()].cmpne(Vec3::ZERO)
    };
    match own.bitmask().count_ones() {
        1 => nearest(own),
        2 => !nearest(!own),
        _ => own,
    }
}

fn locked_axes(locks: BVec3) -> LockedAxes {
    let mut axes = LockedAxes::empty();
    axes.set(LockedAxes::ROTATION_LOCKED_X, locks.x);
    axes.set(LockedAxes::ROTATION_LOCKED_Y, locks.y);
    axes.set(LockedAxes::ROTATION_LOCKED_Z, locks.z);
    axes
}

impl Body {
    /// `None` if there is nothing solid in it, or it is nowhere.
    pub fn new(object: Arc<Object>, phantom: bool, rapier: &mut PhysicsWorld) -> Option<Self> {
        let root = object.root();
        shapes::placed(&object, Pose::IDENTITY).next()?;
        let pose = shapes::pose_of(root)?;
        let limited = |v: Vec3, most: f32| v.map(|part| within(part, -most, most));
        let locks = locks_of(root, pose.rotation);
        let state = BodyState {
            position: pose.translation,
            rotation: pose.rotation,
            velocity: limited(root.velocity, MAX_SPEED),
            spin: Vec3::select(locks, Vec3::ZERO, limited(root.angular_velocity, MAX_SPIN)),
            acceleration: Vec3::ZERO,
        };
        let weight = weight_of(root);
        let body = RigidBodyBuilder::dynamic()
            .pose(pose)
            .linvel(state.velocity)
            .angvel(state.spin)
            .angular_damping(SPIN_DAMPING)
            .locked_axes(locked_axes(locks))
            .gravity_scale(weight);
        Some(Self {
            handle: rapier.insert_body(body),
            solids: Vec::new(),
            phantom,
            grip: Grip::default(),
            state,
            loaded: Aabb::new_invalid(),
            scenery_changed: true,
            weight,
            gain: Vec3::ZERO,
            locks,
            radius: shapes::radius(&object),
            keel: Vec3::ZERO,
            at_edge: BVec2::FALSE,
            suspended: None,
            unbuilt: Some(object),
            provisional: None,
        })
    }

    /// Gives it its colliders, if it lacks them or has stand-ins, and all their shapes are there.
    pub fn assemble(&mut self, shapes: &mut Shapes, rapier: &mut PhysicsWorld) {
        let Some(object) = self.unbuilt.as_ref().or(self.provisional.as_ref()) else { return };
        let prims = shapes::placed(object, Pose::IDENTITY);
        let ordered: Vec<_> = prims.map(|prim| shapes.order(&prim, Purpose::Body)).collect();
        let Some(solids) = ordered.into_iter().collect::<Option<Vec<_>>>() else { return };
        let has_stand_ins = solids.iter().any(|solid| solid.is_stand_in);
        if has_stand_ins && self.provisional.is_some() {
            return;
        }
        self.provisional = has_stand_ins.then(|| object.clone());
        let former = rapier.bodies[self.handle].colliders().to_vec();
        for collider in former {
            rapier.remove_collider(collider);
        }
        let layer = if self.phantom { Layer::PhantomBody } else { Layer::Body };
        for solid in &solids {
            let collider = solid.collider(layer).active_events(ActiveEvents::COLLISION_EVENTS);
            rapier.insert_collider(collider, Some(self.handle));
        }
        self.keel = solids.first().map_or(Vec3::ZERO, |Solid { pose, shape, .. }| {
            let piece = shape.as_compound().map_or(shape, |whole| &whole.shapes()[0].1);
            *pose * piece.mass_properties(1.0).local_com
        });
        (self.solids, self.unbuilt) = (solids, None);
    }

    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.state.position, self.state.rotation)
    }

    /// It is neither held by a hand nor waiting for shapes.
    pub fn is_free(&self) -> bool {
        self.grip == Grip::default() && self.suspended.is_none() && self.unbuilt.is_none()
    }

    /// In the last step.
    pub fn is_touching(&self, rapier: &PhysicsWorld) -> bool {
        let colliders = rapier.bodies[self.handle].colliders().iter();
        let mut pairs = colliders.flat_map(|&it| rapier.narrow_phase.contact_pairs_with(it));
        pairs.any(|pair| pair.has_any_active_contact())
    }

    pub fn set_tread(&self, tread: Tread, rapier: &mut PhysicsWorld) {
        let body = &rapier.bodies[self.handle];
        let mut hooks = ActiveHooks::empty();
        hooks.set(ActiveHooks::MODIFY_SOLVER_CONTACTS, tread.rides_seams);
        // A sweep would halt it at each seam. One that leaps its own length still needs that.
        let step = body.linvel().length() * rapier.integration_parameters.dt;
        let is_rolling = tread.rides_seams && tread.is_grounded && step < self.radius;
        hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, is_rolling);
        for (&handle, solid) in body.colliders().iter().zip(&self.solids) {
            let friction = if tread.is_slippery { 0.0 } else { solid.substance.friction };
            let collider = &rapier.colliders[handle];
            if (collider.friction(), collider.active_hooks()) != (friction, hooks) {
                rapier.colliders[handle].set_friction(friction);
                rapier.colliders[handle].set_active_hooks(hooks);
            }
        }
    }

    pub fn allowed_spin(&self, spin: Vec3) -> Vec3 {
        Vec3::select(self.locks, Vec3::ZERO, spin)
    }

    /// The velocity and spin that it will go on with.
    pub fn velocities(&self, rapier: &PhysicsWorld) -> (Vec3, Vec3) {
        let body = &rapier.bodies[self.handle];
        self.suspended.unwrap_or((body.linvel(), body.angvel()))
    }

    pub fn set_velocities(&mut self, velocity: Vec3, spin: Vec3, rapier: &mut PhysicsWorld) {
        (self.state.velocity, self.state.spin) = (velocity, spin);
        if let Some(suspended) = &mut self.suspended {
            *suspended = (velocity, spin);
        } else {
            let body = &mut rapier.bodies[self.handle];
            body.set_linvel(velocity, true);
            body.set_angvel(spin, true);
        }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_half_extents(self.state.position, Vec3::splat(self.radius))
    }

    pub fn solids_in_place(&self) -> impl Iterator<Item = Solid> {
        self.solids.iter().map(|solid| Solid { pose: self.pose() * solid.pose, ..solid.clone() })
    }

    /// Loads what it may meet in the step, and follows the hand that holds it.
    pub fn launch(&mut self, scenery: &mut Scenery, rapier: &mut PhysicsWorld) {
        let dt = rapier.integration_parameters.dt;
        if self.grip != Grip::default() && self.suspended.is_none() {
            self.follow_grip(dt, rapier);
        }
        let body = &rapier.bodies[self.handle];
        if body.is_sleeping() && !self.scenery_changed && self.suspended.is_none() {
            return;
        }
        let step = self.suspended.map_or(body.linvel(), |(velocity, _)| velocity).length() * dt;
        if (step > BULLET_STEP) != body.is_ccd_enabled() {
            rapier.bodies[self.handle].enable_ccd(step > BULLET_STEP);
        }
        let needed = self.bounds().loosened(2.0 * step + 0.5);
        if std::mem::take(&mut self.scenery_changed) || !self.loaded.contains(&needed) {
            self.loaded = needed.loosened(LOAD_SLACK);
            scenery.load(&self.loaded, rapier);
        }
        self.suspend(
            self.unbuilt.is_some() || !self.phantom && scenery.is_unready(&needed),
            rapier,
        );
    }

    fn suspend(&mut self, wanted: bool, rapier: &mut PhysicsWorld) {
        if wanted != self.suspended.is_some() {
            let body = &mut rapier.bodies[self.handle];
            let (velocity, spin) = self.suspended.unwrap_or_default();
            self.suspended = wanted.then_some((body.linvel(), body.angvel()));
            body.set_locked_axes(
                if wanted { LockedAxes::all() } else { locked_axes(self.locks) },
                true,
            );
            body.set_linvel(velocity, true);
            body.set_angvel(spin, true);
        }
    }

    fn follow_grip(&self, dt: f32, rapier: &mut PhysicsWorld) {
        let (body, rate) = (&mut rapier.bodies[self.handle], GRIP_STIFFNESS / dt);
        let pull = self.grip.position.map_or(Vec3::ZERO, |goal| goal - self.state.position);
        let fall = GRAVITY * body.gravity_scale() * dt / 2.0;
        body.set_linvel((pull * rate).clamp_length_max(MAX_PULL_SPEED) - fall, true);
        let turn = self.grip.rotation.map_or(Vec3::ZERO, |goal| {
            let turn = goal * self.state.rotation.inverse();
            if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
        });
        body.set_angvel(self.allowed_spin(turn * rate), true);
    }

    /// Reads back what the step did, and keeps it in the region. Says whether its state changed.
    pub fn land(
        &mut self,
        key: u32,
        terrain: &Terrain,
        rapier: &mut PhysicsWorld,
        events: &mut Vec<Event>,
    ) -> bool {
        let (before, body) = (self.state, &rapier.bodies[self.handle]);
        if body.is_sleeping() || self.suspended.is_some() {
            (self.state, self.gain) = (before.stopped(), Vec3::ZERO);
            return self.state != before;
        }
        let gravity = GRAVITY * body.gravity_scale();
        self.gain = (body.linvel() - before.velocity) / rapier.integration_parameters.dt;
        let flying = self.gain.abs_diff_eq(gravity, 0.1);
        self.state = BodyState {
            position: body.translation(),
            rotation: body.position().rotation,
            velocity: body.linvel(),
            spin: body.angvel(),
            acceleration: if flying { gravity } else { Vec3::ZERO },
        };

        let BodyState { position, velocity, .. } = self.state;
        let far = terrain.size().metres() as f32 - EDGE_MARGIN;
        let allowed = position.clamp(Vec3::new(0.0, 0.0, f32::MIN), Vec3::new(far, far, CEILING));
        let at_edge = allowed.truncate().cmpne(position.truncate());
        if (at_edge & !std::mem::replace(&mut self.at_edge, at_edge)).any() {
            let outwards =
                (position - allowed).with_z(0.0).map(|it| if it == 0.0 { it } else { it.signum() });
            let beyond = position + outwards * 2.0 * EDGE_MARGIN;
            events.push(Event::ReachedEdge { key, beyond, velocity });
        }
        self.state.position = allowed;
        let keel = self.pose() * self.keel;
        let ground = terrain.height_at(keel.x, keel.y);
        if keel.z < ground - BURIED {
            let underside = |solid: Solid| solid.shape.compute_aabb(&solid.pose).mins.z;
            let lowest = self.solids_in_place().map(underside).fold(keel.z, f32::min);
            self.state.position.z += ground - lowest;
        }
        if self.state.position != position {
            let kept = self.state.position.cmpeq(position);
            self.state.velocity = Vec3::select(kept, velocity, Vec3::ZERO);
            let body = &mut rapier.bodies[self.handle];
            body.set_translation(self.state.position, false);
            body.set_linvel(self.state.velocity, false);
        }
        self.state != before
    }
}

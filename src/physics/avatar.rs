//! An avatar's body: a dynamic capsule that floats a step's height above its feet.
//!
//! Rapier keeps the capsule out of walls and other avatars. The legs are no collider: each step
//! finds the floor and sets the vertical speed that follows it, which climbs stairs and needs no
//! friction to stand on a slope.

use super::contacts::Layer;
use super::footing::{Probe, Surface};
use super::scenery::Scenery;
use super::steering::{Drive, Motion, Obstacle};
use glam::{Vec3, Vec4};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::Capsule;
use rapier3d::prelude::{
    ActiveHooks, CoefficientCombineRule, ColliderBuilder, ColliderHandle, PhysicsWorld,
    QueryFilter, RigidBodyBuilder, RigidBodyHandle, SharedShape,
};
use region_format::Terrain;

pub const DEFAULT_AVATAR_HEIGHT: f32 = 1.9;
/// No avatar's centre goes higher, in metres.
pub const CEILING: f32 = 10_000.0;

pub const MIN_HEIGHT: f32 = 1.25;
pub const MAX_HEIGHT: f32 = 2.95;
const RADIUS: f32 = 0.3;
const STEP_HEIGHT: f32 = 0.5;
/// A body that is lower than this is trodden on instead of kicked.
const ANKLE_HEIGHT: f32 = 0.1;
const MASS: f32 = 80.0;
/// Contacts are looked for along the whole of a step, up to this far, so nothing is tunnelled.
const LONGEST_STEP: f32 = 8.0;
/// Feet this close to a floor are on it.
const TOUCHING: f32 = 0.02;
/// Slower than this, an avatar is held exactly still.
const REST_SPEED: f32 = 0.03;
/// The body of a still avatar may stray this far unseen, to ease out of a contact and fall asleep.
const REST_PLAY: f32 = 0.01;
/// Colliders are loaded this much further out than they are needed, so that loading is rare.
const LOAD_SLACK: f32 = 6.0;

/// Names an avatar in its world. Never used again once the avatar is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AvatarHandle(pub(super) u64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AvatarState {
    /// Midway between the feet and the top of the head.
    pub position: Vec3,
    /// The rate at which the last step moved it; exactly zero at rest.
    pub velocity: Vec3,
    /// The plane that it stands on: the normal, and the distance from the origin along it.
    pub ground: Option<Vec4>,
}

/// An avatar's size, within the range that can be simulated.
#[derive(Clone, Copy)]
pub(super) struct Stature {
    pub half_height: f32,
}

impl Stature {
    pub fn new(height: f32) -> Self {
        let height = if height.is_finite() { height } else { DEFAULT_AVATAR_HEIGHT };
        Self { half_height: height.clamp(MIN_HEIGHT, MAX_HEIGHT) / 2.0 }
    }

    /// About the avatar's centre.
    pub fn capsule(self) -> Capsule {
        let top = self.half_height - RADIUS;
        Capsule::new(Vec3::Z * (STEP_HEIGHT - top), Vec3::Z * top, RADIUS)
    }

    /// The capsule with the legs, which is what rays hit.
    pub fn whole_body(self) -> Capsule {
        Capsule::new_z(self.half_height - RADIUS, RADIUS)
    }

    /// The nearest place inside the region where the feet are not under the terrain.
    pub fn confine(self, position: Vec3, terrain: &Terrain) -> Vec3 {
        let position = Vec3::select(position.is_nan_mask(), Vec3::ZERO, position);
        let position = within_edges(position, terrain);
        position.with_z(position.z.max(self.standing_on(terrain, position)))
    }

    fn standing_on(self, terrain: &Terrain, at: Vec3) -> f32 {
        terrain.height_at(at.x, at.y) + self.half_height
    }
}

fn within_edges(position: Vec3, terrain: &Terrain) -> Vec3 {
    let far = terrain.size().metres() as f32 - RADIUS;
    position.clamp(Vec3::new(RADIUS, RADIUS, f32::MIN), Vec3::new(far, far, CEILING))
}

fn limb(layer: Layer, shape: SharedShape, owner: AvatarHandle) -> ColliderBuilder {
    let collider = ColliderBuilder::new(shape)
        .friction(0.0)
        .friction_combine_rule(CoefficientCombineRule::Min)
        // The hook also keeps its contacts from being recycled: one that is kept from a step at
        // rest predicts nothing about a step at speed.
        .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
    layer.mark(collider, owner.0)
}

/// An avatar that is put among unbuilt prims must look for room again once they are there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    Fresh,
    Waiting,
    Done,
}

pub(super) struct Avatar {
    pub handle: AvatarHandle,
    pub body: RigidBodyHandle,
    collider: ColliderHandle,
    /// Only while there are bodies to kick.
    shins: Option<ColliderHandle>,
    /// A body lay under it at the last look, and may move away without a touch.
    over_body: bool,
    pub stature: Stature,
    pub drive: Drive,
    pub state: AvatarState,
    pub motion: Motion,
    /// The velocity and position that the body began this step with.
    launched: Vec3,
    launched_from: Vec3,
    /// Everything in here has colliders, unless `scenery_changed`.
    pub loaded: Aabb,
    pub scenery_changed: bool,
    pub arrival: Arrival,
}

impl Avatar {
    /// It is nowhere until it is placed.
    pub fn new(handle: AvatarHandle, stature: Stature, rapier: &mut PhysicsWorld) -> Self {
        let body = RigidBodyBuilder::dynamic()
            .lock_rotations()
            .gravity_scale(0.0)
            .soft_ccd_prediction(LONGEST_STEP);
        let collider = limb(Layer::Avatar, SharedShape::new(stature.capsule()), handle).mass(MASS);
        let (body, collider) = rapier.insert(body, collider);
        Self {
            handle,
            body,
            collider,
            shins: None,
            over_body: false,
            stature,
            drive: Drive::default(),
            state: AvatarState::default(),
            motion: Motion::default(),
            launched: Vec3::ZERO,
            launched_from: Vec3::ZERO,
            loaded: Aabb::new_invalid(),
            scenery_changed: true,
            arrival: Arrival::Done,
        }
    }

    /// Puts it at rest at `position`, or as near as the region allows.
    pub fn place(&mut self, position: Vec3, scenery: &Scenery, rapier: &mut PhysicsWorld) {
        let position = self.stature.confine(position, &scenery.terrain);
        self.state = AvatarState { position, ..AvatarState::default() };
        self.motion = Motion::default();
        self.scenery_changed = true;
        rapier.bodies[self.body].set_translation(position, true);
        let probe = self.probe(0.0);
        let solids = scenery.solids_in(&probe.bounds());
        let prims = solids.iter().map(|solid| (&solid.pose, &*solid.shape));
        self.take_footing(probe.floor(&scenery.terrain, prims));
    }

    pub fn set_velocity(&mut self, velocity: Vec3) {
        (self.state.velocity, self.motion.momentum) = (velocity, velocity);
    }

    /// Keeps the feet where they are.
    pub fn resize(&mut self, stature: Stature, scenery: &Scenery, rapier: &mut PhysicsWorld) {
        let growth = stature.half_height - self.stature.half_height;
        if growth != 0.0 {
            self.stature = stature;
            self.set_shins(false, rapier);
            rapier.colliders[self.collider].set_shape(SharedShape::new(stature.capsule()));
            self.place(self.state.position + Vec3::Z * growth, scenery, rapier);
        }
    }

    pub fn set_shins(&mut self, wanted: bool, rapier: &mut PhysicsWorld) {
        if let Some(shins) = self.shins.take_if(|_| !wanted) {
            rapier.remove_collider(shins);
        } else if wanted && self.shins.is_none() {
            let centre = Vec3::Z * (ANKLE_HEIGHT + RADIUS - self.stature.half_height);
            let shins = limb(Layer::Shins, SharedShape::ball(RADIUS), self.handle);
            let shins = shins.translation(centre).density(0.0);
            self.shins = Some(rapier.insert_collider(shins, Some(self.body)));
        }
    }

    /// Gives the body its velocity for the step, and loads what it may meet.
    pub fn launch(&mut self, scenery: &mut Scenery, rapier: &mut PhysicsWorld) {
        let dt = rapier.integration_parameters.dt;
        let position = self.state.position;
        let mut velocity = self.motion.steer(self.drive, dt);
        if let Drive::Jump { along, .. } = self.drive {
            self.drive = Drive::Walk(along);
        }
        let goal = position + velocity * dt;
        let allowed = within_edges(goal, &scenery.terrain);
        velocity = Vec3::select(allowed.cmpeq(goal), velocity, (allowed - position) / dt);

        // This step, and the look for a floor that follows it.
        let reach = MAX_HEIGHT + velocity.length() * (3.0 * dt + 0.15);
        let needed = Aabb::from_half_extents(position, Vec3::splat(reach));
        if self.scenery_changed || !self.loaded.contains(&needed) {
            self.loaded = needed.loosened(LOAD_SLACK);
            scenery.load(&self.loaded, rapier);
        }
        let held = scenery.is_unready(&self.surroundings(velocity * dt));
        if held {
            velocity = Vec3::ZERO;
        }
        self.arrival = match self.arrival {
            Arrival::Fresh if held => Arrival::Waiting,
            Arrival::Fresh => Arrival::Done,
            other => other,
        };
        self.launched = velocity;

        // Borrowing a body to change it makes work for rapier, so one at rest is only read.
        let body = &rapier.bodies[self.body];
        let (body_position, body_velocity) = (body.translation(), body.linvel());
        let active = self.scenery_changed || velocity != Vec3::ZERO;
        let put_back = active || body_position.distance(position) > REST_PLAY;
        self.launched_from = if put_back { position } else { body_position };
        if put_back || body_velocity != velocity {
            let body = &mut rapier.bodies[self.body];
            body.set_translation(self.launched_from, false);
            body.set_linvel(velocity, false);
            if active {
                body.wake_up(true);
            }
        }
        // The broad phase swept the capsule with its old velocity. Marking it as moved redoes that.
        if body_velocity.distance(velocity) * dt > TOUCHING {
            for handle in [self.collider].into_iter().chain(self.shins) {
                let collider = &mut rapier.colliders[handle];
                collider.set_position(*collider.position());
            }
        }
    }

    /// What it may touch or tread on in a step of this length, and in the next.
    pub fn surroundings(&self, step: Vec3) -> Aabb {
        let size = Vec3::new(RADIUS, RADIUS, self.stature.half_height + STEP_HEIGHT);
        Aabb::from_half_extents(self.state.position + step, size + step.abs())
    }

    /// Reads back what the step did to the body, and finds the floor.
    pub fn land(&mut self, terrain: &Terrain, rapier: &PhysicsWorld) {
        let dt = rapier.integration_parameters.dt;
        let body = &rapier.bodies[self.body];
        let resting = self.launched == Vec3::ZERO && self.state.velocity == Vec3::ZERO;
        if resting && body.is_sleeping() && !self.scenery_changed && !self.over_body {
            return;
        }
        let mut position = within_edges(body.translation(), terrain);
        position.z = position.z.max(self.stature.standing_on(terrain, position) - STEP_HEIGHT);
        let (solved, rate) = (body.linvel(), (position - self.launched_from) / dt);
        // Far from the origin positions are coarse, and the solver's figure is the better one.
        let rounding = (position.abs() + 1.0) * (4.0 * f32::EPSILON / dt);
        let velocity = Vec3::select((rate - solved).abs().cmple(rounding), solved, rate);

        let still = velocity.length() < REST_SPEED;
        self.motion.obstacle = self.obstacle(solved, rapier);
        self.motion.wedged = still && self.launched.z < -2.0 * REST_SPEED;
        if still {
            (self.state.velocity, self.motion.momentum) = (Vec3::ZERO, Vec3::ZERO);
        } else {
            (self.state.position, self.state.velocity) = (position, velocity);
            // Contacts do not throw an avatar upwards, as the solver does after a hard landing.
            self.motion.momentum = solved.with_z(solved.z.min(self.launched.z.max(0.0)));
        }
        let unsure = std::mem::take(&mut self.scenery_changed) || self.over_body;
        if unsure || !still || self.launched != Vec3::ZERO {
            let probe = self.probe(dt);
            let near = rapier.query_pipeline_with_filter(QueryFilter::new());
            let mut over_body = false;
            let prims = near
                .intersect_aabb_conservative(probe.bounds())
                .filter(|(_, it)| Layer::Fixed.holds(it) || Layer::Body.holds(it))
                .inspect(|(_, collider)| over_body |= collider.parent().is_some())
                .map(|(_, collider)| (collider.position(), collider.shape()));
            self.take_footing(probe.floor(terrain, prims));
            self.over_body = over_body;
        }
    }

    fn obstacle(&self, solved: Vec3, rapier: &PhysicsWorld) -> Obstacle {
        let lost = (self.launched - solved).truncate();
        if lost.length() < REST_SPEED {
            return Obstacle::None;
        }
        let Drive::Walk(wish) = self.drive else { return Obstacle::Scenery };
        let heading = wish.normalize_or_zero();
        let mut others = rapier.narrow_phase.contact_pairs_with(self.collider).filter_map(|pair| {
            let other =
                if pair.collider1 == self.collider { pair.collider2 } else { pair.collider1 };
            rapier.colliders.get(other).filter(|other| Layer::Avatar.holds(other))
        });
        let squarely_ahead = others.any(|other| {
            let offset = (other.translation() - self.state.position).truncate();
            let ahead = offset.dot(heading);
            ahead > 0.0 && ahead < 3.0 * RADIUS && offset.perp_dot(heading).abs() < RADIUS / 3.0
        });
        if squarely_ahead { Obstacle::AvatarAhead } else { Obstacle::Scenery }
    }

    /// Deep enough to keep to the ground, and to see a floor before the next step reaches it.
    fn probe(&self, dt: f32) -> Probe {
        let fall = (-self.motion.momentum.z).max(0.0) * dt;
        let depth = self.stature.half_height + self.motion.stick_distance() + fall;
        Probe { centre: self.state.position, depth }
    }

    fn take_footing(&mut self, floor: Option<Surface>) {
        let feet = self.state.position - Vec3::Z * self.stature.half_height;
        let motion = &mut self.motion;
        let reach = if motion.grounded { motion.stick_distance() } else { TOUCHING };
        motion.floor = floor.map(|surface| (surface, feet.z - surface.point.z));
        let underfoot = motion.floor.filter(|&(_, gap)| gap <= reach).map(|(surface, _)| surface);
        if motion.grounded && underfoot.is_none() {
            // The legs' work on a stair or a ramp does not throw an avatar off its end.
            motion.momentum.z = motion.momentum.z.min(0.0);
        }
        motion.grounded = underfoot.is_some();
        let wedge = motion.wedged.then_some(Surface { point: feet, normal: Vec3::Z, bank: None });
        self.state.ground = underfoot.or(wedge).map(|surface| surface.plane());
    }
}

//! What each collider stands for, what it may touch, how it grips, and the news of its touches.

use super::avatar::AvatarHandle;
use super::queries::Target;
use glam::Vec3;
use parking_lot::Mutex;
use rapier3d::prelude::{
    ActiveHooks, CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle, ColliderSet,
    CollisionEvent, ContactModificationContext, ContactPair, EventHandler, Group,
    InteractionGroups, InteractionTestMode, PairFilterContext, PhysicsHooks, RigidBodySet,
    SoftBodySet, SoftBodyTearEvent, SolverFlags,
};
use region_format::{LocalId, Prim, PrimPhysics};

/// Friction and bounce of stone, metal, glass, wood, flesh, plastic, rubber and light.
const MATERIALS: [(f32, f32); 8] =
    [(0.8, 0.4), (0.3, 0.4), (0.2, 0.7), (0.6, 0.5), (0.9, 0.3), (0.4, 0.7), (0.9, 0.95), (0., 0.)];

/// Something that happened in the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Collision(Collision),
    /// The body with this key was stopped at the region's edge, where it had this velocity.
    ReachedEdge {
        key: u32,
        /// Where its root would have got to, which is past the edge.
        beyond: Vec3,
        velocity: Vec3,
    },
}

/// A prim of a body began to touch something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    pub prim: LocalId,
    pub other: Target,
    pub point: Vec3,
    /// How fast they were closing, in metres a second.
    pub speed: f32,
}

/// What a prim is made of.
#[derive(Clone, Copy)]
pub(super) struct Substance {
    pub friction: f32,
    pub restitution: f32,
    density: f32,
}

impl Substance {
    pub const EARTH: Self = Self { friction: 0.6, restitution: 0.2, density: 0.0 };

    /// The material decides, unless the prim has values of its own. The limits are the viewer's.
    pub fn of(prim: &Prim) -> Self {
        let usual = PrimPhysics::default();
        let own = prim.physics.as_deref().unwrap_or(&usual);
        let given = (own.friction, own.restitution);
        let material = MATERIALS.get(usize::from(prim.material));
        let untouched = given == (usual.friction, usual.restitution);
        let (friction, restitution) = material.filter(|_| untouched).map_or(given, |pair| *pair);
        Self {
            friction: within(friction, 0.0, 255.0),
            restitution: within(restitution, 0.0, 1.0),
            density: within(own.density, 1.0, 22_587.0),
        }
    }

    pub fn apply(self, collider: ColliderBuilder) -> ColliderBuilder {
        collider
            .density(self.density)
            .friction(self.friction)
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution(self.restitution)
            .restitution_combine_rule(CoefficientCombineRule::Multiply)
    }
}

/// Like `clamp`, but what is not a number becomes the nearest to zero.
pub(super) fn within(value: f32, least: f32, most: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }.clamp(least, most)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layer {
    Terrain,
    Fixed,
    Body,
    PhantomBody,
    Avatar,
    /// An avatar's legs, which step over what is fixed but kick what is loose.
    Shins,
}

impl Layer {
    fn group(self) -> Group {
        Group::from_bits_truncate(1 << self as u32)
    }

    fn groups(self) -> InteractionGroups {
        let meets = match self {
            Self::PhantomBody => Self::Terrain.group(),
            Self::Shins => Self::Body.group(),
            _ => Group::ALL,
        };
        InteractionGroups::new(self.group(), meets, InteractionTestMode::And)
    }

    pub fn holds(self, collider: &Collider) -> bool {
        collider.collision_groups().memberships == self.group()
    }

    /// `id` is a prim's local id or an avatar's handle.
    pub fn mark(self, collider: ColliderBuilder, id: u64) -> ColliderBuilder {
        collider.collision_groups(self.groups()).user_data(id.into())
    }
}

pub(super) fn target(collider: &Collider) -> Target {
    if Layer::Terrain.holds(collider) {
        Target::Terrain
    } else if Layer::Avatar.holds(collider) || Layer::Shins.holds(collider) {
        Target::Avatar(AvatarHandle(collider.user_data as u64))
    } else {
        Target::Prim(LocalId(collider.user_data as u32))
    }
}

/// Asked about avatars and vehicles only. They use predicted contacts, which slide; the sweeps that
/// keep fast bodies out of floors would stop them dead at a touch.
pub(super) struct Hooks;

impl PhysicsHooks for Hooks {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        super::seams::smooth(context);
    }

    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        // Sweeps come after the solver, the only time at which a body has somewhere to go next.
        let swept = pair.rigid_body1.and_then(|handle| pair.bodies.get(handle));
        let sweeping = swept.is_some_and(|body| body.next_position() != body.position());
        let asks =
            |collider: ColliderHandle, hook| pair.colliders[collider].active_hooks().contains(hook);
        let is_shot_at_vehicle = || {
            asks(pair.collider2, ActiveHooks::MODIFY_SOLVER_CONTACTS)
                && !asks(pair.collider1, ActiveHooks::FILTER_CONTACT_PAIRS)
        };
        (!sweeping || is_shot_at_vehicle()).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}

#[derive(Default)]
pub(super) struct Listener(pub Mutex<Vec<Event>>);

impl EventHandler for Listener {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        let started = pair.filter(|_| event.started());
        let collision = started.and_then(|pair| collision(pair, bodies, colliders));
        self.0.lock().extend(collision.map(Event::Collision));
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

/// Touches are found before the solver runs, so the velocities are still those of the approach.
fn collision(pair: &ContactPair, bodies: &RigidBodySet, all: &ColliderSet) -> Option<Collision> {
    let (first, second) = (all.get(pair.collider1)?, all.get(pair.collider2)?);
    let (manifold, contact) = pair.find_deepest_contact()?;
    let on_first = manifold.subshape_pos1().map_or(contact.local_p1, |at| *at * contact.local_p1);
    let point = *first.position() * on_first;
    let velocity = |collider: &Collider| {
        let body = collider.parent().and_then(|parent| bodies.get(parent));
        body.map_or(Vec3::ZERO, |body| body.velocity_at_point(point))
    };
    let normal = first.position().rotation
        * manifold.subshape_pos1().map_or(manifold.local_n1, |at| at.rotation * manifold.local_n1);
    let speed = (velocity(first) - velocity(second)).dot(normal).abs();
    let is_body = Layer::Body.holds(first) || Layer::PhantomBody.holds(first);
    let (body, other) = if is_body { (first, second) } else { (second, first) };
    Some(Collision { prim: LocalId(body.user_data as u32), other: target(other), point, speed })
}

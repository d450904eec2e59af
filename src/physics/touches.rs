//! What an object or an avatar touches after a step. Only those that are asked about cost anything.
//!
//! The solver's contacts are used where there are any. Legs and volume detectors have none, and a
//! fast body passes an avatar between two steps, so those are compared by their shapes and paths.

use super::avatar::{Avatar, AvatarHandle};
use super::contacts::{Layer, target};
use super::queries::Target;
use super::shapes::{Purpose, Solid};
use super::world::World;
use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::query::{ShapeCastOptions, cast_shapes, intersection_test};
use parry3d::shape::SharedShape;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};
use region_format::LocalId;

/// An avatar touches what is this near, in metres. It covers the rim of a sole on an edge.
const SKIN: f32 = 0.06;
/// What moves further than this in a step is followed along its path.
const LONG_STRIDE: f32 = 0.2;
/// How far an avatar's feet, or where it was a step ago, may be from its collider.
const AVATAR_SLACK: f32 = 1.5;
/// For one object or avatar. It is twice what a floor under the largest crowd needs.
const MAX_SHAPE_TESTS: usize = 4096;
/// In units of [`Survey::work`].
const SHAPE_TEST_WORK: usize = 8;
const BOX_TESTS_PER_UNIT: usize = 32;

/// A shape where the step has left it.
struct Piece {
    what: Target,
    pose: Pose,
    shape: SharedShape,
    stride: Vec3,
    /// Of its whole path.
    bounds: Aabb,
}

impl Piece {
    fn new(what: Target, pose: Pose, shape: SharedShape, stride: Vec3) -> Self {
        let bounds = swept(shape.compute_aabb(&pose), stride);
        Self { what, pose, shape, stride, bounds }
    }

    fn meets(&self, other: &Self) -> bool {
        let (one, two) = (&*self.shape, &*other.shape);
        if self.stride.distance(other.stride) < LONG_STRIDE {
            let test = intersection_test(&self.pose, one, &other.pose, two);
            return test.is_ok_and(|test| test.intersecting);
        }
        let whole_step = ShapeCastOptions::with_max_time_of_impact(1.0);
        cast_shapes(&self.pose, -self.stride, one, &other.pose, -other.stride, two, whole_step)
            .is_ok_and(|hit| hit.is_some())
    }
}

fn swept(bounds: Aabb, stride: Vec3) -> Aabb {
    bounds.merged(&Aabb::new(bounds.mins - stride, bounds.maxs - stride))
}

/// Its answers are in no order, and may name a thing twice.
pub struct Survey<'a> {
    world: &'a mut World,
    /// The bodies that took a long stride: each one's key, and the bounds of its path.
    fast: Vec<(u32, Aabb)>,
    /// What it has cost so far, in units of roughly 100 ns.
    pub work: usize,
}

impl World {
    pub fn survey(&mut self) -> Survey<'_> {
        let dt = self.rapier.integration_parameters.dt;
        let strides = self.moved().iter().map(|(key, state)| (*key, state.velocity * dt));
        let fast = strides
            .filter(|(_, stride)| stride.length() >= LONG_STRIDE)
            .filter_map(|(key, stride)| Some((key, swept(self.bodies.get(&key)?.bounds(), stride))))
            .collect();
        Survey { world: self, fast, work: 0 }
    }

    /// The keys of the objects that may have their root in this ball, and of some that do not.
    pub fn objects_near(&self, centre: Vec3, radius: f32) -> Vec<u32> {
        let area = Aabb::from_half_extents(centre, Vec3::splat(radius));
        let fixed = self.scenery.objects.matching(|bounds| bounds.intersects(&area));
        fixed.map(|entry| entry.key).chain(self.bodies.keys().copied()).collect()
    }

    fn stride(&self, velocity: Vec3) -> Vec3 {
        velocity * self.rapier.integration_parameters.dt
    }

    fn whole_avatar(&self, avatar: &Avatar) -> Piece {
        let mut capsule = avatar.stature.whole_body();
        capsule.radius += SKIN;
        let (pose, shape) =
            (Pose::from_translation(avatar.state.position), SharedShape::new(capsule));
        Piece::new(Target::Avatar(avatar.handle), pose, shape, self.stride(avatar.state.velocity))
    }

    fn piece(&self, collider: &Collider) -> Option<Piece> {
        let what = target(collider);
        if let Target::Avatar(handle) = what {
            return Some(self.whole_avatar(&self.avatars[self.index_of(handle)?]));
        }
        let body = collider.parent().and_then(|parent| self.rapier.bodies.get(parent));
        let stride = body.map_or(Vec3::ZERO, |body| self.stride(body.linvel()));
        Some(Piece::new(what, *collider.position(), collider.shared_shape().clone(), stride))
    }

    fn pieces(&self, colliders: &[ColliderHandle]) -> Vec<Piece> {
        colliders.iter().filter_map(|&it| self.piece(self.rapier.colliders.get(it)?)).collect()
    }

    /// A fixed object has none unless something that moves is near.
    fn colliders_of(&self, key: u32) -> &[ColliderHandle] {
        match self.bodies.get(&key) {
            Some(body) => self.rapier.bodies[body.handle].colliders(),
            None => self.scenery.colliders_of(key),
        }
    }

    fn path_of(&self, key: u32) -> Option<Aabb> {
        match self.bodies.get(&key) {
            Some(body) => Some(swept(body.bounds(), self.stride(body.state.velocity))),
            None => Some(self.scenery.objects.get(key)?.bounds),
        }
    }
}

impl Survey<'_> {
    /// What each prim of an object that is not a volume detector touches.
    pub fn of_object(&mut self, key: u32) -> Vec<(LocalId, Target)> {
        self.work += 1;
        let colliders = self.world.colliders_of(key).to_vec();
        if colliders.is_empty() {
            return Vec::new();
        }
        let mut found = self.pressed(&colliders);
        let is_solid = self.world.bodies.get(&key).is_none_or(|body| !body.phantom);
        let path = self.world.path_of(key).filter(|_| is_solid);
        let avatars = path.map_or(Vec::new(), |path| self.near(&path, &[Layer::Avatar]));
        if !avatars.is_empty() {
            found.extend(self.overlapping(&self.world.pieces(&colliders), &avatars));
        }
        by_prim(found)
    }

    /// The avatars and bodies in each prim of a volume detector and, if it is a body, fixed prims.
    pub fn of_detector(&mut self, key: u32) -> Vec<(LocalId, Target)> {
        self.work += 1;
        let Some(path) = self.world.path_of(key) else { return Vec::new() };
        let is_body = self.world.bodies.contains_key(&key);
        let layers = [Layer::Avatar, Layer::Body, Layer::Fixed];
        let others = self.near(&path, if is_body { &layers } else { &layers[..2] });
        if others.is_empty() {
            return Vec::new();
        }
        let mut own = self.world.pieces(self.world.colliders_of(key));
        let scenery = &mut self.world.scenery;
        for prim in scenery.objects.get(key).into_iter().flat_map(|entry| entry.prims()) {
            // A body's shape has an inside, which a shell of triangles has not.
            let solid = scenery.shapes.order(&prim, Purpose::Body);
            own.extend(solid.map(|Solid { prim, pose, shape, .. }| {
                Piece::new(Target::Prim(prim), pose, shape, Vec3::ZERO)
            }));
        }
        by_prim(self.overlapping(&own, &others))
    }

    pub fn of_avatar(&mut self, handle: AvatarHandle) -> Vec<Target> {
        let world = &*self.world;
        let Some(avatar) = world.index_of(handle).map(|it| &world.avatars[it]) else {
            return Vec::new();
        };
        let (own, at) = (world.whole_avatar(avatar), avatar.state.position);
        let ground = world.scenery.terrain.height_at(at.x, at.y);
        let land = (at.z - avatar.stature.half_height - ground <= SKIN).then_some(Target::Terrain);
        let colliders = world.rapier.bodies[avatar.body].colliders().to_vec();
        let mut others = self.near(&own.bounds, &[Layer::Avatar, Layer::Body, Layer::Fixed]);
        others.retain(|other| other.what != own.what);
        let found = [self.overlapping(&[own], &others), self.pressed(&colliders)].concat();
        found.into_iter().map(|(_, other)| other).chain(land).collect()
    }

    /// The solver's contacts. An avatar's are looked for far ahead, and count only if they pushed.
    fn pressed(&mut self, colliders: &[ColliderHandle]) -> Vec<(Target, Target)> {
        let (rapier, mut found) = (&self.world.rapier, Vec::new());
        self.work += colliders.len();
        for &own in colliders {
            for pair in rapier.contact_pairs_with(own).filter(|it| it.has_any_active_contact()) {
                let other = if pair.collider1 == own { pair.collider2 } else { pair.collider1 };
                let [own, other] = [own, other].map(|it| rapier.colliders.get(it).map(target));
                let is_avatars =
                    [own, other].iter().any(|it| matches!(it, Some(Target::Avatar(_))));
                let counts = !is_avatars || pair.total_impulse_magnitude() > 0.0;
                found.extend(own.zip(other).filter(|_| counts));
            }
        }
        found
    }

    /// What is of these layers, and may have been in `area` during the step.
    fn near(&mut self, area: &Aabb, layers: &[Layer]) -> Vec<Piece> {
        let (world, mut seen) = (&*self.world, self.fast.len() / BOX_TESTS_PER_UNIT);
        let wide = area.loosened(AVATAR_SLACK);
        let there = world.rapier.intersect_aabb_conservative(wide, QueryFilter::new());
        let passed = self.fast.iter().filter(|(_, path)| path.intersects(area));
        let passed = passed.flat_map(|&(key, _)| world.colliders_of(key));
        let passed = passed.filter_map(|&it| world.rapier.colliders.get(it));
        let all = there.map(|(_, collider)| collider).chain(passed).inspect(|_| seen += 1);
        let wanted = all.filter(|collider| layers.iter().any(|layer| layer.holds(collider)));
        let pieces = wanted.filter_map(|collider| world.piece(collider));
        let pieces = pieces.filter(|piece| piece.bounds.intersects(area)).collect();
        self.work += 1 + seen;
        pieces
    }

    fn overlapping(&mut self, own: &[Piece], others: &[Piece]) -> Vec<(Target, Target)> {
        self.work += own.len() + own.len() * others.len() / BOX_TESTS_PER_UNIT;
        let pairs = own.iter().flat_map(|own| others.iter().map(move |other| (own, other)));
        let close = pairs.filter(|(own, other)| own.bounds.intersects(&other.bounds));
        let tested = close.take(MAX_SHAPE_TESTS).inspect(|_| self.work += SHAPE_TEST_WORK);
        tested.filter(|(own, other)| own.meets(other)).map(|(a, b)| (a.what, b.what)).collect()
    }
}

fn by_prim(found: Vec<(Target, Target)>) -> Vec<(LocalId, Target)> {
    let of_prim =
        |(own, other)| if let Target::Prim(prim) = own { Some((prim, other)) } else { None };
    found.into_iter().filter_map(of_prim).collect()
}

//! The shape that each prim collides as.

mod recipe;
mod sculpt;
mod store;
mod sweep;

pub use recipe::Recipe;
pub(super) use store::Shapes;
pub use store::Workshop;

use super::contacts::{Layer, Substance};
use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use rapier3d::prelude::ColliderBuilder;
use region_format::{LocalId, Object, PhysicsShapeType, Prim, PrimFlags, PrimShape};

/// No region reaches this far. Larger numbers would overflow bounding volumes.
pub(super) const FAR: f32 = 1e6;
const MIN_SCALE: f32 = 0.01;
const MAX_SCALE: f32 = 65_536.0;

/// Fixed prims may be hollow shells of triangles. Bodies need convex pieces, which have a mass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Fixed,
    Body,
}

/// A prim's shape, put in its place.
#[derive(Clone)]
pub(super) struct Solid {
    pub prim: LocalId,
    pub pose: Pose,
    pub shape: SharedShape,
    pub substance: Substance,
    /// It is a shape that the prim had, and serves until its present one is built.
    pub is_stand_in: bool,
}

impl Solid {
    pub fn collider(&self, layer: Layer) -> ColliderBuilder {
        let collider = ColliderBuilder::new(self.shape.clone()).position(self.pose);
        layer.mark(self.substance.apply(collider), self.prim.0.into())
    }
}

/// A prim that can be collided with, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub link: usize,
    pub prim: &'a Prim,
    pub pose: Pose,
}

impl Placed<'_> {
    pub fn bounds(&self) -> Aabb {
        let half = scale_of(self.prim) / 2.0 * overhang(&self.prim.shape);
        Aabb::from_half_extents(Vec3::ZERO, half).transform_by(&self.pose)
    }

    /// With its plain box for a shape.
    pub fn boxed(&self) -> Solid {
        self.with(Pose::IDENTITY, recipe::cuboid(scale_of(self.prim)))
    }

    fn with(&self, local: Pose, shape: SharedShape) -> Solid {
        let (prim, substance) = (self.prim.local_id, Substance::of(self.prim));
        Solid { prim, pose: self.pose * local, shape, substance, is_stand_in: false }
    }
}

/// The prims that can be collided with, when the root is at `root`.
pub(super) fn placed(object: &Object, root: Pose) -> impl Iterator<Item = Placed<'_>> {
    let solid = object.prims().iter().enumerate().filter(|(_, prim)| is_solid(prim));
    solid.filter_map(move |(link, prim)| {
        Some(Placed { link, prim, pose: if link == 0 { root } else { root * pose_of(prim)? } })
    })
}

/// In its parent's frame. `None` if it is nowhere.
pub(super) fn pose_of(prim: &Prim) -> Option<Pose> {
    let pose = Pose::from_parts(prim.position, super::unit(prim.rotation));
    prim.position.abs().cmplt(Vec3::splat(FAR)).all().then_some(pose)
}

/// The radius of a sphere about the root that holds all of the object.
pub(super) fn radius(object: &Object) -> f32 {
    let overhang = object.prims().iter().map(|prim| overhang(&prim.shape)).fold(1.0, f32::max);
    (object.radius() * overhang).min(FAR)
}

/// Phantom and volume-detect hold for a whole linkset, and are read from its root.
pub(super) fn collides(object: &Object) -> bool {
    let root = object.root();
    !root.flags.contains(PrimFlags::PHANTOM)
        && !root.physics.as_ref().is_some_and(|physics| physics.volume_detect)
}

pub(super) fn is_solid(prim: &Prim) -> bool {
    prim.physics_shape_type != PhysicsShapeType::None
        && prim.shape.path_curve != PrimShape::PATH_FLEXIBLE
        && !prim.shape.is_foliage()
        && prim.scale.is_finite()
}

fn scale_of(prim: &Prim) -> Vec3 {
    prim.scale.abs().clamp(Vec3::splat(MIN_SCALE), Vec3::splat(MAX_SCALE))
}

/// How many times its own size a box must be to hold a prim, which shear and twist carry out of it.
fn overhang(shape: &PrimShape) -> f32 {
    let sheared = shape.path_shear_x | shape.path_shear_y != 0;
    let twisted = shape.path_twist | shape.path_twist_begin != 0;
    let stretched = sweep::is_round(shape) && shape.path_scale_x.min(shape.path_scale_y) < 100;
    (if twisted { 1.5 } else { 1.0 } + if sheared { 1.0 } else { 0.0 })
        * if stretched { 3.0 } else { 1.0 }
}

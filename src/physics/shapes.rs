//! Chooses the shape that each prim collides as.

use super::contacts::{Layer, Substance};
use glam::{Quat, Vec2, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use parry3d::transformation::try_convex_hull;
use rapier3d::prelude::ColliderBuilder;
use region_format::{LocalId, Object, PhysicsShapeType, Prim, PrimFlags, PrimShape};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

const MIN_SCALE: f32 = 0.01;
const MAX_SCALE: f32 = 65_536.0;
const CIRCLE_SIDES: u32 = 16;
/// A prim of unknown form that is no taller than this is taken for a floor, a step or a seat.
const LOW_PRIM: f32 = 1.0;
const SLAB_THICKNESS: f32 = 0.1;

/// No region reaches this far. Larger numbers would overflow bounding volumes.
pub(super) const FAR: f32 = 1e6;

/// A convex piece of a prim.
#[derive(Clone)]
pub(super) struct Solid {
    pub prim: LocalId,
    pub pose: Pose,
    pub shape: SharedShape,
    pub substance: Substance,
}

impl Solid {
    pub fn collider(&self, layer: Layer) -> ColliderBuilder {
        let collider = ColliderBuilder::new(self.shape.clone()).position(self.pose);
        layer.mark(self.substance.apply(collider), self.prim.0.into())
    }
}

/// In its parent's frame. `None` if it is nowhere.
pub(super) fn pose_of(prim: &Prim) -> Option<Pose> {
    let rotation = glam::Vec4::from(prim.rotation).try_normalize();
    let pose = Pose::from_parts(prim.position, rotation.map_or(Quat::IDENTITY, Quat::from_vec4));
    prim.position.abs().cmplt(Vec3::splat(FAR)).all().then_some(pose)
}

/// Phantom and volume-detect hold for a whole linkset, and are read from its root.
pub(super) fn collides(object: &Object) -> bool {
    let root = object.root();
    !root.flags.contains(PrimFlags::PHANTOM)
        && !root.physics.as_ref().is_some_and(|physics| physics.volume_detect)
}

/// With the root at `root`, the pieces of those prims whose bounding sphere (centre, and radius
/// with room for shear) is `wanted`.
pub(super) fn solids(
    object: &Object,
    root: Pose,
    wanted: impl Fn(Vec3, f32) -> bool,
) -> Vec<Solid> {
    let mut solids = Vec::new();
    for (index, prim) in object.prims().iter().enumerate() {
        let pose = if index == 0 { Some(root) } else { pose_of(prim).map(|local| root * local) };
        let pose = pose.filter(|_| prim.scale.is_finite() && is_solid(prim));
        let Some(pose) = pose.filter(|pose| wanted(pose.translation, prim.scale.length())) else {
            continue;
        };
        solids.extend(pieces(prim, pose.rotation).into_iter().map(|(local, shape)| Solid {
            prim: prim.local_id,
            pose: pose * local,
            shape,
            substance: Substance::of(prim),
        }));
    }
    solids
}

fn is_solid(prim: &Prim) -> bool {
    prim.physics_shape_type != PhysicsShapeType::None
        && prim.shape.path_curve != PrimShape::PATH_FLEXIBLE
        && !prim.shape.is_foliage()
}

/// A prim's convex pieces, in its own frame.
///
/// - Boxes, cylinders and prisms follow their cut, hollow, taper, shear and slice. Twist is left
///   out, and a hole has the shape of the outside.
/// - Whole spheres are balls or ellipsoids.
/// - The rest (tori, tubes, rings, opened spheres, sculpts and meshes) may be rooms or arches, so
///   they must not wall anybody out: a low one is its box, a tall one only the floor of its box.
fn pieces(prim: &Prim, rotation: Quat) -> Vec<(Pose, SharedShape)> {
    let scale = prim.scale.abs().clamp(Vec3::splat(MIN_SCALE), Vec3::splat(MAX_SCALE));
    let mut form = prim.shape;
    if prim.physics_shape_type == PhysicsShapeType::Convex {
        form.profile_hollow = 0;
    }
    let profile = form.profile_curve & 0x0f;
    let whole = [form.profile_begin, form.profile_end, form.profile_hollow] == [0; 3];
    let unsliced = [form.path_begin, form.path_end] == [0; 2];
    let plain = whole
        && unsliced
        && [form.path_scale_x, form.path_scale_y] == [100; 2]
        && [form.path_shear_x, form.path_shear_y] == [0; 2];
    let half = scale / 2.0;
    let centred = |shape| (Pose::IDENTITY, shape);
    match (form.path_curve & 0xf0, profile) {
        _ if is_sculpted(&prim.extra_params) => vec![stand_in(scale, rotation)],
        (PrimShape::PATH_LINE, PrimShape::PROFILE_SQUARE) if plain => vec![centred(cuboid(half))],
        (PrimShape::PATH_LINE, PrimShape::PROFILE_CIRCLE) if plain && half.x == half.y => {
            let upright = Pose::from_parts(Vec3::ZERO, Quat::from_rotation_x(FRAC_PI_2));
            vec![(upright, SharedShape::cylinder(half.z, half.x))]
        }
        (PrimShape::PATH_LINE, _) => {
            let outlines = outlines(&form, whole);
            let hulls = outlines.iter().filter_map(|outline| hull(&extrude(&form, outline), scale));
            hulls.map(centred).collect()
        }
        (PrimShape::PATH_CIRCLE, PrimShape::PROFILE_HALF_CIRCLE) if whole && unsliced => {
            ellipsoid(scale).map(centred).into_iter().collect()
        }
        _ => vec![stand_in(scale, rotation)],
    }
}

/// Whether the extra parameters (a count, then blocks of type, length and data) name a sculpt map
/// or a mesh.
fn is_sculpted(extra_params: &[u8]) -> bool {
    let mut rest = extra_params.get(1..).unwrap_or_default();
    while let Some((&[kind, _, a, b, c, d], data)) = rest.split_first_chunk() {
        if matches!(kind, 0x30 | 0x60) {
            return true;
        }
        rest = data.get(u32::from_le_bytes([a, b, c, d]) as usize..).unwrap_or_default();
    }
    false
}

fn cuboid(half: Vec3) -> SharedShape {
    SharedShape::cuboid(half.x, half.y, half.z)
}

fn stand_in(scale: Vec3, rotation: Quat) -> (Pose, SharedShape) {
    let up = rotation.inverse() * Vec3::Z;
    let axis = up.abs().max_position();
    let (mut centre, mut size) = (Vec3::ZERO, scale);
    if scale[axis] > LOW_PRIM {
        size[axis] = SLAB_THICKNESS;
        centre[axis] = (SLAB_THICKNESS - scale[axis]) / 2.0 * up[axis].signum();
    }
    (Pose::from_translation(centre), cuboid(size / 2.0))
}

fn ellipsoid(scale: Vec3) -> Option<SharedShape> {
    if scale.min_element() == scale.max_element() {
        return Some(SharedShape::ball(scale.x / 2.0));
    }
    let mut points = vec![Vec3::Z / 2.0, Vec3::NEG_Z / 2.0];
    for ring in 1..6 {
        let (radius, height) = (ring as f32 * PI / 6.0).sin_cos();
        let around = (0..12).map(|step| Vec2::from_angle(step as f32 * TAU / 12.0) * radius);
        points.extend(around.map(|point| point.extend(height) / 2.0));
    }
    hull(&points, scale)
}

/// Cuts, slices and hollows are counted in 50,000ths.
fn share(wire: u16) -> f32 {
    (f32::from(wire) / 50_000.0).min(1.0)
}

/// The profile as convex outlines in the unit square: one if it is whole, else one for each side.
fn outlines(form: &PrimShape, whole: bool) -> Vec<Vec<Vec2>> {
    let (sides, radius, first_corner) = match form.profile_curve & 0x0f {
        PrimShape::PROFILE_SQUARE => (4, 0.5f32.sqrt(), -0.375),
        PrimShape::PROFILE_CIRCLE | PrimShape::PROFILE_HALF_CIRCLE => (CIRCLE_SIDES, 0.5, 0.0),
        _ => (3, 0.5, 0.0),
    };
    let count = sides as f32;
    let corner = |index: f32| Vec2::from_angle(TAU * (index / count + first_corner)) * radius;
    let indices = (0..sides).map(|index| index as f32);
    if whole {
        return vec![indices.map(corner).collect()];
    }
    let (begin, end) = (share(form.profile_begin) * count, (1.0 - share(form.profile_end)) * count);
    let hollow = share(form.profile_hollow).min(0.99);
    let side = |index: f32| {
        let (from, to) = ((begin - index).max(0.0), (end - index).min(1.0));
        let [a, b] = [from, to].map(|along| corner(index).lerp(corner(index + 1.0), along));
        (to - from > 0.001).then(|| vec![a, b, b * hollow, a * hollow])
    };
    indices.filter_map(side).collect()
}

/// An outline at both ends of a straight path, in the unit cube.
fn extrude(form: &PrimShape, outline: &[Vec2]) -> Vec<Vec3> {
    // Under 100 the bottom narrows; over 100, the top.
    let taper = Vec2::new(form.path_scale_x.into(), form.path_scale_y.into()) / 100.0;
    let (bottom, top) = (taper.min(Vec2::ONE), (2.0 - taper).clamp(Vec2::ZERO, Vec2::ONE));
    let shear = [form.path_shear_x, form.path_shear_y].map(|wire| f32::from(wire.cast_signed()));
    let shear = Vec2::from(shear).clamp(Vec2::splat(-50.0), Vec2::splat(50.0)) / 100.0;
    let end = |along: f32| {
        let place = move |&point| point * bottom.lerp(top, along) + shear * along;
        outline.iter().map(place).map(move |point: Vec2| point.extend(along - 0.5))
    };
    end(share(form.path_begin)).chain(end(1.0 - share(form.path_end))).collect()
}

/// The hull is found before scaling, which would make a thin prim look flat. `None` if the points
/// enclose nothing.
fn hull(unit_points: &[Vec3], scale: Vec3) -> Option<SharedShape> {
    let (points, triangles) = try_convex_hull(unit_points).ok()?;
    SharedShape::convex_mesh(points.into_iter().map(|point| point * scale).collect(), &triangles)
}

//! All that decides a prim's shape, and the making of the shape from it.

use super::sculpt::SculptMap;
use super::sweep::{self, FULL_DETAIL, Sweep};
use super::{Purpose, scale_of};
use crate::protocol::mesh::{Hulls, MeshAsset, MeshError, Triangles};
use crate::protocol::object_update::sculpt_of;
use glam::{Quat, Vec3};
use parry3d::math::Pose;
use parry3d::shape::{SharedShape, TriMeshFlags};
use parry3d::transformation::try_convex_hull;
use region_format::{AssetId, PhysicsShapeType, Prim, PrimShape};
use std::f32::consts::FRAC_PI_2;
use std::panic::catch_unwind;

const SCULPT_KIND: u8 = 0x07;
const SCULPT_MESH: u8 = 5;
/// The other flag turns a sculpt inside out, which changes nothing here: both sides are solid.
const SCULPT_MIRRORED: u8 = 0x80;
/// Prims under this size, in metres, have circles of half as many sides. They are then off by
/// under two centimetres.
const SMALL: f32 = 1.0;
/// In the unit box. A hull that is flat is given this thickness.
const SLIVER: f32 = 0.01;

const PHYSICS_BLOCKS: [&str; 2] = ["physics_shape", "physics_mesh"];
/// For a mesh that was stored with nothing for physics.
const VISIBLE_BLOCKS: [&str; 4] = ["medium_lod", "high_lod", "low_lod", "lowest_lod"];

/// Prims with equal recipes share one shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    form: Form,
    convex: bool,
    purpose: Purpose,
    /// The bits of its size.
    scale: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    Swept(PrimShape),
    Asset { id: AssetId, kind: u8, mirrored: bool },
}

/// In the unit box.
enum Geometry {
    Surface(Triangles),
    Hulls(Vec<Vec<Vec3>>),
}

pub fn cuboid(size: Vec3) -> SharedShape {
    SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0)
}

impl Recipe {
    pub fn of(prim: &Prim, purpose: Purpose) -> Self {
        let convex = prim.physics_shape_type == PhysicsShapeType::Convex;
        let form = match sculpt_of(&prim.extra_params).filter(|(_, kind)| kind & SCULPT_KIND != 0) {
            Some((id, kind)) => {
                Form::Asset { id, kind: kind & SCULPT_KIND, mirrored: kind & SCULPT_MIRRORED != 0 }
            }
            None => Form::Swept(essentials(prim.shape, convex)),
        };
        Self { form, convex, purpose, scale: scale_of(prim).to_array().map(f32::to_bits) }
    }

    fn scale(&self) -> Vec3 {
        self.scale.map(f32::from_bits).into()
    }

    pub fn asset(&self) -> Option<AssetId> {
        match self.form {
            Form::Asset { id, .. } => Some(id),
            Form::Swept(_) => None,
        }
    }

    pub fn plain_box(&self) -> SharedShape {
        cuboid(self.scale())
    }

    /// A box, cylinder or ball, with its pose in the prim, if one is exactly the shape.
    pub fn analytic(&self) -> Option<(Pose, SharedShape)> {
        let (Form::Swept(shape), size) = (self.form, self.scale()) else { return None };
        let (begin, end) = sweep::span(shape.path_begin, shape.path_end);
        let centre = Vec3::Z * (begin + end - 1.0) * size.z / 2.0;
        let height = (end - begin) * size.z;
        match (PrimShape { path_begin: 0, path_end: 0, ..shape }) {
            PrimShape::BOX => Some((Pose::from_translation(centre), cuboid(size.with_z(height)))),
            PrimShape::CYLINDER if size.x == size.y => {
                let upright = Pose::from_parts(centre, Quat::from_rotation_x(FRAC_PI_2));
                Some((upright, SharedShape::cylinder(height / 2.0, size.x / 2.0)))
            }
            _ if shape == PrimShape::SPHERE && size == Vec3::splat(size.x) => {
                Some((Pose::IDENTITY, SharedShape::ball(size.x / 2.0)))
            }
            _ => None,
        }
    }

    /// `asset` holds the bytes of [`asset`](Self::asset). The error is the cause, for the log.
    pub fn build(&self, asset: &[u8]) -> Result<SharedShape, String> {
        // Parry asserts its way through hulls, and these points are anybody's.
        let built = catch_unwind(|| match self.form {
            Form::Swept(shape) => self.finish(self.swept(&shape), self.scale()),
            Form::Asset { kind, mirrored, .. } => {
                let geometry = match kind {
                    SCULPT_MESH => self.mesh(asset).map_err(|error| error.to_string())?,
                    _ => Geometry::Surface(SculptMap::decode(asset)?.surface(kind)),
                };
                self.finish(
                    geometry,
                    self.scale() * Vec3::ONE.with_x(if mirrored { -1.0 } else { 1.0 }),
                )
            }
        });
        built.unwrap_or_else(|_| Err("its geometry is degenerate".into()))
    }

    fn swept(&self, shape: &PrimShape) -> Geometry {
        let whole = self.convex || *shape == PrimShape::SPHERE;
        // A body has a hull for each step of each side, so it makes do with fewer.
        let many_hulls = self.purpose == Purpose::Body && !whole && sweep::is_round(shape);
        let coarse = many_hulls || self.scale().max_element() < SMALL;
        let sweep = Sweep::new(shape, if coarse { FULL_DETAIL / 2 } else { FULL_DETAIL });
        if whole {
            Geometry::Hulls(vec![sweep.surface().points])
        } else if self.purpose == Purpose::Body || sweep.is_straight() {
            Geometry::Hulls(sweep.cells())
        } else {
            Geometry::Surface(sweep.surface())
        }
    }

    fn mesh(&self, asset: &[u8]) -> Result<Geometry, MeshError> {
        let mesh = MeshAsset::new(asset)?;
        if !self.convex
            && self.purpose == Purpose::Fixed
            && let Some(surface) = mesh.triangles(&PHYSICS_BLOCKS)?
        {
            return Ok(Geometry::Surface(surface));
        }
        let Hulls { whole, parts } = mesh.hulls()?;
        if !whole.is_empty() && (self.convex || parts.is_empty()) {
            Ok(Geometry::Hulls(vec![whole]))
        } else if !parts.is_empty() {
            Ok(Geometry::Hulls(if self.convex { vec![parts.concat()] } else { parts }))
        } else {
            let surface = mesh.triangles(&[&PHYSICS_BLOCKS[..], &VISIBLE_BLOCKS].concat())?;
            surface.map(Geometry::Surface).ok_or(MeshError::Invalid("it has no geometry"))
        }
    }

    fn finish(&self, geometry: Geometry, scale: Vec3) -> Result<SharedShape, String> {
        let shape = match geometry {
            Geometry::Hulls(clouds) => hulls(&clouds, scale),
            Geometry::Surface(surface) if self.convex || self.purpose == Purpose::Body => {
                hulls(&[surface.points], scale)
            }
            Geometry::Surface(surface) => shell(surface, scale),
        };
        shape.ok_or_else(|| "it encloses nothing".into())
    }
}

/// Without what makes no difference to the shape, so that more prims share one or are analytic.
fn essentials(mut shape: PrimShape, convex: bool) -> PrimShape {
    (shape.pcode, shape.state) = (PrimShape::PCODE_PRIM, 0);
    if sweep::is_round(&shape) {
        shape.path_curve = PrimShape::PATH_CIRCLE;
    } else {
        shape.path_curve = PrimShape::PATH_LINE;
        (shape.path_taper_x, shape.path_taper_y, shape.path_skew) = (0, 0, 0);
        (shape.path_radius_offset, shape.path_revolutions) = (0, 0);
    }
    if convex && [shape.profile_begin, shape.profile_end] == [0; 2] {
        shape.profile_hollow = 0;
    }
    if shape.profile_hollow == 0 {
        shape.profile_curve &= 0x0f;
    }
    shape
}

fn shell(Triangles { points, mut corners }: Triangles, scale: Vec3) -> Option<SharedShape> {
    // Seams are computed twice, and must come out equal to be welded.
    let weld = |point: Vec3| ((point * 65_536.0).round() / 65_536.0 + 0.0) * scale;
    let points: Vec<Vec3> = points.into_iter().map(weld).collect();
    corners.retain(|triangle| {
        let [a, b, c] = triangle.map(|index| points[index as usize]);
        (b - a).cross(c - a).length() > 1e-9
    });
    let flags =
        TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DUPLICATE_TRIANGLES;
    SharedShape::trimesh_with_flags(points, corners, flags).ok()
}

fn hulls(clouds: &[Vec<Vec3>], scale: Vec3) -> Option<SharedShape> {
    let thickened = |cloud: &[Vec3]| {
        let offsets = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|way| (way - 0.5) * SLIVER);
        cloud.iter().flat_map(|&point| offsets.map(|offset| point + offset)).collect::<Vec<_>>()
    };
    let piece = |cloud: &Vec<Vec3>| hull(cloud, scale).or_else(|| hull(&thickened(cloud), scale));
    let mut pieces: Vec<_> = clouds.iter().filter_map(piece).collect();
    if pieces.len() < 2 {
        return pieces.pop();
    }
    Some(SharedShape::compound(pieces.into_iter().map(|piece| (Pose::IDENTITY, piece)).collect()))
}

/// The hull is found before it is stretched, which would make a thin prim look flat. `None` if the
/// points enclose nothing.
fn hull(cloud: &[Vec3], scale: Vec3) -> Option<SharedShape> {
    let mut mirrored: Vec<Vec3> = cloud.iter().map(|&point| point * scale.signum()).collect();
    // Points that differ only by rounding would make faces with no normal.
    let mut seen = rustc_hash::FxHashSet::default();
    mirrored.retain(|point| seen.insert((*point * 16_384.0).round().as_ivec3()));
    let (points, triangles) = try_convex_hull(&mirrored).ok()?;
    let points = points.into_iter().map(|point| point * scale.abs()).collect();
    let shape = SharedShape::convex_mesh(points, &triangles)?;
    (shape.mass_properties(1.0).mass() > scale.abs().element_product() * 1e-8).then_some(shape)
}

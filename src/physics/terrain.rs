//! The terrain as one heightfield a tile for bodies, and as its heights for rays.

use glam::{Quat, Vec2, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query::Ray;
use parry3d::shape::{HeightField, HeightFieldFlags, SharedShape};
use parry3d::utils::Array2;
use region_format::Terrain;
use std::{f32::consts::FRAC_PI_2, sync::Arc};

const SIDE: u32 = Terrain::TILE_SIDE;
/// Above and below everything.
const HEIGHT: f32 = 1e9;
/// A ray is compared with the ground this often, in level metres.
const RAY_STRIDE: f32 = 0.25;

pub(super) fn normal_at(terrain: &Terrain, at: Vec2) -> Vec3 {
    const SPAN: f32 = 1.0 / 64.0;
    let height = |east, north| terrain.height_at(at.x + east, at.y + north);
    let here = height(0.0, 0.0);
    Vec3::new(here - height(SPAN, 0.0), here - height(0.0, SPAN), SPAN).normalize()
}

/// How far along a ray it first goes into the ground. Parry's own cast slips through a heightfield
/// at whole metres, which is where people aim.
pub(super) fn cast_ray(terrain: &Terrain, ray: &Ray, length: f32) -> Option<f32> {
    let side = terrain.size().metres() as f32;
    let region = Aabb::new(Vec3::new(0.0, 0.0, -HEIGHT), Vec3::new(side, side, HEIGHT));
    let (start, end) = region.clip_ray_parameters(ray)?;
    let span = Some(end.min(length) - start).filter(|&span| span > 0.0)?;
    let strides = (span * ray.dir.truncate().length() / RAY_STRIDE).ceil().max(1.0);
    let is_under = |distance| {
        let at = ray.point_at(distance);
        at.z <= terrain.height_at(at.x, at.y)
    };
    let mut samples = (0..=strides as u32).map(|stride| start + span * stride as f32 / strides);
    samples.find(|&distance| !is_under(distance))?;
    let mut under = samples.find(|&distance| is_under(distance))?;
    let mut over = under - span / strides;
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle = over.midpoint(under);
        (over, under) = if is_under(middle) { (over, middle) } else { (middle, under) };
    }
    Some(under)
}

/// A tile's column and row, from the south-west.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tile(u32, u32);

impl Tile {
    /// The tiles that lie under or over `area`.
    pub fn under(terrain: &Terrain, area: &Aabb) -> impl Iterator<Item = Self> + use<> {
        let index = |metres: f32| (metres as u32 / SIDE).min(terrain.tiles_across() - 1);
        let columns = index(area.mins.x)..=index(area.maxs.x);
        let rows = index(area.mins.y)..=index(area.maxs.y);
        rows.flat_map(move |row| columns.clone().map(move |column| Self(column, row)))
    }

    /// The tile's square, at every height.
    pub fn bounds(self) -> Aabb {
        let corner = |x: u32, y: u32, z| Vec3::new((x * SIDE) as f32, (y * SIDE) as f32, z);
        Aabb::new(corner(self.0, self.1, -HEIGHT), corner(self.0 + 1, self.1 + 1, HEIGHT))
    }

    /// A heightfield also holds the first heights of the tiles to its north and east.
    pub fn differs(self, old: &Terrain, new: &Terrain) -> bool {
        let across = new.tiles_across();
        let changed = |(east, north): (u32, u32)| {
            let (column, row) = ((self.0 + east).min(across - 1), (self.1 + north).min(across - 1));
            let index = (row * across + column) as usize;
            !Arc::ptr_eq(&old.tiles()[index], &new.tiles()[index])
        };
        old.size() != new.size() || [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().any(changed)
    }

    pub fn shape(self, terrain: &Terrain) -> (Pose, SharedShape) {
        let (west, south) = (self.0 * SIDE, self.1 * SIDE);
        let samples = SIDE as usize + 1;
        // Parry's fields are Y-up. Once turned upright, their rows run from north to south.
        let heights = Array2::from_fn(samples, samples, |row, column| {
            terrain.get(west + column as u32, south + SIDE - row as u32)
        });
        let scale = Vec3::new(SIDE as f32, 1.0, SIDE as f32);
        let field = HeightField::with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES);
        let centre = self.bounds().center().with_z(0.0);
        (Pose::from_parts(centre, Quat::from_rotation_x(FRAC_PI_2)), SharedShape::new(field))
    }
}

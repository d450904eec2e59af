//! Each region measures from its own south-west corner.

use crate::services::RegionInfo;
use glam::{Vec2, Vec3};
use region_format::{RegionHandle, RegionSize};

/// How far inside the border a newcomer is put.
const EDGE_METRES: f32 = 0.5;

/// What to add to a position in `from` to have it in `to`.
pub fn offset_between(from: RegionHandle, to: RegionHandle) -> Vec3 {
    let metres = |from: u32, to: u32| (i64::from(from) - i64::from(to)) as f32;
    let (from, to) = (from.metres(), to.metres());
    Vec3::new(metres(from.0, to.0), metres(from.1, to.1), 0.0)
}

/// How far over the ground it is from a point in `frame` to the nearest part of a region.
pub fn distance_to(region: &RegionInfo, frame: RegionHandle, point: Vec3) -> f32 {
    let point = (point + offset_between(frame, region.handle)).truncate();
    point.distance(point.clamp(Vec2::ZERO, Vec2::splat(region.size.metres() as f32)))
}

/// The nearest place to stand in a region of this size. For no place at all, its centre.
pub fn inside(size: RegionSize, position: Vec3) -> Vec3 {
    let side = size.metres() as f32;
    let wanted = if position.is_finite() { position } else { Vec3::new(side, side, 0.0) / 2.0 };
    let inside = |metres: f32| metres.clamp(EDGE_METRES, side - EDGE_METRES);
    Vec3::new(inside(wanted.x), inside(wanted.y), wanted.z)
}

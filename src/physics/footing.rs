//! Finds the surface under an avatar's feet.

use super::terrain::normal_at;
use glam::{Vec2, Vec3, Vec4};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query::Ray;
use parry3d::shape::Shape;
use region_format::Terrain;

/// The cosine of 62 degrees. A steeper face of a prim is a wall, which only the capsule meets.
const MIN_CLIMB_NORMAL_Z: f32 = 0.469;
/// The cosine of 80 degrees. Terrain has no other floor beneath it, so up to here it is a floor
/// even where it cannot be climbed.
const MIN_LAND_NORMAL_Z: f32 = 0.174;
const SOLE_RADIUS: f32 = 0.15;
/// Where prims are felt for. The rim keeps an avatar out of cracks between planks, and is turned so
/// that no crack along an axis or a diagonal lies under two of its points.
const SOLE: [Vec2; 4] =
    [Vec2::ZERO, Vec2::new(0.145, 0.039), Vec2::new(-0.106, 0.1), Vec2::new(-0.039, -0.145)];
/// In soles. A bank is felt before the capsule touches it, whichever way it lies.
const BANK_REACH: f32 = 4.0;
/// Against rounding, a surface must be this much higher to take the place of one already found.
const PREFERENCE: f32 = 0.002;

#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    /// Straight under the avatar's centre.
    pub point: Vec3,
    pub normal: Vec3,
    /// The level normal of terrain close by that is too steep to climb.
    pub bank: Option<Vec2>,
}

impl Surface {
    /// The viewer's foot plane: the normal, and the distance from the origin along it.
    pub fn plane(&self) -> Vec4 {
        self.normal.extend(self.normal.dot(self.point))
    }

    /// How fast something that keeps to the surface rises at this level velocity.
    pub fn rise(&self, velocity: Vec2) -> f32 {
        -self.normal.truncate().dot(velocity) / self.normal.z
    }
}

/// A look downwards from an avatar's centre.
pub(super) struct Probe {
    pub centre: Vec3,
    pub depth: f32,
}

impl Probe {
    pub fn bounds(&self) -> Aabb {
        let reach = Vec3::new(SOLE_RADIUS, SOLE_RADIUS, self.depth);
        Aabb::new(self.centre - reach, self.centre + reach.with_z(0.0))
    }

    /// The highest floor within reach, of the terrain and of `prims`.
    pub fn floor<'a>(
        &self,
        terrain: &Terrain,
        prims: impl Iterator<Item = (&'a Pose, &'a dyn Shape)>,
    ) -> Option<Surface> {
        let on_prims = prims.flat_map(|(pose, shape)| {
            SOLE.iter().filter_map(move |&at| self.feel(at, pose, shape))
        });
        self.land(terrain)
            .into_iter()
            .chain(on_prims)
            .reduce(|best, next| if next.point.z > best.point.z + PREFERENCE { next } else { best })
    }

    /// Read from the heights, which is cheaper than a ray and smoother than the triangles.
    fn land(&self, terrain: &Terrain) -> Option<Surface> {
        let height = |at: Vec2| terrain.height_at(at.x, at.y);
        let centre = self.centre.truncate();
        let point = centre.extend(height(centre));
        if self.centre.z - point.z > self.depth {
            return None;
        }
        let normal = normal_at(terrain, centre);
        let bank = SOLE[1..].iter().find_map(|&rim| {
            let at = centre + rim * BANK_REACH;
            let slope = (height(at) > point.z).then(|| normal_at(terrain, at))?;
            let facing = slope.z < MIN_CLIMB_NORMAL_Z && slope.truncate().dot(rim) < 0.0;
            facing.then(|| slope.truncate().normalize())
        });
        (normal.z >= MIN_LAND_NORMAL_Z).then_some(Surface { point, normal, bank })
    }

    fn feel(&self, offset: Vec2, pose: &Pose, shape: &dyn Shape) -> Option<Surface> {
        let ray = Ray::new(self.centre + offset.extend(0.0), Vec3::NEG_Z);
        let hit = shape.cast_ray_and_get_normal(pose, &ray, self.depth, true);
        let hit =
            hit.filter(|hit| hit.time_of_impact > 0.0 && hit.normal.z >= MIN_CLIMB_NORMAL_Z)?;
        let point = self.centre - Vec3::Z * hit.time_of_impact;
        let mut surface = Surface { point, normal: hit.normal, bank: None };
        // On a ramp the rim's uphill side must not lift the centre.
        surface.point.z += surface.rise(-offset).min(0.0);
        Some(surface)
    }
}

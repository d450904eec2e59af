//! Ray casts, and the search for room to stand.
//!
//! Queries build the few prims that they touch, so they see the whole region as it is now, whether
//! or not anything moves there, and change nothing. They cannot wait for assets: to a ray, a mesh
//! or sculpt that nothing has been near is its box.

use super::avatar::{AvatarHandle, Stature};
use super::body::Body;
use super::footing::Probe;
use super::shapes::Solid;
use super::terrain;
use super::world::World;
use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::query::{Ray, RayCast, intersection_test};
use parry3d::shape::Shape;
use region_format::LocalId;

/// Longer than any line through a region.
pub(super) const MAX_RAY_LENGTH: f32 = 20_000.0;
/// The search for room rises by this much at a time.
const SEARCH_STEP: f32 = 0.25;
/// Enough to rise through a kilometre of solid prims.
const MAX_SEARCH_STEPS: usize = 4096;

bitflags::bitflags! {
    /// What a ray can hit.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct RayFilter: u8 {
        const TERRAIN = 1;
        const PRIMS = 1 << 1;
        const AVATARS = 1 << 2;
        /// With `PRIMS`, phantom ones too.
        const PHANTOMS = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Terrain,
    Prim(LocalId),
    Avatar(AvatarHandle),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub point: Vec3,
    pub normal: Vec3,
    pub what: Target,
}

/// A ray that is shortened to each hit.
pub(super) struct Cast {
    pub ray: Ray,
    pub length: f32,
    pub hit: Option<Hit>,
}

impl Cast {
    fn crosses(&self, bounds: &Aabb) -> bool {
        bounds.intersects_local_ray(&self.ray, self.length)
    }

    pub fn meet(&mut self, pose: &Pose, shape: &dyn Shape, what: Target) {
        // Parry's search misses curved shapes from afar, so it starts just short of this one.
        let entry = shape.compute_aabb(pose).cast_local_ray(&self.ray, self.length, true);
        let Some(skipped) = entry.map(|entry| (entry - 1.0).max(0.0)) else { return };
        let rest = Ray::new(self.ray.point_at(skipped), self.ray.dir);
        let found = shape.cast_ray_and_get_normal(pose, &rest, self.length - skipped, true);
        if let Some(found) = found.filter(|found| found.time_of_impact > 0.0) {
            self.length = skipped + found.time_of_impact;
            self.hit =
                Some(Hit { point: self.ray.point_at(self.length), normal: found.normal, what });
        }
    }
}

impl World {
    /// The first thing within `max` metres of `origin`, other than what `origin` is inside.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        max: f32,
        filter: RayFilter,
    ) -> Option<Hit> {
        let direction = direction.try_normalize().filter(|_| origin.is_finite() && max > 0.0)?;
        let ray = Ray::new(origin, direction);
        let mut cast = Cast { ray, length: max.min(MAX_RAY_LENGTH), hit: None };
        if filter.contains(RayFilter::TERRAIN)
            && let Some(length) = terrain::cast_ray(&self.scenery.terrain, &ray, cast.length)
        {
            let point = ray.point_at(length);
            let normal = terrain::normal_at(&self.scenery.terrain, point.truncate());
            (cast.length, cast.hit) = (length, Some(Hit { point, normal, what: Target::Terrain }));
        }
        if filter.contains(RayFilter::PRIMS) {
            let length = cast.length;
            let counts = |phantom: bool| !phantom || filter.contains(RayFilter::PHANTOMS);
            let entries = self.scenery.objects.matching(|b| b.intersects_local_ray(&ray, length));
            for entry in entries.filter(|entry| counts(entry.phantom)) {
                for prim in entry.prims() {
                    if cast.crosses(&prim.bounds()) {
                        let solid =
                            self.scenery.shapes.at_once(&prim).unwrap_or_else(|| prim.boxed());
                        cast.meet(&solid.pose, &*solid.shape, Target::Prim(solid.prim));
                    }
                }
            }
            for body in self.bodies.values().filter(|body| counts(body.phantom)) {
                if cast.crosses(&body.bounds()) {
                    for solid in body.solids_in_place() {
                        cast.meet(&solid.pose, &*solid.shape, Target::Prim(solid.prim));
                    }
                }
            }
        }
        if filter.contains(RayFilter::AVATARS) {
            for avatar in &self.avatars {
                let pose = Pose::from_translation(avatar.state.position);
                cast.meet(&pose, &avatar.stature.whole_body(), Target::Avatar(avatar.handle));
            }
        }
        cast.hit
    }

    /// Where an avatar of this height can arrive: `position` if that is in the region, above the
    /// terrain and clear of prims, and otherwise on the nearest surface above it that has room.
    pub fn free_spot(&self, position: Vec3, height: f32) -> Vec3 {
        let (stature, terrain) = (Stature::new(height), &self.scenery.terrain);
        let start = stature.confine(position, terrain);
        let (body, rise) = (stature.capsule(), MAX_SEARCH_STEPS as f32 * SEARCH_STEP);
        let mut column = body.aabb(&Pose::from_translation(start));
        column.mins.z = start.z - stature.half_height;
        column.maxs.z += rise;
        // Most arrivals fit where they are, and need nothing built above them.
        let fitted = Aabb::new(column.mins, column.maxs - Vec3::Z * (rise - stature.half_height));
        self.rise_within(&fitted, start, stature, 1)
            .or_else(|| self.rise_within(&column, start, stature, MAX_SEARCH_STEPS))
            .unwrap_or(start)
    }

    fn rise_within(
        &self,
        column: &Aabb,
        start: Vec3,
        stature: Stature,
        steps: usize,
    ) -> Option<Vec3> {
        let (body, terrain) = (stature.capsule(), &self.scenery.terrain);
        let mut solids = self.scenery.solids_in(column);
        let bodies =
            self.bodies.values().filter(|it| !it.phantom && it.bounds().intersects(column));
        solids.extend(bodies.flat_map(Body::solids_in_place));
        let is_free = |centre: &Vec3| {
            let pose = Pose::from_translation(*centre);
            let touches = |solid: &Solid| {
                intersection_test(&pose, &body, &solid.pose, &*solid.shape)
                    .is_ok_and(|test| test.intersecting)
            };
            !solids.iter().any(touches)
        };
        let mut tries = (0..steps).map(|i| start + Vec3::Z * (i as f32 * SEARCH_STEP));
        let free = tries.find(is_free)?;
        // The capsule leaves out the legs, which may still be in whatever it has cleared.
        let prims = solids.iter().map(|solid| (&solid.pose, &*solid.shape));
        let floor = Probe { centre: free, depth: stature.half_height }.floor(terrain, prims);
        let standing = floor.map(|floor| floor.point + Vec3::Z * stature.half_height);
        let standing = standing.filter(|spot| spot.z > free.z + 0.001).filter(is_free);
        Some(stature.confine(standing.unwrap_or(free), terrain))
    }
}

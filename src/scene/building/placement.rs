//! Where something goes when a person points at a place for it.

use crate::physics::{Hit, RayFilter, Target};
use crate::scene::Scene;
use glam::Vec3;
use region_format::PrimId;
use std::iter;

/// A ray passes through at most this many other things on its way to its target.
const MAX_OBSTACLES: usize = 8;
/// How far a collider may be from the surface that a viewer drew, in metres.
const SLACK: f32 = 0.5;

/// A line of sight, as viewers describe it.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub start: Vec3,
    pub end: Vec3,
    /// What the viewer saw there; nil for the ground.
    pub target: PrimId,
    /// Nothing is to be cast: the end is the place.
    pub bypass: bool,
    pub end_is_intersection: bool,
}

impl Scene {
    /// The centre of a box of this size that rests against what the ray points at. It may be
    /// anywhere, so ask [`may_rez`](Self::may_rez) next.
    pub fn place_by_ray(
        &self,
        start: Vec3,
        end: Vec3,
        target: PrimId,
        bypass: bool,
        end_is_intersection: bool,
        size: Vec3,
    ) -> Vec3 {
        let ray = Ray { start, end, target, bypass, end_is_intersection };
        resting_on(self.surface_at(ray), size)
    }

    /// The point that is meant, and which way the surface there faces.
    pub(super) fn surface_at(&self, ray: Ray) -> (Vec3, Vec3) {
        match (!ray.bypass).then(|| self.first_hit(ray)).flatten() {
            Some(hit) if !ray.end_is_intersection => (hit.point, hit.normal),
            Some(hit) if hit.point.distance(ray.end) <= SLACK => (ray.end, hit.normal),
            _ => (ray.end, Vec3::Z),
        }
    }

    /// A viewer looks through what is transparent, so its target goes before anything nearer.
    fn first_hit(&self, ray: Ray) -> Option<Hit> {
        let direction = (ray.end - ray.start).try_normalize()?;
        let filter = RayFilter::TERRAIN | RayFilter::PRIMS | RayFilter::PHANTOMS;
        let cast = |from: Vec3| {
            self.physics.cast_ray(from, direction, (ray.end - from).dot(direction) + SLACK, filter)
        };
        let nearest = cast(ray.start)?;
        let Some(target) = self.objects.slot_of_id(ray.target) else { return Some(nearest) };
        let is_target = |hit: &Hit| match hit.what {
            Target::Prim(prim) => self.objects.slot_of(prim) == Some(target),
            _ => false,
        };
        let hits = iter::successors(Some(nearest), |hit| cast(hit.point + direction * 0.001));
        hits.take(1 + MAX_OBSTACLES).find(is_target).or(Some(nearest))
    }
}

pub(super) fn resting_on((point, normal): (Vec3, Vec3), size: Vec3) -> Vec3 {
    point + normal * normal.abs().dot(size) / 2.0
}

//! A ray that goes on through what it hits.

use super::avatar::Stature;
use super::queries::{Cast, Hit, MAX_RAY_LENGTH, RayFilter, Target};
use super::shapes::{Placed, Purpose, Solid};
use super::world::World;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::Shape;
use region_format::LocalId;

/// Shapes that one ray may build for itself when it cannot wait. Prims beyond them are boxes.
const MAX_BUILT_AT_ONCE: usize = 8;
/// In units of [`Piercing::work`].
const CAST_WORK: usize = 10;
const BUILD_WORK: usize = 2_000;

/// A line, and what has been found on it so far.
pub struct Piercing {
    ray: Ray,
    length: f32,
    most: usize,
    /// Some prim's shape is being built, and the prim has been left out.
    pub is_incomplete: bool,
    /// What it has cost, in units of roughly 100 ns.
    pub work: usize,
}

impl Piercing {
    /// For the `most` nearest prims. `None` if the line has no length.
    pub fn new(start: Vec3, end: Vec3, most: usize) -> Option<Self> {
        let (direction, length) = ((end - start).try_normalize()?, start.distance(end));
        let (ray, length) = (Ray::new(start, direction), length.min(MAX_RAY_LENGTH));
        Some(Self { ray, length, most, is_incomplete: false, work: 0 })
    }

    fn meet(&mut self, pose: &Pose, shape: &dyn Shape, what: Target) -> Option<Hit> {
        let mut cast = Cast { ray: self.ray, length: self.length, hit: None };
        self.work += CAST_WORK;
        cast.meet(pose, shape, what);
        cast.hit
    }

    /// Where it enters an avatar, which need have no body, and the normal there.
    pub fn through_avatar(&mut self, centre: Vec3, height: f32) -> Option<(Vec3, Vec3)> {
        let along = (centre - self.ray.origin).dot(self.ray.dir).clamp(0.0, self.length);
        if self.ray.point_at(along).distance(centre) > height {
            return None;
        }
        let (pose, shape) = (Pose::from_translation(centre), Stature::new(height).whole_body());
        self.meet(&pose, &shape, Target::Terrain).map(|hit| (hit.point, hit.normal))
    }

    pub fn through_terrain(&mut self, world: &World) -> Option<Hit> {
        self.work += (self.length * self.ray.dir.truncate().length()) as usize;
        world.cast_ray(self.ray.origin, self.ray.dir, self.length, RayFilter::TERRAIN)
    }

    /// The nearest first. `counts` is given a prim's object's key, whether that is phantom, and the
    /// prim. With `may_wait`, the shapes that are lacking are ordered for another try.
    pub fn through_prims(
        &mut self,
        world: &mut World,
        may_wait: bool,
        counts: impl Fn(u32, bool, LocalId) -> bool,
    ) -> Vec<Hit> {
        let (ray, length, mut hits) = (self.ray, self.length, Vec::new());
        self.work += world.bodies.len() / 4;
        for (&key, body) in &world.bodies {
            if body.bounds().intersects_local_ray(&ray, length) {
                for solid in body.solids_in_place().filter(|it| counts(key, body.phantom, it.prim))
                {
                    self.add(&solid, &mut hits);
                }
            }
        }
        let (objects, shapes) = (&world.scenery.objects, &mut world.scenery.shapes);
        let mut ahead: Vec<(f32, Placed)> = Vec::new();
        for entry in objects.matching(|bounds| bounds.intersects_local_ray(&ray, length)) {
            self.work += entry.object.prims().len();
            let prims =
                entry.prims().filter(|it| counts(entry.key, entry.phantom, it.prim.local_id));
            let entered = |prim: &Placed| prim.bounds().cast_local_ray(&ray, length, true);
            ahead.extend(prims.filter_map(|prim| Some((entered(&prim)?, prim))));
        }
        ahead.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut built = 0;
        for (entered, prim) in ahead {
            let last = hits.get(self.most.saturating_sub(1));
            if last.is_some_and(|hit| hit.point.distance(ray.origin) < entered) {
                break;
            }
            let solid = if may_wait {
                shapes.order(&prim, Purpose::Fixed)
            } else if shapes.has(&prim) {
                shapes.at_once(&prim)
            } else {
                built += 1;
                let solid = (built <= MAX_BUILT_AT_ONCE).then(|| shapes.at_once(&prim)).flatten();
                self.work += solid.as_ref().map_or(0, |_| BUILD_WORK);
                solid.or_else(|| Some(prim.boxed()))
            };
            match solid {
                Some(solid) => self.add(&solid, &mut hits),
                None => self.is_incomplete = true,
            }
        }
        hits
    }

    fn add(&mut self, solid: &Solid, hits: &mut Vec<Hit>) {
        let Some(hit) = self.meet(&solid.pose, &*solid.shape, Target::Prim(solid.prim)) else {
            return;
        };
        let depth = |hit: &Hit| hit.point.distance(self.ray.origin);
        hits.insert(hits.partition_point(|earlier| depth(earlier) <= depth(&hit)), hit);
        hits.truncate(self.most);
    }
}

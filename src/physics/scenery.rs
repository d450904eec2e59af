//! The terrain and the fixed objects, which have colliders only near something that moves.

use super::contacts::{Layer, Substance};
use super::objects::Objects;
use super::shapes::{self, Solid};
use super::terrain::Tile;
use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld};
use region_format::{Object, Terrain};
use std::{collections::BTreeMap, ops::Bound, sync::Arc};

/// Several times what a flight through a dense town leaves behind in a step.
const UNLOAD_CHECKS_PER_STEP: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Tile(Tile),
    Object(u32),
}

struct Loaded {
    bounds: Aabb,
    colliders: Vec<ColliderHandle>,
}

pub(super) struct Scenery {
    pub terrain: Terrain,
    pub objects: Objects,
    loaded: BTreeMap<Part, Loaded>,
    last_checked: Bound<Part>,
}

impl Scenery {
    pub fn new(terrain: Terrain) -> Self {
        let (objects, loaded) = Default::default();
        Self { terrain, objects, loaded, last_checked: Bound::Unbounded }
    }

    /// Drops the colliders of the tiles that changed, and gives their bounds.
    pub fn set_terrain(&mut self, terrain: Terrain, rapier: &mut PhysicsWorld) -> Vec<Aabb> {
        let old = std::mem::replace(&mut self.terrain, terrain);
        let stale = |part: &Part| matches!(part, Part::Tile(t) if t.differs(&old, &self.terrain));
        let stale: Vec<Part> = self.loaded.keys().copied().filter(stale).collect();
        stale.into_iter().filter_map(|part| self.unload(part, rapier)).collect()
    }

    /// Replaces or removes an object, which may be phantom, and gives the bounds that it had and has.
    pub fn set_object(
        &mut self,
        key: u32,
        object: Option<(Arc<Object>, bool)>,
        rapier: &mut PhysicsWorld,
    ) -> impl Iterator<Item = Aabb> + use<> {
        self.unload(Part::Object(key), rapier);
        let before = self.objects.remove(key);
        before
            .into_iter()
            .chain(object.and_then(|(it, phantom)| self.objects.insert(key, it, phantom)))
    }

    /// Makes sure that everything in `area` has its colliders.
    pub fn load(&mut self, area: &Aabb, rapier: &mut PhysicsWorld) {
        for tile in Tile::under(&self.terrain, area) {
            self.loaded.entry(Part::Tile(tile)).or_insert_with(|| {
                let (pose, shape) = tile.shape(&self.terrain);
                let collider = Substance::EARTH.apply(ColliderBuilder::new(shape).position(pose));
                let collider = Layer::Terrain.mark(collider, 0);
                let colliders = vec![rapier.insert_collider(collider, None)];
                Loaded { bounds: tile.bounds(), colliders }
            });
        }
        for entry in self.objects.matching(|b| b.intersects(area)).filter(|it| !it.phantom) {
            self.loaded.entry(Part::Object(entry.key)).or_insert_with(|| {
                let insert =
                    |solid: Solid| rapier.insert_collider(solid.collider(Layer::Fixed), None);
                let solids = shapes::solids(&entry.object, entry.pose, |_, _| true);
                Loaded { bounds: entry.bounds, colliders: solids.into_iter().map(insert).collect() }
            });
        }
    }

    /// Looks at the next few loaded parts in turn, and unloads those that are not `needed`.
    pub fn unload_some(&mut self, needed: impl Fn(&Aabb) -> bool, rapier: &mut PhysicsWorld) {
        let turn = self.loaded.range((self.last_checked, Bound::Unbounded));
        let turn = turn.take(UNLOAD_CHECKS_PER_STEP);
        let verdicts: Vec<_> = turn.map(|(&part, loaded)| (part, needed(&loaded.bounds))).collect();
        self.last_checked = verdicts.last().map_or(Bound::Unbounded, |v| Bound::Excluded(v.0));
        for (part, _) in verdicts.into_iter().filter(|(_, needed)| !needed) {
            self.unload(part, rapier);
        }
    }

    /// Builds the prims in `area` afresh, for a query that may be far from anything that moves.
    pub fn solids_in(&self, area: &Aabb) -> Vec<Solid> {
        let near =
            |centre, radius| Aabb::from_half_extents(centre, Vec3::splat(radius)).intersects(area);
        let entries = self.objects.matching(|bounds| bounds.intersects(area));
        entries
            .filter(|entry| !entry.phantom)
            .flat_map(|entry| shapes::solids(&entry.object, entry.pose, near))
            .collect()
    }

    fn unload(&mut self, part: Part, rapier: &mut PhysicsWorld) -> Option<Aabb> {
        let loaded = self.loaded.remove(&part)?;
        for collider in loaded.colliders {
            rapier.remove_collider(collider);
        }
        Some(loaded.bounds)
    }
}

//! The terrain and the fixed objects, which have colliders only near something that moves.

use super::contacts::{Layer, Substance};
use super::objects::Objects;
use super::shapes::{Placed, Purpose, Shapes, Solid};
use super::terrain::Tile;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld};
use region_format::{Object, Terrain};
use std::collections::{BTreeMap, BTreeSet};
use std::{ops::Bound, sync::Arc};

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
    /// Theirs in the root's frame, once the object has moved.
    offsets: Vec<Pose>,
    has_stand_ins: bool,
}

impl Loaded {
    fn new(bounds: Aabb, colliders: Vec<ColliderHandle>) -> Self {
        Self { bounds, colliders, offsets: Vec::new(), has_stand_ins: false }
    }

    /// Adds the colliders of the prims whose shapes are there, and gives the others.
    fn add<'a>(
        &mut self,
        prims: impl Iterator<Item = Placed<'a>>,
        shapes: &mut Shapes,
        rapier: &mut PhysicsWorld,
    ) -> Vec<(usize, Aabb)> {
        let mut awaited = Vec::new();
        for prim in prims {
            match shapes.order(&prim, Purpose::Fixed) {
                Some(solid) => {
                    self.has_stand_ins |= solid.is_stand_in;
                    self.colliders.push(rapier.insert_collider(solid.collider(Layer::Fixed), None))
                }
                None => awaited.push((prim.link, prim.bounds())),
            }
        }
        awaited
    }
}

pub(super) struct Scenery {
    pub terrain: Terrain,
    pub objects: Objects,
    pub shapes: Shapes,
    /// Where bodies stand that have no shape yet.
    pub unbuilt_bodies: Vec<Aabb>,
    loaded: BTreeMap<Part, Loaded>,
    /// The prims of loaded objects whose shapes are being built, by key: each one's link and bounds.
    awaited: BTreeMap<u32, Vec<(usize, Aabb)>>,
    /// The keys of the loaded objects that have stand-ins.
    provisional: BTreeSet<u32>,
    last_checked: Bound<Part>,
}

impl Scenery {
    pub fn new(terrain: Terrain) -> Self {
        let (objects, shapes, unbuilt_bodies, loaded, awaited) = Default::default();
        Self {
            terrain,
            objects,
            shapes,
            unbuilt_bodies,
            loaded,
            awaited,
            provisional: BTreeSet::new(),
            last_checked: Bound::Unbounded,
        }
    }

    /// Drops the colliders of the tiles that changed, and gives their bounds.
    pub fn set_terrain(&mut self, terrain: Terrain, rapier: &mut PhysicsWorld) -> Vec<Aabb> {
        let old = std::mem::replace(&mut self.terrain, terrain);
        let stale = |part: &Part| matches!(part, Part::Tile(t) if t.differs(&old, &self.terrain));
        let stale: Vec<Part> = self.loaded.keys().copied().filter(stale).collect();
        stale.into_iter().filter_map(|part| self.unload(part, rapier)).collect()
    }

    /// Replaces or removes an object, which may be phantom, and gives the solid bounds that it had
    /// and has.
    pub fn set_object(
        &mut self,
        key: u32,
        object: Option<(Arc<Object>, bool)>,
        rapier: &mut PhysicsWorld,
    ) -> impl Iterator<Item = Aabb> + use<> {
        self.unload(Part::Object(key), rapier);
        let was_solid = self.objects.get(key).is_some_and(|entry| !entry.phantom);
        let before = self.objects.remove(key).filter(|_| was_solid);
        let after = object
            .and_then(|(it, phantom)| self.objects.insert(key, it, phantom).filter(|_| !phantom));
        before.into_iter().chain(after)
    }

    /// Gives the bounds of where it was and is, unless it is phantom.
    pub fn move_object(&mut self, key: u32, pose: Pose, rapier: &mut PhysicsWorld) -> Option<Aabb> {
        let (former, left) = self.objects.place(key, pose)?;
        let bounds = self.objects.get(key).filter(|entry| !entry.phantom)?.bounds;
        if let Some(loaded) = self.loaded.get_mut(&Part::Object(key)) {
            loaded.bounds = bounds;
            let new = loaded.colliders[loaded.offsets.len()..].iter();
            loaded.offsets.extend(new.map(|&it| former.inv_mul(rapier.colliders[it].position())));
            for (&collider, offset) in loaded.colliders.iter().zip(&loaded.offsets) {
                rapier.colliders[collider].set_position(pose * *offset);
            }
        }
        Some(left.merged(&bounds))
    }

    /// Makes sure that everything in `area` has its colliders, or that they are being built.
    pub fn load(&mut self, area: &Aabb, rapier: &mut PhysicsWorld) {
        for tile in Tile::under(&self.terrain, area) {
            self.loaded.entry(Part::Tile(tile)).or_insert_with(|| {
                let (pose, shape) = tile.shape(&self.terrain);
                let collider = Substance::EARTH.apply(ColliderBuilder::new(shape).position(pose));
                let collider = Layer::Terrain.mark(collider, 0);
                let colliders = vec![rapier.insert_collider(collider, None)];
                Loaded::new(tile.bounds(), colliders)
            });
        }
        for entry in self.objects.matching(|b| b.intersects(area)).filter(|it| !it.phantom) {
            self.loaded.entry(Part::Object(entry.key)).or_insert_with(|| {
                let mut loaded = Loaded::new(entry.bounds, Vec::new());
                let awaited = loaded.add(entry.prims(), &mut self.shapes, rapier);
                self.awaited.extend((!awaited.is_empty()).then_some((entry.key, awaited)));
                self.provisional.extend(loaded.has_stand_ins.then_some(entry.key));
                loaded
            });
        }
    }

    /// Gives colliders to the awaited prims whose shapes have come, and gives their objects' bounds.
    pub fn complete(&mut self, rapier: &mut PhysicsWorld) -> Vec<Aabb> {
        let mut changed = Vec::new();
        self.awaited.retain(|&key, awaited| {
            let found = self.objects.get(key).zip(self.loaded.get_mut(&Part::Object(key)));
            let Some((entry, loaded)) = found else { return false };
            let is_awaited =
                |prim: &Placed| awaited.binary_search_by_key(&prim.link, |it| it.0).is_ok();
            let left = loaded.add(entry.prims().filter(is_awaited), &mut self.shapes, rapier);
            changed.extend((left.len() < awaited.len()).then_some(entry.bounds));
            self.provisional.extend(loaded.has_stand_ins.then_some(key));
            *awaited = left;
            !awaited.is_empty()
        });
        for key in self.provisional.clone() {
            let prims = self.objects.get(key).into_iter().flat_map(|entry| entry.prims());
            let solids = prims.filter_map(|prim| self.shapes.order(&prim, Purpose::Fixed));
            // All are asked, since that keeps their orders going.
            if solids.filter(|solid| solid.is_stand_in).count() == 0 {
                // Whatever is near loads it again before it moves.
                changed.extend(self.unload(Part::Object(key), rapier));
            }
        }
        changed
    }

    pub fn colliders_of(&self, key: u32) -> &[ColliderHandle] {
        self.loaded.get(&Part::Object(key)).map_or(&[], |loaded| &loaded.colliders)
    }

    /// Whether something in `area` has no collider yet, so that nothing may move there.
    pub fn is_unready(&self, area: &Aabb) -> bool {
        let prims = self.awaited.values().flatten().map(|(_, bounds)| bounds);
        prims.chain(&self.unbuilt_bodies).any(|bounds| bounds.intersects(area))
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

    /// The prims in `area`, for a query that may be far from anything that moves. Meshes and
    /// sculpts that have not been built are left out.
    pub fn solids_in(&self, area: &Aabb) -> Vec<Solid> {
        let entries = self.objects.matching(|bounds| bounds.intersects(area));
        let prims = entries.filter(|entry| !entry.phantom).flat_map(|entry| entry.prims());
        let near = prims.filter(|prim| prim.bounds().intersects(area));
        near.filter_map(|prim| self.shapes.at_once(&prim)).collect()
    }

    fn unload(&mut self, part: Part, rapier: &mut PhysicsWorld) -> Option<Aabb> {
        let loaded = self.loaded.remove(&part)?;
        if let Part::Object(key) = part {
            self.awaited.remove(&key);
            self.provisional.remove(&key);
        }
        for collider in loaded.colliders {
            rapier.remove_collider(collider);
        }
        Some(loaded.bounds)
    }
}

//! A region's objects, held so that a copy of them all costs one pointer for each chunk.

use region_format::{LocalId, Object, Prim, PrimId};
use rustc_hash::FxHashMap;
use std::collections::HashMap;
use std::sync::Arc;

const CHUNK_LENGTH: usize = 128;

/// An object's place in the table, which it keeps until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectSlot(pub u32);

impl ObjectSlot {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A prim by its object and its index there; the root is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrimPlace {
    pub object: ObjectSlot,
    pub link: usize,
}

/// The objects at one moment. Clones share every chunk that has not been written to since.
#[derive(Clone, Default)]
pub struct ObjectTable {
    chunks: Vec<Arc<[Option<Arc<Object>>; CHUNK_LENGTH]>>,
}

impl ObjectTable {
    pub fn get(&self, slot: ObjectSlot) -> Option<&Arc<Object>> {
        self.chunks.get(slot.index() / CHUNK_LENGTH)?[slot.index() % CHUNK_LENGTH].as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectSlot, &Arc<Object>)> {
        let entries = self.chunks.iter().flat_map(|chunk| chunk.iter());
        (0..).zip(entries).filter_map(|(slot, entry)| Some((ObjectSlot(slot), entry.as_ref()?)))
    }

    fn entry(&mut self, slot: ObjectSlot) -> &mut Option<Arc<Object>> {
        let chunk = slot.index() / CHUNK_LENGTH;
        if chunk >= self.chunks.len() {
            self.chunks.resize_with(chunk + 1, || Arc::new([const { None }; CHUNK_LENGTH]));
        }
        &mut Arc::make_mut(&mut self.chunks[chunk])[slot.index() % CHUNK_LENGTH]
    }
}

/// The table with its indexes, and a note of what has changed.
#[derive(Default)]
pub struct Objects {
    table: ObjectTable,
    slots_used: u32,
    free: Vec<ObjectSlot>,
    by_local_id: FxHashMap<LocalId, ObjectSlot>,
    /// Archives choose these keys, so they get the hasher that withstands chosen keys.
    by_id: HashMap<PrimId, ObjectSlot>,
    changed: Vec<ObjectSlot>,
}

impl Objects {
    pub fn table(&self) -> &ObjectTable {
        &self.table
    }

    pub fn get(&self, slot: ObjectSlot) -> Option<&Arc<Object>> {
        self.table.get(slot)
    }

    pub fn prim(&self, place: PrimPlace) -> Option<&Prim> {
        self.get(place.object)?.prims().get(place.link)
    }

    pub fn count(&self) -> usize {
        self.slots_used as usize - self.free.len()
    }

    pub fn prim_count(&self) -> usize {
        self.by_local_id.len()
    }

    /// The object that holds this prim.
    pub fn slot_of(&self, prim: LocalId) -> Option<ObjectSlot> {
        self.by_local_id.get(&prim).copied()
    }

    pub fn find_local(&self, id: LocalId) -> Option<PrimPlace> {
        self.place(self.slot_of(id)?, |prim| prim.local_id == id)
    }

    pub fn find(&self, id: PrimId) -> Option<PrimPlace> {
        self.place(*self.by_id.get(&id)?, |prim| prim.id == id)
    }

    fn place(&self, object: ObjectSlot, wanted: impl Fn(&Prim) -> bool) -> Option<PrimPlace> {
        Some(PrimPlace { object, link: self.get(object)?.prims().iter().position(wanted)? })
    }

    pub(super) fn insert(&mut self, object: Arc<Object>) -> ObjectSlot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots_used += 1;
            ObjectSlot(self.slots_used - 1)
        });
        for prim in object.prims() {
            self.by_local_id.insert(prim.local_id, slot);
            self.by_id.insert(prim.id, slot);
        }
        *self.table.entry(slot) = Some(object);
        self.changed.push(slot);
        slot
    }

    pub(super) fn remove(&mut self, slot: ObjectSlot) -> Option<Arc<Object>> {
        self.get(slot)?;
        let object = self.table.entry(slot).take()?;
        for prim in object.prims() {
            self.by_local_id.remove(&prim.local_id);
            self.by_id.remove(&prim.id);
        }
        self.free.push(slot);
        self.changed.push(slot);
        Some(object)
    }

    /// The slots that were filled, emptied or rewritten since the last call, each once, in order.
    pub(super) fn take_changed(&mut self) -> Vec<ObjectSlot> {
        let mut changed = std::mem::take(&mut self.changed);
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;
    use region_format::AgentId;

    fn pair(first_id: u32) -> Arc<Object> {
        let prim = |id| Prim::new_box(LocalId(id), AgentId::NIL, Vec3::ONE, Vec3::ONE);
        Arc::new(Object::linked(prim(first_id), vec![prim(first_id + 1)]))
    }

    #[test]
    fn a_copy_keeps_its_moment_and_shares_untouched_chunks() {
        let mut objects = Objects::default();
        let slots: Vec<_> = (0..300).map(|n| objects.insert(pair(1 + 2 * n))).collect();
        let copy = objects.table().clone();
        objects.remove(slots[0]);

        assert_eq!((copy.iter().count(), objects.count(), objects.prim_count()), (300, 299, 598));
        let shared = copy.chunks.iter().zip(&objects.table.chunks).map(|(a, b)| Arc::ptr_eq(a, b));
        assert!(shared.eq([false, true, true]));
    }

    #[test]
    fn prims_are_found_until_their_object_goes() {
        let mut objects = Objects::default();
        let object = pair(7);
        let slot = objects.insert(object.clone());
        let child = Some(PrimPlace { object: slot, link: 1 });
        assert_eq!(
            (objects.find_local(LocalId(8)), objects.find(object.prims()[1].id)),
            (child, child)
        );
        objects.remove(slot);
        assert_eq!((objects.find_local(LocalId(8)), objects.find(object.id())), (None, None));
    }
}

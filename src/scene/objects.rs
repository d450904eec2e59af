//! A region's objects, held so that a copy of them all costs one pointer for each chunk.

use super::Wearing;
use super::motion::Progress;
use crate::physics::BodyState;
use glam::{Quat, Vec3};
use region_format::{AgentId, LocalId, Object, Prim, PrimId};
use rustc_hash::FxHashMap;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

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

/// A column of the table. Clones share every chunk that has not been written to since.
#[derive(Clone)]
struct Column<T> {
    chunks: Vec<Arc<[Option<T>; CHUNK_LENGTH]>>,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T: Clone> Column<T> {
    fn get(&self, slot: ObjectSlot) -> Option<&T> {
        self.chunks.get(slot.index() / CHUNK_LENGTH)?[slot.index() % CHUNK_LENGTH].as_ref()
    }

    fn entry(&mut self, slot: ObjectSlot) -> &mut Option<T> {
        let chunk = slot.index() / CHUNK_LENGTH;
        if chunk >= self.chunks.len() {
            self.chunks.resize(chunk + 1, Arc::new([const { None }; CHUNK_LENGTH]));
        }
        &mut Arc::make_mut(&mut self.chunks[chunk])[slot.index() % CHUNK_LENGTH]
    }

    fn take(&mut self, slot: ObjectSlot) -> Option<T> {
        self.get(slot)?;
        self.entry(slot).take()
    }
}

#[derive(Clone)]
struct Stored {
    object: Arc<Object>,
    /// Counts the edits to the whole table. Physics and scripts leave it as it is.
    edit: u64,
}

/// The objects at one moment.
///
/// The pose of a body that is moving is kept beside its object, and written into it when it comes
/// to rest or is edited. Until then the object's root says where it set off from.
#[derive(Clone, Default)]
pub struct ObjectTable {
    objects: Column<Stored>,
    motions: Column<BodyState>,
    progress: Column<Progress>,
    worn: Column<Wearing>,
}

/// A slot that was filled, emptied or edited. It may have passed from one object to another.
pub struct Edit {
    pub slot: ObjectSlot,
    pub before: Option<Arc<Object>>,
    /// With its present pose.
    pub after: Option<Arc<Object>>,
}

impl ObjectTable {
    /// For where a physical object is, ask [`motion`](Self::motion) or [`present`](Self::present).
    pub fn get(&self, slot: ObjectSlot) -> Option<&Arc<Object>> {
        self.objects.get(slot).map(|stored| &stored.object)
    }

    /// Where the object's root is now, and how it moves.
    pub fn motion(&self, slot: ObjectSlot) -> Option<BodyState> {
        self.motions.get(slot).copied().or_else(|| Some(BodyState::of(self.get(slot)?.root())))
    }

    /// The object with its present pose, which is a copy if it is moving.
    pub fn present(&self, slot: ObjectSlot) -> Option<Arc<Object>> {
        let mut object = self.get(slot)?.clone();
        if let Some(motion) = self.motions.get(slot) {
            motion.write_to(Arc::make_mut(&mut object).root_mut());
        }
        if let Some(progress) = self.progress.get(slot) {
            progress.write_to(Arc::make_mut(&mut object).root_mut());
        }
        Some(object)
    }

    /// The objects that belong to the region, which leaves out those that are worn.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectSlot, &Arc<Object>)> {
        let entries = (0..).zip(self.objects.chunks.iter().flat_map(|chunk| chunk.iter()));
        entries
            .filter_map(|(slot, entry)| Some((ObjectSlot(slot), &entry.as_ref()?.object)))
            .filter(|&(slot, _)| self.worn.get(slot).is_none())
    }

    /// How this differs from an earlier table of the same scene, leaving out what physics did
    /// and what is worn.
    pub fn edits_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = Edit> + 'a {
        let written = self.objects.chunks.iter().enumerate().filter(|&(index, chunk)| {
            earlier.objects.chunks.get(index).is_none_or(|old| !Arc::ptr_eq(old, chunk))
        });
        let edit = |table: &Self, slot| {
            let stored = table.objects.get(slot).filter(|_| table.worn.get(slot).is_none());
            stored.map(|stored| stored.edit)
        };
        written
            .flat_map(|(chunk, _)| chunk * CHUNK_LENGTH..(chunk + 1) * CHUNK_LENGTH)
            .map(|index| ObjectSlot(index as u32))
            .filter(move |&slot| edit(self, slot) != edit(earlier, slot))
            .map(move |slot| Edit {
                slot,
                before: edit(earlier, slot).and_then(|_| earlier.get(slot).cloned()),
                after: edit(self, slot).and_then(|_| self.present(slot)),
            })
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
    edits: u64,
    changed: Vec<ObjectSlot>,
    moved: Vec<ObjectSlot>,
    /// Those of the changed slots that hold scripts, or did.
    scripted: Vec<ObjectSlot>,
    /// Since 1970.
    rez_times: Column<Duration>,
    worn_objects: usize,
    worn_prims: usize,
    items: usize,
    altered_wearers: Vec<AgentId>,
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

    /// Where a prim is in the region now, even if its object is moving.
    pub fn world_pose(&self, place: PrimPlace) -> Option<(Vec3, Quat)> {
        let BodyState { position, rotation, .. } = self.table.motion(place.object)?;
        let prim = self.prim(place)?;
        Some(match place.link {
            0 => (position, rotation),
            _ => (position + rotation * prim.position, rotation * prim.rotation),
        })
    }

    /// Who wears the object, and how. Its root is then placed in the frame of its point.
    pub fn wearing(&self, slot: ObjectSlot) -> Option<Wearing> {
        self.table.worn.get(slot).copied()
    }

    /// When it came into the scene, since 1970.
    pub fn rez_time(&self, slot: ObjectSlot) -> Duration {
        self.rez_times.get(slot).copied().unwrap_or_default()
    }

    pub(super) fn note_rez_time(&mut self, slot: ObjectSlot, since_1970: Duration) {
        *self.rez_times.entry(slot) = Some(since_1970);
    }

    /// No count includes what is worn.
    pub fn count(&self) -> usize {
        self.slots_used as usize - self.free.len() - self.worn_objects
    }

    pub fn prim_count(&self) -> usize {
        self.by_local_id.len() - self.worn_prims
    }

    pub fn item_count(&self) -> usize {
        self.items
    }

    fn items_in(&self, slot: ObjectSlot) -> usize {
        let object = self.get(slot).filter(|_| self.wearing(slot).is_none());
        object.iter().flat_map(|it| it.prims()).map(|prim| prim.inventory.len()).sum()
    }

    /// The object that holds this prim.
    pub fn slot_of(&self, prim: LocalId) -> Option<ObjectSlot> {
        self.by_local_id.get(&prim).copied()
    }

    pub fn slot_of_id(&self, prim: PrimId) -> Option<ObjectSlot> {
        self.by_id.get(&prim).copied()
    }

    pub fn find_local(&self, id: LocalId) -> Option<PrimPlace> {
        self.place(self.slot_of(id)?, |prim| prim.local_id == id)
    }

    pub fn find(&self, id: PrimId) -> Option<PrimPlace> {
        self.place(self.slot_of_id(id)?, |prim| prim.id == id)
    }

    fn place(&self, object: ObjectSlot, wanted: impl Fn(&Prim) -> bool) -> Option<PrimPlace> {
        Some(PrimPlace { object, link: self.get(object)?.prims().iter().position(wanted)? })
    }

    pub(super) fn insert(&mut self, object: Arc<Object>) -> ObjectSlot {
        let slot = self.vacant_slot();
        self.replace(slot, object);
        slot
    }

    pub(super) fn insert_worn(&mut self, object: Arc<Object>, wearing: Wearing) -> ObjectSlot {
        let slot = self.vacant_slot();
        *self.table.worn.entry(slot) = Some(wearing);
        self.worn_objects += 1;
        self.replace(slot, object);
        slot
    }

    fn vacant_slot(&mut self) -> ObjectSlot {
        self.free.pop().unwrap_or_else(|| {
            self.slots_used += 1;
            ObjectSlot(self.slots_used - 1)
        })
    }

    pub(super) fn take_altered_wearers(&mut self) -> Vec<AgentId> {
        std::mem::take(&mut self.altered_wearers)
    }

    pub(super) fn replace(&mut self, slot: ObjectSlot, object: Arc<Object>) {
        self.empty(slot);
        for prim in object.prims() {
            self.by_local_id.insert(prim.local_id, slot);
            self.by_id.insert(prim.id, slot);
        }
        if let Some(worn) = self.wearing(slot) {
            self.worn_prims += object.prims().len();
            self.altered_wearers.push(worn.wearer);
        }
        self.scripted.extend(object.has_scripts().then_some(slot));
        self.edits += 1;
        *self.table.objects.entry(slot) = Some(Stored { object, edit: self.edits });
        self.items += self.items_in(slot);
        self.changed.push(slot);
    }

    /// Puts in a version with the same prims, and tells nobody. The pose stays beside it.
    pub(super) fn revise(&mut self, slot: ObjectSlot, object: Arc<Object>) {
        self.items -= self.items_in(slot);
        if let Some(stored) = self.table.objects.entry(slot) {
            stored.object = object;
        }
        self.items += self.items_in(slot);
    }

    /// For a revised object that states its present pose, and that viewers are to be sent.
    pub(super) fn show(&mut self, slot: ObjectSlot) {
        self.table.motions.take(slot);
        self.table.progress.take(slot);
        self.changed.push(slot);
        self.scripted.push(slot);
    }

    /// Has an object go to the journal, or to its item if it is worn, as if it had been edited.
    pub(super) fn count_as_edited(&mut self, slot: ObjectSlot) {
        self.altered_wearers.extend(self.wearing(slot).map(|worn| worn.wearer));
        self.edits += 1;
        if let Some(stored) = self.table.objects.entry(slot) {
            stored.edit = self.edits;
        }
    }

    pub(super) fn remove(&mut self, slot: ObjectSlot) -> Option<Arc<Object>> {
        let object = self.table.present(slot)?;
        self.empty(slot);
        self.worn_objects -= usize::from(self.table.worn.take(slot).is_some());
        self.free.push(slot);
        self.changed.push(slot);
        Some(object)
    }

    fn empty(&mut self, slot: ObjectSlot) {
        self.items -= self.items_in(slot);
        let worn = self.wearing(slot).and(self.get(slot));
        self.worn_prims -= worn.map_or(0, |object| object.prims().len());
        self.table.motions.take(slot);
        self.table.progress.take(slot);
        self.scripted.extend(self.get(slot).is_some_and(|old| old.has_scripts()).then_some(slot));
        for prim in self.table.objects.take(slot).iter().flat_map(|old| old.object.prims()) {
            self.by_local_id.remove(&prim.local_id);
            self.by_id.remove(&prim.id);
        }
    }

    /// Takes a pose from physics, which is no edit.
    pub(super) fn set_motion(&mut self, slot: ObjectSlot, motion: BodyState) {
        if !motion.is_at_rest() {
            *self.table.motions.entry(slot) = Some(motion);
        } else if let Some(stored) = self.table.objects.entry(slot) {
            self.table.motions.take(slot);
            motion.write_to(Arc::make_mut(&mut stored.object).root_mut());
        }
        self.moved.push(slot);
    }

    /// Along its keyframes, if that is further than the object says.
    pub(super) fn progress(&self, slot: ObjectSlot) -> Option<Progress> {
        self.table.progress.get(slot).copied()
    }

    pub(super) fn set_progress(&mut self, slot: ObjectSlot, progress: Option<Progress>) {
        *self.table.progress.entry(slot) = progress;
    }

    /// The slots that were filled, emptied or rewritten since the last call, each once, in order.
    pub(super) fn take_changed(&mut self) -> Vec<ObjectSlot> {
        take_distinct(&mut self.changed)
    }

    pub(super) fn has_scripted_changes(&self) -> bool {
        !self.scripted.is_empty()
    }

    pub(super) fn take_scripted(&mut self) -> Vec<ObjectSlot> {
        take_distinct(&mut self.scripted)
    }

    pub(super) fn take_moved(&mut self) -> Vec<ObjectSlot> {
        take_distinct(&mut self.moved)
    }
}

fn take_distinct(slots: &mut Vec<ObjectSlot>) -> Vec<ObjectSlot> {
    slots.sort_unstable();
    slots.dedup();
    std::mem::take(slots)
}

#[cfg(test)]
mod tests;

//! Every object as the bytes that viewers get, encoded once for each change.

use super::drift::Drift;
use super::grid::{Bounds, Grid};
use super::stamp::Stamp;
use crate::physics::BodyState;
use crate::profiler::{Profiled, Suspect, lap};
use crate::protocol::messages::{ObjectUpdate, ObjectUpdateCached, ObjectUpdateCompressed};
use crate::protocol::object_update::{
    Attachment, Motion, PrimUpdate, Terse, write_compressed_block,
};
use crate::protocol::object_update::{
    set_full_block_flags, set_full_block_motion, write_cached_block,
};
use crate::protocol::{Message, MessageId};
use crate::scene::{ObjectSlot, ObjectTerms, Objects, PARALLEL_GRAIN, Scene, Wearing};
use rayon::prelude::*;
use region_format::{LocalId, Object, Prim, PrimFlags, RegionSize};
use std::sync::Arc;

/// The flags that are the same for every viewer. The rest say what that viewer may do.
const PUBLIC_FLAGS: PrimFlags = PrimFlags::PHYSICS
    .union(PrimFlags::SCRIPTED)
    .union(PrimFlags::TOUCH)
    .union(PrimFlags::MONEY)
    .union(PrimFlags::PHANTOM)
    .union(PrimFlags::JOINT_WHEEL) // Viewers read it as "show in search".
    .union(PrimFlags::ALLOW_INVENTORY_DROP)
    .union(PrimFlags::TEMPORARY_ON_REZ);

/// A moving object is filed anew once it is this far from where the grid has it.
const REFILE_METRES: f32 = 2.0;

pub struct EncodedObjects {
    by_slot: Vec<Option<EncodedObject>>,
    pub grid: Grid,
    /// The slots that changed in this frame.
    pub changed: Vec<ObjectSlot>,
    /// The bodies whose motion some viewer may have got wrong in this frame.
    pub stirred: Vec<ObjectSlot>,
    /// The prims that went in this frame, by the slot that held them.
    pub removed: Vec<(ObjectSlot, LocalId)>,
    /// Prims went from the first of each pair to the second in this frame, by linking or unlinking.
    pub regrouped: Vec<(ObjectSlot, ObjectSlot)>,
}

pub struct EncodedObject {
    pub bounds: Bounds,
    pub terms: ObjectTerms,
    /// The frame in which this root came to be in the slot.
    pub since: Stamp,
    /// It goes to those who see its wearer, and is not in the grid.
    pub is_worn: bool,
    /// The root first, as a viewer needs them.
    pub prims: Box<[EncodedPrim]>,
    bytes: Box<[u8]>,
    source: Arc<Object>,
    /// Once physics has moved it, this overrides the motion in the root's bytes.
    pub body: Option<Box<EncodedBody>>,
}

pub struct EncodedBody {
    pub drift: Drift,
    pub motion: Motion,
    pub terse_block: Vec<u8>,
}

pub struct EncodedPrim {
    pub changed_at: Stamp,
    pub local_id: LocalId,
    flags: PrimFlags,
    form: Form,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
enum Form {
    Compressed,
    Full,
}

impl EncodedObjects {
    pub fn new(size: RegionSize) -> Self {
        Self {
            by_slot: Vec::new(),
            grid: Grid::new(size),
            changed: Vec::new(),
            stirred: Vec::new(),
            removed: Vec::new(),
            regrouped: Vec::new(),
        }
    }

    pub fn get(&self, slot: ObjectSlot) -> Option<&EncodedObject> {
        self.by_slot.get(slot.index())?.as_ref()
    }

    pub fn slot_count(&self) -> usize {
        self.by_slot.len()
    }

    pub fn update(&mut self, scene: &Scene, changed: Vec<ObjectSlot>, frame: Stamp) {
        let objects = scene.objects();
        let encode = |&slot: &ObjectSlot| {
            let worn = objects.wearing(slot);
            let mut new = EncodedObject::new(objects.get(slot)?, worn, self.get(slot), frame);
            // Its own position is only an offset, and says nothing of how soon it is wanted.
            if let Some(wearer) = worn.and_then(|worn| scene.presences.avatar(worn.wearer)) {
                new.bounds.centre = wearer.position();
            }
            lap(Suspect::Encoding(objects.get(slot)?.root().local_id));
            Some(new)
        };
        let jobs = changed.par_iter().with_min_len(PARALLEL_GRAIN).profiled();
        let encoded: Vec<_> = jobs.map(encode).collect();

        self.removed.clear();
        self.regrouped.clear();
        for (&slot, new) in changed.iter().zip(encoded) {
            if slot.index() >= self.by_slot.len() {
                self.by_slot.resize_with(slot.index() + 1, || None);
            }
            let bounds = new.as_ref().filter(|new| !new.is_worn).map(|new| new.bounds);
            if let Some(old) = std::mem::replace(&mut self.by_slot[slot.index()], new) {
                self.grid.remove(slot, old.bounds);
                for prim in &old.prims {
                    match objects.slot_of(prim.local_id) {
                        None => self.removed.push((slot, prim.local_id)),
                        Some(new) if new != slot => self.regrouped.push((slot, new)),
                        Some(_) => {}
                    }
                }
            }
            if let Some(bounds) = bounds {
                self.grid.insert(slot, bounds);
            }
        }
        self.changed = changed;
    }

    /// Follows the objects that physics has moved in a frame of `seconds`.
    pub fn follow(&mut self, objects: &Objects, moved: &[ObjectSlot], seconds: f32, frame: Stamp) {
        self.stirred.clear();
        for &slot in moved {
            let encoded = self.by_slot.get_mut(slot.index()).and_then(Option::as_mut);
            let Some((encoded, state)) = encoded.zip(objects.table().motion(slot)) else {
                continue;
            };
            let BodyState { position, rotation, velocity, spin, acceleration } = state;
            let motion = Motion { position, velocity, acceleration, rotation, spin };
            let root = encoded.source.root();
            let body = encoded.body.get_or_insert_with(|| {
                let drift = Drift::new(&Motion::of(root));
                Box::new(EncodedBody { drift, motion, terse_block: Vec::new() })
            });
            body.motion = motion;
            body.drift.observe(&motion, seconds, frame);
            body.terse_block.clear();
            Terse { motion, ..PrimUpdate::new(root, None).terse() }
                .write_block(&mut body.terse_block);

            let refile =
                state.is_at_rest() || position.distance(encoded.bounds.centre) > REFILE_METRES;
            if refile {
                self.grid.remove(slot, encoded.bounds);
                encoded.bounds.centre = position;
                self.grid.insert(slot, encoded.bounds);
            }
            if refile || body.drift.staleness.latest == frame {
                self.stirred.push(slot);
            }
        }
    }
}

impl EncodedObject {
    /// A prim that is as it was in `before` keeps its bytes and its stamp, and is not sent again.
    fn new(
        object: &Arc<Object>,
        worn: Option<Wearing>,
        before: Option<&Self>,
        frame: Stamp,
    ) -> Self {
        // Every prim's block names the root, and has flags that come from the terms.
        let (terms, root) = (ObjectTerms::of(object), object.root().local_id);
        let before = before.filter(|old| old.source.root().local_id == root);
        let since = before.map_or(frame, |old| old.since);
        let before = before.filter(|old| old.terms == terms);
        let mut bytes = Vec::with_capacity(object.prims().len() * 256);
        let encode = |(link, prim): (usize, &Prim)| {
            let start = bytes.len() as u32;
            let mut flags = prim.flags & PUBLIC_FLAGS;
            flags.set(PrimFlags::INVENTORY_EMPTY, prim.inventory.is_empty());
            let kept = before.filter(|old| {
                old.source.prims().get(link) == Some(prim) && (link > 0 || old.body.is_none())
            });
            let (form, changed_at) = if let Some(old) = kept {
                bytes.extend_from_slice(old.bytes_of(&old.prims[link]));
                (old.prims[link].form, old.prims[link].changed_at)
            } else {
                // The compressed form has no velocity, and a viewer ignores it if it is the one in
                // its cache, whatever came between. So it is only for what has stood since waking.
                let stands =
                    frame == Stamp::FIRST && !(link == 0 && flags.contains(PrimFlags::PHYSICS));
                let parent = if link > 0 { Some(root) } else { worn.map(|worn| worn.avatar) };
                let attachment = worn.map(|Wearing { point, item, .. }| Attachment {
                    point: point.number(),
                    item: (link == 0).then_some(item),
                });
                let update = PrimUpdate { prim, parent, attachment };
                if stands && update.write_compressed(&mut bytes).is_ok() {
                    (Form::Compressed, frame)
                } else {
                    update.write_full_block(flags, &mut bytes);
                    (Form::Full, frame)
                }
            };
            let end = bytes.len() as u32;
            EncodedPrim { changed_at, local_id: prim.local_id, flags, form, start, end }
        };
        let prims = object.prims().iter().enumerate().map(encode).collect();
        let bounds = Bounds { centre: object.position(), radius: object.radius() };
        Self {
            bounds,
            terms,
            since,
            is_worn: worn.is_some(),
            prims,
            bytes: bytes.into(),
            source: object.clone(),
            body: None,
        }
    }

    fn bytes_of(&self, prim: &EncodedPrim) -> &[u8] {
        &self.bytes[prim.start as usize..prim.end as usize]
    }

    /// The prim that `prims[link]` was encoded from.
    pub fn source(&self, link: usize) -> &Prim {
        &self.source.prims()[link]
    }

    /// Like [`block`](Self::block), but only a probe if the viewer may have the prim in its cache.
    pub fn probe(&self, prim: &EncodedPrim, rights: PrimFlags, block: &mut Vec<u8>) -> MessageId {
        let Form::Compressed = prim.form else { return self.block(prim, rights, block) };
        block.clear();
        write_cached_block(prim.flags | rights, self.bytes_of(prim), block);
        ObjectUpdateCached::ID
    }

    /// Puts the prim's block for a viewer with these rights in `block`, and names its message.
    pub fn block(&self, prim: &EncodedPrim, rights: PrimFlags, block: &mut Vec<u8>) -> MessageId {
        block.clear();
        match prim.form {
            Form::Compressed => {
                write_compressed_block(prim.flags | rights, self.bytes_of(prim), block);
                ObjectUpdateCompressed::ID
            }
            Form::Full => {
                block.extend_from_slice(self.bytes_of(prim));
                set_full_block_flags(block, prim.flags | rights);
                if let Some(body) = self.body.as_ref().filter(|_| prim.start == 0) {
                    set_full_block_motion(block, &body.motion);
                }
                ObjectUpdate::ID
            }
        }
    }
}

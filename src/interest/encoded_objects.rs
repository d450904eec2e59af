//! Every object as the bytes that viewers get, encoded once for each change.

use super::grid::{Bounds, Grid};
use super::stamp::Stamp;
use crate::protocol::messages::{ObjectUpdate, ObjectUpdateCompressed};
use crate::protocol::object_update::{PrimUpdate, set_full_block_flags, write_compressed_block};
use crate::protocol::{Message, MessageId};
use crate::scene::{ObjectSlot, Objects, PARALLEL_GRAIN};
use rayon::prelude::*;
use region_format::{LocalId, Object, PrimFlags, RegionSize};

/// The flags that are the same for every viewer. The rest say what that viewer may do.
const PUBLIC_FLAGS: PrimFlags = PrimFlags::PHYSICS
    .union(PrimFlags::SCRIPTED)
    .union(PrimFlags::TOUCH)
    .union(PrimFlags::MONEY)
    .union(PrimFlags::PHANTOM)
    .union(PrimFlags::ALLOW_INVENTORY_DROP)
    .union(PrimFlags::TEMPORARY_ON_REZ);

pub struct EncodedObjects {
    by_slot: Vec<Option<EncodedObject>>,
    pub grid: Grid,
    /// The slots that changed in this frame.
    pub changed: Vec<ObjectSlot>,
    /// The prims that went in this frame, by the slot that held them.
    pub removed: Vec<(ObjectSlot, LocalId)>,
}

pub struct EncodedObject {
    pub bounds: Bounds,
    /// The root first, as a viewer needs them.
    pub prims: Box<[EncodedPrim]>,
    bytes: Box<[u8]>,
}

pub struct EncodedPrim {
    pub changed_at: Stamp,
    local_id: LocalId,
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
            removed: Vec::new(),
        }
    }

    pub fn get(&self, slot: ObjectSlot) -> Option<&EncodedObject> {
        self.by_slot.get(slot.index())?.as_ref()
    }

    pub fn slot_count(&self) -> usize {
        self.by_slot.len()
    }

    pub fn update(&mut self, objects: &Objects, changed: Vec<ObjectSlot>, frame: Stamp) {
        let encode = |&slot: &ObjectSlot| {
            objects.get(slot).map(|object| EncodedObject::new(object, self.get(slot), frame))
        };
        let encoded: Vec<_> = changed.par_iter().with_min_len(PARALLEL_GRAIN).map(encode).collect();

        self.removed.clear();
        for (&slot, new) in changed.iter().zip(encoded) {
            if slot.index() >= self.by_slot.len() {
                self.by_slot.resize_with(slot.index() + 1, || None);
            }
            let bounds = new.as_ref().map(|new| new.bounds);
            if let Some(old) = std::mem::replace(&mut self.by_slot[slot.index()], new) {
                self.grid.remove(slot, old.bounds);
                let gone = old.prims.iter().filter(|prim| objects.slot_of(prim.local_id).is_none());
                self.removed.extend(gone.map(|prim| (slot, prim.local_id)));
            }
            if let Some(bounds) = bounds {
                self.grid.insert(slot, bounds);
            }
        }
        self.changed = changed;
    }
}

impl EncodedObject {
    /// A prim whose bytes are as they were in `before` keeps its stamp, and is not sent again.
    fn new(object: &Object, before: Option<&Self>, frame: Stamp) -> Self {
        let mut bytes = Vec::with_capacity(object.prims().len() * 256);
        let encode = |(link, prim): (usize, &region_format::Prim)| {
            let update = PrimUpdate::new(prim, (link > 0).then_some(object.root().local_id));
            let start = bytes.len();
            let form = update.write_compressed(&mut bytes).map_or(Form::Full, |_| Form::Compressed);
            let mut flags = prim.flags & PUBLIC_FLAGS;
            flags.set(PrimFlags::INVENTORY_EMPTY, prim.inventory.is_empty());
            if let Form::Full = form {
                update.write_full_block(flags, &mut bytes);
            }
            let unchanged = before.and_then(|before| {
                before.prims.get(link).filter(|old| before.bytes_of(old) == &bytes[start..])
            });
            let changed_at = unchanged.map_or(frame, |old| old.changed_at);
            let (start, end) = (start as u32, bytes.len() as u32);
            EncodedPrim { changed_at, local_id: prim.local_id, flags, form, start, end }
        };
        let prims = object.prims().iter().enumerate().map(encode).collect();
        let bounds = Bounds { centre: object.position(), radius: object.radius() };
        Self { bounds, prims, bytes: bytes.into() }
    }

    fn bytes_of(&self, prim: &EncodedPrim) -> &[u8] {
        &self.bytes[prim.start as usize..prim.end as usize]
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
                ObjectUpdate::ID
            }
        }
    }
}

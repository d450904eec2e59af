//! The scene's side of things that pass between it and inventories.

use super::{ObjectSlot, Scene};
use region_format::{Handover, Handovers, ItemId, Object, PrimId};
use rustc_hash::FxHashSet;
use std::sync::Arc;

impl Scene {
    pub fn handovers(&self) -> &Handovers {
        &self.handovers
    }

    /// To be called in the frame in which outgoing goods leave the scene.
    pub fn add_handover(&mut self, id: ItemId, handover: Handover) {
        Arc::make_mut(&mut self.handovers).insert(id, Arc::new(handover));
        self.revision.0 += 1;
    }

    /// To be called in the frame in which its goods enter the scene, if they do.
    pub fn remove_handover(&mut self, id: ItemId) {
        Arc::make_mut(&mut self.handovers).remove(&id);
        self.revision.0 += 1;
    }

    /// Adds an object from outside, under new local ids. It keeps the other ids that are free.
    pub fn receive_object(&mut self, mut object: Object) -> ObjectSlot {
        self.give_local_ids(&mut object);
        self.add_object(Arc::new(object))
    }

    /// A prim whose id is taken, here or within the object, gets a new one of those too.
    pub(super) fn give_local_ids(&mut self, object: &mut Object) {
        let mut seen = FxHashSet::default();
        for prim in object.prims_mut() {
            prim.local_id = self.new_local_id();
            if self.objects.slot_of_id(prim.id).is_some() || !seen.insert(prim.id) {
                prim.id = PrimId::random();
            }
        }
    }
}

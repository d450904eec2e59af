//! Objects that go by themselves.

use crate::scene::{ObjectSlot, Scene};
use region_format::{LocalId, Object, PrimFlags};
use std::collections::BTreeMap;

/// From when it is made temporary, or the region is loaded.
const LIFETIME_SECONDS: i32 = 60;

#[derive(Default)]
pub(super) struct Lifetimes {
    /// By root, in seconds since 1970.
    ends: BTreeMap<LocalId, i32>,
    swept_at: i32,
}

impl Scene {
    pub(in crate::scene) fn note_lifetime(&mut self, slot: ObjectSlot) {
        let Some(object) = self.objects.get(slot) else { return };
        let (ends, root) = (&mut self.workshop.lifetimes.ends, object.root().local_id);
        if is_temporary(object) {
            ends.entry(root).or_insert(self.calendar.unix_time().saturating_add(LIFETIME_SECONDS));
        } else {
            ends.remove(&root);
        }
    }

    /// One that is selected, worn or sat on stays until it no longer is.
    pub fn expire_temporary_objects(&mut self) {
        let (now, lifetimes) = (self.calendar.unix_time(), &mut self.workshop.lifetimes);
        if std::mem::replace(&mut lifetimes.swept_at, now) == now {
            return;
        }
        let mut due = Vec::new();
        lifetimes.ends.retain(|&root, end| {
            let place = self.objects.find_local(root).filter(|place| place.link == 0);
            due.extend(place.filter(|_| *end <= now).map(|place| place.object));
            place.is_some()
        });
        for slot in due {
            if !self.held.contains(&slot) && !self.is_worn(slot) && !self.is_sat_on(slot) {
                self.remove_object(slot);
            }
        }
    }
}

fn is_temporary(object: &Object) -> bool {
    object.root().flags.contains(PrimFlags::TEMPORARY_ON_REZ)
}

//! Single prims that a viewer is owed something of, apart from their objects' turns.

use crate::scene::{ObjectSlot, Objects};
use region_format::LocalId;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// Holds each prim once, so it is never longer than the region has had prims.
#[derive(Default)]
pub struct Backlog {
    order: VecDeque<LocalId>,
    members: FxHashSet<LocalId>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn add(&mut self, prim: LocalId) {
        if self.members.insert(prim) {
            self.order.push_back(prim);
        }
    }

    /// Gives `send` the object and link of each prim that is still there, until it returns false.
    pub fn work_off(&mut self, objects: &Objects, mut send: impl FnMut(ObjectSlot, usize) -> bool) {
        while let Some(&prim) = self.order.front() {
            if objects.find_local(prim).is_some_and(|place| !send(place.object, place.link)) {
                return;
            }
            self.order.pop_front();
            self.members.remove(&prim);
        }
        // It may have been as long as the whole scene.
        *self = Self::default();
    }
}

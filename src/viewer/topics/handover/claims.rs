//! Items that are on their way in or out of an inventory.
//!
//! Recovery goes by whether such an item is there, so nothing else may move it meanwhile.

use crate::services::{Item, Refusal, Services, no_such_item};
use crate::viewer::topics::inventory::find_item;
use parking_lot::Mutex;
use region_format::{AgentId, ItemId, PermissionMask};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// Those of every region in the process, each with the number of its holders.
#[derive(Clone, Default)]
pub struct Claims(Arc<Mutex<HashMap<ItemId, usize>>>);

/// The sole right to move an item out of its inventory, until this is dropped.
pub struct Claim {
    item: ItemId,
    claims: Claims,
}

impl Claims {
    pub fn claim(&self, item: ItemId) -> Result<Claim, Refusal> {
        match self.0.lock().entry(item) {
            Entry::Occupied(_) => return Err(Refusal("That item is already being moved.".into())),
            Entry::Vacant(free) => free.insert(1),
        };
        Ok(Claim { item, claims: self.clone() })
    }

    /// For a handover that is on disk. Its claim passes from one run of its region to the next
    /// with no gap, so for a moment it has two holders.
    pub fn take_over(&self, item: ItemId) -> Claim {
        *self.0.lock().entry(item).or_default() += 1;
        Claim { item, claims: self.clone() }
    }

    /// An item of the person's or the library's, with a claim if using it uses it up. It belongs
    /// in the person's lane.
    pub fn read(
        &self,
        services: &Services,
        agent: AgentId,
        id: ItemId,
    ) -> Result<(Item, Option<Claim>), Refusal> {
        let claim = self.claim(id);
        let item = find_item(services, agent, id)?.ok_or_else(no_such_item)?;
        let stays = item.allows(PermissionMask::COPY) || item.owner != agent;
        Ok((item, if stays { None } else { Some(claim?) }))
    }
}

impl Claim {
    pub fn item(&self) -> ItemId {
        self.item
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Entry::Occupied(mut holders) = self.claims.0.lock().entry(self.item) {
            *holders.get_mut() -= 1;
            if *holders.get() == 0 {
                holders.remove();
            }
        }
    }
}

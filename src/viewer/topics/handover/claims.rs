//! Items that are on their way in or out of an inventory.
//!
//! Recovery goes by whether such an item is there, so nothing else may move it meanwhile.

use crate::services::{Item, Refusal, Services, no_such_item};
use crate::viewer::topics::inventory::find_item;
use parking_lot::Mutex;
use region_format::{AgentId, ItemId, PermissionMask};
use std::collections::HashSet;
use std::sync::Arc;

/// Those of every region in the process.
#[derive(Clone, Default)]
pub struct Claims(Arc<Mutex<HashSet<ItemId>>>);

/// The sole right to move an item out of its inventory, until this is dropped.
pub struct Claim {
    item: ItemId,
    claims: Claims,
}

impl Claims {
    pub fn claim(&self, item: ItemId) -> Result<Claim, Refusal> {
        if !self.0.lock().insert(item) {
            return Err(Refusal("That item is already being moved.".into()));
        }
        Ok(Claim { item, claims: self.clone() })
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
        self.claims.0.lock().remove(&self.item);
    }
}

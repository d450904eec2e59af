//! Who may wear an object that lies in the region.

use crate::scene::{CannotWear, ObjectSlot, Scene};
use region_format::AgentId;

impl Scene {
    pub fn may_pick_up_to_wear(&self, agent: AgentId, slot: ObjectSlot) -> Result<(), CannotWear> {
        match self.objects.get(slot) {
            _ if self.objects.wearing(slot).is_some() => Err(CannotWear::Worn),
            Some(object) if object.root().owner != agent => Err(CannotWear::NotYours),
            _ if self.is_sat_on(slot) => Err(CannotWear::SatOn),
            _ => Ok(()),
        }
    }
}

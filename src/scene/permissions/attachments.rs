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

    /// A temporary attachment becomes its wearer's, so another's object must be transferable.
    /// An NPC's objects go where its maker may, so it takes none from a mere visitor.
    pub fn may_lend_to_wear(&self, agent: AgentId, slot: ObjectSlot) -> Result<(), CannotWear> {
        let object = self.objects.get(slot).ok_or(CannotWear::NotYours)?;
        let owner = object.root().owner;
        self.may_pick_up_to_wear(owner, slot)?;
        let may_pass = owner == agent || self.object_rights(owner, object).transferable;
        let is_trusted = self
            .npc(agent)
            .is_none_or(|npc| [agent, npc.maker].contains(&owner) || self.manages_estate(owner));
        (may_pass && is_trusted).then_some(()).ok_or(CannotWear::NotYours)
    }
}

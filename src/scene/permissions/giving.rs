//! What scripts may put in other objects and in inventories, and which objects they may remove.

use crate::scene::{ObjectSlot, PrimPlace, Scene};
use region_format::{AgentId, Object, PermissionMask as Mask, Prim, TaskItem};

pub fn may_give(item: &TaskItem, to: AgentId) -> bool {
    item.owner == to || item.permissions.owner.contains(Mask::TRANSFER)
}

impl Scene {
    /// Which items a script of `owner`'s may put in an object: those that they could by hand and,
    /// if it is their own and takes drops, scripts too. Making it reads all of the object's items.
    pub fn may_pass_contents(
        &self,
        owner: AgentId,
        to: &Object,
    ) -> impl Fn(&TaskItem) -> bool + use<> {
        let (receiver, may_modify) = (to.root().owner, self.object_rights(owner, to).may_modify);
        let takes_drops = to.root().extras.as_ref().is_some_and(|extras| extras.allowed_drop);
        move |item| {
            let is_open = takes_drops && (receiver == owner || !item.is_script());
            (may_modify || is_open) && may_give(item, receiver)
        }
    }

    /// The pin must be right, and the prim modifiable by the sender's owner or group.
    pub fn may_load_script(&self, from: &Prim, script: &TaskItem, to: PrimPlace, pin: i32) -> bool {
        let Some(to) = self.objects.prim(to) else { return false };
        let rights = match () {
            () if from.owner == to.owner => to.permissions.owner,
            () if from.group.non_nil() == Some(to.group) => to.permissions.group,
            () => Mask::empty(),
        };
        let is_right = pin != 0 && to.extras.as_ref().is_some_and(|it| it.script_access_pin == pin);
        is_right && rights.contains(Mask::MODIFY) && may_give(script, to.owner)
    }

    /// A script may remove what a prim of its object has rezzed, while they have the same owner.
    pub fn may_derez(&self, rezzer: &Object, slot: ObjectSlot) -> bool {
        let is_its = |root: &Prim| {
            root.owner == rezzer.root().owner
                && rezzer.prims().iter().any(|prim| prim.id.0 == root.rezzer.0)
        };
        self.objects.get(slot).is_some_and(|object| is_its(object.root()))
            && self.objects.wearing(slot).is_none()
            && !self.is_leaving(slot)
    }
}

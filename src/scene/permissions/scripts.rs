//! Whose scripts may run where.

use crate::scene::{GroupPowers, ObjectSlot, Scene};
use region_format::{AgentId, GroupId, Parcel, ParcelFlags, PrimId};

/// Whether an object of this group, whoever owns it, could be kept out or have its scripts stopped.
pub fn endangers_scripts(parcel: &Parcel, group: GroupId) -> bool {
    let has = |flags| parcel.flags.contains(flags);
    let runs = has(ParcelFlags::ALLOW_OTHER_SCRIPTS)
        || has(ParcelFlags::ALLOW_GROUP_SCRIPTS) && parcel.group.non_nil() == Some(group);
    !(runs && has(ParcelFlags::CREATE_OBJECTS | ParcelFlags::ALLOW_ALL_OBJECT_ENTRY))
}

impl Scene {
    /// The scripts of the estate's owner have the god's powers that are theirs for the asking.
    pub fn land_powers_of_scripts(&self, owner: AgentId, parcel: &Parcel) -> GroupPowers {
        if self.estate.owner == Some(owner) {
            return GroupPowers::all();
        }
        self.land_powers(owner, parcel)
    }

    /// An attachment counts as being where its wearer is.
    pub fn may_run_scripts(&self, slot: ObjectSlot) -> bool {
        let wearer = self.objects.wearing(slot).and_then(|it| self.presences.avatar(it.wearer));
        let position = wearer.map(|it| it.position());
        let position = position.or_else(|| Some(self.objects.table().motion(slot)?.position));
        let Some((object, position)) = self.objects.get(slot).zip(position) else { return false };
        let (root, parcel) = (object.root(), self.land.at(position));
        let is_welcome = parcel.flags.contains(ParcelFlags::ALLOW_OTHER_SCRIPTS)
            || parcel.owner == root.owner
            || parcel.flags.contains(ParcelFlags::ALLOW_GROUP_SCRIPTS)
                && parcel.group.non_nil() == Some(root.group)
            || self.manages_estate(root.owner);
        is_welcome && !self.settings.disable_scripts && !self.is_leaving(slot)
    }

    /// Resetting, stopping and starting go by the object, and not by the script's own permissions.
    pub fn may_control_scripts(&self, agent: AgentId, prim: PrimId) -> bool {
        let object = self.objects.slot_of_id(prim).and_then(|slot| self.objects.get(slot));
        object.is_some_and(|object| self.object_rights(agent, object).may_modify)
    }

    /// Whether this owner's scripts may direct an NPC. What it wears is its own. False for a person.
    pub fn may_direct_npc(&self, owner: AgentId, npc: AgentId) -> bool {
        self.npc(npc).is_some_and(|it| owner == npc || it.owner.is_none_or(|it| it == owner))
    }

    /// Whether this owner's scripts may change an object other than their own.
    pub fn may_script_edit(&self, owner: AgentId, object: &region_format::Object) -> bool {
        object.root().owner == owner && self.object_rights(owner, object).may_modify
    }

    /// A script may stand up those on its own object, and anybody on its owner's land or for a god.
    pub fn may_unseat(&self, slot: ObjectSlot, agent: AgentId) -> bool {
        self.objects.get(slot).zip(self.presences.avatar(agent)).is_some_and(|(object, avatar)| {
            avatar.seat().is_some_and(|seat| seat.object() == slot)
                || self.land.at(avatar.position()).owner == object.root().owner
                || self.has_god_rights(object.root().owner)
        })
    }
}

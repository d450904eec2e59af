//! Who may do what with an object.

use crate::scene::{GOD_LEVEL, Scene, Standing};
use region_format::{
    AgentId, GroupId, GroupPowers, InventoryType, Object, PermissionMask as Mask, PrimFlags,
};

/// What one person may do with one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectRights {
    /// They are its owner, a god, or handle the objects of the group that owns it.
    pub acts_as_owner: bool,
    pub may_modify: bool,
    pub may_move: bool,
    pub may_copy: bool,
    /// It may change hands. That does not make it theirs to take.
    pub transferable: bool,
    /// They may send it back to its owner.
    pub may_return: bool,
}

/// All of an object that rights go by. Finding it reads every item in every prim, so what serves
/// many people keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectTerms {
    owner: AgentId,
    group: GroupId,
    locked: bool,
    for_owner: Mask,
    for_group: Mask,
    for_everyone: Mask,
}

impl ObjectTerms {
    pub fn of(object: &Object) -> Self {
        let (root, masks) = (object.root(), object.root().permissions);
        let (mut owner, mut group, mut everyone) = (masks.owner, masks.group, masks.everyone);
        // What may not be copied or given away cannot be so under another root, or inside a prim.
        for child in &object.prims()[1..] {
            owner &= child.permissions.owner | Mask::MOVE | Mask::MODIFY;
        }
        let items = object.prims().iter().flat_map(|prim| &prim.inventory);
        for item in items.filter(|item| item.inventory_type != InventoryType::LANDMARK) {
            owner &= item.permissions.owner | Mask::MOVE | Mask::MODIFY;
            group &= item.permissions.group | Mask::MOVE | Mask::MODIFY;
            everyone &= item.permissions.everyone | Mask::MOVE;
        }
        owner &= masks.base | Mask::MOVE;
        let for_others = |mask: Mask| (mask | Mask::TRANSFER) & without_copying_away(owner);
        everyone -= Mask::MODIFY;
        Self {
            owner: root.owner,
            group: root.group,
            locked: !masks.owner.contains(Mask::MOVE),
            for_owner: owner,
            for_group: for_others(group | everyone),
            for_everyone: for_others(everyone),
        }
    }

    fn is_group_owned(&self) -> bool {
        !self.group.is_nil() && self.owner.0 == self.group.0
    }

    /// What they may do, and whether they do it as its owner.
    fn allowed(&self, agent: AgentId, standing: &Standing) -> (Mask, bool) {
        let (owns, is_god) = (self.owner == agent, standing.god_level >= GOD_LEVEL);
        let (mask, as_owner) = match standing.powers_in(self.group) {
            _ if is_god => (Mask::FULL, true),
            _ if owns => (self.for_owner, true),
            Some(powers)
                if self.is_group_owned() && powers.contains(GroupPowers::OBJECT_MANIPULATE) =>
            {
                (without_copying_away(self.for_owner), true)
            }
            _ if standing.trusted_by.contains(&self.owner) => {
                (without_copying_away(self.for_owner), false)
            }
            Some(_) => (self.for_group, false),
            None => (self.for_everyone, false),
        };
        // A god is held by their own locks only.
        let held = self.locked && (owns || !is_god);
        (if held { mask - Mask::MOVE - Mask::MODIFY } else { mask }, as_owner)
    }

    /// A person's rights as the flags of an object update.
    pub fn as_flags(&self, agent: AgentId, standing: &Standing) -> PrimFlags {
        let (mask, as_owner) = self.allowed(agent, standing);
        let mut flags = PrimFlags::OBJECT_ANY_OWNER;
        flags.set(PrimFlags::OBJECT_GROUP_OWNED, self.is_group_owned());
        flags.set(PrimFlags::OBJECT_YOU_OWNER, as_owner);
        flags.set(PrimFlags::OBJECT_OWNER_MODIFY, as_owner && mask.contains(Mask::MODIFY));
        flags.set(PrimFlags::OBJECT_MODIFY, mask.contains(Mask::MODIFY));
        flags.set(PrimFlags::OBJECT_COPY, mask.contains(Mask::COPY));
        flags.set(PrimFlags::OBJECT_MOVE, mask.contains(Mask::MOVE));
        flags.set(PrimFlags::OBJECT_TRANSFER, mask.contains(Mask::TRANSFER));
        flags
    }
}

/// Another's copy is a transfer.
fn without_copying_away(mask: Mask) -> Mask {
    if mask.contains(Mask::TRANSFER) { mask } else { mask - Mask::COPY }
}

impl Scene {
    /// Whether a person may change the page on a face. `who` is a sum of `PRIM_MEDIA_PERM_` bits.
    pub fn may_browse(&self, agent: AgentId, prim: &region_format::Prim, who: i32) -> bool {
        let is_member = self.presences.get(agent).is_some_and(|it| it.standing.is_in(prim.group));
        [(1, prim.owner == agent), (2, is_member), (4, true)]
            .iter()
            .any(|&(bit, is)| is && who & bit != 0)
    }

    /// What a person may do with an object. One who is not here counts as in no group.
    pub fn object_rights(&self, agent: AgentId, object: &Object) -> ObjectRights {
        let absent = Standing::default();
        let standing = self.presences.get(agent).map_or(&absent, |presence| &presence.standing);
        let terms = ObjectTerms::of(object);
        let worn = self.objects.slot_of_id(object.id()).and_then(|it| self.objects.wearing(it));
        let is_leaving = self.ticket_of(object.id()).is_some();
        let (mask, acts_as_owner) = match worn {
            _ if is_leaving => (Mask::empty(), false),
            Some(worn) if worn.wearer != agent => (Mask::empty(), false),
            _ => terms.allowed(agent, standing),
        };

        let parcel = self.land().at(object.position());
        let needed = match terms.group == parcel.group {
            true if terms.is_group_owned() => GroupPowers::LAND_RETURN_GROUP_OWNED,
            true => GroupPowers::LAND_RETURN_GROUP_SET,
            false => GroupPowers::LAND_RETURN_NON_GROUP,
        };
        ObjectRights {
            acts_as_owner,
            may_modify: mask.contains(Mask::MODIFY),
            may_move: mask.contains(Mask::MOVE),
            may_copy: mask.contains(Mask::COPY),
            transferable: mask.contains(Mask::TRANSFER),
            may_return: worn.is_none()
                && !is_leaving
                && (terms.owner == agent || self.land_powers(agent, parcel).contains(needed)),
        }
    }
}

//! Who may build where, and who may change what about an object.

use super::narrowed;
use crate::scene::building::{BuildError, HEIGHTS};
use crate::scene::{BadEdit, GroupMembership, GroupPowers, Scene, Standing};
use glam::Vec3;
use region_format::{
    AgentId, GroupId, Object, Parcel, ParcelFlags, PermissionMask as Mask, Permissions, Prim,
};

/// What the owner's lock takes away.
const LOCKABLE: Mask = Mask::MOVE.union(Mask::MODIFY);

/// The right that an edit needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Move,
    Modify,
    Copy,
    Own,
}

/// One of the five masks of a prim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose {
    Base,
    Owner,
    Group,
    Everyone,
    NextOwner,
}

impl Scene {
    /// Whether a person may put this many new prims at a place.
    pub fn may_rez(&self, agent: AgentId, position: Vec3, prims: usize) -> Result<(), BuildError> {
        self.check_inside(position)?;
        let person = self.presences.get(agent).ok_or(BuildError::NoBuilding)?;
        self.may_rez_as(agent, &person.standing, position, prims)
    }

    /// As its owner may. One who is not here counts as a plain member of the object's group.
    pub fn may_script_rez(
        &self,
        root: &Prim,
        position: Vec3,
        prims: usize,
    ) -> Result<(), BuildError> {
        self.check_inside(position)?;
        let member = |id| GroupMembership { id, powers: GroupPowers::empty() };
        let groups = root.group.non_nil().map(member).into_iter().collect();
        let absent = Standing { groups, ..Standing::default() };
        let standing = self.presences.get(root.owner).map_or(&absent, |owner| &owner.standing);
        self.may_rez_as(root.owner, standing, position, prims)
    }

    fn may_rez_as(
        &self,
        agent: AgentId,
        standing: &Standing,
        position: Vec3,
        prims: usize,
    ) -> Result<(), BuildError> {
        let parcel = self.land.at(position);
        let allows = |flag| parcel.flags.contains(flag);
        let is_open = allows(ParcelFlags::CREATE_OBJECTS)
            || allows(ParcelFlags::CREATE_GROUP_OBJECTS) && standing.is_in(parcel.group);
        let is_welcome = is_open && self.barrier_at(agent, standing, position).is_none();
        if !is_welcome && !self.always_builds_on(agent, parcel) {
            return Err(BuildError::NoBuilding);
        }
        self.has_room_for(position, prims).then_some(()).ok_or(BuildError::Full)
    }

    /// Whether a person may bring an object of this group onto the parcel at `to` from another.
    pub fn may_bring(&self, agent: AgentId, group: GroupId, to: Vec3) -> Result<(), BuildError> {
        let parcel = self.land.at(to);
        let allows = |flag| parcel.flags.contains(flag);
        let is_open = allows(ParcelFlags::ALLOW_ALL_OBJECT_ENTRY)
            || allows(ParcelFlags::ALLOW_GROUP_OBJECT_ENTRY)
                && parcel.group.non_nil() == Some(group);
        let person = self.presences.get(agent);
        let is_barred = person.is_some_and(|it| self.barrier_at(agent, &it.standing, to).is_some());
        let allowed = is_open && !is_barred || self.always_builds_on(agent, parcel);
        allowed.then_some(()).ok_or(BuildError::NoEntry)
    }

    fn always_builds_on(&self, agent: AgentId, parcel: &Parcel) -> bool {
        parcel.owner == agent
            || self.manages_estate(agent)
            || self.has_power(agent, parcel.group, GroupPowers::LAND_ALLOW_CREATE)
    }

    /// Empty `powers` ask only for membership.
    fn has_power(&self, agent: AgentId, group: GroupId, powers: GroupPowers) -> bool {
        let held = self.presences.get(agent).and_then(|it| it.standing.powers_in(group));
        held.is_some_and(|held| held.contains(powers))
    }

    pub(in crate::scene) fn check_inside(&self, position: Vec3) -> Result<(), BuildError> {
        let side = 0.0..self.size().metres() as f32;
        let inside = side.contains(&position.x)
            && side.contains(&position.y)
            && HEIGHTS.contains(&position.z);
        inside.then_some(()).ok_or(BuildError::Outside)
    }

    pub fn require(&self, agent: AgentId, right: Right, of: &Object) -> Result<(), BuildError> {
        if self.ticket_of(of.id()).is_some() {
            return Err(BadEdit::Leaving.into());
        }
        let rights = self.object_rights(agent, of);
        let (allowed, verb) = match right {
            Right::Move => (rights.may_move, "move"),
            Right::Modify => (rights.may_modify, "modify"),
            Right::Copy => (rights.may_copy, "copy"),
            Right::Own => (rights.acts_as_owner, "act as the owner of"),
        };
        let worn = self.objects.slot_of_id(of.id()).and_then(|slot| self.objects.wearing(slot));
        let is_on_another = worn.is_some_and(|worn| worn.wearer != agent);
        (allowed && !is_on_another).then_some(()).ok_or(BuildError::NotAllowed(verb))
    }

    /// The group of what a person makes: the one that they ask for if they are in it, and
    /// otherwise their active one.
    pub fn group_for_new_object(&self, agent: AgentId, asked: GroupId) -> GroupId {
        let Some(person) = self.presences.get(agent) else { return GroupId::NIL };
        let asked = Some(asked).filter(|group| person.standing.is_in(*group));
        asked.or(person.standing.active_group).unwrap_or_default()
    }

    pub(in crate::scene) fn may_set_group(
        &self,
        agent: AgentId,
        object: &Object,
        group: GroupId,
    ) -> Result<(), BuildError> {
        if is_deeded(object) && group != object.root().group {
            return Err(BuildError::Invalid("A deeded object stays with its group."));
        }
        let allowed = group.is_nil()
            || self.is_god(agent)
            || self.has_power(agent, group, GroupPowers::empty());
        allowed.then_some(()).ok_or(BuildError::Invalid("You are not in that group."))
    }

    pub(in crate::scene) fn may_deed(
        &self,
        agent: AgentId,
        object: &Object,
        group: GroupId,
    ) -> Result<(), BuildError> {
        let allowed = object.root().owner == agent
            && object.root().group == group
            && self.has_power(agent, group, GroupPowers::OBJECT_DEED)
            && self.object_rights(agent, object).transferable;
        allowed.then_some(()).ok_or(BuildError::NotAllowed("deed"))
    }

    pub(in crate::scene) fn may_sell(
        &self,
        agent: AgentId,
        object: &Object,
        copies: bool,
    ) -> Result<(), BuildError> {
        let (rights, root) = (self.object_rights(agent, object), object.root());
        let is_seller = root.owner == agent
            || self.is_god(agent)
            || is_deeded(object) && self.has_power(agent, root.group, GroupPowers::OBJECT_SET_SALE);
        let allowed = is_seller && rights.transferable && (rights.may_copy || !copies);
        allowed.then_some(()).ok_or(BuildError::NotAllowed("sell"))
    }

    /// A linked part takes on its root's terms, which only its owner may make freer.
    pub(in crate::scene) fn may_link_under(
        &self,
        agent: AgentId,
        root: &Prim,
        part: &Object,
    ) -> Result<(), BuildError> {
        let (new, old) = (root.permissions, part.root().permissions);
        let is_freer = root.sale.as_ref().is_some_and(|sale| sale.kind != 0)
            || root.group != part.root().group
            || !old.group.contains(new.group)
            || !old.everyone.contains(new.everyone);
        if is_freer && root.owner == part.root().owner {
            return self.require(agent, Right::Own, part);
        }
        Ok(())
    }

    /// A prim's permissions after a person has set or cleared some bits of one mask.
    pub(in crate::scene) fn with_permission(
        &self,
        agent: AgentId,
        current: Permissions,
        (whose, bits, on): (Whose, Mask, bool),
    ) -> Result<Permissions, BuildError> {
        let mut asked = current;
        match whose {
            Whose::Base if !self.is_god(agent) => {
                return Err(BuildError::NotAllowed("change the base permissions of"));
            }
            Whose::Base => asked.base.set(bits, on),
            Whose::Owner if self.is_god(agent) => asked.owner.set(bits, on),
            Whose::Owner => asked.owner.set(bits & LOCKABLE, on),
            Whose::Group => asked.group.set(bits, on),
            Whose::Everyone => asked.everyone.set(bits, on),
            Whose::NextOwner => asked.next_owner.set(bits, on),
        }
        let owner = asked.owner & (asked.base | Mask::MOVE);
        // A lock does not make the owner forget what they have shared.
        let unlocked = Permissions { owner: owner | LOCKABLE, ..asked };
        Ok(Permissions { owner, ..narrowed(unlocked, asked) })
    }
}

fn is_deeded(object: &Object) -> bool {
    object.root().group.non_nil().is_some_and(|group| group.0 == object.root().owner.0)
}

/// Objects may be linked if they have one owner, and the whole can be either copied or given away.
pub(in crate::scene) fn may_be_one(object: &Object) -> Result<(), BuildError> {
    let prims = object.prims();
    if prims.iter().any(|prim| prim.owner != object.root().owner) {
        return Err(BuildError::Invalid("Only objects with the same owner can be linked."));
    }
    let all_allow = |right| prims.iter().all(|prim| prim.permissions.owner.contains(right));
    let cause =
        "An object that cannot be copied cannot be linked to one that cannot be given away.";
    let allowed = all_allow(Mask::COPY) || all_allow(Mask::TRANSFER);
    allowed.then_some(()).ok_or(BuildError::Invalid(cause))
}

/// Gives an object and its contents to another, with no change of permissions. It is off sale.
pub(in crate::scene) fn set_owner(object: &mut Object, owner: AgentId) {
    for prim in object.prims_mut() {
        prim.last_owner = std::mem::replace(&mut prim.owner, owner);
        prim.sale.iter_mut().for_each(|sale| sale.kind = 0);
        prim.inventory_serial = prim.inventory_serial.wrapping_add(1);
        for item in &mut prim.inventory {
            item.last_owner = std::mem::replace(&mut item.owner, owner);
            (item.owner_changed, item.granter, item.granted) = (true, AgentId::NIL, 0);
        }
    }
}

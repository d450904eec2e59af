//! Who may take, buy or return an object, and what becomes of its permissions on the way.

use super::masks::{FOLDED, FOLDING_SHIFT, for_next_owner, for_next_owner_of_object};
use crate::scene::Scene;
use region_format::{AgentId, AssetType, InventoryType, Object};
use region_format::{PermissionMask as Mask, Permissions, Prim, TaskItem};

/// A way for an object, or a copy of it, to reach an inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taking {
    Take,
    Copy,
    GodsCopy,
    Delete,
    Return,
}

/// What is sold, by the viewer's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ware {
    Original = 1,
    Copy = 2,
    Contents = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoSale {
    #[error("That object is not for sale on those terms.")]
    OtherTerms,
    #[error("This world has no money, so only what costs nothing can be bought.")]
    Priced,
    #[error("Its owner does not have permission to sell that.")]
    NotTheirsToSell,
}

impl Scene {
    pub fn may_take(&self, agent: AgentId, object: &Object, how: Taking) -> bool {
        let slot = self.objects.slot_of_id(object.id());
        if slot.is_some_and(|slot| self.objects.wearing(slot).is_some() || self.is_leaving(slot)) {
            return false;
        }
        let rights = self.object_rights(agent, object);
        let may_have = object.root().owner == agent || rights.transferable;
        match how {
            Taking::Take => rights.acts_as_owner && may_have,
            Taking::Copy => rights.may_copy,
            Taking::GodsCopy => self.is_god(agent),
            Taking::Delete | Taking::Return => rights.acts_as_owner || rights.may_return,
        }
    }
}

/// What a buyer gets who was shown these terms.
pub fn sale_of(object: &Object, kind: u8, price: i32) -> Result<Ware, NoSale> {
    let sale = object.root().sale.as_ref().filter(|it| (it.kind, it.price) == (kind, price));
    let mut wares = [Ware::Original, Ware::Copy, Ware::Contents].into_iter();
    let ware = sale.and(wares.find(|ware| *ware as u8 == kind)).ok_or(NoSale::OtherTerms)?;
    if price != 0 {
        return Err(NoSale::Priced);
    }
    let whole = folded_permissions(object.prims().iter()).owner;
    let is_theirs = match ware {
        Ware::Original => whole.contains(Mask::TRANSFER),
        Ware::Copy => whole.contains(Mask::TRANSFER | Mask::COPY),
        Ware::Contents => {
            let mut items = object.root().inventory.iter();
            items.all(|item| item.permissions.owner.contains(Mask::TRANSFER))
        }
    };
    is_theirs.then_some(ware).ok_or(NoSale::NotTheirsToSell)
}

/// Whose inventory an object goes back to. A group has none, so it is the one who deeded it.
pub fn returnee(object: &Object) -> AgentId {
    let root = object.root();
    if root.group.non_nil().is_some_and(|it| it.0 == root.owner.0) {
        root.last_owner
    } else {
        root.owner
    }
}

/// The permissions of an item that holds these prims: the least that they and their contents allow.
pub fn folded_permissions<'a>(prims: impl Iterator<Item = &'a Prim>) -> Permissions {
    let all = Mask::FULL | Mask::EXPORT;
    let mut least =
        Permissions { base: all, owner: all, group: all, everyone: all, next_owner: all };
    let mut inside = all;
    for prim in prims {
        let masks = prim.permissions;
        least.base &= masks.base | Mask::MOVE;
        // A lock takes these two from the owner's mask, and is no limit on an item.
        least.owner &= masks.base & (masks.owner | Mask::MODIFY) | Mask::MOVE;
        least.group &= masks.group;
        least.everyone &= masks.everyone;
        least.next_owner &= masks.next_owner | Mask::MOVE;
        for item in prim.inventory.iter().filter(|it| it.inventory_type != InventoryType::LANDMARK)
        {
            least.owner &= item.permissions.owner | Mask::MOVE | Mask::MODIFY;
            inside &= for_next_owner(item.permissions).owner;
        }
    }
    // With no bit set, it would read as never having been folded.
    let inside = if inside.contains(Mask::COPY) { inside } else { inside | Mask::TRANSFER };
    let folded = Mask::from_bits_retain(inside.bits() >> FOLDING_SHIFT) & FOLDED;
    Permissions { base: least.base | folded, owner: least.owner | folded, ..least }
}

/// Gives what is not yet `to`'s the next owner's permissions, and takes it off sale.
pub fn changes_hands(object: &mut Object, to: AgentId) {
    for prim in object.prims_mut().iter_mut().filter(|prim| prim.owner != to) {
        let unlocked = Permissions { owner: prim.permissions.base, ..prim.permissions };
        prim.permissions = for_next_owner(unlocked);
        (prim.last_owner, prim.owner, prim.sale) = (prim.owner, to, None);
        prim.inventory.iter_mut().for_each(|item| item_changes_hands(item, to));
        prim.inventory_serial = prim.inventory_serial.wrapping_add(1);
    }
}

pub fn item_changes_hands(item: &mut TaskItem, to: AgentId) {
    if item.owner != to {
        item.permissions = match item.asset_type {
            AssetType::OBJECT => for_next_owner_of_object(item.permissions),
            _ => for_next_owner(item.permissions),
        };
        (item.last_owner, item.owner, item.owner_changed) = (item.owner, to, true);
        (item.granter, item.granted) = (AgentId::NIL, 0);
    }
}

/// For an object that was alone in an item, whose permissions have followed every change of hands
/// and every edit since. `overwrites` says that there has been one.
pub fn take_on_permissions(
    object: &mut Object,
    owner: AgentId,
    item: Permissions,
    overwrites: bool,
) {
    let before: Vec<_> = object.prims().iter().map(|it| (it.owner, it.permissions)).collect();
    let allowed = item.base | Mask::MOVE;
    let withheld = withheld(std::slice::from_ref(object), owner, item);
    changes_hands(object, owner);
    for (prim, (last_owner, own)) in object.prims_mut().iter_mut().zip(before) {
        // An item has the least of its prims' rights, which must not cost their owner the others.
        let base = if last_owner == owner { own.base - withheld } else { own.base & allowed };
        let shared = if overwrites || last_owner != owner { item } else { own };
        prim.permissions = Permissions {
            base,
            owner: if last_owner == owner { own.owner & base } else { base },
            group: shared.group & base,
            everyone: shared.everyone & base,
            next_owner: shared.next_owner & base,
        };
    }
}

/// For objects that shared an item. Each keeps its own permissions, less what a giver kept back.
pub fn share_out_permissions(objects: &mut [Object], owner: AgentId, item: Permissions) {
    let withheld = withheld(objects, owner, item);
    for object in objects {
        changes_hands(object, owner);
        for prim in object.prims_mut() {
            let Permissions { base, owner, group, everyone, next_owner } = &mut prim.permissions;
            for mask in [base, owner, group, everyone, next_owner] {
                *mask -= withheld;
            }
        }
    }
}

/// The rights that these objects would give `owner` over their item, and that it lacks.
fn withheld(objects: &[Object], owner: AgentId, item: Permissions) -> Mask {
    let prims = || objects.iter().flat_map(Object::prims);
    let mut due = folded_permissions(prims());
    if prims().any(|prim| prim.owner != owner) {
        due = for_next_owner_of_object(due);
    }
    (due.owner - item.base) & (Mask::COPY | Mask::MODIFY | Mask::TRANSFER)
}

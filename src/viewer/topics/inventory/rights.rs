//! An item's permissions, applied to the item.

use crate::scene::{for_next_owner, for_next_owner_of_object, narrowed};
use crate::services::{Item, Refusal};
use crate::viewer::{Handled, unix_time};
use region_format::{AgentId, AssetType, FolderId, GroupId, ItemId, PermissionMask, Permissions};

/// Refuses unless the item's owner has this one right.
pub fn require(item: &Item, right: PermissionMask) -> Handled {
    let verb = match right {
        _ if item.allows(right) => return Ok(()),
        PermissionMask::COPY => "copy",
        PermissionMask::TRANSFER => "give away",
        _ => "change",
    };
    Err(Refusal(format!("You do not have permission to {verb} {}.", item.name)))
}

/// Gives the item as much of what its owner asks for as they may give.
pub fn share(item: &mut Item, group: u32, everyone: u32, mut next_owner: u32) {
    // Viewers show these as free whatever their masks say.
    if item.is_link() || matches!(item.asset_type, AssetType::LANDMARK | AssetType::CALLING_CARD) {
        next_owner = PermissionMask::FULL.bits();
    }
    item.permissions = share_masks(item.permissions, [group, everyone, next_owner]);
}

/// `asked` is for the group, everyone and the next owner.
pub fn share_masks(current: Permissions, asked: [u32; 3]) -> Permissions {
    let [group, everyone, next_owner] = asked.map(PermissionMask::from_bits_retain);
    narrowed(current, Permissions { group, everyone, next_owner, ..current })
}

/// A new item like this one. Whether it may be copied is not checked.
pub fn copy_of(item: &Item, owner: AgentId, folder: FolderId) -> Item {
    let mut copy =
        Item { id: ItemId::random(), owner, folder, created: unix_time(), ..item.clone() };
    if item.asset_type == AssetType::GESTURE {
        copy.flags &= !Item::ACTIVE_GESTURE;
    }
    copy
}

/// The new item that `to` gets when this one changes hands. Whether it may is not checked.
pub fn handed_over(item: &Item, to: AgentId, folder: FolderId) -> Item {
    let mut new = Item { group: GroupId::NIL, sale_type: 0, ..copy_of(item, to, folder) };
    if item.asset_type == AssetType::OBJECT {
        new.permissions = for_next_owner_of_object(item.permissions);
        new.flags |= Item::SLAM_PERMISSIONS;
    } else {
        new.permissions = for_next_owner(item.permissions);
    }
    new
}

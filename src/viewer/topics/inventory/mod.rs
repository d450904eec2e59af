//! A person's folders and items, and the library.

mod tell;

pub use tell::{tell_changed, tell_created, tell_removed};

use crate::scene::{for_next_owner, for_next_owner_of_object};
use crate::services::Item;
use region_format::{AgentId, AssetType, FolderId, GroupId, ItemId};

/// The new item that `to` gets when this one changes hands. Whether it may is not checked.
pub fn handed_over(item: &Item, to: AgentId, folder: FolderId) -> Item {
    let (permissions, flags) = match item.asset_type {
        AssetType::OBJECT => {
            (for_next_owner_of_object(item.permissions), item.flags | Item::SLAM_PERMISSIONS)
        }
        AssetType::GESTURE => {
            (for_next_owner(item.permissions), item.flags & !Item::ACTIVE_GESTURE)
        }
        _ => (for_next_owner(item.permissions), item.flags),
    };
    let (id, group, created) = (ItemId::random(), GroupId::NIL, crate::viewer::unix_time());
    Item { id, owner: to, folder, group, permissions, flags, sale_type: 0, created, ..item.clone() }
}

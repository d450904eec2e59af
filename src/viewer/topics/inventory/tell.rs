//! Tells a viewer what has changed in its inventory. It raises its own count of a folder's version
//! for each of these messages, so each should follow a change that was stored.

use crate::protocol::messages::*;
use crate::services::{Folder, Item};
use crate::viewer::Region;
use region_format::{AgentId, ItemId};
use uuid::Uuid;

/// These many fit a datagram, whatever their names.
pub(super) const FOLDERS_PER_MESSAGE: usize = 4;
const IDS_PER_MESSAGE: usize = 64;

/// Four messages spell an item with the same fields. Viewers do not check the checksum.
macro_rules! item_block {
    ($module:ident::$block:ident, $item:expr $(, $field:ident: $value:expr)*) => {{
        let item: &Item = $item;
        $module::$block {
            item_id: item.id,
            folder_id: item.folder,
            creator_id: item.creator,
            owner_id: item.owner,
            group_id: item.group,
            base_mask: item.permissions.base.bits(),
            owner_mask: item.permissions.owner.bits(),
            group_mask: item.permissions.group.bits(),
            everyone_mask: item.permissions.everyone.bits(),
            next_owner_mask: item.permissions.next_owner.bits(),
            group_owned: false,
            asset_id: item.asset,
            r#type: item.asset_type.0,
            inv_type: item.inventory_type.0,
            flags: item.flags,
            sale_type: item.sale_type,
            sale_price: item.sale_price,
            name: item.name.clone(),
            description: item.description.clone(),
            creation_date: item.created.cast_signed(),
            crc: 0,
            $($field: $value,)*
        }
    }};
}

macro_rules! folder_block {
    ($module:ident, $folder:expr) => {{
        let folder: &Folder = $folder;
        $module::FolderData {
            folder_id: folder.id,
            parent_id: folder.parent.unwrap_or_default(),
            r#type: i8::try_from(folder.kind.0).unwrap_or(-1),
            name: folder.name.clone(),
        }
    }};
}

pub(super) use {folder_block, item_block};

/// Tells its owner of a new item. `callback_id` is that of their request, or 0.
pub fn tell_created(region: &mut Region, item: &Item, callback_id: u32) {
    let block =
        item_block!(update_create_inventory_item::InventoryData, item, callback_id: callback_id);
    let agent_data = update_create_inventory_item::AgentData {
        agent_id: item.owner,
        sim_approved: true,
        transaction_id: Uuid::nil(),
    };
    let message = UpdateCreateInventoryItem { agent_data, inventory_data: vec![block] };
    region.viewers.send(item.owner, &message);
}

/// Tells of folders and items that are new or different. Parents go before their children.
pub fn tell_changed(region: &mut Region, agent: AgentId, folders: &[Folder], items: &[Item]) {
    let mut send = |folder_data, item_data| {
        let agent_data =
            bulk_update_inventory::AgentData { agent_id: agent, transaction_id: Uuid::nil() };
        region.viewers.send(agent, &BulkUpdateInventory { agent_data, folder_data, item_data });
    };
    for some in folders.chunks(FOLDERS_PER_MESSAGE) {
        send(some.iter().map(|one| folder_block!(bulk_update_inventory, one)).collect(), vec![]);
    }
    for item in items {
        send(vec![], vec![item_block!(bulk_update_inventory::ItemData, item, callback_id: 0)]);
    }
}

/// Any of them that is worn comes off, or its object would be in two places.
pub fn tell_removed(region: &mut Region, agent: AgentId, items: &[ItemId]) {
    // They may have reached across a border for it, or have moved on since they asked.
    let root = region.simulator.sessions.root_of(agent);
    if let Some(root) = root.filter(|root| root.region.info.id != region.local.info.id) {
        let items = items.to_vec();
        return root.region.mailbox.notify(move |region| tell_removed(region, agent, &items));
    }
    crate::viewer::topics::attachments::take_off(region, agent, items);
    for some in items.chunks(IDS_PER_MESSAGE) {
        let mut message = RemoveInventoryItem::default();
        message.agent_data.agent_id = agent;
        let block = |id: &ItemId| remove_inventory_item::InventoryData { item_id: *id };
        message.inventory_data = some.iter().map(block).collect();
        region.viewers.send(agent, &message);
    }
}

//! Folders and items as ROBUST writes and reads them.

use crate::protocol::xml::Element;
use crate::services::robust::record::{Form, Record};
use crate::services::{Folder, FolderType, Item};
use region_format::{AgentId, AssetType, FolderId, InventoryType, PermissionMask, Permissions};

/// The type that old grids give the root.
const OLD_ROOT: FolderType = FolderType(9);

/// With its owner.
pub fn folder(record: &Element) -> (AgentId, Folder) {
    let parent = record.id::<FolderId>("ParentID").non_nil();
    let kind = FolderType(record.number("Type"));
    let kind = if parent.is_none() && kind == OLD_ROOT { FolderType::ROOT } else { kind };
    let (name, version) = (record.text("Name").into(), record.number("Version"));
    (record.id("Owner"), Folder { id: record.id("ID"), parent, name, kind, version })
}

pub fn folder_form(method: &'static str, owner: AgentId, folder: &Folder) -> Form {
    Form::new(method)
        .with("ParentID", folder.parent.unwrap_or_default())
        .with("Type", folder.kind.0)
        .with("Version", folder.version as u16)
        .with("Name", &folder.name)
        .with("Owner", owner)
        .with("ID", folder.id)
}

pub fn item(record: &Element) -> Item {
    let mask = |name| PermissionMask::from_bits_retain(record.bits(name));
    Item {
        id: record.id("ID"),
        owner: record.id("Owner"),
        folder: record.id("Folder"),
        asset: record.id("AssetID"),
        asset_type: AssetType(record.bits("AssetType") as i8),
        inventory_type: InventoryType(record.bits("InvType") as i8),
        name: record.text("Name").into(),
        description: record.text("Description").into(),
        creator: record.id("CreatorId"),
        creator_data: record.text("CreatorData").into(),
        group: record.id("GroupID"),
        permissions: Permissions {
            base: mask("BasePermissions"),
            owner: mask("CurrentPermissions"),
            group: mask("GroupPermissions"),
            everyone: mask("EveryOnePermissions"),
            next_owner: mask("NextPermissions"),
        },
        flags: record.bits("Flags"),
        sale_type: record.number("SaleType"),
        sale_price: record.number("SalePrice"),
        created: record.bits("CreationDate"),
    }
}

pub fn item_form(method: &'static str, item: &Item) -> Form {
    // The grid writes these to unsigned columns through a signed number.
    let mask = |mask: PermissionMask| mask.bits() & i32::MAX as u32;
    Form::new(method)
        .with("AssetID", item.asset)
        .with("AssetType", item.asset_type.0)
        .with("Name", &item.name)
        .with("Owner", item.owner)
        .with("ID", item.id)
        .with("InvType", item.inventory_type.0)
        .with("Folder", item.folder)
        .with("CreatorId", item.creator)
        .with("CreatorData", &item.creator_data)
        .with("Description", &item.description)
        .with("NextPermissions", mask(item.permissions.next_owner))
        .with("CurrentPermissions", mask(item.permissions.owner))
        .with("BasePermissions", mask(item.permissions.base))
        .with("EveryOnePermissions", mask(item.permissions.everyone))
        .with("GroupPermissions", mask(item.permissions.group))
        .with("GroupID", item.group)
        .with("GroupOwned", false)
        .with("SalePrice", item.sale_price)
        .with("SaleType", item.sale_type)
        .with("Flags", item.flags)
        .with("CreationDate", item.created as i32)
}

//! An item's file in an inventory archive.

use super::value::{Value, record};
use super::{Dialect, Element, Notes, Writer, XmlError, with_root};
use crate::iar::Item;

/// Marks a creator who is given by name.
const BY_NAME: &str = "ospa:n=";

pub fn write_inventory_item(item: &Item) -> String {
    let mut out = Writer::new(Dialect::Item);
    out.field("InventoryItem", item);
    out.finish()
}

pub fn inventory_item(xml: &[u8], notes: &mut Notes<'_>) -> Result<Item, XmlError> {
    with_root(xml, "InventoryItem", |root| {
        let mut item = Item::default();
        item.read(root, notes);
        for creator in ["CreatorUUID", "CreatorID"].into_iter().filter_map(|name| root.child(name))
        {
            read_creator(&mut item, creator, notes);
        }
        item
    })
}

fn read_creator(item: &mut Item, from: Element<'_>, notes: &mut Notes<'_>) {
    match from.text().trim().strip_prefix(BY_NAME) {
        Some(name) => item.creator_name = Some(name.to_owned()),
        None => item.fields.creator.read(from, notes),
    }
}

record!(Item, |item| {
    "Name" => item.fields.name,
    "ID" => item.fields.id,
    "InvType" => item.fields.inventory_type.0,
    "CreationDate" => item.fields.creation_date,
    "Description" => item.fields.description,
    "AssetType" => item.fields.asset_type.0,
    "AssetID" => item.fields.asset,
    "SaleType" => item.sale_type,
    "SalePrice" => item.sale_price,
    "BasePermissions" => item.fields.permissions.base,
    "CurrentPermissions" => item.fields.permissions.owner,
    "EveryOnePermissions" => item.fields.permissions.everyone,
    "NextPermissions" => item.fields.permissions.next_owner,
    "Flags" => item.fields.flags,
    "CreatorData" => item.fields.creator_data => if_set,
}
// The owner and the group are those of another grid.
unknown |_| (),
rest |out| {
    if let Some(name) = &item.creator_name {
        out.escaped("CreatorUUID", &format!("{BY_NAME}{name}"));
    } else {
        out.field("CreatorUUID", &item.fields.creator);
    }
    out.field("Owner", &item.fields.owner);
});

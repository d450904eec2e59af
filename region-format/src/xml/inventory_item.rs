//! An item's file in an inventory archive.

use super::value::{Value, record};
use super::{Element, Notes, XmlError, with_root};
use crate::iar::Item;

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
    match from.text().trim().strip_prefix("ospa:n=") {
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
    "CreatorData" => item.fields.creator_data,
}
// The owner and the group are those of another grid.
unknown |_| ());

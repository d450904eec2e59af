//! People's folders and items, under the ids that outfits and links know them by.

use super::folders;
use super::people::People;
use super::report::Report;
use super::row::Row;
use super::source::{Source, Store, Table};
use crate::services::embedded::Founding;
use crate::services::{Folder, FolderType, Item, MAX_LABEL_BYTES, first_outfit};
use anyhow::{Result, ensure};
use region_format::{AgentId, AssetType, FolderId, InventoryType, Permissions};
use std::collections::HashMap;

pub const STORE: Store = Store("InventoryService");
// The second names are SQLite's before version 0.7.
const FOLDER_ID: &str = "folderid|uuid";
const ITEM_ID: &str = "inventoryid|uuid";
const FOLDERS: Table = STORE.table("inventoryfolders", FOLDER_ID);
const ITEMS: Table = STORE.table("inventoryitems", ITEM_ID);
const ITEMS_AT_ONCE: usize = 10_000;

pub fn carry(source: &mut Source, world: &Founding, people: &People) -> Result<()> {
    let (mut stored, mut owners) = (HashMap::<AgentId, Vec<Folder>>::new(), HashMap::new());
    let count = source.each(FOLDERS, |row, report| {
        let (owner, folder) = (people.named(row, "agentid")?, folder(row, report)?);
        ensure!(!owners.contains_key(&folder.id), "another folder has its id");
        owners.insert(folder.id, owner);
        stored.entry(owner).or_default().push(folder);
        Ok(())
    })?;
    source.report.carry("inventory folders", count);

    let (mut lost_and_found, mut items) = (HashMap::new(), Vec::new());
    for owner in people.all().map(|account| account.id) {
        let own = stored.remove(&owner).unwrap_or_default();
        let (is_new, tree) = (own.is_empty(), folders::mend(own));
        for id in &tree.strays {
            let warning = "it had no place in its owner's tree, and is in Lost And Found";
            source.report.warnings.add(format_args!("inventoryfolders \"{id}\": {warning}"));
        }
        world.add_folders(owner, &tree.folders)?;
        if is_new {
            items.extend(first_outfit(owner, &tree.folders));
        }
        lost_and_found.insert(owner, tree.lost_and_found);
    }

    let count = source.each(ITEMS, |row, report| {
        let mut item = item(row, report)?;
        // OpenSimulator lists an item by its folder alone.
        if let Some(owner) = owners.get(&item.folder) {
            item.owner = *owner;
        } else {
            item.owner = people.named(row, "avatarid")?;
            item.folder = lost_and_found[&item.owner];
            let warning = "its folder is missing, and it is in Lost And Found";
            report.warnings.add(format_args!("inventoryitems \"{}\": {warning}", item.id));
        }
        items.push(item);
        if items.len() >= ITEMS_AT_ONCE {
            world.add_items(&std::mem::take(&mut items))?;
        }
        Ok(())
    })?;
    source.report.carry("inventory items", count);
    Ok(world.add_items(&items)?)
}

fn folder(row: &Row, report: &mut Report) -> Result<Folder> {
    Ok(Folder {
        id: row.id(FOLDER_ID)?,
        parent: row.get::<FolderId>("parentfolderid|parentid").non_nil(),
        name: label(row, "foldername|name", report),
        kind: row.optional("type").map_or(FolderType::PLAIN, FolderType),
        // One more, so that no viewer trusts its cache of a folder that was mended.
        version: row.get::<i32>("version").clamp(0, i32::MAX - 1) + 1,
    })
}

fn item(row: &Row, report: &mut Report) -> Result<Item> {
    let (creator, creator_data) = row.creator("creatorid|creatorsid");
    Ok(Item {
        id: row.id(ITEM_ID)?,
        owner: AgentId::NIL,
        folder: row.get("parentfolderid"),
        asset: row.get("assetid"),
        asset_type: AssetType(row.get("assettype")),
        inventory_type: InventoryType(row.get("invtype")),
        name: label(row, "inventoryname", report),
        description: label(row, "inventorydescription", report),
        creator,
        creator_data,
        group: row.get("groupid"),
        permissions: Permissions {
            base: row.get("inventorybasepermissions"),
            owner: row.get("inventorycurrentpermissions"),
            group: row.get("inventorygrouppermissions"),
            everyone: row.get("inventoryeveryonepermissions"),
            next_owner: row.get("inventorynextpermissions"),
        },
        flags: row.get("flags"),
        sale_type: row.get("saletype"),
        sale_price: row.get("saleprice"),
        created: row.get("creationdate"),
    })
}

fn label(row: &Row, column: &str, report: &mut Report) -> String {
    let mut text: String = row.get(column);
    if text.len() > MAX_LABEL_BYTES {
        text.truncate(text.floor_char_boundary(MAX_LABEL_BYTES));
        let id: String = row.get("inventoryid|folderid|uuid");
        let warning = format!("a name or description is cut to {MAX_LABEL_BYTES} bytes");
        report.warnings.add(format_args!("inventory {id:?}: {warning}"));
    }
    text
}

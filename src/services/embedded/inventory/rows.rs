//! Folders and items as rows.

use crate::services::{Folder, FolderType, Item};
use region_format::{AgentId, AssetId, AssetType, FolderId, GroupId, InventoryType, ItemId};
use region_format::{PermissionMask, Permissions};
use rusqlite::{Connection, Params, Result, params};
use uuid::Uuid;

pub fn folders(sql: &Connection, clause: &'static str, values: impl Params) -> Result<Vec<Folder>> {
    let mut query = sql
        .prepare_cached(&format!("SELECT id, parent, name, kind, version FROM folders {clause}"))?;
    let rows = query.query_map(values, |row| {
        Ok(Folder {
            id: FolderId(row.get(0)?),
            parent: row.get::<_, Option<Uuid>>(1)?.map(FolderId),
            name: row.get(2)?,
            kind: FolderType(row.get(3)?),
            version: row.get(4)?,
        })
    });
    rows?.collect()
}

pub fn folder(sql: &Connection, owner: AgentId, id: FolderId) -> Result<Option<Folder>> {
    Ok(folders(sql, "WHERE owner = ? AND id = ?", [owner.0, id.0])?.pop())
}

pub fn root(sql: &Connection, owner: AgentId) -> Result<Option<Folder>> {
    Ok(folders(sql, "WHERE owner = ? AND parent IS NULL", [owner.0])?.pop())
}

pub fn children(sql: &Connection, owner: AgentId, parent: FolderId) -> Result<Vec<Folder>> {
    folders(sql, "WHERE owner = ? AND parent = ?", [owner.0, parent.0])
}

pub fn child_of_kind(
    sql: &Connection,
    owner: AgentId,
    parent: FolderId,
    kind: FolderType,
) -> Result<Option<Folder>> {
    let clause = "WHERE owner = ? AND parent = ? AND kind = ?";
    Ok(folders(sql, clause, params![owner.0, parent.0, kind.0])?.pop())
}

pub fn insert_folder(sql: &Connection, owner: AgentId, folder: &Folder) -> Result<()> {
    let Folder { id, parent, name, kind, version } = folder;
    sql.prepare_cached(
        "INSERT INTO folders (id, owner, parent, name, kind, version) VALUES (?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![id.0, owner.0, parent.map(Uuid::from), name, kind.0, version])
    .map(drop)
}

const ITEM_COLUMNS: &str = "id, owner, folder, asset, asset_type, inventory_type, name, \
    description, creator, creator_data, group_id, base_mask, owner_mask, group_mask, \
    everyone_mask, next_owner_mask, flags, sale_type, sale_price, created";

pub fn items(sql: &Connection, clause: &'static str, values: impl Params) -> Result<Vec<Item>> {
    let mut query = sql.prepare_cached(&format!("SELECT {ITEM_COLUMNS} FROM items {clause}"))?;
    let rows = query.query_map(values, |row| {
        let mask = |column: usize| row.get(column).map(PermissionMask::from_bits_retain);
        Ok(Item {
            id: ItemId(row.get(0)?),
            owner: AgentId(row.get(1)?),
            folder: FolderId(row.get(2)?),
            asset: AssetId(row.get(3)?),
            asset_type: AssetType(row.get(4)?),
            inventory_type: InventoryType(row.get(5)?),
            name: row.get(6)?,
            description: row.get(7)?,
            creator: AgentId(row.get(8)?),
            creator_data: row.get(9)?,
            group: GroupId(row.get(10)?),
            permissions: Permissions {
                base: mask(11)?,
                owner: mask(12)?,
                group: mask(13)?,
                everyone: mask(14)?,
                next_owner: mask(15)?,
            },
            flags: row.get(16)?,
            sale_type: row.get(17)?,
            sale_price: row.get(18)?,
            created: row.get(19)?,
        })
    });
    rows?.collect()
}

pub fn item(sql: &Connection, owner: AgentId, id: ItemId) -> Result<Option<Item>> {
    Ok(items(sql, "WHERE owner = ? AND id = ?", [owner.0, id.0])?.pop())
}

/// Adds the item, or replaces the one that has its id.
pub fn put_item(sql: &Connection, owner: AgentId, item: &Item) -> Result<()> {
    let Permissions { base, owner: own, group, everyone, next_owner } = item.permissions;
    sql.prepare_cached(&format!(
        "REPLACE INTO items ({ITEM_COLUMNS})
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    ))?
    .execute(params![
        item.id.0,
        owner.0,
        item.folder.0,
        item.asset.0,
        item.asset_type.0,
        item.inventory_type.0,
        item.name,
        item.description,
        item.creator.0,
        item.creator_data,
        item.group.0,
        base.bits(),
        own.bits(),
        group.bits(),
        everyone.bits(),
        next_owner.bits(),
        item.flags,
        item.sale_type,
        item.sale_price,
        item.created,
    ])
    .map(drop)
}

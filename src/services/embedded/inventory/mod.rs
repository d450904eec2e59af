//! Inventories in SQLite.

mod edit;
pub mod rows;

use super::Store;
use crate::services::{Change, Contents, Folder, FolderType, Inventory, Item};
use crate::services::{ServiceResult, first_outfit, no_such_folder};
use edit::Editor;
use region_format::{AgentId, FolderId, ItemId};
use rusqlite::Connection;
use std::collections::HashSet;

impl Inventory for Store {
    fn skeleton(&self, owner: AgentId) -> ServiceResult<Vec<Folder>> {
        self.database.read(|sql| rows::folders(sql, "WHERE owner = ? ORDER BY rowid", [owner.0]))
    }

    fn folder(&self, owner: AgentId, id: FolderId) -> ServiceResult<Option<Folder>> {
        self.database.read(|sql| rows::folder(sql, owner, id))
    }

    fn system_folder(&self, owner: AgentId, kind: FolderType) -> ServiceResult<Folder> {
        let found = self.database.read(|sql| {
            let Some(root) = rows::root(sql, owner)? else { return Ok(None) };
            Ok(rows::child_of_kind(sql, owner, root.id, kind)?.or(Some(root)))
        });
        found?.ok_or_else(no_such_folder)
    }

    fn contents(&self, owner: AgentId, id: FolderId) -> ServiceResult<Option<Contents>> {
        self.database.read(|sql| {
            // The version must be that of the children listed with it.
            let sql = sql.unchecked_transaction()?;
            let Some(folder) = rows::folder(&sql, owner, id)? else { return Ok(None) };
            let folders = rows::children(&sql, owner, id)?;
            let items = rows::items(&sql, "WHERE owner = ? AND folder = ?", [owner.0, id.0])?;
            Ok(Some(Contents { folder, folders, items }))
        })
    }

    fn item(&self, owner: AgentId, id: ItemId) -> ServiceResult<Option<Item>> {
        self.database.read(|sql| rows::item(sql, owner, id))
    }

    fn active_gestures(&self, owner: AgentId) -> ServiceResult<Vec<Item>> {
        let active = "WHERE owner = ? AND asset_type = 21 AND flags & 1";
        self.database.read(|sql| rows::items(sql, active, [owner.0]))
    }

    fn apply(&self, changes: &[(AgentId, Change)]) -> ServiceResult<()> {
        let transaction = self.database.begin()?;
        let mut grown = HashSet::new();
        for (owner, change) in changes {
            Editor { transaction: &transaction, owner: *owner }.make(change)?;
            if matches!(change, Change::AddFolder(_) | Change::AddItem(_)) {
                grown.insert(*owner);
            }
        }
        for owner in grown {
            Editor { transaction: &transaction, owner }.check_size()?;
        }
        transaction.commit()
    }
}

/// A new account's folders, and the outfit that it wears.
pub fn insert_first(sql: &Connection, owner: AgentId) -> rusqlite::Result<()> {
    let folders = Folder::new_skeleton();
    folders.iter().try_for_each(|folder| rows::insert_folder(sql, owner, folder))?;
    first_outfit(owner, &folders).iter().try_for_each(|item| rows::put_item(sql, owner, item))
}

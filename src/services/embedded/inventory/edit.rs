//! Makes one change, and keeps the tree sound and its versions rising.

use super::rows;
use crate::services::embedded::database::Transaction;
use crate::services::inventory::rules::{Tree, check_label, check_new_kind};
use crate::services::{
    Change, Folder, FolderType, Item, MAX_FOLDERS, MAX_ITEMS, ServiceResult, refuse,
};
use crate::services::{no_such_folder, no_such_item};
use region_format::{AgentId, FolderId, ItemId};
use rusqlite::{Params, params};
use uuid::Uuid;

pub struct Editor<'a> {
    pub transaction: &'a Transaction<'a>,
    pub owner: AgentId,
}

impl Editor<'_> {
    pub fn make(&self, change: &Change) -> ServiceResult<()> {
        match change {
            Change::AddFolder(folder) => {
                check_label(&folder.name)?;
                self.check_unused("SELECT 1 FROM folders WHERE id = ?", folder.id.0)?;
                let parent = folder.parent.ok_or_else(no_such_folder)?;
                self.check_place(folder, parent, 1)?;
                self.transaction.run(|sql| rows::insert_folder(sql, self.owner, folder))?;
                self.touch(parent)
            }
            Change::RelabelFolder { id, name, kind } => {
                check_label(name)?;
                let (folder, parent) = self.ordinary(*id)?;
                check_new_kind(&folder, *kind)?;
                let relabel = "UPDATE folders SET name = ?, kind = ? WHERE id = ?";
                self.execute(relabel, params![name, kind.0, id.0])?;
                self.touch(parent)
            }
            Change::MoveFolder { id, to } => {
                let (folder, from) = self.ordinary(*id)?;
                self.check_place(&folder, *to, self.levels(*id)?.len())?;
                self.execute("UPDATE folders SET parent = ? WHERE id = ?", [to.0, id.0])?;
                self.touch_both(from, *to)
            }
            Change::EmptyFolder(id) => {
                if self.folder(*id)?.parent.is_none() {
                    return refuse("The whole inventory cannot be emptied.");
                }
                self.empty(*id)?;
                self.touch(*id)
            }
            Change::RemoveFolder(id) => {
                let (_, parent) = self.ordinary(*id)?;
                self.empty(*id)?;
                self.execute("DELETE FROM folders WHERE id = ?", [id.0])?;
                self.touch(parent)
            }
            Change::AddItem(item) => {
                self.check_unused("SELECT 1 FROM items WHERE id = ?", item.id.0)?;
                self.put(item, item.folder)
            }
            Change::UpdateItem(item) => self.put(item, self.item(item.id)?.folder),
            Change::RemoveItem(id) => {
                self.touch(self.item(*id)?.folder)?;
                self.execute("DELETE FROM items WHERE id = ?", [id.0]).map(drop)
            }
        }
    }

    pub fn check_size(&self) -> ServiceResult<()> {
        for (table, limit) in [("folders", MAX_FOLDERS), ("items", MAX_ITEMS)] {
            let count: u32 = self.transaction.run(|sql| {
                sql.prepare_cached(&format!("SELECT count(*) FROM {table} WHERE owner = ?"))?
                    .query_row([self.owner.0], |row| row.get(0))
            })?;
            if count as usize > limit {
                return refuse(format!("An inventory holds at most {limit} {table}."));
            }
        }
        Ok(())
    }

    fn put(&self, item: &Item, from: FolderId) -> ServiceResult<()> {
        check_label(&item.name)?;
        check_label(&item.description)?;
        self.touch_both(from, item.folder)?;
        self.transaction.run(|sql| rows::put_item(sql, self.owner, item))
    }

    fn item(&self, id: ItemId) -> ServiceResult<Item> {
        self.transaction.run(|sql| rows::item(sql, self.owner, id))?.ok_or_else(no_such_item)
    }

    fn check_unused(&self, query: &str, id: Uuid) -> ServiceResult<()> {
        if id.is_nil() || self.transaction.run(|sql| sql.prepare_cached(query)?.exists([id]))? {
            return refuse("That id is in use.");
        }
        Ok(())
    }

    /// The folder, then its children, then theirs.
    fn levels(&self, top: FolderId) -> ServiceResult<Vec<Vec<FolderId>>> {
        let (mut levels, mut level) = (Vec::new(), vec![top]);
        while !level.is_empty() {
            let mut next = Vec::new();
            for id in &level {
                let children = self.transaction.run(|sql| rows::children(sql, self.owner, *id))?;
                next.extend(children.iter().map(|child| child.id));
            }
            levels.push(std::mem::replace(&mut level, next));
        }
        Ok(levels)
    }

    fn empty(&self, top: FolderId) -> ServiceResult<()> {
        for id in self.levels(top)?.into_iter().flatten() {
            let within = [self.owner.0, id.0];
            self.execute("DELETE FROM items WHERE owner = ? AND folder = ?", within)?;
            self.execute("DELETE FROM folders WHERE owner = ? AND parent = ?", within)?;
        }
        Ok(())
    }

    /// Raises a folder's version. Refuses if it is not the owner's.
    fn touch(&self, id: FolderId) -> ServiceResult<()> {
        let raise =
            "UPDATE folders SET version = version % 2147483647 + 1 WHERE owner = ? AND id = ?";
        if self.execute(raise, [self.owner.0, id.0])? == 0 { Err(no_such_folder()) } else { Ok(()) }
    }

    fn touch_both(&self, from: FolderId, to: FolderId) -> ServiceResult<()> {
        self.touch(from)?;
        if from == to { Ok(()) } else { self.touch(to) }
    }

    fn execute(&self, statement: &str, values: impl Params) -> ServiceResult<usize> {
        self.transaction.run(|sql| sql.prepare_cached(statement)?.execute(values))
    }
}

impl Tree for Editor<'_> {
    fn folder(&self, id: FolderId) -> ServiceResult<Folder> {
        self.transaction.run(|sql| rows::folder(sql, self.owner, id))?.ok_or_else(no_such_folder)
    }

    fn has_child_of_kind(&self, parent: FolderId, kind: FolderType) -> ServiceResult<bool> {
        Ok(self
            .transaction
            .run(|sql| rows::child_of_kind(sql, self.owner, parent, kind))?
            .is_some())
    }
}

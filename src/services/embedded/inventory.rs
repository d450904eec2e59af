//! Inventory folders in SQLite.

use super::Store;
use crate::services::{Folder, FolderType, Inventory, ServiceResult};
use region_format::{AgentId, FolderId};
use rusqlite::{Connection, Row, params};
use uuid::Uuid;

impl Inventory for Store {
    fn skeleton(&self, owner: AgentId) -> ServiceResult<Vec<Folder>> {
        self.database.read(|sql| {
            sql.prepare_cached("SELECT * FROM folders WHERE owner = ? ORDER BY rowid")?
                .query_map([owner.0], folder)?
                .collect()
        })
    }
}

fn folder(row: &Row) -> rusqlite::Result<Folder> {
    Ok(Folder {
        id: FolderId(row.get("id")?),
        parent: row.get::<_, Option<Uuid>>("parent")?.map(FolderId),
        name: row.get("name")?,
        kind: FolderType(row.get("kind")?),
        version: row.get("version")?,
    })
}

pub fn insert_skeleton(sql: &Connection, owner: AgentId) -> rusqlite::Result<()> {
    let mut insert = sql.prepare_cached(
        "INSERT INTO folders (id, owner, parent, name, kind, version) VALUES (?, ?, ?, ?, ?, ?)",
    )?;
    for Folder { id, parent, name, kind, version } in Folder::new_skeleton() {
        insert.execute(params![id.0, owner.0, parent.map(Uuid::from), name, kind.0, version])?;
    }
    Ok(())
}

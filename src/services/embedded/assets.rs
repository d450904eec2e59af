//! Assets in SQLite, their data stored once under its SHA-256.

use super::database::{Database, Transaction};
use crate::services::{AssetBatch, Assets, ServiceResult};
use region_format::{AgentId, Asset, AssetId, AssetType};
use rusqlite::{Connection, OptionalExtension, params};
use sha2::{Digest, Sha256};
use std::sync::Arc;

#[derive(Clone)]
pub struct AssetStore(pub Arc<Database>);

impl Assets for AssetStore {
    fn get(&self, id: AssetId) -> ServiceResult<Option<Asset>> {
        self.0.read(|sql| {
            sql.prepare_cached("SELECT * FROM assets JOIN contents USING (sha256) WHERE id = ?")?
                .query_row([id.0], |row| {
                    Ok(Asset {
                        id,
                        kind: AssetType(row.get("kind")?),
                        name: row.get("name")?,
                        description: row.get("description")?,
                        creator: AgentId(row.get("creator")?),
                        data: row.get("data")?,
                    })
                })
                .optional()?
                .map_or_else(|| super::bakes::as_asset(sql, id), |asset| Ok(Some(asset)))
        })
    }

    fn exists(&self, id: AssetId) -> ServiceResult<bool> {
        self.0.read(|sql| exists(sql, id))
    }

    fn batch(&self) -> ServiceResult<Box<dyn AssetBatch + '_>> {
        Ok(Box::new(self.0.begin()?))
    }
}

impl AssetBatch for Transaction<'_> {
    fn store(&mut self, asset: &Asset) -> ServiceResult<bool> {
        let Asset { id, kind, name, description, creator, data } = asset;
        self.run(|sql| {
            if exists(sql, *id)? {
                return Ok(false);
            }
            let sha256: [u8; 32] = Sha256::digest(data).into();
            sql.prepare_cached("INSERT OR IGNORE INTO contents (sha256, data) VALUES (?, ?)")?
                .execute(params![sha256, data])?;
            sql.prepare_cached(
                "INSERT INTO assets (id, kind, name, description, creator, sha256)
                 VALUES (?, ?, ?, ?, ?, ?)",
            )?
            .execute(params![id.0, kind.0, name, description, creator.0, sha256])?;
            Ok(true)
        })
    }

    fn commit(self: Box<Self>) -> ServiceResult<()> {
        Transaction::commit(*self)
    }
}

fn exists(sql: &Connection, id: AssetId) -> rusqlite::Result<bool> {
    sql.prepare_cached("SELECT 1 FROM assets WHERE id = ?")?.exists([id.0])
}

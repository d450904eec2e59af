//! Bakes in SQLite, beside the assets.

use super::assets::AssetStore;
use crate::services::{Bakes, ServiceResult};
use region_format::{AgentId, Asset, AssetId, AssetType};
use rusqlite::{Connection, OptionalExtension, params};

impl Bakes for AssetStore {
    fn add(&self, agent: AgentId, id: AssetId, data: &[u8]) -> ServiceResult<()> {
        self.0.write(|sql| {
            sql.prepare_cached("INSERT INTO bakes (id, agent, data) VALUES (?, ?, ?)")?
                .execute(params![id.0, agent.0, data])
                .map(drop)
        })
    }

    fn list(&self, agent: AgentId) -> ServiceResult<Vec<AssetId>> {
        self.0.read(|sql| {
            sql.prepare_cached("SELECT id FROM bakes WHERE agent = ? ORDER BY number DESC")?
                .query_map([agent.0], |row| row.get(0).map(AssetId))?
                .collect()
        })
    }

    fn remove(&self, agent: AgentId, ids: &[AssetId]) -> ServiceResult<()> {
        self.0.write(|sql| {
            let mut delete = sql.prepare_cached("DELETE FROM bakes WHERE agent = ? AND id = ?")?;
            ids.iter().try_for_each(|id| delete.execute([agent.0, id.0]).map(drop))
        })
    }
}

pub(super) fn as_asset(sql: &Connection, id: AssetId) -> rusqlite::Result<Option<Asset>> {
    sql.prepare_cached("SELECT data FROM bakes WHERE id = ?")?
        .query_row([id.0], |row| Ok(Asset::new(id, AssetType::TEXTURE, row.get(0)?)))
        .optional()
}

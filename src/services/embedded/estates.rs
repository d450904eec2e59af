//! Estates in SQLite.

use super::Store;
use crate::services::{Estate, Estates, ServiceResult};
use region_format::{AgentId, RegionId};
use rusqlite::{Connection, OptionalExtension};
use uuid::Uuid;

impl Estates for Store {
    fn of_region(&self, region: RegionId) -> ServiceResult<Estate> {
        if let Some(estate) = self.database.read(|sql| estate_of(sql, region).optional())? {
            return Ok(estate);
        }
        self.database.write(|sql| {
            sql.execute(
                "INSERT OR IGNORE INTO estate_regions (region, estate) SELECT ?, min(id) FROM estates",
                [region.0],
            )?;
            estate_of(sql, region)
        })
    }
}

fn estate_of(sql: &Connection, region: RegionId) -> rusqlite::Result<Estate> {
    sql.prepare_cached("SELECT * FROM estates JOIN estate_regions ON estate = id WHERE region = ?")?
        .query_row([region.0], |row| {
            let owner = row.get::<_, Option<Uuid>>("owner")?.map(AgentId);
            Ok(Estate { id: row.get("id")?, name: row.get("name")?, owner })
        })
}

pub fn claim_unowned(sql: &Connection, owner: AgentId) -> rusqlite::Result<usize> {
    sql.prepare_cached("UPDATE estates SET owner = ? WHERE owner IS NULL")?.execute([owner.0])
}

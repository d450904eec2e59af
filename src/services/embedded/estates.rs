//! Estates in SQLite.

use super::Store;
use crate::services::{Estates, ServiceResult};
use region_format::{AgentId, AssetId, Estate, EstateFlags, RegionId};
use rusqlite::{Connection, OptionalExtension, params};
use std::collections::BTreeSet;
use uuid::Uuid;

impl Estates for Store {
    fn of_region(&self, region: RegionId) -> ServiceResult<Estate> {
        let found = self.database.read(|sql| {
            // So that the lists are those of the same revision.
            let snapshot = sql.unchecked_transaction()?;
            estate_of(&snapshot, region).optional()
        })?;
        if let Some(estate) = found {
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

    fn store(&self, estate: &Estate) -> ServiceResult<bool> {
        self.database.write(|sql| update(sql, estate))
    }
}

pub fn update(sql: &Connection, estate: &Estate) -> rusqlite::Result<bool> {
    let changed = sql.execute(
        "UPDATE estates SET revision = ?2, name = ?3, owner = ?4, flags = ?5, covenant = ?6,
         covenant_changed = ?7 WHERE id = ?1 AND revision = ?2 - 1",
        params![
            estate.id,
            estate.revision,
            estate.name,
            estate.owner.map(Uuid::from),
            estate.flags.bits(),
            estate.covenant.0,
            estate.covenant_changed
        ],
    )?;
    if changed == 0 {
        return Ok(false);
    }
    write_list(sql, estate.id, "managers", &estate.managers)?;
    write_list(sql, estate.id, "banned", &estate.banned)?;
    write_list(sql, estate.id, "allowed", &estate.allowed)?;
    write_list(sql, estate.id, "groups", &estate.allowed_groups)?;
    Ok(true)
}

fn estate_of(sql: &Connection, region: RegionId) -> rusqlite::Result<Estate> {
    sql.prepare_cached("SELECT * FROM estates JOIN estate_regions ON estate = id WHERE region = ?")?
        .query_row([region.0], |row| {
            let id = row.get("id")?;
            let flags: Option<u32> = row.get("flags")?;
            Ok(Estate {
                id,
                revision: row.get("revision")?,
                name: row.get("name")?,
                owner: row.get::<_, Option<Uuid>>("owner")?.map(AgentId),
                flags: flags.map(EstateFlags::from_bits_truncate).unwrap_or_default(),
                managers: read_list(sql, id, "managers")?,
                banned: read_list(sql, id, "banned")?,
                allowed: read_list(sql, id, "allowed")?,
                allowed_groups: read_list(sql, id, "groups")?,
                covenant: AssetId(row.get::<_, Option<Uuid>>("covenant")?.unwrap_or_default()),
                covenant_changed: row.get("covenant_changed")?,
            })
        })
}

fn read_list<T: From<Uuid> + Ord>(
    sql: &Connection,
    estate: u32,
    list: &str,
) -> rusqlite::Result<BTreeSet<T>> {
    sql.prepare_cached("SELECT member FROM estate_lists WHERE estate = ? AND list = ?")?
        .query_map(params![estate, list], |row| row.get::<_, Uuid>(0).map(T::from))?
        .collect()
}

fn write_list<T: Into<Uuid> + Copy>(
    sql: &Connection,
    estate: u32,
    list: &str,
    members: &BTreeSet<T>,
) -> rusqlite::Result<()> {
    sql.execute("DELETE FROM estate_lists WHERE estate = ? AND list = ?", params![estate, list])?;
    let mut insert = sql.prepare_cached("INSERT INTO estate_lists VALUES (?, ?, ?)")?;
    for &member in members {
        insert.execute(params![estate, list, member.into()])?;
    }
    Ok(())
}

pub fn claim_unowned(sql: &Connection, owner: AgentId) -> rusqlite::Result<usize> {
    sql.prepare_cached("UPDATE estates SET owner = ?, revision = revision + 1 WHERE owner IS NULL")?
        .execute([owner.0])
}

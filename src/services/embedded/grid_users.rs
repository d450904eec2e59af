//! Last and home places in SQLite.

use super::Store;
use crate::services::{GridUser, GridUsers, Place, ServiceResult};
use glam::Vec3;
use region_format::{AgentId, RegionId};
use rusqlite::{Connection, OptionalExtension, params};

const LAST: &str = "last";
const HOME: &str = "home";

impl GridUsers for Store {
    fn get(&self, agent: AgentId) -> ServiceResult<GridUser> {
        self.database
            .read(|sql| Ok(GridUser { last: get(sql, agent, LAST)?, home: get(sql, agent, HOME)? }))
    }

    fn set_last(&self, agent: AgentId, place: Place) -> ServiceResult<()> {
        self.database.write(|sql| set(sql, agent, LAST, place))
    }

    fn set_home(&self, agent: AgentId, place: Place) -> ServiceResult<()> {
        self.database.write(|sql| set(sql, agent, HOME, place))
    }
}

fn get(sql: &Connection, agent: AgentId, kind: &str) -> rusqlite::Result<Option<Place>> {
    sql.prepare_cached("SELECT * FROM places WHERE agent = ? AND kind = ?")?
        .query_row(params![agent.0, kind], |row| {
            Ok(Place {
                region: RegionId(row.get("region")?),
                position: Vec3::new(row.get("x")?, row.get("y")?, row.get("z")?),
                look_at: Vec3::new(row.get("look_x")?, row.get("look_y")?, row.get("look_z")?),
            })
        })
        .optional()
}

fn set(sql: &Connection, agent: AgentId, kind: &str, place: Place) -> rusqlite::Result<()> {
    let Place { region, position: at, look_at: look } = place;
    sql.prepare_cached(
        "REPLACE INTO places (agent, kind, region, x, y, z, look_x, look_y, look_z)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![agent.0, kind, region.0, at.x, at.y, at.z, look.x, look.y, look.z])?;
    Ok(())
}

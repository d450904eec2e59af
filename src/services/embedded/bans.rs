//! The operator's bans in SQLite.

use super::Store;
use crate::services::{Ban, Bans, ServiceResult};
use region_format::AgentId;
use rusqlite::params;

impl Bans for Store {
    fn all(&self) -> ServiceResult<Vec<Ban>> {
        self.database.read(|sql| {
            sql.prepare("SELECT agent, name, since, message FROM bans ORDER BY lower(name)")?
                .query_map([], |row| {
                    let (id, name, since, message) = row.try_into()?;
                    Ok(Ban { id: AgentId(id), name, since, message })
                })?
                .collect()
        })
    }

    fn add(&self, ban: &Ban) -> ServiceResult<()> {
        let values = params![ban.id.0, ban.name, ban.since, ban.message];
        let insert = "INSERT OR REPLACE INTO bans VALUES (?, ?, ?, ?)";
        self.database.write(|sql| sql.execute(insert, values).map(drop))
    }

    fn remove(&self, agent: AgentId) -> ServiceResult<()> {
        let delete = "DELETE FROM bans WHERE agent = ?";
        self.database.write(|sql| sql.execute(delete, [agent.0]).map(drop))
    }
}

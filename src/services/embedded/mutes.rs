//! Mute lists in SQLite.

use super::Store;
use crate::services::{MAX_MUTES, Mute, Mutes, ServiceError, ServiceResult};
use region_format::AgentId;
use rusqlite::{Connection, params};
use uuid::Uuid;

impl Mutes for Store {
    fn of(&self, agent: AgentId) -> ServiceResult<Vec<Mute>> {
        self.database.read(|sql| {
            sql.prepare_cached(
                "SELECT id, name, kind, exceptions FROM mutes WHERE agent = ? ORDER BY id, name",
            )?
            .query_map([agent.0], |row| {
                let (id, name, kind, exceptions) = row.try_into()?;
                Ok(Mute { id, name, kind, exceptions })
            })?
            .collect()
        })
    }

    fn set(&self, agent: AgentId, mute: &Mute) -> ServiceResult<()> {
        let transaction = self.database.begin()?;
        transaction.run(|sql| {
            remove(sql, agent, mute.id, &mute.name)?;
            let values = params![agent.0, mute.id, mute.name, mute.kind, mute.exceptions];
            sql.execute("INSERT INTO mutes VALUES (?, ?, ?, ?, ?)", values)
        })?;
        if transaction.count("mutes", "agent", agent)? > MAX_MUTES {
            let reason = format!("Your block list is full: it holds {MAX_MUTES} entries.");
            return Err(ServiceError::Refused(reason));
        }
        transaction.commit()
    }

    fn remove(&self, agent: AgentId, id: Uuid, name: &str) -> ServiceResult<()> {
        self.database.write(|sql| remove(sql, agent, id, name))
    }
}

fn remove(sql: &Connection, agent: AgentId, id: Uuid, name: &str) -> rusqlite::Result<()> {
    let delete = "DELETE FROM mutes WHERE agent = ? AND id = ? AND (? OR name = ?)";
    sql.execute(delete, params![agent.0, id, !id.is_nil(), name]).map(drop)
}

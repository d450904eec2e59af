//! Friendships and offers in SQLite.

use super::Store;
use crate::services::{Friend, FriendRights, Friends, FriendshipOffer};
use crate::services::{MAX_FRIENDS, MAX_FRIENDSHIP_OFFERS, ServiceError, ServiceResult};
use region_format::AgentId;
use rusqlite::{Connection, params};

impl Friends for Store {
    fn of(&self, agent: AgentId) -> ServiceResult<Vec<Friend>> {
        self.database.read(|sql| {
            sql.prepare_cached(
                "SELECT mine.friend, mine.rights, theirs.rights FROM friends mine
                 JOIN friends theirs ON theirs.agent = mine.friend AND theirs.friend = mine.agent
                 WHERE mine.agent = ?",
            )?
            .query_map([agent.0], |row| {
                let rights = |column| row.get(column).map(FriendRights::from_bits_truncate);
                Ok(Friend { id: AgentId(row.get(0)?), given: rights(1)?, held: rights(2)? })
            })?
            .collect()
        })
    }

    fn offer(&self, to: AgentId, offer: &FriendshipOffer) -> ServiceResult<()> {
        let transaction = self.database.begin()?;
        let values = params![to.0, offer.from.0, offer.text, offer.sent];
        transaction
            .run(|sql| sql.execute("REPLACE INTO friendship_offers VALUES (?, ?, ?, ?)", values))?;
        if transaction.count("friendship_offers", "recipient", to)? > MAX_FRIENDSHIP_OFFERS {
            let reason = "Too many offers of friendship are waiting for their answer.";
            return Err(ServiceError::Refused(reason.into()));
        }
        transaction.commit()
    }

    fn offers_to(&self, agent: AgentId) -> ServiceResult<Vec<FriendshipOffer>> {
        self.database.read(|sql| {
            sql.prepare_cached("SELECT * FROM friendship_offers WHERE recipient = ? ORDER BY sent")?
                .query_map([agent.0], |row| {
                    let from = AgentId(row.get("sender")?);
                    Ok(FriendshipOffer { from, text: row.get("text")?, sent: row.get("sent")? })
                })?
                .collect()
        })
    }

    fn accept(&self, agent: AgentId, from: AgentId) -> ServiceResult<()> {
        let transaction = self.database.begin()?;
        if !transaction.run(|sql| remove_offer(sql, agent, from))? {
            return Err(ServiceError::Refused("There is no such offer of friendship.".into()));
        }
        // Both may have offered.
        transaction.run(|sql| remove_offer(sql, from, agent))?;
        for (one, other) in [(agent, from), (from, agent)] {
            let values = params![one.0, other.0, FriendRights::SEE_ONLINE.bits()];
            transaction
                .run(|sql| sql.execute("INSERT OR IGNORE INTO friends VALUES (?, ?, ?)", values))?;
            if transaction.count("friends", "agent", one)? > MAX_FRIENDS {
                let reason = format!("One of you has {MAX_FRIENDS} friends, which is the limit.");
                return Err(ServiceError::Refused(reason));
            }
        }
        transaction.commit()
    }

    fn decline(&self, agent: AgentId, from: AgentId) -> ServiceResult<bool> {
        self.database.write(|sql| remove_offer(sql, agent, from))
    }

    fn end(&self, agent: AgentId, friend: AgentId) -> ServiceResult<bool> {
        let both =
            "DELETE FROM friends WHERE agent = ?1 AND friend = ?2 OR agent = ?2 AND friend = ?1";
        Ok(self.database.write(|sql| sql.execute(both, [agent.0, friend.0]))? > 0)
    }

    fn grant(&self, agent: AgentId, rights: &[(AgentId, FriendRights)]) -> ServiceResult<()> {
        let transaction = self.database.begin()?;
        let update = "UPDATE friends SET rights = ? WHERE agent = ? AND friend = ?";
        for (friend, rights) in rights {
            let values = params![rights.bits(), agent.0, friend.0];
            if transaction.run(|sql| sql.execute(update, values))? == 0 {
                return Err(ServiceError::Refused("Only a friend can be given rights.".into()));
            }
        }
        transaction.commit()
    }
}

fn remove_offer(sql: &Connection, to: AgentId, from: AgentId) -> rusqlite::Result<bool> {
    let delete = "DELETE FROM friendship_offers WHERE recipient = ? AND sender = ?";
    Ok(sql.execute(delete, [to.0, from.0])? > 0)
}

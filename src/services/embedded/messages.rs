//! Messages for those who are offline, in SQLite.

use super::Store;
use crate::services::{Dialog, InstantMessage, OfflineMessages, ServiceError, ServiceResult};
use crate::services::{MAX_WAITING_FROM_ONE_SENDER, MAX_WAITING_MESSAGES, WaitingId};
use glam::Vec3;
use region_format::{AgentId, RegionId};
use rusqlite::{Connection, Row, params};

impl OfflineMessages for Store {
    fn keep(&self, message: &InstantMessage) -> ServiceResult<()> {
        let transaction = self.database.begin()?;
        let (all, from_sender): (u32, u32) = transaction.run(|sql| {
            sql.prepare_cached(
                "SELECT count(*), count(*) FILTER (WHERE sender = ?) FROM offline_messages
                 WHERE recipient = ?",
            )?
            .query_row([message.from.0, message.to.0], |row| row.try_into())
        })?;
        if from_sender >= MAX_WAITING_FROM_ONE_SENDER {
            let reason = format!("{from_sender} of your messages are already waiting for them.");
            return Err(ServiceError::Refused(reason));
        }
        if all >= MAX_WAITING_MESSAGES {
            return Err(ServiceError::Refused("Too many messages are waiting for them.".into()));
        }
        transaction.run(|sql| insert(sql, message))?;
        transaction.commit()
    }

    fn waiting(&self, recipient: AgentId) -> ServiceResult<Vec<(WaitingId, InstantMessage)>> {
        self.database.read(|sql| {
            sql.prepare_cached(
                "SELECT * FROM offline_messages WHERE recipient = ? ORDER BY number",
            )?
            .query_map([recipient.0], |row| Ok((WaitingId(row.get("number")?), message(row)?)))?
            .collect()
        })
    }

    fn discard(&self, recipient: AgentId, messages: &[WaitingId]) -> ServiceResult<()> {
        self.database.write(|sql| {
            let mut delete = sql.prepare_cached(
                "DELETE FROM offline_messages WHERE recipient = ? AND number = ?",
            )?;
            messages.iter().try_for_each(|id| delete.execute(params![recipient.0, id.0]).map(drop))
        })
    }
}

fn insert(sql: &Connection, message: &InstantMessage) -> rusqlite::Result<usize> {
    let InstantMessage { to, from, from_name, from_group, dialog, id, text, bucket, .. } = message;
    let InstantMessage { estate, region, position: at, sent, .. } = message;
    sql.prepare_cached(
        "INSERT INTO offline_messages (recipient, sender, sender_name, from_group, dialog, id,
            text, bucket, estate, region, x, y, z, sent)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![
        to.0, from.0, from_name, from_group, dialog.0, id, text, bucket, estate, region.0, at.x,
        at.y, at.z, sent
    ])
}

fn message(row: &Row) -> rusqlite::Result<InstantMessage> {
    Ok(InstantMessage {
        dialog: Dialog(row.get("dialog")?),
        from: AgentId(row.get("sender")?),
        from_name: row.get("sender_name")?,
        from_group: row.get("from_group")?,
        to: AgentId(row.get("recipient")?),
        id: row.get("id")?,
        text: row.get("text")?,
        bucket: row.get("bucket")?,
        estate: row.get("estate")?,
        region: RegionId(row.get("region")?),
        position: Vec3::new(row.get("x")?, row.get("y")?, row.get("z")?),
        sent: row.get("sent")?,
    })
}

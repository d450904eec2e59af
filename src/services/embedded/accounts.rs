//! Accounts in SQLite.

use super::{SaltedMd5, Store, estates, inventory};
use crate::services::{Account, Accounts, AvatarName, Password, ServiceError, ServiceResult};
use region_format::AgentId;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use std::time::UNIX_EPOCH;

impl Accounts for Store {
    fn by_id(&self, id: AgentId) -> ServiceResult<Option<Account>> {
        self.database.read(|sql| {
            let mut query = sql.prepare_cached("SELECT * FROM accounts WHERE id = ?")?;
            query.query_row([id.0], account).optional()
        })
    }

    fn by_name(&self, name: &AvatarName) -> ServiceResult<Option<Account>> {
        Ok(self.database.read(|sql| with_hash(sql, name))?.map(|(account, _)| account))
    }

    fn search(&self, text: &str, skip: usize, limit: usize) -> ServiceResult<Vec<Account>> {
        let text = text.to_lowercase().replace('.', " ");
        let mut words = text.split_whitespace();
        let Some(first) = words.next() else { return Ok(Vec::new()) };
        let values = params![first, words.next().unwrap_or(first), limit as i64, skip as i64];
        self.database.read(|sql| {
            sql.prepare_cached(
                "SELECT * FROM accounts WHERE instr(name_key, ?1) AND instr(name_key, ?2)
                 ORDER BY instr(name_key, ?1) > 1, name_key LIMIT ?3 OFFSET ?4",
            )?
            .query_map(values, account)?
            .collect()
        })
    }

    fn create_at_level(
        &self,
        names: &[AvatarName],
        password: &Password,
        level: i32,
    ) -> ServiceResult<Vec<Account>> {
        let hash = self.hasher.hash(password)?;
        let created = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        let transaction = self.database.begin()?;
        let mut accounts = Vec::with_capacity(names.len());
        for name in names {
            if let Some((holder, _)) = transaction.run(|sql| with_hash(sql, name))? {
                let refusal = format!("there already is an account named {}", holder.name);
                return Err(ServiceError::Refused(refusal));
            }
            let (id, name) = (AgentId::random(), name.clone());
            let account = Account { id, name, created, level, flags: 0, title: String::new() };
            transaction.run(|sql| {
                insert(sql, &account, &hash)?;
                inventory::insert_first(sql, id)?;
                estates::claim_unowned(sql, id)
            })?;
            accounts.push(account);
        }
        transaction.commit().map(|()| accounts)
    }

    fn all(&self) -> ServiceResult<Vec<Account>> {
        self.database.read(|sql| {
            sql.prepare("SELECT * FROM accounts ORDER BY name_key")?
                .query_map([], account)?
                .collect()
        })
    }

    fn set_password(&self, id: AgentId, password: &Password) -> ServiceResult<()> {
        let hash = self.hasher.hash(password)?;
        let update = "UPDATE accounts SET password_hash = ? WHERE id = ?";
        self.database.write(|sql| sql.execute(update, params![hash, id.0]).map(drop))
    }

    fn set_level(&self, id: AgentId, level: i32) -> ServiceResult<()> {
        let update = "UPDATE accounts SET level = ? WHERE id = ?";
        self.database.write(|sql| sql.execute(update, params![level, id.0]).map(drop))
    }

    fn authenticate(
        &self,
        name: &AvatarName,
        password: &Password,
    ) -> ServiceResult<Option<Account>> {
        let (account, hash) = self.database.read(|sql| with_hash(sql, name))?.unzip();
        let Some(moved) = hash.as_deref().and_then(SaltedMd5::from_stored) else {
            let is_right = self.hasher.verify(password, hash.as_deref())?;
            return Ok(account.filter(|_| is_right));
        };
        // Made for a wrong password too, so that timing does not tell which accounts were moved.
        let stronger = self.hasher.hash(password)?;
        let Some(account) = account.filter(|_| moved.matches(password)) else { return Ok(None) };
        let replace = "UPDATE accounts SET password_hash = ? WHERE id = ? AND password_hash = ?";
        let values = params![stronger, account.id.0, hash];
        if let Err(error) = self.database.write(|sql| sql.execute(replace, values)) {
            tracing::warn!("a password keeps its old hash for now: {error}");
        }
        Ok(Some(account))
    }
}

fn with_hash(sql: &Connection, name: &AvatarName) -> rusqlite::Result<Option<(Account, String)>> {
    sql.prepare_cached("SELECT * FROM accounts WHERE name_key = ?")?
        .query_row([name.key()], |row| Ok((account(row)?, row.get("password_hash")?)))
        .optional()
}

fn account(row: &Row) -> rusqlite::Result<Account> {
    let (first, last): (String, String) = (row.get("first_name")?, row.get("last_name")?);
    let name = AvatarName::new(&first, &last)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(2, Type::Text, error.into()))?;
    Ok(Account {
        id: AgentId(row.get("id")?),
        name,
        created: row.get("created")?,
        level: row.get("level")?,
        flags: row.get("flags")?,
        title: row.get("title")?,
    })
}

pub fn insert(sql: &Connection, account: &Account, hash: &str) -> rusqlite::Result<usize> {
    let Account { id, name, created, level, flags, title } = account;
    sql.prepare_cached(
        "INSERT INTO accounts
         (id, name_key, first_name, last_name, password_hash, created, level, flags, title)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![
        id.0,
        name.key(),
        name.first(),
        name.last(),
        hash,
        created,
        level,
        flags,
        title
    ])
}

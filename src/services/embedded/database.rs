//! One SQLite file: opening, migrating, reading and writing.

use crate::services::{ServiceError, ServiceResult};
use parking_lot::{Mutex, MutexGuard};
use region_format::AgentId;
use rusqlite::{Connection, ErrorCode};
use std::fmt::Display;
use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, Instant};

/// How long to wait for another process to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Each commit is synced, and the log shrinks again after a large one.
const WRITER_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8388608;";

pub struct Schema {
    pub file: &'static str,
    /// A file's `user_version` counts how many of these it has been through.
    pub migrations: &'static [&'static str],
}

impl Schema {
    fn pending(&self, name: &str, version: u32) -> ServiceResult<&'static [&'static str]> {
        self.migrations.get(version as usize..).ok_or_else(|| {
            ServiceError::Refused(format!(
                "{name} is of version {version}, written by a newer Heartland; \
                 this one reads up to version {}",
                self.migrations.len()
            ))
        })
    }

    /// Without SQLite, which makes files beside one that it only reads. Not for a process that has
    /// the database open: closing the file would drop its locks.
    pub fn check_header(&self, path: &Path) -> ServiceResult<()> {
        let mut header = Vec::new();
        // `user_version` ends at byte 64.
        let read = File::open(path).and_then(|file| file.take(64).read_to_end(&mut header));
        match (read, header.split_last_chunk()) {
            (Err(error), _) if error.kind() != ErrorKind::NotFound => {
                Err(failure(self.file, error))
            }
            _ if header.is_empty() => Ok(()),
            (Ok(64), Some((start, version))) if start.starts_with(b"SQLite format 3\0") => {
                self.pending(self.file, u32::from_be_bytes(*version)).map(drop)
            }
            _ => Err(failure(self.file, "not an SQLite database")),
        }
    }
}

pub struct Database {
    name: String,
    writer: Mutex<Connection>,
    /// Sees the last commit without waiting for a writer.
    reader: Mutex<Connection>,
}

impl Database {
    pub fn open(folder: &Path, schema: &Schema) -> ServiceResult<Self> {
        // The bundled SQLite would take a relative path that begins "file:" for a URI.
        let path = std::path::absolute(folder.join(schema.file))
            .map_err(|error| failure(folder.display(), error))?;
        create_private(&path).map_err(|error| failure(path.display(), error))?;
        Self::connect(&path, schema)
    }

    pub fn in_memory(schema: &Schema) -> ServiceResult<Self> {
        Self::connect(format!("file:/{}?vfs=memdb", uuid::Uuid::new_v4()).as_ref(), schema)
    }

    fn connect(path: &Path, schema: &Schema) -> ServiceResult<Self> {
        let connect = || {
            Connection::open(path)
                .and_then(|connection| connection.busy_timeout(BUSY_TIMEOUT).map(|()| connection))
                .map(Mutex::new)
                .map_err(|error| failure(path.display(), error))
        };
        let name = path.display().to_string();
        let database = Self { name, writer: connect()?, reader: connect()? };
        // Asked first without the write lock, which an import in another process may hold for long.
        let is_current = schema.pending(&database.name, database.read(version)?)?.is_empty();
        configure(&database.writer.lock()).map_err(|error| failure(&database.name, error))?;
        if !is_current {
            database.migrate(schema)?;
        }
        Ok(database)
    }

    /// For a file that is thrown away unless it is finished.
    pub fn without_syncing(self) -> ServiceResult<Self> {
        let outcome = self.writer.lock().pragma_update(None, "synchronous", "OFF");
        outcome.map_err(|error| failure(&self.name, error)).map(|()| self)
    }

    fn migrate(&self, schema: &Schema) -> ServiceResult<()> {
        let transaction = self.begin()?;
        for migration in schema.pending(&self.name, transaction.run(version)?)? {
            transaction.run(|sql| sql.execute_batch(migration))?;
        }
        let latest = schema.migrations.len() as u32;
        transaction.run(|sql| sql.pragma_update(None, "user_version", latest))?;
        transaction.commit()
    }

    pub fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> ServiceResult<T> {
        query(&self.reader.lock()).map_err(|error| failure(&self.name, error))
    }

    pub fn write<T>(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> ServiceResult<T> {
        let transaction = self.begin()?;
        let outcome = transaction.run(change)?;
        transaction.commit().map(|()| outcome)
    }

    pub fn begin(&self) -> ServiceResult<Transaction<'_>> {
        let connection = self.writer.lock();
        connection.execute_batch("BEGIN IMMEDIATE").map_err(|error| failure(&self.name, error))?;
        Ok(Transaction { name: &self.name, connection })
    }
}

/// Unlike rusqlite's, owns its lock and so can be handed to a caller. Rolls back when dropped.
pub struct Transaction<'a> {
    name: &'a str,
    connection: MutexGuard<'a, Connection>,
}

impl Transaction<'_> {
    pub fn run<T>(
        &self,
        step: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> ServiceResult<T> {
        // SQLite rolls back by itself on a full disk. A further step would then commit alone.
        if self.connection.is_autocommit() {
            return Err(failure(self.name, "an earlier error ended the transaction"));
        }
        step(&self.connection).map_err(|error| failure(self.name, error))
    }

    /// The rows of a table that are one person's, for checking a limit before the commit.
    pub fn count(
        &self,
        table: &'static str,
        column: &'static str,
        agent: AgentId,
    ) -> ServiceResult<u32> {
        let query = format!("SELECT count(*) FROM {table} WHERE {column} = ?");
        self.run(|sql| sql.prepare_cached(&query)?.query_row([agent.0], |row| row.get(0)))
    }

    pub fn commit(self) -> ServiceResult<()> {
        self.run(|sql| sql.execute_batch("COMMIT"))
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.connection.is_autocommit()
            && let Err(error) = self.connection.execute_batch("ROLLBACK")
        {
            tracing::error!("cannot roll back {}: {error}", self.name);
        }
    }
}

/// Password hashes are not for the machine's other users. SQLite gives its logs the same mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// When two processes switch a new file to WAL at once, SQLite fails one without waiting.
fn configure(writer: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match writer.execute_batch(WRITER_SETTINGS) {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && Instant::now() < deadline =>
            {
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
}

fn version(sql: &Connection) -> rusqlite::Result<u32> {
    sql.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn failure(file: impl Display, cause: impl Display) -> ServiceError {
    ServiceError::Failed(format!("{file}: {cause}"))
}

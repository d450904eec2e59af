//! One of OpenSimulator's databases, opened so that nothing in it or beside it changes.

use super::address::{Address, Server};
use super::row::{Columns, Row, Value};
use anyhow::{Result, ensure};
use mysql::prelude::Queryable;
use rusqlite::OpenFlags;
use rusqlite::types::ValueRef;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// Counting the rows of a large asset table takes minutes.
const READ_PATIENCE: Duration = Duration::from_secs(3600);

pub enum Database {
    Sqlite { connection: rusqlite::Connection, path: PathBuf, modified: SystemTime },
    Mysql(mysql::Conn),
}

impl Database {
    pub fn open(address: &Address) -> Result<Self> {
        match address {
            Address::Sqlite(path) => open_sqlite(&path.canonicalize()?),
            Address::Mysql(server) => open_mysql(server),
        }
    }

    pub fn tables(&mut self) -> Result<Vec<String>> {
        let query = match self {
            Self::Sqlite { .. } => "SELECT name FROM sqlite_master WHERE type = 'table'",
            Self::Mysql(_) => {
                "SELECT table_name AS name FROM information_schema.tables
                 WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'"
            }
        };
        let mut names = Vec::new();
        self.each(query, &mut |row| {
            names.push(row.get::<String>("name"));
            Ok(())
        })?;
        names.sort();
        Ok(names)
    }

    pub fn count(&mut self, table: &str) -> Result<u64> {
        let mut count = 0;
        self.each(&format!("SELECT count(*) AS n FROM {}", quoted(table)), &mut |row| {
            count = row.get::<i64>("n").cast_unsigned();
            Ok(())
        })?;
        Ok(count)
    }

    /// Holds one row at a time.
    pub fn each(&mut self, query: &str, visit: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        match self {
            Self::Sqlite { connection, .. } => {
                let mut statement = connection.prepare(query)?;
                let width = statement.column_count();
                let columns = Columns::from_iter(statement.column_names());
                let mut rows = statement.query([])?;
                while let Some(row) = rows.next()? {
                    let values = (0..width).map(|place| row.get_ref(place).map(sqlite_value));
                    visit(Row::new(&columns, values.collect::<Result<_, _>>()?))?;
                }
            }
            Self::Mysql(connection) => {
                // Prepared, because the text protocol rounds a float to six digits.
                let rows = connection.exec_iter(query, ())?;
                let columns: Columns =
                    rows.columns().as_ref().iter().map(mysql::Column::name_str).collect();
                for row in rows {
                    let values = row?.unwrap_raw().into_iter().map(mysql_value);
                    visit(Row::new(&columns, values.collect()))?;
                }
            }
        }
        Ok(())
    }

    /// A file is read without a lock, so a writer would have gone unnoticed.
    pub fn check_unchanged(&self) -> Result<()> {
        if let Self::Sqlite { path, modified, .. } = self {
            let is_unchanged = path.metadata()?.modified()? == *modified;
            ensure!(is_unchanged, "it changed while it was read; shut OpenSimulator down first");
        }
        Ok(())
    }
}

/// Both databases take these quotes.
pub fn quoted(table: &str) -> String {
    format!("`{}`", table.replace('`', "``"))
}

fn open_sqlite(path: &Path) -> Result<Database> {
    for ending in ["-journal", "-wal"] {
        let mut log = path.as_os_str().to_owned();
        log.push(ending);
        ensure!(
            !Path::new(&log).metadata().is_ok_and(|log| log.len() > 0),
            "the {ending} file beside it shows that OpenSimulator is running or did not stop \
             cleanly. Start it if need be, and give it the command `shutdown`"
        );
    }
    let modified = path.metadata()?.modified()?;
    // Only an immutable database is read with no lock, and no file made beside it.
    let name: String =
        path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection =
        rusqlite::Connection::open_with_flags(format!("file:{name}?immutable=1"), flags)?;
    Ok(Database::Sqlite { connection, path: path.into(), modified })
}

fn open_mysql(server: &Server) -> Result<Database> {
    let options = mysql::OptsBuilder::new()
        .ip_or_hostname(Some(&server.host))
        .tcp_port(server.port)
        .socket(Some(&server.host).filter(|host| host.starts_with('/')))
        .prefer_socket(false)
        .user(server.user.as_ref())
        .pass(server.password.as_ref())
        .db_name(Some(&server.database))
        .tcp_connect_timeout(Some(CONNECT_PATIENCE))
        .read_timeout(Some(READ_PATIENCE));
    let mut connection = mysql::Conn::new(options)?;
    // The server would give up on a reader that waits for its own disk.
    let seconds = READ_PATIENCE.as_secs();
    connection.query_drop(format!("SET SESSION net_write_timeout = {seconds}"))?;
    connection.query_drop("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")?;
    Ok(Database::Mysql(connection))
}

fn sqlite_value(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => Value::Text(text.into()),
        ValueRef::Blob(bytes) => Value::Bytes(bytes.into()),
    }
}

fn mysql_value(value: Option<mysql::Value>) -> Value {
    match value {
        Some(mysql::Value::Bytes(bytes)) => Value::Bytes(bytes),
        Some(mysql::Value::Int(number)) => Value::Integer(number),
        Some(mysql::Value::UInt(number)) => Value::Integer(number.cast_signed()),
        Some(mysql::Value::Float(number)) => Value::Real(number.into()),
        Some(mysql::Value::Double(number)) => Value::Real(number),
        // No date or time is read.
        _ => Value::Null,
    }
}

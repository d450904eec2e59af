//! Where a service keeps its data: a storage provider and an ADO.NET connection string.
//!
//! A connection string holds a password, so no message here quotes one.

use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

const MYSQL_PORT: u16 = 3306;

#[derive(Clone, PartialEq, Eq)]
pub enum Address {
    Sqlite(PathBuf),
    Mysql(Server),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    /// A name, or the path of a Unix socket.
    pub host: String,
    pub port: u16,
    pub database: String,
    pub user: Option<String>,
    pub password: Option<String>,
}

impl Address {
    /// `None` for the provider that keeps nothing. `locate` finds a file by its name.
    pub fn parse(
        provider: &str,
        connection: &str,
        locate: impl Fn(&str) -> PathBuf,
    ) -> Result<Option<Self>> {
        let is = |name| provider.to_lowercase().contains(name);
        if is("data.null") {
            return Ok(None);
        }
        if !is("sqlite") && !is("mysql") {
            bail!(
                "its StorageProvider is {provider:?}, and only SQLite, MySQL and MariaDB can be \
                 read. In OpenSimulator, `save oar` each region and `save iar` each inventory, \
                 and bring those in with `heartland import oar` and `heartland import iar`"
            );
        }
        let pairs = pairs(connection)?;
        let value = |keys: &[&str]| keys.iter().find_map(|key| pairs.get(*key).cloned());
        if is("sqlite") {
            let named = value(&["uri", "fulluri", "datasource"]);
            let named = named.context("its ConnectionString names no file")?;
            // Mono's driver also took commas between the options.
            let has_options = |(_, rest): &(&str, &str)| rest.contains('=');
            let file = named.split_once(',').filter(has_options).map_or(&*named, |(file, _)| file);
            let file = file.strip_prefix("file://").or(file.strip_prefix("file:")).unwrap_or(file);
            return Ok(Some(Self::Sqlite(locate(file.trim()))));
        }
        let tls = value(&["sslmode"]).unwrap_or_default().to_lowercase();
        ensure!(
            !tls.starts_with("required") && !tls.starts_with("verify"),
            "its ConnectionString asks for TLS, which the import does not speak. Reach the server \
             through its Unix socket or a tunnel, from a copy of the installation with SslMode=None"
        );
        let host = value(&["datasource", "server", "host", "address", "addr", "networkaddress"]);
        let port = value(&["port"]).map(|port| port.parse()).transpose();
        Ok(Some(Self::Mysql(Server {
            host: host.unwrap_or("localhost".into()),
            port: port.context("the Port of its ConnectionString")?.unwrap_or(MYSQL_PORT),
            database: value(&["database", "initialcatalog"])
                .context("its ConnectionString names no Database")?,
            user: value(&["userid", "uid", "username", "user"]),
            password: value(&["password", "pwd"]),
        })))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "{}", path.display()),
            Self::Mysql(it) => write!(f, "the MySQL database {:?} at {:?}", it.database, it.host),
        }
    }
}

/// By key, in lower case and without spaces. A value may be quoted, with a quote in it doubled.
fn pairs(mut rest: &str) -> Result<BTreeMap<String, String>> {
    let mut pairs = BTreeMap::new();
    while let Some((key, after)) = rest.split_once('=') {
        let key = key.rsplit(';').next().unwrap_or(key).to_lowercase().replace([' ', '\t'], "");
        let mut value = String::new();
        rest = after.trim_start();
        match rest.chars().next().filter(|first| "'\"".contains(*first)) {
            Some(quote) => {
                while let Some(inside) = rest.strip_prefix(quote) {
                    let part = inside.split_once(quote);
                    let (part, after) = part.context("its ConnectionString has an open quote")?;
                    value += part;
                    value.extend(after.starts_with(quote).then_some(quote));
                    rest = after;
                }
            }
            None => {
                let (plain, after) = rest.split_once(';').unwrap_or((rest, ""));
                (value, rest) = (plain.trim().into(), after);
            }
        }
        pairs.insert(key, value);
    }
    Ok(pairs)
}

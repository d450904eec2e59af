//! Finds each service's database, reads its tables, and accounts for every row.

use super::address::Address;
use super::database::{Database, quoted};
use super::report::Report;
use super::row::Row;
use crate::host::opensim::Installation;
use crate::services::ServiceError;
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::io;

/// Is told a table's name, how many of its rows have been read, and how many it has.
pub type Progress<'a> = &'a dyn Fn(&str, u64, u64);

/// The section of the settings that may give a service a database of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Store(pub &'static str);

impl Store {
    pub const ESTATES: Self = Self("EstateDataStore");
    pub const REGIONS: Self = Self("SimulationDataStore");

    /// `key` is the column by which a report names a row.
    pub const fn table(self, name: &'static str, key: &'static str) -> Table {
        Table { store: self, name, key, joined: None, follows_realm: false }
    }
}

#[derive(Clone, Copy)]
pub struct Table {
    store: Store,
    name: &'static str,
    key: &'static str,
    joined: Option<(&'static str, &'static str)>,
    follows_realm: bool,
}

impl Table {
    /// Its store's `Realm` setting can give it another name.
    pub const fn or_realm(self) -> Self {
        Self { follows_realm: true, ..self }
    }

    /// With the columns of the row of `other` that has the same value in `column`.
    pub const fn joined(self, other: &'static str, column: &'static str) -> Self {
        Self { joined: Some((other, column)), ..self }
    }
}

/// Why a sound row has no place in the new world. Such rows are counted, not listed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unwanted(pub &'static str);

/// The new world has failed, or this user may not read the installation.
fn is_no_fault_of_the_row(error: &anyhow::Error) -> bool {
    let is_forbidden = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    matches!(error.downcast_ref(), Some(ServiceError::Failed(_)))
        || error.downcast_ref().is_some_and(is_forbidden)
}

struct Opened {
    address: Address,
    database: Database,
    /// Each with whether it has been read.
    tables: Vec<(String, bool)>,
}

impl Opened {
    fn claim(&mut self, name: &str) -> Option<String> {
        let (name, is_read) = self.tables.iter_mut().find(|it| it.0.eq_ignore_ascii_case(name))?;
        *is_read = true;
        Some(name.clone())
    }
}

pub struct Source<'a> {
    pub installation: &'a Installation,
    pub report: Report,
    progress: Progress<'a>,
    opened: Vec<Opened>,
    /// The place in `opened` of each store's database, if it has one.
    stores: HashMap<Store, Option<usize>>,
}

impl<'a> Source<'a> {
    pub fn new(installation: &'a Installation, report: Report, progress: Progress<'a>) -> Self {
        Self { installation, report, progress, opened: Vec::new(), stores: HashMap::new() }
    }

    /// Gives how many rows `visit` took. Its error skips one row, if that row is at fault.
    pub fn each(
        &mut self,
        table: Table,
        mut visit: impl FnMut(&Row, &mut Report) -> Result<()>,
    ) -> Result<usize> {
        let Some(place) = self.open(table.store)? else { return Ok(0) };
        let (opened, report) = (&mut self.opened[place], &mut self.report);
        let realm = self.installation.value(table.store.0, "Realm").filter(|_| table.follows_realm);
        let Some(name) = opened.claim(realm.map_or(table.name, |it| it.bare())) else {
            return Ok(0);
        };
        let mut query = format!("SELECT * FROM {}", quoted(&name));
        if let Some((other, column)) = table.joined
            && let Some(other) = opened.claim(other)
        {
            query += &format!(" LEFT JOIN {} USING ({column})", quoted(&other));
        }
        let Opened { address, database, .. } = opened;
        let cannot = || format!("cannot carry over the table {name} of {address}");
        let total = database.count(&name).with_context(cannot)?;
        let (mut read, mut taken) = (0, 0);
        let outcome = database.each(&query, &mut |row| {
            read += 1;
            (self.progress)(&name, read, total);
            let key: String = row.get(table.key);
            match visit(&row, report) {
                Ok(()) => {
                    taken += 1;
                    for column in row.into_unreadable() {
                        let what = "is unreadable, and takes its default";
                        report.warnings.add(format_args!("{name} {key:?}: its {column} {what}"));
                    }
                }
                Err(ref error) if let Some(Unwanted(why)) = error.downcast_ref() => {
                    report.ignore(&name, 1, why);
                }
                Err(error) if is_no_fault_of_the_row(&error) => return Err(error),
                Err(error) => report.skipped.add(format_args!("{name} {key:?}: {error:#}")),
            }
            Ok(())
        });
        outcome.with_context(cannot).map(|()| taken)
    }

    /// Connects, so that a store which cannot be read is refused before any work is done.
    pub fn open(&mut self, store: Store) -> Result<Option<usize>> {
        if let Some(known) = self.stores.get(&store) {
            return Ok(*known);
        }
        let place = self.connect(store);
        let place = place.with_context(|| format!("cannot read the data of [{}]", store.0))?;
        self.stores.insert(store, place);
        Ok(place)
    }

    fn connect(&mut self, store: Store) -> Result<Option<usize>> {
        let section = store.0;
        let value = |section, key| Some(self.installation.value(section, key)?.text.as_str());
        let common = |key| value("DatabaseService", key);
        let provider = value(section, "StorageProvider").or_else(|| common("StorageProvider"));
        let connection = value(section, "ConnectionString")
            .or_else(|| common("EstateConnectionString").filter(|_| store == Store::ESTATES))
            .or_else(|| common("ConnectionString"));
        let Some((provider, connection)) = provider.zip(connection) else {
            let warning = "has no StorageProvider and ConnectionString, so some data has no source";
            self.warn_once(format!("[DatabaseService] {warning}"));
            return Ok(None);
        };
        let Some(address) =
            Address::parse(provider, connection, |file| self.installation.path(file))?
        else {
            return Ok(None);
        };
        if let Some(place) = self.opened.iter().position(|it| it.address == address) {
            return Ok(Some(place));
        }
        if matches!(&address, Address::Sqlite(path) if !path.try_exists()?) {
            let warning = format!("{address} does not exist, so nothing comes from it");
            self.warn_once(warning);
            return Ok(None);
        }
        let mut database = Database::open(&address).with_context(|| address.to_string())?;
        let tables = database.tables().with_context(|| address.to_string())?;
        let tables = tables.into_iter().map(|name| (name, false)).collect();
        self.opened.push(Opened { address, database, tables });
        Ok(Some(self.opened.len() - 1))
    }

    /// For what several services have in common.
    fn warn_once(&mut self, warning: String) {
        if !self.report.warnings.lines.contains(&warning) {
            self.report.warnings.add(warning);
        }
    }

    /// Adds the tables that have rows and were not read.
    pub fn finish(mut self) -> Result<Report> {
        for Opened { address, database, tables } in &mut self.opened {
            for (table, _) in tables.iter().filter(|(_, is_read)| !is_read) {
                let Some(reason) = why_unread(table, self.report.grid) else { continue };
                let rows = database.count(table).with_context(|| address.to_string())?;
                if rows > 0 {
                    self.report.ignore(table, rows, reason);
                }
            }
            database.check_unchanged().with_context(|| address.to_string())?;
        }
        Ok(self.report)
    }
}

/// `None` for a database's own bookkeeping.
fn why_unread(table: &str, on_grid: bool) -> Option<&'static str> {
    Some(match table.to_lowercase().as_str() {
        name if name == "migrations" || name.starts_with("sqlite_") => return None,
        "bakedterrain" => "the terrain as it is at start-up is what reverting goes by",
        "regionwindlight" => "current viewers have no LightShare; set the sky in Region/Estate",
        "regionban" => "OpenSimulator no longer reads it; estates' bans are carried over",
        "regionextra" => "it holds the settings of OpenSimulator's modules",
        _ if on_grid => "on a grid, only regions and estates are carried over",
        "tokens" | "presence" | "hg_traveling_data" => "they belong to sessions that have ended",
        "regions" => "regions register when they start",
        "classifieds" => "Heartland has no classified ads",
        "os_groups_notices" => "Heartland has no group notices",
        "os_groups_invites" => "invitations must be sent again",
        "usersettings" => "Heartland sends no e-mail, and lists everybody in search",
        _ => "Heartland has no use for it",
    })
}

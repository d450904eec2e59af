//! What an operator can have done to a world, whether it is running or stopped.
//!
//! Each job has one request type, which is both a command's arguments and a route's body, so the
//! two cannot drift apart. Scripts rely on the names of their fields, and of the answers'.

pub mod accounts;
pub mod bans;
pub mod exports;
pub mod imports;
mod live;
pub mod people;
mod spool;

use super::Rejection;
use super::config::{RegionConfig, find_region, load_regions};
use super::data_folder::{DataFolder, FolderLock};
use super::membership::open_services;
use super::person::Person;
use crate::services::{Account, Services};
use crate::settings::Settings;
use crate::viewer::Simulator;
use anyhow::Result;
use std::path::Path;
use std::sync::Arc;

pub struct World<'a> {
    folder: DataFolder,
    settings: Settings,
    services: Services,
    /// `None` while the world is stopped.
    simulator: Option<Arc<Simulator>>,
    watcher: &'a dyn Fn(Progress),
}

/// For whoever waits for a long job.
pub enum Progress {
    Note(String),
    /// So much of so much. The total may grow, and is 0 if it is not known.
    Done(u64, u64),
}

impl<'a> World<'a> {
    pub fn stopped(folder: DataFolder, watcher: &'a dyn Fn(Progress)) -> Result<Self> {
        let settings = Settings::load(&folder.settings_file())?;
        let services = open_services(&folder, &settings)?;
        Ok(Self { folder, settings, services, simulator: None, watcher })
    }

    pub fn running(folder: DataFolder, simulator: Arc<Simulator>) -> Self {
        let (settings, services) = (simulator.settings.clone(), simulator.services.clone());
        Self { folder, settings, services, simulator: Some(simulator), watcher: &|_| () }
    }

    fn simulator(&self) -> Result<&Arc<Simulator>> {
        self.simulator.as_ref().ok_or_else(|| {
            let root = self.folder.root().display();
            Rejection::conflict(format!("no server is running on the data folder {root}"))
        })
    }

    /// Keeps a stopped world from starting meanwhile. A running server holds the lock already.
    fn lock(&self) -> Result<Option<FolderLock>> {
        self.simulator.is_none().then(|| self.folder.lock()).transpose()
    }

    fn note(&self, text: String) {
        (self.watcher)(Progress::Note(text));
    }

    fn note_whose_services(&self) {
        if let Some(grid) = &self.settings.grid {
            let url = &grid.private_url;
            self.note(format!("Using the accounts, inventories and assets of {url}."));
        }
    }

    fn regions(&self) -> Result<Vec<RegionConfig>> {
        load_regions(&self.folder, &self.settings)
    }

    fn account(&self, named: &str) -> Result<Account> {
        let found = Person::parse(named)?.account(&self.services)?;
        let named = named.trim();
        found.ok_or_else(|| Rejection::unknown(format!("there is no account named {named}")))
    }

    /// The asker of a server does not share its working directory.
    fn check_path(&self, file: &Path) -> Result<()> {
        if self.simulator.is_some() && !file.is_absolute() {
            return Err(Rejection::invalid("give the server an absolute path"));
        }
        Ok(())
    }

    /// The server may be another user than the asker, or see other files.
    fn file_failure(&self, error: std::io::Error) -> anyhow::Error {
        if self.simulator.is_none() {
            return Rejection::invalid(error);
        }
        let root = std::path::absolute(self.folder.root()).unwrap_or_default();
        Rejection::invalid(format!(
            "{error}. The running server opens the file, as its own user: choose a place that it \
             can reach, such as {}",
            root.display()
        ))
    }
}

fn region_named<'a>(regions: &'a [RegionConfig], name: &str) -> Result<&'a RegionConfig> {
    find_region(regions, name).map_err(Rejection::unknown)
}

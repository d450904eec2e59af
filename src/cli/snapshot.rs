//! `heartland snapshot`

use super::tables::{Output, table, time};
use crate::host::config::{RegionConfig, find_region, load_regions};
use crate::host::data_folder::DataFolder;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use region_format::{RegionStore, Snapshot};
use serde::Serialize;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the snapshots that are kept, the newest last
    List(Which),
    /// Read every snapshot and journal to its end
    Verify(Which),
    /// Put a region back as a snapshot has it. What it holds now is kept as another snapshot
    Restore {
        /// As `snapshot list` shows it
        number: u32,
        /// The region's name, as in its region file
        #[arg(long, value_name = "NAME")]
        region: String,
    },
}

#[derive(clap::Args)]
pub struct Which {
    /// Only this region
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Listed<'a> {
    region: &'a str,
    number: u32,
    /// Seconds since 1970 began.
    written: i64,
    objects: Option<usize>,
    prims: Option<usize>,
    /// Why it cannot be read.
    error: Option<String>,
}

#[derive(Serialize)]
struct Verified<'a> {
    region: &'a str,
    file: String,
    error: Option<String>,
}

pub fn run(command: Command, data: &Path) -> Result<()> {
    let folder = DataFolder::open(data)?;
    let regions = load_regions(&folder, &Settings::load(&folder.settings_file())?)?;
    let store = |region: &RegionConfig| RegionStore::open(folder.region_dir(region.id));
    let chosen = |which: &Which| match &which.region {
        Some(name) => find_region(&regions, name).map(std::slice::from_ref),
        None => Ok(&regions[..]),
    };
    match command {
        Command::List(which) => {
            let mut all = Vec::new();
            for region in chosen(&which)? {
                all.extend(list(&region.name, &store(region)?)?);
            }
            let header = ["REGION", "NUMBER", "WRITTEN", "HOLDS"];
            which.output.print(&all, |all| table(&header, &[0, 2, 3], all.iter().map(Listed::row)))
        }
        Command::Verify(which) => {
            let mut all = Vec::new();
            for region in chosen(&which)? {
                all.extend(verify(&region.name, &store(region)?)?);
            }
            let header = ["REGION", "FILE", "STATE"];
            let rows = all.iter().map(Verified::row);
            which.output.print(&all, |_| table(&header, &[0, 1, 2], rows))?;
            let faults = all.iter().filter(|file| file.error.is_some()).count();
            ensure!(faults == 0, "files that cannot be read: {faults}");
            Ok(())
        }
        Command::Restore { number, region } => {
            let _lock = folder.lock()?;
            let region = find_region(&regions, &region)?;
            restore(region, &store(region)?, number)
        }
    }
}

fn list<'a>(region: &'a str, store: &RegionStore) -> Result<Vec<Listed<'a>>> {
    let mut all = Vec::new();
    for (generation, path) in store.snapshots()? {
        let (number, written) = (generation.0, path.metadata()?.mtime());
        let summary = Snapshot::open(&path).map(|snapshot| snapshot.summary());
        let (objects, prims) = summary.as_ref().ok().map(|it| (it.objects, it.prims)).unzip();
        let error = summary.err().map(|error| error.cause.to_string());
        all.push(Listed { region, number, written, objects, prims, error });
    }
    Ok(all)
}

impl Listed<'_> {
    fn row(&self) -> Vec<String> {
        let holds = match self.objects.zip(self.prims) {
            Some((objects, prims)) => format!("{objects} objects, {prims} prims"),
            None => self.error.clone().unwrap_or_default(),
        };
        vec![self.region.into(), self.number.to_string(), time(self.written), holds]
    }
}

fn verify<'a>(region: &'a str, store: &RegionStore) -> Result<Vec<Verified<'a>>> {
    let verified = store.verify()?.into_iter().map(|file| {
        let (path, error) = match file {
            Ok(path) => (path, None),
            Err(error) => (error.path, Some(error.cause.to_string())),
        };
        Verified { region, file: path.display().to_string(), error }
    });
    Ok(verified.collect())
}

impl Verified<'_> {
    fn row(&self) -> Vec<String> {
        let state = self.error.as_ref().map_or("good".into(), |error| format!("BAD: {error}"));
        vec![self.region.into(), self.file.clone(), state]
    }
}

/// It deletes no snapshot, so a restore can itself be undone.
fn restore(region: &RegionConfig, store: &RegionStore, number: u32) -> Result<()> {
    let found = store.snapshots()?.into_iter().find(|(generation, _)| generation.0 == number);
    let (_, path) = found.with_context(|| {
        format!("{:?} has no snapshot {number}; `heartland snapshot list` shows them", region.name)
    })?;
    let mut content = Snapshot::open(&path)?.load()?;
    let (stored, wanted) = (content.size().metres(), region.size.metres());
    ensure!(stored == wanted, "snapshot {number} is {stored} m across, and the region {wanted} m");
    let present = super::recover(store)?;
    // Inventories and neighbours are not restored, so what is on its way stays as it is now.
    content.handovers = present.as_ref().map(Snapshot::handovers).transpose()?.unwrap_or_default();
    content.crossings = present.as_ref().map(Snapshot::crossings).transpose()?.unwrap_or_default();
    if let Some(present) = present.filter(Snapshot::has_later_changes) {
        store.save(&present.load()?)?;
    }
    store.save(&content)?;
    super::report(&format!(
        "{} is as snapshot {number} has it: {} prims.",
        region.name,
        content.prim_count()
    ));
    Ok(())
}

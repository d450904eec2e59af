//! `heartland snapshot`

use super::print;
use crate::host::config::{RegionConfig, find_region, load_regions};
use crate::host::data_folder::DataFolder;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use region_format::{RegionStore, Snapshot};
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
}

pub fn run(command: Command, data: &Path) -> Result<()> {
    let folder = DataFolder::open(data)?;
    let regions = load_regions(&folder, &Settings::load(&folder.settings_file())?)?;
    let store = |region: &RegionConfig| RegionStore::open(folder.region_dir(region.id));
    let chosen = |Which { region }| match region {
        Some(name) => find_region(&regions, &name).map(std::slice::from_ref),
        None => Ok(&regions[..]),
    };
    match command {
        Command::List(which) => {
            chosen(which)?.iter().try_for_each(|it| list(&it.name, &store(it)?))
        }
        Command::Verify(which) => {
            let faults = chosen(which)?.iter().map(|region| verify(&region.name, &store(region)?));
            let faults = faults.sum::<Result<usize>>()?;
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

fn list(name: &str, store: &RegionStore) -> Result<()> {
    print(name)?;
    for (number, path) in store.snapshots()? {
        let written = humantime::format_rfc3339_seconds(path.metadata()?.modified()?);
        let holds = match Snapshot::open(&path).map(|snapshot| snapshot.summary()) {
            Ok(summary) => format!("{} objects, {} prims", summary.objects, summary.prims),
            Err(error) => error.cause.to_string(),
        };
        print(&format!("{number:>8}  {written}  {holds}"))?;
    }
    Ok(())
}

/// The number of faults.
fn verify(name: &str, store: &RegionStore) -> Result<usize> {
    print(name)?;
    let files = store.verify()?;
    for file in &files {
        match file {
            Ok(path) => print(&format!("  good  {}", path.display()))?,
            Err(error) => print(&format!("  BAD   {error}"))?,
        }
    }
    Ok(files.iter().filter(|file| file.is_err()).count())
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

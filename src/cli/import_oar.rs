//! `heartland import oar`

use super::progress::Progress;
use super::{note, report};
use crate::host::config::{RegionConfig, find_region, load_regions};
use crate::host::data_folder::DataFolder;
use crate::host::export::stored_content;
use crate::host::import::{Import, Imported};
use crate::host::membership::{open_services, settle_estates};
use crate::host::new_content;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use glam::Vec3;
use region_format::oar::{Mode, Report};
use region_format::{RegionContent, RegionStore, xml};
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    file: PathBuf,
    /// The region's name, as in its region file. For an archive of several, the south-west one
    #[arg(long, value_name = "NAME")]
    region: String,
    /// Add the archive's objects, and keep all that the region has
    #[arg(long)]
    merge: bool,
    /// Move the merged objects by so many metres east, north and up
    #[arg(long, value_name = "X,Y,Z", requires = "merge", allow_hyphen_values = true)]
    #[arg(value_parser = displacement)]
    displacement: Option<Vec3>,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let cannot_import = || format!("cannot import {}", args.file.display());
    let file = File::open(&args.file).with_context(cannot_import)?;
    let folder = DataFolder::open(data)?;
    let _lock = folder.lock()?;
    let settings = Settings::load(&folder.settings_file())?;
    let regions = load_regions(&folder, &settings)?;
    let first = find_region(&regions, &args.region)?;
    let services = open_services(&folder, &settings)?;
    if let Some(grid) = &settings.grid {
        settle_estates(&services, grid, &regions)?;
    }
    let mode = if args.merge { Mode::Merge } else { Mode::Replace };
    let displacement = args.displacement.unwrap_or_default();
    let import = Import { services: &services, regions: &regions, first, mode, displacement };
    let store = |region: &RegionConfig| open_store(&folder, &settings, region);

    let mut progress = Progress::start(file, &args.file).with_context(cannot_import)?;
    let imported = import.run(
        &mut progress,
        |region| starting_content(&store(region)?, region, mode),
        // Damage elsewhere must not stand in the way of this region.
        |region| stored_content(&folder, region).ok(),
    );
    let imported = imported.with_context(cannot_import)?;
    progress.finish();

    for done in &imported {
        let (file, name) = (args.file.display(), &done.region.name);
        let saved = store(done.region)?.save(&done.content);
        saved.with_context(|| format!("cannot import {file} into {name}"))?;
        done.report.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
        report(&format!("Imported {file} into {name}:"));
        report(&summary(done));
    }
    Ok(())
}

fn displacement(text: &str) -> Result<Vec3, &'static str> {
    let metres = xml::triple(text).map(Vec3::from);
    metres.ok_or("give three numbers with commas between, such as 10,0,-2.5")
}

pub(super) fn open_store(
    folder: &DataFolder,
    settings: &Settings,
    region: &RegionConfig,
) -> Result<RegionStore> {
    Ok(RegionStore::open(folder.region_dir(region.id))?.keeping(settings.snapshots_kept as usize))
}

/// Only a replacing import may change a region's size.
pub(super) fn starting_content(
    store: &RegionStore,
    region: &RegionConfig,
    mode: Mode,
) -> Result<RegionContent> {
    let new_land = || new_content(region);
    let Some(snapshot) = super::recover(store)? else { return Ok(new_land()) };
    let stored = snapshot.load()?;
    if stored.size() == region.size {
        return Ok(stored);
    }
    ensure!(
        mode == Mode::Replace,
        "cannot add to {:?}: it was saved at {} m, and its region file now says {} m",
        region.name,
        stored.size().metres(),
        region.size.metres()
    );
    let RegionContent { settings, handovers, crossings, .. } = stored;
    Ok(RegionContent { settings, handovers, crossings, ..new_land() })
}

fn summary(imported: &Imported<'_>) -> String {
    let Report { objects, prims, assets, parcels, moved_inside, .. } = imported.report;
    let rows = [
        ("objects", objects),
        ("prims", prims),
        ("assets", assets),
        ("parcels", parcels),
        ("owners replaced by the estate owner", imported.unknown_owners),
        ("objects brought to the edge", moved_inside),
    ];
    rows.map(|(what, count)| format!("  {what}: {count}")).join("\n")
}

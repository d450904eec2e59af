//! `heartland import oar`

use super::progress::Progress;
use super::{note, report};
use crate::host::config::{RegionConfig, find_region, load_regions};
use crate::host::data_folder::DataFolder;
use crate::host::import::{Imported, import_oar};
use crate::services::embedded;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use region_format::oar::{Mode, Report};
use region_format::{AgentId, RegionContent, RegionStore};
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    file: PathBuf,
    /// The region's name, as in its region file
    #[arg(long, value_name = "NAME")]
    region: String,
    /// Add the archive's objects, and keep all that the region has
    #[arg(long)]
    merge: bool,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let cannot_import = || format!("cannot import {}", args.file.display());
    let file = File::open(&args.file).with_context(cannot_import)?;
    let folder = DataFolder::open(data)?;
    let _lock = folder.lock()?;
    let settings = Settings::load(&folder.settings_file())?;
    let regions = load_regions(&folder, &settings)?;
    let region = find_region(&regions, &args.region)?;
    let services = embedded::open(&folder.databases())?;
    let store =
        RegionStore::open(folder.region_dir(region.id))?.keeping(settings.snapshots_kept as usize);
    let mode = if args.merge { Mode::Merge } else { Mode::Replace };
    let content = starting_content(&store, region, mode)?;

    let mut progress = Progress::start(file, &args.file).with_context(cannot_import)?;
    let imported = import_oar(&mut progress, mode, region.id, content, &services)
        .with_context(cannot_import)?;
    store.save(&imported.content).with_context(cannot_import)?;
    progress.finish();

    for warning in &imported.report.warnings {
        note(&format!("warning: {warning}"));
    }
    report(&format!("Imported {} into {}:", args.file.display(), region.name));
    report(&summary(&imported));
    Ok(())
}

fn starting_content(
    store: &RegionStore,
    region: &RegionConfig,
    mode: Mode,
) -> Result<RegionContent> {
    let new_land = || RegionContent::new(region.size, AgentId::NIL);
    let Some(snapshot) = super::recover(store)? else { return Ok(new_land()) };
    let stored = snapshot.load()?;
    if stored.size() == region.size {
        return Ok(stored);
    }
    ensure!(
        mode == Mode::Replace,
        "cannot merge into {:?}: it was saved at {} m, and its region file now says {} m",
        region.name,
        stored.size().metres(),
        region.size.metres()
    );
    Ok(RegionContent { settings: stored.settings, handovers: stored.handovers, ..new_land() })
}

fn summary(imported: &Imported) -> String {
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

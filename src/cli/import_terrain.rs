//! `heartland import terrain`

use super::import_oar::{open_store, starting_content};
use super::report;
use crate::host::config::{find_region, load_regions};
use crate::host::data_folder::DataFolder;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use region_format::oar::Mode;
use region_format::terrain_file::{Format, MAX_FILE_BYTES};
use region_format::{RegionContent, RegionSize, Terrain};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// Its ending gives the format: .r32, .f32, .raw, .png or .ter
    file: PathBuf,
    /// The region's name, as in its region file
    #[arg(long, value_name = "NAME")]
    region: String,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let cannot_import = || format!("cannot import {}", args.file.display());
    let folder = DataFolder::open(data)?;
    let _lock = folder.lock()?;
    let settings = Settings::load(&folder.settings_file())?;
    let regions = load_regions(&folder, &settings)?;
    let region = find_region(&regions, &args.region)?;
    let terrain = read(&args.file, region.size).with_context(cannot_import)?;
    let store = open_store(&folder, &settings, region)?;
    let content = RegionContent { terrain, ..starting_content(&store, region, Mode::Merge)? };
    store.save(&content).with_context(cannot_import)?;

    let heights = content.terrain.tiles().iter().flat_map(|tile| tile.iter().copied());
    let (low, high) = (heights.clone().fold(f32::MAX, f32::min), heights.fold(f32::MIN, f32::max));
    let (file, name) = (args.file.display(), &region.name);
    report(&format!("Imported {file} into {name}: the ground runs from {low:.2} to {high:.2} m."));
    Ok(())
}

fn read(file: &Path, size: RegionSize) -> Result<Terrain> {
    let (format, mut bytes) = (Format::of(file)?, Vec::new());
    let length = File::open(file)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(length as u64 <= MAX_FILE_BYTES, "it is over the limit of {MAX_FILE_BYTES} bytes");
    Ok(format.read(&bytes, size)?)
}

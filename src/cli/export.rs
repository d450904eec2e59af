//! `heartland export`

use super::progress::Bar;
use super::{note, report};
use crate::host::config::{RegionConfig, find_region, load_regions};
use crate::host::data_folder::DataFolder;
use crate::host::export::{pack_inventory, stored_content};
use crate::services::{AvatarName, Services};
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use region_format::oar::{Listing, Packer};
use region_format::terrain_file::Format;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a region and its assets as an OpenSimulator archive
    Oar {
        /// The archive to write
        file: PathBuf,
        /// The region's name, as in its region file
        #[arg(long, value_name = "NAME", required_unless_present = "all")]
        region: Option<String>,
        /// Every region, in one archive
        #[arg(long, conflicts_with = "region")]
        all: bool,
    },
    /// Write a person's inventory and its assets as an OpenSimulator inventory archive
    Iar {
        /// The archive to write
        file: PathBuf,
        /// Whose inventory: "Ada Lake"
        #[arg(long, value_name = "NAME")]
        user: AvatarName,
    },
    /// Write a region's heights
    Terrain {
        /// Its ending gives the format: .r32, .f32, .raw, .png or .ter
        file: PathBuf,
        /// The region's name, as in its region file
        #[arg(long, value_name = "NAME")]
        region: String,
    },
}

/// The lines of a summary.
type Rows = Vec<(&'static str, usize)>;

pub fn run(command: Command, data: &Path) -> Result<()> {
    ensure!(data.is_dir(), "there is no world in {}", data.display());
    let folder = DataFolder::open(data)?;
    let (Command::Oar { file, .. } | Command::Iar { file, .. } | Command::Terrain { file, .. }) =
        &command;
    let rows = write_whole(file, |out| match &command {
        Command::Oar { region, .. } => oar(out, &folder, region.as_deref()),
        Command::Iar { user, .. } => iar(out, &folder, user),
        Command::Terrain { region, .. } => terrain(out, &folder, region, Format::of(file)?),
    });
    let rows = rows.with_context(|| format!("cannot export {}", file.display()))?;
    report(&format!("Exported {}:", file.display()));
    rows.iter().for_each(|(what, count)| report(&format!("  {what}: {count}")));
    Ok(())
}

/// Whatever has the name stays until the new file is complete and on disk.
fn write_whole(file: &Path, write: impl FnOnce(&File) -> Result<Rows>) -> Result<Rows> {
    ensure!(!file.exists() || file.is_file(), "that name is taken by something that is not a file");
    let file = std::path::absolute(file)?;
    let parent = file.parent().context("it is not a file's name")?;
    let unfinished = tempfile::Builder::new().prefix("unfinished-export-").tempfile_in(parent)?;
    let rows = write(unfinished.as_file())?;
    unfinished.as_file().sync_all()?;
    unfinished.persist(&file)?;
    File::open(parent)?.sync_all()?;
    Ok(rows)
}

fn regions(folder: &DataFolder) -> Result<Vec<RegionConfig>> {
    load_regions(folder, &Settings::load(&folder.settings_file())?)
}

fn listing(region: &RegionConfig) -> Listing<'_> {
    Listing { id: region.id, name: &region.name, location: region.location(), size: region.size }
}

fn oar(out: &File, folder: &DataFolder, only: Option<&str>) -> Result<Rows> {
    let (regions, time) = (regions(folder)?, UNIX_EPOCH.elapsed()?.as_secs());
    let (mut count, mut objects, mut prims) = (0, 0, 0);
    let mut load = |region: &RegionConfig| {
        note(&format!("Writing {}", region.name));
        let content = stored_content(folder, region)?;
        count += 1;
        objects += content.objects.len();
        prims += content.prim_count();
        anyhow::Ok(content)
    };
    let packer = if let Some(name) = only {
        let region = find_region(&regions, name)?;
        let content = load(region)?;
        Packer::one_region(
            out,
            time,
            &Listing { size: content.size(), ..listing(region) },
            &content,
        )?
    } else {
        let listings: Vec<_> = regions.iter().map(listing).collect();
        Packer::several_regions(out, time, &listings, |index| {
            let region = &regions[index];
            let content = load(region).map_err(io::Error::other)?;
            let resized = format!("{:?} was saved at another size than it now has", region.name);
            if content.size() == region.size { Ok(content) } else { Err(io::Error::other(resized)) }
        })?
    };
    let rows = vec![("regions", count), ("objects", objects), ("prims", prims)];
    finish(packer, &super::services(folder)?, rows)
}

fn iar(out: &File, folder: &DataFolder, user: &AvatarName) -> Result<Rows> {
    let services = super::services(folder)?;
    let account = services.accounts.by_name(user)?;
    let account = account.with_context(|| format!("there is no account named {user}"))?;
    let time = UNIX_EPOCH.elapsed()?.as_secs();
    let (packer, folders, items) = pack_inventory(out, time, account.id, &services)?;
    finish(packer, &services, vec![("folders", folders), ("items", items)])
}

fn finish(packer: Packer<&File>, services: &Services, mut rows: Rows) -> Result<Rows> {
    note("Writing assets");
    let mut bar = Bar::new(0, "{wide_bar} {pos}/{len}")?;
    let fetch = |id| services.assets.get(id).map_err(io::Error::other);
    let gathered = packer.finish(fetch, |done, known| bar.set(done as u64, known as u64))?;
    bar.finish();
    gathered.missing.iter().for_each(|id| note(&format!("warning: the asset {id} is missing")));
    rows.extend([("assets", gathered.assets), ("missing assets", gathered.missing.len())]);
    Ok(rows)
}

fn terrain(mut out: &File, folder: &DataFolder, name: &str, format: Format) -> Result<Rows> {
    let ground = stored_content(folder, find_region(&regions(folder)?, name)?)?.terrain;
    let file = format.write(&ground)?;
    out.write_all(&file)?;
    let written = format.read(&file, ground.size())?;
    let tiles = ground.tiles().iter().zip(written.tiles());
    let pairs = tiles.flat_map(|(exact, written)| exact.iter().zip(written.iter()));
    let error = pairs.map(|(exact, written)| (exact - written).abs()).fold(0.0, f32::max);
    let side = ground.size().metres() as usize;
    Ok(vec![("metres across", side), ("largest rounding in mm", (error * 1000.0).ceil() as usize)])
}

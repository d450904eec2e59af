//! Writing regions, inventories and terrain to files.

use super::imports::{Iar, Terrain};
use super::{Progress, World, region_named};
use crate::host::Rejection;
use crate::host::config::RegionConfig;
use crate::host::export::pack_inventory;
use anyhow::Result;
use region_format::AssetId;
use region_format::oar::{Listing, Packer};
use region_format::terrain_file::Format;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Oar {
    /// The archive to write
    pub file: PathBuf,
    /// The region's name, as in its region file
    #[arg(long, value_name = "NAME", required_unless_present = "all")]
    pub region: Option<String>,
    /// Every region, in one archive
    #[arg(long, conflicts_with = "region")]
    #[serde(default)]
    pub all: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ExportedRegions {
    pub regions: usize,
    pub objects: usize,
    pub prims: usize,
    #[serde(flatten)]
    pub packed: Packed,
}

#[derive(Serialize, Deserialize)]
pub struct ExportedInventory {
    pub folders: usize,
    pub items: usize,
    #[serde(flatten)]
    pub packed: Packed,
}

#[derive(Serialize, Deserialize)]
pub struct Packed {
    pub assets: usize,
    pub missing_assets: Vec<AssetId>,
}

#[derive(Serialize, Deserialize)]
pub struct ExportedTerrain {
    pub metres_across: usize,
    pub largest_rounding_mm: usize,
}

fn listing(region: &RegionConfig) -> Listing<'_> {
    Listing { id: region.id, name: &region.name, location: region.location(), size: region.size }
}

pub fn oar(world: &World, request: Oar) -> Result<ExportedRegions> {
    if request.all == request.region.is_some() {
        return Err(Rejection::invalid("give either region or all"));
    }
    let (regions, time) = (world.regions()?, UNIX_EPOCH.elapsed()?.as_secs());
    let (mut count, mut objects, mut prims) = (0, 0, 0);
    let mut load = |region: &RegionConfig| {
        world.note(format!("Writing {}", region.name));
        let content = world.latest_content(region)?;
        count += 1;
        objects += content.objects.len();
        prims += content.prim_count();
        anyhow::Ok(content)
    };
    let packed = write_whole(world, &request.file, |out| {
        if let Some(name) = &request.region {
            let region = region_named(&regions, name)?;
            let content = load(region)?;
            let listing = Listing { size: content.size(), ..listing(region) };
            return finish(world, Packer::one_region(out, time, &listing, &content)?);
        }
        let listings: Vec<_> = regions.iter().map(listing).collect();
        let packer = Packer::several_regions(out, time, &listings, |index| {
            let region = &regions[index];
            let content = load(region).map_err(io::Error::other)?;
            let resized = format!("{:?} was saved at another size than it now has", region.name);
            if content.size() == region.size { Ok(content) } else { Err(io::Error::other(resized)) }
        });
        finish(world, packer?)
    })?;
    Ok(ExportedRegions { regions: count, objects, prims, packed })
}

pub fn iar(world: &World, request: Iar) -> Result<ExportedInventory> {
    let (owner, time) = (world.account(&request.user)?.id, UNIX_EPOCH.elapsed()?.as_secs());
    write_whole(world, &request.file, |out| {
        let (packer, folders, items) = pack_inventory(out, time, owner, &world.services)?;
        Ok(ExportedInventory { folders, items, packed: finish(world, packer)? })
    })
}

pub fn terrain(world: &World, request: Terrain) -> Result<ExportedTerrain> {
    let format = Format::of(&request.file).map_err(Rejection::invalid)?;
    let ground = world.latest_content(region_named(&world.regions()?, &request.region)?)?.terrain;
    let file = format.write(&ground).map_err(Rejection::invalid)?;
    let written = format.read(&file, ground.size())?;
    let tiles = ground.tiles().iter().zip(written.tiles());
    let pairs = tiles.flat_map(|(exact, written)| exact.iter().zip(written.iter()));
    let error = pairs.map(|(exact, written)| (exact - written).abs()).fold(0.0, f32::max);
    write_whole(world, &request.file, |mut out| Ok(out.write_all(&file)?))?;
    Ok(ExportedTerrain {
        metres_across: ground.size().metres() as usize,
        largest_rounding_mm: (error * 1000.0).ceil() as usize,
    })
}

fn finish(world: &World, packer: Packer<&File>) -> Result<Packed> {
    world.note_whose_services();
    world.note("Writing assets".into());
    let fetch = |id| world.services.assets.get(id).map_err(io::Error::other);
    let show =
        |done: usize, known: usize| (world.watcher)(Progress::Done(done as u64, known as u64));
    let gathered = packer.finish(fetch, show)?;
    Ok(Packed { assets: gathered.assets, missing_assets: gathered.missing })
}

/// Whatever has the name stays until the new file is complete and on disk.
fn write_whole<T>(world: &World, file: &Path, write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    world.check_path(file)?;
    let file = std::path::absolute(file)?;
    let Some(parent) = file.parent().filter(|_| !file.exists() || file.is_file()) else {
        return Err(Rejection::invalid("that name is taken by something that is not a file"));
    };
    let unfinished = tempfile::Builder::new().prefix("unfinished-export-").tempfile_in(parent);
    let unfinished = unfinished.map_err(|error| world.file_failure(error))?;
    let written = write(unfinished.as_file())?;
    unfinished.as_file().sync_all()?;
    unfinished.persist(&file).map_err(|failure| world.file_failure(failure.error))?;
    File::open(parent)?.sync_all()?;
    tracing::info!(?file, "exported");
    Ok(written)
}

//! Bringing archives and terrain files into a world.

use super::spool::Spooled;
use super::{Progress, World, live, region_named};
use crate::host::config::RegionConfig;
use crate::host::data_folder::FolderLock;
use crate::host::import::{Import, Imported};
use crate::host::import_inventory::{ImportedInventory, import_iar};
use crate::host::membership::settle_estates;
use crate::host::{Rejection, new_content};
use crate::scene::Delivery;
use crate::services::Services;
use crate::viewer::inventory::tell_changed;
use anyhow::{Context, Result, ensure};
use glam::Vec3;
use parking_lot::{Mutex, MutexGuard};
use region_format::iar::IarError;
use region_format::oar::{Mode, OarError, Report};
use region_format::terrain_file::{Format, MAX_FILE_BYTES};
use region_format::{RegionContent, RegionId, RegionStore, xml};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Oar {
    /// The archive
    pub file: PathBuf,
    /// The region's name, as in its region file. For an archive of several, the south-west one
    #[arg(long, value_name = "NAME")]
    pub region: String,
    /// Add the archive's objects, and keep all that the region has
    #[arg(long)]
    #[serde(default)]
    pub merge: bool,
    /// Move the merged objects by so many metres east, north and up
    #[arg(long, value_name = "X,Y,Z", requires = "merge", allow_hyphen_values = true)]
    #[arg(value_parser = displacement)]
    pub displacement: Option<Vec3>,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Iar {
    /// The archive
    pub file: PathBuf,
    /// Whose inventory: "Ada Lake"
    #[arg(long, value_name = "NAME")]
    pub user: String,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terrain {
    /// Its ending gives the format: .r32, .f32, .raw, .png or .ter
    pub file: PathBuf,
    /// The region's name, as in its region file
    #[arg(long, value_name = "NAME")]
    pub region: String,
}

#[derive(Serialize, Deserialize)]
pub struct ImportedRegion {
    pub region: String,
    pub objects: usize,
    pub prims: usize,
    pub assets: usize,
    pub parcels: usize,
    pub unknown_owners: usize,
    pub moved_inside: usize,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ImportedTerrain {
    pub region: String,
    pub lowest: f32,
    pub highest: f32,
}

fn displacement(text: &str) -> Result<Vec3, &'static str> {
    let metres = xml::triple(text).map(Vec3::from);
    metres.ok_or("give three numbers with commas between, such as 10,0,-2.5")
}

pub fn oar(world: &World, request: Oar) -> Result<Vec<ImportedRegion>> {
    if request.displacement.is_some_and(|metres| !request.merge || !metres.is_finite()) {
        return Err(Rejection::invalid("a displacement is three finite numbers, and needs merge"));
    }
    let (file, _turn) = (world.open(&request.file)?, world.take_turn()?);
    let (regions, services) = (world.regions()?, &world.services_for_import());
    let first = region_named(&regions, &request.region)?;
    if let (Some(grid), None) = (&world.settings.grid, &world.simulator) {
        settle_estates(services, grid, &regions)?;
    }
    let mode = if request.merge { Mode::Merge } else { Mode::Replace };
    let displacement = request.displacement.unwrap_or_default();
    let import = Import { services, regions: &regions, first, mode, displacement };
    let before = RefCell::new(HashMap::<RegionId, RegionContent>::new());
    let starting = |region: &RegionConfig| {
        let Some(simulator) = &world.simulator else { return world.starting(region, mode) };
        live::running(simulator, region)?;
        // Its objects go on changing, so the region itself decides what becomes of them.
        let content = RegionContent { objects: Vec::new(), ..world.latest_content(region)? };
        before.borrow_mut().insert(region.id, content.clone());
        Ok(content)
    };
    // Damage elsewhere must not stand in the way of this region.
    let other = |region: &RegionConfig| world.latest_content(region).ok();
    let imported = import.run(file, starting, other).map_err(blame_the_file)?;
    let summaries = imported.iter().map(summary).collect();

    if let Some(simulator) = &world.simulator {
        let before = before.into_inner();
        let deliveries = imported.into_iter().map(|Imported { region, content, .. }| {
            (region, difference(&before[&region.id], content, mode))
        });
        live::deliver(simulator, deliveries.collect())?;
    } else {
        for Imported { region, content, .. } in imported {
            let saved = world.store(region)?.save(&content);
            saved.with_context(|| format!("cannot save {:?}", region.name))?;
        }
    }
    tracing::info!(file = ?request.file, region = first.name, ?mode, "archive imported");
    Ok(summaries)
}

/// What the archive lacks is left out, lest it undo what people have done since `before`.
fn difference(before: &RegionContent, after: RegionContent, mode: Mode) -> Delivery {
    Delivery {
        settings: Some(after.settings).filter(|it| *it != before.settings),
        terrain: Some(after.terrain).filter(|it| *it != before.terrain),
        parcels: Some(after.parcels).filter(|it| *it != before.parcels),
        objects: after.objects.into_iter().map(Arc::unwrap_or_clone).collect(),
        replaces_objects: mode == Mode::Replace,
    }
}

fn summary(imported: &Imported<'_>) -> ImportedRegion {
    let Report { objects, prims, assets, parcels, moved_inside, warnings } =
        imported.report.clone();
    let (region, unknown_owners) = (imported.region.name.clone(), imported.unknown_owners);
    ImportedRegion {
        region,
        objects,
        prims,
        assets,
        parcels,
        unknown_owners,
        moved_inside,
        warnings,
    }
}

pub fn iar(world: &World, request: Iar) -> Result<ImportedInventory> {
    world.note_whose_services();
    let (file, _turn) = (world.open(&request.file)?, world.take_turn()?);
    let owner = world.account(&request.user)?;
    let name = request.file.file_stem().unwrap_or_default().to_string_lossy();
    let imported = import_iar(file, &name, owner.id, &world.services_for_import());
    let imported = imported.map_err(blame_the_file)?;
    tracing::info!(file = ?request.file, user = owner.name.to_string(), "inventory imported");
    // Their viewer fetches what the folder holds when it is opened.
    if let Some(simulator) = &world.simulator
        && let Ok(Some(top)) = world.services.inventory.contents(owner.id, imported.top_id)
    {
        let agent = owner.id;
        simulator.with_person(agent, move |region| tell_changed(region, agent, &[top.folder], &[]));
    }
    Ok(imported)
}

pub fn terrain(world: &World, request: Terrain) -> Result<ImportedTerrain> {
    let (file, _turn) = (world.open(&request.file)?, world.take_turn()?);
    let regions = world.regions()?;
    let region = region_named(&regions, &request.region)?;
    let read = || {
        let (format, mut bytes) = (Format::of(&request.file)?, Vec::new());
        let length = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
        ensure!(length <= MAX_FILE_BYTES, "it is over the limit of {MAX_FILE_BYTES} bytes");
        Ok(format.read(&bytes, region.size)?)
    };
    let terrain = read().map_err(Rejection::invalid)?;
    let heights = terrain.tiles().iter().flat_map(|tile| tile.iter().copied());
    let lowest = heights.clone().fold(f32::MAX, f32::min);
    let highest = heights.fold(f32::MIN, f32::max);
    if let Some(simulator) = &world.simulator {
        let delivery = Delivery { terrain: Some(terrain), ..Delivery::default() };
        live::deliver(simulator, vec![(region, delivery)])?;
    } else {
        let content = RegionContent { terrain, ..world.starting(region, Mode::Merge)? };
        world.store(region)?.save(&content)?;
    }
    tracing::info!(file = ?request.file, region = region.name, "terrain imported");
    Ok(ImportedTerrain { region: region.name.clone(), lowest, highest })
}

fn blame_the_file(error: anyhow::Error) -> anyhow::Error {
    let is_its_fault = |error: &OarError| !matches!(error, OarError::StoringAsset(_));
    let is_bad = match error.downcast_ref() {
        Some(IarError::Packing(packing)) => is_its_fault(packing),
        Some(_) => true,
        None => error.downcast_ref().is_some_and(is_its_fault),
    };
    if is_bad { Rejection::invalid(error) } else { error }
}

impl World<'_> {
    /// One import at a time: each must see the ids that the one before has given out.
    fn take_turn(&self) -> Result<(Option<FolderLock>, MutexGuard<'static, ()>)> {
        static TURN: Mutex<()> = Mutex::new(());
        let busy = || Rejection::conflict("another import is under way; try again when it is done");
        Ok((self.lock()?, TURN.try_lock().ok_or_else(busy)?))
    }

    fn open(&self, path: &Path) -> Result<Watched<'_>> {
        self.check_path(path)?;
        let metadata = path.metadata().map_err(|error| self.file_failure(error))?;
        if metadata.is_dir() {
            return Err(Rejection::invalid("it is a folder"));
        }
        // Nobody could end a server's wait for a pipe.
        if self.simulator.is_some() && !metadata.is_file() {
            return Err(Rejection::invalid("a running server reads only regular files"));
        }
        let file = File::open(path).map_err(|error| self.file_failure(error))?;
        self.note(format!("Reading {}", path.display()));
        Ok(Watched { file, read: 0, length: metadata.len(), watcher: self.watcher })
    }

    /// A grid's assets are held back in a file already.
    fn services_for_import(&self) -> Services {
        let mut services = self.services.clone();
        if self.simulator.is_some() && self.settings.grid.is_none() {
            let (store, folder) = (services.assets, self.folder.root().into());
            services.assets = Arc::new(Spooled { store, folder });
        }
        services
    }

    fn store(&self, region: &RegionConfig) -> Result<RegionStore> {
        let store = RegionStore::open(self.folder.region_dir(region.id))?;
        Ok(store.keeping(self.settings.snapshots_kept as usize))
    }

    /// Of a stopped world. Only a replacing import may change a region's size.
    fn starting(&self, region: &RegionConfig, mode: Mode) -> Result<RegionContent> {
        let recovery = self.store(region)?.recover()?;
        recovery.warnings().for_each(|warning| self.note(format!("warning: {warning}")));
        let Some(snapshot) = recovery.snapshot else { return Ok(new_content(region)) };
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
        Ok(RegionContent { settings, handovers, crossings, ..new_content(region) })
    }
}

/// A file that tells how much of it has been read.
struct Watched<'a> {
    file: File,
    read: u64,
    length: u64,
    watcher: &'a dyn Fn(Progress),
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.read += count as u64;
        (self.watcher)(Progress::Done(self.read, self.length));
        Ok(count)
    }
}

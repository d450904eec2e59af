//! Being part of a grid: its services, the estate's owner, and joining and leaving.

use super::config::RegionConfig;
use super::data_folder::DataFolder;
use super::person::Person;
use crate::services::{Account, Listing, ServiceResult, Services, embedded, robust};
use crate::settings::{GridSettings, Settings};
use crate::viewer::{LocalRegion, access_level};
use anyhow::{Context, Result};
use region_format::{AssetId, Estate};

/// Those of the grid that the settings name, or else the world's own.
pub fn open_services(folder: &DataFolder, settings: &Settings) -> Result<Services> {
    let local = embedded::open(&folder.databases())?;
    let Some(grid) = &settings.grid else { return Ok(local) };
    Ok(robust::open(grid, folder.root(), local, robust::PATIENCE)?)
}

/// Gives `estate_owner` each estate whose owner has no account on the grid. Says whether all now
/// have one who does.
pub fn settle_estates(
    services: &Services,
    grid: &GridSettings,
    regions: &[RegionConfig],
) -> Result<bool> {
    for region in regions {
        let estate = services.estates.of_region(region.id)?;
        if estate.owner.map(|id| services.accounts.by_id(id)).transpose()?.flatten().is_none() {
            let Some(named) = &grid.estate_owner else { return Ok(false) };
            let owner = account(services, named).context("cannot find the estate_owner")?;
            let revision = estate.revision + 1;
            services.estates.store(&Estate { owner: Some(owner.id), revision, ..estate })?;
        }
    }
    Ok(true)
}

fn account(services: &Services, name_or_id: &str) -> Result<Account> {
    let found = Person::parse(name_or_id)?.account(services);
    found?.with_context(|| format!("the grid has no account {name_or_id:?}"))
}

pub(super) fn listing(
    services: &Services,
    region: &LocalRegion,
    map_texture: AssetId,
) -> ServiceResult<Listing> {
    let owner = services.estates.of_region(region.info.id)?.owner.unwrap_or_default();
    Ok(Listing { access: access_level(&*region.settings()?), owner, map_texture })
}

pub(super) fn join(services: &Services, region: &LocalRegion) -> ServiceResult<()> {
    // A crash leaves its people marked as online, and the grid would refuse their next login.
    services.presence.log_out_region(region.info.id)?;
    // From now on they are known, and no viewer waits for them.
    services.grid.features()?;
    services.grid.register_as(region.info.clone(), listing(services, region, AssetId::NIL)?)
}

/// Only the first call tells the grid.
pub(super) fn leave(services: &Services, region: &LocalRegion) {
    if !std::mem::replace(&mut *region.has_left_grid.lock(), true) {
        log_failure(region, services.grid.deregister(region.info.id));
    }
}

/// A grid that cannot be told is no reason to stop less cleanly.
pub(super) fn log_failure(region: &LocalRegion, outcome: ServiceResult<()>) {
    if let Err(error) = outcome {
        tracing::warn!(region = region.info.name, "the grid was not told of the stop: {error}");
    }
}

//! Makes a world of an installation's databases, region files and settings.

mod address;
mod assets;
mod database;
mod estates;
mod folders;
mod groups;
mod inventory;
mod library;
mod people;
mod prims;
mod regions;
mod report;
mod row;
mod running;
mod social;
mod source;
mod staging;
mod terrain;

pub use address::Address;
pub use prims::decode as decode_prim;
pub use report::{Lines, Report};
pub use source::Progress;
pub use terrain::decode as decode_terrain;

use super::{Installation, Mode};
use crate::host::config::RegionConfig;
use crate::host::data_folder::DataFolder;
use crate::host::new_content;
use crate::services::embedded::Founding;
use crate::settings::Settings;
use anyhow::{Context, Result};
use region_format::{RegionStore, oar};
use source::{Source, Store};
use staging::Staging;
use std::fs;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// The whole world appears in `data`, or nothing does. A dry run does not look at `data`.
pub fn move_over(
    installation: &Installation,
    data: &Path,
    dry_run: bool,
    progress: Progress,
) -> Result<Report> {
    running::check_is_stopped(installation.bin())?;
    let regions = installation.regions()?;
    let grid = installation.mode() == Mode::Grid;
    let source = Source::new(installation, Report { dry_run, grid, ..Report::default() }, progress);
    if dry_run {
        // The services' own rules decide what is refused, so they are filled all the same.
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        return build(source, &regions, &DataFolder::open(scratch.path().join("world"))?);
    }
    let staging = Staging::begin(data)?;
    let report = build(source, &regions, &staging.folder)?;
    staging.commit().map(|()| report)
}

fn build(mut source: Source, configs: &[RegionConfig], folder: &DataFolder) -> Result<Report> {
    let Source { installation, report: Report { dry_run, grid, .. }, .. } = source;
    let world = Founding::open(&folder.databases())?;
    let people = if grid {
        None
    } else {
        for store in [Store::REGIONS, Store::ESTATES, inventory::STORE, assets::STORE] {
            source.open(store)?;
        }
        Some(people::carry(&mut source, &world)?)
    };

    let regions = regions::read(&mut source, configs)?;
    estates::carry(&mut source, &world, &regions, people.as_ref())?;
    for regions::Region { config, archive, .. } in regions {
        let estate_owner = world.services.estates.of_region(config.id)?.owner.unwrap_or_default();
        let mut content = new_content(config);
        content.parcels.iter_mut().for_each(|parcel| parcel.owner = estate_owner);
        let oar::Report { objects, prims, parcels, warnings, .. } =
            archive.apply(&mut content, oar::Mode::Replace, |owner| {
                owner.non_nil().unwrap_or(estate_owner)
            });
        let name = config.name.clone();
        for warning in warnings {
            source.report.warnings.add(format_args!("region {name:?}: {warning}"));
        }
        if !dry_run {
            let saved = RegionStore::open(folder.region_dir(config.id))?.save(&content);
            saved.with_context(|| format!("cannot save the region {name:?}"))?;
        }
        source.report.regions.push(report::MovedRegion { name, objects, prims, parcels });
    }

    if let Some(people) = &people {
        inventory::carry(&mut source, &world, people)?;
        social::carry(&mut source, &world.services, people)?;
        groups::carry(&mut source, &world, people)?;
        assets::carry(&mut source, (!dry_run).then_some(&*world.services.assets))?;
    }
    let mut report = source.finish()?;
    write_configuration(installation, folder, &world, &mut report)?;
    Ok(report)
}

fn write_configuration(
    installation: &Installation,
    folder: &DataFolder,
    world: &Founding,
    report: &mut Report,
) -> Result<()> {
    for file in installation.region_files()? {
        let to = folder.region_files().join(file.file_name().unwrap_or_default());
        let copied = fs::read(&file).and_then(|text| fs::write(to, text));
        copied.with_context(|| format!("cannot copy {}", file.display()))?;
    }
    let super::Carried { mut toml, notes, .. } = installation.carry_settings();
    report.settings = notes;
    if let Some(index) = toml::from_str::<Settings>(&toml)?.default_library {
        toml = library::carry(&toml, &index, folder.root(), &*world.services.assets, report);
    }
    // It may hold a grid's password, and the data folder may be one that others can read.
    let mut file = fs::OpenOptions::new();
    let file = file.write(true).create_new(true).mode(0o600).open(folder.settings_file());
    file.and_then(|mut file| file.write_all(toml.as_bytes())).context("cannot write the settings")
}

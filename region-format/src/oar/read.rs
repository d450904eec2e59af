//! Sorts an archive's files into objects, land, settings and assets as they stream past.

use super::control::{self, Listed, Offset};
use super::land::Sizes;
use super::{Archive, Heightmap, Limit, OarError, assets, entries};
use crate::warnings::quoted;
use crate::xml::{self, Notes};
use crate::{Asset, AssetType, Parcel, RegionSize};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::{self, Read};

/// Reads an archive of one region that is no larger than `region`.
pub fn read(
    reader: impl Read,
    region: RegionSize,
    on_asset: impl FnMut(Asset) -> io::Result<()>,
) -> Result<Archive, OarError> {
    let regions = read_regions(reader, |offset| (offset == [0, 0]).then_some(region), on_asset)?;
    regions.into_iter().next().ok_or(OarError::NoControlFile)
}

/// Reads each region of an archive. `region_at` gives the size of the region that is to take it.
///
/// Assets go to `on_asset` as they come, before the archive is known to be whole: keep them only if
/// this succeeds. They are counted with the first region.
pub fn read_regions(
    reader: impl Read,
    region_at: impl Fn(Offset) -> Option<RegionSize>,
    mut on_asset: impl FnMut(Asset) -> io::Result<()>,
) -> Result<Vec<Archive>, OarError> {
    let (mut reading, mut targets) = (Reading::default(), None);
    let target = |listed: Listed| {
        let [east, north] = listed.offset;
        let no_region = || OarError::NoRegion { folder: quoted(&listed.folder), east, north };
        let region = region_at(listed.offset).ok_or_else(no_region)?;
        let sizes = Sizes { stated: listed.extent, region };
        listed.extent.map(|extent| sizes.check(extent)).transpose()?;
        Ok::<_, OarError>((listed, sizes))
    };
    entries::for_each_entry(reader, |path, data| match data {
        Some(data) if path == control::PATH => {
            let listed = control::regions(&data)?.into_iter();
            targets = Some(listed.map(target).collect::<Result<_, _>>()?);
            Ok(())
        }
        Some(data) => reading.file(path, data, &mut on_asset),
        None => Ok(()),
    })?;
    reading.finish(targets.ok_or(OarError::NoControlFile)?)
}

#[derive(Default)]
struct Reading {
    /// By their folders under `regions/`. What is in no such folder has the empty name.
    parts: BTreeMap<String, Part>,
    assets: usize,
    prims: u64,
    kept_bytes: u64,
}

#[derive(Default)]
struct Part {
    archive: Archive,
    /// Land waits, with its paths, for the control file, which need not come first.
    terrain: Option<(String, Vec<u8>)>,
    parcels: Vec<(String, Parcel)>,
}

impl Reading {
    fn file(
        &mut self,
        path: &str,
        data: Vec<u8>,
        on_asset: &mut impl FnMut(Asset) -> io::Result<()>,
    ) -> Result<(), OarError> {
        let in_region = path.strip_prefix("regions/").and_then(|rest| rest.split_once('/'));
        let (folder, inner) = in_region.unwrap_or(("", path));
        Limit::REGIONS.check(self.parts.len() as u64)?;
        let part = self.parts.entry(control::folder_key(folder)).or_default();
        let notes = &mut Notes { source: path, warnings: &mut part.archive.warnings };
        match inner.split_once('/').unwrap_or(("", inner)) {
            ("objects", _) => {
                let object = xml::object(&data, notes).map_err(OarError::in_entry(path))?;
                self.prims += object.prims().len() as u64;
                Limit::PRIMS.check(self.prims)?;
                count_kept(&mut self.kept_bytes, &object)?;
                part.archive.objects.push(object);
            }
            ("landdata", _) => {
                let parcel = xml::parcel(&data, notes).map_err(OarError::in_entry(path))?;
                count_kept(&mut self.kept_bytes, &parcel)?;
                part.parcels.push((path.into(), parcel));
                Limit::PARCELS.check(part.parcels.len() as u64)?;
            }
            ("settings", _) if part.archive.settings.is_none() => {
                let settings = xml::settings(&data, notes).map_err(OarError::in_entry(path))?;
                part.archive.settings = Some(settings);
            }
            ("terrains", name) if part.terrain.is_none() => {
                let name = name.to_ascii_lowercase();
                if !name.ends_with(".r32") && !name.ends_with(".f32") {
                    return Err(OarError::bad_entry(path, "terrain must be an .r32 file"));
                }
                count_kept(&mut self.kept_bytes, &data)?;
                part.terrain = Some((path.into(), data));
            }
            ("settings" | "terrains", _) => {
                return Err(OarError::bad_entry(path, "a region can have only one such file"));
            }
            ("assets", name) if let Some((id, kind)) = assets::parse_name(name) => {
                if kind == AssetType::UNKNOWN {
                    notes.warnings.add(format_args!("{path:?}: kept as an asset of unknown type"));
                }
                on_asset(Asset::new(id, kind, data)).map_err(OarError::StoringAsset)?;
                self.assets += 1;
            }
            ("inventory", _) => return Err(OarError::Inventory),
            _ => notes.warnings.add(format_args!("{path:?}: not part of an OAR, and left out")),
        }
        Ok(())
    }

    fn finish(mut self, targets: Vec<(Listed, Sizes)>) -> Result<Vec<Archive>, OarError> {
        let mut regions = Vec::new();
        for (listed, sizes) in targets {
            let Part { mut archive, terrain, parcels } =
                self.parts.remove(&listed.folder).unwrap_or_default();
            if let Some((path, r32)) = terrain {
                let heights = Heightmap::from_r32(&path, &r32, sizes, &mut archive.warnings)?;
                archive.terrain = Some(heights);
            }
            for (path, mut parcel) in parcels {
                sizes.fit_parcel(&path, &mut parcel)?;
                archive.parcels.push(parcel);
            }
            let assets = std::mem::take(&mut self.assets);
            regions.push(Archive { offset: listed.offset, assets, ..archive });
        }
        for (folder, Part { archive, terrain, parcels }) in self.parts {
            let has_land = terrain.is_some() || !parcels.is_empty() || archive.settings.is_some();
            if has_land || !archive.objects.is_empty() {
                let cause = "it holds a region that archive.xml does not list";
                return Err(OarError::bad_entry(&format!("regions/{folder}"), cause));
            }
            for line in archive.warnings.into_lines() {
                regions.iter_mut().take(1).for_each(|it| it.warnings.add(format_args!("{line}")));
            }
        }
        Ok(regions)
    }
}

fn count_kept(total: &mut u64, record: &impl Serialize) -> Result<(), OarError> {
    let bytes = postcard::serialize_with_flavor(record, postcard::ser_flavors::Size::default());
    *total += bytes.map_err(io::Error::other)? as u64;
    Limit::KEPT_BYTES.check(*total)
}

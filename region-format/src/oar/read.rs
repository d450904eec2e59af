//! Sorts an archive's files into objects, land, settings and assets as they stream past.

use super::land::Sizes;
use super::{Archive, Heightmap, Limit, OarError, assets, control, entries};
use crate::xml::{self, Notes};
use crate::{Asset, AssetType, Parcel, RegionSize};
use serde::Serialize;
use std::io::{self, Read};

/// Reads an archive of one region that is no larger than `region`.
///
/// Assets go to `on_asset` as they come, before the archive is known to be whole: keep them only if
/// this succeeds.
pub fn read(
    reader: impl Read,
    region: RegionSize,
    mut on_asset: impl FnMut(Asset) -> io::Result<()>,
) -> Result<Archive, OarError> {
    let mut reading = Reading {
        archive: Archive::default(),
        sizes: Sizes { stated: None, region },
        has_control_file: false,
        folder: None,
        terrain: None,
        parcels: Vec::new(),
        prims: 0,
        kept_bytes: 0,
    };
    entries::for_each_entry(reader, |path, data| {
        data.map_or(Ok(()), |data| reading.file(path, data, &mut on_asset))
    })?;
    reading.finish()
}

struct Reading {
    archive: Archive,
    sizes: Sizes,
    has_control_file: bool,
    /// Under `regions/`, in the layout of version 1.
    folder: Option<String>,
    /// Land waits, with its paths, for the control file, which need not come first.
    terrain: Option<(String, Vec<u8>)>,
    parcels: Vec<(String, Parcel)>,
    prims: u64,
    kept_bytes: u64,
}

impl Reading {
    fn file(
        &mut self,
        path: &str,
        data: Vec<u8>,
        on_asset: &mut impl FnMut(Asset) -> io::Result<()>,
    ) -> Result<(), OarError> {
        let inner = self.within_region(path)?;
        let notes = &mut Notes { source: path, warnings: &mut self.archive.warnings };
        match inner.split_once('/').unwrap_or(("", inner)) {
            ("", control::PATH) => {
                self.has_control_file = true;
                let stated = control::extent(&data)?;
                self.sizes.stated = stated.map(|extent| self.sizes.check(extent)).transpose()?;
            }
            ("objects", _) => {
                let object = xml::object(&data, notes).map_err(OarError::in_entry(path))?;
                self.prims += object.prims().len() as u64;
                Limit::PRIMS.check(self.prims)?;
                self.count_kept(&object)?;
                self.archive.objects.push(object);
            }
            ("landdata", _) => {
                let parcel = xml::parcel(&data, notes).map_err(OarError::in_entry(path))?;
                self.count_kept(&parcel)?;
                self.parcels.push((path.into(), parcel));
                Limit::PARCELS.check(self.parcels.len() as u64)?;
            }
            ("settings", _) if self.archive.settings.is_none() => {
                let settings = xml::settings(&data, notes).map_err(OarError::in_entry(path))?;
                self.archive.settings = Some(settings);
            }
            ("terrains", name) if self.terrain.is_none() => {
                let name = name.to_ascii_lowercase();
                if !name.ends_with(".r32") && !name.ends_with(".f32") {
                    return Err(OarError::bad_entry(path, "terrain must be an .r32 file"));
                }
                self.terrain = Some((path.into(), data));
            }
            ("settings" | "terrains", _) => {
                return Err(OarError::bad_entry(path, "a region can have only one such file"));
            }
            ("assets", name) if let Some((id, kind)) = assets::parse_name(name) => {
                if kind == AssetType::UNKNOWN {
                    notes.warnings.add(format_args!("{path:?}: kept as an asset of unknown type"));
                }
                on_asset(Asset::new(id, kind, data)).map_err(OarError::StoringAsset)?;
                self.archive.assets += 1;
            }
            ("inventory", _) => return Err(OarError::Inventory),
            _ => notes.warnings.add(format_args!("{path:?}: not part of an OAR, and left out")),
        }
        Ok(())
    }

    /// `path` without the `regions/<folder>/` of version 1.
    fn within_region<'a>(&mut self, path: &'a str) -> Result<&'a str, OarError> {
        match path.strip_prefix("regions/").and_then(|rest| rest.split_once('/')) {
            None => Ok(path),
            Some((folder, inner)) => match self.folder.get_or_insert_with(|| folder.into()) {
                first if first == folder => Ok(inner),
                first => Err(control::several_regions([first, folder])),
            },
        }
    }

    fn count_kept(&mut self, record: &impl Serialize) -> Result<(), OarError> {
        let bytes = postcard::serialize_with_flavor(record, postcard::ser_flavors::Size::default());
        self.kept_bytes += bytes.map_err(io::Error::other)? as u64;
        Limit::KEPT_BYTES.check(self.kept_bytes)
    }

    fn finish(self) -> Result<Archive, OarError> {
        let Self { mut archive, sizes, .. } = self;
        if !self.has_control_file {
            return Err(OarError::NoControlFile);
        }
        if let Some((path, r32)) = self.terrain {
            archive.terrain = Some(Heightmap::from_r32(&path, &r32, sizes, &mut archive.warnings)?);
        }
        for (path, mut parcel) in self.parcels {
            sizes.fit_parcel(&path, &mut parcel)?;
            archive.parcels.push(parcel);
        }
        Ok(archive)
    }
}

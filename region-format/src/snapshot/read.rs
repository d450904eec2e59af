//! Maps a snapshot and decodes its sections on demand.

use super::change::apply_to_records;
use super::layout::*;
use super::{Change, SnapshotError, SnapshotFault, at};
use crate::{Crossings, Handovers};
use crate::{Object, Parcel, RegionContent, RegionSettings, RegionSize, Terrain, TerrainTile};
use memmap2::Mmap;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use zerocopy::FromBytes;
use zerocopy::little_endian::F32;

/// What a snapshot's header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    pub size: RegionSize,
    pub objects: usize,
    pub prims: usize,
}

/// A mapped snapshot, with what its journal adds. Only the pages that are read take memory, and
/// the system can take them back.
#[derive(Debug)]
pub struct Snapshot {
    path: PathBuf,
    map: Mmap,
    summary: Summary,
    later: Change,
}

impl Snapshot {
    /// Checks the header and the section table. Each section is checked when it is read.
    pub fn open(path: &Path) -> Result<Self, SnapshotError> {
        let file = File::open(path).map_err(at(path))?;
        #[allow(unsafe_code)]
        // SAFETY: a mapping is sound while nothing changes the file. A snapshot gets its name only
        // when it is complete and is never opened for writing again; deleting it keeps the pages.
        let map = unsafe { Mmap::map(&file) }.map_err(at(path))?;
        let summary = check_front(&map).map_err(at(path))?;
        Ok(Self { path: path.to_owned(), map, summary, later: Change::default() })
    }

    pub(super) fn followed_by(self, later: Change) -> Result<Self, SnapshotError> {
        let mut snapshot = Self { later, ..self };
        if snapshot.has_later_changes() {
            let content = snapshot.load()?;
            (snapshot.summary.objects, snapshot.summary.prims) =
                (content.objects.len(), content.prim_count());
        }
        Ok(snapshot)
    }

    /// Whether a journal was replayed, as after a crash.
    pub fn has_later_changes(&self) -> bool {
        !self.later.is_empty()
    }

    /// Checks every section's checksum, which is far quicker than loading.
    pub(super) fn verify(&self) -> Result<(), SnapshotError> {
        let (_, table) = front(&self.map).map_err(at(&self.path))?;
        table.iter().try_for_each(|section| self.stored(section).map(drop)).map_err(at(&self.path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn summary(&self) -> Summary {
        self.summary
    }

    pub fn settings(&self) -> Result<RegionSettings, SnapshotError> {
        self.later
            .settings
            .clone()
            .map_or_else(|| self.only(Kind::Settings), Ok)
            .map_err(at(&self.path))
    }

    pub fn parcels(&self) -> Result<Vec<Parcel>, SnapshotError> {
        let mut parcels = match self.later.parcels {
            super::ParcelChange::All(_) => Vec::new(),
            _ => self.only(Kind::Parcels).map_err(at(&self.path))?,
        };
        self.later.parcels.clone().apply_to(&mut parcels);
        Ok(parcels)
    }

    pub fn terrain(&self) -> Result<Terrain, SnapshotError> {
        self.read_terrain().map_err(at(&self.path))
    }

    pub fn handovers(&self) -> Result<Handovers, SnapshotError> {
        let mut handovers = self.only(Kind::Handovers).map_err(at(&self.path))?;
        apply_to_records(&self.later.handovers, &mut handovers);
        Ok(handovers)
    }

    pub fn crossings(&self) -> Result<Crossings, SnapshotError> {
        let mut crossings = self.only(Kind::Crossings).map_err(at(&self.path))?;
        apply_to_records(&self.later.crossings, &mut crossings);
        Ok(crossings)
    }

    /// Whether a script may have something to do. It reads no objects from the file.
    pub fn has_busy_scripts(&self) -> bool {
        self.sections(Kind::BusyScripts).is_ok_and(|found| !found.is_empty())
            || self.later.objects.values().flatten().any(|object| object.has_busy_scripts())
    }

    /// Decodes everything, the objects in parallel on the caller's rayon pool.
    pub fn load(&self) -> Result<RegionContent, SnapshotError> {
        Ok(RegionContent {
            settings: self.settings()?,
            terrain: self.terrain()?,
            parcels: self.parcels()?,
            handovers: self.handovers()?,
            crossings: self.crossings()?,
            objects: self.read_objects().map_err(at(&self.path))?,
        })
    }

    fn read_terrain(&self) -> Result<Terrain, SnapshotFault> {
        let tile = |section| -> Result<Arc<TerrainTile>, SnapshotFault> {
            let bytes = self.plain(section)?;
            let heights = <[F32; _]>::ref_from_bytes(&bytes)
                .map_err(|_| damaged("a terrain tile has the wrong length"))?;
            Ok(Arc::new(heights.map(F32::get)))
        };
        let distinct = self.sections(Kind::TerrainTile)?.into_iter().map(tile);
        let distinct = distinct.collect::<Result<Vec<_>, _>>()?;
        let index: Vec<u32> = self.only(Kind::TerrainIndex)?;
        let tiles = index.into_iter().map(|number| distinct.get(number as usize).cloned());
        tiles
            .collect::<Option<_>>()
            .and_then(|tiles| Terrain::from_tiles(self.summary.size, tiles))
            .and_then(|terrain| self.later.apply_to_terrain(terrain))
            .ok_or_else(|| damaged("the terrain's tiles do not cover the region"))
    }

    fn read_objects(&self) -> Result<Vec<Arc<Object>>, SnapshotFault> {
        let sections = self.sections(Kind::Objects)?;
        let chunks = sections.into_par_iter().map(|section| self.decode(section));
        let chunks: Vec<Vec<Arc<Object>>> = chunks.collect::<Result<_, _>>()?;
        let mut objects = chunks.concat();
        self.later.apply_to_objects(&mut objects);
        Ok(objects)
    }

    fn sections(&self, kind: Kind) -> Result<Vec<&Section>, SnapshotFault> {
        let (_, table) = front(&self.map)?;
        Ok(table.iter().filter(|section| section.kind == kind as u32).collect())
    }

    fn only<T: DeserializeOwned>(&self, kind: Kind) -> Result<T, SnapshotFault> {
        match self.sections(kind)?[..] {
            [section] => self.decode(section),
            _ => Err(damaged(format!("it must have one section of {kind:?}"))),
        }
    }

    fn decode<T: DeserializeOwned>(&self, of: &Section) -> Result<T, SnapshotFault> {
        postcard::from_bytes(&self.plain(of)?).map_err(|cause| bad_section(of, cause))
    }

    fn stored(&self, section: &Section) -> Result<&[u8], SnapshotFault> {
        let stored = usize::try_from(section.offset.get())
            .ok()
            .and_then(|offset| self.map.get(offset..)?.get(..section.stored_bytes.get() as usize))
            .filter(|stored| can_unpack_to(stored, section.plain_bytes.get() as usize))
            .ok_or_else(|| bad_section(section, "its length is impossible"))?;
        if section.checksum != crc32fast::hash(stored) {
            return Err(bad_section(section, "its checksum does not match"));
        }
        Ok(stored)
    }

    fn plain(&self, section: &Section) -> Result<Cow<'_, [u8]>, SnapshotFault> {
        let (stored, plain_bytes) = (self.stored(section)?, section.plain_bytes.get() as usize);
        if stored.len() == plain_bytes {
            return Ok(stored.into());
        }
        let plain = lz4_flex::block::decompress(stored, plain_bytes);
        plain.map(Cow::Owned).map_err(|cause| bad_section(section, cause))
    }
}

fn front(file: &[u8]) -> Result<(&Header, &[Section]), SnapshotFault> {
    let cut = || damaged("it ends before its first section");
    let rest = Preamble::check(file, MAGIC)?;
    let (header, rest) = Header::ref_from_prefix(rest).map_err(|_| cut())?;
    let count = header.section_count.get() as usize;
    let (table, _) = <[Section]>::ref_from_prefix_with_elems(rest, count).map_err(|_| cut())?;
    Ok((header, table))
}

fn check_front(file: &[u8]) -> Result<Summary, SnapshotFault> {
    let (header, table) = front(file)?;
    if header.checksum != header.checksum_with(table) {
        return Err(damaged("its header's checksum does not match"));
    }
    if header.file_bytes != file.len() as u64 {
        return Err(damaged(format!("it has {} bytes of {}", file.len(), header.file_bytes)));
    }
    Ok(Summary {
        size: header.region_metres.get().try_into().map_err(damaged)?,
        objects: header.objects.get() as usize,
        prims: header.prims.get() as usize,
    })
}

fn damaged(cause: impl Display) -> SnapshotFault {
    SnapshotFault::Damaged(cause.to_string())
}

fn bad_section(section: &Section, cause: impl Display) -> SnapshotFault {
    damaged(format!("the section of kind {} at byte {}: {cause}", section.kind, section.offset))
}

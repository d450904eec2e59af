//! OpenSimulator's region archives: reading one and putting it into regions, and writing one.

mod apply;
pub(crate) mod assets;
pub(crate) mod control;
pub(crate) mod entries;
pub(crate) mod gather;
mod land;
mod packer;
mod pieces;
mod read;
#[cfg(test)]
mod tests;
mod write;
#[cfg(test)]
mod write_tests;

pub use apply::{Mode, Report};
pub use control::Offset;
pub use gather::NOTECARD_SHADOW;
pub use land::Heightmap;
pub use packer::{Gathered, Packer};
pub use read::{read, read_regions};
pub use write::Listing;

use crate::warnings::Warnings;
use crate::xml::XmlError;
use crate::{Object, Parcel, RegionSettings};
use std::collections::HashSet;
use std::io;
use uuid::Uuid;

/// One region of an archive, but for its assets, with the ids and owners that it was saved with.
#[derive(Debug, Default)]
pub struct Archive {
    pub offset: Offset,
    pub settings: Option<RegionSettings>,
    pub terrain: Option<Heightmap>,
    pub parcels: Vec<Parcel>,
    pub objects: Vec<Object>,
    /// How many assets were handed over.
    pub assets: usize,
    warnings: Warnings,
    /// Ids that its prims and parcels cannot keep.
    taken: HashSet<Uuid>,
}

#[derive(Debug, thiserror::Error)]
pub enum OarError {
    #[error("the archive is truncated: it ends before its last file does")]
    Truncated,
    #[error("the file is not an OAR, or is damaged: {:?}", .0.to_string())]
    Damaged(io::Error),
    #[error("the file is not an OAR: it has no archive.xml")]
    NoControlFile,
    #[error("the file is an inventory archive (IAR), not an OAR")]
    Inventory,
    #[error("the archive is of version {0}; versions 0.x and 1.x can be read")]
    Version(String),
    #[error(
        "the archive's region {folder} lies {east} cells east and {north} north of its first, and \
         this world has no region there"
    )]
    NoRegion { folder: String, east: i32, north: i32 },
    #[error("the archive is {width} m by {height} m, larger than the region's {region} m")]
    LargerThanRegion { width: u32, height: u32, region: u32 },
    #[error("the archive is over the limit of {limit} {what}")]
    OverLimit { limit: u64, what: &'static str },
    #[error("{path:?} in the archive: {cause}")]
    BadEntry { path: String, cause: String },
    #[error("an asset could not be stored: {0}")]
    StoringAsset(io::Error),
}

impl OarError {
    pub(crate) fn bad_entry(path: &str, cause: impl ToString) -> Self {
        Self::BadEntry { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn in_entry(path: &str) -> impl Fn(XmlError) -> Self {
        move |cause| Self::bad_entry(path, cause)
    }
}

/// A bound on an archive, set well above real use.
pub(crate) struct Limit(pub u64, pub &'static str);

impl Limit {
    const FILES: Self = Self(4_000_000, "files");
    const FILE_BYTES: Self = Self(128 << 20, "bytes in one file");
    const PATH_BYTES: Self = Self(4096, "bytes in a file's name");
    const PADDING_BYTES: Self = Self(16 << 20, "bytes after its last file");
    const REGIONS: Self = Self(4096, "regions");
    const PRIMS: Self = Self(2_000_000, "prims");
    const PARCELS: Self = Self(4096, "parcels");
    const KEPT_BYTES: Self = Self(2 << 30, "bytes of objects, parcels and terrain");

    pub(crate) fn check(self, amount: u64) -> Result<(), OarError> {
        let Self(limit, what) = self;
        if amount > limit { Err(OarError::OverLimit { limit, what }) } else { Ok(()) }
    }
}

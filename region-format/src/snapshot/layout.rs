//! The fixed-size records at the start of a snapshot. docs/formats.md describes them.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub const MAGIC: [u8; 8] = *b"HLREGION";
pub const VERSION: u32 = 1;

/// The most that one section holds before compression.
pub const MAX_SECTION_BYTES: usize = 1 << 30;

/// The same in every version, so that any release can tell a newer file from a damaged one.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Preamble {
    pub magic: [u8; 8],
    pub version: U32,
    pub inverted_version: U32,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Header {
    /// Of the rest of the header and the section table.
    pub checksum: U32,
    pub section_count: U32,
    pub file_bytes: U64,
    pub objects: U64,
    pub prims: U64,
    pub region_metres: U32,
}

impl Header {
    pub fn checksum_with(&self, table: &[Section]) -> u32 {
        let mut crc = crc32fast::Hasher::new();
        crc.update(&self.as_bytes()[size_of::<U32>()..]);
        crc.update(table.as_bytes());
        crc.finalize()
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Section {
    pub kind: U32,
    /// Of the stored bytes.
    pub checksum: U32,
    pub offset: U64,
    /// Less than `plain_bytes` when the section is an LZ4 block.
    pub stored_bytes: U32,
    pub plain_bytes: U32,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Settings = 1,
    Parcels = 2,
    TerrainIndex = 3,
    TerrainTile = 4,
    Objects = 5,
}

pub const TABLE_OFFSET: usize = size_of::<Preamble>() + size_of::<Header>();

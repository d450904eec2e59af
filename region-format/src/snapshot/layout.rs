//! The fixed-size records of snapshots and journals. docs/formats.md describes them.

use super::SnapshotFault;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub const MAGIC: [u8; 8] = *b"HLREGION";
pub const JOURNAL_MAGIC: [u8; 8] = *b"HLCHANGE";
pub const VERSION: u32 = 1;

/// The most that one section holds before compression.
pub const MAX_SECTION_BYTES: usize = 1 << 30;

/// No LZ4 block unpacks to more than this many times its length.
const MAX_LZ4_RATIO: usize = 255;

/// Whether a stated length can be true. It is asked before that much memory is taken.
pub fn can_unpack_to(stored: &[u8], plain_bytes: usize) -> bool {
    plain_bytes <= MAX_SECTION_BYTES.min(stored.len().saturating_mul(MAX_LZ4_RATIO))
}

/// The same in every version, so that any release can tell a newer file from a damaged one.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Preamble {
    pub magic: [u8; 8],
    pub version: U32,
    pub inverted_version: U32,
}

impl Preamble {
    pub fn new(magic: [u8; 8]) -> Self {
        Self { magic, version: VERSION.into(), inverted_version: (!VERSION).into() }
    }

    /// What follows the preamble, if the file is of this kind and of a known version.
    pub fn check(file: &[u8], magic: [u8; 8]) -> Result<&[u8], SnapshotFault> {
        let damaged = |cause: &str| SnapshotFault::Damaged(cause.into());
        let (preamble, rest) =
            Self::ref_from_prefix(file).map_err(|_| damaged("it is cut short"))?;
        match preamble.version.get() {
            _ if preamble.magic != magic => Err(SnapshotFault::NotASnapshot),
            version if version == 0 || preamble.inverted_version != !version => {
                Err(damaged("its version is unreadable"))
            }
            version if version > VERSION => Err(SnapshotFault::Newer(version)),
            _ => Ok(rest),
        }
    }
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
    Handovers = 6,
    Crossings = 7,
    /// Empty, and there only if a script has something to do.
    BusyScripts = 8,
}

pub const TABLE_OFFSET: usize = size_of::<Preamble>() + size_of::<Header>();

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct JournalHeader {
    /// All ones or all zeros, so that a flipped bit shows.
    continues: U32,
}

impl JournalHeader {
    pub fn new(continues: bool) -> Self {
        Self { continues: if continues { U32::MAX_VALUE } else { U32::ZERO } }
    }

    pub fn continues(&self) -> Option<bool> {
        [0, u32::MAX].contains(&self.continues.get()).then_some(self.continues != 0)
    }
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct RecordHeader {
    /// Of the three fields after it, so that a record can be found without trusting a length.
    header_checksum: U32,
    /// Of the stored bytes.
    pub checksum: U32,
    pub stored_bytes: U32,
    pub plain_bytes: U32,
}

impl RecordHeader {
    pub fn new(stored: &[u8], plain_bytes: usize) -> Self {
        let mut header = Self {
            header_checksum: U32::ZERO,
            checksum: crc32fast::hash(stored).into(),
            stored_bytes: (stored.len() as u32).into(),
            plain_bytes: (plain_bytes as u32).into(),
        };
        header.header_checksum = header.own_checksum().into();
        header
    }

    pub fn is_whole(&self) -> bool {
        self.header_checksum == self.own_checksum()
    }

    fn own_checksum(&self) -> u32 {
        crc32fast::hash(&self.as_bytes()[size_of::<U32>()..])
    }
}

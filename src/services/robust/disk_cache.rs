//! Copies of the grid's assets on disk, within a size. Any of its files may be deleted at any time.

use parking_lot::Mutex;
use region_format::{Asset, AssetId, AssetType};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use uuid::Uuid;

/// It names the version of the format.
const MAGIC: &[u8; 4] = b"HLA1";
/// Each has an equal share of the room, so that making room lists only a part of the files.
const SHELVES: usize = 16;
/// What the smallest file takes on most file systems.
const BLOCK_BYTES: u64 = 4096;

pub struct DiskCache {
    folder: PathBuf,
    shelf_bytes: u64,
    /// `None` until the shelf is first written to.
    used: [Mutex<Option<u64>>; SHELVES],
}

impl DiskCache {
    pub fn new(folder: PathBuf, bytes: u64) -> Self {
        Self { folder, shelf_bytes: bytes / SHELVES as u64, used: Default::default() }
    }

    /// A damaged file, such as a power cut leaves, counts as none.
    pub fn get(&self, id: AssetId) -> Option<Asset> {
        let (mut file, mut bytes) = (File::open(self.path(id)).ok()?, Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        // If this fails, it only makes way sooner.
        let _ = file.set_modified(SystemTime::now());
        decode(&bytes).filter(|asset| asset.id == id)
    }

    pub fn put(&self, asset: &Asset) -> io::Result<()> {
        let (bytes, shelf) = (encode(asset), self.shelf(asset.id));
        let size = cost(bytes.len() as u64);
        if size > self.shelf_bytes / 2 {
            return Ok(());
        }
        let mut used = self.used[shelf_number(asset.id)].lock();
        fs::create_dir_all(&shelf)?;
        let before = match *used {
            Some(used) if used + size <= self.shelf_bytes => used,
            _ => shrink(&shelf, (self.shelf_bytes - size) / 10 * 9)?,
        };
        *used = Some(before + size);
        let mut file = tempfile::NamedTempFile::new_in(&shelf)?;
        file.write_all(&bytes)?;
        file.persist(self.path(asset.id))?;
        Ok(())
    }

    /// A file with no name on the same disk, since the system's temporary folder may be memory.
    pub(super) fn scratch_file(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        tempfile::tempfile_in(&self.folder)
    }

    fn shelf(&self, id: AssetId) -> PathBuf {
        self.folder.join(format!("{:x}", shelf_number(id)))
    }

    fn path(&self, id: AssetId) -> PathBuf {
        self.shelf(id).join(id.to_string())
    }
}

fn shelf_number(id: AssetId) -> usize {
    crc32fast::hash(id.0.as_bytes()) as usize % SHELVES
}

fn cost(bytes: u64) -> u64 {
    bytes.next_multiple_of(BLOCK_BYTES)
}

/// Removes what was used longest ago, and gives the size of the rest.
fn shrink(shelf: &Path, to: u64) -> io::Result<u64> {
    let files = fs::read_dir(shelf)?.filter_map(|entry| {
        let (path, facts) = entry.and_then(|it| Ok((it.path(), it.metadata()?))).ok()?;
        Some((facts.modified().ok()?, cost(facts.len()), path))
    });
    let mut files: Vec<_> = files.collect();
    files.sort();
    let mut used = files.iter().map(|(_, size, _)| size).sum();
    for (_, size, path) in files {
        if used <= to {
            break;
        }
        fs::remove_file(path)?;
        used -= size;
    }
    Ok(used)
}

/// The magic, the id, the creator, the kind, the name and description each after a byte of length,
/// the data, and the CRC-32 of all that.
pub fn encode(asset: &Asset) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], asset.id.0.as_bytes(), asset.creator.0.as_bytes()].concat();
    bytes.push(asset.kind.0 as u8);
    for label in [&asset.name, &asset.description] {
        let label = &label[..label.floor_char_boundary(u8::MAX.into())];
        bytes.push(label.len() as u8);
        bytes.extend(label.as_bytes());
    }
    bytes.extend(&asset.data);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub fn decode(bytes: &[u8]) -> Option<Asset> {
    let (content, crc) = bytes.split_last_chunk()?;
    let mut rest = content.strip_prefix(MAGIC)?;
    if crc32fast::hash(content).to_le_bytes() != *crc {
        return None;
    }
    let mut uuid = || Uuid::from_slice(rest.split_off(..16)?).ok();
    let (id, creator) = (uuid()?.into(), uuid()?.into());
    let kind = AssetType(*rest.split_off_first()? as i8);
    let mut label = || {
        let length = usize::from(*rest.split_off_first()?);
        String::from_utf8(rest.split_off(..length)?.into()).ok()
    };
    let (name, description) = (label()?, label()?);
    Some(Asset { id, kind, name, description, creator, data: rest.into() })
}

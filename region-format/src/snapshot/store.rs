//! A region's folder of numbered snapshots, and the steps that commit a new one.

use super::{Snapshot, SnapshotError, at, write::write};
use crate::RegionContent;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const KEPT_GENERATIONS: usize = 3;
const EXTENSION: &str = "snapshot";
const UNFINISHED: &str = "unfinished.tmp";

/// Only one store may save to a folder at a time; any number may read it.
#[derive(Debug)]
pub struct RegionStore {
    dir: PathBuf,
    saving: Mutex<()>,
}

impl RegionStore {
    /// Makes the folder if it is missing.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, SnapshotError> {
        let dir = dir.as_ref();
        create_durably(dir).map_err(at(dir))?;
        Ok(Self { dir: dir.to_owned(), saving: Mutex::new(()) })
    }

    /// The newest snapshot; `None` if the region has never been saved.
    pub fn latest(&self) -> Result<Option<Snapshot>, SnapshotError> {
        self.generations()?.last().map(|(_, path)| Snapshot::open(path)).transpose()
    }

    /// On success the content is on disk. Whatever happens, `latest` gives either all of it or
    /// what it gave before.
    pub fn save(&self, content: &RegionContent) -> Result<Snapshot, SnapshotError> {
        let _turn = self.saving.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = self.generations()?;
        let next = earlier.last().map_or(1, |(number, _)| u64::from(*number) + 1);
        let next = u32::try_from(next).map_err(io::Error::other).map_err(at(&self.dir))?;
        let path = self.dir.join(format!("{next:010}.{EXTENSION}"));

        // This overwrites what a crash left behind.
        let unfinished = self.dir.join(UNFINISHED);
        if let Err(cause) = write_synced(content, &unfinished) {
            // A full disk needs the room back. The first failure is the one to report.
            let _ = fs::remove_file(&unfinished);
            return Err(at(&unfinished)(cause));
        }
        fs::rename(&unfinished, &path).map_err(at(&path))?;
        sync_folder(&self.dir).map_err(at(&self.dir))?;
        let snapshot = Snapshot::open(&path)?;

        for (_, old) in earlier.iter().rev().skip(KEPT_GENERATIONS - 1) {
            // The save has succeeded, and the next one tries this again.
            let _ = fs::remove_file(old);
        }
        Ok(snapshot)
    }

    /// Oldest first.
    fn generations(&self) -> Result<Vec<(u32, PathBuf)>, SnapshotError> {
        let mut found = Vec::new();
        for entry in fs::read_dir(&self.dir).map_err(at(&self.dir))? {
            let path = entry.map_err(at(&self.dir))?.path();
            if path.extension().is_some_and(|extension| extension == EXTENSION)
                && let Some(number) = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok())
            {
                found.push((number, path));
            }
        }
        found.sort();
        Ok(found)
    }
}

fn write_synced(content: &RegionContent, path: &Path) -> io::Result<()> {
    let file = File::create(path)?;
    write(content, &mut BufWriter::new(&file))?;
    file.sync_all()
}

/// A new folder outlives a power cut only once its parent is synced.
fn create_durably(dir: &Path) -> io::Result<()> {
    let dir = std::path::absolute(dir)?;
    let missing = dir.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&dir)?;
    dir.ancestors().skip(1).take(missing).try_for_each(sync_folder)
}

fn sync_folder(dir: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file.
    if cfg!(unix) { File::open(dir)?.sync_all() } else { Ok(()) }
}

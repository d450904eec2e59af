//! A region's folder: its numbered files, and how each is committed whole or not at all.

use super::{SnapshotError, at};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Numbers a snapshot, and the journal of what followed it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Generation(pub u32);

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy)]
pub enum FileKind {
    Snapshot,
    Journal,
}

impl FileKind {
    fn extension(self) -> &'static str {
        match self {
            Self::Snapshot => "snapshot",
            Self::Journal => "journal",
        }
    }
}

#[derive(Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// A new folder outlives a power cut only once its parent is synced.
    pub fn create(path: &Path) -> Result<Self, SnapshotError> {
        let create = || {
            let dir = std::path::absolute(path)?;
            let missing = dir.ancestors().take_while(|folder| !folder.exists()).count();
            fs::create_dir_all(&dir)?;
            dir.ancestors().skip(1).take(missing).try_for_each(sync_folder)
        };
        create().map(|()| Self(path.to_owned())).map_err(at(path))
    }

    pub fn path(&self, kind: FileKind, generation: Generation) -> PathBuf {
        self.0.join(format!("{generation:010}.{}", kind.extension()))
    }

    /// Oldest first.
    pub fn list(&self, kind: FileKind) -> Result<Vec<Generation>, SnapshotError> {
        let mut found = Vec::new();
        for entry in fs::read_dir(&self.0).map_err(at(&self.0))? {
            let path = entry.map_err(at(&self.0))?.path();
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            found.extend(number.map(Generation).filter(|&found| self.path(kind, found) == path));
        }
        found.sort();
        Ok(found)
    }

    /// A journal is begun before its snapshot is written, so either may be the newer.
    pub fn newest(&self) -> Result<Generation, SnapshotError> {
        let all = self.list(FileKind::Snapshot)?.into_iter().chain(self.list(FileKind::Journal)?);
        Ok(all.max().unwrap_or_default())
    }

    pub fn next(&self) -> Result<Generation, SnapshotError> {
        let next = u32::try_from(u64::from(self.newest()?.0) + 1).map_err(io::Error::other);
        next.map(Generation).map_err(at(&self.0))
    }

    /// Writes, syncs, renames and syncs the folder. Only one of each kind may be under way.
    pub fn commit(
        &self,
        kind: FileKind,
        generation: Generation,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<PathBuf, SnapshotError> {
        // This overwrites what a crash left behind.
        let unfinished = self.0.join(format!("unfinished-{}.tmp", kind.extension()));
        let written = File::create(&unfinished).and_then(|file| {
            let mut out = BufWriter::new(&file);
            write(&mut out).and_then(|()| out.flush()).and_then(|()| file.sync_all())
        });
        if let Err(cause) = written {
            // A full disk needs the room back. The first failure is the one to report.
            let _ = fs::remove_file(&unfinished);
            return Err(at(&unfinished)(cause));
        }
        let path = self.path(kind, generation);
        fs::rename(&unfinished, &path).map_err(at(&path))?;
        sync_folder(&self.0).map_err(at(&self.0))?;
        Ok(path)
    }
}

fn sync_folder(dir: &Path) -> io::Result<()> {
    File::open(dir)?.sync_all()
}

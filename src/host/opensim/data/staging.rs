//! The folder in which a world is built, and the step that puts it in place.

use crate::host::data_folder::{DataFolder, FolderLock};
use anyhow::{Context, Result, bail};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Within the data folder, which may be a file system of its own, or the only place to write.
const NAME: &str = "unfinished-import";
/// In the order in which they are put in place.
const PARTS: [&str; 5] = ["library", "snapshots", "databases", "heartland.toml", "Regions"];

/// Dropped before its commit, it leaves the data folder as it was.
pub struct Staging {
    pub folder: DataFolder,
    target: PathBuf,
    /// What was not there before, and goes again unless the world is committed.
    made: Vec<PathBuf>,
    _lock: FolderLock,
}

impl Staging {
    pub fn begin(target: &Path) -> Result<Self> {
        check_is_free(target)?;
        let mut made =
            Vec::from(["Regions", "databases", "heartland.lock"].map(|it| target.join(it)));
        made.push(target.into());
        made.retain(|path| !path.exists());
        let _lock = DataFolder::open(target)?.lock()?;
        check_is_free(target)?;
        let root = target.join(NAME);
        if root.exists() {
            fs::remove_dir_all(&root)
                .with_context(|| format!("cannot clear {}", root.display()))?;
        }
        Ok(Self { folder: DataFolder::open(root)?, target: target.into(), made, _lock })
    }

    /// The databases must have been closed.
    pub fn commit(mut self) -> Result<()> {
        let (root, mut moved) = (self.folder.root(), Vec::new());
        sync_tree(root).with_context(|| format!("cannot write {}", root.display()))?;
        for part in PARTS.into_iter().filter(|part| root.join(part).exists()) {
            if let Err(error) = fs::rename(root.join(part), self.target.join(part)) {
                for part in moved {
                    fs::rename(self.target.join(part), root.join(part))?;
                }
                return Err(error).with_context(|| format!("cannot put {part} in place"));
            }
            moved.push(part);
        }
        self.made.clear();
        Ok(File::open(&self.target)?.sync_all()?)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The next import clears what this cannot.
        let _ = fs::remove_dir_all(self.folder.root());
        for path in &self.made {
            let _ = fs::remove_dir(path).or_else(|_| fs::remove_file(path));
        }
    }
}

fn check_is_free(target: &Path) -> Result<()> {
    for part in PARTS.into_iter().rev() {
        let path = target.join(part);
        if fs::read_dir(&path).map_or(path.exists(), |mut entries| entries.next().is_some()) {
            let target = target.display();
            bail!("{target} already holds a world (it has {part}); name a new folder with --data");
        }
    }
    Ok(())
}

fn sync_tree(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync_tree(&entry?.path()))?;
    }
    File::open(path)?.sync_all()
}

//! The folder that holds a world: where each thing is, and who may write to it.

use anyhow::{Context, Result, bail, ensure};
use region_format::RegionId;
use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

const LOCK_FILE: &str = "heartland.lock";
const ROOT: u32 = 0;

#[derive(Clone, Debug)]
pub struct DataFolder {
    root: PathBuf,
}

/// The sole right to change the regions. The system takes it back however the process ends.
#[derive(Debug)]
#[must_use = "dropping the lock releases it"]
pub struct FolderLock {
    _file: File,
}

impl DataFolder {
    /// Makes nothing.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// Makes what is missing, for this user alone: the databases hold password hashes.
    pub fn open(root: impl Into<PathBuf>) -> Result<Self> {
        let folder = Self::at(root);
        if let Ok(metadata) = folder.root.metadata() {
            folder.check_user(this_user(), metadata.uid())?;
        }
        for path in [folder.root.clone(), folder.region_files(), folder.databases()] {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
            made.with_context(|| format!("cannot make the folder {}", path.display()))?;
        }
        Ok(folder)
    }

    /// What root made in a service's folder, the service could not open.
    pub fn check_user(&self, user: u32, owner: u32) -> Result<()> {
        ensure!(
            user != ROOT || owner == ROOT,
            "the data folder {} belongs to user {owner}, who could not open files that root made \
             there; run this as that user: sudo -u '#{owner}' heartland ...",
            self.root.display()
        );
        Ok(())
    }

    pub fn check_has_world(&self) -> Result<()> {
        let root = self.root.display();
        let has = |path: PathBuf| path.try_exists().with_context(|| format!("cannot read {root}"));
        let has_world = has(self.region_files())? || has(self.settings_file())?;
        ensure!(has_world, "there is no world in {root} (--data chooses another folder)");
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn settings_file(&self) -> PathBuf {
        self.root.join("heartland.toml")
    }

    /// The folder of the operator's `.ini` files.
    pub fn region_files(&self) -> PathBuf {
        self.root.join("Regions")
    }

    /// The folder of the embedded services.
    pub fn databases(&self) -> PathBuf {
        self.root.join("databases")
    }

    /// The folder of every region's content.
    pub fn snapshots(&self) -> PathBuf {
        self.root.join("snapshots")
    }

    /// Where a region's content is stored. It goes by id, so a region can be renamed or moved.
    pub fn region_dir(&self, region: RegionId) -> PathBuf {
        self.snapshots().join(region.to_string())
    }

    /// Whether another process holds the lock just now.
    pub fn is_locked(&self) -> bool {
        let file = File::open(self.root.join(LOCK_FILE));
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn lock(&self) -> Result<FolderLock> {
        let path = self.root.join(LOCK_FILE);
        let cannot_lock = || format!("cannot lock {}", path.display());
        let file = File::create(&path).with_context(cannot_lock)?;
        match file.try_lock() {
            Ok(()) => Ok(FolderLock { _file: file }),
            Err(TryLockError::WouldBlock) => {
                let root = self.root.display();
                bail!("the data folder {root} is in use by another heartland process")
            }
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot_lock),
        }
    }
}

#[allow(unsafe_code)]
fn this_user() -> u32 {
    // SAFETY: geteuid takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::PermissionsExt;

    #[test]
    fn a_new_folder_is_private() {
        let parent = tempfile::tempdir().unwrap();
        let folder = DataFolder::open(parent.path().join("a/world")).unwrap();
        assert_eq!(folder.root().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }

    #[test]
    fn the_lock_has_one_holder_at_a_time() {
        let root = tempfile::tempdir().unwrap();
        let folder = DataFolder::open(root.path()).unwrap();
        let held = folder.lock().unwrap();
        let refusal = folder.lock().unwrap_err().to_string();
        assert!(refusal.contains("in use by another heartland process"), "{refusal}");
        assert!(refusal.contains(root.path().to_str().unwrap()), "{refusal}");
        drop(held);
        assert!(folder.lock().is_ok());
    }
}

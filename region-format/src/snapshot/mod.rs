//! How a region is stored: snapshots of its whole content, and journals of what changed since.

mod change;
#[cfg(test)]
mod crash_tests;
mod folder;
mod journal;
mod layout;
mod read;
mod store;
#[cfg(test)]
mod tests;
mod write;

pub use change::{Change, ParcelChange};
pub use folder::Generation;
pub use read::{Snapshot, Summary};
pub use store::{Recovery, RegionStore};

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct SnapshotError {
    pub path: PathBuf,
    pub cause: SnapshotFault,
}

#[derive(Debug, thiserror::Error)]
pub enum SnapshotFault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("this is not a Heartland snapshot or journal")]
    NotASnapshot,
    #[error(
        "the file is of version {0}, from a newer Heartland; this one reads up to version {max}",
        max = layout::VERSION
    )]
    Newer(u32),
    #[error("the file is damaged: {0}")]
    Damaged(String),
}

impl SnapshotFault {
    /// A file that is only out of reach, or from a newer release, must not be passed over.
    fn is_damage(&self) -> bool {
        matches!(self, Self::NotASnapshot | Self::Damaged(_))
    }
}

/// Names the file that a fault is in.
fn at<E: Into<SnapshotFault>>(path: &Path) -> impl Fn(E) -> SnapshotError {
    move |cause| SnapshotError { path: path.to_owned(), cause: cause.into() }
}

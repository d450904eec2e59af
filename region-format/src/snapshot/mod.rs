//! Snapshots: a region's whole content in one checksummed file that is never changed once written.

mod layout;
mod read;
mod store;
#[cfg(test)]
mod tests;
mod write;

pub use read::{Snapshot, Summary};
pub use store::RegionStore;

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
    #[error("this is not a Heartland snapshot")]
    NotASnapshot,
    #[error(
        "the snapshot is of version {0}, from a newer Heartland; this one reads up to version {max}",
        max = layout::VERSION
    )]
    Newer(u32),
    #[error("the snapshot is damaged: {0}")]
    Damaged(String),
}

/// Names the file that a fault is in.
fn at<E: Into<SnapshotFault>>(path: &Path) -> impl Fn(E) -> SnapshotError {
    move |cause| SnapshotError { path: path.to_owned(), cause: cause.into() }
}

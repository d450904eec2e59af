//! Checks against outside material, which is expected in a folder `shared` beside the repository.

mod archives;
#[path = "../it/binary.rs"]
pub mod binary;
mod colliders;
mod exports;
mod imports;
mod inventory;
mod map;
mod recordings;
mod settings;
mod template;
mod texture_entries;

use std::path::{Path, PathBuf};

pub fn material(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

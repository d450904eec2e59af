//! Checks against outside material, which is expected in a folder `shared` beside the repository.

mod archives;
#[path = "../it/binary.rs"]
pub mod binary;
mod colliders;
mod exports;
#[path = "../it/harness/mod.rs"]
pub mod harness;
mod imports;
mod inventory;
mod map;
pub mod mariadb;
mod recordings;
mod settings;
#[path = "../it/robust"]
pub mod robust {
    pub mod double;
}
mod scripts;
mod template;
mod texture_entries;
mod wire;

use std::path::{Path, PathBuf};

pub fn material(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

//! Settings: ours, OpenSimulator's, `heartland check`, and the addresses that visitors are given.

mod addresses;
mod checking;
mod layering;
mod opensim;

use heartland::host::opensim::Installation;
use std::fs;
use tempfile::TempDir;

/// An installation's root, with these files under its `bin`.
fn install(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = root.path().join("bin").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

fn read(files: &[(&str, &str)]) -> Result<Installation, String> {
    Installation::read(install(files).path()).map_err(|error| format!("{error:#}"))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

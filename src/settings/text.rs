//! Text that operators type.

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Room for some thousands of regions in one file, comments and all.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Reads UTF-8, or what a byte order mark announces, as OpenSimulator does. Other bytes become
/// U+FFFD, which does no harm in a comment; [`check_name`] refuses it where it would.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|f| f.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        size as u64 <= MAX_FILE_BYTES,
        "{} is larger than {} MiB",
        path.display(),
        MAX_FILE_BYTES >> 20
    );
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// For names that viewers show.
pub fn check_name(name: &str) -> Result<()> {
    const MAX_BYTES: usize = 128;
    ensure!(!name.trim().is_empty(), "the name is empty");
    ensure!(name.len() <= MAX_BYTES, "the name is longer than {MAX_BYTES} bytes");
    ensure!(
        !name.contains(char::REPLACEMENT_CHARACTER),
        "the name {name:?} is not in UTF-8; save the file as UTF-8"
    );
    ensure!(!name.contains(char::is_control), "the name {name:?} holds a control character");
    Ok(())
}

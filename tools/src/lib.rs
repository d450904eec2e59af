//! A load tester whose bots log in and speak the viewer's protocols over real sockets.
//!
//! A `client` is one viewer and a `behaviour` decides what its avatar does. [`run`] takes many of
//! them through a [`scenario`], `measure` turns what they noted into figures, and [`report`]
//! presents and judges those. [`world`] and [`town`] make the regions that a scenario expects.

mod behaviour;
mod client;
mod measure;
pub mod report;
pub mod run;
pub mod scenario;
pub mod town;
pub mod world;

use anyhow::{Context, Result, ensure};
use std::io::{self, Read};
use std::path::Path;

/// Gives the same numbers for a seed on every platform.
type Random = rand::rngs::Xoshiro256PlusPlus;

fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let file = std::fs::File::open(path);
    let text = file.and_then(|file| io::read_to_string(file.take(max_bytes + 1)));
    let text = text.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(text.len() as u64 <= max_bytes, "{} is over {max_bytes} bytes", path.display());
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

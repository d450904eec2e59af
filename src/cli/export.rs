//! `heartland export`

use super::jobs::{self, report_counts};
use super::{note, report};
use crate::host::jobs::exports::{self, Oar, Packed};
use crate::host::jobs::imports::{Iar, Terrain};
use anyhow::{Context, Result};
use std::path::Path;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a region and its assets as an OpenSimulator archive
    Oar(Oar),
    /// Write a person's inventory and its assets as an OpenSimulator inventory archive
    Iar(Iar),
    /// Write a region's heights
    Terrain(Terrain),
}

/// The lines of a summary.
type Rows = Vec<(&'static str, usize)>;

pub fn run(mut command: Command, data: &Path) -> Result<()> {
    let (Command::Oar(Oar { file, .. })
    | Command::Iar(Iar { file, .. })
    | Command::Terrain(Terrain { file, .. })) = &mut command;
    let (shown, path) = (file.display().to_string(), std::path::absolute(&file)?);
    file.clone_from(&path);
    let rows = jobs::writing(&path, || export(command, data));
    let rows = rows.with_context(|| format!("cannot export {shown}"))?;
    report(&format!("Exported {shown}:"));
    report_counts(&rows);
    Ok(())
}

fn export(command: Command, data: &Path) -> Result<Rows> {
    Ok(match command {
        Command::Oar(request) => {
            let it = jobs::run(data, "/export/oar", exports::oar, request)?;
            let rows = vec![("regions", it.regions), ("objects", it.objects), ("prims", it.prims)];
            with_assets(rows, it.packed)
        }
        Command::Iar(request) => {
            let it = jobs::run(data, "/export/iar", exports::iar, request)?;
            with_assets(vec![("folders", it.folders), ("items", it.items)], it.packed)
        }
        Command::Terrain(request) => {
            let it = jobs::run(data, "/export/terrain", exports::terrain, request)?;
            let rounding = ("largest rounding in mm", it.largest_rounding_mm);
            vec![("metres across", it.metres_across), rounding]
        }
    })
}

fn with_assets(mut rows: Rows, Packed { assets, missing_assets }: Packed) -> Rows {
    missing_assets.iter().for_each(|id| note(&format!("warning: the asset {id} is missing")));
    rows.extend([("assets", assets), ("missing assets", missing_assets.len())]);
    rows
}

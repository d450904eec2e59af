//! `heartland import opensim`

use super::report;
use super::tables::plain;
use crate::admin::text::json;
use crate::host::opensim::{Installation, Lines, Report, move_over};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::{Path, PathBuf};

const MAX_LINES_SHOWN: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The installation: the folder that holds OpenSim.ini, or the one above it
    folder: PathBuf,
    /// Read everything and report, but make no world
    #[arg(long)]
    dry_run: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}")?;
    let bar = ProgressBar::new(0).with_style(style);
    let progress = |table: &str, read, total| {
        if read == 1 {
            bar.set_message(table.to_owned());
            bar.set_length(total);
        }
        bar.set_position(read);
    };
    let moved = Installation::read(&args.folder)
        .and_then(|installation| move_over(&installation, data, args.dry_run, &progress));
    bar.finish_and_clear();
    let moved = moved.with_context(|| format!("cannot import {}", args.folder.display()))?;
    report(&if args.json { json(&moved)? } else { text(&moved, data) });
    Ok(())
}

fn text(moved: &Report, data: &Path) -> String {
    let regions = moved.regions.iter().map(|it| {
        let counts = format!("{} objects, {} prims, {} parcels", it.objects, it.prims, it.parcels);
        format!("region {:?}: {counts}", it.name)
    });
    let counts = moved.carried.iter().map(|it| format!("{}: {}", it.what, it.count));
    let ignored = moved.ignored.iter().map(|it| {
        format!(
            "{} ({} {}): {}",
            it.table,
            it.rows,
            if it.rows == 1 { "row" } else { "rows" },
            it.reason
        )
    });
    let sections: [(_, Vec<_>); 5] = [
        ("Settings", moved.settings.iter().map(ToString::to_string).collect()),
        ("Carried over", regions.chain(counts).collect()),
        ("Ignored", ignored.collect()),
        ("Warnings", first(&moved.warnings)),
        ("Skipped as damaged", first(&moved.skipped)),
    ];
    let mut text = String::new();
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        let lines: Vec<_> = lines.iter().map(|line| plain(line)).collect();
        text += &format!("{heading}:\n  {}\n\n", lines.join("\n  "));
    }
    if moved.grid {
        text += "Accounts, inventories and assets stay with the grid.\n";
    }
    text + &match moved.dry_run {
        true => "This was a dry run: no world was made.".into(),
        false => {
            format!("The world is ready. Run it with: heartland serve --data {}", data.display())
        }
    }
}

fn first(all: &Lines) -> Vec<String> {
    let mut shown: Vec<_> = all.lines.iter().take(MAX_LINES_SHOWN).cloned().collect();
    if all.count > shown.len() {
        shown.push(format!("and {} more, which --dry-run --json lists", all.count - shown.len()));
    }
    shown
}

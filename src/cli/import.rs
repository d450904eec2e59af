//! `heartland import oar`, `iar` and `terrain`

use super::jobs::{self, report_counts};
use super::{note, report};
use crate::host::jobs::imports::{self, Iar, Oar, Terrain};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// Makes the path one that means the same to a server, and does the job.
fn with_file<R, A>(
    mut request: R,
    file: fn(&mut R) -> &mut PathBuf,
    job: impl FnOnce(R) -> Result<A>,
) -> Result<(String, A)> {
    let shown = file(&mut request).display().to_string();
    let run = || {
        let file = file(&mut request);
        *file = std::path::absolute(&file)?;
        file.metadata()?;
        job(request)
    };
    let done = run().with_context(|| format!("cannot import {shown}"))?;
    Ok((shown, done))
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
}

pub fn oar(request: Oar, data: &Path) -> Result<()> {
    let job = |request| jobs::run(data, "/import/oar", imports::oar, request);
    let (file, regions) = with_file(request, |it| &mut it.file, job)?;
    for done in regions {
        warn(&done.warnings);
        report(&format!("Imported {file} into {}:", done.region));
        report_counts(&[
            ("objects", done.objects),
            ("prims", done.prims),
            ("assets", done.assets),
            ("parcels", done.parcels),
            ("owners replaced by the estate owner", done.unknown_owners),
            ("objects brought to the edge", done.moved_inside),
        ]);
    }
    Ok(())
}

pub fn iar(request: Iar, data: &Path) -> Result<()> {
    let owner = request.user.clone();
    let job = |request| jobs::run(data, "/import/iar", imports::iar, request);
    let (file, done) = with_file(request, |it| &mut it.file, job)?;
    warn(&done.warnings);
    report(&format!("Imported {file} into the folder {:?} of {owner}:", done.top));
    report_counts(&[
        ("folders", done.folders),
        ("items", done.items),
        ("assets", done.assets),
        ("items whose asset is missing", done.without_asset),
        ("broken links left out", done.broken_links),
    ]);
    Ok(())
}

pub fn terrain(request: Terrain, data: &Path) -> Result<()> {
    let job = |request| jobs::run(data, "/import/terrain", imports::terrain, request);
    let (file, done) = with_file(request, |it| &mut it.file, job)?;
    let (name, low, high) = (done.region, done.lowest, done.highest);
    report(&format!("Imported {file} into {name}: the ground runs from {low:.2} to {high:.2} m."));
    Ok(())
}

//! `heartland import iar`

use super::progress::Progress;
use super::{note, report};
use crate::host::data_folder::DataFolder;
use crate::host::import_inventory::import_iar;
use crate::services::AvatarName;
use anyhow::{Context, Result};
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    file: PathBuf,
    /// Whose inventory it goes into: "Ada Lake"
    #[arg(long, value_name = "NAME")]
    user: AvatarName,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let cannot_import = || format!("cannot import {}", args.file.display());
    let file = File::open(&args.file).with_context(cannot_import)?;
    let folder = DataFolder::open(data)?;
    let _lock = folder.lock()?;
    let services = super::services(&folder)?;
    let account = services.accounts.by_name(&args.user)?;
    let account = account.with_context(|| format!("there is no account named {}", args.user))?;

    let name = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let mut progress = Progress::start(file, &args.file).with_context(cannot_import)?;
    let done =
        import_iar(&mut progress, &name, account.id, &services).with_context(cannot_import)?;
    progress.finish();

    done.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
    let (file, owner) = (args.file.display(), account.name);
    report(&format!("Imported {file} into the folder {:?} of {owner}:", done.top));
    let rows = [
        ("folders", done.folders),
        ("items", done.items),
        ("assets", done.assets),
        ("items whose asset is missing", done.without_asset),
        ("broken links left out", done.broken_links),
    ];
    rows.iter().for_each(|(what, count)| report(&format!("  {what}: {count}")));
    Ok(())
}

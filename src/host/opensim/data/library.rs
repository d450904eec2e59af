//! Gives the new world its own copy of the library, so that the installation can be deleted.

use super::report::Report;
use crate::host::opensim::Note;
use crate::services::Assets;
use crate::services::library::{Library, listed_files};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Component, Path};

const FOLDER: &str = "library";
const INDEX: &str = "library/Libraries.xml";

/// `toml` names the installation's `index`. The result names the copy or, failing that, none.
pub fn carry(
    toml: &str,
    index: &Path,
    root: &Path,
    assets: &dyn Assets,
    report: &mut Report,
) -> String {
    let copied = copy(index, root, assets).inspect_err(|error| {
        let warning = "the library is not carried over, and Heartland's own takes its place";
        report.warnings.add(format_args!("{warning}: {error:#}"));
    });
    let line = copied.is_ok().then(|| format!("default_library = {INDEX:?}"));
    let is_it = |line: &str| line.starts_with("default_library =");
    report.settings.retain_mut(|note| match note {
        Note::Carried { becomes, .. } if is_it(becomes) => {
            line.as_ref().inspect(|line| becomes.clone_from(line)).is_some()
        }
        _ => true,
    });
    let lines = toml.lines().filter_map(|old| if is_it(old) { line.as_deref() } else { Some(old) });
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn copy(index: &Path, root: &Path, assets: &dyn Assets) -> Result<()> {
    // This also stores those of the default assets that the asset table lacked.
    Library::open("", Some(index), assets)?;
    let from = index.parent().unwrap_or(index);
    for file in listed_files(index)? {
        let is_inside = |path: &&Path| path.components().all(|part| part != Component::ParentDir);
        let within = file.strip_prefix(from).ok().filter(is_inside);
        let within = within.with_context(|| format!("{} is in another folder", file.display()))?;
        let to = root.join(FOLDER).join(within);
        fs::create_dir_all(to.parent().unwrap_or(root))?;
        fs::write(to, fs::read(&file)?)?;
    }
    Ok(fs::write(root.join(INDEX), fs::read(index)?)?)
}

//! Finds the files that an installation names, though it may have been written on Windows.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Folders and files that one pattern may match, at any step of it.
const MAX_MATCHES: usize = 1000;

/// `text` is a path from `bin`, with either kind of slash and in any letter case. It need not exist.
pub fn resolve(bin: &Path, text: &str) -> PathBuf {
    let (start, steps) = split(bin, text);
    steps.into_iter().fold(start, |folder, step| child(&folder, step))
}

/// The files that a path with `*` and `?` matches, in the order of their names.
pub fn glob(bin: &Path, text: &str) -> Result<Vec<PathBuf>> {
    let (start, steps) = split(bin, text);
    let mut found = vec![start];
    for step in steps {
        if step.contains(['*', '?']) {
            found.iter().try_for_each(|folder| check_is_readable(folder, fs::read_dir(folder)))?;
        }
        let next = |folder: &PathBuf| {
            if step.contains(['*', '?']) {
                children(folder, |name| matches(step, name))
            } else {
                vec![child(folder, step)]
            }
        };
        found = found.iter().flat_map(next).take(MAX_MATCHES + 1).collect();
        ensure!(found.len() <= MAX_MATCHES, "{text:?} matches more than {MAX_MATCHES} paths");
    }
    found.iter().try_for_each(|path| check_is_readable(path, path.metadata()))?;
    found.retain(|path| path.is_file());
    Ok(found)
}

/// What cannot be looked into must not pass for missing, or the world would be made without it.
fn check_is_readable<T>(path: &Path, look: io::Result<T>) -> Result<()> {
    match look {
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(error).with_context(|| format!("cannot read {}", path.display()))
        }
        _ => Ok(()),
    }
}

/// A full path of another machine is taken from its last `bin` on.
fn split<'a>(bin: &Path, text: &'a str) -> (PathBuf, Vec<&'a str>) {
    let mut steps: Vec<_> = text.split(['/', '\\']).filter(|it| !["", "."].contains(it)).collect();
    let is_rooted = text.starts_with(['/', '\\']);
    let has_drive = steps.first().is_some_and(|first| first.ends_with(':'));
    if let Some(last) = steps.iter().rposition(|step| step.eq_ignore_ascii_case("bin"))
        && (has_drive || is_rooted && !Path::new("/").join(steps[..=last].join("/")).is_dir())
    {
        return (bin.to_owned(), steps.split_off(last + 1));
    }
    (if is_rooted { "/".into() } else { bin.to_owned() }, steps)
}

fn child(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    if exact.exists() {
        return exact;
    }
    let wanted = name.to_lowercase();
    children(folder, |other| other.to_lowercase() == wanted).into_iter().next().unwrap_or(exact)
}

/// Hidden ones are left out: editors and macOS leave such twins beside a file.
fn children(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_wanted = |name: &str| !name.starts_with('.') && is_wanted(name);
    let wanted = entries.filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = wanted.map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| (path.to_string_lossy().to_lowercase(), path.clone()));
    paths
}

/// Whether a name fits a pattern with `*` and `?`, in any letter case.
pub fn matches(pattern: &str, name: &str) -> bool {
    let name: Vec<_> = name.to_lowercase().chars().collect();
    // Which beginnings of the name fit the pattern so far, by their length.
    let mut fits: Vec<_> = (0..=name.len()).map(|length| length == 0).collect();
    for mark in pattern.to_lowercase().chars() {
        let Some(shortest) = fits.iter().position(|fits| *fits) else { return false };
        if mark == '*' {
            fits[shortest..].fill(true);
        } else {
            let longer = fits.iter().zip(&name).map(|(fit, it)| *fit && ['?', *it].contains(&mark));
            fits = [false].into_iter().chain(longer).collect();
        }
    }
    fits.last() == Some(&true)
}

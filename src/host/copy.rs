//! A copy of a whole world, as its disk was at one instant.
//!
//! Handovers and crossings are made to survive a crash at any instant, so such a copy has every
//! object exactly once. Journals stand still while the regions' files are opened and measured, and
//! until SQLite has begun to read the inventories. Assets only grow in number, so they come last.

use super::Rejection;
use super::data_folder::DataFolder;
use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What belongs to one running server, or can be fetched again.
const LEFT_OUT: [&str; 4] = ["admin.address", "admin.token", "heartland.lock", "cache"];
/// Root's own, at the top of any volume.
const LOST_AND_FOUND: &str = "lost+found";
/// Of folders within folders. Only a link to a parent gets there.
const MAX_DEPTH: usize = 32;
/// Every region's files are open at once.
const OPEN_FILES: u64 = 65_536;
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Serialize, Deserialize)]
pub struct Copied {
    pub files: u64,
    pub bytes: u64,
}

/// An open file stays readable after a server has deleted it.
struct Source {
    /// From the data folder.
    path: PathBuf,
    file: File,
    bytes: u64,
}

/// No journal may be written for as long as what `stand_still` gives is held.
pub fn copy_world<Guard>(
    folder: &DataFolder,
    destination: &Path,
    stand_still: impl FnOnce() -> Guard,
) -> Result<Copied> {
    let (root, destination) = (folder.root(), std::path::absolute(destination)?);
    check_is_free(&destination)?;
    let parent = destination.parent().unwrap_or(&destination);
    let unusable = |error| Rejection::invalid(format!("cannot use {}: {error}", parent.display()));
    if parent.canonicalize().map_err(unusable)?.starts_with(root.canonicalize()?) {
        return Err(Rejection::invalid("the copy cannot go inside the data folder"));
    }
    let mut draft = tempfile::Builder::new();
    draft.prefix("unfinished-copy-").permissions(fs::Permissions::from_mode(0o700));
    let draft = draft.tempdir_in(parent).map_err(unusable)?;
    let copy = DataFolder::open(draft.path())?;
    rlimit::increase_nofile_limit(OPEN_FILES)?;

    let copy_file = |source: Source| {
        let blame = format!("cannot copy {}", source.path.display());
        write(source, copy.root()).context(blame)
    };
    let is_apart = |path: &Path| {
        LEFT_OUT.iter().any(|name| path == root.join(name))
            || [folder.databases(), folder.snapshots()].iter().any(|apart| path == apart)
    };
    visit(root, root, &is_apart, &mut &copy_file)?;
    let mut held = Vec::new();
    let [services, assets] = crate::services::embedded::FILES
        .map(|name| (folder.databases().join(name), copy.databases().join(name)));
    std::thread::scope(|scope| {
        let standstill = stand_still();
        let is_unfinished = |path: &Path| path.extension().is_some_and(|it| it == "tmp");
        visit(root, &folder.snapshots(), &is_unfinished, &mut |source| {
            held.push(source);
            Ok(())
        })?;
        let copying = scope.spawn(|| copy_database(&services.0, &services.1));
        // SQLite writes nothing before it has fixed the moment that it reads.
        while !copying.is_finished() && services.1.metadata().map_or(0, |it| it.len()) == 0 {
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(standstill);
        copying.join().map_err(|_| anyhow!("copying the database panicked"))?
    })?;
    copy_database(&assets.0, &assets.1)?;
    held.into_iter().try_for_each(copy_file)?;

    let mut copied = Copied { files: 0, bytes: 0 };
    sync(copy.root(), &mut copied).context("cannot write the copy to disk")?;
    check_is_free(&destination)?;
    fs::rename(draft.path(), &destination)
        .with_context(|| format!("cannot name the copy {}", destination.display()))?;
    let _ = draft.keep();
    File::open(parent)?.sync_all()?;
    Ok(copied)
}

fn check_is_free(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(Rejection::conflict(format!("{} exists already", path.display()))),
        Err(_) => Ok(()),
    }
}

/// Follows links, so that the copy needs nothing outside itself.
fn visit(
    root: &Path,
    path: &Path,
    skip: &dyn Fn(&Path) -> bool,
    take: &mut dyn FnMut(Source) -> Result<()>,
) -> Result<()> {
    let within = path.strip_prefix(root)?;
    ensure!(within.iter().count() <= MAX_DEPTH, "{} is nested too deeply", path.display());
    let open = || {
        let kind = path.metadata()?;
        let file = kind.is_file().then(|| File::open(path)).transpose()?;
        let entries = kind.is_dir().then(|| path.read_dir()).transpose()?;
        let inside = entries.into_iter().flatten().map(|entry| entry.map(|it| it.path()));
        io::Result::Ok((file, inside.collect::<io::Result<Vec<_>>>()?))
    };
    let (file, inside) = match open() {
        // An old snapshot that has just been pruned.
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened.with_context(|| format!("cannot read {}", path.display()))?,
    };
    if let Some(file) = file {
        take(Source { path: within.into(), bytes: file.metadata()?.len(), file })?;
    }
    let mut wanted = inside.iter().filter(|it| !skip(it) && !it.ends_with(LOST_AND_FOUND));
    wanted.try_for_each(|it| visit(root, it, skip, take))
}

fn write(Source { path, file, bytes }: Source, root: &Path) -> io::Result<()> {
    let path = root.join(path);
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut out = File::create_new(path)?;
    out.set_permissions(file.metadata()?.permissions())?;
    io::copy(&mut file.take(bytes), &mut out).map(drop)
}

/// One read transaction, which holds up no writer.
fn copy_database(from: &Path, to: &Path) -> Result<()> {
    let copy = || {
        if from.try_exists()? {
            File::create_new(to)?.set_permissions(fs::Permissions::from_mode(0o600))?;
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE;
            let database = Connection::open_with_flags(std::path::absolute(from)?, flags)?;
            database.busy_timeout(BUSY_TIMEOUT)?;
            database.execute("VACUUM INTO ?", [to.to_str().context("the path is not UTF-8")?])?;
        }
        anyhow::Ok(())
    };
    copy().with_context(|| format!("cannot copy {}", from.display()))
}

fn sync(path: &Path, copied: &mut Copied) -> io::Result<()> {
    let file = File::open(path)?;
    if path.is_dir() {
        path.read_dir()?.try_for_each(|entry| sync(&entry?.path(), copied))?;
    } else {
        (copied.files, copied.bytes) = (copied.files + 1, copied.bytes + file.metadata()?.len());
    }
    file.sync_all()
}

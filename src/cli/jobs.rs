//! Has a job done by the server if one is running on the data folder, and otherwise does it here.

use super::progress::Bar;
use super::{note, report};
use crate::admin::AdminClient;
use crate::host::data_folder::DataFolder;
use crate::host::jobs::{Progress, World};
use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// `route` is the one that the server has for `job`.
pub fn ask<A: DeserializeOwned>(
    data: &Path,
    route: &str,
    job: fn(&World) -> Result<A>,
) -> Result<A> {
    match AdminClient::if_running(data)? {
        Some(server) => server.get(route),
        None => here(data, job),
    }
}

pub fn run<R: Serialize, A: DeserializeOwned>(
    data: &Path,
    route: &str,
    job: fn(&World, R) -> Result<A>,
    request: R,
) -> Result<A> {
    match AdminClient::if_running(data)? {
        Some(server) => server.post(route, &request),
        None => here(data, |world| job(world, request)),
    }
}

fn here<A>(data: &Path, job: impl FnOnce(&World) -> Result<A>) -> Result<A> {
    let bar = RefCell::new(None);
    let watch = |progress| match progress {
        Progress::Note(text) => note(&text),
        Progress::Done(done, total) => {
            bar.borrow_mut().get_or_insert_with(Bar::new).set(done, total)
        }
    };
    job(&World::stopped(DataFolder::open(data)?, &watch)?)
}

/// For a job that makes `path`. A service may have a /tmp of its own, and a container a whole file
/// system, so the server's word is not enough.
pub fn writing<A>(path: &Path, job: impl FnOnce() -> Result<A>) -> Result<A> {
    let identity = || path.metadata().ok().map(|it| it.ino());
    let earlier = identity();
    let answer = job()?;
    ensure!(
        identity() != earlier,
        "the server wrote {}, but sees other files there than this command does; choose a place \
         that both see",
        path.display()
    );
    Ok(answer)
}

pub fn report_counts(rows: &[(&str, usize)]) {
    rows.iter().for_each(|(what, count)| report(&format!("  {what}: {count}")));
}

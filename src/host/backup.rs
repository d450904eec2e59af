//! Keeps a region's published view on disk: a journal within moments, and snapshots now and then.
//! All the writing is done by workers, so a frame pays only for publishing.

use crate::scene::{Revision, SceneView};
use crate::services::{Workers, unix_time};
use crate::settings::Settings;
use crate::viewer::{LocalRegion, Published};
use anyhow::{Context, Error, Result, anyhow};
use crossbeam::channel::{Receiver, TryRecvError, bounded};
use parking_lot::RwLock;
use region_format::{Generation, ItemId, RegionStore, Snapshot};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, UNIX_EPOCH};

/// Changes within this time share one write and one sync.
const APPEND_PERIOD: Duration = Duration::from_millis(50);
const APPEND_RETRY: Duration = Duration::from_secs(1);
const SNAPSHOT_RETRY: Duration = Duration::from_secs(30);
/// A journal this long calls for a snapshot, so that recovery stays quick.
const JOURNAL_BYTES: u64 = 64 << 20;

/// Where a region is stored, and the threads that do it.
#[derive(Clone)]
pub struct Storage {
    pub store: Arc<RegionStore>,
    /// Loading and snapshots take long, so journals have threads of their own.
    pub disk: Workers,
    pub journal: Workers,
    /// Shared by every region. While a copy of the world holds it, no journal grows.
    pub standstill: Arc<RwLock<()>>,
}

/// The newest good state, if the region was ever saved. Damage that is passed over is logged.
pub fn recover(store: &RegionStore) -> Result<Option<Snapshot>> {
    let recovery = store.recover()?;
    recovery.warnings().for_each(|warning| tracing::error!("{warning}"));
    Ok(recovery.snapshot)
}

/// When a region's newest file was written, in seconds since 1970.
pub fn last_written(dir: &Path) -> Option<u64> {
    let times = dir.read_dir().ok()?.filter_map(|it| it.ok()?.metadata().ok()?.modified().ok());
    Some(times.max()?.duration_since(UNIX_EPOCH).ok()?.as_secs())
}

pub struct Backup {
    storage: Storage,
    /// The view that is on disk.
    journaled: SceneView,
    journal_bytes: u64,
    appending: Writer<Appended>,
    snapshot: (Revision, Arc<Snapshot>),
    snapshotting: Writer<(Revision, Snapshot)>,
    unsnapshotted: Option<Changes>,
    /// In seconds since 1970, if anything has been written since the region woke.
    pub saved_at: Option<u64>,
}

struct Appended {
    view: SceneView,
    journal_bytes: u64,
    /// The snapshot that is now to be made of this view.
    begun: Option<Result<Generation>>,
}

struct Changes {
    first: Instant,
    last: Instant,
    revision: Revision,
}

impl Backup {
    /// For a scene that has just been loaded from this snapshot.
    pub fn new(storage: Storage, view: SceneView, snapshot: Snapshot, now: Instant) -> Self {
        Self {
            storage,
            snapshot: (view.revision, Arc::new(snapshot)),
            journaled: view,
            journal_bytes: 0,
            appending: Writer::new(now),
            snapshotting: Writer::new(now),
            unsnapshotted: None,
            saved_at: None,
        }
    }

    /// Every change up to this one is on disk.
    pub fn durable(&self) -> Revision {
        self.journaled.revision
    }

    /// Every change up to this one is in a snapshot.
    pub fn snapshotted(&self) -> Revision {
        self.snapshot.0
    }

    /// For a region that has ended: waits for the writes that are under way, so that its next run
    /// has the folder to itself. Gives the items whose handovers may then be on disk.
    pub fn wind_up(self) -> Vec<ItemId> {
        let appended = self.appending.job.and_then(|job| job.recv().ok()?.ok());
        self.snapshotting.job.into_iter().for_each(|job| _ = job.recv());
        appended.map_or(self.journaled, |it| it.view).handovers.keys().copied().collect()
    }

    /// The snapshot that holds this revision, once there is one and nothing is being written.
    pub fn snapshot_of(&self, revision: Revision) -> Option<&Arc<Snapshot>> {
        let at_rest = self.appending.job.is_none() && self.snapshotting.job.is_none();
        (at_rest && self.snapshot.0 == revision).then_some(&self.snapshot.1)
    }

    /// Why the last write failed, until one succeeds.
    pub fn trouble(&self) -> Option<&Error> {
        self.appending.failure.as_ref().or(self.snapshotting.failure.as_ref())
    }

    /// Takes in finished writes and starts those that are due. `closing` wants a snapshot now.
    pub fn tend(
        &mut self,
        now: Instant,
        region: &Arc<LocalRegion>,
        settings: &Settings,
        closing: bool,
    ) {
        self.settle(now, region);
        let Published::Live(view) = &**region.published.load() else { return };
        let seen = self.unsnapshotted.as_ref().map_or(self.snapshot.0, |changes| changes.revision);
        if view.revision != seen {
            let first = self.unsnapshotted.as_ref().map_or(now, |changes| changes.first);
            self.unsnapshotted = Some(Changes { first, last: now, revision: view.revision });
        }
        let is_due = |changes: &Changes| {
            closing
                || self.journal_bytes > JOURNAL_BYTES
                || (now - changes.last).as_secs_f32() >= settings.snapshot_min_seconds
                || (now - changes.first).as_secs_f32() >= settings.snapshot_max_seconds
        };
        let wants_snapshot =
            self.snapshotting.is_ready(now) && self.unsnapshotted.as_ref().is_some_and(is_due);
        if self.appending.is_ready(now) && (wants_snapshot || view.revision != self.durable()) {
            let Storage { store, standstill, .. } = self.storage.clone();
            let (earlier, view) = (self.journaled.clone(), SceneView::clone(view));
            self.appending.not_before = now + APPEND_PERIOD;
            self.appending.start(&self.storage.journal, region, move || {
                let _writing = standstill.read();
                append(&store, &earlier, view, wants_snapshot)
            });
        }
    }

    fn settle(&mut self, now: Instant, region: &Arc<LocalRegion>) {
        if let Some(Appended { view, journal_bytes, begun }) =
            self.appending.finish(now + APPEND_RETRY, region)
        {
            (self.journaled, self.journal_bytes) = (view.clone(), journal_bytes);
            if journal_bytes > 0 {
                self.saved_at = Some(unix_time().into());
            }
            if let Some(generation) = begun {
                let store = self.storage.store.clone();
                self.snapshotting.start(&self.storage.disk, region, move || {
                    let written = store.finish_snapshot(generation?, &view.to_content());
                    Ok((view.revision, written.context("cannot write a snapshot")?))
                });
            }
        }
        if let Some((revision, snapshot)) = self.snapshotting.finish(now + SNAPSHOT_RETRY, region) {
            self.snapshot = (revision, Arc::new(snapshot));
            (self.unsnapshotted, self.saved_at) = (None, Some(unix_time().into()));
        }
    }
}

fn append(
    store: &RegionStore,
    earlier: &SceneView,
    view: SceneView,
    begin: bool,
) -> Result<Appended> {
    let change = view.change_since(earlier);
    let appended = if change.is_empty() { Ok(0) } else { store.append(&change) };
    let journal_bytes = appended.context("cannot write the journal")?;
    let begun = begin.then(|| store.begin_snapshot().context("cannot begin a journal"));
    Ok(Appended { view, journal_bytes: if begin { 0 } else { journal_bytes }, begun })
}

/// One kind of write, of which one runs at a time.
struct Writer<T> {
    job: Option<Receiver<Result<T>>>,
    not_before: Instant,
    failure: Option<Error>,
}

impl<T: Send + 'static> Writer<T> {
    fn new(now: Instant) -> Self {
        Self { job: None, not_before: now, failure: None }
    }

    fn is_ready(&self, now: Instant) -> bool {
        self.job.is_none() && now >= self.not_before
    }

    fn start(
        &mut self,
        workers: &Workers,
        region: &LocalRegion,
        write: impl FnOnce() -> Result<T> + Send + 'static,
    ) {
        let ((done, job), mailbox) = (bounded(1), region.mailbox.clone());
        self.job = Some(job);
        // A job that is refused drops `done`, which reads as a failure.
        let _ = workers.run(move || {
            let _ = done.send(write());
            mailbox.wake();
        });
    }

    fn finish(&mut self, retry_at: Instant, region: &LocalRegion) -> Option<T> {
        let outcome = match self.job.as_ref()?.try_recv() {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(anyhow!("its writer stopped")),
            Ok(outcome) => outcome,
        };
        let (region, was_failing) = (&region.info.name, self.failure.take().is_some());
        self.job = None;
        match outcome {
            Ok(written) => {
                if was_failing {
                    tracing::info!(region, "saving works again");
                }
                Some(written)
            }
            Err(error) => {
                if !was_failing {
                    tracing::error!(region, "{error:#}; the last good state stays on disk");
                }
                (self.failure, self.not_before) = (Some(error), retry_at);
                None
            }
        }
    }
}

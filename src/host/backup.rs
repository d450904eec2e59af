//! Writes a region's published view to disk, on a worker, while its frames go on.

use crate::scene::Revision;
use crate::services::Workers;
use crate::viewer::{LocalRegion, Published};
use anyhow::{Context, Result, anyhow};
use crossbeam::channel::{Receiver, TryRecvError, bounded};
use region_format::{RegionStore, Snapshot};
use std::sync::Arc;

pub struct Backup {
    store: Arc<RegionStore>,
    disk: Workers,
    /// The newest snapshot, mapped.
    pub snapshot: Arc<Snapshot>,
    saved: Revision,
    writing: Option<Receiver<Result<(Revision, Snapshot)>>>,
}

impl Backup {
    pub fn new(store: RegionStore, snapshot: Snapshot, disk: Workers) -> Self {
        let (store, snapshot) = (Arc::new(store), Arc::new(snapshot));
        Self { store, disk, snapshot, saved: Revision::default(), writing: None }
    }

    /// For a scene that has just been loaded from the snapshot.
    pub fn begin_again(&mut self) {
        self.saved = Revision::default();
    }

    pub fn saved(&self) -> Revision {
        self.saved
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    pub fn holds(&self, revision: Revision) -> bool {
        self.writing.is_none() && self.saved == revision
    }

    /// Starts writing, unless that is under way or nothing has changed. The region is woken after.
    pub fn start(&mut self, region: &Arc<LocalRegion>) {
        let Published::Live(view) = &**region.published.load() else { return };
        if self.writing.is_some() || view.revision == self.saved {
            return;
        }
        let (store, region, view) = (self.store.clone(), region.clone(), view.clone());
        let (done, writing) = bounded(1);
        self.writing = Some(writing);
        // A job that is refused drops `done`, which reads as a failure.
        let _ = self.disk.run(move || {
            let saved = store.save(&view.to_content()).context("cannot write a snapshot");
            let _ = done.send(saved.map(|snapshot| (view.revision, snapshot)));
            region.mailbox.wake();
        });
    }

    /// Takes the outcome of a write that has ended. After a failure the last snapshot stands.
    pub fn settle(&mut self) -> Result<()> {
        let outcome = match self.writing.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return Ok(()),
            Some(Err(TryRecvError::Disconnected)) => Err(anyhow!("the snapshot's writer stopped")),
            Some(Ok(outcome)) => outcome,
        };
        self.writing = None;
        let (revision, snapshot) = outcome?;
        (self.saved, self.snapshot) = (revision, Arc::new(snapshot));
        Ok(())
    }
}

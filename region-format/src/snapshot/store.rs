//! A region's snapshots and journals together: saving, appending, and finding the newest good state.
//!
//! Journal N holds what followed snapshot N. It is begun before that snapshot is written and takes
//! up where journal N-1 ends, so a snapshot that is damaged or never finished loses nothing.

use super::folder::{FileKind, Folder, Generation};
use super::journal::{self, Appender};
use super::{Change, Snapshot, SnapshotError, SnapshotFault, at, write::write};
use crate::RegionContent;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Only one store may write to a folder at a time; any number may read it.
#[derive(Debug)]
pub struct RegionStore {
    folder: Folder,
    kept: usize,
    /// Two locks, so that changes are appended while a snapshot is being written.
    saving: Mutex<()>,
    journal: Mutex<Option<Appender>>,
}

/// The newest state that can be read whole.
#[derive(Debug, Default)]
pub struct Recovery {
    /// `None` if the region has never been saved.
    pub snapshot: Option<Snapshot>,
    /// The files that had to be passed over.
    pub faults: Vec<SnapshotError>,
    /// Some changes could not be replayed.
    pub lost_changes: bool,
}

impl Recovery {
    /// For the operator, after [`RegionStore::recover`].
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let aside = |fault| format!("{fault}; it is kept aside, with `.damaged` added to its name");
        let lost = "the region fell back to an earlier state, and its latest changes are lost";
        self.faults.iter().map(aside).chain(self.lost_changes.then(|| lost.into()))
    }
}

impl RegionStore {
    /// Makes the folder if it is missing. It deletes nothing unless told by [`Self::keeping`].
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, SnapshotError> {
        let (folder, saving, journal) =
            (Folder::create(dir.as_ref())?, Mutex::new(()), None.into());
        Ok(Self { folder, kept: usize::MAX, saving, journal })
    }

    /// After each save, only this many snapshots and their journals stay.
    pub fn keeping(self, snapshots: usize) -> Self {
        Self { kept: snapshots.max(1), ..self }
    }

    /// Oldest first.
    pub fn snapshots(&self) -> Result<Vec<(Generation, PathBuf)>, SnapshotError> {
        self.files(FileKind::Snapshot)
    }

    fn files(&self, kind: FileKind) -> Result<Vec<(Generation, PathBuf)>, SnapshotError> {
        let with_path = |generation| (generation, self.folder.path(kind, generation));
        Ok(self.folder.list(kind)?.into_iter().map(with_path).collect())
    }

    /// Reads every file to its end: each is good, or has a fault.
    pub fn verify(&self) -> Result<Vec<Result<PathBuf, SnapshotError>>, SnapshotError> {
        let snapshots = self
            .snapshots()?
            .into_iter()
            .map(|(_, path)| Snapshot::open(&path)?.load().map(|_| path));
        let journals = self.files(FileKind::Journal)?.into_iter().map(|(_, path)| {
            let replay = journal::replay(&path).map_err(at(&path))?;
            replay.damage.map_or(Ok(()), Err).map_err(at(&path)).map(|()| path)
        });
        Ok(snapshots.chain(journals).collect())
    }

    /// The region as last written. It changes no file, and any damage on the way is an error.
    pub fn latest(&self) -> Result<Option<Snapshot>, SnapshotError> {
        let Recovery { snapshot, faults, .. } = self.survey()?;
        faults.into_iter().next().map_or(Ok(snapshot), Err)
    }

    /// Like [`latest`](Self::latest), but it falls back past damage: what can be read is saved
    /// anew, and each damaged file is renamed to end in `.damaged`, which nothing deletes.
    pub fn recover(&self) -> Result<Recovery, SnapshotError> {
        let mut recovery = self.survey()?;
        if let Some(snapshot) = recovery.snapshot.as_mut().filter(|_| !recovery.faults.is_empty()) {
            *snapshot = self.replace(&snapshot.load()?)?;
            for SnapshotError { path, .. } in &recovery.faults {
                fs::rename(path, path.with_added_extension("damaged")).map_err(at(path))?;
            }
        }
        Ok(recovery)
    }

    /// What [`recover`](Self::recover) would find. It changes no file.
    pub fn survey(&self) -> Result<Recovery, SnapshotError> {
        let mut recovery = Recovery::default();
        for (generation, path) in self.snapshots()?.into_iter().rev() {
            // Mapped twice, so that the pages read for the check do not stay resident.
            match Snapshot::open(&path).and_then(|snapshot| snapshot.verify()) {
                Ok(()) => {
                    let change = self.replay_from(generation, &mut recovery)?;
                    recovery.snapshot = Some(Snapshot::open(&path)?.followed_by(change)?);
                    return Ok(recovery);
                }
                Err(error) if error.cause.is_damage() => recovery.faults.push(error),
                Err(error) => return Err(error),
            }
        }
        let Some((_, journal)) = self.files(FileKind::Journal)?.pop() else {
            return recovery.faults.pop().map_or(Ok(Recovery::default()), Err);
        };
        let orphan = at(&journal)(SnapshotFault::Damaged("it has no snapshot to follow".into()));
        Err(recovery.faults.pop().unwrap_or(orphan))
    }

    /// Stops at the first break: later changes applied without earlier ones could double an object.
    fn replay_from(
        &self,
        first: Generation,
        recovery: &mut Recovery,
    ) -> Result<Change, SnapshotError> {
        let (mut change, mut replayed) = (Change::default(), first);
        let journals = self.files(FileKind::Journal)?.into_iter().filter(|(of, _)| *of >= first);
        for (expected, (generation, path)) in (first.0..=u32::MAX).zip(journals) {
            let unconnected = || SnapshotFault::Damaged("what came before it is lost".into());
            let fault = match journal::replay(&path) {
                Ok(_) if recovery.lost_changes || generation.0 != expected => Some(unconnected()),
                Ok(replay) if generation != first && !replay.continues => Some(unconnected()),
                Ok(replay) => {
                    change.absorb(replay.change);
                    replayed = generation;
                    replay.damage
                }
                Err(fault) if fault.is_damage() => Some(fault),
                Err(fault) => return Err(at(&path)(fault)),
            };
            recovery.lost_changes |= fault.is_some();
            recovery.faults.extend(fault.map(at(&path)));
        }
        recovery.lost_changes |= replayed < self.folder.newest()?;
        Ok(change)
    }

    /// Makes this the region's content, whatever it held. On failure it is as it was.
    pub fn save(&self, content: &RegionContent) -> Result<Snapshot, SnapshotError> {
        self.replace(content).inspect(|_| self.prune())
    }

    fn replace(&self, content: &RegionContent) -> Result<Snapshot, SnapshotError> {
        let mut journal = lock(&self.journal);
        *journal = None;
        self.write_snapshot(self.folder.next()?, content)
    }

    /// On success the change is on disk, and the result is the journal's length. After a failure,
    /// give the same change again, merged with any later one.
    pub fn append(&self, change: &Change) -> Result<u64, SnapshotError> {
        self.with_journal(&mut lock(&self.journal), |journal| {
            journal.append(change).map(|()| journal.length)
        })
    }

    /// Later changes go to a new journal. The region as it is now, with every change appended, is
    /// then to be given to [`finish_snapshot`](Self::finish_snapshot).
    pub fn begin_snapshot(&self) -> Result<Generation, SnapshotError> {
        let mut journal = lock(&self.journal);
        self.with_journal(&mut journal, Appender::drop_unsynced)?;
        *journal = None;
        let next = self.folder.next()?;
        self.begin_journal(next, true).map(|_| next)
    }

    pub fn finish_snapshot(
        &self,
        generation: Generation,
        content: &RegionContent,
    ) -> Result<Snapshot, SnapshotError> {
        self.write_snapshot(generation, content).inspect(|_| self.prune())
    }

    fn with_journal<T>(
        &self,
        open: &mut Option<Appender>,
        work: impl FnOnce(&mut Appender) -> std::io::Result<T>,
    ) -> Result<T, SnapshotError> {
        let appender = match open {
            Some(appender) => appender,
            None => {
                let newest = self.folder.newest()?;
                let path = self.folder.path(FileKind::Journal, newest);
                if !path.exists() {
                    self.begin_journal(newest, false)?;
                }
                open.insert(Appender::open(&path).map_err(at(&path))?)
            }
        };
        work(appender).map_err(at(&appender.path))
    }

    fn begin_journal(
        &self,
        generation: Generation,
        continues: bool,
    ) -> Result<PathBuf, SnapshotError> {
        let beginning = journal::beginning(continues);
        self.folder.commit(FileKind::Journal, generation, |out| out.write_all(&beginning))
    }

    fn write_snapshot(
        &self,
        generation: Generation,
        content: &RegionContent,
    ) -> Result<Snapshot, SnapshotError> {
        let _turn = lock(&self.saving);
        Snapshot::open(
            &self.folder.commit(FileKind::Snapshot, generation, |out| write(content, out))?,
        )
    }

    /// A failure here is harmless, and the next save tries again.
    fn prune(&self) {
        let snapshots = self.snapshots().unwrap_or_default();
        let Some(&(oldest_kept, _)) = snapshots.iter().rev().nth(self.kept - 1) else { return };
        // Snapshots go first, so that none is ever left without the journal that follows it.
        let files = snapshots.into_iter().chain(self.files(FileKind::Journal).unwrap_or_default());
        for (_, path) in files.filter(|(generation, _)| *generation < oldest_kept) {
            let _ = fs::remove_file(path);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

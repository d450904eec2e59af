//! One region's life: asleep until it is wanted, awake while it is, and closed in good order.

use super::backup::Backup;
use super::heartbeat::Heartbeat;
use super::scheduler::{Next, Task};
use super::status::{RegionState, RegionStatus};
use super::timing::FrameHistory;
use crate::scene::Scene;
use crate::services::Workers;
use crate::viewer::{Inbox, LocalRegion, Published, Region, Simulator, Wire};
use anyhow::{Context, Result, anyhow};
use arc_swap::ArcSwap;
use crossbeam::channel::{Receiver, Sender, TryRecvError, bounded};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// 200 frames at OpenSimulator's eleven a second.
const BACKUP_PERIOD: Duration = Duration::from_millis(200_000 / 11);
const STATUS_PERIOD: Duration = Duration::from_millis(500);
/// Long enough that logging straight back in finds the region awake.
const SLEEP_AFTER: Duration = Duration::from_secs(30);

pub struct Runner {
    parts: Parts,
    state: State,
    history: FrameHistory,
    status: Arc<ArcSwap<RegionStatus>>,
    status_due: Instant,
    malformed_messages: u64,
    /// Disconnects when the region is to stop.
    keep_running: Receiver<()>,
    stopped: Sender<Result<()>>,
}

pub(super) struct Parts {
    pub local: Arc<LocalRegion>,
    pub simulator: Arc<Simulator>,
    pub wire: Arc<dyn Wire>,
    pub disk: Workers,
    pub backup: Backup,
    /// `None` once the region has failed, so that whoever posts to it is refused at once.
    pub inbox: Option<Inbox>,
}

enum State {
    Asleep,
    Waking(Receiver<Result<Region>>),
    Awake(Box<Awake>),
    Failed(anyhow::Error),
}

struct Awake {
    heartbeat: Heartbeat,
    backup_due: Instant,
    last_wanted: Instant,
}

/// What the rest of the host keeps of a region that the scheduler has.
pub struct RegionControl {
    pub local: Arc<LocalRegion>,
    pub status: Arc<ArcSwap<RegionStatus>>,
    keep_running: Sender<()>,
    stopped: Receiver<Result<()>>,
}

impl RegionControl {
    /// The region sends everyone away, saves, and then gives the outcome.
    pub fn stop(self) -> Receiver<Result<()>> {
        drop(self.keep_running);
        self.local.mailbox.wake();
        self.stopped
    }
}

impl Runner {
    pub(super) fn new(parts: Parts, status: RegionStatus, now: Instant) -> (Self, RegionControl) {
        let (keep_running, stopped) = (bounded(0), bounded(1));
        let status = Arc::new(ArcSwap::from_pointee(status));
        let control = RegionControl {
            local: parts.local.clone(),
            status: status.clone(),
            keep_running: keep_running.0,
            stopped: stopped.1,
        };
        let runner = Self {
            parts,
            state: State::Asleep,
            history: FrameHistory::default(),
            status,
            status_due: now,
            malformed_messages: 0,
            keep_running: keep_running.1,
            stopped: stopped.0,
        };
        runner.publish_status();
        (runner, control)
    }

    pub fn local(&self) -> &LocalRegion {
        &self.parts.local
    }

    /// For tests, which look into a region between its turns.
    pub fn region(&mut self) -> Option<&mut Region> {
        match &mut self.state {
            State::Awake(awake) => Some(&mut awake.heartbeat.region),
            _ => None,
        }
    }

    fn advance(&mut self, now: Instant, stopping: bool) -> Result<Next> {
        let Self { parts, state, .. } = self;
        let Some(inbox) = &parts.inbox else { return Ok(Next::WhenWoken) };
        match state {
            State::Asleep if inbox.has_commands() && !stopping => {
                self.state = State::Waking(parts.load(now)?);
            }
            State::Waking(loading) => match loading.try_recv() {
                Err(TryRecvError::Empty) => {}
                loaded => {
                    let heartbeat = Heartbeat::new(loaded.context("its loader stopped")??, now);
                    parts.backup.begin_again();
                    let awake =
                        Awake { heartbeat, backup_due: now + BACKUP_PERIOD, last_wanted: now };
                    self.state = State::Awake(Box::new(awake));
                    return self.advance(now, stopping);
                }
            },
            State::Awake(awake) => {
                if stopping {
                    awake.heartbeat.region.close("The region is shutting down.");
                }
                if let Some(frame) = awake.heartbeat.turn(now, inbox) {
                    self.history.record(frame);
                }
                self.malformed_messages +=
                    std::mem::take(&mut awake.heartbeat.region.malformed_messages);
                if !awake.is_done(parts, now, stopping)? {
                    return Ok(Next::At(awake.heartbeat.next_frame));
                }
                self.fall_asleep();
                // A command may have come since the inbox was drained.
                return self.advance(now, stopping);
            }
            State::Asleep | State::Failed(_) => {}
        }
        Ok(Next::WhenWoken)
    }

    fn fall_asleep(&mut self) {
        let Parts { local, backup, disk, .. } = &self.parts;
        local.published.store(Arc::new(Published::Stored(backup.snapshot.clone())));
        self.history.forget_recent();
        // Freeing a large scene takes longer than a frame of another region should wait.
        let awake = std::mem::replace(&mut self.state, State::Asleep);
        let _ = disk.run(move || drop(awake));
    }

    fn fail(&mut self, error: anyhow::Error) {
        let Parts { local, simulator, inbox, .. } = &mut self.parts;
        tracing::error!(region = ?local.info.name, "stopped: {error:#}");
        simulator.sessions.close_all_in(local);
        *inbox = None;
        self.state = State::Failed(error);
    }

    fn kind_of_state(&self) -> RegionState {
        match self.state {
            State::Asleep => RegionState::Asleep,
            State::Waking(_) => RegionState::Waking,
            State::Awake(_) => RegionState::Awake,
            State::Failed(_) => RegionState::Failed,
        }
    }

    fn publish_status(&self) {
        let stored = self.parts.backup.snapshot.summary();
        let mut status = RegionStatus {
            state: self.kind_of_state(),
            root_agents: 0,
            child_agents: 0,
            objects: stored.objects,
            prims: stored.prims,
            frames: self.history.summary(),
            malformed_messages: self.malformed_messages,
            ..RegionStatus::clone(&self.status.load())
        };
        if let State::Awake(awake) = &self.state {
            let scene = &awake.heartbeat.region.scene;
            status.root_agents = scene.presences.roots().count();
            status.child_agents = scene.presences.count() - status.root_agents;
            (status.objects, status.prims) =
                (scene.objects().count(), scene.objects().prim_count());
        }
        self.status.store(Arc::new(status));
    }
}

impl Task for Runner {
    fn turn(&mut self, now: Instant) -> Next {
        let stopping = self.keep_running.try_recv() == Err(TryRecvError::Disconnected);
        let before = self.kind_of_state();
        // A fault in one region must leave the others running.
        let advanced = catch_unwind(AssertUnwindSafe(|| self.advance(now, stopping)));
        let next =
            advanced.unwrap_or_else(|_| Err(anyhow!("a frame panicked"))).unwrap_or_else(|error| {
                self.fail(error);
                Next::WhenWoken
            });
        if now >= self.status_due || self.kind_of_state() != before {
            self.status_due = now + STATUS_PERIOD;
            self.publish_status();
        }
        let outcome = match &self.state {
            State::Asleep if stopping => Ok(()),
            State::Failed(error) if stopping => Err(anyhow!("{error:#}")),
            _ => return next,
        };
        let _ = self.stopped.send(outcome);
        Next::Never
    }
}

impl Parts {
    /// Builds the scene on a worker: settings, estate, land, then prims.
    fn load(&self, now: Instant) -> Result<Receiver<Result<Region>>> {
        let (local, simulator) = (self.local.clone(), self.simulator.clone());
        let (wire, snapshot) = (self.wire.clone(), self.backup.snapshot.clone());
        let mailbox = local.mailbox.clone();
        let build = move || {
            let estate = simulator.services.estates.of_region(local.info.id)?;
            let scene = Scene::new(snapshot.load()?, estate)?;
            Ok(Region::new(now, local, simulator, wire, scene))
        };
        let (done, loading) = bounded(1);
        self.disk.run(move || {
            let built = catch_unwind(AssertUnwindSafe(build));
            let _ = done.send(built.unwrap_or_else(|_| Err(anyhow!("loading it panicked"))));
            mailbox.wake();
        })?;
        Ok(loading)
    }
}

impl Awake {
    /// Keeps the backup going, and says whether the region may now be unloaded.
    fn is_done(&mut self, parts: &mut Parts, now: Instant, stopping: bool) -> Result<bool> {
        let region = &mut self.heartbeat.region;
        match parts.backup.settle() {
            Err(error) if stopping => return Err(error),
            Err(error) => {
                tracing::error!(region = ?parts.local.info.name, "{error:#}");
                region.note_failure_to_save();
            }
            Ok(()) => region.note_saved(parts.backup.saved()),
        }
        let is_awaited = !parts.backup.is_writing() && region.take_wish_to_save();
        let deserted = self.heartbeat.region.is_deserted();
        if !deserted {
            self.last_wanted = now;
        }
        if now >= self.backup_due || is_awaited || stopping && deserted {
            self.backup_due = now + BACKUP_PERIOD;
            self.heartbeat.publish();
            parts.backup.start(&parts.local);
        }
        let unwanted = deserted && (stopping || now >= self.last_wanted + SLEEP_AFTER);
        self.heartbeat.region.scene.pause_physics(unwanted);
        Ok(unwanted && parts.backup.holds(self.heartbeat.region.scene.revision()))
    }
}

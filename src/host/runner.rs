//! One region's life: asleep until it is wanted, awake while it is, and closed in good order.

use super::awake::{Awake, Parts};
use super::scheduler::{Next, Task};
use super::status::{RegionState, RegionStatus};
use super::timing::FrameHistory;
use crate::viewer::{Inbox, LocalRegion, Published, Region};
use anyhow::{Context, Result, anyhow};
use arc_swap::ArcSwap;
use crossbeam::channel::{Receiver, Sender, TryRecvError, bounded};
use region_format::Snapshot;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

const STATUS_PERIOD: Duration = Duration::from_millis(500);

pub struct Runner {
    parts: Parts,
    /// `None` once the region has failed, so that whoever posts to it is refused at once.
    inbox: Option<Inbox>,
    state: State,
    history: Arc<FrameHistory>,
    status: Arc<ArcSwap<RegionStatus>>,
    status_due: Instant,
    malformed_messages: u64,
    /// Disconnects when the region is to stop.
    keep_running: Receiver<()>,
    stopped: Sender<Result<()>>,
}

enum State {
    Asleep,
    Waking(Receiver<Result<Box<Awake>>>),
    Awake(Box<Awake>),
    Failed(anyhow::Error),
}

/// What the rest of the host keeps of a region that the scheduler has.
pub struct RegionControl {
    pub local: Arc<LocalRegion>,
    /// Without its `frames`, which readers sum up from the history.
    pub status: Arc<ArcSwap<RegionStatus>>,
    pub history: Arc<FrameHistory>,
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
    pub(super) fn new(
        parts: Parts,
        inbox: Inbox,
        status: RegionStatus,
        now: Instant,
    ) -> (Self, RegionControl) {
        let (keep_running, stopped) = (bounded(0), bounded(1));
        let status = Arc::new(ArcSwap::from_pointee(status));
        let history = Arc::new(FrameHistory::new(parts.simulator.settings.frames_per_second));
        let control = RegionControl {
            local: parts.local.clone(),
            status: status.clone(),
            history: history.clone(),
            keep_running: keep_running.0,
            stopped: stopped.1,
        };
        let runner = Self {
            parts,
            inbox: Some(inbox),
            state: State::Asleep,
            history,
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
        let Some(inbox) = &self.inbox else { return Ok(Next::WhenWoken) };
        match &mut self.state {
            State::Asleep if inbox.has_commands() && !stopping => self.wake_up(now)?,
            State::Waking(loading) => match loading.try_recv() {
                Err(TryRecvError::Empty) => {}
                loaded => {
                    let mut awake = loaded.context("its loader stopped")??;
                    awake.heartbeat.next_frame = now;
                    self.state = State::Awake(awake);
                    return self.advance(now, stopping);
                }
            },
            State::Awake(awake) => {
                if stopping {
                    awake.heartbeat.region.close("The region is shutting down.");
                }
                if let Some((frame, slow)) = awake.heartbeat.turn(now, inbox) {
                    self.history.record(frame, slow);
                }
                self.malformed_messages +=
                    std::mem::take(&mut awake.heartbeat.region.malformed_messages);
                let Some(snapshot) = awake.look_after(now, stopping)? else {
                    return Ok(Next::At(awake.heartbeat.next_frame));
                };
                self.fall_asleep(snapshot);
                // A command may have come since the inbox was drained.
                return self.advance(now, stopping);
            }
            State::Asleep | State::Failed(_) => {}
        }
        Ok(Next::WhenWoken)
    }

    fn wake_up(&mut self, now: Instant) -> Result<()> {
        let ((done, loading), parts) = (bounded(1), self.parts.clone());
        self.parts.storage.disk.run(move || {
            let mailbox = parts.local.mailbox.clone();
            let loaded = catch_unwind(AssertUnwindSafe(|| Awake::load(parts, now).map(Box::new)));
            let _ = done.send(loaded.unwrap_or_else(|_| Err(anyhow!("loading it panicked"))));
            mailbox.wake();
        })?;
        self.state = State::Waking(loading);
        Ok(())
    }

    fn fall_asleep(&mut self, snapshot: Arc<Snapshot>) {
        self.parts.local.published.store(Arc::new(Published::Stored(snapshot)));
        self.history.forget_recent();
        // Freeing a large scene takes longer than a frame of another region should wait.
        let awake = std::mem::replace(&mut self.state, State::Asleep);
        let _ = self.parts.storage.disk.run(move || drop(awake));
    }

    fn fail(&mut self, error: anyhow::Error) {
        let Parts { local, simulator, .. } = &self.parts;
        tracing::error!(region = ?local.info.name, "stopped: {error:#}");
        simulator.sessions.close_all_in(local);
        (self.inbox, self.state) = (None, State::Failed(error));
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
        let mut status = RegionStatus {
            state: self.kind_of_state(),
            root_agents: 0,
            child_agents: 0,
            trouble: None,
            malformed_messages: self.malformed_messages,
            travel: self.parts.local.travels.read(),
            ..RegionStatus::clone(&self.status.load())
        };
        if let Published::Stored(snapshot) = &**self.parts.local.published.load() {
            (status.objects, status.prims) = (snapshot.summary().objects, snapshot.summary().prims);
        }
        if let State::Failed(error) = &self.state {
            status.trouble = Some(format!("{error:#}"));
        }
        if let State::Awake(awake) = &self.state {
            status.trouble = awake.backup.trouble().map(|error| format!("{error:#}"));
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

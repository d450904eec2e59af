//! One region's life: asleep until it is wanted, awake while it is, and closed in good order.

use super::awake::{Awake, Parts};
use super::health::Pulse;
use super::scheduler::{Next, Task};
use super::status::{RegionState, RegionStatus};
use super::timing::FrameHistory;
use super::watchdog::News;
use crate::viewer::{Inbox, LocalRegion, Published, Region};
use anyhow::{Context, Result, anyhow};
use arc_swap::ArcSwap;
use crossbeam::channel::{Receiver, Sender, TryRecvError, bounded, unbounded};
use region_format::Snapshot;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

const STATUS_PERIOD: Duration = Duration::from_millis(500);
/// How often a region that has failed repeats its last words to viewers.
const FAREWELL_PERIOD: Duration = Duration::from_millis(100);
const FAULT: &str = "The region has had a fault, and must restart. Please log in again.";

pub struct Runner {
    parts: Parts,
    /// `None` once the region has failed, so that whoever posts to it is refused at once.
    inbox: Option<Inbox>,
    state: State,
    history: Arc<FrameHistory>,
    status: Arc<ArcSwap<RegionStatus>>,
    status_due: Instant,
    malformed_messages: u64,
    pulse: Arc<Pulse>,
    /// Disconnects when the region is to stop.
    keep_running: Receiver<()>,
    stopped: Sender<Result<()>>,
    /// One for each operator who waits, which the admin port limits.
    savers: Receiver<Sender<Result<()>>>,
    remains: Sender<Box<Awake>>,
}

enum State {
    Asleep,
    Waking(Receiver<Result<Box<Awake>>>),
    Awake(Box<Awake>),
    /// It runs no more frames, and only tells its viewers so.
    Failing(anyhow::Error, Box<Awake>),
    Failed(anyhow::Error),
}

/// What the rest of the host keeps of a region that the scheduler has.
pub struct RegionControl {
    pub local: Arc<LocalRegion>,
    /// Without its `frames`, which readers sum up from the history.
    pub status: Arc<ArcSwap<RegionStatus>>,
    pub history: Arc<FrameHistory>,
    pub(super) pulse: Arc<Pulse>,
    /// Takes a channel that is to hear when all changes so far are in a snapshot.
    pub(super) savers: Sender<Sender<Result<()>>>,
    /// What a region that has ended was made of, to be wound up where waiting is allowed.
    pub(super) remains: Receiver<Box<Awake>>,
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
        let (savers, remains, pulse) = (unbounded(), unbounded(), Arc::new(Pulse::default()));
        let status = Arc::new(ArcSwap::from_pointee(status));
        let history = Arc::new(FrameHistory::new(parts.simulator.settings.frames_per_second));
        let control = RegionControl {
            local: parts.local.clone(),
            status: status.clone(),
            history: history.clone(),
            pulse: pulse.clone(),
            savers: savers.0,
            remains: remains.1,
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
            pulse,
            savers: savers.1,
            remains: remains.0,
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
        let Some(inbox) = &self.inbox else { return Ok(self.say_farewell(now)) };
        match &mut self.state {
            State::Asleep if inbox.has_commands() && !stopping => self.wake_up(now)?,
            State::Waking(loading) => match loading.try_recv() {
                Err(TryRecvError::Empty) => {}
                loaded => {
                    let mut awake = loaded.context("its loader stopped")??;
                    awake.heartbeat.next_frame = now;
                    self.pulse.start(now, awake.heartbeat.recorder.clone());
                    self.tell(News::Woke);
                    self.state = State::Awake(awake);
                    // Its first frame may be the one that stalls.
                    self.publish_status();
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
                let region = &mut awake.heartbeat.region;
                self.malformed_messages += std::mem::take(&mut region.malformed_messages);
                if region.countdown.take_if(|countdown| countdown.is_over(now)).is_some() {
                    let _ = self.parts.news.send(News::RestartIsDue(Arc::downgrade(&region.local)));
                }
                self.savers.try_iter().for_each(|done| awake.save(done));
                let Some(snapshot) = awake.look_after(now, stopping)? else {
                    return Ok(Next::At(awake.heartbeat.due()));
                };
                self.fall_asleep(snapshot);
                // A command may have come since the inbox was drained.
                return self.advance(now, stopping);
            }
            State::Asleep | State::Failing(..) | State::Failed(_) => {}
        }
        Ok(Next::WhenWoken)
    }

    fn wake_up(&mut self, now: Instant) -> Result<()> {
        let ((done, loading), parts) = (bounded(1), self.parts.clone());
        self.parts.storage.disk.run(move || {
            let mailbox = parts.local.mailbox.clone();
            let loaded = catch_unwind(AssertUnwindSafe(|| Awake::load(parts, now).map(Box::new)));
            let _ = done.send(loaded.unwrap_or_else(|panic| Err(explain("loading it", &*panic))));
            mailbox.wake();
        })?;
        self.state = State::Waking(loading);
        Ok(())
    }

    fn fall_asleep(&mut self, snapshot: Arc<Snapshot>) {
        self.parts.local.published.store(Arc::new(Published::Stored(snapshot)));
        self.history.forget_recent();
        self.pulse.stop();
        self.publish_status();
        // Freeing a large scene takes longer than a frame of another region should wait.
        let State::Awake(mut awake) = std::mem::replace(&mut self.state, State::Asleep) else {
            return;
        };
        if awake.heartbeat.region.is_closed() {
            let _ = self.remains.send(awake);
        } else {
            self.parts.local.npcs.keep(&mut awake.heartbeat.region.scene);
            let _ = self.parts.storage.disk.run(move || drop(awake));
        }
    }

    fn tell(&self, news: News) {
        let _ = self.parts.news.send(news);
    }

    /// Nothing more is saved: the scene may be half changed, and the journal is whole.
    fn fail(&mut self, now: Instant, error: anyhow::Error) -> Next {
        let local = self.parts.local.clone();
        tracing::error!(region = local.info.name, "failed: {error:#}");
        self.inbox = None;
        self.pulse.stop();
        self.state = match std::mem::replace(&mut self.state, State::Asleep) {
            State::Awake(mut awake) => {
                // What the fault has broken may break this too. Those who are left then time out.
                let _ = catch_unwind(AssertUnwindSafe(|| awake.heartbeat.region.close(FAULT)));
                State::Failing(error, awake)
            }
            State::Failing(first, awake) => {
                let _ = self.remains.send(awake);
                State::Failed(first)
            }
            _ => State::Failed(error),
        };
        self.parts.simulator.sessions.close_all_in(&local);
        self.tell(News::Failed(Arc::downgrade(&local)));
        Next::At(now)
    }

    fn say_farewell(&mut self, now: Instant) -> Next {
        if let State::Failing(_, awake) = &mut self.state {
            let region = &mut awake.heartbeat.region;
            region.now = now;
            region.serve_hurried();
            if region.is_parting() {
                return Next::At(now + FAREWELL_PERIOD);
            }
        }
        self.state = match std::mem::replace(&mut self.state, State::Asleep) {
            State::Failing(error, awake) => {
                let _ = self.remains.send(awake);
                State::Failed(error)
            }
            other => other,
        };
        Next::WhenWoken
    }

    fn kind_of_state(&self) -> RegionState {
        match self.state {
            State::Asleep => RegionState::Asleep,
            State::Waking(_) => RegionState::Waking,
            State::Awake(_) => RegionState::Awake,
            State::Failing(..) | State::Failed(_) => RegionState::Failed,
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
        status.backup.unsaved = false;
        if let Published::Stored(snapshot) = &**self.parts.local.published.load() {
            (status.objects, status.prims) = (snapshot.summary().objects, snapshot.summary().prims);
        }
        if let State::Failing(error, _) | State::Failed(error) = &self.state {
            status.trouble = Some(format!("{error:#}"));
        }
        if let State::Awake(awake) = &self.state {
            status.trouble = awake.backup.trouble().map(|error| format!("{error:#}"));
            let scene = &awake.heartbeat.region.scene;
            status.backup.saved_at = awake.backup.saved_at.or(status.backup.saved_at);
            status.backup.unsaved = scene.revision() != awake.backup.durable();
            status.root_agents = scene.presences.visitors().count();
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
        self.pulse.begin_turn();
        // A fault in one region must leave the others running.
        let advanced = catch_unwind(AssertUnwindSafe(|| self.advance(now, stopping)));
        let advanced = advanced.unwrap_or_else(|panic| Err(explain("a frame", &*panic)));
        let next = advanced.unwrap_or_else(|error| self.fail(now, error));
        if let Next::At(due) = next {
            self.pulse.end_turn(due);
        }
        // A region that runs no frames has nothing to save.
        if !matches!(self.state, State::Awake(_)) {
            self.savers.try_iter().for_each(|done| _ = done.send(Ok(())));
        }
        if now >= self.status_due || self.kind_of_state() != before {
            self.status_due = now + STATUS_PERIOD;
            self.publish_status();
        }
        let outcome = match &self.state {
            State::Asleep if stopping => Ok(()),
            State::Failed(error) if stopping => Err(anyhow!("{error:#}")),
            _ => return next,
        };
        let last = RegionStatus::clone(&self.status.load());
        self.status.store(Arc::new(RegionStatus { state: RegionState::Stopped, ..last }));
        let _ = self.stopped.send(outcome);
        Next::Never
    }
}

fn explain(what: &str, panic: &(dyn Any + Send)) -> anyhow::Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    anyhow!("{what} panicked: {}", text.or(panic.downcast_ref().copied()).unwrap_or("no message"))
}

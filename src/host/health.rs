//! Whether a region's frames come when they are due, and its health on OpenSimulator's scale.

use super::status::{RegionState, RegionStatus};
use crate::profiler::{Phase, Recorder};
use anyhow::{Context, Result, bail};
use crossbeam::channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;
use std::fmt;
use std::time::{Duration, Instant};

/// A frame that is this late is a stall, as in OpenSimulator.
const STALL: Duration = Duration::from_secs(4);
/// A thread cannot be taken from a frame, so past this a command gives up on the region.
const STALL_PATIENCE: Duration = Duration::from_secs(30);
const RECENT_LOGIN: Duration = Duration::from_secs(240);

const STARTING: u8 = 0;
pub(super) const NO_HEARTBEAT: u8 = 1;
const NO_NETWORK: u8 = 2;
const NOT_SAVING: u8 = 3;
pub const HEALTHY: u8 = 4;
const LATELY_ENTERED: u8 = 5;

/// Set by a region's turns, and read by other threads, which it never waits for.
#[derive(Default)]
pub struct Pulse(Mutex<Option<Beat>>);

struct Beat {
    due: Instant,
    is_in_turn: bool,
    recorder: Recorder,
}

#[derive(Clone, Copy, Debug)]
pub struct Stall {
    pub overdue: Duration,
    /// `None` if other regions hold every heartbeat thread.
    pub phase: Option<Phase>,
}

impl fmt::Display for Stall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "its frame has been stalled for {} s, ", self.overdue.as_secs())?;
        match self.phase {
            Some(phase) => write!(out, "in the {} phase", phase.name()),
            None => write!(out, "waiting for a thread"),
        }
    }
}

impl Pulse {
    /// Within the turn in which the region wakes.
    pub fn start(&self, now: Instant, recorder: Recorder) {
        *self.0.lock() = Some(Beat { due: now, is_in_turn: true, recorder });
    }

    pub fn stop(&self) {
        *self.0.lock() = None;
    }

    pub fn begin_turn(&self) {
        self.0.lock().iter_mut().for_each(|beat| beat.is_in_turn = true);
    }

    pub fn end_turn(&self, next: Instant) {
        self.0.lock().iter_mut().for_each(|beat| (beat.due, beat.is_in_turn) = (next, false));
    }

    pub fn is_beating(&self) -> bool {
        self.0.lock().is_some()
    }

    pub fn stall(&self, now: Instant) -> Option<Stall> {
        let beat = self.0.lock();
        let Beat { due, is_in_turn, recorder } = beat.as_ref()?;
        let overdue = now.saturating_duration_since(*due);
        (overdue >= STALL).then(|| Stall { overdue, phase: is_in_turn.then(|| recorder.phase()) })
    }

    /// Waits for as long as the region's frames go on. The outer error is that they do not.
    pub fn await_answer(&self, answer: &Receiver<Result<()>>) -> Result<Result<()>> {
        loop {
            match answer.recv_timeout(Duration::from_secs(1)) {
                Err(RecvTimeoutError::Timeout) => {}
                heard => return Ok(heard.context("it ended without an answer").flatten()),
            }
            if let Some(stall) =
                self.stall(Instant::now()).filter(|it| it.overdue >= STALL_PATIENCE)
            {
                bail!("{stall}");
            }
        }
    }
}

/// What health depends on besides the region's status.
pub struct Signs {
    pub is_starting: bool,
    pub has_network: bool,
    pub since_login: Option<Duration>,
}

/// docs/operating.md gives the scale.
pub fn level(status: &RegionStatus, signs: &Signs) -> u8 {
    match status.state {
        RegionState::Stopped | RegionState::Failed => NO_HEARTBEAT,
        _ if status.stalled_seconds.is_some() => NO_HEARTBEAT,
        RegionState::Restarting => STARTING,
        _ if signs.is_starting => STARTING,
        _ if !signs.has_network => NO_NETWORK,
        _ if status.trouble.is_some() => NOT_SAVING,
        _ if signs.since_login.is_some_and(|since| since < RECENT_LOGIN) => LATELY_ENTERED,
        _ => HEALTHY,
    }
}

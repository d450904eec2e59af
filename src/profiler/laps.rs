//! Finds the item that took a thread longest, with one reading of the clock for each.

use super::frame::{Nanos, clock};
use region_format::{AgentId, LocalId};
use std::cell::RefCell;

/// A piece of work that may be what made a frame slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspect {
    /// Handling the message of this name.
    Message(AgentId, &'static str),
    /// Choosing and sending a viewer's updates.
    Serving(AgentId),
    /// Encoding the object that has this prim.
    Encoding(LocalId),
    /// Running a script in the object that has this root.
    Script(LocalId),
    /// Work that another thread asked of the region.
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lap {
    pub suspect: Suspect,
    pub time: Nanos,
}

impl Lap {
    pub(super) fn keep_if_longer(self, longest: &mut Option<Self>) {
        if longest.is_none_or(|longest| longest.time < self.time) {
            *longest = Some(self);
        }
    }
}

struct Laps {
    last_ended: Nanos,
    longest: Option<Lap>,
    all: Option<Vec<Lap>>,
}

thread_local!(static LAPS: RefCell<Option<Laps>> = const { RefCell::new(None) });

/// Charges the suspect with this thread's time since its last lap, or since its phase or job began.
/// It reads the clock, so it is for items that take a microsecond or more.
pub fn lap(suspect: Suspect) {
    LAPS.with_borrow_mut(|laps| {
        let Some(laps) = laps else { return };
        let now = clock();
        let time = now - std::mem::replace(&mut laps.last_ended, now);
        let lap = Lap { suspect, time };
        lap.keep_if_longer(&mut laps.longest);
        if let Some(all) = &mut laps.all {
            all.push(lap);
        }
    });
}

/// Takes this thread's laps until it is stopped, and then gives them back to the one around it.
pub(super) struct Stopwatch {
    start: Nanos,
    outer: Option<Laps>,
}

pub(super) struct Stint {
    pub start: Nanos,
    pub end: Nanos,
    pub longest: Option<Lap>,
    /// Empty unless all were to be kept.
    pub laps: Vec<Lap>,
}

impl Stopwatch {
    pub fn start(keeps_all: bool) -> Self {
        let (start, all) = (clock(), keeps_all.then(Vec::new));
        Self { start, outer: LAPS.replace(Some(Laps { last_ended: start, longest: None, all })) }
    }

    pub fn stop(self) -> Stint {
        let (longest, all) = LAPS.replace(self.outer).map(|it| (it.longest, it.all)).unzip();
        let laps = all.flatten().unwrap_or_default();
        Stint { start: self.start, end: clock(), longest: longest.flatten(), laps }
    }
}

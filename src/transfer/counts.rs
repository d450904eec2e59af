//! How a region's transfers have gone.

use super::{Ending, Kind};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// Since the server started. Teleports within the region do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub teleport_attempts: u64,
    /// The person logged out on the way.
    pub teleport_aborts: u64,
    pub teleport_cancels: u64,
    /// A region could not be reached or the viewer never got there. Refusals are no failures.
    pub teleport_failures: u64,
    pub crossings: u64,
    pub crossing_failures: u64,
}

#[derive(Default)]
pub struct Tally(Mutex<Counts>);

impl Tally {
    pub fn read(&self) -> Counts {
        *self.0.lock()
    }

    pub fn note_start(&self, kind: Kind) {
        self.0.lock().teleport_attempts += u64::from(kind == Kind::Teleport);
    }

    pub fn note_end(&self, kind: Kind, ending: &Ending) {
        let mut counts = self.0.lock();
        match (kind, ending) {
            (Kind::Teleport, Ending::Aborted) => counts.teleport_aborts += 1,
            (Kind::Teleport, Ending::Cancelled) => counts.teleport_cancels += 1,
            (Kind::Teleport, Ending::Failed(_)) => counts.teleport_failures += 1,
            (Kind::Crossing, Ending::Moved) => counts.crossings += 1,
            (Kind::Crossing, Ending::Failed(_)) => counts.crossing_failures += 1,
            _ => {}
        }
    }
}

//! The date, carried forward by the region's own clock so that expiries can be tested on it.

use std::time::{Duration, Instant, SystemTime};

pub struct Calendar {
    since_1970: Duration,
    turned_at: Option<Instant>,
}

impl Calendar {
    pub fn today() -> Self {
        Self { since_1970: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), turned_at: None }
    }

    pub fn turn(&mut self, now: Instant) {
        self.since_1970 +=
            now.saturating_duration_since(self.turned_at.replace(now).unwrap_or(now));
    }

    /// `None` before the first frame.
    pub fn now(&self) -> Option<Instant> {
        self.turned_at
    }

    pub fn since_1970(&self) -> Duration {
        self.since_1970
    }

    pub fn unix_time(&self) -> i32 {
        self.since_1970.as_secs().try_into().unwrap_or(i32::MAX)
    }
}

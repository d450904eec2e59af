//! The deadline for a body on its way in or out.

use std::time::{Duration, Instant};

/// The longest that a transfer may stand still, and its head start on the rate.
pub(super) const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// The time that each byte earns: a rate of 2,000 bytes a second, far below any usable line.
const TIME_PER_BYTE: Duration = Duration::from_micros(500);

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub deadline: Instant,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { deadline: now + STALL_TIMEOUT }
    }

    pub fn moved(&mut self, now: Instant, bytes: usize) {
        let earned = TIME_PER_BYTE * u32::try_from(bytes).unwrap_or(u32::MAX);
        self.deadline = (self.deadline + earned).min(now + STALL_TIMEOUT);
    }
}

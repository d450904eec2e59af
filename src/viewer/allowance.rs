//! A limit on how often one person may do something that costs others.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Rate {
    /// How many may come at once after a quiet time.
    pub burst: u32,
    /// The time that each takes to earn back.
    pub each: Duration,
}

#[derive(Default)]
pub struct Allowance {
    /// When all that has been spent will have been earned back.
    repaid_at: Option<Instant>,
}

impl Allowance {
    /// Spends one if there is one to spend.
    pub fn take(&mut self, now: Instant, rate: Rate) -> bool {
        self.take_many(now, rate, 1)
    }

    /// Spends all or none.
    pub fn take_many(&mut self, now: Instant, rate: Rate, count: u32) -> bool {
        let repaid_at = self.repaid_at.map_or(now, |at| at.max(now)) + rate.each * count;
        let allowed = repaid_at <= now + rate.each * rate.burst;
        if allowed {
            self.repaid_at = Some(repaid_at);
        }
        allowed
    }
}

//! A limit on how often one person or script may do something that costs others.

use std::collections::HashMap;
use std::hash::Hash;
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

/// Allowances that may be overdrawn: whoever has one left may spend any number, and then waits the
/// longer. So small deeds cannot keep a large one out, and a large one pays in full.
pub struct Debts<K> {
    repaid_at: HashMap<K, Instant>,
}

impl<K> Default for Debts<K> {
    fn default() -> Self {
        Self { repaid_at: HashMap::new() }
    }
}

impl<K: Eq + Hash> Debts<K> {
    pub fn allows(&self, key: &K, now: Instant, rate: Rate) -> bool {
        Allowance { repaid_at: self.repaid_at.get(key).copied() }.take(now, rate)
    }

    pub fn charge(&mut self, key: K, now: Instant, rate: Rate, count: usize) {
        let all = &mut self.repaid_at;
        if all.len() == all.capacity() {
            all.retain(|_, at| *at > now);
            all.reserve(all.len());
        }
        let at = all.entry(key).or_insert(now);
        *at = now.max(*at) + rate.each * u32::try_from(count).unwrap_or(u32::MAX);
    }
}

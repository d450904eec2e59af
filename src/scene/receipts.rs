//! What a region has answered to the objects that were sent to it, so that a repeat changes nothing.

use super::Scene;
use region_format::{Crossing, Crossings, Ticket};
use std::sync::Arc;

/// A sender that has died asks again when it is started, which may be weeks later.
const KEPT_SECONDS: i64 = 30 * 24 * 3600;
/// A refusal need only outlast the calls that are still on their way.
const REFUSAL_KEPT_SECONDS: i64 = 3600;
/// Past it, those that would expire first go.
pub const MAX_RECEIPTS: usize = 16_384;
/// They go in batches, so that few arrivals pay for a sort.
const EVICTED_AT_ONCE: usize = 1024;
const SWEEP_SECONDS: i64 = 600;

impl Scene {
    pub fn crossings(&self) -> &Crossings {
        &self.crossings
    }

    pub(super) fn edit_crossings(&mut self) -> &mut Crossings {
        self.revision.0 += 1;
        Arc::make_mut(&mut self.crossings)
    }

    /// What was answered to this ticket before.
    pub fn receipt(&self, ticket: Ticket) -> Option<Result<(), String>> {
        Some(match &**self.crossings.get(&ticket)? {
            Crossing::Receipt { refusal, .. } => refusal.clone().map_or(Ok(()), Err),
            Crossing::Departure { .. } => Err("That object is being sent from here.".into()),
        })
    }

    /// To be called in the frame in which the object enters the scene, if it does.
    pub fn add_receipt(&mut self, ticket: Ticket, refusal: Option<String>) {
        let at = self.calendar.unix_time().into();
        if self.crossings.len() >= MAX_RECEIPTS || at >= self.receipts_swept_at + SWEEP_SECONDS {
            self.sweep_receipts(at);
        }
        self.edit_crossings().insert(ticket, Arc::new(Crossing::Receipt { at, refusal }));
    }

    fn sweep_receipts(&mut self, now: i64) {
        self.receipts_swept_at = now;
        let crossings = self.edit_crossings();
        crossings.retain(|_, crossing| expiry(crossing) > now);
        if crossings.len() >= MAX_RECEIPTS {
            let mut by_expiry: Vec<_> =
                crossings.iter().map(|(id, it)| (expiry(it), *id)).collect();
            by_expiry.sort_unstable();
            for (_, ticket) in by_expiry.iter().take(EVICTED_AT_ONCE) {
                crossings.remove(ticket);
            }
        }
    }
}

fn expiry(crossing: &Crossing) -> i64 {
    match crossing {
        Crossing::Departure { .. } => i64::MAX,
        Crossing::Receipt { at, refusal: None } => at.saturating_add(KEPT_SECONDS),
        Crossing::Receipt { at, .. } => at.saturating_add(REFUSAL_KEPT_SECONDS),
    }
}

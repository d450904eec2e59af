//! How far from its true place a bot sees another, by the distance between them.

use super::{Journal, Tally};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::time::Instant;

/// Where each band of distances begins.
pub const BANDS_METRES: [u32; 5] = [0, 8, 32, 64, 128];

/// In metres, for each band. An avatar's true place is where its own bot saw it at that moment.
pub fn position_errors(journals: &[Journal], window: &Range<Instant>) -> [Tally; 5] {
    let mut stays: FxHashMap<_, Vec<&Journal>> = FxHashMap::default();
    for journal in journals {
        stays.entry((journal.region, journal.avatar)).or_default().push(journal);
    }
    let mut bands: [Tally; _] = Default::default();
    for watcher in journals {
        for glimpse in &watcher.glimpses {
            let at = watcher.time_at(glimpse.micros);
            let mut stays = stays.get(&(watcher.region, glimpse.avatar)).into_iter().flatten();
            if window.contains(&at)
                && let Some(other) = stays.find(|other| other.covers(at, Some(at)))
            {
                let truth = other.position_at(at);
                let metres = truth.distance(watcher.position_at(at));
                let band = BANDS_METRES.iter().rposition(|&from| metres >= from as f32);
                bands[band.unwrap_or(0)].add(truth.distance(glimpse.position).into());
            }
        }
    }
    bands
}

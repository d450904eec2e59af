//! How much a parcel is visited.

use crate::scene::Presences;
use rustc_hash::FxHashMap;
use std::time::Instant;

const HALF_LIFE_MINUTES: f64 = 24.0 * 60.0;
/// Less than this is forgotten, so that parcels which are gone leave nothing.
const NEGLIGIBLE: f64 = 0.001;

/// The minutes that people have spent on each parcel, with those of a day ago counting half.
#[derive(Clone, Default)]
pub struct Dwell {
    minutes: FxHashMap<i32, f64>,
    /// The parcels of those who were here at the last count.
    occupied: Vec<i32>,
    counted_at: Option<Instant>,
}

impl Dwell {
    pub fn of(&self, parcel: i32) -> f32 {
        self.minutes.get(&parcel).map_or(0.0, |minutes| *minutes as f32)
    }

    pub fn count(&mut self, now: Instant, presences: &Presences) {
        let since = self.counted_at.replace(now).unwrap_or(now);
        let elapsed = now.saturating_duration_since(since).as_secs_f64() / 60.0;
        let fade = (-elapsed / HALF_LIFE_MINUTES).exp2();
        self.minutes.retain(|_, minutes| {
            *minutes *= fade;
            *minutes > NEGLIGIBLE
        });
        for parcel in self.occupied.drain(..) {
            *self.minutes.entry(parcel).or_default() += elapsed;
        }
        self.occupied.extend(presences.visitors().map(|(_, avatar)| avatar.parcel));
    }
}

//! Turn lag and missed turns, from the journals of all the bots.

use super::journal::{Journal, Turn};
use glam::Vec3;
use hdrhistogram::Histogram;
use std::ops::Range;
use std::time::{Duration, Instant};

const NEAR_METRES: f32 = 32.0;
/// Well above what the wire's rounding does to a heading, and far below the smallest turn.
const SAME_HEADING_RADIANS: f32 = 0.01;

/// A pair is one turn and one other bot that was near at that moment.
pub struct Turns {
    pub pairs: u64,
    lag_micros: Histogram<u64>,
}

/// From one turn until the next.
struct Leg {
    turn: Turn,
    from: Vec3,
    ended: Option<Instant>,
}

impl Turns {
    /// Judges the turns made within `window`. The journals should go on until each bot's next turn.
    pub fn judge(journals: &mut [Journal], window: &Range<Instant>) -> Self {
        let lag_micros = Histogram::new_with_max(u32::MAX.into(), 3).expect("the bounds are valid");
        let mut turns = Self { pairs: 0, lag_micros };
        let walks: Vec<_> = journals.iter().map(|bot| (bot.avatar, legs(bot, window))).collect();
        for watcher in journals {
            // A stable sort: each avatar's sightings stay in the order in which they came.
            watcher.sightings.sort_by_key(|sighting| sighting.avatar);
            for (avatar, legs) in walks.iter().filter(|(avatar, _)| *avatar != watcher.avatar) {
                let first = watcher.sightings.partition_point(|seen| seen.avatar < *avatar);
                let seen = watcher.sightings[first..].iter();
                let seen = seen.take_while(|seen| seen.avatar == *avatar);
                let seen = seen.map(|seen| (watcher.time_of(seen), seen.heading));
                for leg in legs {
                    if watcher.position_at(leg.turn.at).distance(leg.from) <= NEAR_METRES {
                        turns.add_pair(leg.lag(seen.clone()));
                    }
                }
            }
        }
        turns
    }

    fn add_pair(&mut self, lag: Option<Duration>) {
        self.pairs += 1;
        if let Some(lag) = lag {
            self.lag_micros.saturating_record(lag.as_micros() as u64);
        }
    }

    pub fn missed(&self) -> u64 {
        self.pairs - self.lag_micros.len()
    }

    /// Over the pairs that were not missed, if there are any. Rounded up, by 0.1% at most.
    pub fn lag(&self, quantile: f64) -> Option<Duration> {
        let micros = self.lag_micros.value_at_quantile(quantile);
        (!self.lag_micros.is_empty()).then(|| Duration::from_micros(micros))
    }
}

fn legs(bot: &Journal, window: &Range<Instant>) -> Vec<Leg> {
    let within = bot.turns.iter().enumerate().filter(|(_, turn)| window.contains(&turn.at));
    let leg = |(index, &turn): (usize, &Turn)| Leg {
        turn,
        from: bot.position_at(turn.at),
        ended: bot.turns.get(index + 1).map(|next| next.at),
    };
    within.map(leg).collect()
}

impl Leg {
    fn lag(&self, sightings: impl Iterator<Item = (Instant, f32)>) -> Option<Duration> {
        let is_ours =
            |heading: f32| (heading - self.turn.heading).cos() > SAME_HEADING_RADIANS.cos();
        sightings
            .take_while(|&(at, _)| self.ended.is_none_or(|ended| at < ended))
            .find(|&(at, heading)| at >= self.turn.at && is_ours(heading))
            .map(|(at, _)| at - self.turn.at)
    }
}

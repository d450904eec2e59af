//! Turn lag and missed turns, from the journals of all the bots.

use super::Tally;
use super::journal::{Journal, Sighting, Turn};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

const NEAR_METRES: f32 = 32.0;
/// Well above what the wire's rounding does to a heading, and far below the smallest turn.
const SAME_HEADING_RADIANS: f32 = 0.01;

/// A pair is one turn and one other bot that was near at that moment, where both stayed in the
/// region until the next turn.
#[derive(Default)]
pub struct Turns {
    pub pairs: u64,
    /// Of the pairs that were not missed.
    pub lag: Tally,
}

/// From one turn until the next.
struct Leg {
    turn: Turn,
    from: Vec3,
}

impl Turns {
    /// Judges the turns made within `window`. The journals should go on until each bot's next turn.
    pub fn judge(journals: &mut [Journal], window: &Range<Instant>) -> Self {
        let mut walks: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for bot in journals.iter().filter(|bot| !bot.turns.is_empty()) {
            walks.entry(bot.region).or_default().push((bot.avatar, legs(bot, window)));
        }
        let mut turns = Self::default();
        for watcher in journals {
            // A stable sort: each avatar's sightings stay in the order in which they came.
            watcher.sightings.sort_by_key(|sighting| sighting.avatar);
            let others = walks.get(&watcher.region).into_iter().flatten();
            for (avatar, legs) in others.filter(|(avatar, _)| *avatar != watcher.avatar) {
                let seen = &watcher.sightings;
                let seen = &seen[seen.partition_point(|it| it.avatar < *avatar)..];
                let seen = &seen[..seen.partition_point(|it| it.avatar == *avatar)];
                for leg in legs.iter().filter(|leg| leg.is_near(watcher)) {
                    turns.pairs += 1;
                    leg.lag(watcher, seen).into_iter().for_each(|lag| turns.lag.add_time(lag));
                }
            }
        }
        turns
    }

    pub fn missed(&self) -> u64 {
        self.pairs - self.lag.count()
    }
}

fn legs(bot: &Journal, window: &Range<Instant>) -> Vec<Leg> {
    let counts = |turn: &&Turn| window.contains(&turn.at) && bot.covers(turn.at, turn.ended);
    let leg = |&turn: &Turn| Leg { turn, from: bot.position_at(turn.at) };
    bot.turns.iter().filter(counts).map(leg).collect()
}

impl Leg {
    fn is_near(&self, watcher: &Journal) -> bool {
        watcher.covers(self.turn.at, self.turn.ended)
            && watcher.position_at(self.turn.at).distance(self.from) <= NEAR_METRES
    }

    fn lag(&self, watcher: &Journal, seen: &[Sighting]) -> Option<Duration> {
        let Turn { at: turned, heading, ended } = self.turn;
        let time = |sighting: &Sighting| watcher.time_at(sighting.micros);
        seen[seen.partition_point(|it| time(it) < turned)..]
            .iter()
            .take_while(|it| ended.is_none_or(|ended| time(it) < ended))
            .find(|it| (it.heading() - heading).cos() > SAME_HEADING_RADIANS.cos())
            .map(|it| time(it) - turned)
    }
}

//! Where one bot was, when it turned, and which turns of others reached it.

use glam::{Vec3, Vec3Swizzles};
use region_format::LocalId;
use std::ops::Range;
use std::time::{Duration, Instant};

/// Of each kind. Among 2,000 bots, ten minutes bring 300,000 sightings. Those past it are missed.
const MAX_ENTRIES: usize = 1 << 20;

/// What the server said of a bot's own avatar, and when that arrived.
#[derive(Clone, Copy, Debug)]
pub struct Fix {
    pub at: Instant,
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Fix {
    pub fn extrapolate(&self, to: Instant) -> Vec3 {
        self.position + self.velocity * to.saturating_duration_since(self.at).as_secs_f32()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub at: Instant,
    pub heading: f32,
}

/// A terse update that gave another avatar a new rotation. There are millions, so it is kept small.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub avatar: LocalId,
    pub heading: f32,
    micros: u32,
}

/// Entries are added in the order of their times.
pub struct Journal {
    pub(super) avatar: LocalId,
    pub(super) turns: Vec<Turn>,
    pub(super) sightings: Vec<Sighting>,
    /// Never empty.
    fixes: Vec<Fix>,
    opened: Instant,
}

impl Journal {
    pub fn open(now: Instant, avatar: LocalId, latest: Fix) -> Self {
        Self { avatar, turns: Vec::new(), sightings: Vec::new(), fixes: vec![latest], opened: now }
    }

    pub fn moved(&mut self, fix: Fix) {
        if self.fixes.len() < MAX_ENTRIES {
            self.fixes.push(fix);
        }
    }

    pub fn turned(&mut self, now: Instant, heading: f32) {
        self.turns.push(Turn { at: now, heading });
    }

    pub fn saw(&mut self, now: Instant, avatar: LocalId, heading: f32) {
        if let Ok(micros) = (now - self.opened).as_micros().try_into()
            && self.sightings.len() < MAX_ENTRIES
        {
            self.sightings.push(Sighting { avatar, heading, micros });
        }
    }

    pub(super) fn time_of(&self, sighting: &Sighting) -> Instant {
        self.opened + Duration::from_micros(sighting.micros.into())
    }

    /// Where the bot believed itself to be at that moment.
    pub(super) fn position_at(&self, moment: Instant) -> Vec3 {
        let known = self.fixes.partition_point(|fix| fix.at <= moment);
        self.fixes[known.saturating_sub(1)].extrapolate(moment)
    }

    /// Along the ground from each reported position to the next. Reported velocities count for
    /// nothing, since an avatar that is stuck may have one.
    pub fn metres_walked(&self, window: &Range<Instant>) -> f64 {
        let within = |[from, to]: &[Fix; 2]| {
            let overlap = to.at.min(window.end) - from.at.max(window.start);
            let share =
                if overlap.is_zero() { 0.0 } else { overlap.div_duration_f64(to.at - from.at) };
            f64::from(from.position.xy().distance(to.position.xy())) * share
        };
        self.fixes.array_windows().map(within).sum()
    }
}

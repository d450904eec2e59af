//! One bot's stay in one region: where it was, when it turned, and what it saw of others.

use glam::{Vec2, Vec3, Vec3Swizzles};
use heartland::protocol::object_update::Motion;
use region_format::{LocalId, RegionHandle};
use std::ops::Range;
use std::time::{Duration, Instant};

/// A server may stop an avatar a body's radius short of the edge until it is taken over, and that
/// wait must count.
const AT_BORDER_METRES: f32 = 0.4375;

/// Of each kind. Among 2,000 bots, ten minutes bring 300,000 sightings. Those past it are missed.
const MAX_ENTRIES: usize = 1 << 20;
const GLIMPSE_PERIOD: Duration = Duration::from_secs(1);
/// What a part of a rotation is on the wire when it is zero.
const WIRE_ZERO: f32 = u16::MAX as f32 / 2.0;

/// What the server said of an avatar, and when that arrived.
#[derive(Clone, Copy, Debug)]
pub struct Fix {
    pub at: Instant,
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Fix {
    pub fn of(at: Instant, motion: &Motion) -> Self {
        Self { at, position: motion.position, velocity: motion.velocity }
    }

    pub fn extrapolate(&self, to: Instant) -> Vec3 {
        self.position + self.velocity * to.saturating_duration_since(self.at).as_secs_f32()
    }

    /// When it came to the border of a region of that size, if it has by `now`.
    pub fn leaves(&self, size: Vec2, now: Instant) -> Option<Instant> {
        let axes = (0..2).filter(|&axis| self.velocity[axis] != 0.0).map(|axis| {
            let edge = if self.velocity[axis] > 0.0 {
                size[axis] - AT_BORDER_METRES
            } else {
                AT_BORDER_METRES
            };
            (edge - self.position[axis]) / self.velocity[axis]
        });
        let time = Duration::try_from_secs_f32(axes.reduce(f32::min)?.max(0.0)).ok()?;
        self.at.checked_add(time).filter(|&left| left <= now)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub at: Instant,
    pub heading: f32,
    pub ended: Option<Instant>,
}

/// A terse update that gave another avatar a new rotation. There are millions, so it is kept small
/// and as it came.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub avatar: LocalId,
    z_and_w: [u16; 2],
    pub micros: u32,
}

impl Sighting {
    pub fn heading(&self) -> f32 {
        let [z, w] = self.z_and_w.map(|part| f32::from(part) - WIRE_ZERO);
        2.0 * z.atan2(w)
    }
}

/// Where another avatar seemed to be.
pub(super) struct Glimpse {
    pub avatar: LocalId,
    pub position: Vec3,
    pub micros: u32,
}

/// Entries are added in the order of their times.
pub struct Journal {
    pub(super) region: RegionHandle,
    pub avatar: LocalId,
    pub(super) turns: Vec<Turn>,
    pub(super) sightings: Vec<Sighting>,
    pub(super) glimpses: Vec<Glimpse>,
    next_glimpse: Instant,
    /// Never empty.
    fixes: Vec<Fix>,
    opened: Instant,
    pub(super) closed: Option<Instant>,
}

impl Journal {
    pub fn open(now: Instant, region: RegionHandle, avatar: LocalId, latest: Fix) -> Self {
        Self {
            region,
            avatar,
            turns: Vec::new(),
            sightings: Vec::new(),
            glimpses: Vec::new(),
            next_glimpse: now + GLIMPSE_PERIOD,
            fixes: vec![latest],
            opened: now,
            closed: None,
        }
    }

    pub fn moved(&mut self, fix: Fix) {
        if self.fixes.len() < MAX_ENTRIES {
            self.fixes.push(fix);
        }
    }

    pub fn turned(&mut self, now: Instant, heading: f32) {
        self.end_leg(now);
        self.turns.push(Turn { at: now, heading, ended: None });
    }

    pub fn end_leg(&mut self, now: Instant) {
        if let Some(turn) = self.turns.last_mut() {
            turn.ended.get_or_insert(now);
        }
    }

    /// Takes the Z and W of the rotation as a terse update has them.
    pub fn saw(&mut self, now: Instant, avatar: LocalId, z_and_w: [u16; 2]) {
        if let Some(micros) = self.micros_at(now)
            && self.sightings.len() < MAX_ENTRIES
        {
            self.sightings.push(Sighting { avatar, z_and_w, micros });
        }
    }

    /// Notes where others seem to be, if that is due.
    pub fn look_around(&mut self, now: Instant, others: impl Iterator<Item = (LocalId, Vec3)>) {
        if now >= self.next_glimpse
            && let Some(micros) = self.micros_at(now)
        {
            self.next_glimpse = now + GLIMPSE_PERIOD;
            let glimpse = |(avatar, position)| Glimpse { avatar, position, micros };
            self.glimpses.extend(others.map(glimpse));
        }
    }

    fn micros_at(&self, now: Instant) -> Option<u32> {
        (now - self.opened).as_micros().try_into().ok()
    }

    pub(super) fn time_at(&self, micros: u32) -> Instant {
        self.opened + Duration::from_micros(micros.into())
    }

    /// Whether the stay holds all of a time, which may be one without an end.
    pub(super) fn covers(&self, start: Instant, end: Option<Instant>) -> bool {
        self.opened <= start
            && self.closed.is_none_or(|closed| end.is_some_and(|end| end <= closed))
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

//! Going over the nearest border, and a few metres beyond it.

use super::{FORWARD, flight, within};
use crate::client::{Failure, Land, Viewer};
use glam::{Vec2, Vec3Swizzles};
use std::time::{Duration, Instant};

const MAX_WAIT_FOR_NEIGHBOUR: Duration = Duration::from_secs(30);
const MAX_WAIT_AT_BORDER: Duration = Duration::from_secs(10);
/// A border that is further off is flown to, over whatever is in the way.
const LONGEST_WALK_METRES: f32 = 24.0;
/// So is one that the avatar has come no nearer to, by a metre, for this long.
const STUCK: Duration = Duration::from_secs(3);
/// Under a roof, flying is no help either. It then teleports straight up, once.
const TRAPPED: Duration = Duration::from_secs(10);
const MAX_STUCK: Duration = Duration::from_secs(30);
/// Long enough that coming back is never taken for a bounce.
const SHORTEST_VISIT: Duration = Duration::from_millis(1200);

pub struct Crossing {
    from: Land,
    to: Land,
    /// In the region that it goes to.
    goal: Vec2,
    flying: bool,
    has_escaped: bool,
    nearest: (f32, Instant),
    arrived: Option<Instant>,
}

/// Says whether the crossing is over.
pub fn steer(
    crossing: &mut Option<Crossing>,
    now: Instant,
    elapsed: Duration,
    viewer: &mut Viewer,
    flight_height: f32,
) -> bool {
    if crossing.is_none() {
        *crossing = Crossing::choose(now, viewer);
    }
    let outcome = match crossing {
        Some(crossing) => crossing.steer(now, viewer, flight_height),
        None if elapsed >= MAX_WAIT_FOR_NEIGHBOUR => Err(Failure::NoNeighbour),
        None => Ok(false),
    };
    outcome.inspect_err(|failure| viewer.diary.fail(failure)).unwrap_or(true)
}

impl Crossing {
    fn choose(now: Instant, viewer: &mut Viewer) -> Option<Self> {
        viewer.scene().forget_border();
        let (from, position) = (viewer.land(), viewer.position(now).xy());
        let way_to = |to: Land| {
            let start = position - to.corner_from(&from);
            let goal = within(start, to.size);
            let metres = start.distance(goal);
            let flying = metres > LONGEST_WALK_METRES;
            Self {
                from,
                to,
                goal,
                flying,
                has_escaped: false,
                nearest: (metres, now),
                arrived: None,
            }
        };
        viewer.neighbours().map(way_to).min_by(|a, b| a.nearest.0.total_cmp(&b.nearest.0))
    }

    fn steer(&mut self, now: Instant, viewer: &mut Viewer, height: f32) -> Result<bool, Failure> {
        let position = viewer.position(now);
        if viewer.land() != self.from {
            // It goes straight on, until it is well inside or something stops it.
            let visit = now - *self.arrived.get_or_insert(now);
            let is_inside = within(position.xy(), viewer.land().size) == position.xy();
            if visit >= STUCK || visit >= SHORTEST_VISIT && is_inside {
                return Ok(true);
            }
        } else if self.arrived.is_some() {
            return Ok(true);
        } else if let Some(reached) = viewer.scene().reached_border(now) {
            // The avatar may have been there since before this attempt.
            if now >= reached.max(self.nearest.1) + MAX_WAIT_AT_BORDER {
                return Err(Failure::HeldAtBorder);
            }
        } else {
            let way = self.goal + self.to.corner_from(&self.from) - position.xy();
            if way.length() < self.nearest.0 - 1.0 {
                self.nearest = (way.length(), now);
            } else if now >= self.nearest.1 + MAX_STUCK {
                return Err(Failure::NoWayToBorder);
            } else if now >= self.nearest.1 + TRAPPED && !self.has_escaped {
                self.has_escaped = true;
                viewer.teleport(now, self.from.handle, position.with_z(height));
            }
            self.flying |= now >= self.nearest.1 + STUCK;
            viewer.heading = way.to_angle();
        }
        viewer.keys = if self.flying { flight(position, height) } else { FORWARD };
        Ok(false)
    }
}

//! Decides when viewers' extrapolation of a moving thing has gone wrong.
//!
//! A viewer moves a thing along its last velocity until told otherwise. Simulating that for every
//! pair would cost avatars times viewers, so each thing is simulated once for each of a few
//! distance tiers, and a viewer asks only whether its tier went stale since it last heard.

use super::stamp::Stamp;
use crate::protocol::object_update::Motion;
use glam::{Quat, Vec3};

struct Tolerance {
    up_to_metres: f32,
    position_metres: f32,
    rotation_radians: f32,
}

const TIERS: [Tolerance; 4] = [
    Tolerance { up_to_metres: 8.0, position_metres: 0.06, rotation_radians: 0.02 },
    Tolerance { up_to_metres: 40.0, position_metres: 0.3, rotation_radians: 0.1 },
    Tolerance { up_to_metres: 128.0, position_metres: 1.0, rotation_radians: 0.35 },
    Tolerance { up_to_metres: f32::INFINITY, position_metres: 3.0, rotation_radians: 0.8 },
];

/// Viewers this near are told of every correction at once.
pub const CLOSE_METRES: f32 = TIERS[0].up_to_metres;
/// Viewers this near are told of a turn, a start or a stop before anything else.
pub const PROMPT_METRES: f32 = TIERS[1].up_to_metres;
/// A wrong velocity counts as the error that it will have caused by the time news of it arrives.
const LOOKAHEAD_SECONDS: f32 = 0.25;
/// A thing at rest is shown where it is, at any distance.
const RESTING_METRES: f32 = 0.01;
const TURN_RADIANS: f32 = 0.2;

/// What every viewer reads of every avatar each frame, so it is kept small.
#[derive(Clone, Copy, Debug, Default)]
pub struct Staleness {
    by_tier: [Stamp; TIERS.len()],
    /// The newest of all the stamps: nobody who has heard since needs anything.
    pub latest: Stamp,
    /// The last turn, start or stop.
    pub deliberate: Stamp,
}

impl Staleness {
    pub fn at_distance(&self, metres: f32) -> Stamp {
        self.at_squared_distance(metres * metres)
    }

    pub fn at_squared_distance(&self, square: f32) -> Stamp {
        let is_beyond = |tier: &Tolerance| usize::from(square > tier.up_to_metres.powi(2));
        self.by_tier[TIERS[..TIERS.len() - 1].iter().map(is_beyond).sum::<usize>()]
    }
}

pub struct Drift {
    forecasts: [Forecast; TIERS.len()],
    heading: Quat,
    resting: bool,
    pub staleness: Staleness,
}

#[derive(Clone, Copy)]
struct Forecast {
    position: Vec3,
    velocity: Vec3,
    acceleration: Vec3,
    rotation: Quat,
    spin: Vec3,
    age_seconds: f32,
    /// A viewer may have been told of any moment since the forecast began, and so of this much
    /// more or less speed.
    widest_speed_error: f32,
}

impl Drift {
    pub fn new(motion: &Motion) -> Self {
        Self {
            forecasts: [Forecast::new(motion); TIERS.len()],
            heading: motion.rotation,
            resting: is_resting(motion),
            staleness: Staleness::default(),
        }
    }

    /// Compares the truth, `elapsed` seconds after the last call, with what viewers believe.
    pub fn observe(&mut self, motion: &Motion, elapsed: f32, frame: Stamp) {
        let resting = is_resting(motion);
        // A spin is extrapolated; only a turn without one is news.
        let turned =
            motion.spin == Vec3::ZERO && motion.rotation.angle_between(self.heading) > TURN_RADIANS;
        let started_or_stopped = resting != self.resting;
        let stamps = self.staleness.by_tier.iter_mut();
        for ((forecast, tier), stamp) in self.forecasts.iter_mut().zip(&TIERS).zip(stamps) {
            forecast.advance(motion, elapsed);
            let prompt = turned && tier.up_to_metres <= PROMPT_METRES;
            let allowed = if resting { RESTING_METRES } else { tier.position_metres };
            if started_or_stopped
                || prompt
                || motion.acceleration != forecast.acceleration
                || forecast.error_metres(motion) > allowed
                || motion.rotation.angle_between(forecast.rotation) > tier.rotation_radians
            {
                *forecast = Forecast::new(motion);
                *stamp = frame;
                self.staleness.latest = frame;
            }
        }
        if turned || started_or_stopped {
            (self.heading, self.resting) = (motion.rotation, resting);
            self.staleness.deliberate = frame;
        }
    }
}

fn is_resting(motion: &Motion) -> bool {
    motion.velocity == Vec3::ZERO && motion.spin == Vec3::ZERO
}

impl Forecast {
    fn new(&Motion { position, velocity, acceleration, rotation, spin }: &Motion) -> Self {
        Self {
            position,
            velocity,
            acceleration,
            rotation,
            spin,
            age_seconds: 0.0,
            widest_speed_error: 0.0,
        }
    }

    fn advance(&mut self, truth: &Motion, elapsed: f32) {
        self.position += (self.velocity + self.acceleration * (elapsed / 2.0)) * elapsed;
        self.velocity += self.acceleration * elapsed;
        if self.spin != Vec3::ZERO {
            self.rotation =
                (Quat::from_scaled_axis(self.spin * elapsed) * self.rotation).normalize();
        }
        self.age_seconds += elapsed;
        self.widest_speed_error =
            self.widest_speed_error.max(truth.velocity.distance(self.velocity));
    }

    fn error_metres(&self, truth: &Motion) -> f32 {
        let soon = truth.position.distance(self.position)
            + truth.velocity.distance(self.velocity) * LOOKAHEAD_SECONDS;
        soon.max(self.widest_speed_error * self.age_seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f32 = 1.0 / 22.0;

    struct Walker {
        motion: Motion,
        drift: Drift,
        frame: Stamp,
    }

    impl Walker {
        fn heading_east() -> Self {
            let motion = Motion { velocity: Vec3::X * 3.4, ..Motion::default() };
            Self { drift: Drift::new(&motion), motion, frame: Stamp::NEVER }
        }

        /// The number of updates that a viewer at each distance would need.
        fn go<const N: usize>(&mut self, frames: usize, distances: [f32; N]) -> [usize; N] {
            let mut updates = [0; N];
            for _ in 0..frames {
                self.frame = self.frame.next();
                self.motion.position += self.motion.velocity * STEP;
                self.drift.observe(&self.motion, STEP, self.frame);
                for (count, metres) in updates.iter_mut().zip(distances) {
                    *count += usize::from(self.drift.staleness.at_distance(metres) == self.frame);
                }
            }
            updates
        }
    }

    #[test]
    fn a_straight_walk_needs_no_updates() {
        assert_eq!(Walker::heading_east().go(400, [1.0, 300.0]), [0, 0]);
    }

    #[test]
    fn v47_a_stop_is_told_once_at_every_distance() {
        let mut walker = Walker::heading_east();
        walker.motion.velocity = Vec3::ZERO;
        assert_eq!(walker.go(100, [1.0, 30.0, 100.0, 500.0]), [1; 4]);
    }

    #[test]
    fn a_small_swerve_is_told_near_at_once_and_far_when_it_shows() {
        let mut walker = Walker::heading_east();
        walker.motion.velocity.y = 0.5;
        assert_eq!(walker.go(1, [1.0, 300.0]), [1, 0]);
        assert_eq!(walker.go(200, [1.0, 300.0]), [0, 1]);
    }

    #[test]
    fn a_passing_wobble_is_corrected_for_whoever_was_told_of_it() {
        let mut walker = Walker::heading_east();
        walker.motion.velocity.y = 0.5;
        walker.go(1, []);
        walker.motion.velocity.y = 0.0;
        assert_eq!(walker.go(200, [100.0]), [1]);
    }
}

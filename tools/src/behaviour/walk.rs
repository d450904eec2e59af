//! Moving about a square without a stop.

use crate::Random;
use glam::Vec2;
use rand::RngExt;
use std::f32::consts::TAU;
use std::time::{Duration, Instant};

pub const WALK_METRES_PER_SECOND: f32 = 3.4;
const SHORTEST_LEG: Duration = Duration::from_secs(3);
pub const LONGEST_LEG: Duration = Duration::from_secs(5);
/// A turn that is due waits at most this long for the next `AgentUpdate`.
const SLACK: Duration = Duration::from_millis(100);
const MIN_TURN_RADIANS: f32 = 0.5;
/// In a corner as few as one heading in ten stays inside.
const MAX_TRIES: usize = 128;

pub struct Walker {
    random: Random,
    pub centre: Vec2,
    half_side: f32,
    heading: f32,
    next_turn: Option<Instant>,
}

impl Walker {
    pub fn new(centre: Vec2, half_side: f32, random: Random) -> Self {
        Self { random, centre, half_side, heading: 0.0, next_turn: None }
    }

    /// Any spot in the circle that fits the square, each as likely as another.
    pub fn choose_start(&mut self) -> Vec2 {
        let metres = self.half_side * self.random.random::<f32>().sqrt();
        self.centre + Vec2::from_angle(self.random.random_range(0.0..TAU)) * metres
    }

    /// Radians anticlockwise from east.
    pub fn heading(&self) -> f32 {
        self.heading
    }

    pub fn is_due(&self, now: Instant) -> bool {
        self.next_turn.is_none_or(|due| now >= due)
    }

    /// Begins a leg, with a new heading.
    pub fn turn(&mut self, now: Instant, position: Vec2, metres_per_second: f32) {
        let leg = self.random.random_range(SHORTEST_LEG..LONGEST_LEG - SLACK);
        self.next_turn = Some(now + leg);
        self.heading =
            self.choose_heading(position, metres_per_second * (leg + SLACK).as_secs_f32());
    }

    /// The first random heading whose leg ends in the square, or else the one that ends nearest.
    fn choose_heading(&mut self, position: Vec2, reach: f32) -> f32 {
        let mut best = (f32::INFINITY, self.heading + MIN_TURN_RADIANS);
        for _ in 0..MAX_TRIES {
            let turn = self.random.random_range(MIN_TURN_RADIANS..TAU - MIN_TURN_RADIANS);
            let end = position + Vec2::from_angle(self.heading + turn) * reach;
            let from_centre = (end - self.centre).abs().max_element();
            if from_centre < best.0 {
                best = (from_centre, self.heading + turn);
            }
            if from_centre <= self.half_side {
                break;
            }
        }
        best.1 % TAU
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    const CENTRE: Vec2 = Vec2::splat(128.0);

    fn walker(seed: u64) -> Walker {
        Walker::new(CENTRE, 32.0, Random::seed_from_u64(seed))
    }

    /// The time, place and new heading of each turn in ten minutes.
    fn turns(mut walker: Walker, mut position: Vec2) -> Vec<(Duration, Vec2, f32)> {
        let (start, mut turns) = (Instant::now(), Vec::new());
        for elapsed in (0..6000).map(|step| SLACK * step) {
            if walker.is_due(start + elapsed) {
                walker.turn(start + elapsed, position, WALK_METRES_PER_SECOND);
                turns.push((elapsed, position, walker.heading()));
            }
            let velocity = Vec2::from_angle(walker.heading()) * WALK_METRES_PER_SECOND;
            position += velocity * SLACK.as_secs_f32();
        }
        turns
    }

    fn is_inside(position: Vec2) -> bool {
        (position - CENTRE).abs().max_element() <= 32.01
    }

    #[test]
    fn turns_are_sharp_come_every_three_to_five_seconds_and_stay_in_the_square() {
        for seed in 0..20 {
            let mut walker = walker(seed);
            let start = walker.choose_start();
            assert!(start.distance(CENTRE) <= 32.0);
            let turns = turns(walker, start);
            assert!((140..160).contains(&turns.len()), "seed {seed}");
            for &[(then, _, old), (now, position, new)] in turns.array_windows() {
                assert!((3.0..=5.0).contains(&(now - then).as_secs_f32()), "seed {seed}");
                assert!((new - old).cos() <= 0.499_f32.cos(), "seed {seed}");
                assert!(is_inside(position), "seed {seed}: {position}");
            }
        }
    }

    #[test]
    fn a_walker_far_outside_comes_back() {
        let turns = turns(walker(1), Vec2::new(10.0, 250.0));
        assert!(turns[20..].iter().all(|&(_, position, _)| is_inside(position)));
    }

    #[test]
    fn the_seed_decides_the_walk() {
        assert_eq!(turns(walker(1), CENTRE), turns(walker(1), CENTRE));
        assert_ne!(turns(walker(1), CENTRE), turns(walker(2), CENTRE));
    }
}

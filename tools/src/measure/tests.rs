//! The bookkeeping against servers good and bad, on a virtual clock.

use super::*;
use glam::Vec3;
use region_format::LocalId;
use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const TURNER: LocalId = LocalId(7);
/// Milliseconds and headings. The last is after the window.
const TURNS: [(u64, f32); 4] = [(1000, 1.0), (5000, 2.0), (9000, 6.0), (13_000, 4.0)];

fn at(millis: u64) -> Instant {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    *START + Duration::from_millis(millis)
}

fn window() -> Range<Instant> {
    at(0)..at(10_000)
}

fn fix(millis: u64, x: f32, speed: f32) -> Fix {
    Fix { at: at(millis), position: Vec3::X * x, velocity: Vec3::X * speed }
}

fn watcher(x: f32, speed: f32) -> Journal {
    Journal::open(at(0), LocalId(8), fix(0, x, speed))
}

fn told_after(lag: u64) -> Journal {
    let mut watcher = watcher(10.0, 0.0);
    for (millis, heading) in TURNS {
        watcher.saw(at(millis + lag), TURNER, heading);
    }
    watcher
}

/// Pairs, how many of them were missed, and the longest lag in milliseconds.
fn score(watcher: Journal) -> (u64, u64, Option<u128>) {
    let mut turner = Journal::open(at(0), TURNER, fix(0, 0.0, 0.0));
    for (millis, heading) in TURNS {
        turner.turned(at(millis), heading);
    }
    let turns = Turns::judge(&mut [turner, watcher], &window());
    (turns.pairs, turns.missed(), turns.lag(1.0).map(|lag| lag.as_millis() / 10 * 10))
}

#[test]
fn lag_runs_from_the_turn_to_its_first_sighting() {
    let mut watcher = watcher(10.0, 0.0);
    watcher.saw(at(1020), TURNER, 1.001);
    watcher.saw(at(2000), TURNER, 1.0);
    watcher.saw(at(5050), TURNER, 2.0);
    watcher.saw(at(9030), TURNER, 6.0 - TAU);
    assert_eq!(score(watcher), (3, 0, Some(50)));
}

#[test]
fn a_silent_server_misses_every_pair_and_has_no_lag_to_show() {
    assert_eq!(score(watcher(10.0, 0.0)), (3, 3, None));
}

#[test]
fn a_late_server_is_charged_in_full_even_past_the_end_of_the_window() {
    assert_eq!(score(told_after(3000)), (3, 0, Some(3000)));
}

#[test]
fn news_that_comes_after_the_next_turn_is_missed() {
    assert_eq!(score(told_after(4010)), (3, 3, None));
}

#[test]
fn only_that_heading_of_that_avatar_after_the_turn_counts() {
    let mut watcher = watcher(10.0, 0.0);
    watcher.saw(at(990), TURNER, 1.0);
    watcher.saw(at(1010), LocalId(6), 1.0);
    watcher.saw(at(1010), LocalId(9), 1.0);
    watcher.saw(at(5010), TURNER, 1.0);
    watcher.saw(at(5020), TURNER, 1.9);
    assert_eq!(score(watcher), (3, 3, None));
}

#[test]
fn nearness_is_by_extrapolated_position_at_the_moment_of_the_turn() {
    assert_eq!(score(watcher(31.9, 0.0)).0, 3);
    assert_eq!(score(watcher(32.1, 0.0)).0, 0);
    assert_eq!(score(watcher(40.0, -2.0)).0, 2);
    let mut leaving = watcher(10.0, 0.0);
    leaving.moved(fix(5001, 100.0, 0.0));
    assert_eq!(score(leaving).0, 2);
}

#[test]
fn percentiles_are_over_pairs() {
    let mut journals = vec![Journal::open(at(0), TURNER, fix(0, 0.0, 0.0))];
    journals[0].turned(at(1000), 1.0);
    for lag in 1..=100 {
        let mut watcher = Journal::open(at(0), LocalId(100 + lag), fix(0, 1.0, 0.0));
        watcher.saw(at(1000 + u64::from(lag)), TURNER, 1.0);
        journals.push(watcher);
    }
    let turns = Turns::judge(&mut journals, &window());
    let millis = [0.5, 0.99, 1.0].map(|quantile| turns.lag(quantile).unwrap().as_millis());
    assert_eq!((turns.pairs, millis), (100, [50, 99, 100]));
}

#[test]
fn only_reported_progress_within_the_window_is_walking() {
    let mut stuck = watcher(0.0, 3.4);
    assert_eq!(stuck.metres_walked(&window()), 0.0);
    stuck.moved(fix(9000, 0.0, 3.4));
    assert_eq!(stuck.metres_walked(&window()), 0.0);

    let mut walker = watcher(0.0, 0.0);
    walker.moved(fix(8000, 24.0, 0.0));
    walker.moved(fix(12_000, 12.0, 0.0));
    walker.moved(fix(13_000, 50.0, 0.0));
    assert_eq!(walker.metres_walked(&window()), 30.0);
}

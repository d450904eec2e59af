//! The bookkeeping against servers good and bad, on a virtual clock.

use super::*;
use glam::{Vec2, Vec3};
use region_format::{LocalId, RegionHandle};
use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const HERE: RegionHandle = RegionHandle(1);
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

fn wire(heading: f32) -> [u16; 2] {
    <[f32; 2]>::from((heading / 2.0).sin_cos()).map(|part| ((part + 1.0) * 32_767.5) as u16)
}

fn watcher(x: f32, speed: f32) -> Journal {
    Journal::open(at(0), HERE, LocalId(8), fix(0, x, speed))
}

fn told_after(lag: u64) -> Journal {
    let mut watcher = watcher(10.0, 0.0);
    for (millis, heading) in TURNS {
        watcher.saw(at(millis + lag), TURNER, wire(heading));
    }
    watcher
}

/// Pairs, how many of them were missed, and the longest lag in milliseconds.
fn score(watcher: Journal) -> (u64, u64, Option<u128>) {
    let mut turner = Journal::open(at(0), HERE, TURNER, fix(0, 0.0, 0.0));
    for (millis, heading) in TURNS {
        turner.turned(at(millis), heading);
    }
    let turns = Turns::judge(&mut [turner, watcher], &window());
    (turns.pairs, turns.missed(), turns.lag.spread().map(|lag| lag.max as u128 / 10 * 10))
}

#[test]
fn lag_runs_from_the_turn_to_its_first_sighting() {
    let mut watcher = watcher(10.0, 0.0);
    watcher.saw(at(1020), TURNER, wire(1.001));
    watcher.saw(at(2000), TURNER, wire(1.0));
    watcher.saw(at(5050), TURNER, wire(2.0));
    watcher.saw(at(9030), TURNER, wire(6.0 - TAU));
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
    watcher.saw(at(990), TURNER, wire(1.0));
    watcher.saw(at(1010), LocalId(6), wire(1.0));
    watcher.saw(at(1010), LocalId(9), wire(1.0));
    watcher.saw(at(5010), TURNER, wire(1.0));
    watcher.saw(at(5020), TURNER, wire(1.9));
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
    let mut journals = vec![Journal::open(at(0), HERE, TURNER, fix(0, 0.0, 0.0))];
    journals[0].turned(at(1000), 1.0);
    for lag in 1..=100 {
        let mut watcher = Journal::open(at(0), HERE, LocalId(100 + lag), fix(0, 1.0, 0.0));
        watcher.saw(at(1000 + u64::from(lag)), TURNER, wire(1.0));
        journals.push(watcher);
    }
    let turns = Turns::judge(&mut journals, &window());
    let millis =
        turns.lag.spread().map(|lag| [lag.p50, lag.p99, lag.max].map(|ms| ms as u32)).unwrap();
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

#[test]
fn only_a_watcher_in_the_same_region_until_the_next_turn_makes_a_pair() {
    let mut leaving = watcher(10.0, 0.0);
    leaving.closed = Some(at(8999));
    assert_eq!(score(leaving).0, 1);
    assert_eq!(score(Journal::open(at(1001), HERE, LocalId(8), fix(0, 1.0, 0.0))).0, 2);
    assert_eq!(score(Journal::open(at(0), RegionHandle(2), LocalId(8), fix(0, 1.0, 0.0))).0, 0);
}

#[test]
fn position_error_is_against_the_avatars_own_view_by_distance() {
    let walker = Journal::open(at(0), HERE, TURNER, fix(0, 0.0, 5.0));
    let mut watcher = watcher(0.0, 0.0);
    for (millis, x) in [(1000, 5.5), (1500, 99.0), (8000, 38.0), (11_000, 0.0)] {
        watcher.look_around(at(millis), [(TURNER, Vec3::X * x), (LocalId(9), Vec3::X)].into_iter());
    }
    let bands = position_errors(&[walker, watcher], &window());
    let worst = bands.map(|band| band.spread().map(|errors| errors.max));
    assert_eq!(worst, [Some(0.5), None, Some(2.0), None, None]);
}

#[test]
fn a_fix_leaves_by_the_edge_that_it_heads_for() {
    let leaves = |x, speed| fix(0, x, speed).leaves(Vec2::splat(256.0), at(3000));
    assert_eq!([leaves(251.5625, 2.0), leaves(1.4375, -2.0)], [Some(at(2000)), Some(at(500))]);
    assert_eq!([leaves(249.0, 2.0), leaves(-0.1, 2.0), leaves(256.0, 0.0)], [None; 3]);
}

#[test]
fn failures_are_counted_by_cause_up_to_a_limit() {
    let mut diary = Diary::default();
    (0..100).chain([0]).for_each(|cause| diary.fail(&cause));
    assert_eq!((diary.failures, diary.causes.len(), diary.causes["0"]), (101, 33, 2));
}

//! The cull phase of a crowd on one thread and on two, beside what pure computation gains.

use crate::crowd::{AVATARS, Crowd};
use criterion::{Criterion, SamplingMode};
use heartland::profiler::Phase;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// For each viewer, which makes the control about as long as the phase.
const CONTROL_ROUNDS: u64 = 8000;
/// Enough for the cores' caches to fill again after a change of threads.
const FRAMES_IN_TURN: usize = 4;

/// Sums for one thread and for two.
#[derive(Default)]
struct Totals {
    cull: [Duration; 2],
    frame: [Duration; 2],
    control: [Duration; 2],
}

/// The crowd's density and the machine's speed both drift, so one thread and two take turns every
/// few frames, and the gain comes from their sums.
pub fn crowd(criterion: &mut Criterion) {
    let pools =
        [1, 2].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    // Gathered on first use, so that a run of other benchmarks does not wait for it.
    let (mut crowd, mut totals) = (None, Totals::default());
    let mut group = criterion.benchmark_group("culling");
    group
        .sample_size(20)
        .sampling_mode(SamplingMode::Flat)
        .measurement_time(Duration::from_secs(6));
    for (reported, threads) in ["1 thread", "2 threads"].into_iter().enumerate() {
        group.bench_function(format!("{AVATARS} walking, {threads}"), |bencher| {
            let crowd = crowd.get_or_insert_with(Crowd::gather);
            bencher.iter_custom(|rounds| {
                let before = totals.cull[reported];
                for _ in 0..rounds {
                    for (index, pool) in pools.iter().enumerate() {
                        pool.install(|| take_turn(crowd, &mut totals, index));
                    }
                }
                (totals.cull[reported] - before) / FRAMES_IN_TURN as u32
            });
        });
    }
    group.finish();
    if crowd.is_some() {
        let gain = |[one, two]: [Duration; 2]| one.div_duration_f32(two);
        let [cull, frame, control] = [totals.cull, totals.frame, totals.control].map(gain);
        println!(
            "Gain from a second thread: cull {cull:.2}, whole frame {frame:.2}, pure computation {control:.2}"
        );
    }
}

fn take_turn(crowd: &mut Crowd, totals: &mut Totals, index: usize) {
    for _ in 0..FRAMES_IN_TURN {
        let frame = crowd.frame();
        totals.cull[index] += Duration::from_nanos(frame.phase(Phase::Cull));
        totals.frame[index] += Duration::from_nanos(frame.cost());
    }
    let began = Instant::now();
    black_box(compute());
    totals.control[index] += began.elapsed();
}

/// Touches no memory, so it gains all that the machine's second thread can give.
fn compute() -> u64 {
    let stir = |state: u64, _| (state ^ (state >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let viewers = (0..AVATARS as u64).into_par_iter();
    viewers.map(|seed| (0..CONTROL_ROUNDS).fold(black_box(seed), stir)).reduce(|| 0, |a, b| a ^ b)
}

//! The cull phase of a crowd on one thread and on two, beside what pure computation gains.

use crate::crowd::{AVATARS, Crowd};
use criterion::{Criterion, SamplingMode};
use heartland::profiler::{Frame, Nanos, Phase};
use rayon::prelude::*;
use std::hint::black_box;
use std::time::Duration;

/// For each viewer, which makes the control about as long as the phase.
const CONTROL_ROUNDS: u64 = 8000;

type Part = fn(&Frame) -> Nanos;

pub fn crowd(criterion: &mut Criterion) {
    // Gathered on first use, so that a run of other benchmarks does not wait for it.
    let mut crowd = None;
    let mut time = |rounds: u64, part: Part| {
        let crowd = crowd.get_or_insert_with(Crowd::gather);
        Duration::from_nanos((0..rounds).map(|_| part(&crowd.frame())).sum())
    };
    let mut group = criterion.benchmark_group("culling");
    // A crowd grows denser for some hundreds of frames, and the first case must not have it easier.
    group.sample_size(20).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_secs(12));
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let parts: [(_, Part); 2] =
            [("cull", |frame| frame.phase(Phase::Cull)), ("whole frame", Frame::cost)];
        for (name, part) in parts {
            group.bench_function(
                format!("{name}, {AVATARS} walking, {threads} threads"),
                |bencher| {
                    pool.install(|| time(0, part));
                    bencher.iter_custom(|rounds| pool.install(|| time(rounds, part)));
                },
            );
        }
        group.bench_function(format!("pure computation, {threads} threads"), |bencher| {
            bencher.iter(|| pool.install(compute));
        });
    }
    group.finish();
}

/// Touches no memory, so it gains all that the machine's second thread can give.
fn compute() -> u64 {
    let stir = |state: u64, _| (state ^ (state >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let viewers = (0..AVATARS as u64).into_par_iter();
    viewers.map(|seed| (0..CONTROL_ROUNDS).fold(black_box(seed), stir)).reduce(|| 0, |a, b| a ^ b)
}

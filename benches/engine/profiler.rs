//! What the recording costs a frame of 1,000 avatars: all of its calls, around work that is empty.
//!
//! The difference between the two is to be set against `culling/whole frame`.

use crate::crowd::AVATARS;
use criterion::Criterion;
use heartland::host::timing::FrameHistory;
use heartland::profiler::{Phase, Profiled, Recorder, Suspect, lap};
use heartland::scene::PARALLEL_GRAIN;
use rayon::prelude::*;
use region_format::AgentId;
use std::hint::black_box;

/// Each viewer sends eleven updates and as many acks a second.
const DATAGRAMS: usize = AVATARS;
/// Each viewer's ping, every five seconds, brings one about.
const TURNS: usize = 10;

fn work(phase: Phase) {
    let avatars = || (0..AVATARS).into_par_iter().with_min_len(PARALLEL_GRAIN).profiled();
    match phase {
        Phase::Inbox => {
            (0..DATAGRAMS).for_each(|_| lap(Suspect::Message(AgentId::NIL, "AgentUpdate")))
        }
        Phase::Presences | Phase::Physics | Phase::Encode => {
            (0..2).for_each(|_| avatars().for_each(|avatar| _ = black_box(avatar)));
        }
        Phase::Cull => avatars().for_each(|_| lap(Suspect::Serving(AgentId::NIL))),
        Phase::Scripts | Phase::Publish | Phase::BetweenFrames | Phase::Backup => {}
    }
}

pub fn recording(criterion: &mut Criterion) {
    let between = [[Phase::BetweenFrames, Phase::Backup]; TURNS];
    let phases = [between.as_flattened(), Phase::ALL].concat();
    let (recorder, history) = (Recorder::default(), FrameHistory::new(22));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    criterion.bench_function("profiler/empty frame, not recorded", |bencher| {
        bencher.iter(|| pool.install(|| phases.iter().copied().for_each(work)));
    });
    criterion.bench_function("profiler/empty frame, recorded", |bencher| {
        bencher.iter(|| {
            pool.install(|| phases.iter().for_each(|&phase| recorder.time(phase, || work(phase))));
            history.record(recorder.finish().0, None);
        });
    });
}

//! Times the workers of a parallel pass. The clock is read for each of rayon's jobs, not each item.

use super::frame::{Nanos, Span, Worker, clock};
use super::laps::{Stint, Stopwatch};
use super::recorder::{Notes, Probe};
use parking_lot::Mutex;
use rayon::prelude::*;
use std::sync::Arc;

pub trait Profiled: ParallelIterator {
    /// Records the pass in this thread's phase, from now until the iterator has been run.
    fn profiled(self) -> impl ParallelIterator<Item = Self::Item> {
        self.profiled_by(Probe::here())
    }

    fn profiled_by(self, probe: Probe) -> impl ParallelIterator<Item = Self::Item> {
        let Probe { notes, worker } = probe;
        let pass = notes.map(|notes| {
            let keeps_laps = notes.lock().laps.is_some();
            Arc::new(Pass { notes, worker, keeps_laps, start: clock(), jobs: Mutex::default() })
        });
        self.map_init(move || pass.clone().map(Job::begin), |_, item| item)
    }
}

impl<I: ParallelIterator> Profiled for I {}

struct Pass {
    notes: Arc<Mutex<Notes>>,
    worker: fn(u16) -> Worker,
    keeps_laps: bool,
    start: Nanos,
    /// Each with the index of its thread, if that is in a pool.
    jobs: Mutex<Vec<(Option<usize>, Stint)>>,
}

struct Job {
    pass: Arc<Pass>,
    stopwatch: Option<Stopwatch>,
}

impl Job {
    fn begin(pass: Arc<Pass>) -> Self {
        Self { stopwatch: Some(Stopwatch::start(pass.keeps_laps)), pass }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let stint = self.stopwatch.take().map(Stopwatch::stop);
        self.pass.jobs.lock().extend(stint.map(|stint| (rayon::current_thread_index(), stint)));
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let (jobs, notes) = (self.jobs.get_mut(), &mut *self.notes.lock());
        jobs.iter().for_each(|(_, stint)| notes.add_laps(stint));
        if jobs.len() < 2 || rayon::current_num_threads() < 2 {
            return;
        }
        let (frame, phase) = (&mut notes.frame, notes.phase);
        frame.split[phase as usize] += clock() - self.start;
        jobs.sort_unstable_by_key(|(thread, stint)| (*thread, stint.start));
        for own in jobs.chunk_by(|one, other| one.0 == other.0) {
            let ((Some(thread), first), (_, last)) = (&own[0], &own[own.len() - 1]) else {
                continue;
            };
            let worker = Some((self.worker)(*thread as u16));
            let busy = own.iter().map(|(_, stint)| stint.end - stint.start).sum();
            frame.spans.push(Span { phase, worker, start: first.start, end: last.end, busy });
        }
    }
}

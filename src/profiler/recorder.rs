//! Gathers one region's current frame, from whichever threads work on it.

use super::frame::{Frame, Nanos, Phase, Span, Worker};
use super::laps::{Lap, Stint, Stopwatch};
use parking_lot::Mutex;
use std::cell::RefCell;
use std::sync::Arc;

/// Past this many spans, the turns before a frame are added up without spans of their own.
const MAX_SPANS_BETWEEN_FRAMES: usize = 64;

#[derive(Default)]
pub(super) struct Notes {
    pub frame: Frame,
    pub phase: Phase,
    started: Option<Nanos>,
    longest: [Option<Lap>; Phase::ALL.len()],
    /// All since they were last taken, while somebody wants them.
    pub laps: Option<Vec<Lap>>,
}

impl Notes {
    pub fn add_laps(&mut self, stint: &Stint) {
        if let Some(laps) = &mut self.laps {
            laps.extend_from_slice(&stint.laps);
        }
        if let Some(lap) = stint.longest {
            lap.keep_if_longer(&mut self.longest[self.phase as usize]);
        }
    }
}

thread_local!(static CURRENT: RefCell<Option<Arc<Mutex<Notes>>>> = const { RefCell::new(None) });

#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Notes>>);

impl Recorder {
    /// A phase that is timed more than once in a frame gets the sum.
    pub fn time<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let keeps_laps = {
            let notes = &mut *self.0.lock();
            notes.phase = phase;
            notes.laps.is_some()
        };
        let outer = CURRENT.replace(Some(self.0.clone()));
        let stopwatch = Stopwatch::start(keeps_laps);
        let result = work();
        let stint = stopwatch.stop();
        CURRENT.set(outer);

        let notes = &mut *self.0.lock();
        notes.add_laps(&stint);
        let (frame, start, end) = (&mut notes.frame, stint.start, stint.end);
        frame.phases[phase as usize] += end - start;
        frame.turns += u32::from(phase == Phase::BetweenFrames);
        if phase.is_in_frame() {
            frame.start = *notes.started.get_or_insert(start);
            frame.total = end - frame.start;
        }
        if phase.is_in_frame() || frame.spans.len() < MAX_SPANS_BETWEEN_FRAMES {
            frame.spans.push(Span { phase, worker: None, start, end, busy: end - start });
        }
        result
    }

    /// Gives the laps that were kept since the last call, and says whether to keep those to come.
    pub fn take_laps(&self, keep_on: bool) -> Vec<Lap> {
        std::mem::replace(&mut self.0.lock().laps, keep_on.then(Vec::new)).unwrap_or_default()
    }

    /// In this frame so far.
    pub fn time_in(&self, phase: Phase) -> Nanos {
        self.0.lock().frame.phase(phase)
    }

    /// Gives the frame, with the longest lap of its longest phase, and begins the next.
    pub fn finish(&self) -> (Frame, Option<Lap>) {
        let notes = &mut *self.0.lock();
        let next = Notes { laps: notes.laps.take(), ..Notes::default() };
        let Notes { mut frame, longest, .. } = std::mem::replace(notes, next);
        frame.spans.shrink_to_fit();
        let lap = longest[frame.longest_phase() as usize];
        (frame, lap)
    }
}

impl Recorder {
    /// The last to begin in this frame.
    pub fn phase(&self) -> Phase {
        self.0.lock().phase
    }
}

/// The phase that a thread is in, for a pass that is begun on another.
#[derive(Clone)]
pub struct Probe {
    pub(super) notes: Option<Arc<Mutex<Notes>>>,
    pub(super) worker: fn(u16) -> Worker,
}

impl Probe {
    pub(super) fn here() -> Self {
        Self { notes: CURRENT.with_borrow(Clone::clone), worker: Worker::Shared }
    }

    /// For a step on a physics pool of this many threads.
    pub fn for_physics(threads: usize) -> Self {
        let probe = Self { worker: Worker::Physics, ..Self::here() };
        if let Some(notes) = &probe.notes {
            notes.lock().frame.physics_threads = threads as u16;
        }
        probe
    }
}

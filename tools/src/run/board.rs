//! The little that the threads of a run share: its phase and some running totals.

use crossbeam::atomic::AtomicCell;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
#[repr(u8)]
pub enum Phase {
    #[default]
    Gathering,
    Recording,
    /// The measured time is over, and its last turns are on their way.
    Following,
    Leaving,
}

#[derive(Default)]
pub struct Board {
    pub count: usize,
    pub phase: AtomicCell<Phase>,
    /// Bots whose first login has been answered, one way or the other.
    pub tried: AtomicUsize,
    pub online: AtomicUsize,
    pub ready: AtomicUsize,
    /// Bots that have had the whole scene, or have ended without it.
    pub settled: AtomicUsize,
    pub ended: AtomicUsize,
    pub failures: AtomicUsize,
    pub crossings: AtomicUsize,
    pub bytes_received: AtomicU64,
    pub bytes_sent: AtomicU64,
    /// The time that all workers together have spent at work, and of that in long passes.
    pub busy_micros: AtomicU64,
    pub late_micros: AtomicU64,
    pub longest_pass_micros: AtomicU64,
    abandoned: AtomicBool,
}

/// Ends the run when dropped, so that no thread waits for one that has failed.
pub struct Lifeline<'a>(pub &'a Board);

impl Drop for Lifeline<'_> {
    fn drop(&mut self) {
        self.0.abandoned.store(true, Relaxed);
    }
}

impl Board {
    pub fn new(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    pub fn all(&self, total: &AtomicUsize) -> bool {
        total.load(Relaxed) == self.count
    }

    pub fn is_over(&self) -> bool {
        self.all(&self.ended) || self.abandoned.load(Relaxed)
    }
}

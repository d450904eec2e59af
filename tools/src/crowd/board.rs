//! The little that the threads of a run share: its phase and some running totals.

use crossbeam::atomic::AtomicCell;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

const CHECK_PERIOD: Duration = Duration::from_millis(20);
const PROGRESS_PERIOD: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    #[default]
    Gathering,
    Recording,
    Leaving,
}

#[derive(Default)]
pub struct Board {
    pub count: usize,
    phase: AtomicCell<Phase>,
    pub logged_in: AtomicUsize,
    pub ready: AtomicUsize,
    pub failed: AtomicUsize,
    /// Bots that have had the whole scene, or have failed without it.
    pub settled: AtomicUsize,
    pub bytes_received: AtomicU64,
    pub bytes_sent: AtomicU64,
    pub longest_pass_micros: AtomicU64,
}

impl Board {
    pub fn new(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    pub fn phase(&self) -> Phase {
        self.phase.load()
    }

    pub fn enter(&self, phase: Phase) {
        self.phase.store(phase);
    }

    pub fn note_ready(&self) {
        self.ready.fetch_add(1, Relaxed);
        self.settled.fetch_add(1, Relaxed);
    }

    pub fn note_failure(&self, was_ready: bool) {
        self.failed.fetch_add(1, Relaxed);
        self.settled.fetch_add(usize::from(!was_ready), Relaxed);
    }

    pub fn all_have_settled(&self) -> bool {
        self.settled.load(Relaxed) == self.count
    }

    pub fn all_have_failed(&self) -> bool {
        self.failed.load(Relaxed) == self.count
    }

    /// Shows progress until `done`, or for `limit` at most.
    pub fn wait(&self, doing: &str, limit: Duration, done: impl Fn() -> bool) {
        let (start, mut next_line) = (Instant::now(), Duration::ZERO);
        while !done() && start.elapsed() < limit {
            if start.elapsed() >= next_line {
                self.show(doing, next_line);
                next_line += PROGRESS_PERIOD;
            }
            std::thread::sleep(CHECK_PERIOD.min(limit.saturating_sub(start.elapsed())));
        }
    }

    fn show(&self, doing: &str, elapsed: Duration) {
        let [logged_in, ready, failed] =
            [&self.logged_in, &self.ready, &self.failed].map(|total| total.load(Relaxed));
        let totals = format!("{logged_in} logged in, {ready} have the scene, {failed} failed");
        // A run goes on when nobody reads this.
        writeln!(io::stderr(), "{doing}, {} s: {totals}", elapsed.as_secs()).ok();
    }
}

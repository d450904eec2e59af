//! Watches a run from outside: samples both processes, and shows progress.

use super::Board;
use crate::measure::Usage;
use crate::report::Moment;
use indicatif::ProgressBar;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

const CHECK_PERIOD: Duration = Duration::from_millis(20);
const SAMPLE_PERIOD: Duration = Duration::from_secs(1);
/// Where standard error is no terminal, a line is written for every so many samples.
const SAMPLES_TO_A_LINE: usize = 5;

/// The running totals at one time.
#[derive(Clone, Copy)]
pub struct Reading {
    pub at: Instant,
    pub server: Option<Usage>,
    pub bots: Option<Usage>,
    pub bytes_received: u64,
    pub bytes_sent: u64,
    pub busy: Duration,
    pub late: Duration,
}

impl Reading {
    pub fn server_cores_since(&self, earlier: &Self) -> Option<f64> {
        Some(self.server?.cores_since(&earlier.server?))
    }

    pub fn bots_cores_since(&self, earlier: &Self) -> Option<f64> {
        Some(self.bots?.cores_since(&earlier.bots?))
    }

    pub fn server_mb(&self) -> Option<f64> {
        Some(self.server?.resident_kib as f64 / 1024.0)
    }

    /// Received and sent, each second.
    pub fn kbit_since(&self, earlier: &Self) -> [f64; 2] {
        [self.bytes_received - earlier.bytes_received, self.bytes_sent - earlier.bytes_sent]
            .map(|bytes| bytes as f64 * 8e-3 / (self.at - earlier.at).as_secs_f64())
    }
}

pub struct Monitor<'a> {
    board: &'a Board,
    server_pid: Option<u32>,
    interrupted: &'a AtomicBool,
    progress: ProgressBar,
    pub began: Instant,
    last: Option<Reading>,
    pub timeline: Vec<Moment>,
}

impl<'a> Monitor<'a> {
    pub fn new(board: &'a Board, server_pid: Option<u32>, interrupted: &'a AtomicBool) -> Self {
        let (progress, began) = (ProgressBar::new_spinner(), Instant::now());
        Self { board, server_pid, interrupted, progress, began, last: None, timeline: Vec::new() }
    }

    pub fn read(&self) -> Reading {
        Reading {
            at: Instant::now(),
            server: self.server_pid.and_then(|pid| Usage::of(pid).ok()),
            bots: Usage::of(std::process::id()).ok(),
            bytes_received: self.board.bytes_received.load(Relaxed),
            bytes_sent: self.board.bytes_sent.load(Relaxed),
            busy: Duration::from_micros(self.board.busy_micros.load(Relaxed)),
            late: Duration::from_micros(self.board.late_micros.load(Relaxed)),
        }
    }

    /// Waits for `limit` at most, and says whether it ended sooner: because it was `done`, or
    /// because the run has been interrupted or has no bots left.
    pub fn wait(&mut self, doing: &str, limit: Duration, done: impl Fn() -> bool) -> bool {
        let (board, interrupted) = (self.board, self.interrupted);
        self.watch(doing, limit, || done() || board.is_over() || interrupted.load(Relaxed))
    }

    /// Like [`wait`](Self::wait), but ends sooner only when `done`.
    pub fn watch(&mut self, doing: &str, limit: Duration, done: impl Fn() -> bool) -> bool {
        let start = Instant::now();
        while !done() {
            let Some(left) = limit.checked_sub(start.elapsed()) else { return false };
            if self.last.is_none_or(|last| last.at.elapsed() >= SAMPLE_PERIOD) {
                self.sample(doing);
            }
            std::thread::sleep(CHECK_PERIOD.min(left));
        }
        true
    }

    fn sample(&mut self, doing: &str) {
        let now = self.read();
        let Some(last) = self.last.replace(now) else { return };
        let [received_kbit, sent_kbit] = now.kbit_since(&last);
        let moment = Moment {
            seconds: (now.at - self.began).as_secs_f64(),
            bots_online: self.board.online.load(Relaxed),
            server_cores: now.server_cores_since(&last),
            server_resident_mb: now.server_mb(),
            bots_cores: now.bots_cores_since(&last),
            received_kbit,
            sent_kbit,
        };
        let line = self.describe(doing, &moment);
        if !self.progress.is_hidden() {
            self.progress.set_message(line);
        } else if self.timeline.len().is_multiple_of(SAMPLES_TO_A_LINE) {
            // A run goes on when nobody reads this.
            writeln!(io::stderr(), "{line}").ok();
        }
        self.timeline.push(moment);
    }

    fn describe(&self, doing: &str, moment: &Moment) -> String {
        let Board { count, ready, crossings, failures, .. } = self.board;
        let [ready, crossings, failures] = [ready, crossings, failures].map(|it| it.load(Relaxed));
        let Moment { seconds, bots_online: online, .. } = moment;
        let mut line =
            format!("{seconds:.0} s, {doing}: {online}/{count} in, {ready} have the scene");
        if crossings > 0 {
            line += &format!(", {crossings} crossings");
        }
        line += &format!(", {failures} failures");
        if let Some((cores, mb)) = moment.server_cores.zip(moment.server_resident_mb) {
            line += &format!("; server {cores:.2} cores, {mb:.0} MB");
        }
        line
    }
}

impl Drop for Monitor<'_> {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
    }
}

//! How long frames and their phases take.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

/// About 23 seconds at the default frame rate.
const RECENT_FRAMES: usize = 512;

macro_rules! phases {
    ($($phase:ident),*) => {
        /// A step of the heartbeat, in the order in which they run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Phase { $($phase),* }

        impl Phase {
            pub const ALL: &[Phase] = &[$(Phase::$phase),*];
        }
    };
}

phases!(Inbox, Presences, Physics, Encode, Cull, Publish);

#[derive(Clone, Copy, Debug)]
pub struct FrameTimes {
    pub started: Instant,
    /// Includes whatever ran between the phases.
    pub total: Duration,
    phases: [Duration; Phase::ALL.len()],
}

impl FrameTimes {
    pub fn phase(&self, phase: Phase) -> Duration {
        self.phases[phase as usize]
    }
}

/// Times one frame. It reads the real clock even when the frame runs on a virtual one.
pub struct FrameTimer(FrameTimes);

impl FrameTimer {
    pub fn start() -> Self {
        let phases = [Duration::ZERO; Phase::ALL.len()];
        Self(FrameTimes { started: Instant::now(), total: Duration::ZERO, phases })
    }

    /// A phase that is timed more than once in a frame gets the sum.
    pub fn time<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.0.phases[phase as usize] += started.elapsed();
        result
    }

    pub fn finish(self) -> FrameTimes {
        FrameTimes { total: self.0.started.elapsed(), ..self.0 }
    }
}

/// A region's recent frames. The ring is allocated once, by the first frame.
#[derive(Clone, Debug, Default)]
pub struct FrameHistory {
    recent: VecDeque<FrameTimes>,
    count: u64,
}

impl FrameHistory {
    pub fn record(&mut self, frame: FrameTimes) {
        if self.recent.len() == RECENT_FRAMES {
            self.recent.pop_front();
        }
        self.recent.reserve_exact(RECENT_FRAMES - self.recent.len());
        self.recent.push_back(frame);
        self.count += 1;
    }

    /// For a region that falls asleep, so that the pause does not count as a slow frame rate.
    pub fn forget_recent(&mut self) {
        self.recent = VecDeque::new();
    }

    pub fn summary(&self) -> FrameSummary {
        let span = self.recent.front().zip(self.recent.back());
        let span = span.map_or(Duration::ZERO, |(first, last)| last.started - first.started);
        let intervals = self.recent.len().saturating_sub(1) as f64;
        let of_phase = |phase| Spread::of(self.recent.iter().map(|frame| frame.phase(phase)));
        FrameSummary {
            count: self.count,
            per_second: if span.is_zero() { 0.0 } else { intervals / span.as_secs_f64() },
            total: Spread::of(self.recent.iter().map(|frame| frame.total)),
            phases: Phase::ALL.iter().map(|&phase| (phase, of_phase(phase))).collect(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameSummary {
    /// Every frame since start-up. The other fields cover the recent ones only.
    pub count: u64,
    pub per_second: f64,
    pub total: Spread,
    pub phases: BTreeMap<Phase, Spread>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub mean_ms: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
}

impl Spread {
    fn of(times: impl Iterator<Item = Duration>) -> Self {
        let mut times: Vec<Duration> = times.collect();
        if times.is_empty() {
            return Self::default();
        }
        times.sort_unstable();
        let ms = |time: Duration| time.as_micros() as f64 / 1000.0;
        let nearest_rank = |percent: usize| ms(times[(times.len() * percent).div_ceil(100) - 1]);
        Self {
            mean_ms: ms(times.iter().sum::<Duration>() / times.len() as u32),
            p50_ms: nearest_rank(50),
            p99_ms: nearest_rank(99),
            max_ms: nearest_rank(100),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Frames 50 ms apart that spend the given milliseconds, all on physics.
    fn history(costs_ms: impl Iterator<Item = u64>) -> FrameHistory {
        let mut frame = FrameTimer::start().finish();
        let mut history = FrameHistory::default();
        for cost in costs_ms {
            frame.started += Duration::from_millis(50);
            frame.total = Duration::from_millis(cost);
            frame.phases[Phase::Physics as usize] = frame.total;
            history.record(frame);
        }
        history
    }

    #[test]
    fn a_summary_gives_the_rate_and_the_spread_of_each_phase() {
        let summary = history((1..=100).rev()).summary();
        let spread = Spread { mean_ms: 50.5, p50_ms: 50.0, p99_ms: 99.0, max_ms: 100.0 };
        assert_eq!((summary.count, summary.total), (100, spread));
        assert!((summary.per_second - 20.0).abs() < 1e-9);
        assert_eq!(summary.phases[&Phase::Physics], spread);
        assert_eq!(summary.phases[&Phase::Cull], Spread::default());
    }

    #[test]
    fn old_frames_leave_the_ring_but_stay_counted() {
        let mut history = history([900].into_iter().chain([2; RECENT_FRAMES]));
        assert_eq!(history.summary().total.max_ms, 2.0);
        history.forget_recent();
        let summary = history.summary();
        assert_eq!(summary.count, RECENT_FRAMES as u64 + 1);
        assert_eq!((summary.per_second, summary.total), (0.0, Spread::default()));
    }

    #[test]
    fn work_is_charged_to_its_phase_alone() {
        let mut timer = FrameTimer::start();
        timer.time(Phase::Encode, || std::thread::sleep(Duration::from_micros(1)));
        let times = timer.finish();
        assert!(!times.phase(Phase::Encode).is_zero() && times.phase(Phase::Inbox).is_zero());
        assert!(times.total >= times.phase(Phase::Encode));
    }
}

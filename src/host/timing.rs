//! A region's recent frames and its slow ones, and the figures that are drawn from them.

use super::slow_frames::SlowFrame;
use crate::profiler::{Frame, Nanos, Phase, Worker};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// The ring holds this many seconds' worth of frames.
pub const RECENT_SECONDS: usize = 30;
/// Half of them are the newest, and half the slowest of those before.
pub const SLOW_FRAMES_KEPT: usize = 32;

/// The upper bounds of the classes that frames are counted in, by their cost.
pub const COST_BOUNDS_MS: [u64; 9] = [1, 2, 5, 10, 25, 50, 100, 250, 1000];

/// Sums since start-up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub phases: [Nanos; Phase::ALL.len()],
    pub cost: Nanos,
    /// The last is for frames beyond every bound.
    pub frames_by_cost: [u64; COST_BOUNDS_MS.len() + 1],
}

impl Totals {
    fn add(&mut self, frame: &Frame) {
        self.phases.iter_mut().zip(frame.phases).for_each(|(sum, time)| *sum += time);
        self.cost += frame.cost();
        self.frames_by_cost[COST_BOUNDS_MS.partition_point(|ms| ms * 1_000_000 < frame.cost())] +=
            1;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    /// From 1 at start-up.
    pub number: u64,
    pub frame: Frame,
    pub slow: Option<Arc<SlowFrame>>,
}

/// Readers copy pointers under the lock and do their sums outside it, so no frame pays for them.
pub struct FrameHistory {
    capacity: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    count: u64,
    slow_count: u64,
    totals: Totals,
    recent: VecDeque<Arc<Recorded>>,
    slow: Vec<Arc<SlowFrame>>,
}

impl FrameHistory {
    pub fn new(frames_per_second: u32) -> Self {
        Self { capacity: RECENT_SECONDS * frames_per_second as usize, kept: Mutex::default() }
    }

    pub fn record(&self, frame: Frame, slow: Option<SlowFrame>) {
        let (kept, slow) = (&mut *self.kept.lock(), slow.map(Arc::new));
        kept.count += 1;
        kept.totals.add(&frame);
        kept.slow_count += u64::from(slow.is_some());
        kept.slow.extend(slow.clone());
        if kept.slow.len() > SLOW_FRAMES_KEPT {
            let milder = |&a: &usize, &b: &usize| kept.slow[a].ms.total_cmp(&kept.slow[b].ms);
            let mildest = (0..=SLOW_FRAMES_KEPT / 2).min_by(milder).unwrap_or(0);
            kept.slow.remove(mildest);
        }
        if kept.recent.len() == self.capacity {
            kept.recent.pop_front();
        }
        kept.recent.push_back(Arc::new(Recorded { number: kept.count, frame, slow }));
    }

    /// For a region that falls asleep: it frees the ring, and the pause is not taken for a low rate.
    pub fn forget_recent(&self) {
        self.kept.lock().recent = VecDeque::new();
    }

    /// Those in the ring that came after the frame of this number.
    pub fn after(&self, number: u64) -> Vec<Arc<Recorded>> {
        self.kept.lock().recent.iter().filter(|it| it.number > number).cloned().collect()
    }

    /// The oldest first.
    pub fn slow_frames(&self) -> Vec<Arc<SlowFrame>> {
        self.kept.lock().slow.clone()
    }

    pub fn totals(&self) -> Totals {
        self.kept.lock().totals
    }

    pub fn summary(&self) -> FrameSummary {
        let recent = FrameSummary::of(&self.after(0));
        let kept = self.kept.lock();
        FrameSummary { count: kept.count, slow: kept.slow_count, ..recent }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameSummary {
    /// A history counts these two since start-up. The other fields cover its recent frames only.
    pub count: u64,
    pub slow: u64,
    /// From the start of the first frame to the start of the last.
    pub seconds: f64,
    pub per_second: f64,
    pub turns_per_second: f64,
    /// The share of real time in which the region held a heartbeat thread.
    pub busy_share: f64,
    /// Means for a frame: the time outside parallel passes, and all the workers' time inside them.
    pub serial_ms: f64,
    pub parallel_ms: f64,
    /// The first of those over their sum.
    pub serial_share: f64,
    pub physics_threads: u16,
    pub total: Spread,
    /// With the turns between frames and the backup's share.
    pub cost: Spread,
    pub phases: BTreeMap<Phase, PhaseSummary>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PhaseSummary {
    #[serde(flatten)]
    pub time: Spread,
    pub serial_ms: f64,
    /// The share of frames in which more than one thread worked on it.
    pub ran_in_parallel: f64,
    pub workers: Vec<WorkerSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkerSummary {
    pub name: String,
    #[serde(flatten)]
    pub busy: Spread,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub mean_ms: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
}

impl FrameSummary {
    pub fn of(recorded: &[Arc<Recorded>]) -> Self {
        let frames: Vec<&Frame> = recorded.iter().map(|it| &it.frame).collect();
        let of_phase = |&phase| (phase, PhaseSummary::of(&frames, phase));
        let phases: BTreeMap<_, _> = Phase::ALL.iter().map(of_phase).collect();
        let serial_ms = phases.values().map(|phase| phase.serial_ms).sum();
        let workers = phases.values().flat_map(|phase| &phase.workers);
        let parallel_ms = workers.fold(0.0, |sum, worker| sum + worker.busy.mean_ms);

        let ends = frames.first().zip(frames.last());
        let span = ends.map_or(0, |(first, last)| last.start.saturating_sub(first.start));
        let seconds = span as f64 / 1e9;
        // There is one interval fewer than there are frames.
        let per_second = |amount: fn(&Frame) -> u64| {
            ratio(frames.iter().skip(1).map(|frame| amount(frame)).sum::<u64>() as f64, seconds)
        };
        Self {
            count: frames.len() as u64,
            slow: recorded.iter().filter(|it| it.slow.is_some()).count() as u64,
            seconds,
            per_second: per_second(|_| 1),
            turns_per_second: per_second(|frame| frame.turns.into()),
            busy_share: per_second(Frame::cost) / 1e9,
            serial_ms,
            parallel_ms,
            serial_share: ratio(serial_ms, serial_ms + parallel_ms),
            physics_threads: frames.iter().map(|frame| frame.physics_threads).max().unwrap_or(0),
            total: Spread::of(frames.iter().map(|frame| frame.total).collect()),
            cost: Spread::of(frames.iter().map(|frame| frame.cost()).collect()),
            phases,
        }
    }
}

impl PhaseSummary {
    fn of(frames: &[&Frame], phase: Phase) -> Self {
        let mut busy = BTreeMap::<Worker, Vec<Nanos>>::new();
        for (index, frame) in frames.iter().enumerate() {
            for (worker, time) in frame.work(phase) {
                busy.entry(worker).or_insert_with(|| vec![0; frames.len()])[index] += time;
            }
        }
        let of_worker = |(worker, times): (Worker, _)| WorkerSummary {
            name: worker.to_string(),
            busy: Spread::of(times),
        };
        let parallel = frames.iter().filter(|frame| frame.ran_in_parallel(phase)).count();
        let serial = frames.iter().map(|frame| frame.serial(phase)).sum();
        Self {
            time: Spread::of(frames.iter().map(|frame| frame.phase(phase)).collect()),
            serial_ms: ratio(milliseconds(serial), frames.len() as f64),
            ran_in_parallel: ratio(parallel as f64, frames.len() as f64),
            workers: busy.into_iter().map(of_worker).collect(),
        }
    }
}

impl Spread {
    fn of(mut times: Vec<Nanos>) -> Self {
        if times.is_empty() {
            return Self::default();
        }
        times.sort_unstable();
        let nearest_rank = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        Self {
            mean_ms: milliseconds(times.iter().sum::<Nanos>() / times.len() as Nanos),
            p50_ms: milliseconds(nearest_rank(50)),
            p99_ms: milliseconds(nearest_rank(99)),
            max_ms: milliseconds(nearest_rank(100)),
        }
    }
}

pub(super) fn milliseconds(time: Nanos) -> f64 {
    time as f64 / 1e6
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

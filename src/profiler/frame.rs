//! What is recorded of one frame.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::LazyLock;
use std::time::Instant;

/// A length of time, or a moment counted from the first that the process recorded.
pub type Nanos = u64;

pub(super) fn clock() -> Nanos {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as Nanos
}

macro_rules! phases {
    ($($(#[$meta:meta])* $phase:ident $name:literal,)*) => {
        /// The steps of a frame in their order, and then what a region does between two frames.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Phase { $($(#[$meta])* #[serde(rename = $name)] $phase),* }

        impl Phase {
            pub const ALL: &[Phase] = &[$(Phase::$phase),*];

            pub fn name(self) -> &'static str {
                match self { $(Phase::$phase => $name),* }
            }
        }
    };
}

phases! {
    #[default]
    Inbox "inbox",
    Presences "presences",
    Scripts "scripts",
    Physics "physics",
    Encode "encode",
    Cull "cull",
    Publish "publish",
    /// The turns in which a region answers those who stand waiting.
    BetweenFrames "between_frames",
    /// Handing changes to the disk's workers, after each frame or turn.
    Backup "backup",
}

impl Phase {
    pub fn is_in_frame(self) -> bool {
        self < Self::BetweenFrames
    }
}

/// A thread, by its place in its pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Worker {
    /// Of the pool that all regions share.
    Shared(u16),
    /// Of the region's own pool for physics.
    Physics(u16),
}

impl fmt::Display for Worker {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shared(index) => write!(out, "worker {index}"),
            Self::Physics(index) => write!(out, "physics {index}"),
        }
    }
}

/// A phase on the heartbeat's thread, or one worker's part in a parallel pass of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub phase: Phase,
    pub worker: Option<Worker>,
    pub start: Nanos,
    pub end: Nanos,
    /// Leaves out a worker's pauses between its jobs.
    pub busy: Nanos,
}

/// All that a region did from the end of one frame to the end of the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub start: Nanos,
    /// From the start of the inbox phase to the end of the last.
    pub total: Nanos,
    pub phases: [Nanos; Phase::ALL.len()],
    /// How long each phase waited for passes that were split across workers.
    pub split: [Nanos; Phase::ALL.len()],
    /// How many came before it.
    pub turns: u32,
    pub physics_threads: u16,
    pub spans: Vec<Span>,
}

impl Frame {
    pub fn phase(&self, phase: Phase) -> Nanos {
        self.phases[phase as usize]
    }

    /// The frame itself, and what was done since the one before.
    pub fn cost(&self) -> Nanos {
        self.total + self.phase(Phase::BetweenFrames) + self.phase(Phase::Backup)
    }

    pub fn longest_phase(&self) -> Phase {
        Phase::ALL.iter().copied().max_by_key(|&phase| self.phase(phase)).unwrap_or_default()
    }

    /// The part of a phase that more workers would not shorten.
    pub fn serial(&self, phase: Phase) -> Nanos {
        self.phase(phase).saturating_sub(self.split[phase as usize])
    }

    /// Each worker's busy time in each parallel pass of a phase.
    pub fn work(&self, phase: Phase) -> impl Iterator<Item = (Worker, Nanos)> {
        let spans = self.spans.iter().filter(move |span| span.phase == phase);
        spans.filter_map(|span| Some((span.worker?, span.busy)))
    }

    pub fn ran_in_parallel(&self, phase: Phase) -> bool {
        let mut workers = self.work(phase).map(|(worker, _)| worker);
        workers.next().is_some_and(|first| workers.any(|other| other != first))
            || (phase == Phase::Physics && self.physics_threads > 1)
    }
}

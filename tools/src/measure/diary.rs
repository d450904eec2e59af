//! All that one bot notes in a run, over however many sessions and regions.

use super::Journal;
use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

/// A server may word each refusal differently.
const MAX_CAUSES: usize = 32;
const MAX_CAUSE_LETTERS: usize = 240;

/// Something that a bot does and times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Crossing,
    Teleport,
    LocalTeleport,
    Relog,
    Chat,
    Build,
    Delete,
    Sit,
    Stand,
    Attach,
    Detach,
    Texture,
    Inventory,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Crossing => "crossing",
            Self::Teleport => "teleport",
            Self::LocalTeleport => "local teleport",
            Self::Relog => "relog",
            Self::Chat => "chat",
            Self::Build => "build",
            Self::Delete => "delete",
            Self::Sit => "sit",
            Self::Stand => "stand",
            Self::Attach => "attach",
            Self::Detach => "detach",
            Self::Texture => "texture",
            Self::Inventory => "inventory",
        })
    }
}

#[derive(Default)]
pub struct Diary {
    /// When the first login was asked for. The next two run from then.
    pub requested: Option<Instant>,
    pub arrival: Option<Duration>,
    pub whole_scene: Option<Duration>,
    pub logouts: usize,
    pub events: usize,
    /// What the server calls itself.
    pub server: String,
    /// Until it is, only failures are noted.
    pub is_recording: bool,
    pub times: Vec<(Action, Duration)>,
    pub crossings: usize,
    pub journals: Vec<Journal>,
    pub causes: BTreeMap<String, usize>,
    pub failures: usize,
}

impl Diary {
    pub fn time(&mut self, action: Action, taken: Duration) {
        if self.is_recording {
            self.times.push((action, taken));
            self.crossings += usize::from(action == Action::Crossing);
        }
    }

    pub fn keep(&mut self, now: Instant, mut journal: Journal) {
        journal.closed = Some(now);
        self.journals.push(journal);
    }

    pub fn fail(&mut self, failure: &impl ToString) {
        let mut cause: String = failure.to_string().chars().take(MAX_CAUSE_LETTERS).collect();
        if self.causes.len() >= MAX_CAUSES && !self.causes.contains_key(&cause) {
            cause = "other causes".into();
        }
        *self.causes.entry(cause).or_default() += 1;
        self.failures += 1;
    }
}

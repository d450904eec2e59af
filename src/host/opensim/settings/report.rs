//! What the operator is told of their settings, gathered so that it stays readable.

use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Names in it are the operator's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Note {
    Warning {
        text: String,
    },
    Carried {
        section: String,
        key: String,
        becomes: String,
    },
    /// All the keys of a section that are left behind for one reason.
    Ignored {
        section: String,
        keys: Vec<String>,
        reason: String,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Warning { text } => write!(out, "warning: {text}"),
            Self::Carried { section, key, becomes } => {
                write!(out, "[{section}] {key} became {becomes}")
            }
            Self::Ignored { section, keys, reason } => {
                write!(out, "[{section}] {} not carried: {reason}", keys.join(", "))
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Report {
    warnings: Vec<Note>,
    carried: Vec<Note>,
    /// By section and reason.
    ignored: BTreeMap<(String, &'static str), BTreeSet<String>>,
}

impl Report {
    pub fn warn(&mut self, text: impl ToString) {
        self.warnings.push(Note::Warning { text: text.to_string() });
    }

    pub fn carried(&mut self, section: &str, key: &str, becomes: impl Into<String>) {
        let (section, key, becomes) = (section.into(), key.into(), becomes.into());
        self.carried.push(Note::Carried { section, key, becomes });
    }

    pub fn ignored(&mut self, section: &str, key: &str, reason: &'static str) {
        self.ignored.entry((section.into(), reason)).or_default().insert(key.into());
    }

    /// What was carried, then what was not, then the warnings, which so stay in sight.
    pub fn into_notes(self) -> Vec<Note> {
        let ignored = self.ignored.into_iter().map(|((section, reason), keys)| Note::Ignored {
            section,
            keys: Vec::from_iter(keys),
            reason: reason.into(),
        });
        self.carried.into_iter().chain(ignored).chain(self.warnings).collect()
    }
}

//! What is wrong with an operator's files: where, why, and what would likely mend it.

use anyhow::{Result, ensure};
use serde::Serialize;
use std::fmt;
use std::path::Path;

/// Of each severity. A file that has more is not the kind of file that was expected.
pub(super) const MAX_FINDINGS: usize = 100;
/// No key is longer, and comparing costs the product of two lengths.
const MAX_SUGGESTED_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The server would not start.
    Error,
    Warning,
}

#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub file: &'a Path,
    pub line: Option<usize>,
}

impl<'a> Place<'a> {
    pub fn whole(file: &'a Path) -> Self {
        Self { file, line: None }
    }

    pub fn error(self, message: impl fmt::Display, fix: impl fmt::Display) -> Finding {
        Finding {
            severity: Severity::Error,
            file: self.file.display().to_string(),
            line: self.line,
            message: format!("{message:#}"),
            fix: fix.to_string(),
        }
    }

    pub fn warning(self, message: impl fmt::Display, fix: impl fmt::Display) -> Finding {
        Finding { severity: Severity::Warning, ..self.error(message, fix) }
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(out, ", line {line}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{}: {message}; {fix}", self.place())]
pub struct Finding {
    pub severity: Severity,
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
    pub fix: String,
}

impl Finding {
    pub fn place(&self) -> Place<'_> {
        Place { file: self.file.as_ref(), line: self.line }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Findings {
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        let list = match finding.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        if list.len() < MAX_FINDINGS {
            list.push(finding);
        }
    }

    /// Keeps the fault, if it is one, so that the search for others can go on.
    pub fn keep<T>(&mut self, outcome: Result<T, Finding>) -> Option<T> {
        outcome.map_err(|finding| self.add(finding)).ok()
    }

    pub fn is_full(&self) -> bool {
        self.errors.len() >= MAX_FINDINGS
    }

    /// Fails with every error, a line for each. Otherwise it logs the warnings.
    pub fn conclude(self) -> Result<()> {
        let lines: Vec<_> = self.errors.iter().map(Finding::to_string).collect();
        ensure!(lines.is_empty(), lines.join("\n"));
        self.warnings.iter().for_each(|warning| tracing::warn!("{:?}", warning.to_string()));
        Ok(())
    }
}

/// The known name that `typed` is most like, if any is as like it as `least`, from 0 to 1.
/// Letter case and separators do not count.
pub fn nearest<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
    least: f64,
) -> Option<&'a str> {
    let bare = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let typed = Some(bare(typed)).filter(|typed| typed.len() <= MAX_SUGGESTED_BYTES)?;
    let score = |name| (strsim::normalized_damerau_levenshtein(&typed, &bare(name)), name);
    let best = known.into_iter().map(score).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(likeness, _)| *likeness >= least).map(|(_, name)| name)
}

//! A run's results and the verdict on them, as JSON, text, a page and plots.

mod figures;
mod html;
mod plots;
mod tables;
#[cfg(test)]
mod tests;

pub use figures::{Figure, Limit};
pub use plots::plot_cost;
pub use tables::compare;

use crate::measure::Spread;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Scripts read these names, so they may only be added to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    pub scenario: String,
    pub description: String,
    /// What the server calls itself.
    pub server: String,
    pub passed: bool,
    pub interrupted: bool,
    /// `None` is a figure that was not had.
    pub figures: BTreeMap<Figure, Option<f64>>,
    pub thresholds: BTreeMap<Figure, Threshold>,
    pub warnings: Vec<String>,
    /// How often each cause was met.
    pub failures: BTreeMap<String, usize>,
    pub times_ms: BTreeMap<String, Spread>,
    pub position_error: Vec<Band>,
    /// When in the timeline the measured time begins and ends.
    pub measured: [f64; 2],
    pub timeline: Vec<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    pub limit: Limit,
    pub met: bool,
}

/// Of the avatars at some distances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub from_metres: u32,
    pub to_metres: Option<u32>,
    pub error_metres: Spread,
}

/// About a second of the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub seconds: f64,
    pub bots_online: usize,
    pub server_cores: Option<f64>,
    pub server_resident_mb: Option<f64>,
    pub bots_cores: Option<f64>,
    /// Each second, by all bots together.
    pub received_kbit: f64,
    pub sent_kbit: f64,
}

impl Report {
    pub(crate) fn new() -> Self {
        Self { format: FORMAT, ..Self::default() }
    }

    pub fn load(path: &Path) -> Result<Self> {
        let report = serde_json::from_str(&crate::read_text(path, MAX_FILE_BYTES)?);
        let report: Self = report.with_context(|| format!("{} is not a report", path.display()))?;
        ensure!(report.format == FORMAT, "{} is of format {}", path.display(), report.format);
        Ok(report)
    }

    pub fn get(&self, figure: Figure) -> Option<f64> {
        self.figures.get(&figure).copied().flatten()
    }

    /// What comes of dividing by zero is no figure.
    pub(crate) fn set(&mut self, figure: Figure, value: impl Into<Option<f64>>) {
        self.figures.insert(figure, value.into().filter(|value| value.is_finite()));
    }

    pub(crate) fn add_times(&mut self, name: &str, spread: Option<Spread>) {
        self.times_ms.extend(spread.map(|spread| (name.to_owned(), spread)));
    }

    /// Unless `limits` say otherwise, nothing may fail and every bot must get the whole scene.
    pub(crate) fn hold_to(&mut self, limits: &BTreeMap<Figure, Limit>) {
        let always =
            [Figure::Failures, Figure::WithoutWholeScene].map(|it| (it, Limit::AtMost(0.0)));
        for (figure, limit) in always.into_iter().chain(limits.clone()) {
            let met = limit.is_met_by(self.get(figure));
            self.thresholds.insert(figure, Threshold { limit, met });
        }
        self.passed = !self.interrupted && self.thresholds.values().all(|threshold| threshold.met);
    }

    fn verdict(&self) -> &'static str {
        match (self.interrupted, self.passed) {
            (true, _) => "interrupted",
            (false, true) => "passed",
            (false, false) => "failed",
        }
    }
}

impl Band {
    fn name(&self) -> String {
        let from = self.from_metres;
        self.to_metres.map_or(format!("over {from} m"), |to| format!("{from} to {to} m"))
    }
}

/// Keeps a user's or a server's text from steering a terminal or breaking an SVG file.
fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

//! Shows how far a job has come: a bar on a terminal, otherwise a line for each quarter.

use super::note;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// It is cleared when dropped.
pub struct Bar {
    bar: ProgressBar,
    quarters_shown: u64,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left");
        let bar = ProgressBar::new(0).with_style(style.expect("the template is well formed"));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), quarters_shown: 0 }
    }

    /// The total may grow. It is 0 for a pipe, which has no length.
    pub fn set(&mut self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        let quarters = (done * 4).checked_div(total).unwrap_or(0);
        if quarters > self.quarters_shown && self.bar.is_hidden() {
            self.quarters_shown = quarters;
            note(&format!("  {}%", quarters * 25));
        }
    }
}

//! Tables and figures for a terminal, in which no name can act as a command.

pub use crate::admin::text::plain;

use crate::admin::text::json;
use crate::host::slow_frames::SlowFrame;
use crate::net::Stats;
use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;
use std::time::{Duration, UNIX_EPOCH};

// Flattened into the arguments of every command that prints a table.
#[derive(clap::Args, Clone, Copy)]
pub struct Output {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Output {
    /// Prints the value as JSON, or else as `describe` puts it.
    pub fn print<T: Serialize>(self, value: &T, describe: impl FnOnce(&T) -> String) -> Result<()> {
        super::print(&if self.json { json(value)? } else { describe(value) })
    }
}

/// The columns named in `words` are set to the left, and the others, which hold figures, to the right.
pub fn table(header: &[&str], words: &[usize], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.to_vec());
    table.add_rows(rows.map(|row| row.iter().map(|cell| plain(cell)).collect::<Vec<_>>()));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 1));
        if !words.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Seconds since 1970 began, in UTC. An imported account may state any number.
pub fn time(seconds: i64) -> String {
    const END_OF_9999: i64 = 253_402_300_799;
    let since = Duration::from_secs(seconds.clamp(0, END_OF_9999).cast_unsigned());
    humantime::format_rfc3339_seconds(UNIX_EPOCH + since).to_string()
}

pub fn ms(milliseconds: f64) -> String {
    format!("{milliseconds:.2}")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// The share of the time between two readings for which the network loop was busy.
pub fn loop_share(earlier: &Stats, later: &Stats, between: Duration) -> f64 {
    let busy = later.busy_nanoseconds.saturating_sub(earlier.busy_nanoseconds);
    Duration::from_nanos(busy).div_duration_f64(between)
}

pub fn slow_frames<'a>(frames: impl Iterator<Item = &'a SlowFrame>) -> String {
    let row = |frame: &SlowFrame| {
        let at = time(frame.unix_time.cast_signed());
        let cause = frame.cause.as_ref().map(ToString::to_string);
        vec![
            at.split_once('T').map_or_else(String::new, |(_, time)| time.into()),
            frame.region.clone(),
            format!("{:.1}", frame.ms),
            format!("{} {:.1}", frame.phase.name(), frame.phase_ms),
            cause.unwrap_or_else(|| "nothing stands out".into()),
        ]
    };
    table(&["SLOW AT", "REGION", "MS", "LONGEST PHASE", "CAUSE"], &[0, 1, 3, 4], frames.map(row))
}

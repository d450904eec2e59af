//! Tables and figures for a terminal, in which no name can act as a command.

use crate::host::slow_frames::SlowFrame;
use crate::net::Stats;
use comfy_table::{CellAlignment, Table, presets};
use std::time::{Duration, UNIX_EPOCH};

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

/// Writes out control characters, and those that turn the direction of text.
pub fn plain(text: &str) -> String {
    let is_active = |it: char| {
        it.is_control() || matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let write = |it: char| if is_active(it) { it.escape_default().to_string() } else { it.into() };
    text.chars().map(write).collect()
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
        let at =
            humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(frame.unix_time));
        let cause = frame.cause.as_ref().map(ToString::to_string);
        vec![
            at.to_string().split_once('T').map_or_else(String::new, |(_, time)| time.into()),
            frame.region.clone(),
            format!("{:.1}", frame.ms),
            format!("{} {:.1}", frame.phase.name(), frame.phase_ms),
            cause.unwrap_or_else(|| "nothing stands out".into()),
        ]
    };
    table(&["SLOW AT", "REGION", "MS", "LONGEST PHASE", "CAUSE"], &[0, 1, 3, 4], frames.map(row))
}

//! `heartland top`

use super::tables::{self, Output, loop_share, ms, percent, plain, table};
use crate::admin::AdminClient;
use crate::host::slow_frames::SlowFrame;
use crate::host::status::{RegionState, RegionStatus, ServerStatus};
use anyhow::Result;
use console::{Term, truncate_str};
use serde::Serialize;
use std::path::Path;
use std::time::{Duration, Instant};

const REFRESH: Duration = Duration::from_secs(1);
/// Rates take two readings, so the first picture comes after this long.
const FIRST_INTERVAL: Duration = Duration::from_millis(300);
const SLOW_FRAMES_SHOWN: usize = 5;
const TROUBLES_SHOWN: usize = 3;
/// On a screen, where a long name would push the figures off the edge.
const NAME_COLUMNS: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Reading {
    #[serde(skip)]
    at: Instant,
    #[serde(flatten)]
    status: ServerStatus,
    network_loop_busy_share: f64,
    datagrams_per_second: f64,
    slow_frames: Vec<SlowFrame>,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let (server, screen) = (AdminClient::new(data), Term::buffered_stdout());
    let first = Reading::take(&server, None)?;
    std::thread::sleep(FIRST_INTERVAL);
    let mut reading = Reading::take(&server, Some(&first))?;
    if args.output.json || !screen.is_term() || console::is_dumb() {
        return args.output.print(&reading, |reading| reading.describe(None));
    }
    // It changes no mode of the terminal, so however it ends there is nothing to put back.
    screen.clear_screen()?;
    loop {
        draw(&screen, &reading)?;
        std::thread::sleep(REFRESH);
        reading = Reading::take(&server, Some(&reading))?;
    }
}

fn draw(screen: &Term, reading: &Reading) -> Result<()> {
    let (rows, columns) = screen.size();
    // The last row is the cursor's, or the picture would scroll.
    let rows = usize::from(rows).saturating_sub(1);
    screen.move_cursor_to(0, 0)?;
    for line in reading.describe(Some(rows)).lines().take(rows) {
        screen.clear_line()?;
        screen.write_line(&truncate_str(line, columns.into(), "…"))?;
    }
    screen.clear_to_end_of_screen()?;
    Ok(screen.flush()?)
}

impl Reading {
    fn take(server: &AdminClient, earlier: Option<&Self>) -> Result<Self> {
        let (at, mut status) = (Instant::now(), server.status()?);
        let rank = |it: &RegionStatus| (it.trouble.is_none(), it.state == RegionState::Asleep);
        status.regions.sort_by(|a, b| {
            rank(a).cmp(&rank(b)).then(b.frames.busy_share.total_cmp(&a.frames.busy_share))
        });
        let (network_loop_busy_share, datagrams_per_second) =
            earlier.map_or((0.0, 0.0), |earlier| {
                let (before, now, between) =
                    (&earlier.status.network, &status.network, at - earlier.at);
                let datagrams = now.datagrams_received.saturating_sub(before.datagrams_received);
                (loop_share(before, now, between), datagrams as f64 / between.as_secs_f64())
            });
        let slow_frames = server.slow_frames()?;
        Ok(Self { at, status, network_loop_busy_share, datagrams_per_second, slow_frames })
    }

    /// Leaves out the quietest regions if they do not fit in the rows of a screen.
    fn describe(&self, screen_rows: Option<usize>) -> String {
        let ServerStatus { version, uptime_seconds, sessions, regions, .. } = &self.status;
        let mut foot = String::new();
        let troubles = regions.iter().filter_map(|it| Some((&it.name, it.trouble.as_ref()?)));
        for (name, trouble) in troubles.take(screen_rows.map_or(usize::MAX, |_| TROUBLES_SHOWN)) {
            foot += &format!("\n{name:?}: {}", plain(trouble));
        }
        if !self.slow_frames.is_empty() {
            let newest = self.slow_frames.iter().take(SLOW_FRAMES_SHOWN);
            foot += &format!("\n\n{}", tables::slow_frames(newest));
        }
        let head = format!(
            "Heartland {version}, up {}{}\n\
             Avatars {}, sessions {sessions}, network loop {} busy with {:.0} datagrams/s\n\n",
            humantime::format_duration(Duration::from_secs(*uptime_seconds)),
            screen_rows.map_or("", |_| " (Ctrl-C quits)"),
            regions.iter().map(|region| region.root_agents).sum::<usize>(),
            percent(self.network_loop_busy_share),
            self.datagrams_per_second,
        );
        // The table's header takes a row, and so does the note of what is left out.
        let taken = head.lines().count() + foot.matches('\n').count() + 2;
        let shown = screen_rows.map_or(usize::MAX, |rows| rows.saturating_sub(taken).max(1));
        if regions.len() > shown {
            foot.insert_str(0, &format!("\nand {} more", regions.len() - shown));
        }
        let header =
            ["REGION", "STATE", "AVATARS", "PRIMS", "FPS", "P50 MS", "P99 MS", "BUSY", "SLOW"];
        let name_columns = screen_rows.map_or(usize::MAX, |_| NAME_COLUMNS);
        let rows = regions.iter().take(shown).map(|region| row(region, name_columns));
        format!("{head}{}{foot}", table(&header, &[0, 1], rows))
    }
}

fn row(region: &RegionStatus, name_columns: usize) -> Vec<String> {
    let frames = &region.frames;
    let if_awake = |text| if region.state == RegionState::Awake { text } else { "-".into() };
    vec![
        truncate_str(&plain(&region.name), name_columns, "…").into(),
        region.state.name().into(),
        region.root_agents.to_string(),
        region.prims.to_string(),
        if_awake(format!("{:.1}", frames.per_second)),
        if_awake(ms(frames.total.p50_ms)),
        if_awake(ms(frames.total.p99_ms)),
        if_awake(percent(frames.busy_share)),
        frames.slow.to_string(),
    ]
}

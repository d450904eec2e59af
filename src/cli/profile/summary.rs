//! The figures of a recording, for people and for scripts.

use crate::cli::tables::{self, ms, percent, table};
use crate::host::slow_frames::SlowFrame;
use crate::host::status::RegionStatus;
use crate::host::timing::{FrameSummary, PhaseSummary, Recorded, Spread};
use crate::profiler::Phase;
use crate::viewer::census::ScriptsEntry;
use serde::Serialize;
use std::sync::Arc;

const SLOW_FRAMES_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct Summary<'a> {
    region: &'a str,
    /// When the recording began.
    root_agents: usize,
    frames: FrameSummary,
    /// `None` if the server had gone by the end.
    network_loop_busy_share: Option<f64>,
    /// The slowest first.
    slow_frames: Vec<&'a SlowFrame>,
    top_scripts: &'a [ScriptsEntry],
}

impl<'a> Summary<'a> {
    pub fn of(
        region: &'a RegionStatus,
        frames: &'a [Arc<Recorded>],
        top_scripts: &'a [ScriptsEntry],
        network_loop: Option<f64>,
    ) -> Self {
        let mut slow_frames: Vec<_> = frames.iter().filter_map(|it| it.slow.as_deref()).collect();
        slow_frames.sort_by(|a, b| b.ms.total_cmp(&a.ms));
        Self {
            region: &region.name,
            root_agents: region.root_agents,
            frames: FrameSummary::of(frames),
            network_loop_busy_share: network_loop,
            slow_frames,
            top_scripts,
        }
    }

    pub fn describe(&self) -> String {
        let Self { region, root_agents, frames, .. } = self;
        let FrameSummary { count, slow, seconds, per_second, turns_per_second, .. } = frames;
        let mut parts = vec![
            format!(
                "{region:?}, avatars {root_agents}: {count} frames in {seconds:.1} s, {slow} slow\n\
                 {per_second:.1} frames a second, and {turns_per_second:.1} turns between them"
            ),
            self.phases(),
            self.limits(),
        ];
        parts.extend((!self.top_scripts.is_empty()).then(|| self.scripts()));
        if !self.slow_frames.is_empty() {
            parts.push(tables::slow_frames(
                self.slow_frames.iter().copied().take(SLOW_FRAMES_SHOWN),
            ));
        }
        parts.join("\n\n")
    }

    fn phases(&self) -> String {
        let row = |name: String, time: &Spread| {
            let figures = [time.mean_ms, time.p50_ms, time.p99_ms, time.max_ms].map(ms);
            [name].into_iter().chain(figures).collect::<Vec<_>>()
        };
        let rows = |(phase, summary): (&Phase, &PhaseSummary)| {
            let indent = if phase.is_in_frame() { "  " } else { "" };
            let mut own = row(format!("{indent}{}", phase.name()), &summary.time);
            own.extend([ms(summary.serial_ms), percent(summary.ran_in_parallel)]);
            let workers =
                summary.workers.iter().map(|it| row(format!("{indent}  {}", it.name), &it.busy));
            [own].into_iter().chain(workers).collect::<Vec<_>>()
        };
        let all = [row("frame".into(), &self.frames.total)];
        let header = ["MS A FRAME", "MEAN", "P50", "P99", "MAX", "SERIAL", "RAN IN PARALLEL"];
        table(&header, &[0], all.into_iter().chain(self.frames.phases.iter().flat_map(rows)))
    }

    fn scripts(&self) -> String {
        let row = |it: &ScriptsEntry| {
            let place = it.position.map(|axis| format!("{axis:.0}")).join(", ");
            vec![it.name.clone(), place, ms(it.ms_per_second), (it.memory_bytes >> 10).to_string()]
        };
        table(
            &["TOP SCRIPTS", "AT", "MS A SECOND", "KIB"],
            &[0, 1],
            self.top_scripts.iter().map(row),
        )
    }

    fn limits(&self) -> String {
        let frames = &self.frames;
        let mut text = format!(
            "Serial share  {} of the work: {} ms a frame, beside {} ms on workers\n\
             Heartbeat     {} of real time",
            percent(frames.serial_share),
            ms(frames.serial_ms),
            ms(frames.parallel_ms),
            percent(frames.busy_share),
        );
        if let Some(share) = self.network_loop_busy_share {
            text +=
                &format!("\nNetwork loop  {} of its one thread, for all regions", percent(share));
        }
        if frames.physics_threads > 1 {
            let threads = frames.physics_threads;
            text +=
                &format!("\nPhysics       up to {threads} threads; its solver counts as serial");
        }
        text
    }
}

//! Writes frames in Chrome's Trace Event Format, with a track for the heartbeat and for each worker.

use crate::host::timing::Recorded;
use crate::profiler::{Nanos, Worker};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

const PROCESS: u32 = 1;

pub fn write(out: &mut impl Write, region: &str, frames: &[Arc<Recorded>]) -> io::Result<()> {
    let spans = || frames.iter().flat_map(|it| &it.frame.spans);
    let origin = spans().map(|span| span.start).min().unwrap_or(0);
    // Both ends are rounded down alike, so a slice that was within another stays within it.
    let microseconds = |moment: Nanos| moment.saturating_sub(origin) / 1000;
    let slice = |name: &str, worker, start, end, args: Value| {
        let (start, end) = (microseconds(start), microseconds(end));
        json!({
            "ph": "X", "name": name, "pid": PROCESS, "tid": track(worker),
            "ts": start, "dur": end.saturating_sub(start), "args": args,
        })
    };

    let process =
        json!({"ph": "M", "name": "process_name", "pid": PROCESS, "args": {"name": region}});
    write!(out, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}")?;
    let mut add = |event: Value| write!(out, ",\n{event}");
    for worker in spans().map(|span| span.worker).collect::<BTreeSet<_>>() {
        let args = json!({"name": worker.map_or("heartbeat".into(), |it| it.to_string())});
        add(
            json!({"ph": "M", "name": "thread_name", "pid": PROCESS, "tid": track(worker), "args": args}),
        )?;
    }
    for Recorded { number, frame, slow } in frames.iter().map(Arc::as_ref) {
        let mut args = json!({"number": number, "turns_before": frame.turns});
        if let Some(slow) = slow {
            args["longest_phase"] = slow.phase.name().into();
            args["cause"] = slow.cause.as_ref().map_or("none".into(), ToString::to_string).into();
        }
        let name = if slow.is_some() { "slow frame" } else { "frame" };
        add(slice(name, None, frame.start, frame.start + frame.total, args))?;
        // Perfetto would put a slice of no length at the very end of its frame outside that frame.
        for span in frame.spans.iter().filter(|it| microseconds(it.start) < microseconds(it.end)) {
            let args = json!({"busy_us": span.busy as f64 / 1000.0});
            add(slice(span.phase.name(), span.worker, span.start, span.end, args))?;
        }
    }
    writeln!(out, "\n]}}")
}

fn track(worker: Option<Worker>) -> u32 {
    match worker {
        None => PROCESS,
        Some(Worker::Shared(index)) => 1000 + u32::from(index),
        Some(Worker::Physics(index)) => 100_000 + u32::from(index),
    }
}

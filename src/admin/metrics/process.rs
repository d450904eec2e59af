//! The process's own metrics, under the names that Prometheus's clients give them.

use super::Output;
use crate::profiler::process_status;
use prometheus_client::metrics::MetricType::{Counter, Gauge};
use std::{fmt, fs};

/// Linux's `USER_HZ`.
const TICKS_PER_SECOND: f64 = 100.0;

/// What the system does not tell is left out.
pub fn write(out: &mut Output) -> fmt::Result {
    let resident = process_status("VmRSS:").map(|kibibytes| kibibytes * 1024.0);
    let open = fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
    let most = rlimit::Resource::NOFILE.get_soft().ok().map(|limit| limit as f64);
    let metrics = [
        (Counter, "process_cpu_seconds", "User and system time.", cpu_seconds()),
        (Gauge, "process_resident_memory_bytes", "With mapped snapshots.", resident),
        (Gauge, "process_threads", "Threads of the system.", process_status("Threads:")),
        (Gauge, "process_open_fds", "Open files and sockets.", open),
        (Gauge, "process_max_fds", "The limit on open files and sockets.", most),
    ];
    metrics.into_iter().try_for_each(|(kind, name, help, value)| {
        value.map_or(Ok(()), |value| out.single(kind, name, help, value))
    })
}

fn cpu_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // Fields 14 and 15. The second is the command's name in brackets, which may hold anything.
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    times.map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_PER_SECOND)).sum()
}

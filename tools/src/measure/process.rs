//! A process's CPU time and memory, from Linux's `/proc`.

use anyhow::{Context, Result};
use std::fs;
use std::time::{Duration, Instant};

/// `USER_HZ` is 100, whatever the kernel's own tick.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Usage {
    at: Instant,
    /// User and system time of all its threads.
    cpu: Duration,
    pub resident_kib: u64,
}

impl Usage {
    pub fn of(pid: u32) -> Result<Self> {
        let read = |file| {
            let path = format!("/proc/{pid}/{file}");
            fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))
        };
        let usage = Self::parse(Instant::now(), &read("stat")?, &read("status")?);
        usage.with_context(|| format!("process {pid} is not running"))
    }

    fn parse(at: Instant, stat: &str, status: &str) -> Option<Self> {
        // The second field is the name in brackets, which may hold anything. Times are the 14th and 15th.
        let fields = stat.rsplit_once(')')?.1.split_whitespace();
        let ticks = fields.skip(11).take(2).map(|field| field.parse::<u32>().ok());
        let cpu = ticks.map(|ticks| Some(TICK * ticks?)).sum::<Option<_>>()?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(Self { at, cpu, resident_kib: resident.split_whitespace().next()?.parse().ok()? })
    }

    pub fn cores_since(&self, earlier: &Self) -> f64 {
        self.cpu.saturating_sub(earlier.cpu).div_duration_f64(self.at - earlier.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cores_are_user_and_system_time_over_wall_time() {
        let usage = |at, times: &str| {
            let stat = format!("12 (a) b) S 1 12 12 0 -1 4194560 900 0 3 0 {times} 77 88 20 0 9");
            Usage::parse(at, &stat, "VmHWM:\t 9000 kB\nVmRSS:\t    2048 kB\n").unwrap()
        };
        let start = Instant::now();
        let later = usage(start + Duration::from_secs(10), "300 100");
        assert_eq!(later.cores_since(&usage(start, "100 50")), 0.25);
        assert_eq!(later.resident_kib, 2048);
    }
}

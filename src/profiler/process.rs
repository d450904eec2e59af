//! What Linux tells of the whole process.

/// The number in a line of its status, such as `VmRSS:`, which is in KiB.
pub fn process_status(name: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let rest = status.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_whitespace().next()?.parse().ok()
}

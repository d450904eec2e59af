//! Looks for an OpenSimulator that is running from an installation.

use anyhow::{Result, bail};
use std::fs;
use std::path::Path;

/// What dotnet or mono is given.
const ASSEMBLIES: [&str; 3] = ["OpenSim.dll", "OpenSim.exe", "OpenSim32.exe"];
/// The launcher, as the first word of a command.
const NATIVE: (&str, usize) = ("OpenSim", 0);

/// It holds changes that it has not stored yet. It runs in `bin`, which is how it is known.
pub fn check_is_stopped(bin: &Path) -> Result<()> {
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        if fs::read_link(process.path().join("cwd")).is_ok_and(|folder| folder == bin) {
            let command = fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
            let names = command.split('\0').filter_map(|word| word.rsplit('/').next());
            if names
                .zip(0..)
                .any(|(name, place)| ASSEMBLIES.contains(&name) || (name, place) == NATIVE)
            {
                let id = process.file_name();
                bail!(
                    "OpenSimulator is running from it, as process {}. Give it the command \
                     `shutdown`, so that it stores everything, and try again",
                    id.display()
                );
            }
        }
    }
    Ok(())
}

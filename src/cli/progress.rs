//! Shows how much of a file has been read: a bar on a terminal, otherwise a line for each quarter.

use super::note;
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub struct Progress {
    file: File,
    bar: ProgressBar,
}

impl Progress {
    pub fn start(file: File, path: &Path) -> Result<Self> {
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "it is a folder");
        note(&format!("Reading {}", path.display()));
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
        let bar = ProgressBar::new(metadata.len()).with_style(style);
        Ok(Self { file, bar: bar.with_finish(ProgressFinish::AndClear) })
    }

    pub fn finish(self) {
        self.bar.finish();
    }

    /// `None` for a pipe, which has no length.
    fn quarters(&self) -> Option<u64> {
        (self.bar.position() * 4).checked_div(self.bar.length()?)
    }
}

impl Read for Progress {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let before = self.quarters();
        let count = self.file.read(buffer)?;
        self.bar.inc(count as u64);
        if let Some(quarters) = self.quarters().filter(|&now| Some(now) != before)
            && self.bar.is_hidden()
        {
            note(&format!("  {}%", quarters * 25));
        }
        Ok(count)
    }
}

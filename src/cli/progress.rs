//! Shows how far a job has come: a bar on a terminal, otherwise a line for each quarter.

use super::note;
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub struct Bar {
    bar: ProgressBar,
    quarters_shown: u64,
}

impl Bar {
    pub fn new(total: u64, template: &str) -> Result<Self> {
        let bar = ProgressBar::new(total).with_style(ProgressStyle::with_template(template)?);
        Ok(Self { bar: bar.with_finish(ProgressFinish::AndClear), quarters_shown: 0 })
    }

    /// The total may grow. It is 0 for a pipe, which has no length.
    pub fn set(&mut self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        let quarters = (done * 4).checked_div(total).unwrap_or(0);
        if quarters > self.quarters_shown && self.bar.is_hidden() {
            self.quarters_shown = quarters;
            note(&format!("  {}%", quarters * 25));
        }
    }

    pub fn finish(self) {
        self.bar.finish();
    }
}

/// A file that shows how much of it has been read.
pub struct Progress {
    file: File,
    read: u64,
    length: u64,
    bar: Bar,
}

impl Progress {
    pub fn start(file: File, path: &Path) -> Result<Self> {
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "it is a folder");
        note(&format!("Reading {}", path.display()));
        let bar = Bar::new(metadata.len(), "{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
        Ok(Self { file, read: 0, length: metadata.len(), bar })
    }

    pub fn finish(self) {
        self.bar.finish();
    }
}

impl Read for Progress {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.read += count as u64;
        self.bar.set(self.read, self.length);
        Ok(count)
    }
}

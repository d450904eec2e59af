//! What a move carried over, and what it did not.

use crate::host::opensim::Note;
use serde::Serialize;
use std::fmt::Display;

/// Past this many, warnings and skipped rows are only counted.
const MAX_LINES: usize = 100_000;

#[derive(Default, Serialize)]
pub struct Report {
    pub dry_run: bool,
    /// Accounts, inventories and assets stay with the grid.
    pub grid: bool,
    pub regions: Vec<MovedRegion>,
    pub carried: Vec<Count>,
    pub settings: Vec<Note>,
    pub ignored: Vec<Ignored>,
    /// What was carried over with a change, or needs a look.
    pub warnings: Lines,
    /// Each row that was too damaged to carry over.
    pub skipped: Lines,
}

#[derive(Serialize)]
pub struct MovedRegion {
    pub name: String,
    pub objects: usize,
    pub prims: usize,
    pub parcels: usize,
}

#[derive(Serialize)]
pub struct Count {
    pub what: &'static str,
    pub count: usize,
}

#[derive(Serialize)]
pub struct Ignored {
    pub table: String,
    pub rows: u64,
    pub reason: &'static str,
}

#[derive(Default, Serialize)]
pub struct Lines {
    pub count: usize,
    pub lines: Vec<String>,
}

impl Lines {
    pub fn add(&mut self, line: impl Display) {
        self.count += 1;
        if self.lines.len() < MAX_LINES {
            self.lines.push(line.to_string());
        }
    }
}

impl Report {
    pub(super) fn carry(&mut self, what: &'static str, count: usize) {
        if count > 0 {
            self.carried.push(Count { what, count });
        }
    }

    pub(super) fn ignore(&mut self, table: &str, rows: u64, reason: &'static str) {
        match self.ignored.iter_mut().rfind(|it| it.table == table && it.reason == reason) {
            Some(known) => known.rows += rows,
            None => self.ignored.push(Ignored { table: table.into(), rows, reason }),
        }
    }
}

//! `heartland script`: works on LSL files, with no world.

use super::{print, report};
use crate::script::{self, CompileError, MAX_SOURCE_BYTES};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile scripts, and show the first error in each
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print a JSON array, with an entry for each file
        #[arg(long)]
        json: bool,
    },
}

#[derive(Serialize)]
struct Verdict {
    file: String,
    error: Option<Problem>,
}

/// A file that cannot be read has no line or column.
#[derive(Serialize)]
struct Problem {
    line: Option<u32>,
    column: Option<u32>,
    message: String,
}

pub fn run(Command::Check { files, json }: Command) -> Result<()> {
    let verdict =
        |file: &PathBuf| Verdict { file: file.display().to_string(), error: check(file).err() };
    let verdicts: Vec<_> = files.iter().map(verdict).collect();
    if json {
        print(&serde_json::to_string_pretty(&verdicts)?)?;
    }
    let mut failed = 0;
    for Verdict { file, error } in &verdicts {
        let Some(Problem { line, column, message }) = error else { continue };
        failed += 1;
        if !json {
            let place = line.zip(*column).map(|(line, column)| format!(":{line}:{column}"));
            print(&format!("{file}{}: {message}", place.unwrap_or_default()))?;
        }
    }
    ensure!(failed == 0, "{failed} of {} did not compile", files.len());
    if !json {
        report(&format!("{0} of {0} compiled.", files.len()));
    }
    Ok(())
}

fn check(file: &Path) -> Result<(), Problem> {
    let source = read(file).map_err(|error| Problem {
        line: None,
        column: None,
        message: error.to_string(),
    })?;
    script::compile(&source).map(drop).map_err(|CompileError { line, column, message }| Problem {
        line: Some(line),
        column: Some(column),
        message,
    })
}

/// Reads only enough to be over the limit, even in UTF-16.
fn read(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(file)?.take(2 * MAX_SOURCE_BYTES as u64 + 4).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

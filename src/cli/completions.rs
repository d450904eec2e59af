//! `heartland completions`

use anyhow::{Context, Result};
use clap::CommandFactory;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "heartland", &mut script);
    io::stdout().write_all(&script).context("cannot write to standard output")
}

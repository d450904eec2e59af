//! The commands, a file for each.

mod backup;
mod check;
mod completions;
mod dashboard;
mod export;
mod import;
mod import_opensim;
mod jobs;
mod logging;
mod people;
mod profile;
mod progress;
mod region;
mod script;
mod serve;
mod snapshot;
mod tables;
mod top;
mod user;

use crate::host::data_folder::DataFolder;
use crate::host::jobs::imports;
use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use region_format::{RegionStore, Snapshot};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// A region server for OpenSimulator viewers and grids
#[derive(Parser)]
#[command(name = "heartland", version)]
struct Cli {
    /// The folder that holds the world; made on first use
    #[arg(long, global = true, value_name = "DIR", default_value = "./world")]
    data: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run every region
    Serve(serve::Args),
    /// Find what serve would refuse or warn of, without changing anything
    Check(check::Args),
    /// Show the running server's regions, live
    Top(top::Args),
    /// Print the address of the running server's dashboard, with its token
    Dashboard,
    /// Record where a running region's frames spend their time
    Profile(profile::Args),
    /// Manage accounts
    #[command(subcommand)]
    User(user::Command),
    #[command(flatten)]
    People(people::Command),
    /// Bring content into the world
    #[command(subcommand)]
    Import(Import),
    /// Write content to a file
    #[command(subcommand)]
    Export(export::Command),
    /// List, add, remove, stop and start regions
    #[command(subcommand)]
    Region(region::Command),
    /// Save the world now, or copy all of it
    #[command(subcommand)]
    Backup(backup::Command),
    /// Look after the stored copies of regions
    #[command(subcommand)]
    Snapshot(snapshot::Command),
    /// Work on LSL files
    #[command(subcommand)]
    Script(script::Command),
    /// Print a script that makes a shell complete these commands
    Completions(completions::Args),
}

#[derive(Subcommand)]
enum Import {
    /// Replace a region's content with an OpenSimulator archive's
    Oar(imports::Oar),
    /// Add an OpenSimulator inventory archive to a person's inventory
    Iar(imports::Iar),
    /// Replace a region's heights with a file's
    Terrain(imports::Terrain),
    /// Make a world of a whole OpenSimulator installation, which is left as it is
    Opensim(import_opensim::Args),
}

impl Command {
    /// It opens the data folder, and would make a world of a mistyped path with nothing to put in it.
    fn needs_world(&self) -> bool {
        use people::Command::{Ban, Bans, Unban};
        use region::Command::{List, Remove};
        match self {
            Self::User(command) => !matches!(command, user::Command::Add { .. }),
            Self::People(Ban(_) | Bans(_) | Unban(_))
            | Self::Region(List(_) | Remove { .. })
            | Self::Import(Import::Iar(_))
            | Self::Export(_)
            | Self::Backup(_)
            | Self::Snapshot(_) => true,
            _ => false,
        }
    }
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { data, command }: Cli) -> Result<()> {
    if command.needs_world() {
        DataFolder::at(&data).check_has_world()?;
    }
    match command {
        Command::Serve(args) => serve::run(args, &data),
        Command::Dashboard => dashboard::run(&data),
        Command::Check(args) => check::run(args, &data),
        Command::Top(args) => top::run(args, &data),
        Command::Profile(args) => profile::run(args, &data),
        Command::User(command) => user::run(command, &data),
        Command::People(command) => people::run(command, &data),
        Command::Import(Import::Oar(args)) => import::oar(args, &data),
        Command::Import(Import::Iar(args)) => import::iar(args, &data),
        Command::Import(Import::Terrain(args)) => import::terrain(args, &data),
        Command::Import(Import::Opensim(args)) => import_opensim::run(args, &data),
        Command::Export(command) => export::run(command, &data),
        Command::Region(command) => region::run(command, &data),
        Command::Backup(command) => backup::run(command, &data),
        Command::Script(command) => script::run(command),
        Command::Snapshot(command) => snapshot::run(command, &data),
        Command::Completions(args) => completions::run(args),
    }
}

/// The newest good state of a region, with a warning of any damage that was passed over.
fn recover(store: &RegionStore) -> Result<Option<Snapshot>> {
    let recovery = store.recover()?;
    recovery.warnings().for_each(|warning| note(&format!("warning: {warning}")));
    Ok(recovery.snapshot)
}

/// Writes a line to standard output, and fails where `println!` would panic.
fn print(text: &str) -> Result<()> {
    writeln!(io::stdout(), "{}", plain_lines(text)).context("cannot write to standard output")
}

/// Reports work that is done. It stays done, and a success, if nobody is left to read of it.
fn report(text: &str) {
    let _ = print(text);
}

/// Writes a line to standard error, if it is still open.
fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", plain_lines(text));
}

/// Names and paths come from anywhere, and none may act on the terminal.
fn plain_lines(text: &str) -> String {
    text.split('\n').map(tables::plain).collect::<Vec<_>>().join("\n")
}

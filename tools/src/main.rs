//! The `heartland-bots` command.

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, value_parser};
use heartland::services::{AvatarName, Password};
use heartland_bots::crowd::Crowd;
use heartland_bots::report::Thresholds;
use heartland_bots::town::Town;
use region_format::RegionSize;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

const PASSWORD_VARIABLE: &str = "HEARTLAND_BOTS_PASSWORD";
const MAX_PASSWORD_BYTES: u64 = 4096;
const MAX_BOTS: i64 = 10_000;
const MAX_PRIMS: i64 = 10_000_000;
/// Each bot's journal grows with the window.
const MAX_WINDOW_SECONDS: u64 = 600;
const MAX_SCENE_WAIT_SECONDS: u64 = 3600;
/// Besides the two sockets of each bot.
const SPARE_FILES: u64 = 64;

#[derive(Parser)]
#[command(version, about, args_override_self = true)]
enum Command {
    /// Log a crowd in, walk it about the region's centre, and report how the server copes
    ///
    /// The accounts' password is read from HEARTLAND_BOTS_PASSWORD, or else from standard input.
    Crowd(CrowdArgs),
    /// Write the benchmark town as an OAR
    Town {
        /// The archive to write
        out: PathBuf,
        #[command(flatten)]
        town: TownArgs,
    },
}

#[derive(Args)]
struct TownArgs {
    /// The side of the region
    #[arg(long, value_name = "METRES", default_value = "256", value_parser = region_size)]
    size: RegionSize,
    /// How many prims make the whole scene
    #[arg(long, value_name = "N", default_value_t = 15_000, value_parser = value_parser!(u32).range(..=MAX_PRIMS))]
    prims: u32,
    /// The same seed makes the same random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Args)]
struct CrowdArgs {
    /// The server's login address, as http://HOST:PORT/. No other host is contacted
    #[arg(long, value_name = "URI")]
    login_uri: String,
    /// How many bots
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_BOTS))]
    count: u32,
    /// The accounts, as given to `heartland user add --count`: "Load Bot0", "Load Bot1" and so on
    #[arg(long, default_value = "Load Bot")]
    name: AvatarName,
    /// The region to log in to
    #[arg(long, value_name = "NAME", default_value = "Heartland")]
    region: String,
    #[command(flatten)]
    town: TownArgs,
    /// How long to measure
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u64).range(1..=MAX_WINDOW_SECONDS))]
    seconds: u64,
    /// How long after the last login to wait for all to have the whole scene
    #[arg(long, value_name = "N", default_value_t = 180, value_parser = value_parser!(u64).range(..=MAX_SCENE_WAIT_SECONDS))]
    scene_wait_seconds: u64,
    /// Report this process's CPU and memory (Linux only)
    #[arg(long, value_name = "PID")]
    server_pid: Option<u32>,
    /// Also write the report to this file, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    thresholds: Thresholds,
}

fn main() -> Result<ExitCode> {
    match Command::parse() {
        Command::Crowd(args) => run_crowd(args),
        Command::Town { out, town: TownArgs { size, prims, seed } } => {
            let written = Town { size, prims: prims as usize, seed }.write_oar(create(&out)?);
            written.with_context(|| format!("cannot write {}", out.display()))?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn run_crowd(args: CrowdArgs) -> Result<ExitCode> {
    let files = 2 * u64::from(args.count) + SPARE_FILES;
    let limit = rlimit::increase_nofile_limit(files)?;
    ensure!(limit >= files, "{} bots need {files} open files; the limit is {limit}", args.count);
    let crowd = Crowd {
        login_uri: args.login_uri,
        name: args.name,
        password: read_password()?,
        count: args.count as usize,
        region: args.region,
        size: args.town.size,
        prims: args.town.prims as usize,
        seed: args.town.seed,
        scene_wait: Duration::from_secs(args.scene_wait_seconds),
        window: Duration::from_secs(args.seconds),
        server_pid: args.server_pid,
    };
    // Before the run, so that a wrong path does not cost one.
    let json = args.json.as_deref().map(create).transpose()?;
    let mut report = crowd.run()?;
    report.hold_to(args.thresholds);
    write!(io::stdout(), "{report}")?;
    if let Some(mut file) = json {
        let written = writeln!(file, "{}", serde_json::to_string_pretty(&report)?);
        written.and_then(|()| file.flush()).context("cannot write the JSON report")?;
    }
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn create(path: &Path) -> Result<BufWriter<File>> {
    File::create(path)
        .map(BufWriter::new)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn region_size(metres: &str) -> Result<RegionSize> {
    Ok(metres.parse::<u32>()?.try_into()?)
}

fn read_password() -> Result<Password> {
    let advice = || format!("give the password in {PASSWORD_VARIABLE} or pipe it in, as UTF-8");
    let text = std::env::var(PASSWORD_VARIABLE).or_else(|_| {
        ensure!(!io::stdin().is_terminal(), advice());
        io::read_to_string(io::stdin().take(MAX_PASSWORD_BYTES)).with_context(advice)
    })?;
    Password::new(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']))
        .with_context(advice)
}

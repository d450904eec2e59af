//! The `heartland-bots` command.

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, value_parser};
use heartland::services::{AvatarName, Password};
use heartland_bots::report::{self, Report};
use heartland_bots::run::Run;
use heartland_bots::scenario::{MAX_PRIMS, MAX_SECONDS, Scenario, Whole};
use heartland_bots::town::Town;
use heartland_bots::world;
use region_format::RegionSize;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const PASSWORD_VARIABLE: &str = "HEARTLAND_BOTS_PASSWORD";
const MAX_PASSWORD_BYTES: u64 = 4096;
/// Besides the two sockets that each bot needs at the least.
const SPARE_FILES: u64 = 64;
/// The status of a command that could not do its work. That of a run that did not pass is 1.
const TROUBLE: u8 = 2;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Parser)]
#[command(version, about, args_override_self = true)]
enum Command {
    /// Take bots through a scenario, and report how the server copes
    ///
    /// The accounts' password is read from HEARTLAND_BOTS_PASSWORD, or else from standard input.
    Run(RunArgs),
    /// Put two JSON reports side by side
    Compare { first: PathBuf, second: PathBuf },
    /// Plot cost against the number of avatars, with a line for each server
    Plot {
        /// JSON reports
        #[arg(required = true)]
        reports: Vec<PathBuf>,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        svg: PathBuf,
    },
    /// Write a scenario's region file and towns, and print how many accounts it needs
    World {
        scenario: PathBuf,
        /// Where Regions/Regions.ini and towns/NAME.oar go
        folder: PathBuf,
        /// Give the regions UDP ports from this one up, instead of any that are free
        #[arg(long, value_name = "PORT")]
        first_port: Option<u16>,
    },
    /// Write the benchmark town as an OAR
    Town {
        /// The archive to write
        out: PathBuf,
        /// The side of the region
        #[arg(long, value_name = "METRES", default_value = "256", value_parser = region_size)]
        size: RegionSize,
        /// How many prims it has
        #[arg(long, value_name = "N", default_value_t = 15_000)]
        #[arg(value_parser = value_parser!(u32).range(..=i64::from(MAX_PRIMS)))]
        prims: u32,
        /// The same seed makes the same town
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
}

#[derive(Args)]
struct RunArgs {
    /// A TOML file, such as those in perf/
    scenario: PathBuf,
    /// The server's login address, as http://HOST:PORT/
    #[arg(long, value_name = "URI")]
    login_uri: String,
    /// Another host of yours that has regions. No host is contacted unless it is named
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// The accounts, as given to `heartland user add --count`: "Load Bot0", "Load Bot1" and so on
    #[arg(long, default_value = "Load Bot")]
    name: AvatarName,
    /// Shrink the scenario's groups to about so many bots in all
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    bots: Option<u32>,
    /// Measure for this long instead
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_SECONDS)))]
    seconds: Option<u32>,
    /// Report this process's CPU and memory (Linux only)
    #[arg(long, value_name = "PID")]
    server_pid: Option<u32>,
    /// Report frame times and leftovers from this address: Heartland's /status
    #[arg(long, value_name = "URI")]
    status_uri: Option<String>,
    /// Report that the server took so long to start
    #[arg(long, value_name = "SECONDS")]
    server_ready_seconds: Option<f64>,
    /// Also write the report to this file, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the report to this file, as a page with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn main() -> ExitCode {
    execute(Command::parse()).unwrap_or_else(|error| {
        writeln!(io::stderr(), "error: {error:#}").ok();
        ExitCode::from(TROUBLE)
    })
}

fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(args) => return run(args),
        Command::Compare { first, second } => {
            let [a, b] = [&first, &second].map(|path| path.display().to_string());
            let text =
                report::compare([(&a, &Report::load(&first)?), (&b, &Report::load(&second)?)]);
            write!(io::stdout(), "{text}")?;
        }
        Command::Plot { reports, svg } => {
            let reports = reports.iter().map(|path| Report::load(path));
            write(&svg, &report::plot_cost(&reports.collect::<Result<Vec<_>>>()?)?)?;
        }
        Command::World { scenario, folder, first_port } => {
            let scenario = Scenario::load(&scenario)?;
            world::write(&scenario, &folder, first_port)?;
            writeln!(io::stdout(), "{}", scenario.bots())?;
        }
        Command::Town { out, size, prims, seed } => {
            Town { size, prims: prims as usize, endless_scripts: 0, seed }.save(&out)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn run(args: RunArgs) -> Result<ExitCode> {
    let mut scenario = Scenario::load(&args.scenario)?;
    args.bots.into_iter().for_each(|bots| scenario.shrink_to(bots));
    scenario.duration_seconds = args.seconds.map_or(scenario.duration_seconds, Whole);
    let (bots, limit) = (scenario.bots(), rlimit::increase_nofile_limit(u64::MAX)?);
    let files = 2 * bots as u64 + SPARE_FILES;
    ensure!(limit >= files, "{bots} bots need {files} open files; the limit is {limit}");
    let run = Run {
        scenario,
        login_uri: args.login_uri,
        other_hosts: args.allow_host,
        name: args.name,
        password: read_password()?,
        server_pid: args.server_pid,
        status_uri: args.status_uri,
        ready_seconds: args.server_ready_seconds,
    };
    // Before the run, so that a wrong path does not cost one. An earlier report stays till then.
    for path in args.json.iter().chain(&args.html) {
        let file = File::options().create(true).append(true).open(path);
        file.with_context(|| format!("cannot write {}", path.display()))?;
    }
    // The first signal has the bots log out, and a second does not wait for that.
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(TROUBLE.into());
        }
    })?;

    let report = run.run(&INTERRUPTED)?;
    let shown = write!(io::stdout(), "{report}");
    if let Some(path) = &args.json {
        write(path, &(serde_json::to_string_pretty(&report)? + "\n"))?;
    }
    if let Some(path) = &args.html {
        write(path, &report.to_html()?)?;
    }
    shown?;
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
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

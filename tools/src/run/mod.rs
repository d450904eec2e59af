//! One run of a scenario: bots log in, get the whole scene and act, while a window is measured.

mod board;
mod logins;
mod member;
mod monitor;
mod status;
mod summary;
mod wire;
mod worker;

use crate::behaviour::{LONGEST_LEG, Pilot};
use crate::client::{Grid, Land};
use crate::measure::{Diary, Usage};
use crate::report::Report;
use crate::scenario::{CELL_METRES, Region, Scenario};
use anyhow::{Context, Result};
use board::{Board, Lifeline, Phase};
use heartland::services::{AvatarName, Password};
use logins::{Bot, Logins};
use monitor::{Monitor, Reading};
use region_format::RegionHandle;
use status::Status;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};
use summary::Observed;
use worker::Worker;

const BOTS_PER_THREAD: usize = 500;
/// Time for every bot to take its next turn at updating, and so to learn of a new phase.
const MARGIN: Duration = Duration::from_millis(500);
/// A status tells of the last 30 s.
const STATUS_PERIOD: Duration = Duration::from_secs(24);
/// How long a server has to forget those who have left.
const MAX_CLEANUP_SECONDS: usize = 30;

pub struct Run {
    pub scenario: Scenario,
    pub login_uri: String,
    /// Where regions and capabilities may be, besides the host of `login_uri`.
    pub other_hosts: Vec<String>,
    /// The bots' last names are this one's with a number from 0 added.
    pub name: AvatarName,
    pub password: Password,
    pub server_pid: Option<u32>,
    pub status_uri: Option<String>,
    /// How long the server took to start.
    pub ready_seconds: Option<f64>,
}

/// The measured time.
struct Window {
    readings: Range<Reading>,
    longest_pass: Duration,
    statuses: Vec<Status>,
}

impl Run {
    /// Tells its progress on standard error, and ends early once `interrupted` is set. A failure of
    /// the first login is an error, and any later failure is in the report.
    pub fn run(&self, interrupted: &AtomicBool) -> Result<Report> {
        let (scenario, ramp) = (&self.scenario, self.scenario.ramp);
        self.server_pid.map(Usage::of).transpose().context("cannot watch the server")?;
        self.status_uri.as_deref().map(Status::fetch).transpose()?;
        let grid = Grid::new(&self.login_uri, &self.other_hosts)?;
        let board = Board::new(scenario.bots());
        let destinations: Vec<_> = scenario.each_region().filter_map(|it| land_of(&it)).collect();
        let bots = self.bots(&destinations)?;
        let threads = board.count.div_ceil(BOTS_PER_THREAD).clamp(1, cores());
        let workers = (0..threads).map(|_| Worker::new(scenario, &board));
        let (workers, doors): (Vec<_>, Vec<_>) = workers.collect::<Result<_, _>>()?;
        let logins = Logins::new(&grid, &self.password, &board, doors);

        let mut monitor = Monitor::new(&board, self.server_pid, interrupted);
        let idle = (ramp.idle_seconds.0 > 0).then(|| {
            let before = monitor.read();
            monitor.wait("idle", ramp.idle_seconds.seconds(), || false);
            before..monitor.read()
        });
        self.begin_ramp(&logins, bots)?;
        let (window, diaries) = thread::scope(|scope| {
            let (logins, _lifeline) = (&logins, Lifeline(&board));
            let workers = workers.into_iter().map(|one| scope.spawn(move || one.run(logins)));
            let workers: Vec<_> = workers.collect();
            let ushers: Vec<_> =
                (0..logins::THREADS).map(|_| scope.spawn(|| logins.run())).collect();
            monitor.wait("logging in", Duration::MAX, || board.all(&board.tried));
            let limit = ramp.scene_wait_seconds.seconds();
            monitor.wait("loading the scene", limit, || board.all(&board.settled));
            let window = self.measure(&board, &mut monitor);
            board.phase.store(Phase::Leaving);
            monitor.watch("logging out", Duration::MAX, || board.is_over());

            let mut diaries: Vec<_> = ushers.into_iter().flat_map(join).collect();
            for worker in workers {
                diaries.extend(join(worker).context("the bots' event loop failed")?);
            }
            anyhow::Ok((window, diaries))
        })?;
        let observed = Observed {
            idle,
            window,
            diaries,
            threads,
            leftovers: self.wait_for_cleanup(&mut monitor),
            began: monitor.began,
            timeline: std::mem::take(&mut monitor.timeline),
            interrupted: interrupted.load(Relaxed),
        };
        drop(monitor);
        Ok(observed.into_report(self))
    }

    fn bots<'a>(&'a self, destinations: &'a [Land]) -> Result<Vec<Bot<'a>>> {
        let bot = |(number, (group, region))| {
            let name =
                AvatarName::new(self.name.first(), &format!("{}{number}", self.name.last()))?;
            let pilot = Pilot::new(group, destinations, seed_of(&self.scenario, number));
            Ok(Bot { number, name, region, pilot, told: <_>::default() })
        };
        self.scenario.each_bot().enumerate().map(bot).collect()
    }

    /// Logs the first bot in at once, so that a wrong address or password is tried only once.
    fn begin_ramp<'a>(&self, logins: &Logins<'a>, bots: Vec<Bot<'a>>) -> Result<()> {
        let period = Duration::from_secs(1) / self.scenario.ramp.logins_per_second.0;
        let (mut bots, mut diary, start) = (bots.into_iter(), Diary::default(), Instant::now());
        let mut first = bots.next().context("a run needs at least one bot")?;
        let session = logins.log_in(&mut first, &mut diary);
        let failed = || format!("cannot log {} in to {:?}", first.name, first.region.name);
        let session = session.with_context(failed)?;
        logins.hand_over((first, diary, session));
        // A slow first login is not made up for by a burst.
        let start = start + start.elapsed().saturating_sub(period);
        for bot in bots {
            logins.schedule(start + period * bot.number as u32, bot, Diary::default());
        }
        Ok(())
    }

    fn measure(&self, board: &Board, monitor: &mut Monitor) -> Window {
        board.phase.store(Phase::Recording);
        monitor.wait("about to measure", MARGIN, || false);

        board.longest_pass_micros.store(0, Relaxed);
        let (start, mut statuses) = (monitor.read(), Vec::new());
        let end = start.at + self.scenario.duration_seconds.seconds();
        let goal = self.scenario.until_crossings;
        let has_crossed = || goal.is_some_and(|goal| board.crossings.load(Relaxed) >= goal.get());
        while !monitor.wait("measuring", STATUS_PERIOD.min(end - Instant::now()), has_crossed)
            && Instant::now() < end
        {
            statuses.extend(self.status());
        }
        let readings = start..monitor.read();
        let longest_pass = Duration::from_micros(board.longest_pass_micros.load(Relaxed));
        statuses.extend(self.status());
        // The window's last turns have as long to arrive as any other, under the same load.
        board.phase.store(Phase::Following);
        monitor.wait("following the last turns", LONGEST_LEG + MARGIN, || false);
        Window { readings, longest_pass, statuses }
    }

    fn status(&self) -> Option<Status> {
        Status::fetch(self.status_uri.as_deref()?).ok()
    }

    fn wait_for_cleanup(&self, monitor: &mut Monitor) -> Option<Status> {
        for _ in 0..MAX_CLEANUP_SECONDS {
            let status = self.status()?;
            if status.is_empty() {
                return Some(status);
            }
            monitor.watch("waiting for the server to clean up", Duration::from_secs(1), || false);
        }
        self.status()
    }
}

fn land_of(region: &Region) -> Option<Land> {
    let [x, y] = region.location?.map(|cells| cells * CELL_METRES);
    Some(Land::new(RegionHandle::from_metres(x, y), [region.size.metres(); 2]))
}

fn seed_of(scenario: &Scenario, bot: usize) -> u64 {
    scenario.seed.rotate_left(32) ^ bot as u64
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

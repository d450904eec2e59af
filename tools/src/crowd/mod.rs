//! The crowd workload: bots log in, get the whole scene and walk, while a window is measured.

mod board;
mod ramp;
mod worker;

use crate::behaviour::LONGEST_LEG;
use crate::client::Grid;
use crate::measure::Usage;
use crate::report::{Report, Window};
use anyhow::{Context, Result};
use board::{Board, Phase};
use heartland::services::{AvatarName, Password};
use ramp::Ramp;
use region_format::RegionSize;
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};
use worker::Worker;

const BOTS_PER_THREAD: usize = 500;
/// Time for every bot to take its next turn at updating, and so to learn of a new phase.
const MARGIN: Duration = Duration::from_millis(500);

pub struct Crowd {
    pub login_uri: String,
    /// The bots' last names are this one's with a number from 0 added.
    pub name: AvatarName,
    pub password: Password,
    pub count: usize,
    pub region: String,
    pub size: RegionSize,
    /// How many prims make the whole scene.
    pub prims: usize,
    pub seed: u64,
    /// How long after the last login to wait for the whole scene before measuring regardless.
    pub scene_wait: Duration,
    pub window: Duration,
    pub server_pid: Option<u32>,
}

impl Crowd {
    /// Tells its progress on standard error. A failure of the first login is an error, and any
    /// later failure is in the report.
    pub fn run(&self) -> Result<Report> {
        self.server_pid.map(Usage::of).transpose().context("cannot watch the server")?;
        let (grid, board) = (Grid::new(&self.login_uri)?, Board::new(self.count));
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let threads = self.count.div_ceil(BOTS_PER_THREAD).clamp(1, cores);
        let workers = (0..threads).map(|_| Worker::new(&board)).collect::<Result<Vec<_>, _>>()?;
        let (workers, doors): (Vec<_>, Vec<_>) = workers.into_iter().unzip();
        let ramp = Ramp::begin(self, &grid, &board, doors)?;

        thread::scope(|scope| {
            let workers: Vec<_> =
                workers.into_iter().map(|one| scope.spawn(|| one.run())).collect();
            let logins: Vec<_> = (0..ramp::THREADS).map(|_| scope.spawn(|| ramp.run())).collect();
            board.wait("logging in", Duration::MAX, || logins.iter().all(|one| one.is_finished()));
            board.wait("loading the scene", self.scene_wait, || board.all_have_settled());
            let window = self.measure(&board);
            board.enter(Phase::Leaving);

            let mut outcomes: Vec<_> = logins.into_iter().flat_map(join).collect();
            for worker in workers {
                outcomes.extend(join(worker).context("the bots' event loop failed")?);
            }
            Ok(Report::new(outcomes, &window))
        })
    }

    fn measure(&self, board: &Board) -> Window {
        let pause = |doing, time| board.wait(doing, time, || board.all_have_failed());
        let server = || self.server_pid.and_then(|pid| Usage::of(pid).ok());
        let bots = || Usage::of(std::process::id()).ok();
        board.enter(Phase::Recording);
        pause("about to measure", MARGIN);

        let (start, server_before, bots_before) = (Instant::now(), server(), bots());
        for counter in [&board.bytes_received, &board.bytes_sent, &board.longest_pass_micros] {
            counter.store(0, Relaxed);
        }
        pause("measuring", self.window);
        let window = Window {
            span: start..Instant::now(),
            server: server_before.zip(server()),
            bots: bots_before.zip(bots()),
            bytes_received: board.bytes_received.load(Relaxed),
            bytes_sent: board.bytes_sent.load(Relaxed),
            longest_pass: Duration::from_micros(board.longest_pass_micros.load(Relaxed)),
        };
        // The window's last turns have as long to arrive as any other, under the same load.
        pause("following the last turns", LONGEST_LEG + MARGIN);
        window
    }
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

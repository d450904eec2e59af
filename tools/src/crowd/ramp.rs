//! Logs the bots in at a steady rate, on blocking threads, and hands them to the workers.

use super::{Board, Crowd};
use crate::Random;
use crate::behaviour::Walker;
use crate::client::{Bot, Failure, Grid, Outcome};
use anyhow::{Context, Result};
use crossbeam::channel::Sender;
use glam::Vec2;
use heartland::services::AvatarName;
use rand::SeedableRng;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

const LOGIN_PERIOD: Duration = Duration::from_millis(200);
/// Enough to keep the rate while a login takes up to three seconds.
pub const THREADS: usize = 16;
/// A short drop to the town's plaza.
const START_HEIGHT_METRES: f32 = 26.5;

pub struct Ramp<'a> {
    crowd: &'a Crowd,
    grid: &'a Grid,
    board: &'a Board,
    workers: Vec<Sender<Bot>>,
    names: Vec<AvatarName>,
    next: AtomicUsize,
    start: Instant,
}

impl<'a> Ramp<'a> {
    /// Logs the first bot in, so that a wrong address or password is tried only once.
    pub fn begin(
        crowd: &'a Crowd,
        grid: &'a Grid,
        board: &'a Board,
        workers: Vec<Sender<Bot>>,
    ) -> Result<Self> {
        let numbered =
            |n| AvatarName::new(crowd.name.first(), &format!("{}{n}", crowd.name.last()));
        let names = (0..crowd.count).map(numbered).collect::<Result<_, _>>()?;
        let (next, start) = (AtomicUsize::new(1), Instant::now());
        let mut ramp = Self { crowd, grid, board, workers, names, next, start };
        let first = ramp.names.first().context("a crowd needs at least one bot")?;
        ramp.log_in(0).with_context(|| format!("cannot log {first} in to {:?}", crowd.region))?;
        // A slow first login is not made up for by a burst.
        ramp.start += start.elapsed().saturating_sub(LOGIN_PERIOD);
        Ok(ramp)
    }

    /// Takes logins as they fall due until none is left, and returns those that failed.
    pub fn run(&self) -> Vec<Outcome> {
        let mut failed = Vec::new();
        loop {
            let index = self.next.fetch_add(1, Relaxed);
            if index >= self.names.len() {
                return failed;
            }
            std::thread::sleep(self.start + LOGIN_PERIOD * index as u32 - Instant::now());
            if let Err(failure) = self.log_in(index) {
                self.board.note_failure(false);
                failed.push(Outcome { failure: Some(failure), ..Outcome::default() });
            }
        }
    }

    fn log_in(&self, index: usize) -> Result<(), Failure> {
        let Crowd { password, region, size, prims, seed, .. } = self.crowd;
        let random = Random::seed_from_u64(seed.rotate_left(32) ^ index as u64);
        let mut walker = Walker::new(Vec2::splat(size.metres() as f32 / 2.0), random);
        let position = walker.choose_start().extend(START_HEIGHT_METRES);
        let session = self.grid.log_in(&self.names[index], password, region, position)?;
        self.board.logged_in.fetch_add(1, Relaxed);
        // A worker that has stopped gives its own error.
        let worker = &self.workers[index % self.workers.len()];
        worker.send(Bot::new(Instant::now(), session, walker, *prims)).ok();
        Ok(())
    }
}

//! Logs bots in as they fall due, on blocking threads, and hands them to the workers.

use super::{Board, Phase};
use crate::behaviour::Pilot;
use crate::client::{Failure, Grid, Session};
use crate::measure::Diary;
use crate::scenario::Region;
use crossbeam::channel::{Receiver, Sender, bounded};
use heartland::services::{AvatarName, Password};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Enough for five logins a second while each takes up to three seconds.
pub const THREADS: usize = 16;
const CHECK_PERIOD: Duration = Duration::from_millis(250);

/// What lasts from one of a bot's sessions to the next, but for its diary.
pub struct Bot<'a> {
    pub number: usize,
    pub name: AvatarName,
    pub region: Region,
    pub pilot: Pilot<'a>,
    pub told: Told,
}

/// What the board knows of a bot's diary.
#[derive(Default)]
pub struct Told {
    is_ready: bool,
    failures: usize,
    crossings: usize,
}

impl Told {
    pub fn catch_up(&mut self, diary: &Diary, board: &Board) {
        if !self.is_ready && diary.whole_scene.is_some() {
            self.is_ready = true;
            board.ready.fetch_add(1, Relaxed);
            board.settled.fetch_add(1, Relaxed);
        }
        for (told, now, total) in [
            (&mut self.failures, diary.failures, &board.failures),
            (&mut self.crossings, diary.crossings, &board.crossings),
        ] {
            if now > *told {
                total.fetch_add(now - std::mem::replace(told, now), Relaxed);
            }
        }
    }

    /// For a bot that will not log in again.
    pub fn end(mut self, diary: Diary, board: &Board) -> Diary {
        self.catch_up(&diary, board);
        board.settled.fetch_add(usize::from(!self.is_ready), Relaxed);
        board.ended.fetch_add(1, Relaxed);
        diary
    }
}

pub type Arrival<'a> = (Bot<'a>, Diary, Session);
type Due<'a> = (Instant, Bot<'a>, Diary);

pub struct Logins<'a> {
    grid: &'a Grid,
    password: &'a Password,
    board: &'a Board,
    workers: Vec<Sender<Arrival<'a>>>,
    queue: (Sender<Due<'a>>, Receiver<Due<'a>>),
}

impl<'a> Logins<'a> {
    pub fn new(
        grid: &'a Grid,
        password: &'a Password,
        board: &'a Board,
        workers: Vec<Sender<Arrival<'a>>>,
    ) -> Self {
        Self { grid, password, board, workers, queue: bounded(board.count) }
    }

    /// Bots must be given in the order of their times.
    pub fn schedule(&self, due: Instant, bot: Bot<'a>, diary: Diary) {
        self.queue.0.send((due, bot, diary)).expect("the other end is held here too");
    }

    /// Returns when the run is over, with the diaries of the bots that ended here.
    pub fn run(&self) -> Vec<Diary> {
        let (board, mut ended) = (self.board, Vec::new());
        let is_wanted = || board.phase.load() != Phase::Leaving;
        while !board.is_over() {
            let Ok((due, mut bot, mut diary)) = self.queue.1.recv_timeout(CHECK_PERIOD) else {
                continue;
            };
            while Instant::now() < due && is_wanted() {
                std::thread::sleep(CHECK_PERIOD.min(due - Instant::now()));
            }
            match is_wanted().then(|| self.log_in(&mut bot, &mut diary)) {
                Some(Ok(session)) => self.hand_over((bot, diary, session)),
                failed => {
                    failed.into_iter().filter_map(Result::err).for_each(|it| diary.fail(&it));
                    ended.push(bot.told.end(diary, board));
                }
            }
        }
        ended
    }

    pub fn log_in(&self, bot: &mut Bot, diary: &mut Diary) -> Result<Session, Failure> {
        let (is_first, position) = (diary.requested.is_none(), bot.pilot.choose_start(&bot.region));
        diary.requested.get_or_insert_with(Instant::now);
        let session = self.grid.log_in(&bot.name, self.password, &bot.region.name, position);
        self.board.tried.fetch_add(usize::from(is_first), Relaxed);
        session
    }

    pub fn hand_over(&self, arrival: Arrival<'a>) {
        // A worker that has stopped gives its own error.
        self.workers[arrival.0.number % self.workers.len()].send(arrival).ok();
    }
}

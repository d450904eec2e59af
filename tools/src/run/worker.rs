//! One thread's event loop, which carries the sockets of many bots.

use super::board::Lifeline;
use super::logins::{Arrival, Logins};
use super::member::{Buffers, Member};
use super::wire::Wire;
use super::{Board, Phase};
use crate::client::{Failure, UPDATE_PERIOD, Viewer};
use crate::measure::Diary;
use crate::scenario::Scenario;
use crossbeam::channel::{Receiver, Sender, bounded};
use heartland::protocol::packet::MAX_DATAGRAM;
use mio::{Events, Poll, Registry, Token};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, ErrorKind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Waking for each datagram would take the cores from the server. A datagram is timed when it is
/// read, so this wait is part of the lag that is reported.
const TICK: Duration = Duration::from_millis(4);
/// A pass as long as this shows in the times that are measured.
pub const LATE: Duration = Duration::from_millis(25);
/// Steps of this fraction of a period never bunch: it is the golden ratio's.
const STAGGER: f64 = 0.618_034;
const AWAY: Duration = Duration::from_secs(3);

pub struct Worker<'a> {
    scenario: &'a Scenario,
    board: &'a Board,
    poll: Poll,
    arrivals: Receiver<Arrival<'a>>,
    /// By the bot's number `n`, which has the tokens `2n` for UDP and `2n + 1` for HTTP.
    members: Vec<Option<Box<Member<'a>>>>,
    /// One entry for each member. That of one who has left falls due long before it is back.
    updates: BinaryHeap<Reverse<(Instant, usize)>>,
    epoch: Instant,
    ended: Vec<Diary>,
    buffers: Buffers,
}

impl<'a> Worker<'a> {
    pub fn new(
        scenario: &'a Scenario,
        board: &'a Board,
    ) -> io::Result<(Self, Sender<Arrival<'a>>)> {
        let (door, arrivals) = bounded(board.count);
        let worker = Self {
            scenario,
            board,
            poll: Poll::new()?,
            arrivals,
            members: (0..board.count).map(|_| None).collect(),
            updates: BinaryHeap::new(),
            epoch: Instant::now(),
            ended: Vec::new(),
            buffers: Buffers { datagram: vec![0; MAX_DATAGRAM], expanded: Vec::new() },
        };
        Ok((worker, door))
    }

    /// Returns when the run is over, with the diaries of the bots that ended here.
    pub fn run(mut self, logins: &Logins<'a>) -> io::Result<Vec<Diary>> {
        let (board, _lifeline) = (self.board, Lifeline(self.board));
        let mut events = Events::with_capacity(4 * board.count);
        let mut started = Instant::now();
        while !board.is_over() {
            while let Ok(arrival) = self.arrivals.try_recv() {
                self.admit(arrival);
            }
            match self.poll.poll(&mut events, Some(Duration::ZERO)) {
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
            for Token(token) in events.iter().map(|event| event.token()) {
                self.serve(token / 2, logins, |member, buffers, registry| match token % 2 {
                    0 => member.read_datagrams(buffers),
                    _ => member.read_replies(registry),
                });
            }
            if self.scenario.network.delay_ms.0 > 0 {
                for number in 0..board.count {
                    self.serve(number, logins, |member, buffers, _| {
                        member.release_delayed(buffers)
                    });
                }
            }
            self.update_those_due(logins);

            let busy = started.elapsed();
            std::thread::sleep(TICK.saturating_sub(busy));
            let pass = std::mem::replace(&mut started, Instant::now()).elapsed();
            board.busy_micros.fetch_add(busy.as_micros() as u64, Relaxed);
            board.late_micros.fetch_add(pass.saturating_sub(LATE).as_micros() as u64, Relaxed);
            board.longest_pass_micros.fetch_max(pass.as_micros() as u64, Relaxed);
        }
        Ok(self.ended)
    }

    fn admit(&mut self, (bot, mut diary, session): Arrival<'a>) {
        let (number, now, group) = (bot.number, Instant::now(), bot.pilot.group);
        let seed = super::seed_of(self.scenario, number).rotate_left(16) ^ diary.logouts as u64;
        let wire = Wire::open(self.scenario.network, seed, self.poll.registry(), Token(2 * number));
        let Ok(wire) = wire.map_err(|error| diary.fail(&Failure::from(error))) else {
            return self.ended.push(bot.told.end(diary, self.board));
        };
        let prims = group.scene_prims.map_or(bot.region.prims, |prims| prims.get());
        let viewer = Viewer::new(now, session, diary, group.draw_distance.0, prims);
        let (connections, token) = (Vec::new(), Token(2 * number + 1));
        self.members[number] = Some(Box::new(Member { bot, viewer, wire, connections, token }));
        self.board.online.fetch_add(1, Relaxed);
        self.updates.push(Reverse((now, number)));
    }

    fn serve(
        &mut self,
        number: usize,
        logins: &Logins<'a>,
        work: impl FnOnce(&mut Member<'a>, &mut Buffers, &Registry) -> Result<(), Failure>,
    ) {
        let Some(member) = &mut self.members[number] else { return };
        let failure = work(member, &mut self.buffers, self.poll.registry()).err();
        if failure.is_some() {
            self.remove(number, failure, logins);
        }
    }

    fn update_those_due(&mut self, logins: &Logins<'a>) {
        let (now, board) = (Instant::now(), self.board);
        while let Some(&Reverse((due, number))) = self.updates.peek()
            && due <= now
        {
            self.updates.pop();
            self.serve(number, logins, |member, _, registry| member.update(board, registry));
            match &self.members[number] {
                Some(member) if member.viewer.is_gone() => self.remove(number, None, logins),
                Some(_) => self.updates.push(Reverse((self.next_update(number, now), number))),
                None => {}
            }
        }
    }

    /// Logins are a whole number of periods apart, but real viewers do not send in step.
    fn next_update(&self, number: usize, now: Instant) -> Instant {
        let first = self.epoch + UPDATE_PERIOD.mul_f64((number as f64 * STAGGER).fract());
        first + UPDATE_PERIOD * ((now - first).div_duration_f64(UPDATE_PERIOD) as u32 + 1)
    }

    fn remove(&mut self, number: usize, failure: Option<Failure>, logins: &Logins<'a>) {
        let Some(member) = self.members[number].take() else { return };
        let (Member { bot, viewer, .. }, now) = (*member, Instant::now());
        self.board.online.fetch_sub(1, Relaxed);
        // A server may drop whatever it likes of a viewer that has asked to leave.
        let failure = failure.filter(|_| !viewer.is_leaving());
        let mut diary = viewer.into_diary(now);
        failure.iter().for_each(|failure| diary.fail(failure));
        if failure.is_none() && self.board.phase.load() < Phase::Following {
            logins.schedule(now + AWAY, bot, diary);
        } else {
            self.ended.push(bot.told.end(diary, self.board));
        }
    }
}

//! One thread's event loop, which carries the sockets of many bots.

use super::{Board, Phase};
use crate::client::{Bot, EventQueue, Failure, Outcome, UPDATE_PERIOD};
use crossbeam::channel::{Receiver, Sender, bounded};
use heartland::net::Transmit;
use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Registry, Token};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Waking for each datagram would take the cores from the server. A datagram is timed when it is
/// read, so this wait is part of the lag that is reported.
const TICK: Duration = Duration::from_millis(4);
const MAX_DATAGRAM_BYTES: usize = 8192;
/// Steps of this fraction of a period never bunch: it is the golden ratio's.
const STAGGER: f64 = 0.618_034;

pub struct Worker<'a> {
    board: &'a Board,
    poll: Poll,
    arrivals: Receiver<Bot>,
    /// Member `n` has the tokens `2n` for its circuit and `2n + 1` for its event queue.
    members: Vec<Option<Member>>,
    /// One entry for each member that is left.
    updates: BinaryHeap<Reverse<(Instant, usize)>>,
    outcomes: Vec<Outcome>,
    buffers: Buffers,
}

struct Buffers {
    datagram: Vec<u8>,
    expanded: Vec<u8>,
}

struct Member {
    bot: Bot,
    wire: Wire,
    event_queue: EventQueue,
}

struct Wire {
    socket: UdpSocket,
    bytes_sent: u64,
}

impl Transmit for Wire {
    /// A datagram that cannot be sent is lost, as on any network.
    fn transmit(&mut self, datagram: &[u8]) {
        self.bytes_sent += self.socket.send(datagram).unwrap_or(0) as u64;
    }
}

impl<'a> Worker<'a> {
    pub fn new(board: &'a Board) -> io::Result<(Self, Sender<Bot>)> {
        let (door, arrivals) = bounded(board.count);
        let worker = Self {
            board,
            poll: Poll::new()?,
            arrivals,
            members: Vec::new(),
            updates: BinaryHeap::new(),
            outcomes: Vec::new(),
            buffers: Buffers { datagram: vec![0; MAX_DATAGRAM_BYTES], expanded: Vec::new() },
        };
        Ok((worker, door))
    }

    /// Returns when the run is over and its bots have left.
    pub fn run(mut self) -> io::Result<Vec<Outcome>> {
        let mut events = Events::with_capacity(2 * self.board.count);
        let mut started = Instant::now();
        loop {
            let phase = self.board.phase();
            while let Ok(bot) = self.arrivals.try_recv() {
                self.admit(bot);
            }
            match self.poll.poll(&mut events, Some(Duration::ZERO)) {
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                _ => events.iter().for_each(|event| self.serve(event.token())),
            }
            self.update_those_due(phase);
            if phase == Phase::Leaving && self.updates.is_empty() {
                return Ok(self.outcomes);
            }
            std::thread::sleep(TICK.saturating_sub(started.elapsed()));
            let pass = std::mem::replace(&mut started, Instant::now()).elapsed();
            self.board.longest_pass_micros.fetch_max(pass.as_micros() as u64, Relaxed);
        }
    }

    fn admit(&mut self, mut bot: Bot) {
        let (index, now) = (self.members.len(), Instant::now());
        let socket = match connect(bot.session.region, self.poll.registry(), Token(2 * index)) {
            Ok(socket) => socket,
            Err(error) => return self.retire(bot, 0, Some(error.into())),
        };
        let mut wire = Wire { socket, bytes_sent: 0 };
        bot.hurry(now, &mut wire);
        let event_queue = EventQueue::new(bot.session.event_queue.clone(), Token(2 * index + 1));
        self.members.push(Some(Member { bot, wire, event_queue }));
        // Logins are a whole number of periods apart, but real viewers do not send in step.
        let offset = UPDATE_PERIOD.mul_f64((index as f64 * STAGGER).fract());
        self.updates.push(Reverse((now + offset, index)));
    }

    fn serve(&mut self, Token(token): Token) {
        let Some(member) = &mut self.members[token / 2] else { return };
        let served = match token % 2 {
            0 => member.drain(&mut self.buffers, self.board),
            _ => member.event_queue.on_ready(),
        };
        if served.is_err() {
            self.remove(token / 2, served.err());
        }
    }

    fn update_those_due(&mut self, phase: Phase) {
        let now = Instant::now();
        while let Some(&Reverse((due, index))) = self.updates.peek()
            && due <= now
        {
            self.updates.pop();
            let Some(member) = &mut self.members[index] else { continue };
            let updated = member.update(phase, self.poll.registry());
            self.board.bytes_sent.fetch_add(std::mem::take(&mut member.wire.bytes_sent), Relaxed);
            if updated.is_err() || member.bot.is_gone() {
                self.remove(index, updated.err());
            } else {
                let periods = (now - due).div_duration_f64(UPDATE_PERIOD) as u32 + 1;
                self.updates.push(Reverse((due + UPDATE_PERIOD * periods, index)));
            }
        }
    }

    fn remove(&mut self, index: usize, failure: Option<Failure>) {
        if let Some(Member { bot, event_queue, .. }) = self.members[index].take() {
            self.retire(bot, event_queue.events, failure);
        }
    }

    fn retire(&mut self, bot: Bot, events: usize, failure: Option<Failure>) {
        // A server may drop whatever it likes of a viewer that has asked to leave.
        let failure = failure.filter(|_| !bot.is_leaving());
        if failure.is_some() {
            self.board.note_failure(bot.is_ready());
        }
        self.outcomes.push(Outcome { events, failure, ..bot.into_outcome() });
    }
}

impl Member {
    fn drain(&mut self, buffers: &mut Buffers, board: &Board) -> Result<(), Failure> {
        let mut bytes = 0;
        loop {
            let datagram = match self.wire.socket.recv(&mut buffers.datagram) {
                Ok(length) => &buffers.datagram[..length],
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error.into()),
            };
            bytes += datagram.len() as u64;
            let was_ready = self.bot.is_ready();
            self.bot.receive(Instant::now(), datagram, &mut buffers.expanded)?;
            if self.bot.is_ready() && !was_ready {
                board.note_ready();
            }
        }
        board.bytes_received.fetch_add(bytes, Relaxed);
        self.bot.hurry(Instant::now(), &mut self.wire);
        Ok(())
    }

    fn update(&mut self, phase: Phase, registry: &Registry) -> Result<(), Failure> {
        let now = Instant::now();
        match phase {
            Phase::Gathering => {}
            Phase::Recording => self.bot.keep_journal(now),
            Phase::Leaving => self.bot.log_out(now),
        }
        self.bot.update(now, &mut self.wire)?;
        if self.bot.is_leaving() { Ok(()) } else { self.event_queue.keep_open(registry) }
    }
}

fn connect(region: SocketAddr, registry: &Registry, token: Token) -> io::Result<UdpSocket> {
    let mut socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0).into())?;
    socket.connect(region)?;
    registry.register(&mut socket, token, Interest::READABLE)?;
    Ok(socket)
}

//! The mio loop: gives each ready socket a bounded turn, round and round.

use super::http::{Client, Connection, Handler, Progress, Shares, to_displace};
use super::network::{Command, Shared, WAKER};
use super::rest::Rest;
use crate::protocol::packet::MAX_DATAGRAM;
use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};
use rustc_hash::FxHashMap;
use std::io::{self, ErrorKind};
use std::mem;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Wake;
use std::time::{Duration, Instant};

const ACCEPTS_PER_TURN: usize = 64;
/// Deadlines are met by looking at every connection, so no oftener than this.
const SWEEP_PERIOD: Duration = Duration::from_millis(100);
/// Making room looks at every connection, so it closes one in this many at a time.
const SEARCHES_PER_TURNOVER: usize = 32;
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
/// Longer than any valid datagram, so that one cut short by the buffer shows as too long.
const READ_BUFFER_BYTES: usize = 2 * MAX_DATAGRAM;

struct Listener {
    socket: TcpListener,
    handler: Arc<dyn Handler>,
    /// Accepting failed, as when descriptors run out, and is tried again at each sweep.
    stalled: bool,
}

pub(super) struct EventLoop {
    poll: Poll,
    shared: Arc<Shared>,
    listeners: FxHashMap<Token, Listener>,
    clients: FxHashMap<Token, Client>,
    max_connections: usize,
    shares: Shares,
    /// While every connection is in use, the search for some to close is not made before this.
    next_search: Option<Instant>,
    /// Sockets owed a turn. mio reports only changes, so one that did not finish stays here.
    ready: Vec<Token>,
    next_sweep: Option<Instant>,
    stop_by: Option<Instant>,
    buffer: Vec<u8>,
    /// Read since the loop last ran out of work.
    datagrams: usize,
    rest: Rest,
}

impl EventLoop {
    pub fn new(poll: Poll, shared: Arc<Shared>, max_connections: usize) -> Self {
        Self {
            poll,
            shared,
            listeners: FxHashMap::default(),
            clients: FxHashMap::default(),
            max_connections,
            shares: Shares::default(),
            next_search: None,
            ready: Vec::new(),
            next_sweep: None,
            stop_by: None,
            buffer: vec![0; READ_BUFFER_BYTES],
            datagrams: 0,
            rest: Rest::default(),
        }
    }

    pub fn run(mut self) {
        let mut events = Events::with_capacity(1024);
        let mut round = Vec::new();
        loop {
            let timeout = self.timeout();
            match self.poll.poll(&mut events, timeout) {
                Ok(()) => self.ready.extend(events.iter().map(|event| event.token())),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return tracing::error!("the network loop cannot go on: {error}"),
            }
            let now = Instant::now();
            self.obey_commands(now);
            if self.next_sweep.is_some_and(|sweep| now >= sweep) {
                self.sweep(now);
            }
            mem::swap(&mut self.ready, &mut round);
            round.sort_unstable();
            round.dedup();
            for token in round.drain(..).filter(|&token| token != WAKER) {
                if self.take_turn(now, token) {
                    self.ready.push(token);
                }
            }
            self.shared.stats.http_connections.set(self.clients.len());
            self.shared.stats.http_buffered_bytes.set(self.shares.held_bytes());
            self.shared.stats.busy_nanoseconds.add(now.elapsed().as_nanos() as u64);
            if self.stop_by.is_some_and(|stop_by| {
                now >= stop_by || !self.clients.values().any(Client::has_replies_to_send)
            }) {
                return;
            }
            if self.ready.is_empty()
                && let Some(rest) = self.rest.after(mem::take(&mut self.datagrams))
            {
                std::thread::sleep(rest);
            }
        }
    }

    fn timeout(&self) -> Option<Duration> {
        if !self.ready.is_empty() {
            return Some(Duration::ZERO);
        }
        let wake = self.next_sweep.into_iter().chain(self.stop_by).min()?;
        Some(wake.saturating_duration_since(Instant::now()))
    }

    fn obey_commands(&mut self, now: Instant) {
        for command in self.shared.take_commands() {
            match command {
                Command::Listen(token, socket, handler) => {
                    self.listeners.insert(token, Listener { socket, handler, stalled: false });
                    self.ready.push(token);
                }
                Command::Attend(token) => self.ready.push(token),
                Command::Stop => {
                    self.stop_by = Some(now + SHUTDOWN_GRACE);
                    self.listeners.clear();
                    self.clients.values_mut().for_each(Client::shut_down);
                    self.ready.extend(self.clients.keys());
                }
            }
        }
    }

    fn sweep(&mut self, now: Instant) {
        let stalled = self.listeners.iter().filter(|(_, listener)| listener.stalled);
        self.ready.extend(stalled.map(|(&token, _)| token));
        let mut earliest: Option<Instant> = None;
        for (&token, client) in &self.clients {
            match client.deadline() {
                deadline if deadline <= now => self.ready.push(token),
                deadline => earliest = Some(earliest.map_or(deadline, |other| other.min(deadline))),
            }
        }
        self.next_sweep = None;
        if let Some(deadline) = earliest {
            self.sweep_by(now, deadline);
        }
    }

    fn sweep_by(&mut self, now: Instant, deadline: Instant) {
        let sweep = deadline.max(now + SWEEP_PERIOD);
        self.next_sweep = Some(self.next_sweep.map_or(sweep, |next| next.min(sweep)));
    }

    /// Whether the socket has more to do.
    fn take_turn(&mut self, now: Instant, token: Token) -> bool {
        if self.clients.contains_key(&token) {
            self.serve(now, token)
        } else if self.listeners.contains_key(&token) {
            self.accept(now, token)
        } else {
            let ports = self.shared.ports.lock();
            ports.get(&token).is_some_and(|port| {
                port.read(&mut self.buffer, &self.shared.stats, &mut self.datagrams)
            })
        }
    }

    fn serve(&mut self, now: Instant, token: Token) -> bool {
        let Some(client) = self.clients.get_mut(&token) else { return false };
        let progress = client.take_turn(now, &mut self.buffer, &self.shared.stats);
        if progress == Progress::Closed {
            self.clients.remove(&token);
        } else {
            let deadline = client.deadline();
            self.sweep_by(now, deadline);
        }
        progress == Progress::Unfinished
    }

    fn accept(&mut self, now: Instant, token: Token) -> bool {
        for _ in 0..ACCEPTS_PER_TURN {
            let Some(listener) = self.listeners.get_mut(&token) else { return false };
            let was_stalled = mem::take(&mut listener.stalled);
            match listener.socket.accept() {
                Ok((stream, peer)) => {
                    let handler = listener.handler.clone();
                    if let Err(error) = self.admit(now, stream, peer, handler) {
                        tracing::debug!("turned away the connection from {peer}: {error}");
                        self.shared.stats.http_refusals.add(1);
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    if !was_stalled {
                        tracing::warn!("cannot accept connections for now: {error}");
                    }
                    listener.stalled = true;
                    self.sweep_by(now, now);
                    return false;
                }
            }
        }
        true
    }

    fn admit(
        &mut self,
        now: Instant,
        mut stream: TcpStream,
        peer: SocketAddr,
        handler: Arc<dyn Handler>,
    ) -> io::Result<()> {
        if self.clients.len() >= self.max_connections && !self.make_room(now, peer) {
            Client::turn_away(stream, &mut self.buffer);
            return Err(io::Error::other("too many connections"));
        }
        let token = self.shared.new_token();
        stream.set_nodelay(true)?;
        let interest = Interest::READABLE | Interest::WRITABLE;
        self.shared.registry.register(&mut stream, token, interest)?;
        let waker = Arc::new(Attend { token, shared: self.shared.clone() }).into();
        let connection = Connection::new(now, peer, handler, waker);
        self.clients.insert(token, Client::new(stream, connection, self.shares.of(peer.ip())));
        self.ready.push(token);
        Ok(())
    }

    /// One address may hold every connection, as a proxy does, but only while nobody else asks.
    fn make_room(&mut self, now: Instant, newcomer: SocketAddr) -> bool {
        if self.next_search.is_some_and(|search| now < search) {
            return false;
        }
        let all = self.clients.iter().map(|(&token, client)| (token, client.standing())).collect();
        let most = self.max_connections.div_ceil(SEARCHES_PER_TURNOVER);
        let displaced = to_displace(all, newcomer.ip(), most);
        let closed = displaced.filter_map(|token| self.clients.remove(&token)).count();
        self.shared.stats.http_refusals.add(closed as u64);
        self.next_search = (closed < most).then_some(now + SWEEP_PERIOD);
        closed > 0
    }
}

/// Gets a connection a turn, from any thread.
struct Attend {
    token: Token,
    shared: Arc<Shared>,
}

impl Wake for Attend {
    fn wake(self: Arc<Self>) {
        self.shared.post(Command::Attend(self.token));
    }
}

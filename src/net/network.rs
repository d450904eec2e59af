//! The handle by which the rest of the server starts, feeds and stops the event loop.

use super::event_loop::EventLoop;
use super::http::Handler;
use super::region_socket::Port;
use super::stats::LiveStats;
use super::{DatagramSink, RegionSocket, Stats};
use crossbeam::queue::SegQueue;
use mio::net::TcpListener;
use mio::{Interest, Poll, Registry, Token, Waker};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use socket2::{Domain, Socket, Type};
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

/// A viewer keeps an event queue open for each region in sight, and about a dozen for assets.
const MAX_CONNECTIONS: u64 = 32_768;
const ACCEPT_BACKLOG: i32 = 4096;
pub(super) const WAKER: Token = Token(0);

/// Word to the loop from other threads. Each open request causes a few at most.
pub(super) enum Command {
    Listen(Token, TcpListener, Arc<dyn Handler>),
    /// A request on this connection has been answered or parked.
    Attend(Token),
    Stop,
}

/// What the loop shares with other threads.
pub(super) struct Shared {
    pub registry: Registry,
    pub ports: Mutex<FxHashMap<Token, Arc<Port>>>,
    pub stats: LiveStats,
    commands: SegQueue<Command>,
    waker: Waker,
    woken: AtomicBool,
    /// Tokens are never reused, so word for a closed connection cannot reach a new one.
    next_token: AtomicUsize,
}

impl Shared {
    pub fn new_token(&self) -> Token {
        Token(self.next_token.fetch_add(1, Ordering::Relaxed))
    }

    /// A burst of commands costs one system call.
    pub fn post(&self, command: Command) {
        self.commands.push(command);
        if !self.woken.swap(true, Ordering::AcqRel)
            && let Err(error) = self.waker.wake()
        {
            tracing::error!("cannot wake the network loop: {error}");
        }
    }

    /// Those posted so far. Any later one wakes the loop again.
    pub fn take_commands(&self) -> impl Iterator<Item = Command> {
        self.woken.swap(false, Ordering::AcqRel);
        (0..self.commands.len()).map_while(|_| self.commands.pop())
    }
}

/// The one thread that reads every region's port and serves HTTP. Dropping it shuts it down.
pub struct Network {
    shared: Arc<Shared>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Network {
    /// Raises the process's limit on open files as far as is useful, and leaves a quarter of it
    /// to the stores, so that no crowd can keep a region from being saved.
    pub fn start() -> io::Result<Self> {
        let descriptors = rlimit::increase_nofile_limit(2 * MAX_CONNECTIONS)?;
        Self::with_connection_limit((descriptors / 4 * 3).min(MAX_CONNECTIONS) as usize)
    }

    pub fn with_connection_limit(max_connections: usize) -> io::Result<Self> {
        let poll = Poll::new()?;
        let shared = Arc::new(Shared {
            registry: poll.registry().try_clone()?,
            ports: Mutex::default(),
            stats: LiveStats::default(),
            commands: SegQueue::new(),
            waker: Waker::new(poll.registry(), WAKER)?,
            woken: AtomicBool::new(false),
            next_token: AtomicUsize::new(WAKER.0 + 1),
        });
        let event_loop = EventLoop::new(poll, shared.clone(), max_connections);
        let thread = thread::Builder::new().name("network".into()).spawn(|| event_loop.run())?;
        Ok(Self { shared, thread: Mutex::new(Some(thread)) })
    }

    /// Serves HTTP at `address`, and returns it with the port that was chosen if that was 0.
    pub fn listen_http(
        &self,
        address: SocketAddr,
        handler: Arc<dyn Handler>,
    ) -> io::Result<SocketAddr> {
        let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        // On Unix this lets a restart ignore closing connections. Elsewhere it shares the port.
        socket.set_reuse_address(cfg!(unix))?;
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        socket.listen(ACCEPT_BACKLOG)?;
        let mut listener = TcpListener::from_std(socket.into());
        let address = listener.local_addr()?;
        let token = self.shared.new_token();
        self.shared.registry.register(&mut listener, token, Interest::READABLE)?;
        self.shared.post(Command::Listen(token, listener, handler));
        Ok(address)
    }

    /// Opens a region's UDP port. What its invited viewers send goes to `sink`.
    pub fn bind_region(
        &self,
        address: SocketAddr,
        sink: Arc<dyn DatagramSink>,
    ) -> io::Result<RegionSocket> {
        RegionSocket::bind(self.shared.clone(), address, sink)
    }

    /// How many invitations stand in all the ports' gates.
    pub fn circuits(&self) -> usize {
        self.shared.ports.lock().values().map(|port| port.circuits()).sum()
    }

    pub fn is_running(&self) -> bool {
        self.thread.lock().as_ref().is_some_and(|thread| !thread.is_finished())
    }

    pub fn stats(&self) -> Stats {
        self.shared.stats.read()
    }

    /// Takes no more requests, sends the replies already given and ends the thread. Parked requests
    /// get their fallback and other open ones 503. Peers that do not read are given two seconds.
    pub fn shutdown(&self) {
        let thread = self.thread.lock().take();
        if let Some(thread) = thread {
            self.shared.post(Command::Stop);
            if thread.join().is_err() {
                tracing::error!("the network loop had panicked");
            }
        }
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.shutdown();
    }
}

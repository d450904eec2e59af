//! A region's UDP port: read by the event loop, written by whoever holds a handle.

use super::gate::{Gate, Verdict};
use super::network::Shared;
use super::stats::LiveStats;
use super::{Transmit, segments};
use crate::protocol::CircuitCode;
use mio::net::UdpSocket;
use mio::{Interest, Token};
use parking_lot::Mutex;
use region_format::{AgentId, SessionId};
use socket2::{Domain, Socket, Type};
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

/// Asked of the system for each direction: a frame's output to a thousand viewers.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;
/// Datagrams read from one port before the other sockets get their turn.
const DATAGRAMS_PER_TURN: usize = 64;

/// A well-framed datagram from the address that a circuit is bound to.
#[derive(Clone, Debug)]
pub struct Inbound {
    pub code: CircuitCode,
    pub from: SocketAddr,
    pub at: Instant,
    /// The viewer is waiting on the answer.
    pub urgent: bool,
    pub bytes: Vec<u8>,
}

/// A region's inbox.
pub trait DatagramSink: Send + Sync {
    /// Runs on the event loop, so it must not wait. False if the inbox is full.
    fn deliver(&self, inbound: Inbound) -> bool;
}

pub(super) struct Port {
    socket: UdpSocket,
    gate: Mutex<Gate>,
    sink: Arc<dyn DatagramSink>,
}

impl Port {
    pub fn circuits(&self) -> usize {
        self.gate.lock().invitation_count()
    }

    /// Reads for one turn, and says whether more may be waiting.
    pub fn read(&self, buffer: &mut [u8], stats: &LiveStats, count: &mut usize) -> bool {
        let at = Instant::now();
        for _ in 0..DATAGRAMS_PER_TURN {
            let (length, from) = match self.socket.recv_from(buffer) {
                Ok(received) => received,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return false,
                // Some systems report here that an earlier datagram was not delivered.
                Err(_) => continue,
            };
            stats.datagrams_received.add(1);
            *count += 1;
            let datagram = &buffer[..length];
            let verdict = self.gate.lock().judge(at, from, datagram);
            match verdict {
                Verdict::Admit { code, urgent } => {
                    let inbound = Inbound { code, from, at, urgent, bytes: datagram.to_vec() };
                    if !self.sink.deliver(inbound) {
                        stats.inbox_full.add(1);
                    }
                }
                Verdict::Malformed => stats.malformed.add(1),
                Verdict::UnknownSender => stats.unknown_sender.add(1),
                Verdict::OverRate => stats.over_rate.add(1),
            }
        }
        true
    }
}

/// A handle to a region's port. Dropping the last clone closes the port before it returns.
#[derive(Clone)]
pub struct RegionSocket(Arc<Registration>);

struct Registration {
    port: Arc<Port>,
    address: SocketAddr,
    token: Token,
    /// If the system does, until a network card turns out not to.
    takes_segments: AtomicBool,
    shared: Arc<Shared>,
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.shared.ports.lock().remove(&self.token);
    }
}

impl RegionSocket {
    pub(super) fn bind(
        shared: Arc<Shared>,
        address: SocketAddr,
        sink: Arc<dyn DatagramSink>,
    ) -> io::Result<Self> {
        // No SO_REUSEADDR: with it a second server could take the same port unnoticed.
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        socket.set_nonblocking(true)?;
        socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES)?;
        socket.set_send_buffer_size(SOCKET_BUFFER_BYTES)?;
        socket.bind(&address.into())?;
        let mut socket = UdpSocket::from_std(socket.into());
        let address = socket.local_addr()?;

        let (token, takes_segments) = (shared.new_token(), segments::are_offered(&socket).into());
        // Held across the registration, so that the loop cannot look for the port too early.
        let mut ports = shared.ports.lock();
        shared.registry.register(&mut socket, token, Interest::READABLE)?;
        let port = Arc::new(Port { socket, gate: Mutex::default(), sink });
        ports.insert(token, port.clone());
        drop(ports);
        Ok(Self(Arc::new(Registration { port, address, token, takes_segments, shared })))
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.0.address
    }

    /// Never waits. A datagram that the system will not take is counted and lost, like any other
    /// on its way.
    pub fn send_to(&self, address: SocketAddr, datagram: &[u8]) {
        if self.0.port.socket.send_to(datagram, address).is_err() {
            self.0.shared.stats.send_failures.add(1);
        }
    }

    /// Like [`send_to`](Self::send_to) for each `size` bytes of `datagrams`, but cheaper.
    pub fn send_each(&self, address: SocketAddr, datagrams: &[u8], size: u16) {
        let Registration { port, takes_segments, .. } = &*self.0;
        if datagrams.len() > size.into() && takes_segments.load(Relaxed) {
            match segments::send(&port.socket, address, datagrams, size) {
                Ok(()) => return,
                // It means that the card cannot do the checksums.
                Err(error) if error.raw_os_error() == Some(libc::EIO) => {
                    takes_segments.store(false, Relaxed)
                }
                Err(_) => {}
            }
        }
        datagrams.chunks(size.into()).for_each(|datagram| self.send_to(address, datagram));
    }

    /// The output for the circuit with the peer at `address`.
    pub fn to(&self, address: SocketAddr) -> impl Transmit + use<'_> {
        Addressed { socket: self, address }
    }

    /// Admits the first address whose `UseCircuitCode` holds these three. Repeating an invitation
    /// leaves its address bound.
    pub fn expect(&self, code: CircuitCode, session: SessionId, agent: AgentId) {
        self.0.port.gate.lock().expect(code, session, agent);
    }

    /// Admits nothing more on this circuit. Datagrams admitted earlier may still be in the inbox.
    pub fn forget(&self, code: CircuitCode) {
        self.0.port.gate.lock().forget(code);
    }
}

struct Addressed<'a> {
    socket: &'a RegionSocket,
    address: SocketAddr,
}

impl Transmit for Addressed<'_> {
    fn transmit(&mut self, datagram: &[u8]) {
        self.socket.send_to(self.address, datagram);
    }
}

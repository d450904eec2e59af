//! A region's UDP port, which tests replace with a network of their own.

use crate::net::{RegionSocket, Transmit};
use crate::protocol::CircuitCode;
use region_format::{AgentId, SessionId};
use std::cell::Cell;
use std::net::SocketAddr;

pub trait Wire: Send + Sync {
    fn port(&self) -> u16;

    fn send_to(&self, address: SocketAddr, datagram: &[u8]);

    /// Sends each `size` bytes as a datagram.
    fn send_each(&self, address: SocketAddr, datagrams: &[u8], size: u16) {
        datagrams.chunks(size.into()).for_each(|datagram| self.send_to(address, datagram));
    }

    /// Lets in the first address that shows these three.
    fn expect(&self, code: CircuitCode, session: SessionId, agent: AgentId);

    fn forget(&self, code: CircuitCode);
}

impl Wire for RegionSocket {
    fn port(&self) -> u16 {
        self.local_addr().port()
    }

    fn send_to(&self, address: SocketAddr, datagram: &[u8]) {
        RegionSocket::send_to(self, address, datagram);
    }

    fn send_each(&self, address: SocketAddr, datagrams: &[u8], size: u16) {
        RegionSocket::send_each(self, address, datagrams, size);
    }

    fn expect(&self, code: CircuitCode, session: SessionId, agent: AgentId) {
        RegionSocket::expect(self, code, session, agent);
    }

    fn forget(&self, code: CircuitCode) {
        RegionSocket::forget(self, code);
    }
}

/// Well within the 64 datagrams and 64 KB that Linux takes in one call.
const MAX_RUN: usize = 16;

thread_local! {
    static RUN: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Gathers a run of datagrams of one size, and one shorter, to send together. The last run goes
/// when this is dropped.
pub(super) struct ToViewer<'a> {
    wire: &'a dyn Wire,
    address: SocketAddr,
    run: Vec<u8>,
    size: usize,
}

impl<'a> ToViewer<'a> {
    pub fn new(wire: &'a dyn Wire, address: SocketAddr) -> Self {
        Self { wire, address, run: RUN.take(), size: 0 }
    }

    fn send_run(&mut self) {
        if !self.run.is_empty() {
            self.wire.send_each(self.address, &self.run, self.size as u16);
            self.run.clear();
        }
    }
}

impl Transmit for ToViewer<'_> {
    fn transmit(&mut self, datagram: &[u8]) {
        if datagram.len() > self.size {
            self.send_run();
        }
        if self.run.is_empty() {
            self.size = datagram.len();
        }
        self.run.extend_from_slice(datagram);
        if datagram.len() < self.size || self.run.len() == MAX_RUN * self.size {
            self.send_run();
        }
    }
}

impl Drop for ToViewer<'_> {
    fn drop(&mut self) {
        self.send_run();
        RUN.set(std::mem::take(&mut self.run));
    }
}

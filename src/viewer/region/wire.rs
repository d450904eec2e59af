//! A region's UDP port, which tests replace with a network of their own.

use crate::net::{RegionSocket, Transmit};
use crate::protocol::CircuitCode;
use region_format::{AgentId, SessionId};
use std::net::SocketAddr;

pub trait Wire: Send + Sync {
    fn port(&self) -> u16;

    fn send_to(&self, address: SocketAddr, datagram: &[u8]);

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

    fn expect(&self, code: CircuitCode, session: SessionId, agent: AgentId) {
        RegionSocket::expect(self, code, session, agent);
    }

    fn forget(&self, code: CircuitCode) {
        RegionSocket::forget(self, code);
    }
}

pub(super) struct ToViewer<'a>(pub &'a dyn Wire, pub SocketAddr);

impl Transmit for ToViewer<'_> {
    fn transmit(&mut self, datagram: &[u8]) {
        self.0.send_to(self.1, datagram);
    }
}

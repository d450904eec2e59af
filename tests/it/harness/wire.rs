//! A region's port with no socket behind it.

use heartland::net::{Gate, Verdict};
use heartland::protocol::CircuitCode;
use heartland::viewer::Wire;
use parking_lot::Mutex;
use region_format::{AgentId, SessionId};
use std::net::SocketAddr;
use std::time::Instant;

pub struct VirtualWire {
    port: u16,
    gate: Mutex<Gate>,
    sent: Mutex<Vec<(SocketAddr, Vec<u8>)>>,
}

impl VirtualWire {
    pub fn new(port: u16) -> Self {
        Self { port, gate: Mutex::default(), sent: Mutex::default() }
    }

    /// The sender's circuit, and whether the datagram is urgent.
    pub fn admit(
        &self,
        now: Instant,
        from: SocketAddr,
        bytes: &[u8],
    ) -> Option<(CircuitCode, bool)> {
        match self.gate.lock().judge(now, from, bytes) {
            Verdict::Admit { code, urgent } => Some((code, urgent)),
            _ => None,
        }
    }

    pub fn invitations(&self) -> usize {
        self.gate.lock().invitation_count()
    }

    /// By viewer, since threads serve viewers in any order.
    pub fn take_sent(&self) -> Vec<(SocketAddr, Vec<u8>)> {
        let mut sent = std::mem::take(&mut *self.sent.lock());
        sent.sort_by_key(|&(to, _)| to);
        sent
    }
}

impl Wire for VirtualWire {
    fn port(&self) -> u16 {
        self.port
    }

    fn send_to(&self, address: SocketAddr, datagram: &[u8]) {
        self.sent.lock().push((address, datagram.to_vec()));
    }

    fn expect(&self, code: CircuitCode, session: SessionId, agent: AgentId) {
        self.gate.lock().expect(code, session, agent);
    }

    fn forget(&self, code: CircuitCode) {
        self.gate.lock().forget(code);
    }
}

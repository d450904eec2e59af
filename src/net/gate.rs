//! Decides which datagrams reach a region: those of invited viewers, within a rate.

use crate::protocol::messages::{
    CompleteAgentMovement, LogoutRequest, RegionHandshakeReply, StartPingCheck, UseCircuitCode,
};
use crate::protocol::packet::{MTU, Packet};
use crate::protocol::{CircuitCode, Message, MessageId};
use region_format::{AgentId, SessionId};
use rustc_hash::FxHashMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// What each started MTU of a datagram costs, which allows 1,000 a second. A moving viewer sends
/// about 150 at most.
const PACKET_COST: Duration = Duration::from_millis(1);
/// How far a circuit may run ahead of that rate, as when a large selection is edited.
const BURST: Duration = Duration::from_secs(2);

/// Messages that a viewer waits on, which are worth waking a region for.
const URGENT: [MessageId; 5] = [
    UseCircuitCode::ID,
    CompleteAgentMovement::ID,
    RegionHandshakeReply::ID,
    StartPingCheck::ID,
    LogoutRequest::ID,
];

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Admit { code: CircuitCode, urgent: bool },
    Malformed,
    UnknownSender,
    OverRate,
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Awaited,
    Bound(SocketAddr),
    /// Its address went to a newer circuit, and a late packet must not take it back.
    Superseded,
}

struct Invitation {
    session: SessionId,
    agent: AgentId,
    binding: Binding,
}

struct Peer {
    code: CircuitCode,
    /// When the packets admitted so far will have been paid for.
    paid_until: Instant,
}

#[derive(Default)]
pub struct Gate {
    invitations: FxHashMap<CircuitCode, Invitation>,
    peers: FxHashMap<SocketAddr, Peer>,
    scratch: Vec<u8>,
}

impl Gate {
    pub fn expect(&mut self, code: CircuitCode, session: SessionId, agent: AgentId) {
        let stands = self.invitations.get(&code).is_some_and(|old| {
            (old.session, old.agent) == (session, agent) && old.binding != Binding::Superseded
        });
        if !stands {
            self.forget(code);
            self.invitations.insert(code, Invitation { session, agent, binding: Binding::Awaited });
        }
    }

    pub fn forget(&mut self, code: CircuitCode) {
        if let Some(Binding::Bound(address)) = self.invitations.remove(&code).map(|old| old.binding)
        {
            self.peers.remove(&address);
        }
    }

    pub fn invitation_count(&self) -> usize {
        self.invitations.len()
    }

    pub fn judge(&mut self, now: Instant, from: SocketAddr, datagram: &[u8]) -> Verdict {
        let message = Packet::parse(datagram).and_then(|packet| packet.message(&mut self.scratch));
        let Ok((id, blocks)) = message else { return Verdict::Malformed };
        if id == UseCircuitCode::ID {
            let Ok(claim) = UseCircuitCode::decode(blocks) else { return Verdict::Malformed };
            if !self.bind(now, from, &claim) {
                return Verdict::UnknownSender;
            }
        }
        let Some(peer) = self.peers.get_mut(&from) else { return Verdict::UnknownSender };
        let cost = PACKET_COST * datagram.len().div_ceil(MTU) as u32;
        let paid_until = peer.paid_until.max(now) + cost;
        if paid_until > now + BURST {
            return Verdict::OverRate;
        }
        peer.paid_until = paid_until;
        Verdict::Admit { code: peer.code, urgent: URGENT.contains(&id) }
    }

    /// Whether the claimed circuit is now bound to `from`.
    fn bind(&mut self, now: Instant, from: SocketAddr, claim: &UseCircuitCode) -> bool {
        let claim = &claim.circuit_code;
        let Some(invitation) = self.invitations.get_mut(&claim.code) else { return false };
        if (invitation.session, invitation.agent) != (claim.session_id, claim.id) {
            return false;
        }
        if invitation.binding != Binding::Awaited {
            return invitation.binding == Binding::Bound(from);
        }
        invitation.binding = Binding::Bound(from);
        let ousted = self.peers.insert(from, Peer { code: claim.code, paid_until: now });
        if let Some(old) = ousted.and_then(|peer| self.invitations.get_mut(&peer.code)) {
            old.binding = Binding::Superseded;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::messages::use_circuit_code;

    const SESSION: SessionId = SessionId::from_u128(1);
    const AGENT: AgentId = AgentId::from_u128(2);
    const UPDATE: &[u8] = &[0, 0, 0, 0, 2, 0, 4];

    fn address(port: u16) -> SocketAddr {
        ([127, 0, 0, 1], port).into()
    }

    fn claim(code: u32, session_id: SessionId, id: AgentId) -> Vec<u8> {
        let mut datagram = vec![0x40, 0, 0, 0, 1, 0, 0xFF, 0xFF, 0, 3];
        let code = CircuitCode(code);
        let circuit_code = use_circuit_code::CircuitCode { code, session_id, id };
        UseCircuitCode { circuit_code }.encode(&mut datagram);
        datagram
    }

    fn admit(code: u32, urgent: bool) -> Verdict {
        Verdict::Admit { code: CircuitCode(code), urgent }
    }

    fn gate_expecting(codes: &[u32]) -> Gate {
        let mut gate = Gate::default();
        codes.iter().for_each(|&code| gate.expect(CircuitCode(code), SESSION, AGENT));
        gate
    }

    #[test]
    fn only_a_whole_match_binds_and_the_binding_does_not_move() {
        let mut gate = gate_expecting(&[7]);
        let mut judge = |port, bytes: &[u8]| gate.judge(Instant::now(), address(port), bytes);
        let right = claim(7, SESSION, AGENT);
        for wrong in [
            &claim(8, SESSION, AGENT),
            &claim(7, SessionId::NIL, AGENT),
            &claim(7, SESSION, AgentId::NIL),
            UPDATE,
        ] {
            assert_eq!(judge(1, wrong), Verdict::UnknownSender);
        }
        assert_eq!(judge(1, &right[..20]), Verdict::Malformed);
        assert_eq!([judge(1, &right), judge(1, &right)], [admit(7, true), admit(7, true)]);
        assert_eq!(judge(2, &right), Verdict::UnknownSender);
        assert_eq!(judge(2, UPDATE), Verdict::UnknownSender);
        assert_eq!(judge(1, UPDATE), admit(7, false));
    }

    #[test]
    fn an_address_goes_to_its_newest_circuit() {
        let (mut gate, now, from) = (gate_expecting(&[7, 8]), Instant::now(), address(1));
        gate.judge(now, from, &claim(7, SESSION, AGENT));
        assert_eq!(gate.judge(now, from, &claim(8, SESSION, AGENT)), admit(8, true));
        assert_eq!(gate.judge(now, from, &claim(7, SESSION, AGENT)), Verdict::UnknownSender);
        gate.forget(CircuitCode(7));
        gate.expect(CircuitCode(8), SESSION, AGENT);
        assert_eq!(gate.judge(now, from, UPDATE), admit(8, false));
        gate.expect(CircuitCode(8), SessionId::NIL, AGENT);
        assert_eq!(gate.judge(now, from, UPDATE), Verdict::UnknownSender);
        gate.forget(CircuitCode(8));
        assert!(gate.invitations.is_empty() && gate.peers.is_empty());
    }

    #[test]
    fn a_flood_is_cut_to_the_rate_and_costs_others_nothing() {
        let (mut gate, now) = (gate_expecting(&[1, 2]), Instant::now());
        gate.judge(now, address(1), &claim(1, SESSION, AGENT));
        let mut admitted = |at| {
            (0..5000).filter(|_| gate.judge(at, address(1), UPDATE) != Verdict::OverRate).count()
        };
        assert_eq!([admitted(now), admitted(now + Duration::from_secs(1))], [1999, 1000]);
        assert_eq!(gate.judge(now, address(2), &claim(2, SESSION, AGENT)), admit(2, true));
    }
}

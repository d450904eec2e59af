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
pub(super) enum Verdict {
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
pub(super) struct Gate {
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

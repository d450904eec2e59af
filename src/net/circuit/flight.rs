//! Reliable packets that await their acks.

use super::Payload;
use super::round_trip::RoundTrip;
use crate::protocol::packet::Sequence;
use std::collections::VecDeque;
use std::time::Instant;

/// Unacked packets past which throttled messages wait: a second of the fastest viewer's traffic.
pub(super) const WINDOW: usize = 768;
/// Unacked packets and unread outcomes past which nothing more is recorded.
const LIMIT: usize = 4 * WINDOW;
/// A viewer never acks a message that it cannot decode. Only resends to a peer that is still
/// talking count, so an outage costs no message.
const MAX_IGNORED_RESENDS: u8 = 20;

/// What became of a packet sent with [`Delivery::Tracked`](super::Delivery::Tracked).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Acked,
    /// No ack came in time. The packet may have arrived all the same.
    Lost,
}

struct Unacked {
    sequence: Sequence,
    sent: Instant,
    due: Instant,
    resends: u8,
    ignored: u8,
    /// None if the packet is only tracked.
    kept: Option<Payload>,
}

#[derive(Default)]
pub(super) struct Flight {
    /// In order of sequence number.
    unacked: VecDeque<Unacked>,
    /// No packet is due before this.
    next_due: Option<Instant>,
    outcomes: VecDeque<(Sequence, Outcome)>,
    pub round_trip: RoundTrip,
    pub lost: u64,
}

impl Flight {
    pub fn is_empty(&self) -> bool {
        self.unacked.is_empty()
    }

    /// Urgent messages have a reserve beyond the window.
    pub fn has_room(&self, urgent: bool) -> bool {
        self.unacked.len() < if urgent { 2 * WINDOW } else { WINDOW }
    }

    pub fn oldest(&self) -> Option<Sequence> {
        self.unacked.front().map(|packet| packet.sequence)
    }

    /// False if the limit is reached.
    pub fn insert(&mut self, now: Instant, sequence: Sequence, kept: Option<Payload>) -> bool {
        if self.unacked.len() + self.outcomes.len() >= LIMIT {
            return false;
        }
        let due = now + self.round_trip.timeout(0);
        self.next_due = Some(self.next_due.map_or(due, |next| next.min(due)));
        self.unacked.push_back(Unacked { sequence, sent: now, due, resends: 0, ignored: 0, kept });
        true
    }

    pub fn ack(&mut self, now: Instant, sequence: Sequence) {
        let Some(oldest) = self.oldest() else { return };
        let age = |packet: &Unacked| packet.sequence.since(oldest);
        let found = self.unacked.binary_search_by_key(&sequence.since(oldest), age);
        let Some(packet) = found.ok().and_then(|index| self.unacked.remove(index)) else { return };
        // The ack of a resent packet may answer any of its copies.
        if packet.resends == 0 {
            self.round_trip.sample(now.saturating_duration_since(packet.sent));
        }
        match packet.kept {
            Some(payload) => payload.acked(),
            None => self.outcomes.push_back((packet.sequence, Outcome::Acked)),
        }
    }

    /// Calls overdue tracked packets lost, and offers overdue kept ones to `resend`, oldest first.
    /// Those that it declines are offered again next time.
    pub fn expire(
        &mut self,
        now: Instant,
        last_heard: Instant,
        mut resend: impl FnMut(Sequence, &Payload) -> bool,
    ) {
        if self.next_due.is_none_or(|due| now < due) {
            return;
        }
        self.unacked.retain_mut(|packet| {
            if now < packet.due {
                return true;
            }
            if packet.resends == 0 {
                self.round_trip.timed_out(now, packet.sent);
            }
            match &packet.kept {
                Some(payload) if packet.ignored < MAX_IGNORED_RESENDS => {
                    if resend(packet.sequence, payload) {
                        packet.ignored += u8::from(last_heard > packet.sent);
                        packet.resends = packet.resends.saturating_add(1);
                        packet.sent = now;
                        packet.due = now + self.round_trip.timeout(packet.resends);
                    }
                    return true;
                }
                Some(_) => {}
                None => self.outcomes.push_back((packet.sequence, Outcome::Lost)),
            }
            self.lost += 1;
            false
        });
        self.next_due = self.unacked.iter().map(|packet| packet.due).min();
    }

    pub fn poll_outcome(&mut self) -> Option<(Sequence, Outcome)> {
        self.outcomes.pop_front()
    }
}

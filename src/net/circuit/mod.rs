//! One end of a UDP circuit, as a state machine with no socket and no clock.

mod content;
mod duplicates;
mod flight;
mod framer;
mod payload;
mod queue;
mod round_trip;
#[cfg(test)]
mod tests;
mod throttle;

pub use flight::Outcome;
pub use payload::{Coding, Payload, Receipt};
pub use throttle::Category;

use crate::protocol::messages::{CompletePingCheck, StartPingCheck};
use crate::protocol::messages::{complete_ping_check, start_ping_check};
use crate::protocol::packet::{Flags, HEADER_LEN, MTU, Malformed, Packet, Sequence};
use crate::protocol::{Message, MessageId};
use content::Content;
use duplicates::Duplicates;
use flight::Flight;
use framer::Framer;
use queue::{Queue, Queued};
use std::time::{Duration, Instant};
use throttle::{Rate, Throttle};

/// The longest message number and blocks, as coded, whose datagram stays within the MTU.
pub const MAX_PAYLOAD: usize = MTU - HEADER_LEN;

const PING_PERIOD: Duration = Duration::from_secs(5);
/// Pings answered by one flush. A viewer sends one every five seconds.
const MAX_UNANSWERED_PINGS: usize = 8;
/// A viewer keeps the numbers of an earlier circuit with the same port for 100 s, and would drop a
/// resend that had one of them. Firestorm takes a start beyond 2^23 for a packet from before a wrap.
const LATER_STARTS: std::ops::Range<u32> = 1 << 16..1 << 22;
const MAX_SILENCE: Duration = Duration::from_secs(60);
const MAX_PAUSED_SILENCE: Duration = Duration::from_secs(300);

/// Where a circuit's datagrams go.
pub trait Transmit {
    fn transmit(&mut self, datagram: &[u8]);
}

impl Transmit for Vec<Vec<u8>> {
    fn transmit(&mut self, datagram: &[u8]) {
        self.push(datagram.to_vec());
    }
}

/// How [`Circuit::send_now`] sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Unreliable,
    /// Acked by the peer but never resent: [`Circuit::poll_outcome`] tells what became of it.
    Tracked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Alive,
    /// The peer has not been heard for too long.
    Silent,
    /// A queue was full and a message was dropped, so the circuit cannot go on.
    Overflowed,
}

/// Totals since the circuit began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub packets_sent: u64,
    pub bytes_sent: u64,
    pub packets_received: u64,
    pub bytes_received: u64,
    pub resent: u64,
    /// Tracked packets that timed out, and reliable ones that a live peer never acked.
    pub lost: u64,
    pub duplicates: u64,
    pub malformed: u64,
}

/// Acks, resends, duplicate filtering, pings and throttles for one peer.
///
/// Each frame, in this order: [`receive`](Self::receive) what came, [`send`](Self::send) what there
/// is to say, [`flush`](Self::flush), read [`poll_outcome`](Self::poll_outcome), spend the
/// [`budget`](Self::budget) on [`send_now`](Self::send_now), and [`finish`](Self::finish).
pub struct Circuit {
    framer: Framer,
    flight: Flight,
    throttle: Throttle,
    queues: [Queue; Category::ALL.len()],
    duplicates: Duplicates,
    last_heard: Instant,
    last_sequence: Sequence,
    unanswered_pings: Vec<u8>,
    ping_id: u8,
    ping_sent: Instant,
    oldest_at_last_ping: Sequence,
    awaits_ping_reply: bool,
    paused: bool,
    overflowed: bool,
}

impl Circuit {
    pub fn new(now: Instant) -> Self {
        Self {
            framer: Framer::new(now),
            flight: Flight::default(),
            throttle: Throttle::new(now),
            queues: Default::default(),
            duplicates: Duplicates::new(),
            last_heard: now,
            last_sequence: Sequence::default(),
            unanswered_pings: Vec::new(),
            ping_id: 0,
            ping_sent: now,
            oldest_at_last_ping: Sequence(1),
            awaits_ping_reply: false,
            paused: false,
            overflowed: false,
        }
    }

    /// For a peer that may have had a circuit with this port before.
    pub fn anew(now: Instant) -> Self {
        let first = Sequence(rand::random_range(LATER_STARTS));
        let mut circuit = Self { oldest_at_last_ping: first, ..Self::new(now) };
        circuit.framer.next = first;
        circuit
    }

    /// Takes a datagram that arrived at `now` and gives its message's number and expanded blocks,
    /// unless it is a duplicate, an ack or a ping. A malformed datagram changes only a counter.
    pub fn receive<'a>(
        &mut self,
        now: Instant,
        datagram: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<Option<(MessageId, &'a [u8])>, Malformed> {
        self.framer.counters.packets_received += 1;
        self.framer.counters.bytes_received += datagram.len() as u64;
        let parsed = Packet::parse(datagram).and_then(|packet| {
            let (id, blocks) = packet.message(scratch)?;
            Ok((packet, Content::read(id, blocks)?))
        });
        let (packet, content) = parsed.inspect_err(|_| self.framer.counters.malformed += 1)?;

        self.last_heard = self.last_heard.max(now);
        self.last_sequence = packet.sequence;
        packet.acks().for_each(|ack| self.flight.ack(now, ack));
        if packet.flags.contains(Flags::RELIABLE) {
            self.framer.owe_ack(now, packet.sequence);
            if self.duplicates.is_repeat(packet.sequence) {
                self.framer.counters.duplicates += 1;
                return Ok(None);
            }
        }
        match content {
            Content::Message(id, blocks) => return Ok(Some((id, blocks))),
            Content::Acks(acks) => {
                for &ack in acks {
                    self.flight.ack(now, Sequence(u32::from_le_bytes(ack)));
                }
            }
            Content::Ping(id) if self.unanswered_pings.len() < MAX_UNANSWERED_PINGS => {
                self.unanswered_pings.push(id);
            }
            Content::PingReply(id) if self.awaits_ping_reply && id == self.ping_id => {
                self.awaits_ping_reply = false;
                self.flight.round_trip.sample(now.saturating_duration_since(self.ping_sent));
            }
            Content::Ping(_) | Content::PingReply(_) => {}
        }
        Ok(None)
    }

    /// The number of the packet last given to [`receive`](Self::receive).
    pub fn last_sequence(&self) -> Sequence {
        self.last_sequence
    }

    /// Queues a message that is resent until acked.
    pub fn send(&mut self, category: Category, message: &impl Message) {
        self.enqueue(category, Payload::new(message), true);
    }

    pub fn send_unreliable(&mut self, category: Category, message: &impl Message) {
        self.enqueue(category, Payload::new(message), false);
    }

    pub fn send_payload(&mut self, category: Category, payload: &Payload) {
        self.enqueue(category, payload.clone(), true);
    }

    pub fn send_payload_unreliable(&mut self, category: Category, payload: &Payload) {
        self.enqueue(category, payload.clone(), false);
    }

    fn enqueue(&mut self, category: Category, payload: Payload, reliable: bool) {
        if payload.fits_viewer() {
            self.overflowed |= !self.queues[category as usize].push(Queued { payload, reliable });
        }
    }

    /// Takes the field of an `AgentThrottle`. One with fewer than seven rates is ignored.
    pub fn set_throttles(&mut self, throttles: &[u8]) {
        if let Some(rates) = throttles.as_chunks().0.first_chunk() {
            self.throttle.set_rates(rates.map(f32::from_le_bytes));
        }
    }

    /// Sends ping replies, resends, the queued messages that the throttles allow, and our own ping.
    /// Acks that found no ride are left to [`finish`](Self::finish).
    pub fn flush(&mut self, now: Instant, out: &mut impl Transmit) {
        self.throttle.refill(now);
        self.framer.ack_before_first_message(out);
        for ping_id in self.unanswered_pings.drain(..) {
            let ping_id = complete_ping_check::PingID { ping_id };
            self.framer.send_message(&CompletePingCheck { ping_id }, out);
        }
        self.resend_overdue(now, out);
        for category in Category::ALL {
            self.send_queued(now, category, out);
        }
        if now >= self.ping_sent + PING_PERIOD {
            self.ping(now, out);
        }
    }

    fn resend_overdue(&mut self, now: Instant, out: &mut impl Transmit) {
        self.flight.expire(now, self.last_heard, |sequence, payload| {
            if self.throttle.available(Rate::RESEND) == 0 {
                return false;
            }
            self.throttle.charge(Rate::RESEND, HEADER_LEN + payload.bytes().len());
            let flags = payload.coding().flags() | Flags::RELIABLE | Flags::RESENT;
            self.framer.send(flags, sequence, payload.bytes(), out);
            self.framer.counters.resent += 1;
            true
        });
    }

    fn send_queued(&mut self, now: Instant, category: Category, out: &mut impl Transmit) {
        while let Some(Queued { payload, reliable }) =
            self.queues[category as usize].pop_if(|next| {
                category.rate().is_none_or(|rate| self.throttle.available(rate) > 0)
                    && (!next.reliable || self.flight.has_room(category == Category::Urgent))
            })
        {
            let sequence = self.emit(category, payload.bytes(), payload.coding(), reliable, out);
            if reliable {
                self.overflowed |= !self.flight.insert(now, sequence, Some(payload));
            }
        }
    }

    fn ping(&mut self, now: Instant, out: &mut impl Transmit) {
        self.ping_id = self.ping_id.wrapping_add(1);
        self.ping_sent = now;
        self.awaits_ping_reply = true;
        // The viewer stops filtering duplicates of anything older than this. It is a ping behind,
        // since a resend may still be on its way when an earlier copy is acked.
        let oldest = self.flight.oldest().unwrap_or(self.framer.next);
        let oldest_unacked = std::mem::replace(&mut self.oldest_at_last_ping, oldest).0;
        let ping_id = start_ping_check::PingID { ping_id: self.ping_id, oldest_unacked };
        self.framer.send_message(&StartPingCheck { ping_id }, out);
    }

    fn emit(
        &mut self,
        category: Category,
        body: &[u8],
        coding: Coding,
        reliable: bool,
        out: &mut impl Transmit,
    ) -> Sequence {
        if let Some(rate) = category.rate() {
            self.throttle.charge(rate, HEADER_LEN + body.len());
        }
        let mut flags = coding.flags();
        flags.set(Flags::RELIABLE, reliable);
        let sequence = self.framer.take_sequence();
        self.framer.send(flags, sequence, body, out);
        sequence
    }

    /// The bytes that [`send_now`](Self::send_now) may send, as of the last flush. It is zero while
    /// the category has queued messages or too many packets await acks. Spending more is a debt
    /// that later budgets repay.
    pub fn budget(&self, category: Category) -> usize {
        if self.backlog(category) > 0 || !self.flight.has_room(category == Category::Urgent) {
            return 0;
        }
        category.rate().map_or(usize::MAX, |rate| self.throttle.available(rate))
    }

    /// The bytes queued in a category.
    pub fn backlog(&self, category: Category) -> usize {
        self.queues[category as usize].bytes()
    }

    /// Sends a message's number and blocks at once, past the queue, and charges the category.
    pub fn send_now(
        &mut self,
        now: Instant,
        category: Category,
        payload: &[u8],
        coding: Coding,
        delivery: Delivery,
        out: &mut impl Transmit,
    ) -> Sequence {
        self.framer.ack_before_first_message(out);
        let tracked = delivery == Delivery::Tracked;
        let sequence = self.emit(category, payload, coding, tracked, out);
        if tracked {
            self.overflowed |= !self.flight.insert(now, sequence, None);
        }
        sequence
    }

    /// Every tracked packet comes out of here exactly once.
    pub fn poll_outcome(&mut self) -> Option<(Sequence, Outcome)> {
        self.flight.poll_outcome()
    }

    /// Ends a frame: sends acks on their own if they have waited long enough or are many.
    pub fn finish(&mut self, now: Instant, out: &mut impl Transmit) {
        if self.framer.acks_are_due(now) {
            self.framer.send_acks(out);
        }
    }

    /// Sends every owed ack now.
    pub fn flush_acks(&mut self, out: &mut impl Transmit) {
        self.framer.send_acks(out);
    }

    /// A paused viewer may stay silent for longer.
    pub fn pause(&mut self, paused: bool) {
        self.paused = paused;
    }

    pub fn health(&self, now: Instant) -> Health {
        let max_silence = if self.paused { MAX_PAUSED_SILENCE } else { MAX_SILENCE };
        if self.overflowed {
            Health::Overflowed
        } else if now >= self.last_heard + max_silence {
            Health::Silent
        } else {
            Health::Alive
        }
    }

    /// The number that the next packet will have.
    pub fn next_sequence(&self) -> Sequence {
        self.framer.next
    }

    /// No packet before this one still waits for its ack.
    pub fn is_acked_up_to(&self, sequence: Sequence) -> bool {
        self.flight.oldest().is_none_or(|oldest| !sequence.is_after(oldest))
    }

    /// Nothing is queued, unacked or owed an ack.
    pub fn is_drained(&self) -> bool {
        let queued = self.queues.iter().any(|queue| queue.bytes() > 0);
        !queued && self.flight.is_empty() && !self.framer.owes_acks()
    }

    /// The smoothed time from a packet to its answer, once there has been one.
    pub fn round_trip(&self) -> Option<Duration> {
        self.flight.round_trip.smoothed()
    }

    pub fn counters(&self) -> Counters {
        Counters { lost: self.flight.lost, ..self.framer.counters }
    }
}

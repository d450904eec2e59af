//! Turns messages into numbered datagrams, and gets the acks that we owe onto them.

use super::{Counters, Transmit};
use crate::protocol::packet::{self, Flags, Sequence};
use crate::protocol::{Message, messages::PacketAck};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// How long an ack waits for a packet to ride on. The viewer resends after a second at the soonest.
const ACK_DELAY: Duration = Duration::from_millis(100);
/// This many acks are worth a datagram of their own.
const MANY_ACKS: usize = 64;
/// Past this, acks are left out: the peer resends and is acked then.
const MAX_OWED_ACKS: usize = 2048;

thread_local! {
    /// Shared by a thread's circuits, which keeps it in cache and them small.
    static DATAGRAM: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub(super) struct Framer {
    pub next: Sequence,
    pub counters: Counters,
    owed: Vec<Sequence>,
    owed_since: Instant,
}

impl Framer {
    pub fn new(now: Instant) -> Self {
        Self { next: Sequence(1), counters: Counters::default(), owed: Vec::new(), owed_since: now }
    }

    pub fn owe_ack(&mut self, now: Instant, sequence: Sequence) {
        if self.owed.is_empty() {
            self.owed_since = now;
        }
        if self.owed.len() < MAX_OWED_ACKS {
            self.owed.push(sequence);
        }
    }

    pub fn owes_acks(&self) -> bool {
        !self.owed.is_empty()
    }

    pub fn acks_are_due(&self, now: Instant) -> bool {
        self.owes_acks() && (self.owed.len() >= MANY_ACKS || now >= self.owed_since + ACK_DELAY)
    }

    /// The viewer must see the ack of its `UseCircuitCode` before any message.
    pub fn ack_before_first_message(&mut self, out: &mut impl Transmit) {
        if self.counters.packets_sent == 0 {
            self.send_acks(out);
        }
    }

    pub fn send_acks(&mut self, out: &mut impl Transmit) {
        while self.owes_acks() {
            let sequence = self.take_sequence();
            let mut datagram = DATAGRAM.take();
            packet::begin(&mut datagram, Flags::empty(), sequence);
            // Written in place: the message's struct would allocate.
            let count = self.owed.len().min(u8::MAX.into());
            PacketAck::ID.write(&mut datagram);
            datagram.push(count as u8);
            datagram.extend(self.owed.drain(..count).flat_map(|ack| ack.0.to_le_bytes()));
            self.transmit(datagram, out);
        }
    }

    /// Sends a small message unreliably and uncoded.
    pub fn send_message<M: Message>(&mut self, message: &M, out: &mut impl Transmit) {
        let sequence = self.take_sequence();
        self.frame(Flags::empty(), sequence, out, |datagram| {
            M::ID.write(datagram);
            message.encode(datagram);
        });
    }

    pub fn send(&mut self, flags: Flags, sequence: Sequence, body: &[u8], out: &mut impl Transmit) {
        self.frame(flags, sequence, out, |datagram| datagram.extend_from_slice(body));
    }

    pub fn take_sequence(&mut self) -> Sequence {
        let sequence = self.next;
        self.next = sequence.next();
        sequence
    }

    fn frame(
        &mut self,
        flags: Flags,
        sequence: Sequence,
        out: &mut impl Transmit,
        write_body: impl FnOnce(&mut Vec<u8>),
    ) {
        let mut datagram = DATAGRAM.take();
        packet::begin(&mut datagram, flags, sequence);
        write_body(&mut datagram);
        let appended = packet::append_acks(&mut datagram, &self.owed);
        self.owed.drain(..appended);
        self.transmit(datagram, out);
    }

    fn transmit(&mut self, datagram: Vec<u8>, out: &mut impl Transmit) {
        self.counters.packets_sent += 1;
        self.counters.bytes_sent += datagram.len() as u64;
        out.transmit(&datagram);
        DATAGRAM.set(datagram);
    }
}

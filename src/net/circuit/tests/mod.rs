//! Circuits on a virtual clock.

mod lossy_link;
mod pacing;
mod reliability;

use super::*;
use crate::protocol::DecodeError;
use crate::protocol::packet;

const FRAME: Duration = Duration::from_millis(45);

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A message of any length that starts with its own number.
#[derive(Debug, PartialEq)]
struct Note(u32, usize);

impl Message for Note {
    const ID: MessageId = MessageId::High(200);
    const NAME: &'static str = "Note";
    const ZERO_CODED: bool = true;

    fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.0.to_le_bytes());
        out.resize(out.len() + self.1, 7);
    }

    fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let (number, padding) = body.split_first_chunk().ok_or(DecodeError::Truncated)?;
        Ok(Self(u32::from_le_bytes(*number), padding.len()))
    }
}

fn datagram(flags: Flags, sequence: u32, message: &impl Message) -> Vec<u8> {
    let (mut datagram, payload) = (Vec::new(), Payload::new(message));
    packet::begin(&mut datagram, flags | payload.coding().flags(), Sequence(sequence));
    datagram.extend(payload.bytes());
    datagram
}

/// The note that a datagram brings to the circuit's owner.
fn deliver(circuit: &mut Circuit, now: Instant, datagram: &[u8]) -> Option<Note> {
    let mut scratch = Vec::new();
    let message = circuit.receive(now, datagram, &mut scratch).unwrap();
    message.map(|(_, blocks)| Note::decode(blocks).unwrap())
}

fn ack(circuit: &mut Circuit, now: Instant, sequence: Sequence) {
    let packets = vec![crate::protocol::messages::packet_ack::Packets { id: sequence.0 }];
    let ack = crate::protocol::messages::PacketAck { packets };
    assert_eq!(deliver(circuit, now, &datagram(Flags::empty(), 0, &ack)), None);
}

fn frame(circuit: &mut Circuit, now: Instant) -> Vec<Vec<u8>> {
    let mut out = Vec::new();
    circuit.flush(now, &mut out);
    circuit.finish(now, &mut out);
    out
}

/// The datagrams that carry an `M`, with it.
fn carrying<M: Message>(datagrams: &[Vec<u8>]) -> Vec<(Packet<'_>, M)> {
    let mut scratch = Vec::new();
    let found = datagrams.iter().filter_map(|datagram| {
        let packet = Packet::parse(datagram).unwrap();
        let (id, blocks) = packet.message(&mut scratch).unwrap();
        (id == M::ID).then(|| (packet, M::decode(blocks).unwrap()))
    });
    found.collect()
}

fn send_tracked(circuit: &mut Circuit, now: Instant, out: &mut Vec<Vec<u8>>) -> Sequence {
    let payload = Payload::new(&Note(u32::MAX, 0));
    circuit.send_now(now, Category::Task, payload.bytes(), payload.coding(), Delivery::Tracked, out)
}

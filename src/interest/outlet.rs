//! Fills one viewer's packets, and remembers what each carried in case it is lost.
//!
//! A lost packet is not sent again. What it carried is marked as unseen, so the viewer gets the
//! newest state instead of a backlog.

use crate::net::{Category, Circuit, Coding, Delivery, MAX_PAYLOAD, Outcome, Payload, Transmit};
use crate::protocol::messages::{ImprovedTerseObjectUpdate, ObjectUpdateCached};
use crate::protocol::packet::Sequence;
use crate::protocol::{Message, MessageId, zero_code};
use crate::scene::ObjectSlot;
use region_format::{LocalId, RegionHandle};
use std::collections::VecDeque;
use std::time::Instant;

/// Keeps a packet of mostly zeros within the 8,192 bytes to which a viewer will expand it.
const MAX_BLOCKS_IN_PACKET: u8 = 24;

#[derive(Clone, Copy, Debug)]
pub enum Cargo {
    /// Index of a terrain tile, and of a patch within it.
    Patch(u16, u8),
    OverlayChunk(u16),
    Object(ObjectSlot),
    ObjectMotion(ObjectSlot),
    /// Index of a presence.
    Avatar(u32),
    AvatarMotion(u32),
    Kill(LocalId),
}

/// The part of an outlet that lasts from frame to frame.
#[derive(Default)]
pub struct Manifest {
    /// In order of sending, so each packet's cargo lies together.
    in_flight: VecDeque<(Sequence, Cargo)>,
    packet: Vec<u8>,
    loading: Vec<Cargo>,
}

impl Manifest {
    /// Forgets what has arrived, and hands back what has not.
    pub fn settle(&mut self, circuit: &mut Circuit, mut lost: impl FnMut(Cargo)) {
        while let Some((sequence, outcome)) = circuit.poll_outcome() {
            let carried = |&(by, _): &(Sequence, Cargo)| by == sequence;
            let Some(first) = self.in_flight.iter().position(carried) else { continue };
            let count = self.in_flight.range(first..).take_while(|entry| carried(entry)).count();
            let cargo = self.in_flight.drain(first..first + count);
            if outcome == Outcome::Lost {
                cargo.for_each(|(_, cargo)| lost(cargo));
            }
        }
    }
}

/// What heads every kind of object update.
#[derive(Clone, Copy)]
pub struct Letterhead {
    pub region: RegionHandle,
    /// `u16::MAX` at full speed.
    pub time_dilation: u16,
}

pub struct Outlet<'a, T> {
    now: Instant,
    letterhead: Letterhead,
    manifest: &'a mut Manifest,
    circuit: &'a mut Circuit,
    out: &'a mut T,
    /// The kind of the packet being filled, and where its count of blocks lies.
    open: Option<(MessageId, usize)>,
}

impl<'a, T: Transmit> Outlet<'a, T> {
    pub fn new(
        now: Instant,
        letterhead: Letterhead,
        manifest: &'a mut Manifest,
        circuit: &'a mut Circuit,
        out: &'a mut T,
    ) -> Self {
        Self { now, letterhead, manifest, circuit, out, open: None }
    }

    pub fn budget(&self, category: Category) -> usize {
        self.circuit.budget(category)
    }

    /// Adds a block to an object update of this kind, zero-coded unless it is terse. A packet that has been begun is
    /// always filled, since a small one costs as much to send as a full one; `false` means that
    /// the throttle allows no new packet.
    #[must_use]
    pub fn pack(&mut self, kind: MessageId, block: &[u8], cargo: Cargo) -> bool {
        let packet = &mut self.manifest.packet;
        let most = if kind == ObjectUpdateCached::ID { u8::MAX } else { MAX_BLOCKS_IN_PACKET };
        match self.open {
            Some((open, count_at))
                if open == kind
                    && packet[count_at] < most
                    && packet.len() + block.len() <= MAX_PAYLOAD =>
            {
                packet[count_at] += 1;
            }
            _ => {
                self.close();
                if self.budget(Category::Task) == 0 {
                    return false;
                }
                self.begin(kind);
            }
        }
        self.manifest.packet.extend_from_slice(block);
        self.manifest.loading.push(cargo);
        true
    }

    fn begin(&mut self, kind: MessageId) {
        let packet = &mut self.manifest.packet;
        packet.clear();
        // These numbers are one byte and never zero, and nor is the count: both code as themselves.
        kind.write(packet);
        let Letterhead { region, time_dilation } = self.letterhead;
        for field in [&region.0.to_le_bytes()[..], &time_dilation.to_le_bytes()] {
            match coding(kind) {
                Coding::ZeroCoded => zero_code::encode(field, packet),
                Coding::Plain => packet.extend_from_slice(field),
            }
        }
        self.open = Some((kind, packet.len()));
        packet.push(1);
    }

    /// Sends a whole message, after whatever was packed before it.
    pub fn send(
        &mut self,
        category: Category,
        payload: &Payload,
        cargo: impl IntoIterator<Item = Cargo>,
    ) {
        self.close();
        let (bytes, coding) = (payload.bytes(), payload.coding());
        let sequence =
            self.circuit.send_now(self.now, category, bytes, coding, Delivery::Tracked, self.out);
        self.manifest.in_flight.extend(cargo.into_iter().map(|cargo| (sequence, cargo)));
    }

    /// For a message that is repeated anyway.
    pub fn send_unreliable(&mut self, category: Category, payload: &Payload) {
        let (bytes, coding) = (payload.bytes(), payload.coding());
        self.circuit.send_now(self.now, category, bytes, coding, Delivery::Unreliable, self.out);
    }

    /// Sends the packet that is being filled.
    pub fn close(&mut self) {
        if let Some((kind, _)) = self.open.take() {
            let Manifest { in_flight, packet, loading } = self.manifest;
            let (coding, delivery) = (coding(kind), Delivery::Tracked);
            let sequence =
                self.circuit.send_now(self.now, Category::Task, packet, coding, delivery, self.out);
            in_flight.extend(loading.drain(..).map(|cargo| (sequence, cargo)));
        }
    }
}

/// Left as they are, full packets of terse updates are all of one size, and go out in one system call.
fn coding(kind: MessageId) -> Coding {
    if kind == ImprovedTerseObjectUpdate::ID { Coding::Plain } else { Coding::ZeroCoded }
}

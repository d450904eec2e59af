//! What a viewer has of one region: a circuit, an event queue and a picture.

use super::visit::llsd_of;
use super::{Picture, Reach, post};
use crossbeam::channel::Receiver;
use heartland::net::http::Response;
use heartland::net::{Category, Circuit};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::{CompletePingCheck, PacketAck, StartPingCheck};
use heartland::protocol::packet::{Flags, Packet};
use heartland::protocol::{Message, MessageId};
use region_format::RegionHandle;
use std::collections::BTreeSet;
use std::time::Instant;

pub struct Contact {
    pub handle: RegionHandle,
    /// The region's.
    pub port: u16,
    pub seed: String,
    pub picture: Picture,
    /// Every message in order of arrival, and every datagram as it came.
    pub messages: Vec<(MessageId, Vec<u8>)>,
    pub datagrams: Vec<Vec<u8>>,
    pub events: Vec<Llsd>,
    /// Polled for as long as it is set.
    pub event_queue: Option<String>,

    pub(super) circuit: Circuit,
    pub(super) heard_at: Instant,
    /// At a login the test does that.
    pub(super) answers_handshakes: bool,
    wants_capabilities: bool,
    /// The reliable packets that the region may still resend.
    recent: BTreeSet<u32>,
    request: Option<Receiver<Response>>,
    last_batch: Llsd,
}

impl Contact {
    pub(super) fn new(now: Instant, handle: RegionHandle, port: u16) -> Self {
        Self {
            handle,
            port,
            seed: String::new(),
            picture: Picture::default(),
            messages: Vec::new(),
            datagrams: Vec::new(),
            events: Vec::new(),
            event_queue: None,
            circuit: Circuit::new(now),
            heard_at: now,
            answers_handshakes: true,
            wants_capabilities: false,
            recent: BTreeSet::new(),
            request: None,
            last_batch: Llsd::Undef,
        }
    }

    /// Reliably, at the world's next tick.
    pub fn send(&mut self, message: &impl Message) {
        self.circuit.send(Category::Urgent, message);
    }

    pub fn all<M: Message>(&self) -> Vec<M> {
        let wanted = self.messages.iter().filter(|(id, _)| *id == M::ID);
        wanted.map(|(_, blocks)| M::decode(blocks).unwrap()).collect()
    }

    pub fn last<M: Message>(&self) -> Option<M> {
        let (_, blocks) = self.messages.iter().rfind(|(id, _)| *id == M::ID)?;
        Some(M::decode(blocks).unwrap())
    }

    /// The bodies of the events of this name.
    pub fn events_named(&self, name: &str) -> Vec<&Llsd> {
        let named = self.events.iter().filter(|event| event["message"].as_str() == name);
        named.map(|event| &event["body"]).collect()
    }

    /// As in Firestorm, a seed that it has already changes nothing, and another ends its polling.
    pub(super) fn set_seed(&mut self, seed: &str) {
        if self.seed != seed {
            (self.seed, self.wants_capabilities) = (seed.into(), true);
            (self.event_queue, self.request, self.last_batch) = (None, None, Llsd::Undef);
        }
    }

    /// The server has closed its connections.
    pub(super) fn hang_up(&mut self, server_uri: &str) {
        self.request.take_if(|_| self.seed.starts_with(server_uri));
    }

    /// Fetches its capabilities or polls its queue, and gives the events that have come.
    pub(super) fn poll(&mut self, web: &impl Reach) -> Vec<Llsd> {
        let mut events = Vec::new();
        if let Some(answer) = self.request.take_if(|request| !request.is_empty()) {
            let answer = answer.recv().unwrap();
            let is_seed = std::mem::take(&mut self.wants_capabilities);
            match answer.status {
                404 => self.event_queue = None,
                502 => {}
                _ if is_seed => {
                    self.event_queue = Some(llsd_of(&answer)["EventQueueGet"].to_text())
                }
                _ => {
                    let batch = llsd_of(&answer);
                    (events, self.last_batch) =
                        (batch["events"].as_array().to_vec(), batch["id"].clone());
                }
            }
        }
        if self.request.is_none() {
            let ask = |url: &str, body: Llsd| web.begin(url, || post(url, body.to_xml()));
            self.request = match &self.event_queue {
                _ if self.wants_capabilities => ask(&self.seed, Llsd::from_iter(["EventQueueGet"])),
                Some(url) => {
                    ask(url, llsd_map! { "ack" => self.last_batch.clone(), "done" => false })
                }
                None => None,
            };
        }
        events
    }

    /// The message in a datagram. Firestorm takes only a packet that is marked as resent for a
    /// repeat, which lets it go on with a region that has begun counting again.
    pub(super) fn receive(
        &mut self,
        now: Instant,
        datagram: &[u8],
    ) -> Option<(MessageId, Vec<u8>)> {
        let mut scratch = Vec::new();
        self.circuit.receive(now, datagram, &mut scratch).unwrap();
        self.heard_at = now;
        let packet = Packet::parse(datagram).unwrap();
        let is_known =
            packet.flags.contains(Flags::RELIABLE) && !self.recent.insert(packet.sequence.0);
        match packet.message(&mut scratch).unwrap() {
            _ if is_known && packet.flags.contains(Flags::RESENT) => None,
            (StartPingCheck::ID, blocks) => {
                let oldest = StartPingCheck::decode(blocks).unwrap().ping_id.oldest_unacked;
                self.recent = self.recent.split_off(&oldest);
                None
            }
            (PacketAck::ID | CompletePingCheck::ID, _) => None,
            (id, blocks) => Some((id, blocks.to_vec())),
        }
    }
}

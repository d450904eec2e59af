//! A viewer that keeps all that it is sent.

use super::visit::llsd_of;
use super::{Picture, begin_http, post};
use crossbeam::channel::Receiver;
use glam::{Quat, Vec3};
use heartland::host::Wiring;
use heartland::net::http::Response;
use heartland::net::{Category, Circuit};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::protocol::{CircuitCode, Message, MessageId};
use heartland::scene::locomotion::ControlFlags;
use region_format::{AgentId, SessionId};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

const UPDATE_PERIOD: Duration = Duration::from_millis(100);

pub struct TestViewer {
    pub agent: AgentId,
    pub session: SessionId,
    pub code: CircuitCode,
    pub login: Llsd,
    pub address: SocketAddr,
    /// The region's.
    pub port: u16,
    pub picture: Picture,
    /// Every message in order of arrival, and every datagram as it came.
    pub messages: Vec<(MessageId, Vec<u8>)>,
    pub datagrams: Vec<Vec<u8>>,
    pub events: Vec<Llsd>,
    /// Polled for as long as it is set.
    pub event_queue: Option<String>,

    // What each `AgentUpdate` says. With no camera of its own, it looks from the avatar.
    pub keys: ControlFlags,
    pub facing: Quat,
    pub update_flags: u8,
    pub camera: Option<Vec3>,
    pub draw_distance: f32,
    /// Sends nothing at all, like one that has crashed.
    pub silent: bool,

    circuit: Circuit,
    update_due: Instant,
    poll: Option<Receiver<Response>>,
    last_batch: Llsd,
}

impl TestViewer {
    pub(super) fn new(now: Instant, address: SocketAddr, login: Llsd) -> Self {
        Self {
            agent: login["agent_id"].as_uuid().into(),
            session: login["session_id"].as_uuid().into(),
            code: CircuitCode(login["circuit_code"].as_i32() as u32),
            port: login["sim_port"].as_i32() as u16,
            login,
            address,
            picture: Picture::default(),
            messages: Vec::new(),
            datagrams: Vec::new(),
            events: Vec::new(),
            event_queue: None,
            keys: ControlFlags::empty(),
            facing: Quat::IDENTITY,
            update_flags: 0,
            camera: None,
            draw_distance: 64.0,
            silent: false,
            circuit: Circuit::new(now),
            update_due: now,
            poll: None,
            last_batch: Llsd::Undef,
        }
    }

    /// The block with which most requests begin.
    pub fn agent_data(&self) -> AgentData {
        AgentData { agent_id: self.agent, session_id: self.session }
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

    /// Where it shows its own avatar.
    pub fn position(&self, now: Instant) -> Vec3 {
        self.picture.find(self.agent).expect("it has no avatar").position(now)
    }

    pub fn open_circuit(&mut self) {
        let (code, session_id, id) = (self.code, self.session, self.agent);
        self.send(&UseCircuitCode {
            circuit_code: use_circuit_code::CircuitCode { code, session_id, id },
        });
    }

    pub fn answer_handshake(&mut self) {
        self.send(&RegionHandshakeReply { agent_data: self.agent_data(), ..Default::default() });
    }

    pub fn complete_movement(&mut self) {
        let (agent_id, session_id, circuit_code) = (self.agent, self.session, self.code);
        let agent_data = complete_agent_movement::AgentData { agent_id, session_id, circuit_code };
        self.send(&CompleteAgentMovement { agent_data });
    }

    pub fn log_out(&mut self) {
        self.send(&LogoutRequest { agent_data: self.agent_data() });
    }

    /// Its datagrams of this tick, each with the port that it goes to.
    pub(super) fn speak(&mut self, now: Instant, wiring: &Wiring) -> Vec<(u16, Vec<u8>)> {
        if self.silent {
            return Vec::new();
        }
        self.poll_events(wiring);
        if now >= self.update_due && self.picture.find(self.agent).is_some() {
            self.update_due = now + UPDATE_PERIOD;
            let agent_data = agent_update::AgentData {
                agent_id: self.agent,
                session_id: self.session,
                body_rotation: self.facing,
                camera_center: self.camera.unwrap_or(self.position(now)),
                far: self.draw_distance,
                flags: self.update_flags,
                control_flags: self.keys.bits(),
                ..Default::default()
            };
            self.circuit.send_unreliable(Category::Urgent, &AgentUpdate { agent_data });
        }
        let mut datagrams = Vec::new();
        self.circuit.flush(now, &mut datagrams);
        self.circuit.finish(now, &mut datagrams);
        datagrams.into_iter().map(|bytes| (self.port, bytes)).collect()
    }

    fn poll_events(&mut self, wiring: &Wiring) {
        if let Some(answer) = self.poll.take_if(|poll| !poll.is_empty()) {
            let answer = answer.recv().unwrap();
            if answer.status == 404 {
                self.event_queue = None;
            } else {
                let batch = llsd_of(&answer);
                self.events.extend_from_slice(batch["events"].as_array());
                self.last_batch = batch["id"].clone();
            }
        }
        if let (Some(url), None) = (&self.event_queue, &self.poll) {
            let body = llsd_map! { "ack" => self.last_batch.clone(), "done" => false };
            self.poll = Some(begin_http(wiring, post(url, body.to_xml())));
        }
    }

    pub(super) fn hear(&mut self, now: Instant, port: u16, datagram: &[u8]) {
        assert_eq!(port, self.port, "a datagram came from a port that was never advertised");
        self.datagrams.push(datagram.to_vec());
        let mut scratch = Vec::new();
        if let Some((id, blocks)) = self.circuit.receive(now, datagram, &mut scratch).unwrap() {
            self.picture.apply(now, id, blocks);
            self.messages.push((id, blocks.to_vec()));
        }
    }
}

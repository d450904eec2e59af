//! A viewer that keeps all that it is sent, and follows regions' directions as Firestorm does.

use super::{Contact, Reach, Thing};
use glam::{Quat, Vec3};
use heartland::net::Category;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::*;
use heartland::protocol::{CircuitCode, Message, MessageId};
use heartland::scene::locomotion::ControlFlags;
use heartland::services::TeleportFlags;
use heartland::transfer::offset_between;
use region_format::{AgentId, RegionHandle, SessionId};
use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};
use uuid::Uuid;

/// Firestorm drops a region that it has not heard for this long.
const CIRCUIT_TIMEOUT: Duration = Duration::from_secs(100);

/// It dereferences to the region that its avatar is in.
pub struct TestViewer {
    pub agent: AgentId,
    pub session: SessionId,
    pub code: CircuitCode,
    pub login: Llsd,
    pub address: SocketAddr,
    pub neighbours: Vec<Contact>,
    /// The messages and the events of all regions in order, each with its region.
    pub transcript: Vec<(RegionHandle, MessageId, Vec<u8>)>,
    pub all_events: Vec<(RegionHandle, Llsd)>,
    /// Why Firestorm would have shown that it is logged out. This one goes on talking.
    pub disconnected: Option<String>,
    /// Each time that it was sent on, received or let go, for the story of a failure.
    pub moves: Vec<(Instant, String)>,

    // What each `AgentUpdate` says. With no camera of its own, it looks from the avatar.
    pub keys: ControlFlags,
    pub facing: Quat,
    pub update_flags: u8,
    pub camera: Option<Vec3>,
    pub draw_distance: f32,
    pub update_period: Duration,
    /// Bits a second. Each region that it arrives in is told.
    pub throttles: Option<[f32; 7]>,
    /// Sends nothing at all, like one that has crashed.
    pub silent: bool,
    /// Spares itself the decoding of terrain.
    pub is_light: bool,
    /// It takes no notice of the events of these names.
    pub ignores: Vec<&'static str>,

    current: Contact,
    advertised: BTreeSet<u16>,
    update_due: Instant,
}

impl Deref for TestViewer {
    type Target = Contact;

    fn deref(&self) -> &Contact {
        &self.current
    }
}

impl DerefMut for TestViewer {
    fn deref_mut(&mut self) -> &mut Contact {
        &mut self.current
    }
}

impl TestViewer {
    pub(super) fn new(now: Instant, address: SocketAddr, login: Llsd) -> Self {
        let [x, y, port] = ["region_x", "region_y", "sim_port"].map(|it| login[it].as_i32() as u32);
        let mut current = Contact::new(now, RegionHandle::from_metres(x, y), port as u16);
        (current.seed, current.answers_handshakes) = (login["seed_capability"].to_text(), false);
        Self {
            agent: login["agent_id"].as_uuid().into(),
            session: login["session_id"].as_uuid().into(),
            code: CircuitCode(login["circuit_code"].as_i32() as u32),
            login,
            address,
            neighbours: Vec::new(),
            transcript: Vec::new(),
            all_events: Vec::new(),
            disconnected: None,
            moves: Vec::new(),
            keys: ControlFlags::empty(),
            facing: Quat::IDENTITY,
            update_flags: 0,
            camera: None,
            draw_distance: 64.0,
            update_period: Duration::from_millis(100),
            throttles: None,
            silent: false,
            is_light: false,
            ignores: Vec::new(),
            advertised: [current.port].into(),
            current,
            update_due: now,
        }
    }

    /// The block with which most requests begin.
    pub fn agent_data(&self) -> AgentData {
        AgentData { agent_id: self.agent, session_id: self.session }
    }

    /// To the current region.
    pub fn send(&mut self, message: &impl Message) {
        self.current.send(message);
    }

    /// The current region first.
    pub fn regions(&self) -> impl Iterator<Item = &Contact> {
        std::iter::once(&self.current).chain(&self.neighbours)
    }

    pub fn regions_mut(&mut self) -> impl Iterator<Item = &mut Contact> {
        std::iter::once(&mut self.current).chain(&mut self.neighbours)
    }

    pub fn region(&self, handle: RegionHandle) -> Option<&Contact> {
        self.regions().find(|region| region.handle == handle)
    }

    /// A prim or an avatar, and the region that it is shown in.
    pub fn find(&self, id: impl Into<Uuid>) -> Option<(RegionHandle, &Thing)> {
        let id = id.into();
        self.regions().find_map(|region| Some((region.handle, region.picture.find(id)?)))
    }

    /// From every region, even those that it has dropped.
    pub fn heard<M: Message>(&self) -> Vec<M> {
        let wanted = self.transcript.iter().filter(|(_, id, _)| *id == M::ID);
        wanted.map(|(.., blocks)| M::decode(blocks).unwrap()).collect()
    }

    /// Empties all that it has kept but its pictures.
    pub fn forget_history(&mut self) {
        (self.transcript, self.all_events) = Default::default();
        for region in self.regions_mut() {
            (region.messages, region.datagrams, region.events) = Default::default();
            (region.picture.arrivals, region.picture.kills) = Default::default();
        }
    }

    /// Where it shows its own avatar, in the frame of the current region or of its seat.
    pub fn position(&self, now: Instant) -> Vec3 {
        let (region, avatar) = self.find(self.agent).expect("it has no avatar");
        avatar.position(now) + offset_between(region, self.handle)
    }

    pub fn open_circuit(&mut self) {
        self.send(&self.circuit_claim());
    }

    pub fn answer_handshake(&mut self) {
        self.send(&self.handshake_reply());
    }

    pub fn complete_movement(&mut self) {
        self.send(&self.movement());
    }

    pub fn log_out(&mut self) {
        self.send(&LogoutRequest { agent_data: self.agent_data() });
    }

    fn circuit_claim(&self) -> UseCircuitCode {
        let (code, session_id, id) = (self.code, self.session, self.agent);
        UseCircuitCode { circuit_code: use_circuit_code::CircuitCode { code, session_id, id } }
    }

    fn handshake_reply(&self) -> RegionHandshakeReply {
        RegionHandshakeReply { agent_data: self.agent_data(), ..Default::default() }
    }

    pub fn movement(&self) -> CompleteAgentMovement {
        let (agent_id, session_id, circuit_code) = (self.agent, self.session, self.code);
        let agent_data = complete_agent_movement::AgentData { agent_id, session_id, circuit_code };
        CompleteAgentMovement { agent_data }
    }

    pub fn send_throttles(&mut self) {
        let Some(rates) = self.throttles else { return };
        let (agent_id, session_id, circuit_code) = (self.agent, self.session, self.code);
        let throttles = rates.map(f32::to_le_bytes).concat();
        self.send(&AgentThrottle {
            agent_data: agent_throttle::AgentData { agent_id, session_id, circuit_code },
            throttle: agent_throttle::Throttle { gen_counter: 0, throttles },
        });
    }

    /// Its datagrams of this tick, each with the port that it goes to.
    pub(super) fn speak(&mut self, now: Instant, web: &impl Reach) -> Vec<(u16, Vec<u8>)> {
        if self.silent {
            return Vec::new();
        }
        self.neighbours.retain(|region| now < region.heard_at + CIRCUIT_TIMEOUT);
        let first_new = self.all_events.len();
        for region in std::iter::once(&mut self.current).chain(&mut self.neighbours) {
            for event in region.poll(web) {
                self.all_events.push((region.handle, event.clone()));
                region.events.push(event);
            }
        }
        for index in first_new..self.all_events.len() {
            self.obey(now, &self.all_events[index].1.clone());
        }
        if now >= self.update_due && self.find(self.agent).is_some() {
            self.update_due = now + self.update_period;
            let agent_data = agent_update::AgentData {
                agent_id: self.agent,
                session_id: self.session,
                body_rotation: self.facing,
                camera_center: self.camera.unwrap_or_else(|| self.eye(now)),
                far: self.draw_distance,
                flags: self.update_flags,
                control_flags: self.keys.bits(),
                ..Default::default()
            };
            self.circuit.send_unreliable(Category::Urgent, &AgentUpdate { agent_data });
        }
        let (mut spoken, mut datagrams) = (Vec::new(), Vec::new());
        for region in self.regions_mut() {
            region.circuit.flush(now, &mut datagrams);
            region.circuit.finish(now, &mut datagrams);
            spoken.extend(datagrams.drain(..).map(|bytes| (region.port, bytes)));
        }
        spoken
    }

    /// At its avatar, or at its seat.
    fn eye(&self, now: Instant) -> Vec3 {
        let seat = self.find(self.agent).and_then(|(region, avatar)| {
            let seat = self.region(region)?.picture.things.get(&avatar.summary.parent?)?;
            Some(seat.position(now) + offset_between(region, self.handle))
        });
        seat.unwrap_or_else(|| self.position(now))
    }

    fn obey(&mut self, now: Instant, event: &Llsd) {
        let (name, body) = (event["message"].as_str(), &event["body"]);
        let (claim, movement) = (self.circuit_claim(), self.movement());
        if let "TeleportFinish" | "CrossedRegion" = name {
            self.moves.push((now, name.into()));
        }
        match name {
            _ if self.ignores.contains(&name) => {}
            "EnableSimulator" => {
                let info = &body["SimulatorInfo"][0];
                self.add_region(now, &info["Handle"], &info["Port"]).send(&claim);
            }
            "EstablishAgentCommunication" => {
                let host: SocketAddr = body["sim-ip-and-port"].as_str().parse().unwrap();
                if let Some(region) = self.at_port(host.port()) {
                    region.set_seed(body["seed-capability"].as_str());
                }
            }
            "TeleportFinish" => {
                let info = &body["Info"][0];
                assert_eq!(info["AgentID"].as_uuid(), self.agent.0);
                let flags = TeleportFlags::from_bits_retain(info["TeleportFlags"].as_u32());
                self.keys.set(ControlFlags::FLY, flags.contains(TeleportFlags::IS_FLYING));
                let region = self.add_region(now, &info["RegionHandle"], &info["SimPort"]);
                region.send(&claim);
                region.send(&movement);
                region.set_seed(info["SeedCapability"].as_str());
            }
            "CrossedRegion" => {
                assert_eq!(body["AgentData"][0]["SessionID"].as_uuid(), self.session.0);
                let info = &body["RegionData"][0];
                // It opens no circuit, and sends nothing where it has none.
                if let Some(region) = self.at_port(info["SimPort"].as_i32() as u16) {
                    assert_eq!(region.handle.0, info["RegionHandle"].as_u64());
                    region.send(&movement);
                    region.set_seed(info["SeedCapability"].as_str());
                }
            }
            _ => {}
        }
    }

    fn at_port(&mut self, port: u16) -> Option<&mut Contact> {
        self.regions_mut().find(|region| region.port == port)
    }

    fn add_region(&mut self, now: Instant, handle: &Llsd, port: &Llsd) -> &mut Contact {
        let (handle, port) = (RegionHandle(handle.as_u64()), port.as_i32() as u16);
        match self.region(handle) {
            Some(known) => assert_eq!(known.port, port, "a region was given a second address"),
            None => self.neighbours.push(Contact::new(now, handle, port)),
        }
        self.advertised.insert(port);
        self.at_port(port).unwrap()
    }

    pub fn hear(&mut self, now: Instant, port: u16, datagram: &[u8]) {
        assert!(self.advertised.contains(&port), "a datagram came from a port never advertised");
        let (reply, is_light) = (self.handshake_reply(), self.is_light);
        let Some(region) = self.at_port(port) else { return };
        region.datagrams.push(datagram.to_vec());
        let Some((id, blocks)) = region.receive(now, datagram) else { return };
        if is_light && id == LayerData::ID {
            return;
        }
        let (handle, described) = (region.handle, region.picture.apply(now, id, &blocks));
        region.messages.push((id, blocks.clone()));
        if id == RegionHandshake::ID && region.answers_handshakes {
            region.send(&reply);
        }
        // A viewer has one of each UUID, which belongs to the region that described it last.
        for other in self.regions_mut().filter(|other| other.port != port) {
            described.iter().for_each(|&thing| other.picture.give_up(thing));
        }
        if let AgentMovementComplete::ID | DisableSimulator::ID = id {
            let deed = if id == DisableSimulator::ID { "let go" } else { "received" };
            self.moves.push((now, format!("{deed} at port {port}")));
        }
        match id {
            AgentMovementComplete::ID => {
                if let Some(next) = self.neighbours.iter_mut().find(|region| region.port == port) {
                    let stated = AgentMovementComplete::decode(&blocks).unwrap().data.region_handle;
                    assert_eq!(stated, handle);
                    self.current.answers_handshakes = true;
                    std::mem::swap(&mut self.current, next);
                }
                self.send_throttles();
            }
            DisableSimulator::ID if port == self.port => {
                self.disconnected = Some("its own region was disabled".into());
            }
            DisableSimulator::ID => self.neighbours.retain(|region| region.port != port),
            KickUser::ID => {
                self.disconnected = Some(KickUser::decode(&blocks).unwrap().user_info.reason);
            }
            _ => {}
        }
        self.transcript.push((handle, id, blocks));
    }
}

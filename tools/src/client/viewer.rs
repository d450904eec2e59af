//! A viewer's session, from the login reply to logout, with no socket and no clock.

use super::actions::{Awaited, Fetch};
use super::link::Link;
use super::scene::{Receipt, Scene};
use super::travel::Transit;
use super::{Failure, Land, Post, Purpose, Reply, Request, Session};
use crate::measure::{Action, Diary};
use glam::{Quat, Vec3};
use heartland::net::Health;
use heartland::protocol::messages::*;
use heartland::protocol::{DecodeError, Message, MessageId, split};
use heartland::scene::locomotion::ControlFlags;
use region_format::{LocalId, RegionHandle};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

pub const UPDATE_PERIOD: Duration = Duration::from_millis(100);
const MAX_ARRIVAL: Duration = Duration::from_secs(120);
const MAX_LOGOUT: Duration = Duration::from_secs(20);

/// Resend, land, wind, cloud, objects, textures and assets: 2,486 in all.
const THROTTLES_KBIT: [f32; 7] = [150.0, 170.0, 0.0, 0.0, 1500.0, 446.0, 220.0];
/// "Send all objects", "my cache is empty" and "send me my own appearance".
const HANDSHAKE_FLAGS: u32 = 0b111;
const MAX_REQUEST_BYTES: usize = 1000;

pub struct Viewer {
    pub session: Session,
    pub diary: Diary,
    /// Radians anticlockwise from east.
    pub heading: f32,
    pub keys: ControlFlags,
    draw_distance: f32,
    prims_wanted: usize,
    stage: Stage,
    /// Never empty. The first is the region that the avatar is in.
    pub(super) links: Vec<Link>,
    pub(super) transit: Option<Transit>,
    /// The region that the avatar last crossed out of, and when.
    pub(super) came_from: Option<(RegionHandle, Instant)>,
    pub(super) awaited: Option<Awaited>,
    pub(super) fetch: Option<Fetch>,
    /// There is a request that should not wait for the next update.
    pub(super) is_eager: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    AskingSeed,
    Connecting,
    Arriving,
    /// In the region, but yet to see its own avatar.
    Unseen,
    Present,
    Leaving {
        deadline: Instant,
    },
    Gone,
}

impl Viewer {
    pub fn new(
        now: Instant,
        session: Session,
        diary: Diary,
        draw_distance: f32,
        prims_wanted: usize,
    ) -> Self {
        let mut link = Link::new(now, &session, session.address, session.land);
        link.caps.set_seed(session.seed.clone());
        Self {
            session,
            diary,
            heading: 0.0,
            keys: ControlFlags::empty(),
            draw_distance,
            prims_wanted,
            stage: Stage::AskingSeed,
            links: vec![link],
            transit: None,
            came_from: None,
            awaited: None,
            fetch: None,
            is_eager: true,
        }
    }

    pub fn is_present(&self) -> bool {
        self.stage == Stage::Present
    }

    pub fn is_leaving(&self) -> bool {
        matches!(self.stage, Stage::Leaving { .. } | Stage::Gone)
    }

    pub fn is_gone(&self) -> bool {
        self.stage == Stage::Gone
    }

    pub fn land(&self) -> Land {
        self.links[0].land
    }

    pub fn scene(&mut self) -> &mut Scene {
        &mut self.links[0].scene
    }

    pub fn position(&self, now: Instant) -> Vec3 {
        self.links[0].scene.own_fix().map_or(Vec3::ZERO, |fix| fix.extrapolate(now))
    }

    pub fn into_diary(mut self, now: Instant) -> Diary {
        self.close_journal(now);
        self.diary
    }

    pub(super) fn close_journal(&mut self, now: Instant) {
        if let Some(journal) = self.scene().journal.take() {
            self.diary.keep(now, journal);
        }
    }

    pub fn receive(
        &mut self,
        now: Instant,
        from: SocketAddr,
        datagram: &[u8],
        scratch: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        let Some(link) = self.link_at(from) else { return Ok(()) };
        let understood = match self.links[link].circuit.receive(now, datagram, scratch) {
            Ok(Some((KickUser::ID, body))) if link == 0 => {
                let reason = KickUser::decode(body).map(|kick| kick.user_info.reason);
                return Err(Failure::Kicked(reason.unwrap_or_default()));
            }
            Ok(Some((DisableSimulator::ID | CloseCircuit::ID, _))) => return self.disable(link),
            Ok(Some((id, body))) => self.handle(now, link, id, body).is_ok(),
            Ok(None) => true,
            Err(_) => false,
        };
        if !understood {
            self.diary.fail(&Failure::Undecodable);
        }
        // Any answer shows that the circuit is open. OpenSimulator's handshake waits for this.
        if self.stage == Stage::Connecting {
            self.stage = Stage::Arriving;
            self.links[0].complete_movement(&self.session);
        }
        self.note_progress(now);
        Ok(())
    }

    pub(super) fn link_at(&self, address: SocketAddr) -> Option<usize> {
        self.links.iter().position(|link| link.address == address)
    }

    fn handle(
        &mut self,
        now: Instant,
        index: usize,
        id: MessageId,
        body: &[u8],
    ) -> Result<(), DecodeError> {
        let agent_data = self.agent_data();
        let link = &mut self.links[index];
        let receipt = Receipt { at: now, sequence: link.circuit.last_sequence() };
        match id {
            ImprovedTerseObjectUpdate::ID => link.scene.read_terse(receipt, body)?,
            ObjectUpdateCompressed::ID => link.scene.read_compressed(receipt, body)?,
            ObjectUpdate::ID => link.scene.read_full(receipt, body)?,
            ObjectUpdateCached::ID => request(link, &agent_data, link.scene.read_cached(body)?),
            KillObject::ID => link.scene.read_kill(body)?,
            RegionHandshake::ID => {
                let it = RegionHandshake::decode(body)?.region_info;
                link.textures = Some([
                    it.terrain_detail0,
                    it.terrain_detail1,
                    it.terrain_detail2,
                    it.terrain_detail3,
                ]);
                let region_info = region_handshake_reply::RegionInfo { flags: HANDSHAKE_FLAGS };
                link.send(&RegionHandshakeReply { agent_data, region_info });
            }
            AgentMovementComplete::ID => {
                let arrival = AgentMovementComplete::decode(body)?;
                if self.stage == Stage::Arriving {
                    self.stage = Stage::Unseen;
                    self.diary.server = arrival.sim_data.channel_version;
                    self.set_throttles();
                } else {
                    self.arrive(now, index, arrival.data.position);
                }
            }
            TeleportFailed::ID => self.teleport_failed(TeleportFailed::decode(body)?.info.reason),
            LogoutReply::ID if self.is_leaving() => {
                self.diary.logouts += 1;
                self.stage = Stage::Gone;
            }
            _ if index == 0 && self.awaited.is_some() => self.read_answer(now, id, body)?,
            _ => {}
        }
        Ok(())
    }

    fn note_progress(&mut self, now: Instant) {
        let requested = self.session.requested;
        if self.stage == Stage::Unseen && self.scene().own_fix().is_some() {
            self.stage = Stage::Present;
            match self.diary.arrival {
                None => self.diary.arrival = Some(now - requested),
                Some(_) => self.diary.time(Action::Relog, now - requested),
            }
        }
        if self.diary.whole_scene.is_none()
            && self.is_present()
            && self.links[0].scene.prims() >= self.prims_wanted
        {
            self.diary.whole_scene = self.diary.requested.map(|first| now - first);
        }
        if self.awaited.is_some() {
            self.look_for_answer(now);
        }
    }

    /// The HTTP requests to make. Except at an update, only those that cannot wait: this bounds
    /// the rate at which a server that keeps failing is asked.
    pub fn requests(&mut self, at_update: bool) -> Vec<(Purpose, Request)> {
        if !(std::mem::take(&mut self.is_eager) || at_update) || self.is_leaving() {
            return Vec::new();
        }
        let polls = self.links.iter_mut();
        let polls =
            polls.filter_map(|it| Some((Purpose::Region(it.address), it.caps.next_request()?)));
        let fetch = self.fetch.as_mut().and_then(Fetch::next_request);
        polls.chain(fetch.map(|request| (Purpose::Fetch, request))).collect()
    }

    pub fn needs(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Region(address) => self.link_at(address).is_some(),
            Purpose::Fetch => true,
        }
    }

    pub fn on_reply(
        &mut self,
        now: Instant,
        purpose: Purpose,
        reply: Reply,
    ) -> Result<(), Failure> {
        let Purpose::Region(address) = purpose else {
            self.fetched(now, reply);
            return Ok(());
        };
        let link = self.link_at(address).filter(|&link| self.links[link].caps.is_asking());
        let Some(link) = link else { return Ok(()) };
        let events = match self.links[link].caps.on_reply(reply, &self.session.hosts) {
            Ok(Some(events)) => events,
            // A region may end its queue before the circuit, when the avatar is elsewhere.
            Err(Failure::EventQueue(_) | Failure::Seed(_)) if link > 0 || self.is_in_transit() => {
                return Ok(());
            }
            other => return other.map(drop),
        };
        self.is_eager = true;
        if self.stage == Stage::AskingSeed {
            self.stage = Stage::Connecting;
            self.links[0].use_circuit_code(&self.session);
        }
        self.diary.events += events.as_array().len();
        events.as_array().iter().try_for_each(|event| self.on_event(now, address, event))
    }

    /// Sends answers without waiting for the next [`update`](Self::update).
    pub fn hurry(&mut self, now: Instant, out: &mut impl Post) {
        self.links.iter_mut().for_each(|link| link.hurry(now, out));
    }

    /// Sends `AgentUpdate`, acks and all else that is due. Call it every [`UPDATE_PERIOD`].
    pub fn update(&mut self, now: Instant, out: &mut impl Post) -> Result<(), Failure> {
        match self.stage {
            Stage::Leaving { deadline } if now >= deadline => {
                self.diary.fail(&Failure::NoLogoutReply);
                self.stage = Stage::Gone;
            }
            Stage::Leaving { .. } | Stage::Gone => {}
            _ if self.links[0].circuit.health(now) != Health::Alive => {
                return Err(Failure::Silence);
            }
            Stage::Present => {
                self.check_transit(now)?;
                self.check_awaited(now);
            }
            _ if now >= self.session.requested + MAX_ARRIVAL => return Err(Failure::NeverArrived),
            Stage::AskingSeed => return Ok(()),
            _ => {}
        }
        for _ in self.links.extract_if(1.., |link| link.circuit.health(now) != Health::Alive) {
            self.diary.fail(&Failure::SilentNeighbour);
        }
        let mut update = self.is_present().then(|| self.agent_update(now));
        self.links.iter_mut().for_each(|link| link.flush(now, update.take().as_ref(), out));
        Ok(())
    }

    pub fn log_out(&mut self, now: Instant) {
        if self.stage == Stage::AskingSeed {
            self.stage = Stage::Gone;
        } else if !self.is_leaving() {
            self.close_journal(now);
            self.stage = Stage::Leaving { deadline: now + MAX_LOGOUT };
            self.ask_to_log_out();
        }
    }

    pub(super) fn ask_to_log_out(&mut self) {
        self.send(&LogoutRequest { agent_data: self.agent_data() });
    }

    fn agent_update(&self, now: Instant) -> AgentUpdate {
        let rotation = Quat::from_rotation_z(self.heading);
        let agent_data = agent_update::AgentData {
            agent_id: self.session.agent,
            session_id: self.session.id,
            body_rotation: rotation,
            head_rotation: rotation,
            camera_center: self.position(now),
            camera_at_axis: rotation * Vec3::X,
            camera_left_axis: rotation * Vec3::Y,
            camera_up_axis: Vec3::Z,
            far: self.draw_distance,
            control_flags: self.keys.bits(),
            ..Default::default()
        };
        AgentUpdate { agent_data }
    }

    pub(super) fn set_throttles(&mut self) {
        let Session { agent: agent_id, id: session_id, circuit_code, .. } = self.session;
        let throttles = THROTTLES_KBIT.iter().flat_map(|kbit| (kbit * 1e3).to_le_bytes()).collect();
        self.send(&AgentThrottle {
            agent_data: agent_throttle::AgentData { agent_id, session_id, circuit_code },
            throttle: agent_throttle::Throttle { gen_counter: 0, throttles },
        });
    }

    pub(super) fn agent_data(&self) -> AgentData {
        AgentData { agent_id: self.session.agent, session_id: self.session.id }
    }

    pub(super) fn send(&mut self, message: &impl Message) {
        self.links[0].send(message);
    }
}

fn request(link: &mut Link, agent_data: &AgentData, prims: Vec<LocalId>) {
    let block = |id| request_multiple_objects::ObjectData { cache_miss_type: 0, id };
    let wrap = |object_data| RequestMultipleObjects { agent_data: agent_data.clone(), object_data };
    for message in split(prims.into_iter().map(block), MAX_REQUEST_BYTES, wrap) {
        link.send(&message);
    }
}

//! A viewer's side of the circuit, from `UseCircuitCode` to logout, with no socket and no clock.

use super::scene::{Receipt, Scene};
use super::{Failure, Session};
use crate::behaviour::Walker;
use crate::measure::Journal;
use glam::{Quat, Vec3, Vec3Swizzles};
use heartland::net::{Category, Circuit, Health, Transmit};
use heartland::protocol::messages::*;
use heartland::protocol::{DecodeError, Message, MessageId, split};
use region_format::LocalId;
use std::time::{Duration, Instant};

pub const UPDATE_PERIOD: Duration = Duration::from_millis(100);
const MAX_ARRIVAL: Duration = Duration::from_secs(120);
/// Like a viewer, a bot leaves without a reply after this.
const MAX_LOGOUT: Duration = Duration::from_secs(5);

const DRAW_DISTANCE_METRES: f32 = 256.0;
/// Resend, land, wind, cloud, objects, textures and assets: 2,486 in all.
const THROTTLES_KBIT: [f32; 7] = [150.0, 170.0, 0.0, 0.0, 1500.0, 446.0, 220.0];
/// "Send all objects", "my cache is empty" and "send me my own appearance".
const HANDSHAKE_FLAGS: u32 = 0b111;
/// `AT_POS` and `FAST_AT`: what a viewer sends while the forward key is held.
const WALK_CONTROLS: u32 = 1 | 1 << 10;
const MAX_REQUEST_BYTES: usize = 1000;

pub struct Bot {
    pub session: Session,
    circuit: Circuit,
    stage: Stage,
    scene: Scene,
    walker: Walker,
    prims_wanted: usize,
    outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Connecting,
    Arriving,
    Present,
    Leaving { deadline: Instant },
    Gone,
}

/// What became of one bot. Times run from its login request.
#[derive(Default)]
pub struct Outcome {
    pub requested: Option<Instant>,
    pub arrival: Option<Duration>,
    pub whole_scene: Option<Duration>,
    pub logged_out: bool,
    pub events: usize,
    pub undecodable: usize,
    pub failure: Option<Failure>,
    pub journal: Option<Journal>,
}

impl Bot {
    pub fn new(now: Instant, session: Session, walker: Walker, prims_wanted: usize) -> Self {
        let mut circuit = Circuit::new(now);
        let circuit_code = use_circuit_code::CircuitCode {
            code: session.circuit_code,
            session_id: session.id,
            id: session.agent,
        };
        circuit.send(Category::Urgent, &UseCircuitCode { circuit_code });
        let outcome = Outcome { requested: Some(session.requested), ..Outcome::default() };
        let scene = Scene::new(session.agent);
        Self { session, circuit, stage: Stage::Connecting, scene, walker, prims_wanted, outcome }
    }

    /// It walks, and has the whole scene.
    pub fn is_ready(&self) -> bool {
        self.outcome.whole_scene.is_some()
    }

    pub fn is_leaving(&self) -> bool {
        matches!(self.stage, Stage::Leaving { .. } | Stage::Gone)
    }

    pub fn is_gone(&self) -> bool {
        self.stage == Stage::Gone
    }

    pub fn into_outcome(self) -> Outcome {
        Outcome { journal: self.scene.journal, ..self.outcome }
    }

    pub fn keep_journal(&mut self, now: Instant) {
        self.scene.keep_journal(now);
    }

    pub fn receive(
        &mut self,
        now: Instant,
        datagram: &[u8],
        scratch: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        let understood = match self.circuit.receive(now, datagram, scratch) {
            Ok(Some((KickUser::ID, body))) if !self.is_leaving() => {
                let reason = KickUser::decode(body).map(|kick| kick.user_info.reason);
                return Err(Failure::Kicked(reason.unwrap_or_default()));
            }
            Ok(Some((DisableSimulator::ID | CloseCircuit::ID, _))) if !self.is_leaving() => {
                return Err(Failure::Closed);
            }
            Ok(Some((id, body))) => self.handle(now, id, body).is_ok(),
            Ok(None) => true,
            Err(_) => false,
        };
        self.outcome.undecodable += usize::from(!understood);
        // Any answer shows that the circuit is open. OpenSimulator's handshake waits for this.
        if self.stage == Stage::Connecting {
            self.complete_movement();
        }
        if !self.is_ready() {
            self.note_progress(now);
        }
        Ok(())
    }

    fn handle(&mut self, now: Instant, id: MessageId, body: &[u8]) -> Result<(), DecodeError> {
        let receipt = Receipt { at: now, sequence: self.circuit.last_sequence() };
        match id {
            ImprovedTerseObjectUpdate::ID => self.scene.read_terse(receipt, body)?,
            ObjectUpdateCompressed::ID => self.scene.read_compressed(receipt, body)?,
            ObjectUpdate::ID => self.scene.read_full(receipt, body)?,
            ObjectUpdateCached::ID => self.request(self.scene.read_cached(body)?),
            KillObject::ID => self.scene.read_kill(body)?,
            RegionHandshake::ID => {
                let region_info = region_handshake_reply::RegionInfo { flags: HANDSHAKE_FLAGS };
                self.send(&RegionHandshakeReply { agent_data: self.agent_data(), region_info });
            }
            AgentMovementComplete::ID if self.stage == Stage::Arriving => {
                self.stage = Stage::Present;
                self.set_throttles();
            }
            LogoutReply::ID if self.is_leaving() => {
                self.outcome.logged_out = true;
                self.stage = Stage::Gone;
            }
            _ => {}
        }
        Ok(())
    }

    fn note_progress(&mut self, now: Instant) {
        if self.stage == Stage::Present && self.scene.own_fix().is_some() {
            let elapsed = now - self.session.requested;
            self.outcome.arrival.get_or_insert(elapsed);
            self.outcome.whole_scene = (self.scene.prims() >= self.prims_wanted).then_some(elapsed);
        }
    }

    /// Sends the steps of a login without waiting for the next [`update`](Self::update).
    pub fn hurry(&mut self, now: Instant, out: &mut impl Transmit) {
        if self.outcome.arrival.is_none() {
            self.circuit.flush(now, out);
        }
    }

    /// Steers, and sends `AgentUpdate`, acks and all else that is due. Call it every [`UPDATE_PERIOD`].
    pub fn update(&mut self, now: Instant, out: &mut impl Transmit) -> Result<(), Failure> {
        match self.stage {
            Stage::Leaving { deadline } if now >= deadline => self.stage = Stage::Gone,
            Stage::Leaving { .. } | Stage::Gone => {}
            _ if self.circuit.health(now) != Health::Alive => return Err(Failure::Silence),
            _ if self.outcome.arrival.is_some() => self.walk(now),
            _ if now >= self.session.requested + MAX_ARRIVAL => return Err(Failure::NeverArrived),
            _ => {}
        }
        self.circuit.flush(now, out);
        self.circuit.flush_acks(out);
        Ok(())
    }

    pub fn log_out(&mut self, now: Instant) {
        if !self.is_leaving() {
            self.stage = Stage::Leaving { deadline: now + MAX_LOGOUT };
            self.send(&LogoutRequest { agent_data: self.agent_data() });
        }
    }

    fn walk(&mut self, now: Instant) {
        let Some(position) = self.scene.own_fix().map(|fix| fix.extrapolate(now)) else { return };
        if self.walker.steer(now, position.xy())
            && let Some(journal) = &mut self.scene.journal
        {
            journal.turned(now, self.walker.heading());
        }
        let rotation = Quat::from_rotation_z(self.walker.heading());
        let agent_data = agent_update::AgentData {
            agent_id: self.session.agent,
            session_id: self.session.id,
            body_rotation: rotation,
            head_rotation: rotation,
            camera_center: position,
            camera_at_axis: rotation * Vec3::X,
            camera_left_axis: rotation * Vec3::Y,
            camera_up_axis: Vec3::Z,
            far: DRAW_DISTANCE_METRES,
            control_flags: WALK_CONTROLS,
            ..Default::default()
        };
        self.circuit.send_unreliable(Category::Urgent, &AgentUpdate { agent_data });
    }

    fn complete_movement(&mut self) {
        self.stage = Stage::Arriving;
        let Session { agent: agent_id, id: session_id, circuit_code, .. } = self.session;
        let agent_data = complete_agent_movement::AgentData { agent_id, session_id, circuit_code };
        self.send(&CompleteAgentMovement { agent_data });
    }

    fn set_throttles(&mut self) {
        let Session { agent: agent_id, id: session_id, circuit_code, .. } = self.session;
        let throttles = THROTTLES_KBIT.iter().flat_map(|kbit| (kbit * 1e3).to_le_bytes()).collect();
        self.send(&AgentThrottle {
            agent_data: agent_throttle::AgentData { agent_id, session_id, circuit_code },
            throttle: agent_throttle::Throttle { gen_counter: 0, throttles },
        });
    }

    fn request(&mut self, prims: Vec<LocalId>) {
        let block = |id| request_multiple_objects::ObjectData { cache_miss_type: 0, id };
        let wrap =
            |object_data| RequestMultipleObjects { agent_data: self.agent_data(), object_data };
        for message in split(prims.into_iter().map(block), MAX_REQUEST_BYTES, wrap) {
            self.send(&message);
        }
    }

    fn agent_data(&self) -> AgentData {
        AgentData { agent_id: self.session.agent, session_id: self.session.id }
    }

    fn send(&mut self, message: &impl Message) {
        self.circuit.send(Category::Urgent, message);
    }
}

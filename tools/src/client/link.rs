//! What a viewer holds for one region, be it the avatar's or a neighbour.

use super::Session;
use super::caps::Caps;
use super::scene::Scene;
use glam::{DVec2, Vec2};
use heartland::net::{Category, Circuit, Coding, Delivery, Transmit};
use heartland::protocol::messages::*;
use heartland::protocol::{Message, zero_code};
use region_format::{AssetId, RegionHandle, RegionSize};
use std::net::SocketAddr;
use std::time::Instant;

/// Where a viewer's datagrams go.
pub trait Post {
    fn post(&mut self, to: SocketAddr, datagram: &[u8]);
}

struct Addressed<'a, P>(&'a mut P, SocketAddr);

impl<P: Post> Transmit for Addressed<'_, P> {
    fn transmit(&mut self, datagram: &[u8]) {
        self.0.post(self.1, datagram);
    }
}

/// A region's place on the grid, and its size in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Land {
    pub handle: RegionHandle,
    pub size: Vec2,
}

impl Land {
    /// A size that was not given is zero.
    pub fn new(handle: RegionHandle, size: [u32; 2]) -> Self {
        let size = size.map(|side| side.max(RegionSize::STANDARD.metres()) as f32);
        Self { handle, size: size.into() }
    }

    /// Its south-west corner as seen from that of `other`.
    pub fn corner_from(&self, other: &Self) -> Vec2 {
        let [(x, y), (west, south)] = [self, other].map(|land| land.handle.metres());
        (DVec2::new(x.into(), y.into()) - DVec2::new(west.into(), south.into())).as_vec2()
    }

    pub fn shares_a_side_with(&self, other: &Self) -> bool {
        let corner = other.corner_from(self);
        let overlap = self.size.min(corner + other.size) - corner.max(Vec2::ZERO);
        overlap.min_element() == 0.0 && overlap.max_element() > 0.0
    }
}

pub struct Link {
    pub address: SocketAddr,
    pub land: Land,
    pub circuit: Circuit,
    pub caps: Caps,
    pub scene: Scene,
    /// Those of the ground, once the handshake has come.
    pub textures: Option<[AssetId; 4]>,
    has_mail: bool,
    plain: Vec<u8>,
    coded: Vec<u8>,
}

impl Link {
    pub fn new(now: Instant, session: &Session, address: SocketAddr, land: Land) -> Self {
        Self {
            address,
            land,
            circuit: Circuit::new(now),
            caps: Caps::default(),
            scene: Scene::new(session.agent, land),
            textures: None,
            has_mail: false,
            plain: Vec::new(),
            coded: Vec::new(),
        }
    }

    pub fn send(&mut self, message: &impl Message) {
        self.circuit.send(Category::Urgent, message);
        self.has_mail = true;
    }

    pub fn use_circuit_code(&mut self, session: &Session) {
        let Session { agent: id, id: session_id, circuit_code: code, .. } = *session;
        let circuit_code = use_circuit_code::CircuitCode { code, session_id, id };
        self.send(&UseCircuitCode { circuit_code });
    }

    pub fn complete_movement(&mut self, session: &Session) {
        let Session { agent: agent_id, id: session_id, circuit_code, .. } = *session;
        let agent_data = complete_agent_movement::AgentData { agent_id, session_id, circuit_code };
        self.send(&CompleteAgentMovement { agent_data });
    }

    /// Sends what has been queued, if anything has.
    pub fn hurry(&mut self, now: Instant, out: &mut impl Post) {
        if std::mem::take(&mut self.has_mail) {
            self.circuit.flush(now, &mut Addressed(out, self.address));
        }
    }

    /// Sends all that is due, with the acks riding on the update if there is one.
    pub fn flush(&mut self, now: Instant, update: Option<&AgentUpdate>, out: &mut impl Post) {
        let out = &mut Addressed(out, self.address);
        self.has_mail = false;
        self.circuit.flush(now, out);
        if let Some(update) = update {
            self.plain.clear();
            self.coded.clear();
            AgentUpdate::ID.write(&mut self.plain);
            update.encode(&mut self.plain);
            zero_code::encode(&self.plain, &mut self.coded);
            let (coding, delivery) = (Coding::ZeroCoded, Delivery::Unreliable);
            self.circuit.send_now(now, Category::Urgent, &self.coded, coding, delivery, out);
        }
        self.circuit.flush_acks(out);
    }
}

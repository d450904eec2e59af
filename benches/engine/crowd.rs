//! A whole region in which 1,000 avatars walk, each with a viewer, on a wire that sends nothing.

use glam::{Quat, Vec2, Vec3, vec2};
use heartland::host::config::Config;
use heartland::host::data_folder::DataFolder;
use heartland::host::{Next, RegionControl, Runner, Task, Wiring};
use heartland::net::{Category, Circuit, DatagramSink, Inbound};
use heartland::profiler::Frame;
use heartland::protocol::messages::*;
use heartland::protocol::{CircuitCode, Message};
use heartland::scene::locomotion::ControlFlags;
use heartland::services::{Arrival, AvatarName, CapsPath, NewAgent, Purpose, embedded};
use heartland::viewer::{Papers, Region, Wire};
use parking_lot::Mutex;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use region_format::{AgentId, SessionId};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

pub const AVATARS: usize = 1000;
const PLAZA_SIDE: f32 = 64.0;
const FRAMES_BETWEEN_TURNS: usize = 88;
/// Until every viewer has been sent every avatar and the ground.
const WARM_UP_FRAMES: usize = 220;
const RELIABLE: u8 = 0x40;

/// Keeps only the numbers that each viewer must acknowledge, without which the region would stop
/// sending. A viewer's port is its index.
struct NullWire(Vec<Mutex<Vec<u32>>>);

impl Wire for NullWire {
    fn port(&self) -> u16 {
        9000
    }

    fn send_to(&self, address: SocketAddr, datagram: &[u8]) {
        if datagram[0] & RELIABLE != 0 {
            let sequence = u32::from_be_bytes(datagram[1..5].try_into().unwrap());
            self.0[usize::from(address.port())].lock().push(sequence);
        }
    }

    fn expect(&self, _: CircuitCode, _: SessionId, _: AgentId) {}

    fn forget(&self, _: CircuitCode) {}
}

struct Walker {
    agent: NewAgent,
    circuit: Circuit,
    facing: Quat,
}

pub struct Crowd {
    runner: Runner,
    control: RegionControl,
    wire: Arc<NullWire>,
    walkers: Vec<Walker>,
    now: Instant,
    frames: usize,
    random: StdRng,
    _kept: (Wiring, tempfile::TempDir),
}

impl Crowd {
    pub fn gather() -> Self {
        Self::of(AVATARS)
    }

    pub fn of(avatars: usize) -> Self {
        let (data, now) = (tempfile::tempdir().unwrap(), Instant::now());
        let mut config = Config::load(DataFolder::open(data.path()).unwrap(), 0, 0).unwrap();
        config.regions[0].max_agents = AVATARS as u32;
        let wiring = Wiring::new(&config, embedded::in_memory().unwrap(), 0).unwrap();
        wiring.simulator.set_logins_open(true);
        let wire = Arc::new(NullWire((0..AVATARS).map(|_| Mutex::default()).collect()));
        let bind = |_| Ok(wire.clone() as Arc<dyn Wire>);
        let (mut runner, control) =
            wiring.open_region(&config.regions[0], now, || (), bind).unwrap();
        control.local.mailbox.post(|_| ()).unwrap();
        while runner.turn(now) == Next::WhenWoken {
            assert!(control.status.load().trouble.is_none(), "the region did not wake");
            std::thread::yield_now();
        }
        let (mut random, region) = (StdRng::seed_from_u64(1), runner.region().unwrap());
        let arrive = |number| {
            let walker = Walker::new(number, spot(&mut random), now);
            region.admit(walker.agent.clone(), Papers::default()).unwrap();
            walker
        };
        let walkers = (0..avatars as u32).map(arrive).collect();
        let _kept = (wiring, data);
        let mut crowd = Self { runner, control, wire, walkers, now, frames: 0, random, _kept };
        (0..WARM_UP_FRAMES).for_each(|_| _ = crowd.frame());
        let viewers = &mut crowd.runner.region().unwrap().viewers;
        let mut is_served =
            |it: &Walker| viewers.get_mut(it.agent.id).unwrap().interest().is_some();
        assert!(crowd.walkers.iter().all(&mut is_served));
        crowd
    }

    pub fn region(&mut self) -> &mut Region {
        self.runner.region().unwrap()
    }

    /// Runs the next frame, and gives the profiler's record of it.
    pub fn frame(&mut self) -> Frame {
        self.frames += 1;
        let presences = &self.runner.region().unwrap().scene.presences;
        for (index, walker) in self.walkers.iter_mut().enumerate() {
            let beat = self.frames + index;
            if let Some(avatar) =
                presences.avatar(walker.agent.id).filter(|_| beat.is_multiple_of(2))
            {
                if (beat / 2).is_multiple_of(FRAMES_BETWEEN_TURNS / 2) {
                    let way = spot(&mut self.random) - avatar.position().truncate();
                    walker.facing = Quat::from_rotation_z(way.to_angle());
                }
                walker.report(avatar.position(), &std::mem::take(&mut *self.wire.0[index].lock()));
            }
            let mut datagrams: Vec<Vec<u8>> = Vec::new();
            walker.circuit.flush(self.now, &mut datagrams);
            let (code, from) =
                (walker.agent.circuit_code, (Ipv4Addr::LOCALHOST, index as u16).into());
            for bytes in datagrams {
                let inbound = Inbound { code, from, at: self.now, urgent: false, bytes };
                assert!(self.control.local.mailbox.deliver(inbound));
            }
        }
        let Next::At(next) = self.runner.turn(self.now) else { panic!("the region stopped") };
        self.now = next;
        self.control.history.after(0).pop().unwrap().frame.clone()
    }
}

impl Walker {
    fn new(number: u32, at: Vec2, now: Instant) -> Self {
        let (agent_id, session_id, code) =
            (AgentId::random(), SessionId::random(), CircuitCode(number + 1));
        let agent = NewAgent {
            id: agent_id,
            name: AvatarName::new("Walker", &format!("Number{number}")).unwrap(),
            session: session_id,
            secure_session: SessionId::random(),
            circuit_code: code,
            caps_path: CapsPath::random(),
            purpose: Purpose::Login,
            position: at.extend(0.0),
            look_at: Vec3::X,
            arrival: Arrival::Chosen,
            viewer: String::new(),
            address: Ipv4Addr::LOCALHOST.into(),
            nearby: None,
            draw_distance: None,
            children: Vec::new(),
            tick: None,
            unread: Arc::default(),
        };
        let facing = Quat::from_rotation_z((Vec2::splat(128.0) - at).to_angle());
        let mut walker = Self { agent, circuit: Circuit::new(now), facing };
        let circuit_code = use_circuit_code::CircuitCode { code, session_id, id: agent_id };
        walker.send(&UseCircuitCode { circuit_code });
        let agent_data = AgentData { agent_id, session_id };
        walker.send(&RegionHandshakeReply { agent_data, ..Default::default() });
        let agent_data =
            complete_agent_movement::AgentData { agent_id, session_id, circuit_code: code };
        walker.send(&CompleteAgentMovement { agent_data });
        let rates = [150e3_f32, 170e3, 34e3, 34e3, 1500e3, 446e3, 152e3];
        let mut throttle = AgentThrottle::default();
        (throttle.agent_data.agent_id, throttle.agent_data.session_id) = (agent_id, session_id);
        throttle.throttle.throttles = rates.into_iter().flat_map(f32::to_le_bytes).collect();
        walker.send(&throttle);
        walker
    }

    fn send(&mut self, message: &impl Message) {
        self.circuit.send_unreliable(Category::Urgent, message);
    }

    fn report(&mut self, position: Vec3, received: &[u32]) {
        let agent_data = agent_update::AgentData {
            agent_id: self.agent.id,
            session_id: self.agent.session,
            body_rotation: self.facing,
            camera_center: position,
            far: 256.0,
            control_flags: ControlFlags::AT_POS.bits(),
            ..Default::default()
        };
        self.send(&AgentUpdate { agent_data });
        for ids in received.chunks(heartland::protocol::MAX_BLOCKS) {
            let packets = ids.iter().map(|&id| packet_ack::Packets { id }).collect();
            self.send(&PacketAck { packets });
        }
    }
}

fn spot(random: &mut StdRng) -> Vec2 {
    (vec2(random.random(), random.random()) - 0.5) * PLAZA_SIDE + 128.0
}

//! The real server, killed again and again while somebody builds in it.
//!
//! `KILL_ROUNDS=200 cargo test --test it kills::` runs it for longer.

use crate::binary::{Running, World};
use glam::Vec3;
use heartland::net::{Category, Circuit};
use heartland::protocol::llsd::llsd_map;
use heartland::protocol::messages::*;
use heartland::protocol::object_update::{PCODE_AVATAR, Summary};
use heartland::protocol::{CircuitCode, Message, xmlrpc};
use heartland::services::Password;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use region_format::{LocalId, RegionId, RegionStore};
use std::collections::BTreeMap;
use std::net::UdpSocket;
use std::time::{Duration, Instant};
use uuid::Uuid;

const REGION: RegionId = RegionId::from_u128(1);
const PROMISE: Duration = Duration::from_secs(1);
const TRASH: u8 = 6;
const MOVE_LINKSET: u8 = 0x09;

/// The heights at which each box was shown, and from when; `None` once it was shown to be gone.
type History = BTreeMap<Uuid, Vec<(Instant, Option<f32>)>>;

struct Builder {
    socket: UdpSocket,
    circuit: Circuit,
    me: AgentData,
    boxes: BTreeMap<LocalId, Uuid>,
    history: History,
    asked_to_delete: Vec<Uuid>,
    has_arrived: bool,
}

impl Builder {
    fn log_in(server: &Running) -> Self {
        let fields = llsd_map! {
            "first" => "Test", "last" => "One", "start" => "uri:Site&100&100&0",
            "passwd" => Password::new("secret").unwrap().to_login(),
        };
        let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
        let mut reply =
            ureq::post(server.shown("Grid address").unwrap()).send(call.to_xml()).unwrap();
        let login = xmlrpc::parse_response(&reply.body_mut().read_to_vec().unwrap()).unwrap();
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.connect(("127.0.0.1", login["sim_port"].as_i32() as u16)).unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(30))).unwrap();

        let (id, session_id) =
            (login["agent_id"].as_uuid().into(), login["session_id"].as_uuid().into());
        let (me, code) = (AgentData { agent_id: id, session_id }, login["circuit_code"].as_i32());
        let (mut circuit, code) = (Circuit::new(Instant::now()), CircuitCode(code as u32));
        let circuit_code = use_circuit_code::CircuitCode { code, session_id, id };
        circuit.send(Category::Urgent, &UseCircuitCode { circuit_code });
        let agent_data =
            complete_agent_movement::AgentData { agent_id: id, session_id, circuit_code: code };
        circuit.send(Category::Urgent, &CompleteAgentMovement { agent_data });
        let region_info = region_handshake_reply::RegionInfo { flags: 2 };
        circuit
            .send(Category::Urgent, &RegionHandshakeReply { agent_data: me.clone(), region_info });
        Self {
            socket,
            circuit,
            me,
            boxes: BTreeMap::new(),
            history: History::new(),
            asked_to_delete: Vec::new(),
            has_arrived: false,
        }
    }

    /// Sends what is queued, and listens until there is a pause.
    fn exchange(&mut self) {
        let mut datagrams = Vec::new();
        self.circuit.flush(Instant::now(), &mut datagrams);
        self.circuit.flush_acks(&mut datagrams);
        datagrams.iter().for_each(|datagram| _ = self.socket.send(datagram));
        let (mut buffer, mut scratch) = ([0; 8192], Vec::new());
        while let Ok(length) = self.socket.recv(&mut buffer) {
            let now = Instant::now();
            match self.circuit.receive(now, &buffer[..length], &mut scratch).unwrap() {
                Some((ObjectUpdate::ID, blocks)) => {
                    for block in ObjectUpdate::decode(blocks).unwrap().object_data {
                        self.see(now, Summary::of_full(&block).unwrap());
                    }
                }
                Some((KillObject::ID, blocks)) => {
                    let killed = KillObject::decode(blocks).unwrap().object_data;
                    for id in killed.iter().filter_map(|block| self.boxes.remove(&block.id)) {
                        self.history.entry(id).or_default().push((now, None));
                    }
                }
                _ => {}
            }
        }
    }

    fn see(&mut self, now: Instant, thing: Summary) {
        if thing.pcode == PCODE_AVATAR {
            self.has_arrived = true;
        } else {
            self.boxes.insert(thing.local_id, thing.full_id);
            self.history
                .entry(thing.full_id)
                .or_default()
                .push((now, Some(thing.motion.position.z)));
        }
    }

    /// Makes a box, raises one, or deletes one. Boxes only ever rise.
    fn edit(&mut self, random: &mut StdRng, height: f32) {
        let (agent_data, at) = (self.me.clone(), Vec3::new(110.0, 100.0, height));
        let chosen = self.boxes.keys().nth(random.random_range(0..self.boxes.len() + 2)).copied();
        match chosen {
            Some(object_local_id) if random.random_bool(0.2) => {
                self.asked_to_delete.push(self.boxes[&object_local_id]);
                let mut delete = DeRezObject { agent_data, ..Default::default() };
                (delete.agent_block.destination, delete.agent_block.packet_count) = (TRASH, 1);
                delete.object_data = vec![de_rez_object::ObjectData { object_local_id }];
                self.circuit.send(Category::Urgent, &delete);
            }
            Some(object_local_id) if random.random_bool(0.5) => {
                let data = at.to_array().map(f32::to_le_bytes).concat();
                let block = multiple_object_update::ObjectData {
                    object_local_id,
                    r#type: MOVE_LINKSET,
                    data,
                };
                self.circuit.send(
                    Category::Urgent,
                    &MultipleObjectUpdate { agent_data, object_data: vec![block] },
                );
            }
            _ => {
                let mut add = ObjectAdd::default();
                (add.agent_data.agent_id, add.agent_data.session_id) =
                    (agent_data.agent_id, agent_data.session_id);
                let shape = &mut add.object_data;
                (shape.p_code, shape.path_curve, shape.profile_curve, shape.bypass_raycast) =
                    (9, 16, 1, 1);
                (shape.ray_start, shape.ray_end, shape.scale) =
                    (at + Vec3::Z, at, Vec3::splat(0.5));
                self.circuit.send(Category::Urgent, &add);
            }
        }
    }
}

#[test]
fn kill_9_during_edits_loses_nothing_older_than_a_second() {
    let rounds: u64 = std::env::var("KILL_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap());
    let world =
        World::with_regions(&format!("[Site]\nRegionUUID = {REGION}\nLocation = 1000,1000"));
    // So that kills fall in the middle of snapshots too.
    std::fs::write(world.path("heartland.toml"), "snapshot_max_seconds = 1").unwrap();
    world.add_user(&["Test One"], "secret").unwrap();
    let (mut earlier, mut checked) = (BTreeMap::new(), 0);
    for round in 0..rounds {
        let mut random = StdRng::seed_from_u64(round);
        let server = world.serve().unwrap();
        let (mut builder, began) = (Builder::log_in(&server), Instant::now());
        let is_under_way = |builder: &Builder| {
            builder.history.values().any(|shown| shown[0].0.elapsed() > PROMISE)
        };
        let (mut height, mut edits_to_go) = (30.0, random.random_range(1..25));
        while edits_to_go > 0 {
            assert!(began.elapsed().as_secs() < 120, "round {round} got nowhere");
            if builder.has_arrived {
                height += 1.0;
                builder.edit(&mut random, height);
                edits_to_go -= u32::from(is_under_way(&builder));
            }
            builder.exchange();
        }
        std::thread::sleep(Duration::from_micros(random.random_range(0..50_000)));
        let killed_at = Instant::now();
        drop(server);

        let store = RegionStore::open(world.path(&format!("snapshots/{REGION}"))).unwrap();
        let objects = store.latest().unwrap().unwrap().load().unwrap().objects;
        let stored: BTreeMap<_, _> =
            objects.iter().map(|it| (it.id().0, it.position().z)).collect();
        assert_eq!(stored.len(), objects.len(), "round {round} doubled an object");
        assert!(
            earlier.iter().all(|(id, z)| stored.get(id) == Some(z)),
            "round {round} undid another"
        );
        for (id, shown) in &builder.history {
            let Some(old) = shown.iter().rposition(|(at, _)| killed_at - *at > PROMISE) else {
                continue;
            };
            // The disk may be ahead of what was shown, by the last edit or two.
            let (promised, found) = (shown[old].1, stored.get(id).copied());
            let may_be_gone = builder.asked_to_delete.contains(id);
            let holds = found
                .map_or(may_be_gone, |found| promised.is_some_and(|promised| found >= promised));
            assert!(holds, "round {round}: {id} was {promised:?} and is {found:?}");
            checked += 1;
        }
        earlier = stored;
    }
    println!("{rounds} kills, {checked} objects checked");
    assert!(checked >= rounds);
}

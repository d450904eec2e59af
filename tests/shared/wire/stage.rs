//! One of the recorded regions, run by us on a grid whose other regions are a tape.

use super::capture::{Message, capture};
use super::grid::{self, ALDER, BIRCH, CEDAR, OLIVE, SESSION, TESS};
use super::tape::Tape;
use super::verdict::{ALL, Side, compare};
use crate::harness::{Guest, Plan, World};
use crate::robust::double::Robust;
use crossbeam::channel::{Receiver, Sender, unbounded};
use glam::Vec3;
use heartland::net::Network;
use heartland::net::http::{Handler, Request, Responder, Response};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::scene::Scene;
use heartland::services::CapsPath;
use heartland::viewer::Router;
use region_format::{Estate, Object, PrimId, RegionHandle, RegionId};
use std::io::{BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Stage {
    pub world: World,
    pub robust: Robust,
    pub peers: Tape,
    door: (SocketAddr, Receiver<(Request, Responder)>),
    _network: Network,
    _folder: tempfile::TempDir,
}

/// The real HTTP server reads and writes the bytes, and the world answers on its own clock.
struct Door(Arc<Router>, Sender<(Request, Responder)>);

impl Handler for Door {
    fn handle(&self, request: Request, responder: Responder) {
        self.1.send((request, responder)).unwrap();
    }

    fn body_limit(&self, head: &Request) -> usize {
        self.0.body_limit(head)
    }
}

/// A request that the world has been given.
pub struct Pending {
    socket: BufReader<TcpStream>,
    responder: Responder,
    pub answer: Receiver<Response>,
}

pub fn handle_of(region: RegionId) -> RegionHandle {
    let [x, y] = ["locX", "locY"].map(|name| grid::region(region)[name].parse().unwrap());
    RegionHandle::from_metres(x, y)
}

impl Stage {
    pub fn start(ours: RegionId) -> Self {
        let (robust, peers, folder) = (grid::start(), Tape::start(), tempfile::tempdir().unwrap());
        peers.play(&[10, 24, 28, 40, 53]);
        for id in [ALDER, BIRCH, CEDAR].into_iter().filter(|&id| id != ours) {
            let mut region = grid::region(id);
            region.insert("serverURI".into(), peers.url());
            robust.state().regions.insert(id.to_string(), region);
        }
        grid::stock(&robust, &[19, 75, 80, 79]);
        grid::stock_asset(&robust, 20);
        grid::ask(&robust, &capture(26).request);

        let services = grid::join(robust.url(), folder.path());
        let estate = services.estates.of_region(ours).unwrap();
        let owned = Estate { owner: Some(OLIVE), revision: estate.revision + 1, ..estate };
        assert!(services.estates.store(&owned).unwrap());
        let (region, (x, y)) = (grid::region(ours), handle_of(ours).metres());
        let (name, metres) = (&region["regionName"], region["sizeX"].parse().unwrap());
        let mut plan = Plan::default().region(name, [x / 256, y / 256], metres);
        (plan.regions[0].0.id, plan.settings.grid) = (ours, Some(robust.settings()));
        if ours == ALDER {
            let mut parcels = crate::archives::import("wire/oars/alder-256.oar", 256, 0).0.parcels;
            // The archive was saved with a ban that the visit did not meet.
            parcels.iter_mut().for_each(|it| (it.owner, it.access) = (OLIVE, Vec::new()));
            plan.regions[0].1.parcels = parcels;
        }
        let world = plan.start().crash_into(services);

        let (network, (sender, requests)) = (Network::start().unwrap(), unbounded());
        let door = Arc::new(Door(world.wiring.router.clone(), sender));
        let address = network.listen_http((Ipv4Addr::LOCALHOST, 0).into(), door).unwrap();
        Self { world, robust, peers, door: (address, requests), _network: network, _folder: folder }
    }

    /// Alder, with Tess logged in as she was, and looking into Birch.
    pub fn visited() -> (Self, Guest) {
        let mut stage = Self::start(ALDER);
        stage.replay(&[12, 13]);
        let tess = stage.connect(13);
        stage.complete_movement(tess);
        let mut look = AgentSetAppearance::default();
        (look.agent_data.agent_id, look.agent_data.session_id) = (TESS, SESSION);
        look.object_data.texture_entry =
            serde_json::from_str(&capture(13).request.get::<String>("packed_appearance.te8"))
                .unwrap();
        stage.world[tess].send(&look);
        stage.world.until("the neighbour", |world| !world[tess].neighbours.is_empty());
        (stage, tess)
    }

    pub fn begin(&mut self, request: &Message) -> Pending {
        let mut socket = BufReader::new(TcpStream::connect(self.door.0).unwrap());
        socket.get_ref().set_read_timeout(Some(PATIENCE)).unwrap();
        let [head, body] = request.on_the_wire();
        socket.get_mut().write_all(&head).unwrap();
        if request.header("Expect").is_some() {
            // OpenSimulator leaves such a caller waiting. HTTP asks for this.
            assert_eq!(Message::read(&mut socket).unwrap().word(1), "100");
        }
        socket.get_mut().write_all(&body).unwrap();
        let (request, responder) = self.door.1.recv_timeout(PATIENCE).unwrap();
        Pending { socket, responder, answer: self.world.begin_http(request) }
    }

    #[track_caller]
    pub fn finish(&mut self, Pending { mut socket, responder, answer }: Pending) -> Message {
        self.world.until("the answer", |_| !answer.is_empty());
        responder.respond(answer.recv().unwrap());
        Message::read(&mut socket).unwrap()
    }

    #[track_caller]
    pub fn ask(&mut self, request: &Message) -> Message {
        let pending = self.begin(request);
        self.finish(pending)
    }

    /// Sends each recorded request as it is, and expects the recorded reply.
    #[track_caller]
    pub fn replay(&mut self, numbers: &[u8]) {
        for &number in numbers {
            compare(Side::Answered, number, &self.ask(&capture(number).request), ALL);
        }
    }

    /// A recorded request, at the address that we give that capability.
    pub fn readdressed(&mut self, number: u8, tess: Guest, capability: &str) -> Message {
        let url = self.world.capability(tess, capability).expect(capability);
        let request = capture(number).request;
        let recorded = Request::new("GET", request.word(1)).path;
        request.replacing(recorded.trim_end_matches('/'), Request::new("GET", &url).path)
    }

    /// Tess's viewer opens the circuit and the seed that this CreateAgent has announced.
    pub fn connect(&mut self, number: u8) -> Guest {
        let (announced, here) = (capture(number).request, self.world.info(0));
        let seed = CapsPath::new(&announced.get::<String>("caps_path")).unwrap();
        let (x, y) = here.handle.metres();
        let tess = self.world.add_viewer(llsd_map! {
            "agent_id" => TESS, "session_id" => SESSION,
            "circuit_code" => announced.get::<i32>("circuit_code"),
            "region_x" => x as i32, "region_y" => y as i32, "sim_port" => i32::from(here.udp.port()),
            "seed_capability" => seed.seed_url(&here.server_uri),
        });
        let event_queue = self.world.capability(tess, "EventQueueGet");
        let viewer = &mut self.world[tess];
        (viewer.event_queue, viewer.is_light) = (event_queue, true);
        (viewer.draw_distance, viewer.throttles) = (128.0, Some([200_000.0; 7]));
        viewer.open_circuit();
        self.world.until("the handshake", |world| world[tess].last::<RegionHandshake>().is_some());
        self.world[tess].answer_handshake();
        tess
    }

    pub fn complete_movement(&mut self, tess: Guest) {
        self.world[tess].complete_movement();
        self.world.until("her avatar", |world| world[tess].picture.find(TESS).is_some());
    }

    pub fn teleport(&mut self, tess: Guest, to: RegionId, position: Vec3) {
        let region_handle = handle_of(to);
        let info = teleport_location_request::Info { region_handle, position, look_at: Vec3::X };
        let agent_data = self.world[tess].agent_data();
        self.world[tess].send(&TeleportLocationRequest { agent_data, info });
    }

    /// Runs until we have made a call of this one's kind, and compares the two.
    #[track_caller]
    pub fn await_call(&mut self, number: u8, equal: &str) -> Message {
        let like = capture(number).request;
        for _ in 0..100 {
            if self.peers.heard(&like).is_empty() {
                self.world.run(0.2);
            }
        }
        self.peers.check(number, equal)
    }

    /// Compares the first events of the recorded names with those of a recorded poll.
    #[track_caller]
    pub fn await_events(&mut self, tess: Guest, number: u8, equal: &str) {
        let recorded = capture(number).reply;
        let first = |world: &World, name: &String| {
            let mut events = world[tess].all_events.iter().map(|(_, event)| event);
            events.find(|event| event["message"].as_str() == name).cloned()
        };
        let mut events = Vec::new();
        for name in recorded.outline().values("events.#.message") {
            self.world.until(name, |world| first(world, name).is_some());
            events.extend(first(&self.world, name));
        }
        // The viewer has taken them out of their batch.
        let batch = llsd_map! { "events" => Llsd::Array(events), "id" => 1 };
        compare(Side::Answered, number, &recorded.with_body(batch.to_xml()), equal);
    }

    pub fn scene(&mut self) -> &mut Scene {
        &mut self.world.region().scene
    }

    pub fn object(&mut self, id: PrimId) -> Option<Arc<Object>> {
        let objects = self.scene().objects();
        objects.get(objects.slot_of_id(id)?).cloned()
    }

    /// Her avatar is here, near this point, with the two-prim hat of this item on its skull.
    #[track_caller]
    pub fn assert_arrived(&mut self, tess: Guest, [x, y]: [f32; 2], hat: region_format::ItemId) {
        self.world.until("the hat", |world| world[tess].picture.prim_count() >= 2);
        self.world.run(0.1);
        let scene = self.scene();
        let position = scene.presences.avatar(TESS).unwrap().position();
        assert!(position.truncate().distance([x, y].into()) < 2.0, "{position}");
        let [worn] = scene.attachments(TESS) else { panic!("she should wear one thing") };
        let object = scene.objects().get(worn.slot).unwrap();
        assert_eq!((worn.item, worn.point.number()), (hat, 2));
        assert_eq!((&*object.root().name, object.prims().len()), ("Test hat", 2));
        let reported = self.robust.state().sessions[&SESSION.to_string()]["RegionID"].clone();
        assert_eq!(reported, self.world.info(0).id.to_string());
    }
}

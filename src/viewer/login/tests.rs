//! Logins against the embedded services and a stand-in for the regions.

use super::*;
use crate::protocol::xmlrpc::Call;
use crate::services::{Arrival, Password, Place, Refusal, ServiceResult, embedded};
use glam::Vec3;
use region_format::{RegionHandle, RegionId};
use uuid::Uuid;

const PEER: IpAddr = IpAddr::V4(std::net::Ipv4Addr::LOCALHOST);
const FIRST: RegionId = RegionId::from_u128(1);
const WIDE: RegionId = RegionId::from_u128(2);
const ON_LEAVING: Vec3 = Vec3::new(30.0, 40.0, 50.0);

struct Regions {
    services: Services,
    agents: Mutex<Vec<(RegionId, NewAgent)>>,
    closed: Mutex<Vec<RegionId>>,
}

impl Reception for Regions {
    fn create_agent(&self, region: RegionId, agent: NewAgent) -> Result<(), Refusal> {
        // Gives a simultaneous login the time to overtake, if anything lets it.
        std::thread::sleep(Duration::from_millis(40));
        let session = self.services.presence.by_session(agent.session).unwrap();
        assert_eq!(session.map(|session| session.agent), Some(agent.id));
        if self.closed.lock().contains(&region) {
            return Err(Refusal("It is full.".into()));
        }
        self.agents.lock().push((region, agent));
        Ok(())
    }

    fn close_agent(
        &self,
        region: RegionId,
        agent: AgentId,
        session: SessionId,
        _: &str,
    ) -> ServiceResult<()> {
        if self.closed.lock().contains(&region) {
            return Err(ServiceError::Failed("no answer".into()));
        }
        self.agents.lock().retain(|(at, held)| (*at, held.session) != (region, session));
        let place = Place { region, position: ON_LEAVING, look_at: Vec3::Y };
        self.services.grid_users.set_last(agent, place)
    }
}

struct World {
    login: Login,
    services: Services,
    regions: Arc<Regions>,
    ada: AgentId,
}

impl World {
    fn new() -> Self {
        let services = embedded::in_memory().unwrap();
        for (id, name, x, size, port) in
            [(FIRST, "First", 256_000, 256, 9000), (WIDE, "Wide", 256_256, 512, 9001)]
        {
            let region = RegionInfo {
                id,
                name: name.into(),
                handle: RegionHandle::from_metres(x, 512_000),
                size: size.try_into().unwrap(),
                udp: format!("127.0.0.1:{port}").parse().unwrap(),
                server_uri: "http://127.0.0.1:9000/".into(),
            };
            services.grid.register(region).unwrap();
        }
        let names = ["Ada Lake", "Bo Lake"].map(|name| name.parse().unwrap());
        let ada = services.accounts.create(&names, &Password::new("right").unwrap()).unwrap()[0].id;
        let (agents, closed) = Default::default();
        let regions = Arc::new(Regions { services: services.clone(), agents, closed });
        let login_uri = "http://127.0.0.1:9000/".into();
        let grid = GridInfo { name: "Test".into(), nick: "test".into(), login_uri };
        Self { login: Login::new(services.clone(), regions.clone(), grid), services, regions, ada }
    }

    fn attempt(&self, first: &str, password: &str, start: &str, now: Instant) -> Llsd {
        let fields = llsd_map! {
            "first" => first,
            "last" => "lake",
            "passwd" => Password::new(password).unwrap().to_login(),
            "start" => start,
            "channel" => "Viewer",
            "version" => "1.2",
            "unknown" => [llsd_map! {}],
        };
        let body = Call { method: "login_to_simulator".into(), params: vec![fields] }.to_xml();
        xmlrpc::parse_response(self.login.answer_at(body.as_bytes(), PEER, now).as_bytes()).unwrap()
    }

    fn enter(&self, start: &str) -> Llsd {
        self.attempt("ada", "right", start, Instant::now())
    }

    fn only_agent(&self) -> (RegionId, NewAgent) {
        let [only] = self.regions.agents.lock().clone().try_into().unwrap();
        only
    }

    /// The reply's `start_location`, and the region and position that go with it.
    fn arrival(&self, start: &str) -> (String, RegionId, Vec3) {
        let reply = self.enter(start);
        let (region, agent) = self.only_agent();
        self.regions.agents.lock().clear();
        self.services.presence.logged_out(agent.session).unwrap();
        (reply["start_location"].to_text(), region, agent.position)
    }
}

fn default_arrival() -> (String, RegionId, Vec3) {
    ("safe".into(), FIRST, Vec3::new(128.0, 128.0, 0.0))
}

#[test]
fn v3_v4_the_reply_leads_to_the_agent_that_the_region_expects() {
    let world = World::new();
    let reply = world.enter("uri:wide&300&400.5&25");
    let (region, agent) = world.only_agent();
    assert_eq!((region, agent.position), (WIDE, Vec3::new(300.0, 400.5, 25.0)));
    assert_eq!(
        (agent.arrival, &*agent.viewer, agent.address),
        (Arrival::Chosen, "Viewer 1.2", PEER)
    );
    let expected = llsd_map! {
        "login" => "true",
        "agent_id" => world.ada.to_string(),
        "first_name" => "Ada",
        "last_name" => "Lake",
        "session_id" => agent.session.to_string(),
        "secure_session_id" => agent.secure_session.to_string(),
        "circuit_code" => i32::try_from(agent.circuit_code.0).unwrap(),
        "sim_ip" => "127.0.0.1",
        "sim_port" => 9001,
        "seed_capability" => format!("http://127.0.0.1:9000/CAPS/{}0000/", agent.caps_path.as_str()),
        "region_x" => 256_256,
        "region_y" => 512_000,
        "region_size_x" => 512,
        "region_size_y" => 512,
        "start_location" => "url",
    };
    for (field, value) in expected.as_map() {
        assert_eq!(&reply[field.as_str()], value, "{field}");
    }
}

#[test]
fn v5_v6_v11_v12_the_reply_has_the_folders_that_a_viewer_waits_for() {
    let reply = World::new().enter("last");
    let root = &reply["inventory-root"][0]["folder_id"];
    let types_under = |parent: Uuid| -> Vec<i32> {
        let folders = reply["inventory-skeleton"].as_array().iter();
        let children = folders.filter(|folder| folder["parent_id"].as_uuid() == parent);
        children.map(|folder| folder["type_default"].as_i32()).collect()
    };
    assert_eq!(types_under(Uuid::nil()), [8]);
    assert_eq!(
        types_under(root.as_uuid()),
        [0, 1, 2, 3, 5, 6, 7, 10, 13, 14, 15, 16, 20, 21, 23, 46, 48, 50, 56, 57]
    );
    assert_eq!(
        reply["inventory-skel-lib"][0]["folder_id"],
        reply["inventory-lib-root"][0]["folder_id"]
    );
    assert!(!reply["inventory-lib-owner"][0]["agent_id"].as_uuid().is_nil());
    assert_eq!(reply["login-flags"][0]["ever_logged_in"].as_str(), "Y");
}

#[test]
fn v7_home_and_look_at_are_notation() {
    let world = World::new();
    let home = Place { region: WIDE, position: ON_LEAVING, look_at: Vec3::new(0.0, 2.0, 9.0) };
    world.services.grid_users.set_home(world.ada, home).unwrap();
    let reply = world.enter("home");
    assert_eq!(reply["start_location"].as_str(), "home");
    assert_eq!(reply["look_at"].as_str(), "[r0,r1,r0]");
    assert_eq!(
        reply["home"].as_str(),
        "{'look_at':[r0,r1,r0],'position':[r30,r40,r50],'region_handle':[r256256,r512000]}"
    );
}

#[test]
fn a_place_that_is_unset_refuses_or_is_gone_gives_way_to_the_default_region() {
    let world = World::new();
    for start in ["last", "home", "uri:Nowhere&1&2&3"] {
        assert_eq!(world.arrival(start), default_arrival(), "{start}");
    }
    let place = Place { region: WIDE, position: ON_LEAVING, look_at: Vec3::X };
    world.services.grid_users.set_last(world.ada, place).unwrap();
    assert_eq!(world.arrival("last"), ("last".into(), WIDE, ON_LEAVING));
    world.regions.closed.lock().push(WIDE);
    assert_eq!(world.arrival("last"), default_arrival());
    world.regions.closed.lock().clear();
    world.services.grid.deregister(WIDE).unwrap();
    assert_eq!(world.arrival("last"), default_arrival());
    world.services.grid.deregister(FIRST).unwrap();
    assert!(world.enter("last")["message"].as_str().starts_with("No region is running"));
}

#[test]
fn positions_are_brought_inside_the_region() {
    let world = World::new();
    assert_eq!(world.arrival("uri:Wide&-5&900&1e9").2, Vec3::new(0.5, 511.5, 10_000.0));
    assert_eq!(world.arrival("uri:Wide&NaN&inf&1").2, Vec3::new(256.0, 256.0, 0.0));
}

#[test]
fn a_refusal_gives_its_cause_and_leaves_no_session() {
    let world = World::new();
    world.regions.closed.lock().push(WIDE);
    let message = "You cannot enter Wide: It is full.";
    let expected = llsd_map! { "login" => "false", "reason" => "presence", "message" => message };
    assert_eq!(world.enter("uri:Wide&1&2&3"), expected);
    assert_eq!(world.services.presence.by_agent(world.ada).unwrap(), None);
}

#[test]
fn v2_a_wrong_password_looks_like_an_unknown_name_and_ends_no_session() {
    let world = World::new();
    let session = world.enter("last")["session_id"].as_uuid();
    let wrong = world.attempt("Ada", "wrong", "last", Instant::now());
    assert_eq!((wrong["login"].as_str(), wrong["reason"].as_str()), ("false", "key"));
    for first in ["Nobody", "", "<a b>"] {
        assert_eq!(world.attempt(first, "right", "last", Instant::now()), wrong);
    }
    assert_eq!(world.only_agent().1.session.0, session);
}

#[test]
fn v2_an_unreadable_request_is_refused_without_a_fault() {
    let world = World::new();
    let other = Call { method: "other".into(), params: vec![llsd_map! {}] }.to_xml();
    for body in [&b""[..], b"\xff\0", b"<methodCall>&\x01;", b"<a></b>", other.as_bytes()] {
        let reply = world.login.answer(body, PEER);
        assert!(roxmltree::Document::parse(&reply).is_ok());
        assert_eq!(xmlrpc::parse_response(reply.as_bytes()).unwrap()["login"].as_str(), "false");
    }
}

#[test]
fn wrong_passwords_slow_that_name_alone() {
    let (world, start) = (World::new(), Instant::now());
    let attempt = |first, password, seconds| {
        world.attempt(first, password, "last", start + Duration::from_secs(seconds))
    };
    for _ in 0..5 {
        assert_eq!(attempt("Ada", "wrong", 0)["reason"].as_str(), "key");
    }
    let slowed = attempt("ADA", "right", 10);
    assert_eq!(slowed["message"].as_str(), "Too many wrong passwords. Try again in 20 s.");
    assert_eq!(slowed["reason"].as_str(), "presence");
    assert_eq!(attempt("Bo", "right", 10)["login"].as_str(), "true");
    assert_eq!(attempt("Ada", "right", 30)["login"].as_str(), "true");
}

#[test]
fn a_second_login_takes_over_where_the_first_stood() {
    let world = World::new();
    let old = SessionId(world.enter("uri:Wide&1&2&3")["session_id"].as_uuid());
    assert_eq!(world.arrival("last"), ("last".into(), WIDE, ON_LEAVING));
    assert_eq!(world.services.presence.by_session(old).unwrap(), None);
}

#[test]
fn a_stuck_region_does_not_lock_its_visitor_out() {
    let world = World::new();
    world.enter("uri:Wide&1&2&3");
    world.regions.closed.lock().push(WIDE);
    assert_eq!(world.enter("home")["login"].as_str(), "true");
    assert_eq!(world.services.presence.by_agent(world.ada).unwrap().unwrap().region, Some(FIRST));
}

#[test]
fn simultaneous_logins_leave_one_session() {
    let world = &World::new();
    std::thread::scope(|scope| {
        for start in ["uri:Wide&1&2&3", "home", "last", "last"] {
            scope.spawn(move || assert_eq!(world.enter(start)["login"].as_str(), "true"));
        }
    });
    let (region, agent) = world.only_agent();
    let session = world.services.presence.by_agent(world.ada).unwrap().unwrap();
    assert_eq!((session.id, session.region), (agent.session, Some(region)));
}

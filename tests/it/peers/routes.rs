//! The simulator routes: who may call them, and what they answer.

use super::round_trips::Dice;
use super::{login, query, region};
use crate::harness::{Plan, World, post};
use crate::robust::Joined;
use flate2::{Compression, read::GzEncoder};
use glam::{UVec2, Vec2, Vec3};
use heartland::net::http::Request;
use heartland::services::remote::{encode, land};
use heartland::services::{Call, GridPoint, InstantMessage, Place, RegionInfo, Tick};
use heartland::settings::GridSettings;
use region_format::{AgentId, RegionId, SessionId};
use serde_json::Value;
use std::io::Read;
use std::net::Ipv4Addr;

const ROBUST: Ipv4Addr = Ipv4Addr::LOCALHOST;
const TRUSTED: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);

fn host(last: u8) -> Ipv4Addr {
    Ipv4Addr::new(127, 0, 1, last)
}

fn member() -> (World, Joined) {
    let (grid, mut plan) = (Joined::start(), Plan::default());
    let trusted_hosts = vec![TRUSTED.into()];
    plan.settings.grid = Some(GridSettings { trusted_hosts, ..grid.robust.settings() });
    (plan.start().crash_into(grid.services.clone()), grid)
}

fn request(to: &RegionInfo, call: &Call) -> Request {
    let sent = encode(to, to, call);
    Request { body: sent.body, ..Request::new(sent.method, &sent.target) }
}

fn ask(world: &mut World, from: Ipv4Addr, request: Request) -> (u16, String) {
    let answer = world.http(Request { peer: (from, 1).into(), ..request });
    (answer.status, String::from_utf8(answer.body.to_vec()).unwrap())
}

fn packed(mut request: Request, header: (&str, &str)) -> Request {
    let plain = std::mem::take(&mut request.body);
    GzEncoder::new(&plain[..], Compression::fast()).read_to_end(&mut request.body).unwrap();
    request.headers.push(header.0, header.1);
    request
}

fn land_request(world: &World, x: u16) -> Request {
    post("/", land::write_request(GridPoint { handle: world.info(0).handle, x, y: 9 }))
}

#[test]
fn a_standalone_world_has_no_simulator_routes() {
    let mut world = World::default();
    let (here, land) = (world.info(0), land_request(&world, 9));
    for call in [query(AgentId::random()), Dice::new(1).shipment(), Call::Hello(here.clone())] {
        assert_eq!(ask(&mut world, ROBUST, request(&here, &call)).0, 404);
    }
    assert!(!ask(&mut world, ROBUST, land).1.contains("AABBMin"));
}

#[test]
fn only_the_grids_own_hosts_are_answered() {
    let (mut world, grid) = member();
    let here = world.info(0);
    let status = |world: &mut World, from, call: &Call| ask(world, from, request(&here, call)).0;
    let [listed, greeter, origin] = [1, 2, 3].map(|n| region(100 * u32::from(n), host(n)));
    grid.services.grid.register(listed).unwrap();
    for from in [ROBUST, TRUSTED, host(1)] {
        assert_eq!(status(&mut world, from, &query(grid.ann)), 200);
    }

    // These two came after the grid was listed.
    grid.services.grid.register(greeter.clone()).unwrap();
    grid.services.grid.register(origin.clone()).unwrap();
    grid.services.presence.report(grid.robust.log_in(grid.ann), origin.id).unwrap();
    assert_eq!(status(&mut world, host(3), &query(grid.ann)), 200);
    assert_eq!(status(&mut world, host(2), &Call::Hello(greeter.clone())), 200);

    let message = Call::Message(InstantMessage { to: grid.ann, ..Default::default() }.into());
    for (call, last) in [query(grid.ann), Call::Hello(greeter), message].iter().zip(4..) {
        assert_eq!(status(&mut world, host(last), call), 403);
    }
    let mut by_script = request(&world.info(0), &query(grid.ann));
    by_script.headers.push("x-secondlife-shard", "OpenSim");
    assert_eq!(ask(&mut world, host(1), by_script).0, 403);
    let land = land_request(&world, 9);
    assert_eq!(ask(&mut world, host(4), land).0, 403);
    let large = || post("/object/", vec![b' '; 1 << 20]);
    assert_eq!([host(4), host(1)].map(|from| ask(&mut world, from, large()).0), [413, 400]);
}

#[test]
fn strangers_cost_the_grid_few_calls() {
    let (mut world, grid) = member();
    let here = world.info(0);
    grid.robust.state().calls.clear();
    let began = std::time::Instant::now();
    for last in (1..=200).chain([1; 50]) {
        let greeting = request(&here, &Call::Hello(region(last.into(), host(last))));
        assert_eq!(ask(&mut world, host(last), greeting).0, 403);
    }
    // A slow machine may outlast one round of refusals.
    let calls = grid.robust.state().calls.len();
    let rounds = 1 + began.elapsed().as_secs() as usize / 10;
    assert!((1..=65 * rounds).contains(&calls), "{calls} in {rounds}");
}

#[test]
fn a_login_from_robust_is_admitted_facing_as_it_left() {
    let (mut world, grid) = member();
    let (here, ann) = (world.info(0), grid.ann);
    let place = Place { region: here.id, position: Vec3::splat(30.0), look_at: Vec3::NEG_X };
    grid.services.grid_users.set_last(ann, place).unwrap();
    let log_in = |world: &mut World, session, header| {
        let body = login(ann, session, here.id, 128, "<30, 30, 30>").to_string();
        let (status, body) =
            ask(world, ROBUST, packed(post(&format!("/agent/{ann}/"), body), header));
        assert_eq!(status, 200);
        serde_json::from_str::<Value>(&body).unwrap()
    };
    let refused = log_in(&mut world, SessionId::random(), ("Content-Type", "application/x-gzip"));
    assert!(
        refused["success"].is_null() && refused["reason"].as_str().unwrap().contains("session")
    );
    let session = grid.robust.log_in(ann);
    let admitted = log_in(&mut world, session, ("X-Content-Encoding", "gzip"));
    assert_eq!(admitted.to_string(), r#"{"success":true,"your_ip":"127.0.0.1"}"#);
    world.region().scene.make_root(ann);
    let facing = world.region().scene.presences.avatar(ann).unwrap().look_at();
    assert!(facing.abs_diff_eq(Vec3::NEG_X, 1e-5), "{facing}");

    for (session, remains) in [(SessionId::random(), 1), (session, 0)] {
        let close = request(&here, &Call::CloseAgent { agent: ann, session, tick: None });
        assert_eq!(ask(&mut world, ROBUST, close), (200, format!("OpenSim agent {ann}")));
        assert_eq!(world.wiring.simulator.sessions.count(), remains);
    }
}

#[test]
fn an_unknown_region_or_person_is_refused_in_the_peers_words() {
    let (mut world, grid) = member();
    let (here, mut dice) = (world.info(0), Dice::new(1));
    let unknown = RegionInfo { id: RegionId::random(), ..here.clone() };
    let mut answer = |to: &RegionInfo, call: Call| ask(&mut world, ROBUST, request(to, &call)).1;
    assert!(answer(&here, query(grid.ann)).contains(r#""success":true"#));
    assert!(answer(&unknown, query(grid.ann)).contains(r#""success":false"#));
    assert!(answer(&unknown, dice.shipment()).eq_ignore_ascii_case("false"));
    assert_eq!(answer(&here, Call::UpdateAgent(dice.state().into())), "False");
    assert_eq!(answer(&here, dice.position(Some(Tick(1)))), "False");
    assert_eq!(answer(&here, dice.position(None)), "True");
    assert!(!answer(&here, Call::Hello(unknown)).contains("success"));
    let message = InstantMessage { to: grid.ann, ..Default::default() };
    assert!(answer(&here, Call::Message(message.into())).contains("<string>FALSE</string>"));
}

#[test]
fn unreadable_bodies_and_gzip_bombs_get_400() {
    let (mut world, grid) = member();
    let (here, gzip) = (world.info(0), ("X-Content-Encoding", "gzip"));
    let with = |body: Vec<u8>| Request { body, ..request(&here, &query(grid.ann)) };
    let padded = |spaces| packed(with([b"{}".to_vec(), vec![b' '; spaces]].concat()), gzip);
    assert_eq!(ask(&mut world, ROBUST, padded(1 << 20)).0, 200);
    let mut not_gzip = with("{}".into());
    not_gzip.headers.push(gzip.0, gzip.1);
    let texts = ["", "[]", "<llsd><map/></llsd>", &"[".repeat(50_000)].map(|it| with(it.into()));
    for bad in texts.into_iter().chain([not_gzip, padded(33 << 20)]) {
        assert_eq!(ask(&mut world, ROBUST, bad), (400, "false".into()));
    }
}

#[test]
fn land_data_describes_only_our_own_parcels() {
    let (mut world, _grid) = member();
    let mut parcel_at = |x| {
        let request = land_request(&world, x);
        let (_, reply) = ask(&mut world, ROBUST, request);
        land::read_reply(reply.as_bytes(), world.info(0), UVec2::ZERO).unwrap()
    };
    let found = parcel_at(9).unwrap();
    assert_eq!((found.area, found.corners), (65_536, [Vec2::ZERO, Vec2::splat(256.0)]));
    assert!(parcel_at(300).is_none());
}

//! The addresses that visitors are given, from the LAN, from outside and through a proxy.

use super::assert_has;
use crate::binary;
use crate::commands::regions;
use crate::harness::{GROUND, PASSWORD, Plan, World, llsd_of, post};
use crate::robust::Joined;
use crate::travel::{EAST, ask_for_cell, await_arrival, head, pair};
use glam::Vec3;
use heartland::net::http::Request;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::xmlrpc;
use heartland::services::Password;
use heartland::settings::{Interfaces, Settings};
use heartland::viewer::Addresses;
use std::net::{Ipv4Addr, SocketAddr};

const PUBLIC: &str = "public_address = '203.0.113.7'\n";
const PROXIED: &str = "public_address = '203.0.113.7'\npublic_url = 'https://world.example.org'\n";

fn ip(text: &str) -> Ipv4Addr {
    text.parse().unwrap()
}

/// A machine at 192.168.1.5, and at 10.8.0.1 on a second network.
fn machine(toml: &str) -> Addresses {
    let mask = ip("255.255.255.0");
    let networks = vec![(ip("10.8.0.1"), mask), (ip("192.168.1.5"), mask)];
    let interfaces = Interfaces { networks, routers: vec![ip("192.168.1.1")] };
    assert_eq!(interfaces.main_address(), ip("192.168.1.5"));
    let mut settings: Settings = toml::from_str(toml).unwrap();
    settings.public_address.name = "world.example.org".into();
    Addresses::new(&settings, 9000, interfaces)
}

fn from(peer: &str, headers: &[(&str, &str)], mut request: Request) -> Request {
    request.peer = SocketAddr::from((ip(peer), 50_000));
    headers.iter().for_each(|(name, value)| request.headers.push(name, value));
    request
}

#[test]
fn a_visitor_on_our_side_of_the_router_is_given_our_address_there() {
    for (peer, dialled, nearby) in [
        ("198.51.100.9", "world.example.org", None),
        ("198.51.100.9", "192.168.1.5", None),
        ("192.168.1.20", "192.168.1.5", Some("192.168.1.5")),
        ("10.8.0.9", "192.168.1.5", Some("10.8.0.1")),
        // A routed LAN, and a name that means the LAN address there.
        ("192.168.7.20", "192.168.1.5", Some("192.168.1.5")),
        ("192.168.1.20", "world.example.org", Some("192.168.1.5")),
        ("127.0.0.1", "127.0.0.1", Some("127.0.0.1")),
        ("127.0.0.1", "localhost", Some("127.0.0.1")),
        // Hairpin NAT, by each address that routers put on it.
        ("192.168.1.1", "world.example.org", None),
        ("192.168.1.1", "203.0.113.7", None),
        ("203.0.113.7", "world.example.org", None),
        // A virtual machine's host, and then ports that something else forwards.
        ("192.168.1.1", "192.168.1.5", Some("192.168.1.5")),
        ("127.0.0.1", "world.example.org", None),
        ("172.20.0.1", "world.example.org", None),
        ("192.168.1.1", "127.0.0.1", None),
    ] {
        let request = from(peer, &[("Host", &format!("{dialled}:9000"))], Request::new("GET", "/"));
        assert_eq!(machine(PUBLIC).visitor(&request).nearby, nearby.map(ip), "{peer} {dialled}");
        let on_a_grid = machine(&format!("{PUBLIC}[grid]\nprivate_url = 'http://192.0.2.1'"));
        assert_eq!(on_a_grid.visitor(&request).nearby, None);
    }
}

#[test]
fn only_the_proxy_is_believed_about_who_is_calling() {
    let elsewhere = &format!("{PROXIED}proxy_address = '10.8.0.2'");
    for (toml, peer, forwarded, address, nearby) in [
        (PROXIED, "127.0.0.1", Some("198.51.100.9"), "198.51.100.9", None),
        (PROXIED, "127.0.0.1", Some("127.0.0.1, 198.51.100.9"), "198.51.100.9", None),
        (PROXIED, "127.0.0.1", Some("::ffff:192.168.1.20"), "192.168.1.20", Some("192.168.1.5")),
        (PROXIED, "127.0.0.1", Some("unknown"), "0.0.0.0", None),
        (PROXIED, "127.0.0.1", None, "0.0.0.0", None),
        (PROXIED, "198.51.100.9", Some("127.0.0.1"), "198.51.100.9", None),
        (PUBLIC, "127.0.0.1", Some("192.168.1.20"), "0.0.0.0", None),
        (elsewhere, "10.8.0.2", Some("198.51.100.9"), "198.51.100.9", None),
        (elsewhere, "127.0.0.1", Some("198.51.100.9"), "0.0.0.0", None),
    ] {
        let headers = Vec::from_iter(forwarded.map(|list| ("X-Forwarded-For", list)));
        let visitor = machine(toml).visitor(&from(peer, &headers, Request::new("GET", "/")));
        let expected = (ip(address).into(), nearby.map(ip));
        assert_eq!((visitor.address, visitor.nearby), expected, "{peer} {forwarded:?}");
    }
}

fn behind_a_router(toml: &str) -> World {
    let mut plan: Plan = pair(false).region("Far", [1010, 1010], 256);
    plan.settings = toml::from_str(toml).unwrap();
    for (region, _) in &mut plan.regions {
        region.external_host = plan.settings.public_address.ip;
        region.bind.set_ip(Ipv4Addr::UNSPECIFIED);
    }
    plan.start()
}

fn log_in(world: &mut World, peer: &str, headers: &[(&str, &str)], password: &str) -> Llsd {
    let passwd = Password::new(password).unwrap().to_login();
    let fields = llsd_map! { "first" => "Test", "last" => "Two", "passwd" => passwd };
    let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
    xmlrpc::parse_response(&world.http(from(peer, headers, post("/", call.to_xml()))).body).unwrap()
}

/// The region's address, and those of the map, the seed and a capability.
fn given(world: &mut World, reply: &Llsd) -> (String, [String; 3]) {
    let seed = reply["seed_capability"].to_text();
    let granted = llsd_of(&world.http(post(&seed, Llsd::from_iter(["EventQueueGet"]).to_xml())));
    let urls = [reply["map-server-url"].to_text(), seed, granted["EventQueueGet"].to_text()];
    (
        reply["sim_ip"].to_text(),
        urls.map(|url| url.split('/').take(3).collect::<Vec<_>>().join("/")),
    )
}

#[test]
fn a_nearby_visitor_keeps_the_nearby_address_wherever_they_go() {
    let world = &mut behind_a_router(PUBLIC);
    for (peer, address) in [("198.51.100.9", "203.0.113.7"), ("127.0.0.1", "127.0.0.1")] {
        let (reply, url) = (log_in(world, peer, &[], PASSWORD), format!("http://{address}:9000"));
        let info = world.http(from(peer, &[], Request::new("GET", "/get_grid_info")));
        assert_has(&String::from_utf8_lossy(&info.body), &[&url]);
        assert_eq!(given(world, &reply), (address.into(), [(); 3].map(|()| url.clone())));
    }
    let guest = world.enter("Test One", 250.0, 128.0);
    world.run(1.0);
    head(world, guest, EAST);
    await_arrival(world, guest, 1);
    ask_for_cell(world, guest, [1010, 1010], Vec3::new(128.0, 128.0, GROUND + 1.0));
    await_arrival(world, guest, 2);
    let events: String = world[guest].all_events.iter().map(|(_, it)| it.to_notation()).collect();
    let [near, public] = ["127.0.0.1", "203.0.113.7"].map(|it| Llsd::ip(ip(it)).to_notation());
    assert_has(&events, &["EnableSimulator", "CrossedRegion", "TeleportFinish", &near]);
    assert!(!events.contains("203.0.113.7") && !events.contains(&public), "{events}");
}

#[test]
fn behind_a_proxy_every_url_is_the_proxys_and_guesses_count_against_the_visitor() {
    let world = &mut behind_a_router(PROXIED);
    let mut via =
        |client, password| log_in(world, "127.0.0.1", &[("X-Forwarded-For", client)], password);
    (0..5).for_each(|_| _ = via("198.51.100.9", "wrong"));
    assert_has(via("198.51.100.9", PASSWORD)["message"].as_str(), &["Too many"]);
    let reply = via("198.51.100.10", PASSWORD);
    let urls = [(); 3].map(|()| "https://world.example.org".to_owned());
    assert_eq!(given(world, &reply), ("203.0.113.7".into(), urls));
}

#[test]
fn the_proxy_lends_nobody_its_right_to_call_the_simulator_routes() {
    let Joined { robust, .. } = &Joined::start();
    let world = binary::World::with_regions(&regions(256));
    let toml = format!("public_url = 'https://127.0.0.1'\n{}", robust.toml());
    std::fs::write(world.path("heartland.toml"), toml).unwrap();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let _server = world.serve_on(port, 0).unwrap();
    let status = |forwarded: Option<&str>| {
        let call = ureq::post(format!("http://127.0.0.1:{port}/agent/x/"));
        let call = forwarded.into_iter().fold(call, |call, it| call.header("X-Forwarded-For", it));
        call.config().http_status_as_error(false).build().send("{}").unwrap().status().as_u16()
    };
    assert_eq!([None, Some("198.51.100.9"), Some("127.0.0.1")].map(status), [403, 403, 400]);
}

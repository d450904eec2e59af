//! What the admin port lets through, and what it refuses.

use crate::binary::{Running, World};
use heartland::admin::{MAX_BODY_BYTES, MAX_CONNECTIONS, MAX_HEAD_BYTES, routes};
use serde_json::Value;
use socket2::{Domain, SockAddr, Socket, Type};
use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

const GET: &str = "GET /status HTTP/1.1\r\nHost: localhost";

fn connect(server: &Running) -> TcpStream {
    TcpStream::connect(server.admin_address()).unwrap()
}

/// The status, once an error is seen to be JSON that names its cause.
fn exchange(server: &Running, head: &str, body: &str) -> u16 {
    let (mut stream, mut reply) = (connect(server), String::new());
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    let (status, (head, body)) = (&reply[9..12], reply.split_once("\r\n\r\n").unwrap());
    if status >= "400" {
        assert!(head.contains("Content-Type: application/json"), "{head}");
        assert!(serde_json::from_str::<Value>(body).unwrap()["error"].is_string(), "{body}");
    }
    status.parse().unwrap()
}

#[test]
fn only_a_loopback_host_is_served() {
    let world = World::default();
    let server = world.serve().unwrap();
    assert!(server.admin_address().ip().is_loopback());
    for (headers, status) in [
        ("Host: [::1]:8000", 200),
        ("Accept: */*", 403),
        ("Host: example.com", 403),
        ("Host: 127.0.0.1.example.com:9090", 403),
        ("Host: localhost:9090@example.com", 403),
        ("Host: localhost\r\nHost: example.com", 403),
    ] {
        let head = format!("GET /status?x HTTP/1.1\r\n{headers}");
        assert_eq!(exchange(&server, &head, ""), status, "{headers}");
    }
    assert_eq!(exchange(&server, "POST /status HTTP/1.1\r\nHost: localhost", ""), 405);
}

#[test]
fn every_route_that_is_not_open_wants_the_token() {
    let world = World::default();
    let server = world.serve().unwrap();
    assert!(routes().all(|route| !route.is_open || route.method == "GET"));
    for route in routes().filter(|route| !route.is_open) {
        let head = format!("{} {} HTTP/1.1\r\nHost: localhost", route.method, route.path);
        for shown in ["", "\r\nAuthorization: Bearer", "\r\nAuthorization: Bearer 0123"] {
            assert_eq!(exchange(&server, &format!("{head}{shown}"), ""), 401, "{head}");
        }
    }
}

#[test]
fn hostile_lengths_and_chunks_are_refused_and_the_server_lives_on() {
    let world = World::default();
    let server = world.serve().unwrap();
    let (huge, most) = ("Content-Length: 1000000000000000", "a".repeat(MAX_BODY_BYTES));
    for (head, body, status) in [
        (format!("{GET}\r\n{huge}"), "", 413),
        (format!("{GET}\r\n{huge}000000000000\r\nExpect: 100-continue"), "", 413),
        (format!("{GET}\r\nContent-Length: {}", most.len() + 1), &*most, 413),
        (format!("{GET}\r\nContent-Length: {}", most.len()), &*most, 200),
        (format!("{GET}\r\nContent-Length: 2000"), "{}", 400),
        (format!("{GET}\r\nContent-Length: -1"), "", 411),
        (format!("{GET}\r\nContent-Length: 0\r\n{huge}"), "", 411),
        (format!("{GET}\r\nTransfer-Encoding: chunked"), "ffffffffffff\r\n{}", 411),
        (format!("GET /status HTTP/2.0\r\nHost: localhost\r\n{huge}"), "", 400),
        (format!("{GET}\r\n\r\n{GET}\r\n{huge}"), "", 200),
        (format!("{GET}\r\nCookie: {}", "a".repeat(MAX_HEAD_BYTES)), "", 431),
        (format!("{GET}{}", "\r\nA: b".repeat(200)), "", 431),
    ] {
        assert_eq!(exchange(&server, &head, body), status, "{head:.120?}");
        assert_eq!(exchange(&server, GET, ""), 200);
    }
    assert!(server.stop("TERM").success());
}

#[test]
fn a_flood_is_turned_away_and_the_server_lives_on() {
    let world = World::default();
    let server = world.serve().unwrap();
    let refusal = |mut stream: TcpStream| {
        let mut reply = String::new();
        stream.read_to_string(&mut reply).map(|_| reply)
    };
    let silent: Vec<_> = (0..MAX_CONNECTIONS).map(|_| connect(&server)).collect();
    assert!(refusal(connect(&server)).unwrap().starts_with("HTTP/1.0 503 "));
    drop(silent);
    for _ in 0..100 {
        let _ = write!(connect(&server), "{GET}\r\nContent-Length: 2000\r\n\r\n{:2000}", "");
    }
    let is_served = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        ureq::get(format!("http://{}/status", server.admin_address())).call().is_ok()
    };
    assert!((0..1000).any(is_served));
    assert!(server.stop("TERM").success());
}

fn inner_socket(world: &World) -> Option<PathBuf> {
    let entries = fs::read_dir(world.path("..")).unwrap();
    entries.map(|entry| entry.unwrap().path().join("admin")).find(|path| path.exists())
}

#[test]
fn the_inner_socket_is_private_and_goes_with_the_server() {
    let world = World::default();
    let server = world.serve().unwrap();
    let folder = inner_socket(&world).unwrap().parent().unwrap().to_owned();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);
    let _lingering = connect(&server);
    assert!(server.stop("TERM").success());
    assert!(!folder.exists());
}

#[test]
fn an_inner_socket_that_is_gone_or_dead_is_replaced() {
    let world = World::default();
    let server = world.serve().unwrap();
    for is_left_dead in [false, true] {
        let socket = inner_socket(&world).unwrap();
        fs::remove_file(&socket).unwrap();
        if is_left_dead {
            // It is bound, but nothing listens.
            let dead = Socket::new(Domain::UNIX, Type::STREAM, None).unwrap();
            dead.bind(&SockAddr::unix(&socket).unwrap()).unwrap();
        }
        assert_eq!(exchange(&server, GET, ""), 200);
    }
    assert!(server.stop("TERM").success());
    assert_eq!(inner_socket(&world), None);
}

//! Talks to a real admin port.

use super::*;
use crate::host::status::ServerStatus;
use crate::host::timing::FrameHistory;
use region_format::RegionId;
use std::io::{Read, Write};
use std::net::TcpStream;

fn status() -> ServerStatus {
    ServerStatus { uptime_seconds: 7, ..ServerStatus::default() }
}

struct NoRegions;

impl Monitor for NoRegions {
    fn status(&self) -> ServerStatus {
        status()
    }

    fn histories(&self) -> Vec<(RegionId, Arc<FrameHistory>)> {
        Vec::new()
    }
}

fn start(port: u16) -> Result<AdminServer> {
    let data = tempfile::tempdir()?;
    AdminServer::start(port, &DataFolder::open(data.path())?, Arc::new(NoRegions))
}

fn exchange(admin: &AdminServer, request: &str) -> String {
    let mut stream = TcpStream::connect(admin.address()).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[track_caller]
fn assert_answers(admin: &AdminServer, head: &str, code: u16) {
    let reply = exchange(admin, &format!("{head}\r\n\r\n"));
    assert!(reply.starts_with(&format!("HTTP/1.0 {code} ")), "{head:.80?} got {reply:?}");
}

#[test]
fn the_status_is_json_on_loopback() {
    let admin = start(0).unwrap();
    assert!(admin.address().ip().is_loopback());
    let mut reply = ureq::get(format!("http://{}/status?x", admin.address())).call().unwrap();
    assert_eq!(reply.headers()["content-type"], "application/json");
    let read: ServerStatus = serde_json::from_reader(reply.body_mut().as_reader()).unwrap();
    assert_eq!(read, status());
    assert_answers(&admin, "POST /status HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0", 405);
    assert_answers(&admin, "GET / HTTP/1.1\r\nHost: [::1]:8000", 404);
}

#[test]
fn only_a_loopback_host_is_served() {
    let admin = start(0).unwrap();
    for headers in [
        "Accept: */*",
        "Host: example.com",
        "Host: 127.0.0.1.example.com:9090",
        "Host: localhost:9090@example.com",
        "Host: localhost\r\nHost: example.com",
    ] {
        assert_answers(&admin, &format!("GET /status HTTP/1.1\r\n{headers}"), 403);
    }
}

#[test]
fn oversized_requests_are_refused_and_the_port_lives_on() {
    let admin = start(0).unwrap();
    let get = "GET /status HTTP/1.1\r\nHost: localhost";
    let huge = "Content-Length: 1000000000000000";
    for (head, code) in [
        (format!("{get}\r\n{huge}"), 413),
        (format!("{get}\r\nContent-Length: 0\r\n{huge}\r\nExpect: 100-continue"), 413),
        (format!("{get}\r\nTransfer-Encoding: chunked"), 413),
        (format!("GET /status HTTP/2.0\r\nHost: localhost\r\n{huge}"), 400),
        (format!("{get}\r\n\r\n{get}\r\n{huge}"), 200),
        (format!("{get}\r\nCookie: {}", "a".repeat(gate::MAX_HEAD_BYTES)), 431),
        (format!("{get}{}", "\r\nA: b".repeat(200)), 431),
    ] {
        assert_answers(&admin, &head, code);
        assert_answers(&admin, get, 200);
    }
}

#[test]
fn connections_are_limited() {
    let admin = start(0).unwrap();
    let connect = |_| TcpStream::connect(admin.address()).unwrap();
    let _silent: Vec<_> = (0..gate::MAX_CONNECTIONS).map(connect).collect();
    assert!(exchange(&admin, "").starts_with("HTTP/1.0 503 "));
}

#[test]
fn a_port_is_taken_until_its_server_stops() {
    let admin = start(0).unwrap();
    let (port, socket_folder) = (admin.address().port(), admin._socket_folder.path().to_owned());
    let refusal = format!("{:#}", start(port).err().unwrap());
    assert!(refusal.contains(&format!("admin port {port}")) && refusal.contains("in use"));
    assert_eq!(socket_folder.metadata().unwrap().permissions().mode() & 0o077, 0);
    drop(admin);
    assert!(!socket_folder.exists());
    assert!(start(port).is_ok());
}

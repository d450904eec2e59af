//! The event loop over real loopback sockets.

use crossbeam::channel::{self, Receiver, Sender};
use heartland::net::http::{Handler, Request, Responder, Response};
use heartland::net::{Category, Circuit, DatagramSink, Inbound, Network, RegionSocket, Stats};
use heartland::protocol::CircuitCode;
use heartland::protocol::messages::{UseCircuitCode, use_circuit_code};
use region_format::{AgentId, SessionId};
use std::io::{ErrorKind, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Shutdown, SocketAddr, TcpStream, UdpSocket};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

const ANY_PORT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const CODE: CircuitCode = CircuitCode(7);
const SESSION: SessionId = SessionId::from_u128(1);
const AGENT: AgentId = AgentId::from_u128(2);
const UPDATE: &[u8] = &[0, 0, 0, 0, 2, 0, 4];

struct Inbox(Sender<Inbound>);

impl DatagramSink for Inbox {
    fn deliver(&self, inbound: Inbound) -> bool {
        self.0.try_send(inbound).is_ok()
    }
}

/// Echoes a body, except on `/hold`, whose responders go to the test.
struct Site(Sender<Responder>);

impl Handler for Site {
    fn handle(&self, request: Request, responder: Responder) {
        if ["/hold", "/queue"].contains(&request.path.as_str()) {
            self.0.send(responder).unwrap();
        } else {
            responder.respond(Response::new(200).body(request.body));
        }
    }

    fn body_limit(&self, head: &Request) -> usize {
        if ["/upload", "/queue"].contains(&head.path.as_str()) { 32 << 20 } else { 100 }
    }
}

fn region(network: &Network, capacity: usize) -> (RegionSocket, Receiver<Inbound>) {
    let (sender, inbox) = channel::bounded(capacity);
    let socket = network.bind_region(ANY_PORT, Arc::new(Inbox(sender))).unwrap();
    socket.expect(CODE, SESSION, AGENT);
    (socket, inbox)
}

fn viewer_socket(region: &RegionSocket) -> UdpSocket {
    let socket = UdpSocket::bind(ANY_PORT).unwrap();
    socket.connect(region.local_addr()).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

#[test]
fn datagrams_that_are_sent_together_arrive_apart() {
    let network = Network::start().unwrap();
    let (region, _inbox) = region(&network, 1);
    let (viewer, mut buffer) = (viewer_socket(&region), [0; 4096]);
    let datagrams: Vec<u8> = (0..2500).map(|index| (index % 251) as u8).collect();
    region.send_each(viewer.local_addr().unwrap(), &datagrams, 1150);
    for expected in datagrams.chunks(1150) {
        let length = viewer.recv(&mut buffer).unwrap();
        assert_eq!(&buffer[..length], expected);
    }
}

fn open_circuit(socket: &UdpSocket) -> Circuit {
    let (mut circuit, mut out) = (Circuit::new(Instant::now()), Vec::new());
    let circuit_code = use_circuit_code::CircuitCode { code: CODE, session_id: SESSION, id: AGENT };
    circuit.send(Category::Urgent, &UseCircuitCode { circuit_code });
    circuit.flush(Instant::now(), &mut out);
    socket.send(&out[0]).unwrap();
    circuit
}

fn site(network: &Network) -> (SocketAddr, Receiver<Responder>) {
    let (sender, held) = channel::unbounded();
    (network.listen_http(ANY_PORT, Arc::new(Site(sender))).unwrap(), held)
}

fn send(address: SocketAddr, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

/// From 127.0.0.`host`.
pub fn connect_from(host: u8, address: SocketAddr) -> TcpStream {
    let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 0, host], 0)).into()).unwrap();
    socket.connect(&address.into()).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.into()
}

pub fn read_to_end(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[track_caller]
fn await_stats(network: &Network, reached: impl Fn(Stats) -> bool) {
    let start = Instant::now();
    while !reached(network.stats()) {
        assert!(start.elapsed() < PATIENCE, "{:?}", network.stats());
        thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn v26_an_invited_viewer_is_answered_from_the_regions_own_port() {
    let network = Network::start().unwrap();
    let (region, inbox) = region(&network, 8);
    let socket = viewer_socket(&region);
    let mut viewer = open_circuit(&socket);
    let Inbound { code, from, at, urgent, bytes } = inbox.recv_timeout(PATIENCE).unwrap();
    assert_eq!((code, from, urgent), (CODE, socket.local_addr().unwrap(), true));

    let (mut circuit, mut scratch, mut buffer) = (Circuit::new(at), Vec::new(), [0; 1200]);
    circuit.receive(at, &bytes, &mut scratch).unwrap();
    circuit.flush(at, &mut region.to(from));
    let length = socket.recv(&mut buffer).unwrap();
    assert!(!viewer.is_drained());
    viewer.receive(Instant::now(), &buffer[..length], &mut scratch).unwrap();
    assert!(viewer.is_drained());
}

#[test]
fn what_is_dropped_is_counted_and_never_answered() {
    let network = Network::start().unwrap();
    let (region, inbox) = region(&network, 2);
    let [viewer, stranger] = [(); 2].map(|()| viewer_socket(&region));
    open_circuit(&viewer);
    await_stats(&network, |stats| stats.datagrams_received == 1);
    open_circuit(&stranger);
    for datagram in [&[][..], &[0x10; 9], &[1; 20_000], UPDATE, UPDATE] {
        viewer.send(datagram).unwrap();
    }
    await_stats(&network, |s| (s.malformed, s.unknown_sender, s.inbox_full) == (3, 1, 1));
    assert_eq!(Vec::from_iter(inbox.try_iter().map(|inbound| inbound.urgent)), [true, false]);

    region.forget(CODE);
    viewer.send(UPDATE).unwrap();
    await_stats(&network, |stats| stats.unknown_sender == 2);
    stranger.set_nonblocking(true).unwrap();
    assert_eq!(stranger.recv(&mut [0; 64]).unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(inbox.is_empty());
}

#[test]
fn a_long_burst_is_read_to_its_end_and_lets_another_region_in() {
    /// With no capacity this holds the loop until the test takes each datagram.
    struct Turnstile(Sender<Inbound>);
    impl DatagramSink for Turnstile {
        fn deliver(&self, inbound: Inbound) -> bool {
            self.0.send(inbound).is_ok()
        }
    }
    let network = Network::start().unwrap();
    let (sender, inbox) = channel::bounded(0);
    let sink = Arc::new(Turnstile(sender));
    let regions = [(); 2].map(|()| network.bind_region(ANY_PORT, sink.clone()).unwrap());
    regions.iter().for_each(|region| region.expect(CODE, SESSION, AGENT));
    let [busy, quiet] = regions.each_ref().map(viewer_socket);
    open_circuit(&busy);
    (0..200).for_each(|_| _ = busy.send(UPDATE).unwrap());
    open_circuit(&quiet);

    let senders = Vec::from_iter((0..202).map(|_| inbox.recv_timeout(PATIENCE).unwrap().from));
    let place = senders.iter().position(|&from| from == quiet.local_addr().unwrap());
    assert!(place.is_some_and(|place| place <= 128), "{place:?}");
}

#[test]
fn a_taken_port_is_an_error_and_a_dropped_region_frees_its_port() {
    let network = Network::start().unwrap();
    let (region, _inbox) = region(&network, 1);
    let address = region.local_addr();
    let bind = || network.bind_region(address, Arc::new(Inbox(channel::bounded(1).0)));
    let clone = region.clone();
    drop(region);
    assert_eq!(bind().err().map(|error| error.kind()), Some(ErrorKind::AddrInUse));
    drop(clone);
    // A child process that another test is starting holds every socket until it executes.
    await_stats(&network, |_| bind().is_ok());

    let taken = network.listen_http(site(&network).0, Arc::new(Site(channel::unbounded().0)));
    assert_eq!(taken.unwrap_err().kind(), ErrorKind::AddrInUse);
}

#[test]
fn a_third_party_client_uploads_and_downloads_on_one_connection() {
    let network = Network::start().unwrap();
    let url = format!("http://{}/upload", site(&network).0);
    let agent = ureq::Agent::new_with_defaults();
    let body = Vec::from_iter((0..6_000_000u32).map(|n| (n % 251) as u8));
    let sized = || agent.post(&url).header("Expect", "100-continue").send(&body[..]);
    let chunked = || agent.post(&url).send(ureq::SendBody::from_reader(&mut &body[..]));
    assert!(sized().unwrap().body_mut().read_to_vec().unwrap() == body);
    assert!(chunked().unwrap().body_mut().read_to_vec().unwrap() == body);
    await_stats(&network, |s| {
        (s.http_requests, s.http_connections, s.http_buffered_bytes) == (2, 1, 0)
    });
}

#[test]
fn v17_a_long_pipeline_is_answered_in_order_after_a_half_close() {
    let network = Network::start().unwrap();
    let bodies = || (0..500).map(|n| format!("Content-Length: 3\r\n\r\n{n:03}"));
    let requests = String::from_iter(bodies().map(|rest| format!("PUT / HTTP/1.1\r\n{rest}")));
    let stream = send(site(&network).0, &requests);
    stream.shutdown(Shutdown::Write).unwrap();
    let replies = String::from_iter(bodies().map(|rest| format!("HTTP/1.1 200 OK\r\n{rest}")));
    assert_eq!(read_to_end(stream).replace("Connection: close\r\n", ""), replies);
}

#[test]
fn a_refusal_reaches_a_client_that_is_still_sending() {
    let network = Network::start().unwrap();
    let head = "PUT / HTTP/1.1\r\nContent-Length: 1000000000000000\r\n\r\n";
    let stream = send(site(&network).0, &(head.to_owned() + &"x".repeat(300_000)));
    assert!(read_to_end(stream).starts_with("HTTP/1.1 413 "));
}

#[test]
fn parked_polls_are_answered_timed_out_or_abandoned() {
    let network = Network::start().unwrap();
    let (address, held) = site(&network);
    let poll = |timeout| {
        let stream = send(address, "POST /hold HTTP/1.1\r\nConnection: close\r\n\r\n");
        let responder = held.recv_timeout(PATIENCE).unwrap();
        responder.park(timeout, Response::new(502));
        (stream, responder)
    };
    let (streams, responders): (Vec<_>, Vec<_>) = (0..1500).map(|_| poll(PATIENCE * 2)).unzip();
    let (stream, timed_out) = poll(Duration::from_millis(10));
    assert!(read_to_end(stream).starts_with("HTTP/1.1 502 ") && !timed_out.is_open());
    let (_, abandoned) = poll(PATIENCE * 2);
    await_stats(&network, |stats| !abandoned.is_open() && stats.http_connections == 1500);

    for (number, responder) in responders.into_iter().enumerate() {
        responder.respond(Response::new(200).body(format!("event {number}")));
    }
    for (number, stream) in streams.into_iter().enumerate() {
        assert!(read_to_end(stream).ends_with(&format!("event {number}")));
    }
    await_stats(&network, |stats| stats.http_connections == 0);
}

#[test]
fn a_connection_past_the_limit_gets_503_until_another_leaves() {
    let network = Network::with_connection_limit(1).unwrap();
    let (address, held) = site(&network);
    let first = send(address, "GET /hold HTTP/1.1\r\n\r\n");
    let responder = held.recv_timeout(PATIENCE).unwrap();
    responder.park(PATIENCE, Response::new(502));
    assert!(read_to_end(send(address, "")).starts_with("HTTP/1.1 503 "));
    await_stats(&network, |stats| (stats.http_connections, stats.http_refusals) == (1, 1));
    drop(first);
    await_stats(&network, |stats| stats.http_connections == 0);
    assert!(read_to_end(send(address, "GET / HTTP/1.0\r\n\r\n")).starts_with("HTTP/1.1 200 "));
}

#[test]
fn one_address_cannot_keep_another_out() {
    let network = Network::with_connection_limit(8).unwrap();
    let (address, held) = site(&network);
    let hold = |host: u8| {
        let mut stream = connect_from(host, address);
        stream.write_all(b"GET /hold HTTP/1.0\r\n\r\n").unwrap();
        (stream, held.recv_timeout(PATIENCE).unwrap())
    };
    // Silent connections give way even to their own address, the oldest first.
    let silent = Vec::from_iter((0..8).map(|_| send(address, "")));
    let greedy = Vec::from_iter((0..8).map(|_| hold(1)));
    silent.into_iter().for_each(|stream| assert_eq!(read_to_end(stream), ""));

    let others = Vec::from_iter((0..3).map(|_| hold(2)));
    assert_eq!(greedy.iter().filter(|(_, responder)| responder.is_open()).count(), 5);
    assert!(read_to_end(send(address, "")).starts_with("HTTP/1.1 503 "));
    assert!(others.iter().all(|(_, responder)| responder.is_open()));
}

#[test]
fn bodies_that_wait_for_a_worker_count_against_their_address() {
    let network = Network::start().unwrap();
    let (address, held) = site(&network);
    let upload = |host: u8, path: &str, bytes: usize| {
        let mut stream = connect_from(host, address);
        write!(stream, "PUT {path} HTTP/1.0\r\nContent-Length: {bytes}\r\n\r\n").unwrap();
        stream.write_all(&vec![0; bytes]).unwrap();
        stream
    };
    let queue = |_| (upload(1, "/queue", 32 << 20), held.recv_timeout(PATIENCE).unwrap()).1;
    let waiting = Vec::from_iter((0..12).map(queue));
    assert!(read_to_end(upload(1, "/upload", 20_000)).starts_with("HTTP/1.1 503 "));
    assert!(read_to_end(upload(1, "/upload", 100)).starts_with("HTTP/1.1 200 "));
    assert!(read_to_end(upload(2, "/upload", 20_000)).starts_with("HTTP/1.1 200 "));
    drop(waiting);
    assert!(read_to_end(upload(1, "/upload", 20_000)).starts_with("HTTP/1.1 200 "));
}

#[test]
fn shutting_down_sends_the_replies_already_given() {
    let network = Network::start().unwrap();
    let (address, held) = site(&network);
    let stream = send(address, &"GET /hold HTTP/1.1\r\n\r\n".repeat(2));
    let [answered, _pending] = [(); 2].map(|()| held.recv_timeout(PATIENCE).unwrap());
    let reader = thread::spawn(|| read_to_end(stream));
    let body = "x".repeat(5_000_000);
    answered.respond(Response::new(200).body(body.as_str()));
    network.shutdown();
    assert!(reader.join().unwrap().contains(&(body + "HTTP/1.1 503 ")));
}

#[cfg(unix)]
#[test]
fn running_out_of_descriptors_only_delays_a_connection() {
    // The limit is the whole process's, so the test runs again in a process of its own.
    const ALONE: &str = "HEARTLAND_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output = command.arg("running_out_of_descriptors").env(ALONE, "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    let network = Network::start().unwrap();
    let (address, _held) = site(&network);
    let (region, inbox) = region(&network, 2);
    let viewer = viewer_socket(&region);
    let client = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    client.set_read_timeout(Some(PATIENCE)).unwrap();
    rlimit::Resource::NOFILE.set(64, 64).unwrap();
    let hoard = Vec::from_iter(std::iter::from_fn(|| viewer.try_clone().ok()));

    client.connect(&address.into()).unwrap();
    client.send(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    // Once two datagrams have come through in turn, the loop has tried to accept.
    for _ in 0..2 {
        open_circuit(&viewer);
        inbox.recv_timeout(PATIENCE).unwrap();
    }
    assert_eq!(network.stats().http_requests, 0);
    drop(hoard);
    assert!(read_to_end(client.into()).starts_with("HTTP/1.1 200 "));
}

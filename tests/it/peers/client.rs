//! The client, against peers on loopback that answer as a test tells them.

use super::round_trips::Dice;
use super::{query, region};
use crossbeam::channel::{Receiver, unbounded};
use heartland::services::remote::Client;
use heartland::services::{Answer, Call, CallError, Outcome, RegionInfo, Reply, Simulation};
use region_format::AgentId;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

struct Peer(TcpListener, RegionInfo);

struct Taken {
    /// In lower case.
    head: String,
    body: Vec<u8>,
    stream: TcpStream,
}

impl Peer {
    fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let server_uri = format!("http://{}/", listener.local_addr().unwrap());
        Self(listener, RegionInfo { server_uri, ..region(2, Ipv4Addr::LOCALHOST) })
    }

    fn take(&self) -> Taken {
        let (mut reader, mut head) = (BufReader::new(self.0.accept().unwrap().0), String::new());
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(reader.read_line(&mut head).unwrap(), 0);
        }
        let head = head.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.unwrap().parse().unwrap()];
        reader.read_exact(&mut body).unwrap();
        Taken { head, body, stream: reader.into_inner() }
    }
}

impl Taken {
    fn answer(mut self, status: u16, body: &str) {
        let reply = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        // The client may hang up on one that is too long.
        self.stream.write_all(reply.as_bytes()).ok();
    }
}

fn begin(client: &Client, to: &RegionInfo, call: Call) -> Receiver<Outcome> {
    let (sender, outcome) = unbounded();
    client.call(to, to, call, Reply::new(move |it| _ = sender.send(it)));
    outcome
}

fn end(outcome: Receiver<Outcome>) -> Outcome {
    outcome.recv_timeout(PATIENCE).unwrap()
}

#[test]
fn only_a_call_that_never_left_is_undelivered() {
    let (client, peer, mut dice) = (Client::default(), Peer::start(), Dice::new(1));
    let cut_off = begin(&client, &peer.1, dice.shipment());
    drop(peer.take());
    assert!(matches!(end(cut_off), Err(CallError::Unanswered(_))));

    let flooded = begin(&client, &peer.1, dice.shipment());
    peer.take().answer(200, &format!("True{}", " ".repeat(100_000)));
    assert!(matches!(end(flooded), Err(CallError::Unanswered(_))));

    let gone = Peer::start().1;
    for call in [dice.shipment(), Call::ReleaseAgent(AgentId::random())] {
        assert!(matches!(end(begin(&client, &gone, call)), Err(CallError::Undelivered(_))));
    }
}

#[test]
fn each_call_has_a_connection_of_its_own_and_a_plain_head() {
    let (client, peer, agent) = (Client::default(), Peer::start(), AgentId::random());
    let mut kept_open = Vec::new();
    for call in [Call::ReleaseAgent(agent), Dice::new(1).shipment(), Call::ReleaseAgent(agent)] {
        let (outcome, taken) = (begin(&client, &peer.1, call), peer.take());
        assert!(["expect", "chunked", "gzip"].iter().all(|it| !taken.head.contains(it)));
        kept_open.push(taken.stream.try_clone().unwrap());
        taken.answer(200, "True");
        assert_eq!(end(outcome), Ok(Answer::Done));
    }
}

#[test]
fn an_agent_is_sent_again_in_plain_unless_the_peer_understood() {
    let (client, peer) = (Client::default(), Peer::start());
    let create = || begin(&client, &peer.1, Call::CreateAgent(Dice::new(1).agent().into()));
    for (status, body) in [(400, "false"), (200, "false")] {
        let (outcome, packed) = (create(), peer.take());
        assert!(packed.head.contains("x-content-encoding: gzip") && packed.body[..2] == [31, 139]);
        packed.answer(status, body);
        let plain = peer.take();
        assert!(!plain.head.contains("gzip") && plain.body[0] == b'{');
        plain.answer(200, r#"{"success":true}"#);
        assert_eq!(end(outcome), Ok(Answer::Done));
    }
    let outcome = create();
    peer.take().answer(200, r#"{"reason":"Banned"}"#);
    assert_eq!(end(outcome), Err(CallError::Refused("Banned".into())));
}

#[test]
fn positions_stop_after_a_broken_call_until_the_peer_shows_itself() {
    let (client, peer) = (Client::default(), Peer::start());
    let report = || begin(&client, &peer.1, Dice::new(1).position(None));
    let refused = report();
    peer.take().answer(200, "False");
    assert!(matches!(end(refused), Err(CallError::Refused(_))));
    let broken = report();
    drop(peer.take());
    assert!(matches!(end(broken), Err(CallError::Unanswered(_))));
    assert!(matches!(end(report()), Err(CallError::Undelivered(_))));

    client.forgive(&peer.1);
    let heard = report();
    peer.take().answer(200, "True");
    assert_eq!(end(heard), Ok(Answer::Done));
}

#[test]
fn a_crowd_waits_at_once_and_a_silent_peer_starves_no_other() {
    rlimit::increase_nofile_limit(8192).unwrap();
    let (client, silent, other) = (Client::default(), Peer::start(), Peer::start());
    let call = || Call::UpdateAgent(Dice::new(2).state().into());
    let held: Vec<_> =
        (0..256).map(|_| (begin(&client, &silent.1, call()), silent.take())).collect();
    let ask = |peer: &Peer| begin(&client, &peer.1, query(AgentId::random()));
    let queued: Vec<_> = (0..4096).map(|_| ask(&silent)).collect();
    assert!(matches!(end(ask(&silent)), Err(CallError::Undelivered(_))));

    let outcome = ask(&other);
    other.take().answer(200, r#"{"reason":"Full"}"#);
    assert_eq!(end(outcome), Err(CallError::Refused("Full".into())));

    drop(silent);
    for (outcome, taken) in held {
        taken.answer(200, "True");
        assert_eq!(end(outcome), Ok(Answer::Done));
    }
    assert!(queued.into_iter().all(|outcome| end(outcome).is_err()));
}

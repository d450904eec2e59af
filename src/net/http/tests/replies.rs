//! Answering: order, parking, closing and deadlines.

use super::*;
use crate::net::http::connection::{IDLE_TIMEOUT, LINGER, MAX_PIPELINE, SMALL_BYTES};
use crate::net::http::pace::STALL_TIMEOUT;
use crate::net::http::responder::ANSWER_TIMEOUT;

#[test]
fn v17_pipelined_replies_keep_their_order_and_depth() {
    let mut peer = Peer::new();
    peer.send(&"GET /hold HTTP/1.1\r\n\r\n".repeat(MAX_PIPELINE + 1));
    let mut held = std::mem::take(&mut *peer.site.held.lock());
    assert!(held.len() == MAX_PIPELINE && !peer.connection.wants_input());
    while let Some(responder) = held.pop() {
        assert_eq!(peer.read(), "");
        responder.respond(Response::new(200).body(held.len().to_string()));
    }
    assert_eq!(peer.read(), String::from_iter((0..MAX_PIPELINE).map(|n| ok(&n.to_string()))));
    assert!(peer.site.held.lock().len() == 1 && peer.connection.wants_input());
}

#[test]
fn only_a_late_answer_wakes_the_loop() {
    let mut peer = Peer::new();
    peer.send("GET / HTTP/1.1\r\n\r\n");
    let responder = peer.hold();
    assert_eq!(peer.site.wakes.load(Relaxed), 0);
    responder.park(seconds(20), Response::new(502));
    peer.read();
    responder.respond(Response::new(200));
    assert_eq!((peer.site.wakes.load(Relaxed), peer.read()), (2, ok("")));
}

#[test]
fn v21_a_parked_request_gets_its_fallback_and_the_connection_goes_on() {
    let mut peer = Peer::new();
    for timeout in [seconds(25), IDLE_TIMEOUT * 2] {
        let responder = peer.hold();
        responder.park(timeout, Response::new(502));
        assert!(peer.read().is_empty() && responder.is_open());
        assert_eq!(statuses(&peer.expires_in(timeout)), [502]);
        assert!(!responder.is_open());
        responder.respond(Response::new(200));
        assert_eq!(peer.read(), "");
    }
}

#[test]
fn no_request_goes_unanswered() {
    let mut peer = Peer::new();
    let _forgotten = peer.hold();
    assert_eq!(statuses(&peer.expires_in(ANSWER_TIMEOUT)), [504]);
    drop(peer.hold());
    assert_eq!(statuses(&peer.read()), [500]);
    assert_eq!(statuses(&peer.send("GET /panic HTTP/1.1\r\n\r\n")), [500]);

    let (responder, answer) = Responder::detached();
    drop(responder);
    assert_eq!(answer.try_recv().unwrap().status, 500);
}

#[test]
fn a_peer_that_stops_sending_is_still_answered_unless_parked() {
    for (parked, expected) in [(false, Phase::Finishing), (true, Phase::Closed)] {
        let mut peer = Peer::new();
        let responder = peer.hold();
        if parked {
            responder.park(seconds(25), Response::new(502));
        }
        peer.connection.receive_end();
        peer.read();
        assert_eq!(peer.connection.phase(), expected);
    }
}

#[test]
fn a_last_request_is_followed_by_a_short_linger() {
    for head in ["GET / HTTP/1.0\r\n\r\n", "GET / HTTP/1.1\r\nConnection: TE, Close\r\n\r\n"] {
        let mut peer = Peer::new();
        let text = peer.send(&head.repeat(2));
        assert_eq!(text, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        assert_eq!(peer.connection.phase(), Phase::Lingering);
        peer.expires_in(LINGER);
        assert_eq!(peer.connection.phase(), Phase::Closed);
    }
}

#[test]
fn idle_and_stalled_connections_are_closed() {
    let mut peer = Peer::new();
    peer.wait(seconds(50));
    peer.send("GET / HTTP/1.1\r\n\r\n");
    assert_eq!(peer.expires_in(IDLE_TIMEOUT), "");
    assert_eq!(peer.connection.phase(), Phase::Closed);

    let mut peer = Peer::new();
    peer.hold().respond(Response::new(200).body("never read"));
    peer.advance();
    peer.now += STALL_TIMEOUT;
    assert_eq!(peer.connection.deadline(), peer.now);
    peer.advance();
    assert_eq!(peer.connection.phase(), Phase::Closed);
}

#[test]
fn head_and_no_content_replies_have_no_body() {
    let mut peer = Peer::new();
    let text = peer.send("HEAD / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi");
    assert_eq!(text + "hi", ok("hi"));
    peer.hold().respond(Response::new(204).body("hi"));
    assert_eq!(peer.read(), "HTTP/1.1 204 No Content\r\n\r\n");
}

#[test]
fn a_header_value_stays_on_its_line() {
    let head = Response::new(200).header("A", "b\r\nSet-Cookie: c\0").head(false);
    assert_eq!(head, "HTTP/1.1 200 OK\r\nA: b  Set-Cookie: c \r\nContent-Length: 0\r\n\r\n");
}

#[test]
fn a_shared_range_is_written_from_its_buffer() {
    let (mut peer, bytes) = (Peer::new(), Arc::<[u8]>::from(*b"texture"));
    peer.hold().respond(Response::new(200).body(Body::shared(bytes.clone(), 4..99)));
    peer.advance();
    assert!(std::ptr::eq(peer.connection.output().unwrap()[1], &bytes[4..]));
    assert_eq!(peer.read(), ok("ure"));
    assert!(Body::shared(bytes, 50..99).is_empty());
}

#[test]
fn large_replies_share_the_room_and_small_ones_need_none() {
    let mut peer = Peer { room: 3 * SMALL_BYTES, ..Peer::new() };
    let responders = [peer.hold(), peer.hold(), peer.hold()];
    for (responder, size) in responders.into_iter().zip([3, 2, 1]) {
        responder.respond(Response::new(200).body("x".repeat(size * SMALL_BYTES)));
    }
    assert_eq!(statuses(&peer.read()), [200, 503, 200]);
}

#[test]
fn shutting_down_settles_every_open_request() {
    let mut peer = Peer::new();
    let [parked, answered, _pending] = [peer.hold(), peer.hold(), peer.hold()];
    parked.park(seconds(25), Response::new(502));
    answered.respond(Response::new(200));
    peer.connection.shut_down();
    assert_eq!(statuses(&peer.read()), [502, 200, 503]);
    assert_eq!(peer.connection.phase(), Phase::Lingering);
}

#[test]
fn v21_an_idle_event_queue_answers_502_after_ten_seconds_and_within_sixty() {
    let (mut peer, queue) = (Peer::new(), crate::viewer::caps::EventQueue::default());
    queue.poll(0, peer.hold());
    assert_eq!(peer.wait(seconds(11)), "");
    assert_eq!(statuses(&peer.wait(seconds(44))), [502]);
}

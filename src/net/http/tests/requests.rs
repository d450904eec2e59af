//! Reading requests: framing, limits and deadlines.

use super::*;
use crate::net::http::pace::STALL_TIMEOUT;
use crate::net::http::reader::{HEAD_TIMEOUT, MAX_HEAD_BYTES};
use flate2::{Compression, write::GzEncoder};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::io::Write;

const CHUNKED: &str = "POST / HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n";
const PIPELINE: &str = "POST /a HTTP/1.1\r\ncontent-length: 3\r\n\r\none\r\n\
    PUT /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n\
    1;x=y\r\nt\r\nA\r\nwo\r\n\r\n0123\r\n0\r\nTrailer: 1\r\n\r\n\
    GET /c HTTP/1.1\nHost: bare-line-feeds\n\n";

#[test]
fn a_handler_gets_every_part_of_any_method() {
    let mut peer = Peer::new();
    let head = "QUERYACCESS http://host:9000/agent/a%20b/?x=1&y=? HTTP/1.1\r\nX-Thing:  v \r\n\r\n";
    assert_eq!(peer.send(head), ok(""));
    let request = peer.site.requests.lock().remove(0);
    assert_eq!([request.method, request.path], ["QUERYACCESS", "/agent/a%20b/"]);
    assert_eq!((request.query.as_str(), request.headers.get("x-THING")), ("x=1&y=?", Some("v")));
    assert_eq!(request.peer.to_string(), "127.0.0.9:9");
}

#[test]
fn bad_requests_are_refused_after_the_good_ones_and_end_the_connection() {
    let post = |fields: &str| format!("POST / HTTP/1.1\r\n{fields}\r\n\r\n");
    for (request, status) in [
        ("\x16\x03\x01 not http".into(), 400),
        (post("Content-Length: +1"), 400),
        (post("Content-Length: 1\r\nContent-Length: 2"), 400),
        (post("Content-Length: 1\r\nTransfer-Encoding: chunked"), 400),
        (format!("{CHUNKED}\r\n"), 400),
        (format!("{CHUNKED}1\r\nab\r\n"), 400),
        (format!("{CHUNKED}1;{}", "x".repeat(300)), 400),
        (post("Content-Length: 101\r\nExpect: 100-continue"), 413),
        (post("Content-Length: 99999999999999999999999"), 413),
        (format!("{CHUNKED}1\r\na\r\n64\r\n"), 413),
        (format!("{CHUNKED}FFFFFFFFFFFFFFFF\r\n"), 413),
        (post(&format!("A: {}", "b".repeat(MAX_HEAD_BYTES))), 431),
        (post(&"A: b\r\n".repeat(101)), 431),
        (format!("{CHUNKED}0\r\n{}", "A: b\r\n".repeat(3000)), 431),
        (post("Transfer-Encoding: gzip, chunked"), 501),
    ] {
        let mut peer = Peer::new();
        let text = peer.send(&format!("GET / HTTP/1.1\r\n\r\n{request}"));
        assert_eq!(statuses(&text), [200, status], "{request:.80?}");
        assert_eq!(text.matches("Connection: close").count(), 1);
        assert_eq!(peer.send("GET / HTTP/1.1\r\n\r\n"), "");
        assert_eq!((peer.stats.read().http_refusals, peer.connection.buffered_bytes()), (1, 0));
    }
}

#[test]
fn leave_to_continue_is_given_once_and_in_its_turn() {
    let mut peer = Peer::new();
    let earlier = peer.hold();
    let head = "PUT / HTTP/1.1\r\nExpect: 100-Continue\r\nContent-Length: 2\r\n\r\n";
    assert_eq!(peer.send(head), "");
    earlier.respond(Response::new(200));
    assert_eq!(peer.read(), ok("") + "HTTP/1.1 100 Continue\r\n\r\n");
    assert_eq!([peer.send("h"), peer.send("i")], [String::new(), ok("hi")]);
}

#[test]
fn a_dripped_head_gets_no_more_time() {
    let mut peer = Peer::new();
    peer.send("GET / HT");
    peer.wait(seconds(4));
    peer.send("TP/1.1\r\n");
    assert_eq!(statuses(&peer.expires_in(HEAD_TIMEOUT - seconds(4))), [408]);
}

#[test]
fn a_body_may_take_long_if_it_keeps_moving() {
    let upload = |bytes_a_second: usize| {
        let mut peer = Peer::new();
        let mut text = peer.send("PUT /upload HTTP/1.1\r\nContent-Length: 300000\r\n\r\n");
        for _ in 0..100 {
            peer.now += seconds(1);
            text += &peer.send(&"x".repeat(bytes_a_second));
        }
        statuses(&text)
    };
    assert_eq!([upload(3000), upload(10)], [[200], [408]]);

    let mut peer = Peer::new();
    peer.send("PUT /upload HTTP/1.1\r\nContent-Length: 300000\r\n\r\n");
    peer.send(&"x".repeat(299_999));
    assert_eq!(statuses(&peer.expires_in(STALL_TIMEOUT)), [408]);
}

#[test]
fn with_no_memory_to_spare_only_small_requests_are_served() {
    let mut peer = Peer { room: 0, ..Peer::new() };
    assert_eq!(peer.send("PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"), ok("hi"));
    peer.send("PUT /upload HTTP/1.1\r\nContent-Length: 300000\r\n\r\n");
    assert_eq!(statuses(&peer.send(&"x".repeat(20_000))), [503]);
}

#[test]
fn gzip_is_inflated_under_either_header_within_a_limit() {
    let request = |header: &str, plain: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(plain).unwrap();
        let mut request = Request { body: encoder.finish().unwrap(), ..Request::new("PUT", "/") };
        request.headers.push(header, "GZip");
        request
    };
    for header in ["content-encoding", "X-Content-Encoding"] {
        assert_eq!(*request(header, b"agent").decoded_body(9).unwrap(), *b"agent");
    }
    let unflagged = request("Accept-Encoding", b"agent");
    assert_eq!(unflagged.decoded_body(9).unwrap(), unflagged.body);
    let mut cut = request("Content-Encoding", b"agent");
    cut.body.pop();
    assert!(matches!(cut.decoded_body(9), Err(BodyError::Corrupt(_))));
    let huge = request("Content-Encoding", &[0; 10]);
    assert!(matches!(huge.decoded_body(9), Err(BodyError::TooLarge(9))));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn where_the_input_is_cut_makes_no_difference(
        lengths in proptest::collection::vec(prop_oneof![1..3usize, 1..90usize], PIPELINE.len()),
    ) {
        let (mut peer, mut rest, mut text) = (Peer::new(), PIPELINE, String::new());
        for length in lengths {
            let (piece, after) = rest.split_at(length.min(rest.len()));
            text += &peer.send(piece);
            rest = after;
        }
        prop_assert_eq!(text, ok("one") + &ok("two\r\n\r\n0123") + &ok(""));
        prop_assert_eq!(peer.connection.buffered_bytes(), 0);
    }

    #[test]
    fn damaged_input_ends_in_a_closed_connection(
        damage in proptest::collection::vec((0..PIPELINE.len(), 0..128u8), 1..4),
    ) {
        let (mut peer, mut input) = (Peer::new(), PIPELINE.as_bytes().to_vec());
        damage.into_iter().for_each(|(place, byte)| input[place] = byte);
        peer.connection.receive(&input);
        peer.connection.receive_end();
        peer.read();
        prop_assert_eq!(peer.connection.phase(), Phase::Closed);
    }
}

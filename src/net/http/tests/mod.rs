//! HTTP connections on a virtual clock.

mod replies;
mod requests;

use super::connection::Phase;
use super::*;
use crate::net::stats::LiveStats;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::Wake;
use std::time::{Duration, Instant};

/// Echoes a body, except on `/hold`, whose responders it keeps.
#[derive(Default)]
struct Site {
    requests: Mutex<Vec<Request>>,
    held: Mutex<Vec<Responder>>,
    wakes: AtomicUsize,
}

impl Handler for Site {
    fn handle(&self, request: Request, responder: Responder) {
        self.requests.lock().push(request.clone());
        match request.path.as_str() {
            "/hold" => self.held.lock().push(responder),
            "/panic" => panic!("a fault in the handler"),
            _ => responder.respond(Response::new(200).body(request.body)),
        }
    }

    fn body_limit(&self, head: &Request) -> usize {
        if head.path == "/upload" { 1 << 20 } else { 100 }
    }
}

impl Wake for Site {
    fn wake(self: Arc<Self>) {
        self.wakes.fetch_add(1, Relaxed);
    }
}

struct Peer {
    now: Instant,
    room: usize,
    site: Arc<Site>,
    stats: LiveStats,
    connection: Connection,
}

impl Peer {
    fn new() -> Self {
        let (now, site) = (Instant::now(), Arc::new(Site::default()));
        let address = ([127, 0, 0, 9], 9).into();
        let connection = Connection::new(now, address, site.clone(), site.clone().into());
        Self { now, room: MAX_BUFFERED_BYTES, site, stats: LiveStats::default(), connection }
    }

    fn advance(&mut self) {
        self.connection.advance(self.now, self.room, &self.stats);
    }

    /// All that the server has to say, taken in small writes.
    fn read(&mut self) -> String {
        let mut text = Vec::new();
        self.advance();
        while let Some(pieces) = self.connection.output() {
            let piece = Vec::from_iter(pieces.into_iter().flatten().copied().take(23));
            self.connection.wrote(self.now, piece.len());
            text.extend(piece);
            self.advance();
        }
        String::from_utf8(text).unwrap()
    }

    fn send(&mut self, text: &str) -> String {
        self.connection.receive(text.as_bytes());
        self.read()
    }

    fn wait(&mut self, time: Duration) -> String {
        self.now += time;
        self.read()
    }

    /// Checks that the next deadline is `time` away, and gives what is said then and not before.
    #[track_caller]
    fn expires_in(&mut self, time: Duration) -> String {
        assert_eq!(self.connection.deadline(), self.now + time);
        let moment = Duration::from_millis(1);
        assert_eq!(self.wait(time - moment), "");
        assert_ne!(self.connection.phase(), Phase::Closed);
        self.wait(moment)
    }

    fn hold(&mut self) -> Responder {
        assert_eq!(self.send("GET /hold HTTP/1.1\r\n\r\n"), "");
        self.site.held.lock().pop().unwrap()
    }
}

fn ok(body: &str) -> String {
    format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

fn statuses(text: &str) -> Vec<u16> {
    text.split("HTTP/1.1 ").skip(1).map(|reply| reply[..3].parse().unwrap()).collect()
}

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

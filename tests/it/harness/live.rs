//! The test viewer on real sockets and the real clock, for visiting the built command.

use super::{Reach, TestViewer};
use crossbeam::channel::{Receiver, bounded};
use heartland::net::http::{Request, Response};
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::RegionHandshake;
use heartland::services::http;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct LiveViewer {
    pub viewer: TestViewer,
    socket: UdpSocket,
}

struct Loopback;

impl Reach for Loopback {
    fn begin(&self, url: &str, request: impl FnOnce() -> Request) -> Option<Receiver<Response>> {
        let (url, body, (sender, answer)) = (url.to_owned(), request().body, bounded(1));
        std::thread::spawn(move || {
            let reply = http::agent(PATIENCE, &[]).post(url).send(&body).and_then(|mut reply| {
                Ok(Response::new(reply.status().as_u16()).body(reply.body_mut().read_to_vec()?))
            });
            sender.send(reply.unwrap_or(Response::new(404))).ok();
        });
        Some(answer)
    }
}

impl LiveViewer {
    /// Goes on until it has its own avatar.
    pub fn arrive(login: Llsd) -> Self {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut viewer = TestViewer::new(Instant::now(), socket.local_addr().unwrap(), login);
        let seed = std::mem::take(&mut viewer.seed);
        viewer.set_seed(&seed);
        viewer.open_circuit();
        let mut live = Self { viewer, socket };
        live.until("the handshake", |viewer| viewer.last::<RegionHandshake>().is_some());
        live.viewer.answer_handshake();
        live.viewer.complete_movement();
        live.until("the own avatar", |viewer| viewer.find(viewer.agent).is_some());
        live
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&TestViewer) -> bool) {
        let (deadline, mut buffer) = (Instant::now() + PATIENCE, [0; 8192]);
        while !holds(&self.viewer) {
            assert!(Instant::now() < deadline, "waited in vain for {what}");
            assert_eq!(self.viewer.disconnected, None, "while waiting for {what}");
            for (port, bytes) in self.viewer.speak(Instant::now(), &Loopback) {
                self.socket.send_to(&bytes, (Ipv4Addr::LOCALHOST, port)).unwrap();
            }
            std::thread::sleep(Duration::from_millis(20));
            while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
                self.viewer.hear(Instant::now(), from.port(), &buffer[..length]);
            }
        }
    }
}

//! The datagrams between viewers and regions, some lost and some late.

use super::World;
use heartland::net::{DatagramSink, Inbound};
use heartland::viewer::Wire;
use rand::RngExt;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Traffic {
    /// The share of datagrams that are held up, each for a time up to `lag`.
    pub late_share: f64,
    pub lag: Duration,
    /// Datagrams from the region at this port are lost, and those to it.
    pub mute: Option<u16>,
    pub deaf: Option<u16>,
    pub lost: u64,
    pub late: u64,
    held_up: Vec<(Instant, Datagram)>,
}

struct Datagram {
    viewer: usize,
    port: u16,
    is_from_viewer: bool,
    bytes: Vec<u8>,
}

impl World {
    pub fn tick(&mut self) {
        self.now += self.tick_length;
        let due = self.traffic.held_up.extract_if(.., |(due, _)| *due <= self.now);
        for (_, datagram) in due.collect::<Vec<_>>() {
            self.hand_over(datagram);
        }
        for viewer in 0..self.viewers.len() {
            for (port, bytes) in self.viewers[viewer].speak(self.now, &self.web) {
                self.carry(Datagram { viewer, port, is_from_viewer: true, bytes });
            }
        }
        self.settle();
        for wire in self.regions.values().map(|it| it.wire.clone()).collect::<Vec<_>>() {
            for (to, bytes) in wire.take_sent() {
                if let Some(viewer) = self.viewers.iter().position(|it| it.address == to) {
                    self.carry(Datagram {
                        viewer,
                        port: wire.port(),
                        is_from_viewer: false,
                        bytes,
                    });
                }
            }
        }
    }

    fn carry(&mut self, datagram: Datagram) {
        let Self { traffic, random, .. } = self;
        let blocked = if datagram.is_from_viewer { traffic.deaf } else { traffic.mute };
        if random.random_bool(self.loss) || blocked == Some(datagram.port) {
            traffic.lost += 1;
        } else if traffic.late_share > 0.0 && random.random_bool(traffic.late_share) {
            traffic.late += 1;
            traffic.held_up.push((self.now + traffic.lag.mul_f32(random.random()), datagram));
        } else {
            self.hand_over(datagram);
        }
    }

    fn hand_over(&mut self, Datagram { viewer, port, is_from_viewer, bytes }: Datagram) {
        if is_from_viewer {
            self.deliver(self.viewers[viewer].address, port, bytes);
        } else {
            self.viewers[viewer].hear(self.now, port, &bytes);
        }
    }

    /// Hands a region a datagram as the event loop would, if the sender has been let in.
    pub fn deliver(&self, from: SocketAddr, port: u16, bytes: Vec<u8>) {
        let Some(region) = self.regions.values().find(|region| region.wire.port() == port) else {
            return;
        };
        if let Some((code, urgent)) = region.wire.admit(self.now, from, &bytes) {
            let inbound = Inbound { code, from, at: self.now, urgent, bytes };
            region.runner.local().mailbox.deliver(inbound);
        }
    }
}

//! A bot's one UDP socket, with the scenario's loss and delay in each direction.

use crate::Random;
use crate::client::Post;
use crate::scenario::Network;
use mio::net::UdpSocket;
use mio::{Interest, Registry, Token};
use rand::{RngExt, SeedableRng};
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

/// Five seconds at a viewer's full throttle are 1,300. Those past it are lost.
const MAX_DELAYED: usize = 8192;

pub struct Wire {
    socket: UdpSocket,
    inward: Path,
    outward: Path,
    pub bytes_sent: u64,
    pub bytes_received: u64,
}

/// One direction of an imperfect network.
struct Path {
    loss: f32,
    delay: Duration,
    random: Random,
    delayed: VecDeque<(Instant, SocketAddr, Vec<u8>)>,
}

impl Path {
    fn new(network: Network, seed: u64) -> Self {
        Self {
            loss: network.loss_percent.0 / 100.0,
            delay: Duration::from_millis(network.delay_ms.0.into()),
            random: Random::seed_from_u64(seed),
            delayed: VecDeque::new(),
        }
    }

    /// Says whether the datagram gets through at once.
    fn passes(&mut self, now: impl Fn() -> Instant, peer: SocketAddr, datagram: &[u8]) -> bool {
        if self.loss > 0.0 && self.random.random::<f32>() < self.loss {
            return false;
        }
        if !self.delay.is_zero() && self.delayed.len() < MAX_DELAYED {
            self.delayed.push_back((now() + self.delay, peer, datagram.to_vec()));
        }
        self.delay.is_zero()
    }

    fn pop_due(&mut self, now: Instant) -> Option<(SocketAddr, Vec<u8>)> {
        let due = self.delayed.pop_front_if(|(due, ..)| *due <= now);
        due.map(|(_, peer, datagram)| (peer, datagram))
    }
}

impl Wire {
    pub fn open(
        network: Network,
        seed: u64,
        registry: &Registry,
        token: Token,
    ) -> io::Result<Self> {
        let mut socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0).into())?;
        registry.register(&mut socket, token, Interest::READABLE)?;
        let [inward, outward] = [seed, !seed].map(|seed| Path::new(network, seed));
        Ok(Self { socket, inward, outward, bytes_sent: 0, bytes_received: 0 })
    }

    pub fn receive<'a>(
        &mut self,
        buffer: &'a mut [u8],
    ) -> io::Result<Option<(SocketAddr, &'a [u8])>> {
        loop {
            let (length, from) = match self.socket.recv_from(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                other => other?,
            };
            self.bytes_received += length as u64;
            if self.inward.passes(Instant::now, from, &buffer[..length]) {
                return Ok(Some((from, &buffer[..length])));
            }
        }
    }

    /// Sends the delayed datagrams that are due, and gives the next that is due to be received.
    pub fn release(&mut self, now: Instant) -> Option<(SocketAddr, Vec<u8>)> {
        while let Some((to, datagram)) = self.outward.pop_due(now) {
            self.send(to, &datagram);
        }
        self.inward.pop_due(now)
    }

    /// A datagram that cannot be sent is lost, as on any network.
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        self.bytes_sent += self.socket.send_to(datagram, to).unwrap_or(0) as u64;
    }
}

impl Post for Wire {
    fn post(&mut self, to: SocketAddr, datagram: &[u8]) {
        if self.outward.passes(Instant::now, to, datagram) {
            self.send(to, datagram);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{UpTo, Whole};

    #[test]
    fn a_path_loses_its_share_and_holds_the_rest_back_in_order() {
        let mut path = Path::new(Network { loss_percent: UpTo(10.0), delay_ms: Whole(50) }, 1);
        let (start, peer) = (Instant::now(), (Ipv4Addr::LOCALHOST, 0).into());
        assert!((0..1000_u16).all(|n| !path.passes(|| start, peer, &n.to_be_bytes())));
        assert!(path.pop_due(start + Duration::from_millis(49)).is_none());
        let due = start + Duration::from_millis(50);
        let arrived: Vec<_> = std::iter::from_fn(|| path.pop_due(due)).collect();
        assert!((870..930).contains(&arrived.len()) && arrived.is_sorted(), "{}", arrived.len());
        assert!(Path::new(Network::default(), 1).passes(|| start, peer, &[]));
    }
}

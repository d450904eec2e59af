//! Has addresses take turns at the login workers, so that a flood holds up only its sender.

use crate::net::http::subscriber;
use crate::services::{Lane, Workers};
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Addresses are dealt into so many groups by a secret hash, so there is no table to fill.
const GROUPS: usize = 256;
/// Enough for a crowd at one address to use every worker.
const LANES_PER_GROUP: usize = 4;

pub struct Queues {
    lanes: Vec<Lane>,
    hasher: RandomState,
    logins: AtomicUsize,
}

impl Queues {
    pub fn new(workers: &Workers) -> Self {
        let lanes = (0..GROUPS * LANES_PER_GROUP).map(|_| workers.lane()).collect();
        Self { lanes, hasher: RandomState::new(), logins: AtomicUsize::new(0) }
    }

    /// A suspect keeps to one lane, and so to one worker and one hash at a time.
    pub fn lane(&self, peer: IpAddr, is_suspect: bool) -> &Lane {
        let group = self.hasher.hash_one(subscriber(peer)) as usize % GROUPS;
        let turn = if is_suspect { 0 } else { self.logins.fetch_add(1, Relaxed) };
        &self.lanes[group * LANES_PER_GROUP + turn % LANES_PER_GROUP]
    }
}

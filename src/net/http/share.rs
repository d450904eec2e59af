//! What each address holds of the server's memory and connections.

use super::MAX_BUFFERED_BYTES;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Instant;

/// It leaves others a quarter, and is enough for a crowd behind a proxy.
const MAX_BYTES_PER_ADDRESS: usize = MAX_BUFFERED_BYTES / 4 * 3;

/// The address that limits count by. One subscriber holds a whole /64.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[derive(Default)]
pub(in crate::net) struct Shares {
    total: Arc<AtomicUsize>,
    by_address: HashMap<IpAddr, Weak<Share>>,
}

impl Shares {
    pub fn of(&mut self, address: IpAddr) -> Arc<Share> {
        if self.by_address.len() == self.by_address.capacity() {
            self.by_address.retain(|_, share| share.strong_count() > 0);
            self.by_address.reserve(self.by_address.len());
        }
        let known = self.by_address.entry(subscriber(address)).or_default();
        known.upgrade().unwrap_or_else(|| {
            let share = Arc::new(Share { own: AtomicUsize::new(0), total: self.total.clone() });
            *known = Arc::downgrade(&share);
            share
        })
    }

    pub fn held_bytes(&self) -> usize {
        self.total.load(Relaxed)
    }
}

/// The bytes of one address's requests and replies.
#[derive(Debug, Default)]
pub(in crate::net) struct Share {
    own: AtomicUsize,
    total: Arc<AtomicUsize>,
}

impl Share {
    pub fn room(&self) -> usize {
        let left = MAX_BUFFERED_BYTES.saturating_sub(self.total.load(Relaxed));
        left.min(MAX_BYTES_PER_ADDRESS.saturating_sub(self.own.load(Relaxed)))
    }

    pub fn hold(self: &Arc<Self>, bytes: usize) -> Held {
        self.own.fetch_add(bytes, Relaxed);
        self.total.fetch_add(bytes, Relaxed);
        Held(self.clone(), bytes)
    }
}

/// Counts against a share until it is dropped.
#[derive(Debug)]
pub(in crate::net) struct Held(Arc<Share>, usize);

impl Drop for Held {
    fn drop(&mut self) {
        let Self(share, bytes) = self;
        share.own.fetch_sub(*bytes, Relaxed);
        share.total.fetch_sub(*bytes, Relaxed);
    }
}

/// As much of a connection as decides whether it keeps its place.
#[derive(Clone, Copy)]
pub(in crate::net) struct Standing {
    pub address: IpAddr,
    pub is_owed_a_reply: bool,
    pub quiet_since: Instant,
}

/// Up to `most` connections to close for a newcomer's sake: those of the address that has the most,
/// the longest idle first. One that is owed a reply gives way only to an address with far fewer.
pub(in crate::net) fn to_displace<T>(
    all: Vec<(T, Standing)>,
    newcomer: IpAddr,
    most: usize,
) -> impl Iterator<Item = T> {
    let mut counts = HashMap::<IpAddr, usize>::default();
    all.iter().for_each(|(_, it)| *counts.entry(it.address).or_default() += 1);
    let fair = counts.get(&subscriber(newcomer)).unwrap_or(&0) + most;
    let counted = all.into_iter().map(|(id, it)| (id, counts[&it.address], it));
    let mut ranked: Vec<_> =
        counted.filter(|(_, count, it)| !it.is_owed_a_reply || *count > fair).collect();
    ranked.sort_unstable_by_key(|(_, n, it)| (Reverse(*n), it.is_owed_a_reply, it.quiet_since));
    ranked.into_iter().take(most).map(|(id, ..)| id)
}

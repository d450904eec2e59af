//! What the event loop has taken in and turned away.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
pub struct Count(AtomicU64);

impl Count {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    pub fn set(&self, value: usize) {
        self.0.store(value as u64, Relaxed);
    }
}

macro_rules! stats {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Totals over all sockets since the start, except where a field says "now".
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub struct Stats {
            $($(#[$doc])* pub $name: u64,)*
        }

        #[derive(Default)]
        pub struct LiveStats {
            $(pub $name: Count,)*
        }

        impl LiveStats {
            pub fn read(&self) -> Stats {
                Stats { $($name: self.$name.0.load(Relaxed),)* }
            }
        }
    };
}

stats! {
    /// Every datagram read, including those dropped for the four reasons below.
    datagrams_received,
    malformed,
    unknown_sender,
    over_rate,
    inbox_full,
    /// Datagrams that the system would not take, as when its buffer is full.
    send_failures,
    /// Open now.
    http_connections,
    /// Bytes of requests and replies held now.
    http_buffered_bytes,
    /// Requests given to a handler.
    http_requests,
    /// Connections, requests and replies turned away as malformed, slow or past a limit.
    http_refusals,
    /// The loop's time outside its wait for sockets. It is one thread for all regions.
    busy_nanoseconds,
}

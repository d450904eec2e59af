//! Pacing: a token bucket for each of the viewer's seven rates.

use crate::protocol::packet::MTU;
use std::time::Instant;

/// What a message is charged to. Messages keep their order within a category only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Not throttled: for the few messages that a login, a move or a logout waits on.
    Urgent,
    Land,
    Wind,
    Cloud,
    Task,
    Texture,
    Asset,
}

impl Category {
    pub(super) const ALL: [Self; 7] =
        [Self::Urgent, Self::Land, Self::Wind, Self::Cloud, Self::Task, Self::Texture, Self::Asset];

    pub(super) fn rate(self) -> Option<Rate> {
        (self != Self::Urgent).then_some(Rate(self as usize))
    }
}

/// A place in `AgentThrottle`'s list: resends, then the throttled categories in order.
#[derive(Clone, Copy)]
pub(super) struct Rate(usize);

impl Rate {
    pub const RESEND: Self = Self(0);
}

/// Bits a second until the viewer says otherwise: close to its own 1 Mbit/s setting.
const DEFAULT_RATES: [f32; 7] = [100e3, 100e3, 20e3, 20e3, 310e3, 310e3, 140e3];
/// Bits a second. The viewer's lowest setting gives a category 3,000.
const MIN_RATE: f32 = 2e3;
/// Bits a second. The viewer's highest setting is about 6 million.
const MAX_TOTAL_RATE: f32 = 20e6;
/// How much of its rate a bucket saves up. Longer than a frame at the slowest frame rate.
const BURST_SECONDS: f32 = 0.125;

#[derive(Clone, Copy, Default)]
struct Bucket {
    bytes_per_second: f32,
    /// Negative after a packet larger than what was left.
    bytes: f32,
}

impl Bucket {
    fn capacity(self) -> f32 {
        (self.bytes_per_second * BURST_SECONDS).max(MTU as f32)
    }
}

pub(super) struct Throttle {
    buckets: [Bucket; 7],
    refilled: Instant,
}

impl Throttle {
    pub fn new(now: Instant) -> Self {
        let mut throttle = Self { buckets: Default::default(), refilled: now };
        throttle.set_rates(DEFAULT_RATES);
        for bucket in &mut throttle.buckets {
            bucket.bytes = bucket.capacity();
        }
        throttle
    }

    pub fn set_rates(&mut self, bits_per_second: [f32; 7]) {
        let sane = |rate: f32| if rate >= MIN_RATE { rate.min(MAX_TOTAL_RATE) } else { MIN_RATE };
        let rates = bits_per_second.map(sane);
        let scale = (MAX_TOTAL_RATE / rates.iter().sum::<f32>()).min(1.0);
        for (bucket, rate) in self.buckets.iter_mut().zip(rates) {
            bucket.bytes_per_second = rate * scale / 8.0;
            bucket.bytes = bucket.bytes.min(bucket.capacity());
        }
    }

    pub fn refill(&mut self, now: Instant) {
        if now <= self.refilled {
            return;
        }
        let seconds = (now - self.refilled).as_secs_f32().min(BURST_SECONDS);
        self.refilled = now;
        for bucket in &mut self.buckets {
            bucket.bytes = bucket.capacity().min(bucket.bytes + bucket.bytes_per_second * seconds);
        }
    }

    pub fn available(&self, rate: Rate) -> usize {
        self.buckets[rate.0].bytes as usize
    }

    pub fn charge(&mut self, rate: Rate, bytes: usize) {
        self.buckets[rate.0].bytes -= bytes as f32;
    }
}

//! How long to wait for an ack, estimated as in RFC 6298.

use std::time::{Duration, Instant};

const FIRST_TIMEOUT: Duration = Duration::from_secs(1);
const MIN_TIMEOUT: Duration = Duration::from_millis(300);
const MAX_TIMEOUT: Duration = Duration::from_secs(3);
/// The viewer collects acks for 100 ms and sends them with its next frame.
const PEER_ACK_DELAY: Duration = Duration::from_millis(150);
/// Enough to take the shortest timeout to the longest.
const MAX_DOUBLINGS: u8 = 4;

#[derive(Default)]
pub(super) struct RoundTrip {
    smoothed: Option<Duration>,
    variation: Duration,
    /// Timeouts since the last sample.
    doublings: u8,
    doubled_at: Option<Instant>,
}

impl RoundTrip {
    pub fn smoothed(&self) -> Option<Duration> {
        self.smoothed
    }

    pub fn sample(&mut self, sample: Duration) {
        // A peer that was stalled for a minute is not a minute away.
        let sample = sample.min(MAX_TIMEOUT);
        let smoothed = self.smoothed.unwrap_or(sample);
        self.variation = match self.smoothed {
            None => sample / 2,
            Some(_) => (self.variation * 3 + smoothed.abs_diff(sample)) / 4,
        };
        self.smoothed = Some((smoothed * 7 + sample) / 8);
        self.doublings = 0;
    }

    /// Notes that a packet got no ack in time. Late acks give no samples, so without this a peer
    /// that has slowed down would have every packet called lost. Packets that were in flight
    /// together count once.
    pub fn timed_out(&mut self, now: Instant, sent: Instant) {
        if self.doubled_at.is_none_or(|doubled| sent >= doubled) {
            self.doublings = (self.doublings + 1).min(MAX_DOUBLINGS);
            self.doubled_at = Some(now);
        }
    }

    /// The wait for a packet that has been resent `resends` times.
    pub fn timeout(&self, resends: u8) -> Duration {
        let margin = (self.variation * 4).max(PEER_ACK_DELAY);
        let base = self.smoothed.map_or(FIRST_TIMEOUT, |smoothed| smoothed + margin);
        let doublings = resends.max(self.doublings).min(MAX_DOUBLINGS);
        (base.max(MIN_TIMEOUT) * (1 << doublings)).min(MAX_TIMEOUT)
    }
}

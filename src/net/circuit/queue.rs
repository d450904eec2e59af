//! Messages that wait for their category's throttle.

use super::Payload;
use crate::protocol::packet::HEADER_LEN;
use std::collections::VecDeque;

/// Per category: about half a minute of a usual viewer's whole bandwidth.
pub(super) const MAX_QUEUED_BYTES: usize = 4 << 20;
/// Slots that an emptied queue keeps, so that a burst at login is not paid for all session.
const KEPT_SLOTS: usize = 32;

pub(super) struct Queued {
    pub payload: Payload,
    pub reliable: bool,
}

impl Queued {
    fn datagram_len(&self) -> usize {
        HEADER_LEN + self.payload.bytes().len()
    }
}

#[derive(Default)]
pub(super) struct Queue {
    messages: VecDeque<Queued>,
    bytes: usize,
}

impl Queue {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// False if the queue is full.
    pub fn push(&mut self, message: Queued) -> bool {
        let bytes = self.bytes + message.datagram_len();
        if bytes <= MAX_QUEUED_BYTES {
            self.bytes = bytes;
            self.messages.push_back(message);
        }
        bytes <= MAX_QUEUED_BYTES
    }

    pub fn pop_if(&mut self, may_go: impl FnOnce(&mut Queued) -> bool) -> Option<Queued> {
        let message = self.messages.pop_front_if(may_go)?;
        self.bytes -= message.datagram_len();
        if self.messages.is_empty() {
            self.messages.shrink_to(KEPT_SLOTS);
        }
        Some(message)
    }
}

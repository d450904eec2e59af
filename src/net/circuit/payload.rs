//! A message encoded once, to be sent on any number of circuits.

use crate::protocol::packet::{Flags, MAX_MESSAGE};
use crate::protocol::{Message, zero_code};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The form that a message's number and blocks are already in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    Plain,
    ZeroCoded,
}

impl Coding {
    pub(super) fn flags(self) -> Flags {
        match self {
            Self::Plain => Flags::empty(),
            Self::ZeroCoded => Flags::ZERO_CODED,
        }
    }
}

/// A message's number and blocks as they go on the wire. Clones share the bytes.
#[derive(Clone, Debug)]
pub struct Payload {
    bytes: Arc<[u8]>,
    coding: Coding,
    fits_viewer: bool,
    receipt: Option<Receipt>,
}

/// Tells whether a peer has acked a payload that was sent reliably.
#[derive(Clone, Debug, Default)]
pub struct Receipt(Arc<AtomicBool>);

impl Receipt {
    pub fn is_acked(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl Payload {
    pub fn new<M: Message>(message: &M) -> Self {
        let mut plain = Vec::with_capacity(256);
        M::ID.write(&mut plain);
        message.encode(&mut plain);
        let fits_viewer = plain.len() <= MAX_MESSAGE;
        if !fits_viewer {
            tracing::error!("{} of {} bytes is too long to send", M::NAME, plain.len());
        }
        if M::ZERO_CODED {
            let mut coded = Vec::with_capacity(plain.len());
            zero_code::encode(&plain, &mut coded);
            if coded.len() < plain.len() {
                return Self {
                    bytes: coded.into(),
                    coding: Coding::ZeroCoded,
                    fits_viewer,
                    receipt: None,
                };
            }
        }
        Self { bytes: plain.into(), coding: Coding::Plain, fits_viewer, receipt: None }
    }

    pub fn ask_receipt(&mut self) -> Receipt {
        self.receipt.get_or_insert_default().clone()
    }

    pub(super) fn acked(self) {
        if let Some(Receipt(acked)) = self.receipt {
            acked.store(true, Relaxed);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn coding(&self) -> Coding {
        self.coding
    }

    pub(super) fn fits_viewer(&self) -> bool {
        self.fits_viewer
    }
}

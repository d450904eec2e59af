//! The event loop, circuits and HTTP. Nothing here knows about scenes.

mod circuit;
mod event_loop;
mod gate;
pub mod http;
mod network;
mod region_socket;
mod rest;
mod segments;
mod stats;

pub use crate::protocol::packet::{Malformed, Sequence};
pub use circuit::{
    Category, Circuit, Coding, Counters, Delivery, Health, MAX_PAYLOAD, Outcome, Payload, Receipt,
    Transmit,
};
pub use gate::{Gate, Verdict};
pub use network::Network;
pub use region_socket::{DatagramSink, Inbound, RegionSocket};
pub use stats::{LiveStats, Stats};

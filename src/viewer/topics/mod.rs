//! What viewers may ask, a file for each topic.

mod arrival;
mod chat;
mod circuit;
mod handshake;
mod movement;
mod object_requests;
pub mod parcel_info;

use super::caps::Capability;
use super::dispatch::Handlers;

pub fn handlers() -> Handlers {
    let mut handlers = Handlers::default();
    arrival::register(&mut handlers);
    chat::register(&mut handlers);
    circuit::register(&mut handlers);
    movement::register(&mut handlers);
    object_requests::register(&mut handlers);
    handlers
}

/// Besides the seed and the event queue. A viewer stops using UDP for whatever is listed here.
pub fn capabilities() -> impl Iterator<Item = &'static Capability> {
    const BY_TOPIC: &[&[Capability]] = &[];
    BY_TOPIC.iter().copied().flatten()
}

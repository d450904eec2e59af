//! What viewers may ask, a file for each topic.

mod arrival;
pub mod assets;
mod chat;
mod circuit;
mod handshake;
pub mod inventory;
pub mod messaging;
mod movement;
mod object_requests;
pub mod parcel_info;

use super::Region;
use super::caps::Capability;
use super::dispatch::Handlers;
use region_format::AgentId;
use std::sync::LazyLock;

pub fn handlers() -> Handlers {
    let mut handlers = Handlers::default();
    arrival::register(&mut handlers);
    assets::register(&mut handlers);
    chat::register(&mut handlers);
    circuit::register(&mut handlers);
    messaging::register(&mut handlers);
    movement::register(&mut handlers);
    object_requests::register(&mut handlers);
    handlers
}

/// All but the event queue. A viewer stops using UDP for whatever is granted.
pub fn capabilities() -> &'static [Capability] {
    static ALL: LazyLock<Vec<Capability>> = LazyLock::new(|| {
        let mut all = Vec::new();
        all.extend([super::caps::SEED, super::caps::UPLOADER]);
        all
    });
    &ALL
}

/// A person's avatar has just appeared in the region.
pub fn on_arrival(region: &mut Region, agent: AgentId) {
    if let Ok(session) = region.session(agent) {
        region.simulator.sessions.make_root(session.clone());
        tracing::info!(name = ?session.name.to_string(), region = ?region.local.info.name, "arrived");
    }
}

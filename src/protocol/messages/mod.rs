//! The messages that pass between a viewer and a region over UDP.
//!
//! Each is a struct, with its blocks in a module of the same name in snake case. Those that travel
//! only on the event queue, and those between the servers of Second Life, are not here.

#[macro_use]
mod table;

mod assets;
mod avatar;
mod building;
mod chat;
mod circuit;
mod estate;
mod groups;
mod handling;
mod inventory;
mod money;
mod movement;
mod objects;
mod parcels;
mod people;
mod region;
mod scripts;
mod search;
#[cfg(test)]
mod tests;

pub use assets::*;
pub use avatar::*;
pub use building::*;
pub use chat::*;
pub use circuit::*;
pub use estate::*;
pub use groups::*;
pub use handling::*;
pub use inventory::*;
pub use money::*;
pub use movement::*;
pub use objects::*;
pub use parcels::*;
pub use people::*;
pub use region::*;
pub use scripts::*;
pub use search::*;

use table::{AgentId, Block, DecodeError, Field, MessageSchema, SessionId, WireType};

// The block with which most messages begin.
block!(AgentData { agent_id: AgentId, session_id: SessionId });

/// A description of every message.
#[inline]
pub fn schemas() -> impl Iterator<Item = &'static MessageSchema> {
    [
        assets::SCHEMAS,
        avatar::SCHEMAS,
        building::SCHEMAS,
        chat::SCHEMAS,
        circuit::SCHEMAS,
        estate::SCHEMAS,
        groups::SCHEMAS,
        handling::SCHEMAS,
        inventory::SCHEMAS,
        money::SCHEMAS,
        movement::SCHEMAS,
        objects::SCHEMAS,
        parcels::SCHEMAS,
        people::SCHEMAS,
        region::SCHEMAS,
        scripts::SCHEMAS,
        search::SCHEMAS,
    ]
    .into_iter()
    .flatten()
}

//! Pure codecs for what viewers and grids send.

mod field;
pub mod llsd;
pub mod media;
pub mod mesh;
mod message;
pub mod messages;
pub mod notecard;
pub mod object_animations;
pub mod object_update;
pub mod packet;
pub mod pbr;
pub mod schema;
pub mod terrain;
pub mod texture_entry;
pub mod xml;
pub mod xmlrpc;
pub mod zero_code;

pub use message::{Block, CircuitCode, DecodeError, MAX_BLOCKS, Message, MessageId, split};

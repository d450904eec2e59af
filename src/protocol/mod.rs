//! Pure codecs for what viewers and grids send.

mod field;
mod message;
pub mod messages;
pub mod schema;

pub use message::{Block, CircuitCode, DecodeError, MAX_BLOCKS, Message, MessageId, split};

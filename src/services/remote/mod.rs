//! Calls between simulators in OpenSimulator's forms, and the client that makes them.
//!
//! [`Client`] is `Simulator::remote` on a grid, and `viewer::peers` serves the same calls.

mod agent;
mod answers;
mod appearance;
mod calls;
mod client;
mod friends;
mod json;
pub mod land;
mod message;
mod object;
mod state;
mod threads;

pub use answers::{Kind, Received};
pub use calls::{Addressee, Encoded, decode, encode};
pub use client::Client;
pub use json::Malformed;
pub use message::METHOD as MESSAGE_METHOD;

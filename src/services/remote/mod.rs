//! Calls between simulators in OpenSimulator's forms, and the client that makes them.
//!
//! [`Client`] is `Simulator::remote` on a grid, and `viewer::peers` serves the same calls.
//!
//! For what is not a [`Call`](super::Call), such as the forms of `POST /friends`:
//! - To send: `simulator.peers.get()` is the client, and [`Client::post_form`] never waits.
//! - To serve: in `Router::handle`, give the request to `Peers::answer` with a function. That runs
//!   on a worker, and only for a caller that is part of the grid.

mod agent;
mod answers;
mod appearance;
mod calls;
mod client;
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

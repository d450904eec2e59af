//! The HTTP/1.1 server on the event loop.

mod client;
mod connection;
mod headers;
mod pace;
mod reader;
mod request;
mod responder;
mod response;
mod share;
#[cfg(test)]
mod tests;

pub(super) use client::{Client, Progress};
pub use connection::Connection;
pub use headers::Headers;
pub use request::{BodyError, Request};
pub use responder::Responder;
pub use response::{Body, Response};
pub use share::subscriber;
pub(super) use share::{Shares, to_displace};

/// The longest request body on a route that asks for no more.
pub const DEFAULT_BODY_LIMIT: usize = 256 << 10;
/// Bytes of requests and replies held over all connections. Past it, large ones get 503.
pub(super) const MAX_BUFFERED_BYTES: usize = 512 << 20;

/// Answers a port's requests. Both methods run on the event loop, so they must not wait.
pub trait Handler: Send + Sync {
    fn handle(&self, request: Request, responder: Responder);

    /// The longest body to accept, asked before any of it is read.
    fn body_limit(&self, _head: &Request) -> usize {
        DEFAULT_BODY_LIMIT
    }
}

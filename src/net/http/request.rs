//! A complete request, as a handler gets it.

use super::Headers;
use flate2::read::GzDecoder;
use std::borrow::Cow;
use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr};

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("the body is not valid gzip: {0}")]
    Corrupt(#[from] io::Error),
    #[error("the body inflates to more than {0} bytes")]
    TooLarge(usize),
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As sent, with its percent escapes.
    pub path: String,
    /// What follows the `?`, as sent. Empty if there is none.
    pub query: String,
    pub headers: Headers,
    /// As sent. [`decoded_body`](Self::decoded_body) undoes compression.
    pub body: Vec<u8>,
    pub peer: SocketAddr,
}

impl Request {
    /// A request from loopback with no headers and no body. `target` is a path or a whole URL.
    pub fn new(method: &str, target: &str) -> Self {
        let (mut path, query) = target.split_once('?').unwrap_or((target, ""));
        if !path.starts_with('/')
            && let Some((_scheme, rest)) = path.split_once("://")
        {
            path = rest.find('/').map_or("/", |start| &rest[start..]);
        }
        Self {
            method: method.into(),
            path: path.into(),
            query: query.into(),
            headers: Headers::default(),
            body: Vec::new(),
            peer: (Ipv4Addr::LOCALHOST, 0).into(),
        }
    }

    /// The body, inflated if it is flagged as gzip. That takes time, so call this off the loop.
    /// `limit` is the route's own, so that compression gains a sender no room.
    pub fn decoded_body(&self, limit: usize) -> Result<Cow<'_, [u8]>, BodyError> {
        // OpenSimulator sends the second name alone.
        let names = ["Content-Encoding", "X-Content-Encoding"];
        if !names.iter().any(|name| self.headers.lists(name, "gzip")) {
            return Ok(Cow::Borrowed(&self.body));
        }
        let mut body = Vec::new();
        GzDecoder::new(&*self.body).take(limit as u64 + 1).read_to_end(&mut body)?;
        if body.len() > limit { Err(BodyError::TooLarge(limit)) } else { Ok(body.into()) }
    }
}

//! A reply, and its head as it goes on the wire.

use super::Headers;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A reply's bytes: its own, or part of a shared buffer that is never copied.
#[derive(Clone, Debug)]
pub struct Body(Bytes);

#[derive(Clone, Debug)]
enum Bytes {
    Owned(Vec<u8>),
    Shared(Arc<[u8]>, Range<usize>),
}

impl Body {
    /// As much of `range` as lies within `bytes`.
    pub fn shared(bytes: Arc<[u8]>, range: Range<usize>) -> Self {
        let end = range.end.min(bytes.len());
        Self(Bytes::Shared(bytes, range.start.min(end)..end))
    }
}

impl Deref for Body {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Bytes::Owned(bytes) => bytes,
            Bytes::Shared(bytes, range) => &bytes[range.clone()],
        }
    }
}

impl From<Arc<[u8]>> for Body {
    fn from(bytes: Arc<[u8]>) -> Self {
        Self::shared(bytes, 0..usize::MAX)
    }
}

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Bytes::Owned(bytes))
    }
}

impl From<String> for Body {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<&str> for Body {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// The server adds `Content-Length` and `Connection`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: Body,
}

impl Response {
    pub fn new(status: u16) -> Self {
        Self { status, headers: Headers::default(), body: Vec::new().into() }
    }

    /// A reply in plain text, such as the reason for a refusal.
    pub fn text(status: u16, text: impl Into<String>) -> Self {
        Self::new(status).content_type("text/plain; charset=utf-8").body(text.into())
    }

    pub fn content_type(self, value: impl AsRef<str>) -> Self {
        self.header("Content-Type", value)
    }

    pub fn header(mut self, name: &'static str, value: impl AsRef<str>) -> Self {
        self.headers.push(name, value.as_ref());
        self
    }

    pub fn body(mut self, body: impl Into<Body>) -> Self {
        self.body = body.into();
        self
    }

    pub(super) fn may_have_body(&self) -> bool {
        !matches!(self.status, 100..200 | 204 | 304)
    }

    pub(super) fn head(&self, closes: bool) -> String {
        let reason = tiny_http::StatusCode(self.status).default_reason_phrase();
        let mut head = format!("HTTP/1.1 {} {reason}\r\n", self.status);
        for (name, value) in self.headers.iter() {
            head.extend([name, ": ", value, "\r\n"]);
        }
        if self.may_have_body() {
            head.extend(["Content-Length: ", &self.body.len().to_string(), "\r\n"]);
        }
        head + if closes { "Connection: close\r\n\r\n" } else { "\r\n" }
    }
}

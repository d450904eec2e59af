//! What a route is given, and what it gives back.

use super::text;
use crate::host::{Control, Rejection};
use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::Cursor;
use tiny_http::{Header, Response};

pub struct Call<'a> {
    pub server: &'a Control,
    pub(super) query: &'a str,
    pub(super) body: &'a [u8],
}

impl Call<'_> {
    pub fn query(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    /// No body is the same as `{}`.
    pub fn body<T: DeserializeOwned>(&self) -> Result<T> {
        let body = self.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.body).trim_ascii();
        serde_json::from_slice(if body.is_empty() { b"{}" } else { body })
            .map_err(|error| Rejection::invalid(format!("the request's JSON is wrong: {error}")))
    }
}

/// The body of every reply that is an error.
#[derive(Serialize, Deserialize)]
pub(super) struct Failure {
    pub error: String,
}

pub struct Reply(pub(super) Response<Cursor<Vec<u8>>>);

impl Reply {
    pub fn new(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self(Response::from_data(body))
            .header("Content-Type", content_type)
            .header("X-Content-Type-Options", "nosniff")
            .header("Cache-Control", "no-store")
    }

    pub fn json(value: &impl Serialize) -> Result<Self> {
        Ok(Self::new("application/json", text::json(value)? + "\n"))
    }

    pub fn error(status: u16, message: impl Into<String>) -> Self {
        let failure = Failure { error: message.into() };
        Self::json(&failure).expect("any text can be JSON").status(status)
    }

    pub fn status(self, status: u16) -> Self {
        Self(self.0.with_status_code(status))
    }

    /// Never for users' text.
    pub fn header(self, name: &'static str, value: &str) -> Self {
        let header = Header::from_bytes(name, value).expect("our own headers are ASCII");
        Self(self.0.with_header(header))
    }
}

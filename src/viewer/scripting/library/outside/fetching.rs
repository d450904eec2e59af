//! Makes a script's HTTP request, on a thread of its own.

use super::destinations::Destinations;
use crate::services::http;
use crate::settings::Settings;
use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use region_format::AgentId;
use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};
use ureq::Agent;
use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION};
use ureq::http::{HeaderMap, Method, Request, Response, Uri};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use url::Url;

/// For a request with all its redirects.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;
/// Requests under way in the whole process, and of one owner, whose server may be hanging.
const MAX_UNDER_WAY: usize = 512;
const MAX_UNDER_WAY_PER_OWNER: usize = 32;
/// What scripts expect when no server has answered.
const NO_ANSWER: u16 = 499;

pub struct Fetch {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: String,
    pub max_reply_bytes: usize,
    pub verifies_certificate: bool,
}

pub struct Fetched {
    pub status: u16,
    pub body: String,
}

impl Fetched {
    pub fn new(status: u16, body: &[u8]) -> Self {
        Self { status, body: String::from_utf8_lossy(body).replace("\r\n", "\n") }
    }

    pub fn failure(cause: impl Into<String>) -> Self {
        Self { status: NO_ANSWER, body: cause.into() }
    }
}

/// The owner of each request that is under way.
#[derive(Clone, Default)]
pub struct Fetches(Arc<Mutex<Vec<AgentId>>>);

/// Room for one request, until it is dropped.
pub struct Berth(Fetches, AgentId);

impl Fetches {
    pub fn is_idle(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn berth(&self, owner: AgentId) -> Option<Berth> {
        let mut owners = self.0.lock();
        let theirs = owners.iter().filter(|other| **other == owner).count();
        (owners.len() < MAX_UNDER_WAY && theirs < MAX_UNDER_WAY_PER_OWNER).then(|| {
            owners.push(owner);
            Berth(self.clone(), owner)
        })
    }
}

impl Drop for Berth {
    fn drop(&mut self) {
        let mut owners = self.0.0.lock();
        if let Some(place) = owners.iter().position(|owner| *owner == self.1) {
            owners.swap_remove(place);
        }
    }
}

/// The client connects only to what this gives it, so no name can change between check and use.
#[derive(Debug)]
struct Sieve(Destinations);

impl Resolver for Sieve {
    fn resolve(
        &self,
        uri: &Uri,
        config: &ureq::config::Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let (found, mut kept) =
            (DefaultResolver::default().resolve(uri, config, timeout)?, self.empty());
        found.iter().filter(|address| self.0.permit(**address)).for_each(|it| kept.push(*it));
        if kept.is_empty() { Err(ureq::Error::Other(Refused.into())) } else { Ok(kept) }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this server does not let scripts call that address")]
struct Refused;

impl Fetch {
    /// It waits for the network.
    pub fn make(self, settings: &Settings) -> Fetched {
        self.follow(settings).unwrap_or_else(|error| match error.downcast_ref() {
            Some(ureq::Error::Other(cause)) => Fetched::failure(cause.to_string()),
            _ => Fetched::failure(format!("{error:#}")),
        })
    }

    fn follow(mut self, settings: &Settings) -> Result<Fetched> {
        let deadline = Instant::now() + PATIENCE;
        let own = if_addrs::get_if_addrs()?.into_iter().map(|interface| interface.ip());
        let sieve = Sieve(Destinations::new(settings, own));
        let config = http::config(PATIENCE, &[], self.verifies_certificate);
        let agent = Agent::with_parts(config, DefaultConnector::default(), sieve);
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.send(&agent, deadline)?;
            let status = reply.status().as_u16();
            if !matches!(status, 301..=303 | 307 | 308) {
                let mut body = Vec::new();
                let reader = reply.into_body().into_reader();
                reader.take(self.max_reply_bytes as u64).read_to_end(&mut body)?;
                return Ok(Fetched::new(status, &body));
            }
            let location = reply.headers().get(LOCATION).context("a redirect names no place")?;
            let next = self.url.join(&String::from_utf8_lossy(location.as_bytes()))?;
            ensure!(is_http(&next), "a redirect leads away from HTTP");
            if next.origin() != self.url.origin() {
                self.headers.remove(AUTHORIZATION);
            }
            // As in OpenSimulator, the others repeat the request as it was.
            if status == 303 && self.method != Method::HEAD {
                (self.method, self.body) = (Method::GET, String::new());
                self.headers.remove(CONTENT_TYPE);
            }
            self.url = next;
        }
        bail!("there are more than {MAX_REDIRECTS} redirects")
    }

    fn send(&self, agent: &Agent, deadline: Instant) -> Result<Response<ureq::Body>> {
        let (mut url, mut headers) = (self.url.clone(), self.headers.clone());
        if !url.username().is_empty() {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
            headers
                .insert(AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(pair)).parse()?);
            _ = (url.set_username(""), url.set_password(None));
        }
        url.set_fragment(None);
        let mut head = Request::new(());
        (*head.method_mut(), *head.uri_mut()) = (self.method.clone(), url.as_str().parse()?);
        *head.headers_mut() = headers;
        let left = Some(deadline.saturating_duration_since(Instant::now()));
        let head = agent.configure_request(head).timeout_global(left).build();
        // The client sends a body with no other method, as Second Life sends none.
        Ok(match self.method {
            Method::POST | Method::PUT | Method::PATCH => agent.run(head.map(|()| &self.body)),
            _ => agent.run(head),
        }?)
    }
}

pub fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

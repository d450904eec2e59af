//! One region's capabilities: the request to its seed, and then the polls of its event queue.

use super::{Endpoint, Failure, Hosts, Reply, Request};
use anyhow::{Result, bail};
use heartland::protocol::llsd::{Llsd, llsd_map};
use std::net::SocketAddr;

const WANTED: [&str; 3] = ["EventQueueGet", "ViewerAsset", "FetchInventoryDescendents2"];
/// A server may close a kept connection just as it is used again, so one error means nothing.
pub const MAX_ERRORS_IN_A_ROW: u32 = 3;

/// What an HTTP connection is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// The seed and the event queue of the region with this UDP address.
    Region(SocketAddr),
    Fetch,
}

#[derive(Default)]
pub struct Caps {
    seed: Option<Endpoint>,
    pub granted: Option<Granted>,
    is_asking: bool,
    ack: Llsd,
    errors: u32,
}

pub struct Granted {
    events: Endpoint,
    pub assets: Option<Endpoint>,
    pub inventory: Option<Endpoint>,
}

impl Caps {
    /// As in a viewer, the same seed again leaves the event queue as it is.
    pub fn set_seed(&mut self, seed: Endpoint) {
        if self.seed.as_ref() != Some(&seed) || self.errors >= MAX_ERRORS_IN_A_ROW {
            *self = Self { seed: Some(seed), ..Self::default() };
        }
    }

    /// Whether the request under way, if any, still matters.
    pub fn is_asking(&self) -> bool {
        self.is_asking
    }

    pub fn next_request(&mut self) -> Option<Request> {
        let seed = self.seed.as_ref();
        let seed = seed.filter(|_| !self.is_asking && self.errors < MAX_ERRORS_IN_A_ROW)?;
        self.is_asking = true;
        Some(match &self.granted {
            None => Request::post(seed, &Llsd::from_iter(WANTED)),
            Some(Granted { events, .. }) => {
                Request::post(events, &llsd_map! { "ack" => self.ack.clone(), "done" => false })
            }
        })
    }

    /// Returns the events, or none for a reply that is no reason to ask again at once.
    pub fn on_reply(&mut self, reply: Reply, hosts: &Hosts) -> Result<Option<Llsd>, Failure> {
        self.is_asking = false;
        let body = match self.read(reply) {
            Ok(body) => body,
            Err(error) => return self.count(error.to_string()).map(|()| None),
        };
        self.errors = 0;
        let Some(body) = body else { return Ok(None) };
        if self.granted.is_some() {
            self.ack = body["id"].clone();
            return Ok(Some(body["events"].clone()).filter(|events| !events.as_array().is_empty()));
        }
        let [events, assets, inventory] = WANTED.map(|name| hosts.endpoint(body[name].as_str()));
        let events = events.inspect_err(|_| self.errors = MAX_ERRORS_IN_A_ROW)?;
        self.granted = Some(Granted { events, assets: assets.ok(), inventory: inventory.ok() });
        Ok(Some(Llsd::Undef))
    }

    fn read(&self, reply: Reply) -> Result<Option<Llsd>> {
        match reply? {
            (200, body) => Ok(Some(Llsd::from_xml(&body)?)),
            // Each of these tells a viewer that there was nothing to say.
            (500 | 502..=504, _) if self.granted.is_some() => Ok(None),
            (status, _) => bail!("http status: {status}"),
        }
    }

    fn count(&mut self, error: String) -> Result<(), Failure> {
        self.errors += 1;
        match self.granted {
            _ if self.errors < MAX_ERRORS_IN_A_ROW => Ok(()),
            Some(_) => Err(Failure::EventQueue(error)),
            None => Err(Failure::Seed(error)),
        }
    }
}

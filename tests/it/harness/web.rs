//! The simulators of a world, and their public ports.

use crossbeam::channel::Receiver;
use heartland::host::Wiring;
use heartland::host::config::Config;
use heartland::net::http::{Handler, Request, Responder, Response};
use heartland::viewer::Simulator;
use region_format::RegionId;
use std::net::Ipv4Addr;
use std::sync::Arc;

pub struct Process {
    pub config: Config,
    /// `None` while it is dead.
    pub wiring: Option<Arc<Wiring>>,
}

pub struct Web(pub Vec<Process>);

impl Web {
    pub fn running(&self) -> impl Iterator<Item = &Arc<Wiring>> {
        self.0.iter().filter_map(|process| process.wiring.as_ref())
    }

    pub fn host_of(&self, region: RegionId) -> Option<Arc<Simulator>> {
        let mut simulators = self.running().map(|wiring| &wiring.simulator);
        simulators.find(|simulator| simulator.region(region).is_some()).cloned()
    }
}

/// How a viewer makes its HTTP requests.
pub trait Reach {
    /// `None` if nothing listens at the URL.
    fn begin(&self, url: &str, request: impl FnOnce() -> Request) -> Option<Receiver<Response>>;
}

impl Reach for Web {
    fn begin(&self, url: &str, request: impl FnOnce() -> Request) -> Option<Receiver<Response>> {
        let nearby =
            |wiring: &Wiring| wiring.simulator.addresses.server_uri(Some(Ipv4Addr::LOCALHOST));
        let wiring = self.running().find(|wiring| {
            url.starts_with(&wiring.login_uri)
                || nearby(wiring).is_some_and(|it| url.starts_with(&it))
        })?;
        Some(begin_http(wiring, request()))
    }
}

pub fn begin_http(wiring: &Wiring, request: Request) -> Receiver<Response> {
    let (responder, answer) = Responder::detached();
    if request.body.len() > wiring.router.body_limit(&request) {
        responder.respond(Response::new(413));
    } else {
        wiring.router.handle(request, responder);
    }
    answer
}

pub fn post(url: &str, body: impl Into<Vec<u8>>) -> Request {
    Request { body: body.into(), ..Request::new("POST", url) }
}

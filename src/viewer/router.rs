//! The routes of the public HTTP port.

use super::caps::{self, bad_request, respond_from_worker};
use super::grid_info::{self, GridInfo};
use super::login::{Login, Queues};
use super::map_tiles::{MapTiles, Tile};
use super::scripting::library::outside::serving;
use super::{Peers, Simulator};
use crate::net::http::{DEFAULT_BODY_LIMIT, Handler, Request, Responder, Response};
use crate::services::Workers;
use std::sync::Arc;

/// A viewer's login is about 4 KB.
const LOGIN_BODY_LIMIT: usize = 64 << 10;

pub struct Router {
    simulator: Arc<Simulator>,
    grid: GridInfo,
    login: Arc<Login>,
    /// Logins wait for regions and regions for the other workers, so they have threads of their own.
    login_queues: Queues,
    pub map: MapTiles,
    /// A standalone world has none.
    pub peers: Option<Arc<Peers>>,
}

impl Router {
    pub fn new(
        simulator: Arc<Simulator>,
        grid: GridInfo,
        login_workers: Workers,
        map: MapTiles,
    ) -> std::io::Result<Self> {
        let login = Login::new(simulator.services.clone(), simulator.clone(), grid.clone());
        let peers = Peers::start(&simulator)?;
        let login_queues = Queues::new(&login_workers);
        Ok(Self { simulator, grid, login: Arc::new(login), login_queues, map, peers })
    }

    /// With the address at which this visitor reaches it.
    fn grid_for(&self, request: &Request) -> GridInfo {
        let addresses = &self.simulator.addresses;
        let nearby = addresses.server_uri(addresses.visitor(request).nearby);
        GridInfo { login_uri: nearby.unwrap_or(self.grid.login_uri.clone()), ..self.grid.clone() }
    }

    fn log_in(&self, request: Request, responder: Responder) {
        if let Some(grid) = &self.simulator.settings.grid {
            return responder.respond(xml(super::login::elsewhere(grid)));
        }
        let (login, visitor) = (self.login.clone(), self.simulator.addresses.visitor(&request));
        let lane = self.login_queues.lane(visitor.address, login.suspects(visitor.address));
        let answer = move || match request.decoded_body(LOGIN_BODY_LIMIT) {
            Ok(body) => xml(login.answer(&body, visitor)),
            Err(error) => bad_request(error),
        };
        respond_from_worker(|job| lane.run(job).is_ok(), responder, answer);
    }
}

impl Handler for Router {
    fn handle(&self, request: Request, responder: Responder) {
        if caps::is_capability(&request.path) {
            return caps::handle(&self.simulator, request, responder);
        }
        if request.path.starts_with(serving::PATH) {
            return serving::handle(&self.simulator, request, responder);
        }
        if let Some(peers) = self.peers.as_ref().filter(|_| Peers::serves(&request)) {
            return peers.handle(request, responder);
        }
        match (request.method.as_str(), request.path.trim_matches('/')) {
            ("POST", "") => self.log_in(request, responder),
            ("GET" | "HEAD", "get_grid_info") => {
                responder.respond(xml(grid_info::document(&self.grid_for(&request))));
            }
            ("GET" | "HEAD", path) if let Some(tile) = Tile::named(path) => {
                self.map.serve(&self.simulator, tile, responder);
            }
            ("GET" | "HEAD", "") => {
                let GridInfo { name, login_uri, .. } = self.grid_for(&request);
                let text =
                    format!("This is {name}. To visit, add {login_uri} as a grid in a viewer.\n");
                responder.respond(Response::text(200, text));
            }
            _ => responder.respond(Response::text(404, "Nothing is here.")),
        }
    }

    fn body_limit(&self, head: &Request) -> usize {
        match head.path.as_str() {
            "/" => LOGIN_BODY_LIMIT,
            path if caps::is_capability(path) => caps::body_limit(&self.simulator, path),
            path if path.starts_with(serving::PATH) => serving::BODY_LIMIT,
            _ if let Some(peers) = &self.peers
                && Peers::serves(head) =>
            {
                peers.body_limit(head)
            }
            _ => DEFAULT_BODY_LIMIT,
        }
    }
}

pub(super) fn xml(document: String) -> Response {
    Response::new(200).content_type("text/xml; charset=utf-8").body(document)
}

//! The routes that other simulators and ROBUST call. Only a member of a grid has them.

mod callers;

use super::Simulator;
use super::scripting::library::outside::SHARD_HEADER;
use crate::net::http::{Request, Responder, Response};
use crate::services::remote::{self, Addressee, Client, Kind, Malformed, Received, land};
use crate::services::{Arrival, Call, NewAgent, Purpose, Refusal, RegionInfo, Reply};
use crate::services::{Simulation, Workers};
use callers::Callers;
use region_format::RegionId;
use std::io;
use std::sync::Arc;

/// They only inflate and decode.
const DECODING_THREADS: usize = 2;
/// A linkset of a thousand prims has about 5 MB.
const MEMBER_BODY_LIMIT: usize = 32 << 20;
/// Enough for any call that a simulator makes first.
const STRANGER_BODY_LIMIT: usize = 64 << 10;
/// An XML-RPC call names its method within this many bytes.
const METHOD_WITHIN: usize = 256;

pub struct Peers {
    simulator: Arc<Simulator>,
    client: Client,
    callers: Arc<Callers>,
    decoders: Workers,
}

/// A region that we call is one that the grid has named, so its host may call back.
struct Outbound(Client, Arc<Callers>);

impl Simulation for Outbound {
    fn call(&self, from: &RegionInfo, to: &RegionInfo, call: Call, reply: Reply) {
        self.1.vouch([(*to.udp.ip()).into()]);
        self.0.call(from, to, call, reply);
    }
}

impl Peers {
    /// Also lets the simulator call others. `None` for a standalone world.
    pub fn start(simulator: &Arc<Simulator>) -> io::Result<Option<Arc<Self>>> {
        let Some(grid) = &simulator.settings.grid else { return Ok(None) };
        let callers = Callers::start(grid, simulator.services.clone())?;
        let client = simulator.peers.get_or_init(Client::default).clone();
        simulator.remote.get_or_init(|| Arc::new(Outbound(client.clone(), callers.clone())));
        let decoders = Workers::start("peers", DECODING_THREADS)?;
        Ok(Some(Arc::new(Self { simulator: simulator.clone(), client, callers, decoders })))
    }

    pub fn are_idle(&self) -> bool {
        self.callers.workers.is_idle() && self.decoders.is_idle() && self.client.is_idle()
    }

    /// The two XML-RPC calls share their path with logins.
    pub(super) fn serves(request: &Request) -> bool {
        let route = request.path.trim_start_matches('/').split('/').next();
        matches!(route, Some("agent" | "object" | "region" | "friends"))
            || invokes(request, land::METHOD)
            || invokes(request, remote::MESSAGE_METHOD)
    }

    pub(super) fn body_limit(&self, head: &Request) -> usize {
        let is_known = self.callers.knows(self.simulator.addresses.visitor(head).address);
        if is_known { MEMBER_BODY_LIMIT } else { STRANGER_BODY_LIMIT }
    }

    pub(super) fn handle(self: &Arc<Self>, request: Request, responder: Responder) {
        if invokes(&request, land::METHOD) {
            return self.answer(request, responder, describe_land);
        }
        let peers = self.clone();
        self.admit(&self.decoders, request, responder, move |request, responder| {
            peers.take(request, responder);
        });
    }

    /// Has `work` answer on a worker, if the caller is part of the grid.
    pub(super) fn answer(
        &self,
        request: Request,
        responder: Responder,
        work: fn(&Arc<Simulator>, &Request) -> Response,
    ) {
        let simulator = self.simulator.clone();
        self.admit(&self.simulator.workers, request, responder, move |request, responder| {
            responder.respond(work(&simulator, &request));
        });
    }

    fn admit(
        &self,
        workers: &Workers,
        request: Request,
        responder: Responder,
        work: impl FnOnce(Request, Responder) + Send + 'static,
    ) {
        let (address, path) =
            (self.simulator.addresses.visitor(&request).address, request.path.clone());
        if address.is_unspecified() {
            return responder.respond(Response::text(403, "The proxy sent no X-Forwarded-For."));
        }
        // It comes from a server of the grid, but anybody who can write a script has made it.
        if request.headers.get(SHARD_HEADER).is_some() {
            return responder.respond(Response::text(403, "Scripts may not call here."));
        }
        let workers = workers.clone();
        let then = move |is_member| {
            if is_member {
                // With the workers full, the dropped responder tells the caller.
                let _ = workers.run(move || work(request, responder));
            } else {
                responder.respond(Response::text(403, "Only this grid's servers may call here."));
            }
        };
        self.callers.check(address, &path, Box::new(then));
    }

    fn take(self: Arc<Self>, mut request: Request, responder: Responder) {
        if !["QUERYACCESS", "POST", "PUT", "DELETE"].contains(&request.method.as_str()) {
            return responder.respond(Response::text(405, "false"));
        }
        if request.headers.get("Content-Type") == Some("application/x-gzip") {
            request.headers.push("Content-Encoding", "gzip");
        }
        let decoded = request
            .decoded_body(MEMBER_BODY_LIMIT)
            .map_err(Malformed::from)
            .and_then(|body| remote::decode(&request.method, &request.path, &request.query, &body));
        let (addressee, call) = match decoded {
            Ok(decoded) => decoded,
            Err(error) => return responder.respond(rejection(&request, &error)),
        };
        // A sender that has given up has kept its avatar or its object.
        if !responder.is_open() {
            return;
        }
        let (kind, caller) = (Kind::of(&call), self.simulator.addresses.visitor(&request).address);
        responder.park(kind.timeout(), response(kind, Received::in_doubt()));
        let reply = Reply::new(move |outcome| {
            responder.respond(response(kind, kind.write(outcome, caller)));
        });
        let Some(region) = self.find(addressee) else {
            let unknown = Refusal("The destination region is not on that simulator.".into());
            return reply.conclude(Err(unknown));
        };
        let needs_grid = match &call {
            Call::CreateAgent(agent) => agent.purpose == Purpose::Login,
            other => matches!(other, Call::Hello(_)),
        };
        if !needs_grid {
            return self.simulator.receive(region, call, reply);
        }
        let _ = self.simulator.workers.clone().run(move || match self.complete(call) {
            Ok(call) => self.simulator.receive(region, call, reply),
            Err(refusal) => reply.conclude(Err(refusal)),
        });
    }

    fn find(&self, addressee: Addressee) -> Option<RegionId> {
        let mut regions = self.simulator.regions().into_iter();
        let found = match addressee {
            Addressee::Region(id) => return Some(id),
            Addressee::At(handle) => {
                let (x, y) = handle.metres();
                regions.find(|local| local.info.contains(x, y))
            }
            Addressee::Any => regions.next(),
        };
        found.map(|local| local.info.id)
    }

    /// Adds what only the grid can say. It waits.
    fn complete(&self, mut call: Call) -> Result<Call, Refusal> {
        match &mut call {
            // People will be sent to this address, so the sender's word for it will not do.
            Call::Hello(neighbour) => {
                let listed = self.simulator.services.grid.by_id(neighbour.id)?;
                *neighbour =
                    listed.ok_or_else(|| Refusal("The grid has no such region.".into()))?;
                self.client.forgive(neighbour);
            }
            Call::CreateAgent(agent) => self.face_as_remembered(agent),
            _ => {}
        }
        Ok(call)
    }

    /// ROBUST tells the viewer which way to face, but not the region.
    fn face_as_remembered(&self, agent: &mut NewAgent) {
        let user = || self.simulator.services.grid_users.get(agent.id).unwrap_or_default();
        let place = match agent.arrival {
            Arrival::Last => user().last,
            Arrival::Home => user().home,
            Arrival::Chosen | Arrival::Invited | Arrival::Default => None,
        };
        if let Some(place) = place {
            agent.look_at = place.look_at.with_z(0.0).normalize_or(agent.look_at);
        }
    }
}

fn invokes(request: &Request, method: &str) -> bool {
    if request.method != "POST" || request.path != "/" {
        return false;
    }
    let start = String::from_utf8_lossy(request.body.get(..METHOD_WITHIN).unwrap_or(&request.body));
    start.split_once("<methodName>").is_some_and(|(_, rest)| rest.trim_start().starts_with(method))
}

/// Only of our own regions: a question is never passed on.
fn describe_land(simulator: &Arc<Simulator>, request: &Request) -> Response {
    match land::read_request(&request.body).map(|point| simulator.own_parcel_at(point)) {
        Ok(Ok(found)) => super::router::xml(land::write_reply(found.as_ref())),
        Ok(Err(error)) => Response::text(500, Refusal::from(error).0),
        Err(error) => rejection(request, &error),
    }
}

fn rejection(request: &Request, error: &Malformed) -> Response {
    let Request { peer, method, path, .. } = request;
    tracing::warn!(%peer, method, path, cause = error.0, "cannot read a simulator's call");
    Response::text(400, "false")
}

fn response(kind: Kind, Received { status, body, reason }: Received) -> Response {
    let response = Response::new(status).content_type(kind.content_type()).body(body);
    let Some(reason) = reason else { return response };
    let escaped: String = form_urlencoded::byte_serialize(reason.as_bytes()).collect();
    response.header(Received::REASON_HEADER, escaped)
}

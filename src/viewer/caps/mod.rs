//! Capabilities: URLs that act for one session, at `/cap/<secret>/<name>`. The seed, which grants
//! the others, is at `/CAPS/<path>0000/`.

mod event_queue;
mod upload;

pub use event_queue::EventQueue;
pub use upload::{MAX_UPLOAD_BYTES, UPLOADER, UploadOffers};

use super::{Session, Simulator, topics};
use crate::net::http::{DEFAULT_BODY_LIMIT, Request, Responder, Response};
use crate::protocol::llsd::Llsd;
use crate::services::{CapsPath, Refusal, ServiceError};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering;

const EVENT_QUEUE: &str = "EventQueueGet";
pub(super) const SEED: Capability = Capability::new("seed", seed);
/// A poll is read on the event loop, and is about a hundred bytes.
const POLL_BODY_LIMIT: usize = 1024;

/// Either way the viewer gets the response; `Err` lets a handler refuse with `?`.
pub type Answer = Result<Response, Response>;

pub struct Capability {
    pub name: &'static str,
    /// Runs on a worker, so it may wait.
    pub handler: fn(&Call) -> Answer,
    pub body_limit: usize,
    /// Whether it waits its turn among the person's other requests. Reading what never changes need not.
    pub ordered: bool,
}

impl Capability {
    pub const fn new(name: &'static str, handler: fn(&Call) -> Answer) -> Self {
        Self { name, handler, body_limit: DEFAULT_BODY_LIMIT, ordered: true }
    }
}

/// One request to a capability.
pub struct Call {
    pub simulator: Arc<Simulator>,
    pub session: Arc<Session>,
    pub request: Request,
}

impl Call {
    pub fn llsd(&self) -> Result<Llsd, Response> {
        let limit = body_limit(&self.simulator, &self.request.path);
        let body = self.request.decoded_body(limit).map_err(bad_request)?;
        Llsd::from_xml(&body).map_err(bad_request)
    }
}

/// Lets a handler pass on a refusal with `?`.
impl From<Refusal> for Response {
    fn from(Refusal(reason): Refusal) -> Self {
        Self::text(403, reason)
    }
}

impl From<ServiceError> for Response {
    fn from(error: ServiceError) -> Self {
        let status = if matches!(error, ServiceError::Failed(_)) { 503 } else { 403 };
        Self::text(status, Refusal::from(error).0)
    }
}

pub fn llsd_response(body: &Llsd) -> Response {
    Response::new(200).content_type("application/llsd+xml").body(body.to_xml())
}

pub fn bad_request(cause: impl ToString) -> Response {
    Response::text(400, cause.to_string())
}

pub fn is_capability(path: &str) -> bool {
    path.starts_with("/cap/") || path.starts_with("/CAPS/")
}

/// The live session and the capability's name in a URL's path. Viewers add a slash to some.
fn resolve<'a>(simulator: &Simulator, path: &'a str) -> Option<(Arc<Session>, &'a str)> {
    if let Some(seed) = CapsPath::of_seed(path) {
        return Some((simulator.sessions.by_seed(&seed)?, SEED.name));
    }
    let mut segments = path.strip_prefix("/cap/")?.split('/');
    let session = simulator.sessions.by_secret(segments.next()?.parse().ok()?)?;
    Some((session, segments.next()?))
}

fn find(name: &str) -> Option<&'static Capability> {
    topics::capabilities().iter().find(|capability| capability.name == name)
}

/// Only a live session may send a large body.
pub fn body_limit(simulator: &Simulator, path: &str) -> usize {
    match resolve(simulator, path) {
        Some((_, EVENT_QUEUE)) => POLL_BODY_LIMIT,
        Some((_, name)) => find(name).map_or(DEFAULT_BODY_LIMIT, |found| found.body_limit),
        None => DEFAULT_BODY_LIMIT,
    }
}

/// Runs on the event loop.
pub fn handle(simulator: &Arc<Simulator>, request: Request, responder: Responder) {
    let path = &request.path.clone();
    let unknown = || Response::text(404, "No such capability.");
    let Some((session, name)) = resolve(simulator, path) else {
        return responder.respond(unknown());
    };
    if name == EVENT_QUEUE {
        return match Llsd::from_xml(&request.body) {
            Ok(poll) => session.events.poll(poll["ack"].as_i32(), responder),
            Err(error) => responder.respond(bad_request(error)),
        };
    }
    let Some(capability) = find(name) else { return responder.respond(unknown()) };
    let lane = session.lane.clone();
    let call = Call { simulator: simulator.clone(), session, request };
    let answer = move || (capability.handler)(&call).unwrap_or_else(|refusal| refusal);
    let submit = |job| if capability.ordered { lane.run(job) } else { simulator.workers.run(job) };
    respond_from_worker(|job| submit(job).is_ok(), responder, answer);
}

/// Has `submit` queue the work of answering. If the queue is full, the answer is 503.
pub(super) fn respond_from_worker(
    submit: impl FnOnce(Box<dyn FnOnce() + Send>) -> bool,
    responder: Responder,
    answer: impl FnOnce() -> Response + Send + 'static,
) {
    let kept = Arc::new(Mutex::new(Some(responder)));
    let given = kept.clone();
    let queued = submit(Box::new(move || {
        // Nobody is left to do the work for if the request was given up while it waited.
        if let Some(responder) = given.lock().take().filter(Responder::is_open) {
            responder.respond(answer());
        }
    }));
    if !queued && let Some(responder) = kept.lock().take() {
        responder.respond(Response::text(503, "The server is busy.").header("Retry-After", "2"));
    }
}

/// Grants those of the capabilities asked for that exist.
fn seed(call: &Call) -> Answer {
    let asked = call.llsd()?;
    let is_asked = |name: &&str| asked.as_array().iter().any(|asked| asked.as_str() == *name);
    // Not a capability, but how a viewer tells an OpenSimulator region what it can draw.
    call.session.draws_pbr_terrain.fetch_or(is_asked(&"VETPBR"), Ordering::Relaxed);
    let names =
        topics::capabilities().iter().map(|capability| capability.name).chain([EVENT_QUEUE]);
    let grant = |name: &str| (name.to_owned(), call.session.capability_url(name).into());
    Ok(llsd_response(&Llsd::Map(names.filter(is_asked).map(grant).collect())))
}

//! Makes calls to other simulators.

use super::threads::Threads;
use super::{Encoded, Kind, Received, encode, land};
use crate::services::{Call, CallError, GridPoint, LandData, Outcome, RegionInfo, Reply};
use crate::services::{ServiceError, ServiceResult, Simulation, Version, http};
use flate2::Compression;
use flate2::read::GzEncoder;
use glam::UVec2;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::io::{Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};
use ureq::http::Request;
use ureq::{Agent, Error, SendBody, Timeout};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// For land data.
const SHORT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a simulator that a position did not reach is sent no more.
const FAILURE_MEMORY: Duration = Duration::from_secs(120);
/// The longest, a parcel's description, is under 4 KB.
const MAX_REPLY_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    threads: Threads,
    /// Until when, by the simulator's address.
    failed: Arc<Mutex<HashMap<String, Instant>>>,
}

impl Default for Client {
    fn default() -> Self {
        let agent = http::agent(SHORT_TIMEOUT, &[]);
        Self { agent, threads: Threads::default(), failed: Arc::default() }
    }
}

impl Simulation for Client {
    fn call(&self, from: &RegionInfo, to: &RegionInfo, call: Call, reply: Reply) {
        let (from, there, kind) = (from.clone(), to.clone(), Kind::of(&call));
        let deadline = Instant::now() + kind.timeout();
        let work = move |client: &Self| client.perform((&from, &there), &call, deadline);
        self.in_background(to, work, move |outcome| reply.send(outcome));
    }
}

impl Client {
    /// `position` is from the region's corner. It waits.
    pub fn parcel_in(
        &self,
        region: RegionInfo,
        position: UVec2,
    ) -> ServiceResult<Option<LandData>> {
        let point = GridPoint { handle: region.handle, x: position.x as u16, y: position.y as u16 };
        let (request, name) = (Encoded::xml_rpc(land::write_request(point)), region.name.clone());
        let reply = self.fetch(&region, &request, Instant::now() + SHORT_TIMEOUT);
        let reply =
            reply.map_err(|_| ServiceError::Unavailable(format!("{name} is not answering.")));
        land::read_reply(&reply?, region, position)
            .map_err(|error| ServiceError::Failed(format!("bad land data from {name:?}: {error}")))
    }

    /// That region's simulator has shown that it is up.
    pub fn forgive(&self, region: &RegionInfo) {
        self.failed.lock().remove(&region.server_uri);
    }

    pub fn is_idle(&self) -> bool {
        self.threads.are_idle()
    }

    fn in_background<T>(
        &self,
        to: &RegionInfo,
        work: impl FnOnce(&Self) -> Result<T, CallError> + Send + 'static,
        then: impl FnOnce(Result<T, CallError>) + Send + 'static,
    ) {
        let client = self.clone();
        let job = move |has_room| then(if has_room { work(&client) } else { Err(crowded_out()) });
        self.threads.run(&to.server_uri, Box::new(job));
    }

    fn perform(&self, (from, to): (&RegionInfo, &RegionInfo), call: &Call, by: Instant) -> Outcome {
        let (kind, request) = (Kind::of(call), encode(from, to, call));
        let send = |is_packed| self.exchange(to, &request, is_packed, by);
        let may_predate_gzip = match call {
            Call::UpdatePosition(_) => return kind.read(&self.unless_failing(to, || send(true))?),
            Call::CreateAgent(_) => true,
            Call::UpdateAgent(state) => state.version < Version::WAITS_FOR_ROOT,
            _ => return kind.read(&send(false)?),
        };
        let reply = send(true);
        let is_verdict = |outcome: &Outcome| !matches!(outcome, Err(CallError::Unanswered(_)));
        let was_rejected = reply.as_ref().is_ok_and(|reply| reply.status >= 400);
        let first = reply.and_then(|reply| kind.read(&reply));
        let is_unreached = matches!(first, Err(CallError::Undelivered(_)));
        if !may_predate_gzip || is_unreached || is_verdict(&first) && !was_rejected {
            return first;
        }
        match send(false).and_then(|reply| kind.read(&reply)) {
            // The first may have been acted on.
            Err(CallError::Undelivered(_)) => first,
            second => second,
        }
    }

    fn unless_failing(
        &self,
        to: &RegionInfo,
        send: impl FnOnce() -> Result<Received, CallError>,
    ) -> Result<Received, CallError> {
        if self.failed.lock().get(&to.server_uri).is_some_and(|until| Instant::now() < *until) {
            return Err(CallError::Undelivered("it has failed lately".into()));
        }
        send().inspect_err(|error| {
            // A call that waited too long here says nothing of the peer.
            if *error != crowded_out() {
                let (mut failed, now) = (self.failed.lock(), Instant::now());
                failed.retain(|_, until| now < *until);
                failed.insert(to.server_uri.clone(), now + FAILURE_MEMORY);
            }
        })
    }

    fn fetch(&self, to: &RegionInfo, request: &Encoded, by: Instant) -> Result<Vec<u8>, CallError> {
        match self.exchange(to, request, false, by)? {
            Received { status: 200..300, body, .. } => Ok(body),
            Received { status, .. } => Err(CallError::Unanswered(format!("it said HTTP {status}"))),
        }
    }

    fn exchange(
        &self,
        to: &RegionInfo,
        request: &Encoded,
        is_packed: bool,
        deadline: Instant,
    ) -> Result<Received, CallError> {
        let unsent = |cause: &dyn std::error::Error| CallError::Undelivered(cause.to_string());
        let left = deadline.checked_duration_since(Instant::now()).ok_or_else(crowded_out)?;
        let url = format!("{}{}", to.server_uri.trim_end_matches('/'), request.target);
        // When a kept connection breaks, nobody can tell whether the call was made.
        let mut head =
            Request::builder().method(request.method).uri(url).header("Connection", "close");
        let (mut body, mut packed) = (&request.body, Vec::new());
        if is_packed {
            let mut packer = GzEncoder::new(&body[..], Compression::fast());
            packer.read_to_end(&mut packed).map_err(|error| unsent(&error))?;
            (head, body) = (head.header("X-Content-Encoding", "gzip"), &packed);
        }
        let head =
            head.header("Content-Type", request.content_type).header("Content-Length", body.len());
        let mut sent = Cursor::new(body);
        let whole = head.body(SendBody::from_reader(&mut sent)).map_err(|error| unsent(&error))?;
        let config = self.agent.configure_request(whole).timeout_global(Some(left));
        let reply = self.agent.run(config.timeout_connect(Some(CONNECT_TIMEOUT)).build());
        let reply = reply.and_then(|mut reply| {
            let reason = reply.headers().get(Received::REASON_HEADER);
            let reason = reason.and_then(|it| form_urlencoded::parse(it.as_bytes()).next());
            let reason = reason.map(|(text, _)| text.into_owned());
            let body = reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
            Ok(Received { status: reply.status().as_u16(), body, reason })
        });
        reply.map_err(|error| {
            tracing::debug!(region = to.name, %error, "a call failed");
            // No peer acts on a request before it has the body.
            let is_unsent = sent.position() == 0 && !body.is_empty() || never_connected(&error);
            if is_unsent { unsent(&error) } else { CallError::Unanswered(error.to_string()) }
        })
    }
}

fn crowded_out() -> CallError {
    CallError::Undelivered("too many calls are waiting for it".into())
}

fn never_connected(error: &Error) -> bool {
    match error {
        Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        Error::Timeout(stage) => matches!(stage, Timeout::Resolve | Timeout::Connect),
        other => matches!(other, Error::HostNotFound | Error::BadUri(_)),
    }
}

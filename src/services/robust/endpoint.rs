//! Calls to one of the grid's services, with retries and a bound on time and size.

use super::health::Health;
use super::record::{self, Form, Record};
use crate::protocol::xml::Element;
use crate::services::{Backlog, ServiceError, ServiceResult};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};
use ureq::http::{Request, header};

/// A folder of 50,000 items, or an asset of 48 MB.
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// Before each further try. The first is for a kept connection that the grid has closed.
const PAUSES: [Duration; 2] = [Duration::ZERO, Duration::from_millis(200)];
/// How long an optional service that the grid lacks is not asked for again.
const ABSENCE: Duration = Duration::from_secs(60);
const FORM: &str = "application/x-www-form-urlencoded";
pub const XML: &str = "text/xml";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Harmless,
    Never,
}

#[derive(Clone)]
pub struct Endpoint {
    /// As people are told of it: "inventory".
    pub name: &'static str,
    pub url: String,
    pub agent: ureq::Agent,
    /// The value of the `Authorization` header.
    pub credentials: Option<String>,
    /// How long the server may be silent.
    pub patience: Duration,
    /// Shared by the services of one server.
    pub health: Arc<Health>,
    pub absent_until: Arc<Mutex<Option<Instant>>>,
    pub backlog: Backlog,
}

impl Endpoint {
    /// For a request that is harmless to repeat, and whose verdict the caller reads.
    pub fn call(&self, form: &Form) -> ServiceResult<Element> {
        self.required(self.call_if_offered(form, Repeat::Harmless)?)
    }

    /// A failure is an error here, so that it is never taken for "there is none".
    pub fn ask(&self, form: &Form) -> ServiceResult<Element> {
        let reply = self.call(form)?;
        if reply.is_failure() { Err(self.failure(form, &reply)) } else { Ok(reply) }
    }

    pub fn order(&self, form: &Form) -> ServiceResult<()> {
        self.confirm(form, &self.call(form)?)
    }

    /// Tells the grid now or, if it is not answering, once it is. Its verdict does not matter.
    pub fn notify(&self, what: &'static str, form: Form) -> ServiceResult<()> {
        let outcome = self.call(&form).map(drop);
        let Err(ServiceError::Unavailable(_)) = outcome else { return outcome };
        let endpoint = self.clone();
        self.backlog.add(what, move || endpoint.call(&form).map(drop));
        Ok(())
    }

    pub fn confirm(&self, form: &Form, reply: &Element) -> ServiceResult<()> {
        if reply.is_success() { Ok(()) } else { Err(self.failure(form, reply)) }
    }

    /// `None` if the grid does not run this service.
    pub fn call_if_offered(&self, form: &Form, repeat: Repeat) -> ServiceResult<Option<Element>> {
        if self.absent_until.lock().is_some_and(|until| Instant::now() < until) {
            return Ok(None);
        }
        let Some(reply) = self.post("", FORM, form.body.as_bytes(), repeat)? else {
            *self.absent_until.lock() = Some(Instant::now() + ABSENCE);
            return Ok(None);
        };
        let reply = record::parse(&reply)?;
        if reply.name != "ServerResponse" {
            return Err(self.fault("does not answer as ROBUST does"));
        }
        Ok(Some(reply))
    }

    pub fn required<T>(&self, reply: Option<T>) -> ServiceResult<T> {
        // It may be only starting.
        *self.absent_until.lock() = None;
        reply.ok_or_else(|| self.fault("is not there; is that ROBUST's private port?"))
    }

    /// `None` for status 404.
    pub fn get(&self, path: &str) -> ServiceResult<Option<Vec<u8>>> {
        self.exchange(path, None, Repeat::Harmless)
    }

    /// `None` if nothing serves that path, for which ROBUST gives status 200 and no body.
    pub fn post(
        &self,
        path: &str,
        content_type: &str,
        body: &[u8],
        repeat: Repeat,
    ) -> ServiceResult<Option<Vec<u8>>> {
        Ok(self.exchange(path, Some((content_type, body)), repeat)?.filter(|it| !it.is_empty()))
    }

    pub fn fault(&self, what: impl std::fmt::Display) -> ServiceError {
        ServiceError::Failed(format!("the {} service at {} {what}", self.name, self.url))
    }

    fn failure(&self, form: &Form, reply: &Element) -> ServiceError {
        let reason = [reply.text("Message"), reply.text("REASON")].concat();
        let reason = if reason.is_empty() { reason } else { format!(": {reason:?}") };
        self.fault(format_args!("failed at {}{reason}", form.method))
    }

    fn exchange(
        &self,
        path: &str,
        body: Option<(&str, &[u8])>,
        repeat: Repeat,
    ) -> ServiceResult<Option<Vec<u8>>> {
        let began = Instant::now();
        self.health.admit(began).map_err(|cause| self.outage(&cause))?;
        let mut pauses = PAUSES.iter().filter(|_| repeat == Repeat::Harmless);
        let outcome = loop {
            let outcome = self.attempt(path, body, repeat);
            let may_pass = matches!(outcome, Ok((502..=504, _)) | Err(ureq::Error::Io(_)));
            match pauses.next() {
                Some(pause) if may_pass && began.elapsed() < self.patience => {
                    std::thread::sleep(*pause);
                }
                _ => break outcome,
            }
        };
        if let Some(cause) = silence(&outcome) {
            // A server that refuses at once costs little to try again.
            let rest = began.elapsed().clamp(self.patience / 10, self.patience) / 2;
            if self.health.failed(began, Instant::now(), rest, &cause) {
                tracing::warn!("the grid at {} is not answering: {cause}", self.url);
            }
            return Err(self.outage(&cause));
        }
        if self.health.answered(Instant::now()) {
            tracing::info!("the grid at {} is answering again", self.url);
        }
        match outcome.map_err(|error| self.fault(format_args!("cannot be called: {error}")))? {
            (200, reply) => Ok(Some(reply)),
            (404, _) => Ok(None),
            (401, _) => Err(self.fault("wants another user and password (HTTP 401)")),
            (status, _) => Err(self.fault(format_args!("answered with HTTP {status}"))),
        }
    }

    fn attempt(
        &self,
        path: &str,
        body: Option<(&str, &[u8])>,
        repeat: Repeat,
    ) -> Result<(u16, Vec<u8>), ureq::Error> {
        let mut request = Request::builder().uri(format!("{}{path}", self.url));
        if let Some(credentials) = &self.credentials {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        let mut response = match body {
            None => self.run(request.body(())?, repeat),
            Some((content_type, body)) => {
                let request = request.method("POST").header(header::CONTENT_TYPE, content_type);
                self.run(request.body(body)?, repeat)
            }
        }?;
        let reply = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        Ok((response.status().as_u16(), reply))
    }

    fn run(
        &self,
        request: Request<impl ureq::AsSendBody>,
        repeat: Repeat,
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let patience = Some(self.patience);
        let mut config = (self.agent.configure_request(request))
            .timeout_connect(patience)
            .timeout_per_write(patience)
            .timeout_per_read(patience);
        if repeat == Repeat::Never {
            // With one try, it must not be spent on a connection that is about to close.
            config = config.max_idle_age(Duration::ZERO);
        }
        self.agent.run(config.build())
    }

    fn outage(&self, cause: &str) -> ServiceError {
        let name = self.name;
        ServiceError::Unavailable(format!("The grid's {name} service is not answering: {cause}."))
    }
}

/// Why no answer came from the service itself.
fn silence(outcome: &Result<(u16, Vec<u8>), ureq::Error>) -> Option<String> {
    match outcome {
        Ok((status @ 502..=504, _)) => Some(format!("HTTP {status}")),
        Err(ureq::Error::Timeout(_)) => Some("it took too long".into()),
        Err(ureq::Error::Io(error)) => Some(error.to_string()),
        Err(error @ (ureq::Error::HostNotFound | ureq::Error::ConnectionFailed)) => {
            Some(error.to_string())
        }
        _ => None,
    }
}

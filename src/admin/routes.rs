//! The table of routes, and how a request finds its own.

use super::access::Token;
use super::call::{Call, Reply};
use crate::host::{Control, Rejection};
use crate::services::ServiceError;
use anyhow::Result;
use std::panic::{AssertUnwindSafe, catch_unwind};
use tiny_http::{Header, Request};

/// Every route must be in docs/api.md, and keep working for ever.
const TOPICS: &[&[Route]] = &[
    // A line for each topic.
    super::dashboard::ROUTES,
    super::metrics::ROUTES,
    super::ready::ROUTES,
    super::regions::ROUTES,
    super::jobs::ROUTES,
    super::status::ROUTES,
];

pub fn routes() -> impl Iterator<Item = &'static Route> {
    TOPICS.iter().copied().flatten()
}

/// It has a thread to itself, and may take as long as its job does. An error is a 500 unless it
/// holds a [`Rejection`].
type Handler = fn(&Call) -> Result<Reply>;

pub struct Route {
    pub method: &'static str,
    pub path: &'static str,
    pub is_open: bool,
    handler: Handler,
}

impl Route {
    /// Reads, and takes its arguments from the query.
    pub const fn get(path: &'static str, handler: Handler) -> Self {
        Self { method: "GET", path, is_open: false, handler }
    }

    /// Acts, and takes its arguments from a JSON body.
    pub const fn post(path: &'static str, handler: Handler) -> Self {
        Self { method: "POST", path, is_open: false, handler }
    }

    /// Needs no token, so it must change nothing and tell nothing of any person.
    pub const fn open(self) -> Self {
        Self { is_open: true, ..self }
    }
}

fn reply_of(path: &str, handle: impl FnOnce() -> Result<Reply>) -> Reply {
    let error = match catch_unwind(AssertUnwindSafe(handle)) {
        Ok(Ok(reply)) => return reply,
        Ok(Err(error)) => error,
        Err(_) => anyhow::anyhow!("the route panicked; see the server's log"),
    };
    let message = format!("{error:#}");
    let status = match error.chain().find_map(|cause| cause.downcast_ref()) {
        Some(Rejection::Invalid(_)) => 400,
        Some(Rejection::Unknown(_)) => 404,
        Some(Rejection::Conflict(_)) => 409,
        None if matches!(error.downcast_ref(), Some(ServiceError::Refused(_))) => 409,
        None => {
            tracing::error!(path, error = message, "an admin request failed");
            500
        }
    };
    Reply::error(status, message)
}

pub(super) fn answer(
    request: &mut Request,
    token: &Token,
    server: &Control,
    may_act: bool,
) -> Reply {
    // The gate has limited it, and sends it whole.
    let mut body = Vec::new();
    if let Err(error) = request.as_reader().read_to_end(&mut body) {
        return Reply::error(400, error.to_string());
    }
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let method = match request.method().as_str() {
        "HEAD" => "GET",
        other => other,
    };
    let here = || routes().filter(|route| route.path == path);
    let route = here().find(|route| route.method == method);
    let is_open = route.map_or_else(|| here().any(|it| it.is_open), |route| route.is_open);
    let shows_token =
        |it: &Header| it.field.equiv("Authorization") && token.is_shown_by(it.value.as_str());
    if !is_open && !request.headers().iter().any(shows_token) {
        let advice = "send 'Authorization: Bearer' with admin.token from the data folder";
        return Reply::error(401, advice).header("WWW-Authenticate", "Bearer");
    }
    let allowed = here().map(|route| route.method).collect::<Vec<_>>().join(", ");
    match route {
        Some(_) if method == "POST" && !may_act => Reply::error(503, "the server is stopping"),
        Some(route) => reply_of(path, || (route.handler)(&Call { server, query, body: &body })),
        None if allowed.is_empty() => Reply::error(404, "no such route; try /status"),
        None => Reply::error(405, format!("use {allowed}")).header("Allow", &allowed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_or_a_fault_is_a_500_and_a_rejection_keeps_its_status() {
        let status = |handle: fn() -> Result<Reply>| reply_of("/", handle).0.status_code().0;
        assert_eq!(status(|| panic!("on purpose")), 500);
        assert_eq!(status(|| anyhow::bail!("the disk is full")), 500);
        assert_eq!(status(|| Err(Rejection::conflict("busy").context("cannot import"))), 409);
    }
}

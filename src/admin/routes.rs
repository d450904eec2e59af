//! What the admin port answers.

use super::access::Token;
use crate::host::status::Monitor;
use std::cmp::Reverse;
use std::io::Cursor;
use tiny_http::{Header, Method, Request, Response};

type Reply = Response<Cursor<Vec<u8>>>;

/// These tell nothing of any person, and need no token.
const OPEN_PATHS: [&str; 2] = ["/", "/status"];

pub fn answer(request: &Request, token: &Token, monitor: &dyn Monitor) -> Reply {
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let shows_token =
        |it: &Header| it.field.equiv("Authorization") && token.is_shown_by(it.value.as_str());
    if !OPEN_PATHS.contains(&path) && !request.headers().iter().any(shows_token) {
        return text(401, "send 'Authorization: Bearer' with admin.token from the data folder")
            .with_header(header("WWW-Authenticate", "Bearer"));
    }
    let route: fn(&dyn Monitor, &str) -> Reply = match path {
        "/status" => |monitor, _| json(&monitor.status()),
        "/slow-frames" => slow_frames,
        "/frames" => frames,
        _ => return text(404, "no such page; try /status"),
    };
    match request.method() {
        Method::Get | Method::Head => route(monitor, query),
        _ => text(405, "use GET").with_header(header("Allow", "GET, HEAD")),
    }
}

fn slow_frames(monitor: &dyn Monitor, _query: &str) -> Reply {
    let histories = monitor.histories();
    let newest_first = histories.iter().flat_map(|(_, it)| it.slow_frames().into_iter().rev());
    let mut frames: Vec<_> = newest_first.collect();
    frames.sort_by_key(|frame| Reverse(frame.unix_time));
    json(&frames)
}

fn frames(monitor: &dyn Monitor, query: &str) -> Reply {
    let value = |name: &str| {
        form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, it)| it)
    };
    let region = value("region").and_then(|id| id.parse::<uuid::Uuid>().ok());
    let after = value("after").map_or(Some(0), |number| number.parse().ok());
    let Some((region, after)) = region.zip(after) else {
        return text(400, "give region=UUID, and perhaps after=NUMBER");
    };
    match monitor.histories().into_iter().find(|(id, _)| id.0 == region) {
        Some((_, history)) => json(&history.after(after)),
        None => text(404, "no region here has that id"),
    }
}

fn json(value: &impl serde::Serialize) -> Reply {
    match serde_json::to_string_pretty(value) {
        Ok(json) => Response::from_data(json + "\n")
            .with_header(header("Content-Type", "application/json"))
            .with_header(header("X-Content-Type-Options", "nosniff"))
            .with_header(header("Cache-Control", "no-store")),
        Err(error) => text(500, &error.to_string()),
    }
}

fn text(code: u16, message: &str) -> Reply {
    Response::from_string(format!("{message}\n")).with_status_code(code)
}

fn header(name: &'static str, value: &'static str) -> Header {
    Header::from_bytes(name, value).expect("our own headers are ASCII")
}

//! What the admin port answers.

use crate::host::status::StatusSource;
use std::io::Cursor;
use tiny_http::{Header, Method, Request, Response};

type Reply = Response<Cursor<Vec<u8>>>;

pub fn answer(request: &Request, status: &StatusSource) -> Reply {
    let url = request.url();
    let path = url.split_once('?').map_or(url, |(path, _)| path);
    match (request.method(), path) {
        (Method::Get | Method::Head, "/status") => json(&status()),
        (_, "/status") => text(405, "use GET").with_header(header("Allow", "GET, HEAD")),
        _ => text(404, "no such page; try /status"),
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

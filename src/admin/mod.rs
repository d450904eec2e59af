//! The admin port: HTTP on loopback, for the operator and their monitoring.
//!
//! tiny_http serves the routes on a private Unix socket. The port itself belongs to [`gate`].

mod access;
mod call;
mod client;
mod dashboard;
mod etcd;
mod gate;
mod jobs;
mod metrics;
mod ready;
pub mod regions;
mod routes;
mod status;
pub mod text;

pub use call::{Call, Reply};
pub use client::AdminClient;
pub use etcd::EtcdPublisher;
pub use gate::{MAX_BODY_BYTES, MAX_CONNECTIONS, MAX_HEAD_BYTES};
pub use routes::{Route, routes};

use crate::host::Control;
use access::{Announcement, Token};
use anyhow::{Context, Result};
use gate::Gate;
use std::fs::Permissions;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use tempfile::TempDir;

/// Stops when dropped, once the jobs that it has begun are done.
pub struct AdminServer {
    _announcement: Announcement,
    gate: Gate,
    server: Arc<tiny_http::Server>,
    responder: Option<JoinHandle<()>>,
    _socket_folder: TempDir,
}

impl AdminServer {
    /// Port 0 takes any that is free.
    pub fn start(port: u16, control: Arc<Control>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| {
            format!("cannot listen on the admin port {port} (--admin-port chooses another)")
        })?;
        // Not in the data folder, whose path may be too long for a socket's.
        let socket_folder = tempfile::Builder::new()
            .prefix("heartland-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a temporary folder for the admin port")?;
        let socket = socket_folder.path().join("admin");
        let server = tiny_http::Server::http_unix(&socket)
            .map(Arc::new)
            .map_err(anyhow::Error::from_boxed)
            .with_context(|| format!("cannot listen on {}", socket.display()))?;
        let gate = Gate::open(listener, socket)?;
        let token = Token::keep_or_make(&control.folder)?;
        let _announcement = Announcement::make(&control.folder, gate.address())?;
        let requests = Arc::clone(&server);
        let responder = thread::Builder::new()
            .name("admin".into())
            .spawn(move || respond(&requests, &token, &control))?;
        Ok(Self {
            _announcement,
            gate,
            server,
            responder: Some(responder),
            _socket_folder: socket_folder,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.gate.address()
    }
}

/// A thread for each request, so that no job holds up another. The gate limits their number.
fn respond(server: &tiny_http::Server, token: &Token, control: &Control) {
    thread::scope(|scope| {
        for mut request in server.incoming_requests() {
            // If there is no thread to be had, tiny_http answers 500.
            let _ = thread::Builder::new().name("admin".into()).spawn_scoped(scope, move || {
                let reply = routes::answer(&mut request, token, control);
                // A client that has gone needs no reply.
                let _ = request.respond(reply.0);
            });
        }
    });
}

impl Drop for AdminServer {
    fn drop(&mut self) {
        self.server.unblock();
        if let Some(responder) = self.responder.take() {
            let _ = responder.join();
        }
    }
}

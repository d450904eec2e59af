//! The admin port: HTTP on loopback, for the operator and their monitoring.
//!
//! tiny_http serves the routes in [`backend`]. The port itself belongs to [`gate`].

mod access;
mod backend;
mod call;
mod client;
mod dashboard;
mod etcd;
pub mod gate;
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
use backend::Backend;
use gate::Gate;
use parking_lot::RwLock;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use tiny_http::{Method, Request};

/// Stops when dropped, once the jobs that it has begun are done.
pub struct AdminServer {
    _announcement: Announcement,
    gate: Gate,
    _backend: Arc<Backend>,
    /// Each job holds it for reading until it has answered.
    jobs: Arc<RwLock<()>>,
}

impl AdminServer {
    /// Port 0 takes any that is free.
    pub fn start(port: u16, control: Arc<Control>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| {
            format!("cannot listen on the admin port {port} (--admin-port chooses another)")
        })?;
        let (folder, jobs) = (control.folder.clone(), Arc::new(RwLock::new(())));
        let (token, running) = (Token::keep_or_make(&folder)?, jobs.clone());
        let backend = Backend::start(move |request| respond(request, &token, &control, &running));
        let _backend = Arc::new(backend?);
        // A client that lingers must not keep the socket's folder from being deleted.
        let backend = Arc::downgrade(&_backend);
        let connect = move || backend.upgrade().context("the server has stopped")?.connect();
        let gate = Gate::open(listener, connect)?;
        let _announcement = Announcement::make(&folder, gate.address())?;
        Ok(Self { _announcement, gate, _backend, jobs })
    }

    pub fn address(&self) -> SocketAddr {
        self.gate.address()
    }

    /// No job begins once shutdown has. Questions are still answered.
    pub fn finish_jobs(&self) {
        drop(self.jobs.write());
    }
}

fn respond(mut request: Request, token: &Token, control: &Control, jobs: &RwLock<()>) {
    let job = (*request.method() == Method::Post).then(|| jobs.try_read()).flatten();
    let may_act = job.is_some() && !control.is_stopping();
    let reply = routes::answer(&mut request, token, control, may_act);
    // A client that has gone needs no reply.
    let _ = request.respond(reply.0);
}

impl Drop for AdminServer {
    fn drop(&mut self) {
        self.finish_jobs();
    }
}

//! tiny_http on a private Unix socket, started again whenever that cannot be reached.
//!
//! tiny_http listens no more after one failed accept, such as when descriptors have run out. And
//! the socket is in a temporary folder, which the system may clear.

use anyhow::{Context, Result};
use parking_lot::Mutex;
use std::fs::Permissions;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use tempfile::TempDir;
use tiny_http::{Request, Server};

const SOCKET: &str = "admin";

type Answer = Arc<dyn Fn(Request) + Send + Sync>;

pub struct Backend {
    answer: Answer,
    listening: Mutex<Listening>,
}

impl Backend {
    pub fn start(answer: impl Fn(Request) + Send + Sync + 'static) -> Result<Self> {
        let answer: Answer = Arc::new(answer);
        Ok(Self { listening: Listening::start(answer.clone())?.into(), answer })
    }

    pub fn connect(&self) -> Result<UnixStream> {
        let mut listening = self.listening.lock();
        match listening.connect() {
            Err(it) if matches!(it.kind(), ErrorKind::ConnectionRefused | ErrorKind::NotFound) => {
                *listening = Listening::start(self.answer.clone())?;
                tracing::warn!("the admin port had lost its inner socket, and has a new one");
                Ok(listening.connect()?)
            }
            connected => Ok(connected?),
        }
    }
}

/// Requests that it has taken are still answered after it is dropped.
struct Listening {
    server: Arc<Server>,
    dispatcher: Option<JoinHandle<()>>,
    folder: TempDir,
}

impl Listening {
    fn start(answer: Answer) -> Result<Self> {
        // Not in the data folder, whose path may be too long for a socket's.
        let folder = tempfile::Builder::new()
            .prefix("heartland-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a temporary folder for the admin port")?;
        let socket = folder.path().join(SOCKET);
        let server = Server::http_unix(&socket)
            .map(Arc::new)
            .map_err(anyhow::Error::from_boxed)
            .with_context(|| format!("cannot listen on {}", socket.display()))?;
        let (requests, thread) = (server.clone(), thread::Builder::new().name("admin".into()));
        let dispatcher = Some(thread.spawn(move || dispatch(&requests, &answer))?);
        Ok(Self { server, dispatcher, folder })
    }

    fn connect(&self) -> io::Result<UnixStream> {
        UnixStream::connect(self.folder.path().join(SOCKET))
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.server.unblock();
        if let Some(dispatcher) = self.dispatcher.take() {
            let _ = dispatcher.join();
        }
    }
}

/// A thread for each request, so that no job holds up another. The gate limits their number.
fn dispatch(server: &Server, answer: &Answer) {
    loop {
        match server.recv() {
            Ok(request) => {
                let (answer, thread) =
                    (answer.clone(), thread::Builder::new().name("admin".into()));
                // If there is no thread to be had, tiny_http answers 500.
                let _ = thread.spawn(move || answer(request));
            }
            // Connections that it had accepted before may still bring their requests.
            Err(error) if error.raw_os_error().is_some() => {
                tracing::error!(%error, "the admin port's inner socket has failed");
            }
            Err(_unblocked) => return,
        }
    }
}

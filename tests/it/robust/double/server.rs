//! The double's socket: HTTP/1.1 with a thread for each connection.

use super::{Mood, State};
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

/// After so many, OpenSimulator closes a connection.
const REQUESTS_PER_CONNECTION: usize = 20;
const XML: &str = "Content-Type: application/xml\r\n";

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// `user:password`
    pub basic: Option<&'static str>,
    pub tls: bool,
}

pub struct Server {
    pub url: String,
    pub certificate: String,
    address: SocketAddr,
    running: Option<Arc<()>>,
}

impl Server {
    pub fn start(options: Options, state: Arc<Mutex<State>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, running) = (listener.local_addr().unwrap(), Arc::new(()));
        let (tls, certificate) = options.tls.then(self_signed).unzip();
        let is_wanted = Arc::downgrade(&running);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| is_wanted.strong_count() > 0)
            {
                let (state, tls) = (state.clone(), tls.clone());
                socket.set_nodelay(true).unwrap();
                std::thread::spawn(move || {
                    match tls.map(|tls| ServerConnection::new(tls).unwrap()) {
                        Some(tls) => serve(StreamOwned::new(tls, socket), options, &state),
                        None => serve(socket, options, &state),
                    }
                });
            }
        });
        let url = format!("http{}://{address}", if options.tls { "s" } else { "" });
        Self { url, certificate: certificate.unwrap_or_default(), address, running: Some(running) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.running = None;
        // This wakes the listener, which then ends.
        let _ = TcpStream::connect(self.address);
    }
}

fn self_signed() -> (Arc<ServerConfig>, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let provider = heartland::services::http::provider();
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();
    (Arc::new(config), made.cert.pem())
}

fn serve(socket: impl Read + Write, options: Options, state: &Mutex<State>) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    for left in (0..REQUESTS_PER_CONNECTION).rev() {
        let lines = (&mut socket).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(start) = head.first() else { break };
        let [method, path, _] = start.split(' ').collect::<Vec<_>>()[..] else { break };
        let header = |name: &str| {
            let mut headers = head.iter().filter_map(|line| line.split_once(": "));
            headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        };
        assert_eq!([header("Transfer-Encoding"), header("Expect")], [None, None]);
        let mut body = vec![0; header("Content-Length").map_or(0, |it| it.parse().unwrap())];
        socket.read_exact(&mut body)?;

        let expected = options.basic.map(|it| format!("Basic {}", BASE64_STANDARD.encode(it)));
        let mut state = state.lock();
        let (status, reply) = match state.mood {
            Mood::Dead => break,
            Mood::Silent => {
                state.calls.push(path.into());
                drop(state);
                return io::copy(&mut socket, &mut io::sink()).map(drop);
            }
            _ if expected.is_some_and(|it| header("Authorization") != Some(&it)) => {
                (401, "".into())
            }
            Mood::Well => state.answer(method, path, &body),
        };
        state.calls_left = state.calls_left.map(|calls| calls - 1);
        if state.calls_left.take_if(|calls| *calls == 0).is_some() {
            state.mood = Mood::Dead;
            break;
        }
        drop(state);
        let (length, close) = (reply.len(), if left == 0 { "Connection: close\r\n" } else { "" });
        let reply =
            format!("HTTP/1.1 {status} X\r\n{XML}Content-Length: {length}\r\n{close}\r\n{reply}");
        socket.get_mut().write_all(reply.as_bytes())?;
        socket.get_mut().flush()?;
    }
    Ok(())
}

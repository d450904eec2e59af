//! Stands between clients and tiny_http, which cannot be left alone with one.
//!
//! tiny_http limits neither headers, connections nor time. When it drops a request it allocates
//! as much as `Content-Length` claimed, and a large claim aborts the process. So the gate reads
//! each request itself and passes on a new one that holds only the method, the path, the token
//! and the body with its true length.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub const MAX_CONNECTIONS: usize = 64;
/// Browsers send the cookies of every site on localhost, whatever its port.
pub const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_HEADERS: usize = 100;
/// Files are named by their paths, and never sent.
pub const MAX_BODY_BYTES: usize = 64 << 10;
/// For a request to arrive whole, and for each write of the reply. A job may take any time.
const PATIENCE: Duration = Duration::from_secs(5);
/// After a failed accept, such as when descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Opens a connection to tiny_http.
type Connect = dyn Fn() -> anyhow::Result<UnixStream> + Send + Sync;

/// Closes the port when dropped.
pub struct Gate {
    address: SocketAddr,
    closing: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

impl Gate {
    pub fn open(
        listener: TcpListener,
        connect: impl Fn() -> anyhow::Result<UnixStream> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let address = listener.local_addr()?;
        let closing = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&closing);
        let acceptor = thread::Builder::new()
            .name("admin-gate".into())
            .spawn(move || accept(&listener, Arc::new(connect), &flag))?;
        Ok(Self { address, closing, acceptor: Some(acceptor) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::SeqCst);
        // Only a connection wakes the acceptor.
        if let (Ok(_), Some(acceptor)) = (TcpStream::connect(self.address), self.acceptor.take()) {
            let _ = acceptor.join();
        }
    }
}

fn accept(listener: &TcpListener, connect: Arc<Connect>, closing: &AtomicBool) {
    for client in listener.incoming().take_while(|_| !closing.load(Ordering::SeqCst)) {
        let Ok(client) = client else {
            thread::sleep(ACCEPT_PAUSE);
            continue;
        };
        // Each connection holds one reference, and this loop another.
        if Arc::strong_count(&connect) > MAX_CONNECTIONS {
            let _ = BUSY.send(&client);
            continue;
        }
        let connect = Arc::clone(&connect);
        // If there is no thread to be had, the connection closes.
        let _ = thread::Builder::new().spawn(move || attend(&client, &*connect));
    }
}

fn attend(mut client: &TcpStream, connect: &Connect) -> io::Result<()> {
    client.set_write_timeout(Some(PATIENCE))?;
    let mut input = Until { stream: client, deadline: Instant::now() + PATIENCE };
    match read_request(&mut input).and_then(|request| pass_on(&request, connect)) {
        Ok(mut reply) => _ = io::copy(&mut reply, &mut client)?,
        Err(refusal) => refusal.send(client)?,
    }
    // To close with input unread would reset the connection, and could lose the reply.
    client.shutdown(Shutdown::Write)?;
    io::copy(&mut input, &mut io::sink()).map(drop)
}

fn pass_on(request: &[u8], connect: &Connect) -> Result<UnixStream, Refusal> {
    let sent = connect().and_then(|mut inner| {
        inner.write_all(request)?;
        Ok(inner)
    });
    sent.inspect_err(|error| tracing::error!("the admin port cannot reach its routes: {error:#}"))
        .map_err(|_| BROKEN)
}

/// Returns the request for tiny_http. It is HTTP/1.0, so that the reply ends the connection.
pub fn read_request(input: &mut impl Read) -> Result<Vec<u8>, Refusal> {
    let mut head = vec![0; MAX_HEAD_BYTES];
    let mut filled = 0;
    while filled < head.len() {
        filled += match input.read(&mut head[filled..]) {
            Ok(0) => return Err(MALFORMED),
            Ok(count) => count,
            Err(_) => return Err(TOO_SLOW),
        };
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&head[..filled]) {
            Ok(httparse::Status::Complete(end)) => {
                let (passed, length) = admit(&request)?;
                let mut body = vec![0; length];
                return match head[end..filled].chain(input).read_exact(&mut body) {
                    Ok(()) => Ok([passed.into_bytes(), body].concat()),
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(CUT_SHORT),
                    Err(_) => Err(TOO_SLOW),
                };
            }
            Ok(httparse::Status::Partial) => {}
            Err(httparse::Error::TooManyHeaders) => break,
            Err(_) => return Err(MALFORMED),
        }
    }
    Err(TOO_LONG)
}

/// Returns the new head, and the length of the body.
fn admit(request: &httparse::Request) -> Result<(String, usize), Refusal> {
    let values = |name: &'static str| {
        let named = request.headers.iter().filter(move |one| one.name.eq_ignore_ascii_case(name));
        named.map(|header| header.value)
    };
    if !matches!(values("Host").collect::<Vec<_>>()[..], [host] if is_loopback(host)) {
        return Err(FOREIGN_HOST);
    }
    if values("Transfer-Encoding").next().is_some() {
        return Err(NO_LENGTH);
    }
    let length = match values("Content-Length").collect::<Vec<_>>()[..] {
        [] => 0,
        [digits] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
            let length = String::from_utf8_lossy(digits).parse().ok();
            length.filter(|length| *length <= MAX_BODY_BYTES).ok_or(TOO_LARGE)?
        }
        _ => return Err(NO_LENGTH),
    };
    let shown = values("Authorization").next().filter(|value| value.is_ascii());
    let token = shown.map(|value| format!("Authorization: {}\r\n", String::from_utf8_lossy(value)));
    // httparse allows no line break in any of them, and no space in these two.
    match (request.method, request.path) {
        (Some(method), Some(path)) if path.is_ascii() => {
            let headers = format!("{}Content-Length: {length}\r\n", token.unwrap_or_default());
            Ok((format!("{method} {path} HTTP/1.0\r\n{headers}\r\n"), length))
        }
        _ => Err(MALFORMED),
    }
}

/// A web page can point its own host name at loopback, but cannot keep that name out of `Host`.
/// Any port will do, since the operator may come through a tunnel.
fn is_loopback(host: &[u8]) -> bool {
    let host = String::from_utf8_lossy(host);
    let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = with_port.map_or(&*host, |(name, _)| name);
    name.eq_ignore_ascii_case("localhost")
        || name == "[::1]"
        || name.parse().is_ok_and(|ip: Ipv4Addr| ip.is_loopback())
}

/// One deadline for all reads, so that a trickle cannot hold a connection.
struct Until<'a> {
    stream: &'a TcpStream,
    deadline: Instant,
}

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.checked_duration_since(Instant::now());
        self.stream.set_read_timeout(Some(left.ok_or(io::ErrorKind::TimedOut)?))?;
        self.stream.read(buffer)
    }
}

/// A status and its cause.
#[derive(Debug, PartialEq)]
pub struct Refusal(&'static str, &'static str);

const MALFORMED: Refusal = Refusal("400 Bad Request", "this is not an HTTP/1 request");
const CUT_SHORT: Refusal = Refusal("400 Bad Request", "the body is shorter than Content-Length");
const FOREIGN_HOST: Refusal = Refusal("403 Forbidden", "Host must be localhost or 127.0.0.1");
const TOO_SLOW: Refusal = Refusal("408 Request Timeout", "the request came too slowly");
const NO_LENGTH: Refusal = Refusal("411 Length Required", "send one Content-Length, and no chunks");
const TOO_LARGE: Refusal = Refusal("413 Content Too Large", "a body has at most 64 KiB");
const TOO_LONG: Refusal = Refusal("431 Request Header Fields Too Large", "send fewer headers");
const BROKEN: Refusal = Refusal("500 Internal Server Error", "see the server's log");
const BUSY: Refusal = Refusal("503 Service Unavailable", "too many connections");

impl Refusal {
    fn send(&self, mut client: &TcpStream) -> io::Result<()> {
        let Self(status, cause) = self;
        let body = serde_json::json!({ "error": cause }).to_string() + "\n";
        let headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
        client.write_all(format!("HTTP/1.0 {status}\r\n{headers}\r\n\r\n{body}").as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_method_and_the_path_of_the_first_request_are_passed_on() {
        let first = &b"GET /status?a HTTP/1.1\r\nhost: LOCALHOST:1\r\nExp"[..];
        let rest = &b"ect: x\r\n\r\nPUT / HTTP/1.1\r\nContent-Length: 1000000000000000\r\n\r\n"[..];
        let passed = read_request(&mut first.chain(rest));
        assert_eq!(passed.unwrap(), b"GET /status?a HTTP/1.0\r\nContent-Length: 0\r\n\r\n");
    }

    #[test]
    fn nothing_is_read_after_the_deadline() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        client.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut late = Until { stream: &listener.accept().unwrap().0, deadline: Instant::now() };
        assert_eq!(read_request(&mut late), Err(TOO_SLOW));
    }
}

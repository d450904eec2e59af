//! One HTTP connection that never blocks, and carries one request at a time.

use super::Endpoint;
use anyhow::{Context, Result, ensure};
use heartland::protocol::llsd::Llsd;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;

const MAX_REPLY_BYTES: usize = 16 << 20;
const MAX_HEADERS: usize = 32;

#[derive(Clone)]
pub struct Request {
    pub address: SocketAddr,
    pub text: String,
}

impl Request {
    pub fn post(to: &Endpoint, body: &Llsd) -> Self {
        let (Endpoint { address, host, path }, body) = (to, body.to_xml());
        let length = body.len();
        let text = format!(
            "POST {path} HTTP/1.1\r\nHost: {host}\r\nConnection: keep-alive\r\n\
             Content-Type: application/llsd+xml\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        Self { address: *address, text }
    }

    pub fn get(Endpoint { address, host, path }: &Endpoint, query: &str) -> Self {
        let text = format!("GET {path}/?{query} HTTP/1.1\r\nHost: {host}\r\n\r\n");
        Self { address: *address, text }
    }
}

/// The status and the body.
pub type Reply = Result<(u16, Vec<u8>)>;

#[derive(Default)]
pub struct Connection {
    stream: Option<(SocketAddr, TcpStream)>,
    exchange: Option<Exchange>,
}

struct Exchange {
    unsent: Vec<u8>,
    received: Vec<u8>,
}

impl Connection {
    /// Gives up any request that is under way. Call [`advance`](Self::advance) next.
    pub fn begin(&mut self, request: Request, registry: &Registry, token: Token) -> Result<()> {
        let Request { address, text } = request;
        let was_busy = self.exchange.take().is_some();
        self.stream.take_if(|(peer, _)| was_busy || *peer != address);
        if self.stream.is_none() {
            let mut stream = TcpStream::connect(address)?;
            registry.register(&mut stream, token, Interest::READABLE | Interest::WRITABLE)?;
            self.stream = Some((address, stream));
        }
        self.exchange = Some(Exchange { unsent: text.into_bytes(), received: Vec::new() });
        Ok(())
    }

    /// Writes and reads what it can, and gives the reply once all of it is there.
    pub fn advance(&mut self) -> Option<Reply> {
        self.transfer().inspect_err(|_| *self = Self::default()).transpose()
    }

    fn transfer(&mut self) -> Result<Option<(u16, Vec<u8>)>> {
        let (Some((_, stream)), Some(Exchange { unsent, received })) =
            (&mut self.stream, &mut self.exchange)
        else {
            return Ok(None);
        };
        while !unsent.is_empty() {
            let Some(length) = unless_blocked(stream.write(unsent))? else { return Ok(None) };
            unsent.drain(..length);
        }
        let room = MAX_REPLY_BYTES - received.len();
        let ended = unless_blocked(stream.take(room as u64).read_to_end(received));
        let Some((status, body)) = parse_reply(received)? else {
            ensure!(received.len() < MAX_REPLY_BYTES, "a reply is too large");
            ensure!(ended?.is_none(), "the connection was closed");
            return Ok(None);
        };
        let reply = (status, body.to_vec());
        self.exchange = None;
        self.stream.take_if(|_| !matches!(ended, Ok(None)));
        Ok(Some(reply))
    }
}

/// The status and the body, once all of it is there.
fn parse_reply(bytes: &[u8]) -> Result<Option<(u16, &[u8])>> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(start) = head.parse(bytes)? else { return Ok(None) };
    let length = head.headers.iter().find(|one| one.name.eq_ignore_ascii_case("content-length"));
    let length: usize = str::from_utf8(length.context("no Content-Length")?.value)?.parse()?;
    Ok(head.code.zip(bytes[start..].get(..length)))
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::NotConnected) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::TcpListener;

    const REPLY: &[u8] = b"HTTP/1.1 200 Any\r\ncontent-length: 4\r\n\r\nbody";

    #[test]
    fn a_connection_is_kept_until_it_fails_and_is_then_made_again() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mock = std::thread::spawn(move || {
            for replies in [&[REPLY, REPLY, &REPLY[..9]][..], &[REPLY]] {
                let mut stream = listener.accept().unwrap().0;
                for reply in replies {
                    stream.read_exact(&mut [0; 3]).unwrap();
                    stream.write_all(reply).unwrap();
                }
            }
        });
        let (poll, mut connection) = (mio::Poll::new().unwrap(), Connection::default());
        let statuses = [(); 4].map(|()| {
            let request = Request { address, text: "ask".into() };
            connection.begin(request, poll.registry(), Token(0)).unwrap();
            let reply = std::iter::repeat_with(|| connection.advance()).flatten().next();
            reply.unwrap().ok().map(|(status, _)| status)
        });
        assert_eq!(statuses, [Some(200), Some(200), None, Some(200)]);
        mock.join().unwrap();
    }

    #[test]
    fn a_reply_is_not_read_before_its_last_byte() {
        assert!((0..REPLY.len()).all(|cut| parse_reply(&REPLY[..cut]).unwrap().is_none()));
        assert_eq!(parse_reply(REPLY).unwrap(), Some((200, &b"body"[..])));
    }
}

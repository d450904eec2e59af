//! Keeps one long poll of the event queue open, on a non-blocking connection.

use super::Failure;
use super::login::Endpoint;
use anyhow::{Context, Result, bail, ensure};
use heartland::protocol::llsd::{Llsd, llsd_map};
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use std::io::{self, ErrorKind, Read, Write};

const MAX_REPLY_BYTES: usize = 4 << 20;
const MAX_HEADERS: usize = 32;
/// A server may close a kept connection just as it is used again, so one error means nothing.
const MAX_ERRORS_IN_A_ROW: u32 = 3;

pub struct EventQueue {
    endpoint: Endpoint,
    token: Token,
    stream: Option<TcpStream>,
    poll: Option<Exchange>,
    ack: Llsd,
    errors: u32,
    pub events: usize,
}

struct Exchange {
    unsent: Vec<u8>,
    received: Vec<u8>,
}

impl EventQueue {
    pub fn new(endpoint: Endpoint, token: Token) -> Self {
        Self { endpoint, token, stream: None, poll: None, ack: Llsd::Undef, errors: 0, events: 0 }
    }

    /// Starts a poll unless one is open. Calling this on a timer bounds the rate of polls.
    pub fn keep_open(&mut self, registry: &Registry) -> Result<(), Failure> {
        if self.poll.is_some() {
            return Ok(());
        }
        self.poll = Some(Exchange { unsent: self.request(), received: Vec::new() });
        let started = self.connect(registry).and_then(|()| self.transfer());
        started.or_else(|error| self.start_over(&error))
    }

    /// For when the connection can be read or written.
    pub fn on_ready(&mut self) -> Result<(), Failure> {
        self.transfer().or_else(|error| self.start_over(&error))
    }

    fn request(&self) -> Vec<u8> {
        let body = llsd_map! { "ack" => self.ack.clone(), "done" => false }.to_xml();
        let path = self.endpoint.uri.path_and_query().map_or("/", |path| path.as_str());
        let host = self.endpoint.uri.authority().map_or("", |host| host.as_str());
        let length = body.len();
        let request = format!(
            "POST {path} HTTP/1.1\r\nHost: {host}\r\nConnection: keep-alive\r\n\
             Content-Type: application/llsd+xml\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        request.into_bytes()
    }

    fn connect(&mut self, registry: &Registry) -> Result<()> {
        if self.stream.is_none() {
            let stream = self.stream.insert(TcpStream::connect(self.endpoint.address)?);
            registry.register(stream, self.token, Interest::READABLE | Interest::WRITABLE)?;
        }
        Ok(())
    }

    fn transfer(&mut self) -> Result<()> {
        let (Some(stream), Some(poll)) = (&mut self.stream, &mut self.poll) else { return Ok(()) };
        while !poll.unsent.is_empty() {
            let Some(length) = unless_blocked(stream.write(&poll.unsent))? else { return Ok(()) };
            poll.unsent.drain(..length);
        }
        let room = MAX_REPLY_BYTES - poll.received.len();
        let ended = unless_blocked(stream.take(room as u64).read_to_end(&mut poll.received));
        let Some((status, body)) = parse_reply(&poll.received)? else {
            ensure!(poll.received.len() < MAX_REPLY_BYTES, "a reply is too large");
            ensure!(ended?.is_none(), "the connection was closed");
            return Ok(());
        };
        match status {
            200 => {
                let batch = Llsd::from_xml(body)?;
                self.ack = batch["id"].clone();
                self.events += batch["events"].as_array().len();
            }
            // Each of these tells a viewer that there was nothing to say.
            500 | 502..=504 => {}
            _ => bail!("http status: {status}"),
        }
        (self.poll, self.errors) = (None, 0);
        if !matches!(ended, Ok(None)) {
            self.stream = None;
        }
        Ok(())
    }

    fn start_over(&mut self, error: &anyhow::Error) -> Result<(), Failure> {
        (self.stream, self.poll) = (None, None);
        self.errors += 1;
        if self.errors < MAX_ERRORS_IN_A_ROW {
            return Ok(());
        }
        Err(Failure::EventQueue(error.to_string()))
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

    /// Polls a mock that gives these replies, one list for each connection, until the queue fails.
    /// Returns the acks that the mock was sent, the events counted and the failure.
    fn converse(connections: Vec<Vec<String>>) -> (Vec<Llsd>, usize, Failure) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mock = std::thread::spawn(move || {
            let mut acks = Vec::new();
            for replies in connections {
                let mut stream = listener.accept().unwrap().0;
                for reply in replies {
                    let mut request = Vec::new();
                    while !request.ends_with(b"</llsd>") {
                        let mut byte = [0];
                        stream.read_exact(&mut byte).unwrap();
                        request.extend(byte);
                    }
                    let request = String::from_utf8(request).unwrap();
                    let body = request.split_once("\r\n\r\n").unwrap().1.trim();
                    acks.push(Llsd::from_xml(body.as_bytes()).unwrap()["ack"].clone());
                    stream.write_all(reply.as_bytes()).unwrap();
                }
            }
            acks
        });
        let uri = format!("http://{address}/cap").parse().unwrap();
        let mut queue = EventQueue::new(Endpoint { uri, address }, Token(0));
        let poll = mio::Poll::new().unwrap();
        loop {
            if let Err(failure) = queue.keep_open(poll.registry()).and_then(|()| queue.on_ready()) {
                return (mock.join().unwrap(), queue.events, failure);
            }
            std::thread::yield_now();
        }
    }

    fn reply(status: u16, body: &str) -> String {
        format!("HTTP/1.1 {status} Any\r\ncontent-length: {}\r\n\r\n{body}", body.len())
    }

    #[test]
    fn polls_go_on_over_empty_replies_and_closed_connections_until_the_queue_is_gone() {
        let batch =
            |id: i32| reply(200, &llsd_map! { "id" => id, "events" => [llsd_map! {}] }.to_xml());
        let mut connections = vec![vec![batch(4), reply(502, "")], vec![batch(5), reply(404, "")]];
        connections.extend([vec![reply(404, "")], vec![reply(404, "")]]);
        let (acks, events, failure) = converse(connections);
        assert_eq!(acks[0], Llsd::Undef);
        assert_eq!(acks[1..], [4, 4, 5, 5, 5].map(Llsd::from));
        assert_eq!(events, 2);
        assert!(failure.to_string().contains("404"));
    }

    #[test]
    fn a_reply_is_not_read_before_its_last_byte() {
        let whole = reply(200, "body").into_bytes();
        assert!((0..whole.len()).all(|cut| parse_reply(&whole[..cut]).unwrap().is_none()));
        assert_eq!(parse_reply(&whole).unwrap(), Some((200, &b"body"[..])));
    }
}

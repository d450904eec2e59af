//! Cuts a connection's bytes into requests, within limits of size and time.

use super::pace::Pace;
use super::{Handler, Request, Response};
use httparse::Status;
use std::mem;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// Also the limit on a chunked body's trailers. A viewer's heads are under 1 KiB.
pub(super) const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 100;
const MAX_CHUNK_LINE_BYTES: usize = 256;
/// From a head's first byte to its last.
pub(super) const HEAD_TIMEOUT: Duration = Duration::from_secs(10);

/// Why a connection is answered with an error and closed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("The request is malformed: {0}.")]
    Malformed(&'static str),
    #[error("The request came too slowly.")]
    Slow,
    #[error("The body is longer than {0} bytes.")]
    BodyTooLong(usize),
    #[error("The head is longer than {MAX_HEAD_BYTES} bytes or {MAX_HEADERS} fields.")]
    HeadTooLong,
    #[error("The only transfer coding understood is chunked.")]
    UnknownCoding,
    #[error("The server is too busy.")]
    Busy,
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        let status = match refusal {
            Refusal::Malformed(_) => 400,
            Refusal::Slow => 408,
            Refusal::BodyTooLong(_) => 413,
            Refusal::HeadTooLong => 431,
            Refusal::UnknownCoding => 501,
            Refusal::Busy => 503,
        };
        Self::text(status, refusal.to_string())
    }
}

/// What comes next in a body.
#[derive(Clone, Copy)]
enum Part {
    /// The rest of a body of known length.
    Rest(usize),
    ChunkSize,
    Chunk(usize),
    ChunkEnd,
    Trailers {
        room: usize,
    },
    Done,
}

/// A request whose head has been read.
pub(super) struct Incoming {
    pub request: Request,
    /// The peer wants no further request on this connection.
    pub closes: bool,
    awaits_continue: bool,
    limit: usize,
    part: Part,
    pace: Pace,
}

#[derive(Default)]
pub(super) struct Reader {
    input: Vec<u8>,
    /// How much of the input is known to hold no complete head.
    searched: usize,
    head_deadline: Option<Instant>,
    incoming: Option<Box<Incoming>>,
}

impl Reader {
    pub fn push(&mut self, bytes: &[u8]) {
        self.input.extend_from_slice(bytes);
    }

    pub fn buffered_bytes(&self) -> usize {
        self.input.len() + self.incoming.as_ref().map_or(0, |incoming| incoming.request.body.len())
    }

    /// When the request that has begun must have got further.
    pub fn deadline(&self) -> Option<Instant> {
        self.incoming.as_ref().map(|incoming| incoming.pace.deadline).or(self.head_deadline)
    }

    /// True once for a request whose sender waits for leave to send its body.
    pub fn take_continue(&mut self) -> bool {
        self.incoming.as_mut().is_some_and(|incoming| mem::take(&mut incoming.awaits_continue))
    }

    /// The next request, if all of it has come.
    pub fn next(
        &mut self,
        now: Instant,
        peer: SocketAddr,
        handler: &dyn Handler,
    ) -> Result<Option<Box<Incoming>>, Refusal> {
        if self.incoming.is_none() {
            self.incoming = self.read_head(now, peer, handler)?;
        }
        if let Some(incoming) = &mut self.incoming {
            let before = incoming.request.body.len();
            let mut rest = &self.input[..];
            while incoming.read_part(&mut rest)? {}
            incoming.pace.moved(now, incoming.request.body.len() - before);
            // A fresh buffer, so that a waiting connection holds none.
            self.input = rest.to_vec();
        }
        let complete = self.incoming.take_if(|incoming| matches!(incoming.part, Part::Done));
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            return Err(Refusal::Slow);
        }
        Ok(complete)
    }

    fn read_head(
        &mut self,
        now: Instant,
        peer: SocketAddr,
        handler: &dyn Handler,
    ) -> Result<Option<Box<Incoming>>, Refusal> {
        // Some clients end a body with a line break that they do not count.
        let blank = self.input.iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.input.drain(..blank);
        if self.input.is_empty() {
            return Ok(None);
        }
        self.head_deadline.get_or_insert(now + HEAD_TIMEOUT);

        // Parsing anew for each byte of a dripped head would take quadratic time.
        let input = &self.input[..self.input.len().min(MAX_HEAD_BYTES)];
        let fresh = &input[self.searched.saturating_sub(2)..];
        let has = |end: &[u8]| fresh.windows(end.len()).any(|window| window == end);
        if self.searched == 0 || has(b"\n\r\n") || has(b"\n\n") {
            let mut fields = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut head = httparse::Request::new(&mut fields);
            match head.parse(input) {
                Ok(Status::Complete(length)) => {
                    let incoming = Incoming::new(now, &head, peer, handler)?;
                    self.input.drain(..length);
                    (self.searched, self.head_deadline) = (0, None);
                    return Ok(Some(Box::new(incoming)));
                }
                Ok(Status::Partial) => {}
                Err(httparse::Error::TooManyHeaders) => return Err(Refusal::HeadTooLong),
                Err(_) => return Err(Refusal::Malformed("its head is not HTTP/1.0 or 1.1")),
            }
        }
        self.searched = input.len();
        if self.searched == MAX_HEAD_BYTES { Err(Refusal::HeadTooLong) } else { Ok(None) }
    }
}

impl Incoming {
    fn new(
        now: Instant,
        head: &httparse::Request,
        peer: SocketAddr,
        handler: &dyn Handler,
    ) -> Result<Self, Refusal> {
        let (method, target) = (head.method.unwrap_or_default(), head.path.unwrap_or_default());
        let mut request = Request { peer, ..Request::new(method, target) };
        for field in head.headers.iter() {
            request.headers.push(field.name, &String::from_utf8_lossy(field.value));
        }
        let limit = handler.body_limit(&request);
        let is_modern = head.version == Some(1);
        Ok(Self {
            closes: !is_modern || request.headers.lists("Connection", "close"),
            awaits_continue: is_modern && request.headers.lists("Expect", "100-continue"),
            part: first_part(&request, limit)?,
            pace: Pace::new(now),
            limit,
            request,
        })
    }

    /// Takes one part of the body off `input`. False if more must come first, or none is left.
    fn read_part(&mut self, input: &mut &[u8]) -> Result<bool, Refusal> {
        const BAD_CHUNK: Refusal = Refusal::Malformed("a chunk is badly framed");
        let body = &mut self.request.body;
        let (used, next) = match self.part {
            Part::Done => return Ok(false),
            Part::Rest(0) => (0, Part::Done),
            Part::Chunk(0) => (0, Part::ChunkEnd),
            _ if input.is_empty() => return Ok(false),
            Part::Rest(left) | Part::Chunk(left) => {
                let used = left.min(input.len());
                body.extend_from_slice(&input[..used]);
                let same =
                    if matches!(self.part, Part::Rest(_)) { Part::Rest } else { Part::Chunk };
                (used, same(left - used))
            }
            Part::ChunkSize => {
                let line = &input[..input.len().min(MAX_CHUNK_LINE_BYTES)];
                match httparse::parse_chunk_size(line) {
                    _ if !line[0].is_ascii_hexdigit() => return Err(BAD_CHUNK),
                    Ok(Status::Complete((used, 0))) => {
                        (used, Part::Trailers { room: MAX_HEAD_BYTES })
                    }
                    Ok(Status::Complete((used, size))) => match usize::try_from(size) {
                        Ok(size) if size <= self.limit - body.len() => (used, Part::Chunk(size)),
                        _ => return Err(Refusal::BodyTooLong(self.limit)),
                    },
                    Ok(Status::Partial) if line.len() < MAX_CHUNK_LINE_BYTES => return Ok(false),
                    _ => return Err(BAD_CHUNK),
                }
            }
            Part::ChunkEnd => match input {
                [b'\r', b'\n', ..] => (2, Part::ChunkSize),
                [b'\r'] => return Ok(false),
                _ => return Err(BAD_CHUNK),
            },
            Part::Trailers { room } => match input.iter().take(room).position(|&b| b == b'\n') {
                Some(end) if matches!(input[..end], [] | [b'\r']) => (end + 1, Part::Done),
                Some(end) => (end + 1, Part::Trailers { room: room - (end + 1) }),
                None if input.len() < room => return Ok(false),
                None => return Err(Refusal::HeadTooLong),
            },
        };
        *input = &input[used..];
        self.part = next;
        Ok(true)
    }
}

/// How the body is framed. Anything that a proxy might read otherwise is refused.
fn first_part(request: &Request, limit: usize) -> Result<Part, Refusal> {
    let mut lengths = request.headers.all("Content-Length");
    let mut codings = request.headers.all("Transfer-Encoding");
    match (lengths.next(), codings.next()) {
        (None, None) => Ok(Part::Done),
        (Some(_), Some(_)) => Err(Refusal::Malformed("it has both a length and a transfer coding")),
        (None, Some(coding)) => {
            let is_chunked = coding.eq_ignore_ascii_case("chunked") && codings.next().is_none();
            if is_chunked { Ok(Part::ChunkSize) } else { Err(Refusal::UnknownCoding) }
        }
        (Some(length), None) => {
            let is_number = !length.is_empty() && length.bytes().all(|b| b.is_ascii_digit());
            if !is_number || lengths.any(|other| other != length) {
                return Err(Refusal::Malformed("its Content-Length is not one number"));
            }
            let length = length.parse().ok().filter(|&length| length <= limit);
            length.map(Part::Rest).ok_or(Refusal::BodyTooLong(limit))
        }
    }
}

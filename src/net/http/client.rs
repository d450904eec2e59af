//! Moves bytes between a TCP stream and its [`Connection`].

use super::Response;
use super::connection::{Connection, Phase};
use super::reader::Refusal;
use super::share::{Held, Share, Standing};
use crate::net::stats::LiveStats;
use mio::net::TcpStream;
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::Shutdown;
use std::sync::Arc;
use std::time::Instant;

/// Reads and writes on one stream before the other sockets get their turn.
const STEPS_PER_TURN: usize = 16;
/// A single write of a large body could otherwise hold the loop for milliseconds.
const MAX_WRITE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::net) enum Progress {
    /// For the stream, an answer or the deadline.
    Waiting,
    Unfinished,
    Closed,
}

pub(in crate::net) struct Client {
    stream: TcpStream,
    connection: Connection,
    output_shut: bool,
    /// These two are as of the last turn, for the loop's sums and sweeps.
    buffered: Option<Held>,
    deadline: Instant,
}

impl Client {
    pub fn new(stream: TcpStream, mut connection: Connection, share: Arc<Share>) -> Self {
        connection.share = share;
        let deadline = connection.deadline();
        Self { stream, connection, output_shut: false, buffered: None, deadline }
    }

    /// Says 503 to a connection that there is no room for, as far as that takes no waiting.
    pub fn turn_away(mut stream: TcpStream, buffer: &mut [u8]) {
        let response = Response::from(Refusal::Busy);
        // Unread input would turn the close into a reset.
        let _discarded = stream.read(buffer);
        stream.write_all(&[response.head(true).as_bytes(), &response.body].concat()).ok();
    }

    pub fn take_turn(&mut self, now: Instant, buffer: &mut [u8], stats: &LiveStats) -> Progress {
        self.buffered = None;
        let room = self.connection.share.room();
        let progress = self.step(now, room, buffer, stats).unwrap_or(Progress::Closed);
        self.buffered = Some(self.connection.share.hold(self.connection.buffered_bytes()));
        self.deadline = self.connection.deadline();
        progress
    }

    fn step(
        &mut self,
        now: Instant,
        room: usize,
        buffer: &mut [u8],
        stats: &LiveStats,
    ) -> io::Result<Progress> {
        for _ in 0..STEPS_PER_TURN {
            self.connection.advance(now, room, stats);
            match self.connection.phase() {
                Phase::Closed => return Ok(Progress::Closed),
                Phase::Lingering if !self.output_shut => {
                    self.stream.shutdown(Shutdown::Write)?;
                    self.output_shut = true;
                }
                _ => {}
            }
            // Reading only when there is nothing to write keeps a pipeline's input from piling up.
            if !self.write(now)? && !self.read(buffer)? {
                return Ok(Progress::Waiting);
            }
        }
        Ok(Progress::Unfinished)
    }

    fn write(&mut self, now: Instant) -> io::Result<bool> {
        let Some([head, body]) = self.connection.output() else { return Ok(false) };
        let pieces = [head, &body[..body.len().min(MAX_WRITE_BYTES)]].map(IoSlice::new);
        let written = unless_blocked(self.stream.write_vectored(&pieces))?;
        Ok(written.inspect(|&bytes| self.connection.wrote(now, bytes)).is_some())
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<bool> {
        if !self.connection.wants_input() {
            return Ok(false);
        }
        match unless_blocked(self.stream.read(buffer))? {
            None => return Ok(false),
            Some(0) => self.connection.receive_end(),
            Some(length) => self.connection.receive(&buffer[..length]),
        }
        Ok(true)
    }

    pub fn shut_down(&mut self) {
        self.connection.shut_down();
    }

    pub fn has_replies_to_send(&self) -> bool {
        self.connection.has_replies_to_send()
    }

    pub fn standing(&self) -> Standing {
        self.connection.standing()
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        other => other.map(Some),
    }
}

//! A bot that is logged in, with the sockets that carry its viewer.

use super::logins::Bot;
use super::wire::Wire;
use super::{Board, Phase};
use crate::behaviour::Leeway;
use crate::client::{Connection, Failure, Purpose, Viewer};
use mio::{Registry, Token};
use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

pub struct Member<'a> {
    pub bot: Bot<'a>,
    pub viewer: Viewer,
    pub wire: Wire,
    pub connections: Vec<(Purpose, Connection)>,
    /// Of all the connections.
    pub token: Token,
}

pub struct Buffers {
    pub datagram: Vec<u8>,
    pub expanded: Vec<u8>,
}

impl Member<'_> {
    pub fn read_datagrams(&mut self, buffers: &mut Buffers) -> Result<(), Failure> {
        // A datagram is timed when it is read: never before it came.
        let mut latest = None;
        while let Some((from, datagram)) = self.wire.receive(&mut buffers.datagram)? {
            let now = *latest.insert(Instant::now());
            self.viewer.receive(now, from, datagram, &mut buffers.expanded)?;
        }
        latest.into_iter().for_each(|now| self.viewer.hurry(now, &mut self.wire));
        Ok(())
    }

    pub fn release_delayed(&mut self, buffers: &mut Buffers) -> Result<(), Failure> {
        let now = Instant::now();
        while let Some((from, datagram)) = self.wire.release(now) {
            self.viewer.receive(now, from, &datagram, &mut buffers.expanded)?;
        }
        self.viewer.hurry(now, &mut self.wire);
        Ok(())
    }

    pub fn read_replies(&mut self, registry: &Registry) -> Result<(), Failure> {
        for (purpose, connection) in &mut self.connections {
            if let Some(reply) = connection.advance() {
                self.viewer.on_reply(Instant::now(), *purpose, reply)?;
            }
        }
        self.make_requests(registry, false)
    }

    pub fn make_requests(&mut self, registry: &Registry, at_update: bool) -> Result<(), Failure> {
        let mut requests = self.viewer.requests(at_update);
        while !requests.is_empty() {
            for (purpose, request) in requests {
                let kept = self.connections.extract_if(.., |(other, _)| *other == purpose).next();
                let mut connection = kept.map(|(_, connection)| connection).unwrap_or_default();
                let begun = connection.begin(request, registry, self.token);
                let reply = begun.map_or_else(|error| Some(Err(error)), |()| connection.advance());
                self.connections.push((purpose, connection));
                if let Some(reply) = reply {
                    self.viewer.on_reply(Instant::now(), purpose, reply)?;
                }
            }
            requests = self.viewer.requests(false);
        }
        self.viewer.hurry(Instant::now(), &mut self.wire);
        Ok(())
    }

    pub fn update(&mut self, board: &Board, registry: &Registry) -> Result<(), Failure> {
        let (now, phase, viewer) = (Instant::now(), board.phase.load(), &mut self.viewer);
        viewer.diary.is_recording = phase >= Phase::Recording;
        if viewer.diary.is_recording && viewer.is_present() {
            viewer.scene().keep_journal(now);
        }
        let leeway = match phase {
            Phase::Gathering if viewer.diary.whole_scene.is_some() => Leeway::Stay,
            Phase::Gathering | Phase::Following => Leeway::WalkOnly,
            Phase::Recording => Leeway::Anything,
            Phase::Leaving => Leeway::Leave,
        };
        self.bot.pilot.steer(now, viewer, leeway);
        viewer.update(now, &mut self.wire)?;
        self.bot.told.catch_up(&viewer.diary, board);
        board.bytes_sent.fetch_add(take(&mut self.wire.bytes_sent), Relaxed);
        board.bytes_received.fetch_add(take(&mut self.wire.bytes_received), Relaxed);
        self.connections.retain(|(purpose, _)| viewer.needs(*purpose));
        self.make_requests(registry, true)
    }
}

//! A region's datagrams: taking them in, and filling and sending them.

use super::wire::ToViewer;
use super::{Inbox, Region, Stage, Viewer};
use crate::net::Inbound;
use crate::profiler::{Suspect, lap};
use crate::viewer::dispatch::dispatch;
use rayon::prelude::*;

impl Region {
    /// Runs the commands and handles the messages that are waiting.
    pub fn drain(&mut self, inbox: &Inbox) {
        for command in inbox.commands() {
            command(self);
            lap(Suspect::Command);
        }
        let mut scratch = Vec::new();
        for inbound in inbox.datagrams() {
            self.receive(&inbound, &mut scratch);
        }
    }

    fn receive(&mut self, inbound: &Inbound, scratch: &mut Vec<u8>) {
        let Some(viewer) = self.viewers.on_circuit(inbound.code) else {
            if let Some(parting) = self.parting.iter_mut().find(|old| old.code == inbound.code) {
                // Only its acks matter now.
                let _ = parting.circuit.receive(inbound.at, &inbound.bytes, scratch);
            }
            return;
        };
        let agent = viewer.session.agent;
        let newly_bound = viewer.address.replace(inbound.from).is_none();
        let received = viewer.circuit.receive(inbound.at, &inbound.bytes, scratch);
        if inbound.urgent {
            self.viewers.hurried.push(agent);
        }
        if newly_bound {
            self.end_parting_with(inbound.from);
        }
        let (name, sound) = match received {
            Ok(Some((id, blocks))) => dispatch(self, agent, id, blocks),
            other => (None, other.is_ok()),
        };
        lap(Suspect::Message(agent, name.unwrap_or("a packet")));
        self.malformed_messages += u64::from(!sound);
    }

    /// Between frames: answers those who stand waiting.
    pub fn serve_hurried(&mut self) {
        while let Some(agent) = self.viewers.hurried.pop() {
            let Some(viewer) = self.viewers.get_mut(agent) else { continue };
            let Some(address) = viewer.address else { continue };
            let out = &mut ToViewer::new(&*self.wire, address);
            viewer.circuit.flush(self.now, out);
            viewer.circuit.flush_acks(out);
        }
        self.serve_parting();
    }

    /// The end of a frame: every viewer is told what it lacks, in parallel.
    pub fn serve_viewers(&mut self) {
        let Self { now, scene, catalogue, viewers, wire, .. } = self;
        viewers.hurried.clear();
        let serve = |viewer: &mut Viewer| {
            let Some(address) = viewer.address else { return 0 };
            let sent_before = viewer.circuit.counters().bytes_sent;
            let out = &mut ToViewer::new(&**wire, address);
            viewer.exchanges.advance(*now, &mut viewer.circuit);
            viewer.circuit.flush(*now, out);
            let presence = scene.presences.get(viewer.session.agent);
            if let (Stage::Watching(interest), Some(presence)) = (&mut viewer.stage, presence) {
                interest.serve(*now, (scene, catalogue), presence, &mut viewer.circuit, out);
                viewer.told_parcel.follow(scene, presence, &viewer.session.events);
                viewer.told_parcel.warn(*now, scene, presence, &viewer.session.events);
            }
            viewer.circuit.finish(*now, out);
            lap(Suspect::Serving(viewer.session.agent));
            viewer.circuit.counters().bytes_sent - sent_before
        };
        viewers.last_bytes = viewers.par_iter_mut().map(serve).sum();
        self.serve_parting();
    }
}

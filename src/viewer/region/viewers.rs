//! The viewers that are connected to a region.

use crate::interest::Interest;
use crate::net::{Category, Circuit, Payload, Sequence};
use crate::protocol::{CircuitCode, Message};
use crate::scene::{PARALLEL_GRAIN, Slots};
use crate::services::Preferences;
use crate::viewer::Session;
use crate::viewer::allowance::Allowance;
use crate::viewer::scripting::library::controls::Helm;
use crate::viewer::topics::appearance::Wardrobe;
use crate::viewer::topics::assets::Exchanges;
use crate::viewer::topics::groups::GroupState;
use crate::viewer::topics::messaging::Handover;
use crate::viewer::topics::parcel_info::ToldParcel;
use crate::viewer::topics::parcels::LandRequests;
use crate::viewer::topics::taking::Takings;
use crate::viewer::topics::terraform::Terraforming;
use crate::viewer::topics::travel::Journey;
use rayon::prelude::*;
use region_format::AgentId;
use rustc_hash::FxHashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

/// With more than this many bytes waiting, a viewer is sent nothing that it can do without.
const FLEETING_BACKLOG: usize = 4096;

/// With less to send in a frame, waking other threads costs more than it saves.
const BYTES_WORTH_SHARING: u64 = 64 << 10;
/// However little is sent, twice this many viewers are shared out.
const IDLE_GRAIN: usize = 128;

pub struct Viewer {
    pub session: Arc<Session>,
    pub circuit: Circuit,
    pub exchanges: Exchanges,
    /// Known once it has opened its circuit.
    pub address: Option<SocketAddr>,
    pub admitted_at: Instant,
    pub wardrobe: Wardrobe,
    pub preferences: Preferences,
    pub effect_allowance: Allowance,
    pub sound_allowance: Allowance,
    pub build_allowance: Allowance,
    pub stage: Stage,
    pub groups: GroupState,
    /// The packet of the newest `AgentUpdate`, since one that was overtaken must not undo it.
    pub last_steering: Option<Sequence>,
    pub helm: Helm,
    pub mutes_collisions: bool,
    pub told_parcel: ToldParcel,
    pub land: LandRequests,
    pub takings: Takings,
    pub terraforming: Terraforming,
    /// What a script has given them in place of the region's, in the stored form.
    pub environment: Option<String>,
    pub chat_allowance: Allowance,
    pub message_allowance: Allowance,
    pub handover: Handover,
    pub journey: Journey,
    /// Why they must leave the region.
    pub eviction: Option<String>,
}

pub enum Stage {
    /// Admitted, and not yet heard from.
    Expected,
    /// It has been sent the region's handshake.
    Greeted,
    /// It has answered the handshake, so it has loaded its cache and can take objects.
    Ready { has_cache: bool },
    /// It is being sent the scene.
    Watching(Box<Interest>),
}

impl Viewer {
    pub fn new(session: Arc<Session>, journey: Journey, circuit: Circuit, now: Instant) -> Self {
        Self {
            session,
            circuit,
            exchanges: Exchanges::default(),
            address: None,
            admitted_at: now,
            wardrobe: Wardrobe::default(),
            preferences: Preferences::default(),
            effect_allowance: Allowance::default(),
            sound_allowance: Allowance::default(),
            build_allowance: Allowance::default(),
            stage: Stage::Expected,
            groups: GroupState::default(),
            last_steering: None,
            helm: Helm::default(),
            mutes_collisions: false,
            told_parcel: ToldParcel::default(),
            land: LandRequests::default(),
            takings: Takings::default(),
            terraforming: Terraforming::default(),
            environment: None,
            chat_allowance: Allowance::default(),
            message_allowance: Allowance::default(),
            handover: Handover::default(),
            journey,
            eviction: None,
        }
    }

    /// For what is of no use late: it is sent once, and not at all to a viewer that is behind.
    pub fn send_if_room(&mut self, payload: &Payload) {
        if self.interest().is_some() && self.circuit.backlog(Category::Task) <= FLEETING_BACKLOG {
            self.circuit.send_payload_unreliable(Category::Task, payload);
        }
    }

    pub fn interest(&mut self) -> Option<&mut Interest> {
        match &mut self.stage {
            Stage::Watching(interest) => Some(interest),
            _ => None,
        }
    }
}

/// Sending to an agent who is not here does nothing.
#[derive(Default)]
pub struct Viewers {
    slots: Slots<Viewer>,
    by_agent: FxHashMap<AgentId, usize>,
    by_code: FxHashMap<CircuitCode, usize>,
    /// Those with something to hear before the next frame.
    pub(super) hurried: Vec<AgentId>,
    /// What the last frame sent them, as a measure of its work.
    pub(super) last_bytes: u64,
    /// For tests of the parallel path with a small crowd.
    pub always_shares: bool,
}

impl Viewers {
    pub fn get(&self, agent: AgentId) -> Option<&Viewer> {
        self.slots.get(*self.by_agent.get(&agent)?)
    }

    pub fn get_mut(&mut self, agent: AgentId) -> Option<&mut Viewer> {
        self.slots.get_mut(*self.by_agent.get(&agent)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Viewer> {
        self.slots.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Viewer> {
        self.slots.values_mut()
    }

    /// For a loop that must change the region as it goes.
    pub fn agents(&self) -> Vec<AgentId> {
        self.iter().map(|viewer| viewer.session.agent).collect()
    }

    /// Sends reliably, in order with the viewer's other replies, by the end of the next frame.
    pub fn send(&mut self, agent: AgentId, message: &impl Message) {
        self.send_payload(agent, &Payload::new(message));
    }

    /// Like [`send`](Self::send), for a message that was encoded once for many viewers.
    pub fn send_payload(&mut self, agent: AgentId, payload: &Payload) {
        if let Some(viewer) = self.get_mut(agent).filter(|viewer| viewer.address.is_some()) {
            viewer.circuit.send_payload(Category::Task, payload);
        }
    }

    /// Sends at once and past the throttles, for the few messages that a viewer stands waiting for.
    pub fn send_urgent(&mut self, agent: AgentId, message: &impl Message) {
        if let Some(viewer) = self.get_mut(agent) {
            viewer.circuit.send(Category::Urgent, message);
            self.hurried.push(agent);
        }
    }

    pub(super) fn on_circuit(&mut self, code: CircuitCode) -> Option<&mut Viewer> {
        self.slots.get_mut(*self.by_code.get(&code)?)
    }

    pub fn par_iter_mut(&mut self) -> impl ParallelIterator<Item = &mut Viewer> {
        let is_busy = self.always_shares || self.last_bytes > BYTES_WORTH_SHARING;
        self.slots.par_values_mut(if is_busy { PARALLEL_GRAIN } else { IDLE_GRAIN })
    }

    pub(super) fn insert(&mut self, viewer: Viewer) {
        let (agent, code) = (viewer.session.agent, viewer.session.circuit_code);
        let slot = self.slots.insert(viewer);
        self.by_agent.insert(agent, slot);
        self.by_code.insert(code, slot);
    }

    pub(super) fn remove(&mut self, agent: AgentId) -> Option<Viewer> {
        let viewer = self.slots.remove(self.by_agent.remove(&agent)?)?;
        self.by_code.remove(&viewer.session.circuit_code);
        Some(viewer)
    }
}

//! Travel between regions: carries out what `transfer` decides, and answers other regions' calls.

mod calls;
mod child_agents;
mod crossing;
mod events;
mod landing;
mod luggage;
mod objects;
mod offers;
mod reception;
mod teleport;
mod trips;

pub use child_agents::heed_throttles;
pub use crossing::cross_seated;
pub use landing::{knock, on_circuit};
pub use objects::{awaits_riders, launch as launch_objects};
pub use offers::request_offer;
pub use reception::{check_seed, forget_neighbour, renew};
pub use teleport::read_landmark;
pub use teleport::{Target, send_home, teleport};

use crate::protocol::packet::Sequence;
use crate::services::{
    AgentState, NewAgent, Place, Purpose, Refusal, RegionInfo, Reply, Tick, Unread, Worn,
};
use crate::transfer::{Children, EmptyPlaces, Neighbours, Shunned};
use crate::viewer::Region;
use crate::viewer::dispatch::Handlers;
use glam::Vec3;
use region_format::{AgentId, RegionId};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use trips::{Trip, TripId};

/// A child agent of a Heartland region hears from it every 20 s, unless a failed call has stopped
/// the reports for two minutes.
const LEASE: Duration = Duration::from_secs(180);
/// How long a teleport's destination keeps a place for someone.
const RESERVATION: Duration = Duration::from_secs(60);

/// A region's share of travel.
#[derive(Default)]
pub struct Travel {
    pub neighbours: Neighbours,
    empty_places: EmptyPlaces,
    /// Some outlast the viewer that began them.
    trips: BTreeMap<TripId, Trip>,
    last_trip: TripId,
    closings: Vec<child_agents::Closing>,
    shipping: objects::Shipping,
    /// Newcomers whose viewers are still being told to drop this region.
    at_the_door: Vec<(reception::Newcomer, Reply)>,
    sweep_at: Option<Instant>,
}

impl Travel {
    pub fn is_idle(&self) -> bool {
        self.trips.is_empty() && self.at_the_door.is_empty() && self.shipping.is_idle()
    }
}

/// One person's share of travel, in one region.
pub struct Journey {
    /// As they were admitted. Other regions are told the same.
    admitted: NewAgent,
    entry: Entry,
    /// Of a root, the last that it used. Of a child, the latest that it has heard.
    tick: Option<Tick>,
    /// When a child that has heard nothing closes.
    lease: Option<Instant>,
    handed_in: Option<HandedIn>,
    /// When their viewer last asked to complete its movement.
    knocked: Option<Instant>,
    throttles: Option<[f32; 7]>,
    /// Only while their avatar is here.
    stay: Option<Box<Stay>>,
    going: Going,
    /// Where their avatar went from here.
    went_to: Option<Box<(RegionInfo, Place)>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Entry {
    Login,
    Teleport {
        position: Vec3,
        look_at: Vec3,
        until: Instant,
    },
    /// They are here already, or only look in.
    Unannounced,
}

/// An avatar's state that waits for its viewer.
struct HandedIn {
    state: Box<AgentState>,
    reply: Option<Reply>,
    until: Instant,
}

struct Stay {
    began: Instant,
    footing: Footing,
    report: Report,
    began_with_login: bool,
    /// What they wore last time has been fetched, so they would not leave without it.
    is_dressed: bool,
    wearables: Vec<Worn>,
    unread: Unread,
    children: Children,
    closed_borders: Shunned,
    /// Where they last tried to cross.
    tried_at: Vec3,
    /// The tick with which the avatar was last handed out. A later one comes from where it went.
    handed_out: Option<Tick>,
    reminders: &'static [Duration],
    /// The region that waits to hear of the arrival.
    release: Option<RegionId>,
}

/// Whether the grid knows that the avatar is here. Until then it may name an earlier region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Report {
    Unconfirmed,
    RetryAt(Instant),
    Made,
}

/// Whether a viewer is known to have heard that its avatar is here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Footing {
    Untold,
    /// In a packet before this one.
    Told(Sequence),
    Firm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Going {
    Nowhere,
    /// The destination is being looked up.
    Locating {
        id: TripId,
        may_cancel: bool,
    },
    On(TripId),
}

impl Journey {
    pub fn new(now: Instant, agent: &NewAgent, landing: (Vec3, Vec3)) -> Self {
        Self {
            admitted: agent.clone(),
            entry: Entry::of(now, agent.purpose, landing),
            tick: agent.tick,
            lease: agent.tick.map(|_| now + LEASE),
            handed_in: None,
            knocked: None,
            throttles: None,
            stay: None,
            going: Going::Nowhere,
            went_to: None,
        }
    }

    /// Their avatar is here, or has a place kept for it.
    pub fn takes_a_place(&self) -> bool {
        self.stay.is_some() || self.entry != Entry::Unannounced
    }

    pub fn only_looks_in(&self) -> bool {
        !self.takes_a_place()
    }

    /// Their login ends when they leave this region for no other.
    pub fn holds_the_login(&self) -> bool {
        self.stay.is_some() || self.entry == Entry::Login
    }

    /// Where their avatar went from here.
    pub fn onward_place(&self) -> Option<Place> {
        self.went_to.as_ref().map(|went_to| went_to.1)
    }

    pub fn is_travelling(&self) -> bool {
        self.going != Going::Nowhere
    }

    pub fn set_wearables(&mut self, wearables: Vec<Worn>) {
        if let Some(stay) = &mut self.stay {
            stay.wearables = wearables;
        }
    }

    fn next_tick(&mut self) -> Option<Tick> {
        self.tick = self.tick.map(Tick::next);
        self.tick
    }
}

impl Entry {
    fn of(now: Instant, purpose: Purpose, (position, look_at): (Vec3, Vec3)) -> Self {
        match purpose {
            Purpose::Login => Self::Login,
            Purpose::Teleport(_) => Self::Teleport { position, look_at, until: now + RESERVATION },
            Purpose::Watch => Self::Unannounced,
        }
    }
}

impl Region {
    fn journey(&mut self, agent: AgentId) -> Option<&mut Journey> {
        self.viewers.get_mut(agent).map(|viewer| &mut viewer.journey)
    }

    fn stay(&mut self, agent: AgentId) -> Option<&mut Stay> {
        self.journey(agent)?.stay.as_deref_mut()
    }
}

pub fn register(handlers: &mut Handlers) {
    offers::register(handlers);
    teleport::register(handlers);
}

pub fn on_frame(region: &mut Region) {
    calls::refresh_neighbours(region);
    reception::on_frame(region);
    landing::on_frame(region);
    trips::on_frame(region);
    crossing::on_frame(region);
    objects::on_frame(region);
    child_agents::on_frame(region);
    if region.travel.sweep_at.is_none_or(|due| due <= region.now) {
        region.travel.sweep_at = Some(region.now + Duration::from_millis(250));
        landing::sweep(region);
    }
}

/// The viewer is about to be removed. `ends_login` is false if the person goes on elsewhere.
pub fn on_departure(region: &mut Region, agent: AgentId, ends_login: bool) {
    trips::abandon(region, agent, ends_login);
    if ends_login {
        child_agents::close_all(region, agent);
    }
}

/// Their viewer has been sent to another region, and may be there by now.
pub fn is_sent_on(region: &Region, agent: AgentId) -> bool {
    trips::current(region, agent).is_some_and(|trip| trip.transfer.is_directed())
}

/// A copy of what they wear is on its way, so a change here would be undone or make two of a thing.
pub fn check_not_packed(region: &Region, agent: AgentId) -> Result<(), Refusal> {
    if trips::current(region, agent).is_some_and(|trip| trip.transfer.is_handed_over()) {
        return Err(Refusal("You cannot change attachments on the way to another region.".into()));
    }
    Ok(())
}

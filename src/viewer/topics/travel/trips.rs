//! Carries out the steps of each transfer that leaves this region.

use super::{Entry, Footing, Going, LEASE, Report, child_agents, events, luggage, teleport};
use crate::services::Reception;
use crate::services::{AccessQuery, Agreed, Answer, Call, CallError, CapsPath, NewAgent, Purpose};
use crate::services::{Place, RegionInfo, TeleportFlags, Version, Versions, Viewpoint};
use crate::transfer::{
    Action, Children, Ending, Event, Kind, Transfer, Whereabouts, offset_between,
};
use crate::viewer::{Farewell, Region, Session, topics};
use glam::Vec3;
use region_format::AgentId;
use std::sync::Arc;

pub const OUTFIT_TOO_NEW: &str = "That region is too old to show what you are wearing.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TripId(u64);

pub struct Itinerary {
    pub kind: Kind,
    pub to: RegionInfo,
    /// In the destination's frame.
    pub position: Vec3,
    pub look_at: Vec3,
    pub velocity: Vec3,
    pub flags: TeleportFlags,
    /// They may not stay: if the trip fails, they are disconnected with these words.
    pub or_else: Option<String>,
}

pub struct Trip {
    pub session: Arc<Session>,
    pub plan: Itinerary,
    pub transfer: Transfer,
    /// Of their agent at the destination.
    caps_path: CapsPath,
    /// Their login ended on the way.
    is_logged_out: bool,
    /// The destination's consent, while their viewer may not yet know that it is here. Sent on
    /// before that, it could hear of the two arrivals in the wrong order.
    held_back: Option<Agreed>,
}

impl Itinerary {
    /// What they will see from, in the destination's frame.
    pub fn view_there(&self, region: &Region, here: Viewpoint) -> Viewpoint {
        let camera = match self.kind {
            Kind::Teleport => self.position,
            Kind::Crossing => {
                here.camera + offset_between(region.local.info.handle, self.to.handle)
            }
        };
        Viewpoint { position: self.position, velocity: self.velocity, camera, ..here }
    }
}

pub fn new_id(region: &mut Region) -> TripId {
    region.travel.last_trip.0 += 1;
    region.travel.last_trip
}

fn current_id(region: &Region, agent: AgentId) -> Option<TripId> {
    match region.viewers.get(agent)?.journey.going {
        Going::On(id) => Some(id),
        _ => None,
    }
}

pub fn current(region: &Region, agent: AgentId) -> Option<&Trip> {
    region.travel.trips.get(&current_id(region, agent)?)
}

/// With `agreed`, the destination has been asked already.
pub fn begin(region: &mut Region, agent: AgentId, plan: Itinerary, agreed: Option<Agreed>) {
    let id = new_id(region);
    let Some((viewer, presence)) = region.viewers.get(agent).zip(region.scene.presences.get(agent))
    else {
        return;
    };
    let view = plan.view_there(region, child_agents::viewpoint(viewer, presence));
    let stays_in_view = Children::keeps(&region.local.info, plan.to.handle, &view);
    let closes = region.simulator.gateway.load().needs_closing(&plan.to, stays_in_view);

    let Some(viewer) = region.viewers.get_mut(agent) else { return };
    let rules = &region.simulator.settings.travel;
    let trip = Trip {
        session: viewer.session.clone(),
        transfer: Transfer::new(region.now, plan.kind, closes, rules),
        caps_path: CapsPath::random(),
        is_logged_out: false,
        held_back: None,
        plan,
    };
    viewer.journey.going = Going::On(id);
    region.local.travels.note_start(trip.plan.kind);
    if agreed.is_none() {
        act(region, id, &trip, Action::Ask);
    }
    region.travel.trips.insert(id, trip);
    if let Some(agreed) = agreed {
        step(region, id, Event::Answered(Ok(Answer::Access(agreed))));
    }
}

pub fn on_frame(region: &mut Region) {
    for id in region.travel.trips.keys().copied().collect::<Vec<_>>() {
        if let Some(agreed) = region.travel.trips.get_mut(&id).and_then(|it| it.held_back.take()) {
            step(region, id, Event::Answered(Ok(Answer::Access(agreed))));
        }
        step(region, id, Event::Time);
    }
}

/// Gives an event to the person's trip, if they are on one.
pub fn tell(region: &mut Region, agent: AgentId, event: Event) {
    if let Some(id) = current_id(region, agent) {
        step(region, id, event);
    }
}

pub fn abandon(region: &mut Region, agent: AgentId, is_logged_out: bool) {
    let Some(id) = current_id(region, agent) else { return };
    let Some(trip) = region.travel.trips.get_mut(&id) else { return };
    trip.is_logged_out = is_logged_out;
    if !is_logged_out {
        step(region, id, Event::SeenElsewhere);
    }
    step(region, id, Event::Gone);
}

fn step(region: &mut Region, id: TripId, mut event: Event) {
    let Some(mut trip) = region.travel.trips.remove(&id) else { return };
    let agent = trip.session.agent;
    if let Event::Answered(Ok(Answer::Access(agreed))) = event {
        if !luggage::fits(region, agent, agreed.outbound) {
            event = Event::Answered(Err(CallError::Refused(OUTFIT_TOO_NEW.into())));
        } else if region.stay(agent).is_some_and(|stay| stay.footing != Footing::Firm) {
            (trip.held_back, event) = (Some(agreed), Event::Time);
        } else {
            use_child_agent(region, &mut trip);
        }
    }
    for action in trip.transfer.step(region.now, event) {
        if action == Action::PrepareAnew {
            trip.caps_path = CapsPath::random();
            region.stay(agent).into_iter().for_each(|it| it.children.forget(trip.plan.to.id));
        }
        act(region, id, &trip, action);
    }
    if trip.transfer.is_over() {
        detach(region, agent, id);
    } else {
        region.travel.trips.insert(id, trip);
    }
}

/// Only now that the destination has agreed, since the child agent may have been lost meanwhile.
fn use_child_agent(Region { viewers, travel, .. }: &mut Region, trip: &mut Trip) {
    let viewer = viewers.get_mut(trip.session.agent);
    let Some(stay) = viewer.and_then(|viewer| viewer.journey.stay.as_mut()) else { return };
    stay.children.take_over(&travel.neighbours);
    if let Some(child) = stay.children.get(trip.plan.to.id) {
        (trip.transfer.had_child, trip.caps_path) = (child.is_open, child.caps_path.clone());
    }
}

fn detach(region: &mut Region, agent: AgentId, id: TripId) {
    if let Some(journey) = region.journey(agent).filter(|it| it.going == Going::On(id)) {
        journey.going = Going::Nowhere;
    }
}

fn act(region: &mut Region, id: TripId, trip: &Trip, action: Action) {
    let (Trip { session, plan, caps_path, .. }, agent) = (trip, trip.session.agent);
    let ask = |region: &Region, call| {
        region.call(&plan.to, call, move |region, outcome| {
            step(region, id, Event::Answered(outcome))
        });
    };
    let shown = |region: &Region| region.simulator.as_seen(&plan.to, session.nearby);
    match action {
        Action::Ask => {
            let by_teleport = plan.kind == Kind::Teleport;
            let versions = Versions::from(region.simulator.oldest_protocol());
            let query = AccessQuery { agent, position: plan.position, by_teleport, versions };
            ask(region, Call::QueryAccess(query));
        }
        Action::Prepare | Action::PrepareAnew => {
            if plan.kind == Kind::Teleport && action == Action::Prepare {
                region.scene.stand_up(agent);
                teleport::announce(region, agent, plan.flags);
            }
            if let Some(papers) = new_agent(region, trip) {
                ask(region, Call::CreateAgent(Box::new(papers)));
            }
        }
        Action::Introduce => {
            if region.stay(agent).is_some_and(|stay| stay.children.opened(&plan.to, caps_path)) {
                events::introduce(session, &shown(region), caps_path);
            }
        }
        Action::Hand => {
            if let Some(state) = luggage::pack(region, trip) {
                ask(region, Call::UpdateAgent(Box::new(state)));
            }
        }
        Action::Direct if plan.kind == Kind::Teleport => {
            events::finish_teleport(session, &shown(region), caps_path, plan.flags);
        }
        Action::Direct => {
            events::cross(session, &shown(region), caps_path, (plan.position, plan.look_at))
        }
        Action::Check => check(region, id, session.clone()),
        Action::Leave => {
            close_children_for_old_peer(region, trip);
            let position = plan.position + offset_between(plan.to.handle, region.local.info.handle);
            leave(region, agent, position);
            if let Some(journey) = region.journey(agent) {
                let Itinerary { position, look_at, .. } = *plan;
                let place = Place { region: plan.to.id, position, look_at };
                journey.went_to = Some(Box::new((plan.to.clone(), place)));
            }
            region.simulator.gateway.load().has_moved_away(agent, &plan.to);
        }
        Action::Close if current_id(region, agent) == Some(id) => {
            region.remove_viewer(agent, Farewell::Disable, || ());
        }
        Action::Close => {}
        Action::Withdraw => withdraw(region, id, trip),
        Action::End(ending) => end(region, id, trip, ending),
    }
}

fn new_agent(region: &mut Region, trip: &Trip) -> Option<NewAgent> {
    let (agent, plan) = (trip.session.agent, &trip.plan);
    let children = luggage::seeds(region, trip);
    let (viewer, presence) =
        region.viewers.get_mut(agent).zip(region.scene.presences.get(agent))?;
    let is_teleport = plan.kind == Kind::Teleport;
    Some(NewAgent {
        caps_path: trip.caps_path.clone(),
        purpose: if is_teleport { Purpose::Teleport(plan.flags) } else { Purpose::Watch },
        position: plan.position,
        look_at: plan.look_at,
        arrival: plan.flags.arrival(),
        draw_distance: Some(child_agents::viewpoint(viewer, presence).draw_distance),
        children: if is_teleport { children } else { Vec::new() },
        tick: viewer.journey.next_tick(),
        ..viewer.journey.admitted.clone()
    })
}

/// In the person's lane, and so after this region's own report of their arrival.
fn check(region: &Region, id: TripId, session: Arc<Session>) {
    let (simulator, local) = (region.simulator.clone(), region.local.clone());
    // If the lane is full, the deadline decides.
    let _ = session.lane.clone().run(move || {
        let found = simulator.services.presence.by_session(session.id);
        let whereabouts = match found.ok().flatten().and_then(|session| session.region) {
            Some(region) if region == local.info.id => Whereabouts::Here,
            Some(_) => Whereabouts::Elsewhere,
            None => Whereabouts::Unknown,
        };
        local.mailbox.notify(move |region| {
            let is_stale = region.stay(session.agent).is_some_and(|it| it.report != Report::Made);
            step(
                region,
                id,
                Event::Found(if is_stale { Whereabouts::Unknown } else { whereabouts }),
            );
        });
    });
}

fn close_children_for_old_peer(region: &mut Region, trip: &Trip) {
    let agent = trip.session.agent;
    let found = region.viewers.get(agent).zip(region.scene.presences.get(agent));
    let Some((viewer, presence)) =
        found.filter(|_| trip.transfer.version < Version::HANDS_ON_CHILDREN)
    else {
        return;
    };
    let view = trip.plan.view_there(region, child_agents::viewpoint(viewer, presence));
    let children = viewer.journey.stay.iter().flat_map(|stay| stay.children.iter());
    let unseen =
        children.filter(|child| !Children::keeps(&child.region, trip.plan.to.handle, &view));
    let (unseen, tick): (Vec<_>, _) =
        (unseen.map(|it| it.region.clone()).collect(), viewer.journey.tick);
    for to in unseen {
        child_agents::close(region, &to, (agent, trip.session.id), tick);
    }
}

/// Their avatar is in another region now, at `position` in this one's frame.
pub fn leave(region: &mut Region, agent: AgentId, position: Vec3) {
    topics::on_leaving(region, agent);
    let ids = region.scene.make_child(agent, position);
    region.catalogue.note_moved_on(region.now, ids, Some(agent));
    let Some(viewer) = region.viewers.get_mut(agent) else { return };
    // Otherwise the viewer may not have been told yet.
    if region.simulator.settings.travel.wait_for_callback {
        events::withdraw_all(&viewer.session);
    }
    region.simulator.sessions.make_child(&viewer.session);
    let journey = &mut viewer.journey;
    journey.tick = journey.stay.take().and_then(|stay| stay.handed_out);
    (journey.entry, journey.lease) = (Entry::Unannounced, Some(region.now + LEASE));
}

fn withdraw(region: &mut Region, id: TripId, trip: &Trip) {
    let (agent, to, now) = (trip.session.agent, &trip.plan.to, region.now);
    let tick = if trip.is_logged_out {
        None
    } else {
        // If they have moved on, or set off for it again, the agent there is no longer this trip's.
        let is_wanted = current_id(region, agent) != Some(id)
            && current(region, agent).is_some_and(|next| next.plan.to.id == to.id);
        let Some(stay) = region.stay(agent).filter(|_| !is_wanted) else { return };
        stay.children.lost(now, to.id, &CallError::Unanswered(String::new()));
        region.journey(agent).and_then(|journey| journey.next_tick())
    };
    child_agents::close(region, to, (agent, trip.session.id), tick);
}

fn end(region: &mut Region, id: TripId, trip: &Trip, ending: Ending) {
    let (agent, plan, now) = (trip.session.agent, &trip.plan, region.now);
    region.local.travels.note_end(plan.kind, &ending);
    let (reason, cause) = match ending {
        Ending::Moved => return,
        Ending::Aborted | Ending::Cancelled => return detach(region, agent, id),
        Ending::Refused(reason) => (reason.clone(), CallError::Refused(reason)),
        Ending::Failed(cause) => {
            tracing::warn!(%agent, to = plan.to.name, ?cause, "a transfer failed");
            let reason = format!("You could not get to {}, because {cause}.", plan.to.name);
            (reason, CallError::Unanswered(cause))
        }
    };
    detach(region, agent, id);
    events::withdraw_directions(&trip.session);
    if plan.kind == Kind::Teleport {
        return teleport::fail(region, agent, reason, plan.or_else.clone());
    }
    if let Some(stay) = region.stay(agent) {
        stay.closed_borders.add(now, plan.to.id, &cause);
    }
    region.alert(agent, reason);
}

//! Opening, informing and closing the child agents of the avatars in this region.

use super::{Going, Journey, events, trips};
use crate::scene::Presence;
use crate::services::Reception;
use crate::services::{AgentPosition, Call, CallError, CapsPath, NewAgent, Outcome, Purpose};
use crate::services::{RegionInfo, Tick, Viewpoint};
use crate::transfer::{Order, offset_between};
use crate::viewer::{Region, Viewer};
use region_format::{AgentId, RegionId, SessionId};
use std::time::{Duration, Instant};

/// OpenSimulator's guess at how far a viewer sees that has not said.
const ASSUMED_DRAW_DISTANCE: f32 = 255.0;
const CLOSE_TRIES: u8 = 5;
const CLOSE_RETRY_GAP: Duration = Duration::from_secs(3);

/// A child agent that is to be closed.
#[derive(Clone)]
pub struct Closing {
    to: RegionInfo,
    agent: AgentId,
    session: SessionId,
    tick: Option<Tick>,
    tries: u8,
    due: Instant,
}

pub fn viewpoint(viewer: &Viewer, presence: &Presence) -> Viewpoint {
    let began_with_login = viewer.journey.stay.as_ref().is_some_and(|it| it.began_with_login);
    let has_not_said = began_with_login && viewer.last_steering.is_none();
    Viewpoint {
        position: presence.position(),
        velocity: presence.avatar().map(|avatar| avatar.velocity()).unwrap_or_default(),
        camera: presence.camera,
        draw_distance: if has_not_said { ASSUMED_DRAW_DISTANCE } else { presence.draw_distance },
        throttles: viewer.journey.throttles,
    }
}

/// Notes what a viewer asks for, to pass it on to other regions.
pub fn heed_throttles(journey: &mut Journey, packed: &[u8]) {
    if let Some(rates) = packed.as_chunks().0.first_chunk() {
        journey.throttles = Some(rates.map(f32::from_le_bytes));
    }
}

pub fn on_frame(region: &mut Region) {
    let now = region.now;
    let due: Vec<_> = region.travel.closings.extract_if(.., |it| it.due <= now).collect();
    for closing in due {
        if is_safe_to_repeat(region, &closing) {
            try_closing(region, closing);
        }
    }

    let is_alone = region.travel.neighbours.known().is_none_or(<[_]>::is_empty);
    let needs_tending = |Viewer { journey, .. }: &&Viewer| {
        let stay = journey.stay.as_ref().filter(|_| journey.going == Going::Nowhere);
        stay.is_some_and(|stay| !is_alone || !stay.children.is_empty())
    };
    let people: Vec<_> =
        region.viewers.iter().filter(needs_tending).map(|it| it.session.agent).collect();
    people.into_iter().for_each(|agent| tend(region, agent));
}

/// A region that does not count ticks would close whatever agent has been made since, even the
/// avatar itself. Once they have left here, nobody knows whether one has.
fn is_safe_to_repeat(region: &mut Region, closing: &Closing) -> bool {
    let (agent, to) = (closing.agent, closing.to.id);
    let is_bound_there = trips::current(region, agent).is_some_and(|trip| trip.plan.to.id == to);
    let has_logged_out = closing.tick.is_none();
    !is_bound_there && region.stay(agent).map_or(has_logged_out, |it| it.children.get(to).is_none())
}

pub fn tend(region: &mut Region, agent: AgentId) {
    let Region { viewers, scene, travel, local, now, .. } = region;
    let Some((viewer, presence)) = viewers.get_mut(agent).zip(scene.presences.get(agent)) else {
        return;
    };
    let (view, mut orders) = (viewpoint(viewer, presence), Vec::new());
    if let Some(stay) = &mut viewer.journey.stay {
        stay.children.tend(*now, (local.info.handle, &travel.neighbours), &view, &mut orders);
    }
    orders.into_iter().for_each(|order| obey(region, agent, order));
}

pub fn close_all(region: &mut Region, agent: AgentId) {
    let Some(journey) = region.journey(agent) else { return };
    // With no tick, it also closes an avatar that arrived somewhere at the last moment.
    journey.tick = None;
    let children = journey.stay.as_mut().map(|stay| std::mem::take(&mut stay.children));
    if let Some(went_to) = journey.went_to.take() {
        obey(region, agent, Order::Close(went_to.0));
    }
    children.into_iter().flat_map(|it| it.close_all()).for_each(|order| obey(region, agent, order));
}

fn obey(region: &mut Region, agent: AgentId, order: Order) {
    let found = region.viewers.get_mut(agent).zip(region.scene.presences.get(agent));
    let Some((viewer, presence)) = found else { return };
    let (session, tick) = (viewer.session.id, viewer.journey.next_tick());
    let (view, here) = (viewpoint(viewer, presence), region.local.info.handle);
    match order {
        Order::Open(to, caps_path) => {
            let call = Call::CreateAgent(Box::new(NewAgent {
                caps_path: caps_path.clone(),
                purpose: Purpose::Watch,
                position: view.position + offset_between(here, to.handle),
                draw_distance: Some(view.draw_distance),
                children: Vec::new(),
                tick,
                ..viewer.journey.admitted.clone()
            }));
            region.call(&to.clone(), call, move |region, outcome| {
                opened(region, agent, &to, &caps_path, outcome);
            });
        }
        Order::Report(to) => {
            let report = AgentPosition { agent, session, tick, region: here, view };
            let caps_path = region.stay(agent).and_then(|it| it.children.get(to.id));
            let (id, caps_path) = (to.id, caps_path.map(|child| child.caps_path.clone()));
            region.call(&to, Call::UpdatePosition(report), move |region, outcome| {
                reported(region, agent, id, caps_path, outcome);
            });
        }
        Order::Close(to) => close(region, &to, (agent, session), tick),
        Order::CloseAt(handle) => {
            let (simulator, mailbox) = (region.simulator.clone(), region.local.mailbox.clone());
            // If it cannot be found, it closes by itself.
            let _ = region.simulator.workers.run(move || {
                let (x, y) = handle.metres();
                if let Ok(Some(to)) = simulator.services.grid.by_position(x, y) {
                    mailbox.notify(move |region| close(region, &to, (agent, session), tick));
                }
            });
        }
    }
}

/// An agent that the viewer is never told of closes by itself.
fn opened(
    region: &mut Region,
    agent: AgentId,
    to: &RegionInfo,
    caps_path: &CapsPath,
    outcome: Outcome,
) {
    let Some(Viewer { session, journey, .. }) = region.viewers.get_mut(agent) else { return };
    let Some(children) = journey.stay.as_mut().map(|stay| &mut stay.children) else { return };
    if children.get(to.id).is_none_or(|child| child.is_open || child.caps_path != *caps_path) {
        return;
    }
    match outcome {
        // The list of children may have been handed on without it.
        Ok(_) if matches!(journey.going, Going::On(_)) => children.forget(to.id),
        Ok(_) => {
            children.opened(to, caps_path);
            events::introduce(session, &region.simulator.as_seen(to, session.nearby), caps_path);
        }
        Err(error) => {
            tracing::debug!(%agent, region = to.name, ?error, "no child agent");
            children.lost(region.now, to.id, &error);
        }
    }
}

fn reported(
    region: &mut Region,
    agent: AgentId,
    to: RegionId,
    caps_path: Option<CapsPath>,
    outcome: Outcome,
) {
    let Some(children) = region.stay(agent).map(|stay| &mut stay.children) else { return };
    if children.get(to).map(|child| &child.caps_path) == caps_path.as_ref() {
        match outcome {
            Err(CallError::Refused(_)) => children.forget(to),
            _ => children.report_ended(to),
        }
    }
}

pub fn close(
    region: &mut Region,
    to: &RegionInfo,
    (agent, session): (AgentId, SessionId),
    tick: Option<Tick>,
) {
    try_closing(
        region,
        Closing { to: to.clone(), agent, session, tick, tries: 0, due: region.now },
    );
}

fn try_closing(region: &mut Region, closing: Closing) {
    let Closing { agent, session, tick, .. } = closing;
    region.call(
        &closing.to.clone(),
        Call::CloseAgent { agent, session, tick },
        move |region, outcome| {
            let has_failed =
                matches!(outcome, Err(CallError::Unanswered(_) | CallError::Undelivered(_)));
            if has_failed && closing.tries + 1 < CLOSE_TRIES {
                let (tries, due) = (closing.tries + 1, region.now + CLOSE_RETRY_GAP);
                region.travel.closings.push(Closing { tries, due, ..closing });
            }
        },
    );
}

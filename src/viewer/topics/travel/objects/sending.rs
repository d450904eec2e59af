//! Carries out the steps of each object that leaves this region.

use crate::scene::Outbound;
use crate::services::{AccessQuery, Agreed, Answer, Call, CallError, Outcome};
use crate::services::{RegionInfo, Shipment, Versions};
use crate::transfer::shipping::{Action, Event, Voyage};
use crate::viewer::topics::travel::{cross_seated, luggage, trips};
use crate::viewer::{Region, Viewer, scripting};
use region_format::{AgentId, Object, Ticket};
use std::sync::Arc;

pub struct Outgoing {
    pub voyage: Voyage,
    mover: Option<AgentId>,
    /// Those whom the destination has agreed to take.
    riders: Vec<(AgentId, Agreed)>,
}

/// Takes up the departures that the scene has begun.
pub fn launch(region: &mut Region) {
    for Outbound { ticket, mover, is_resumed } in region.scene.take_outbound() {
        let Some(slot) = region.scene.leaving_on(ticket) else {
            region.scene.turn_back(ticket);
            continue;
        };
        if !is_resumed {
            scripting::send_along(region, slot, ticket);
        }
        let (now, mut riders) = (region.now, region.scene.riders(slot));
        // An NPC stays behind, and is stood up when its seat has gone.
        riders.retain(|&rider| region.scene.npc(rider).is_none());
        let voyage = if is_resumed { Voyage::resumed(now) } else { Voyage::new(now, riders.len()) };
        let outgoing = Outgoing { voyage, mover, riders: Vec::new() };
        region.travel.shipping.outgoing.insert(ticket, outgoing);
        region.when_durable(move |region| step(region, ticket, Event::Cleared));
        if let Err(cause) = riders.into_iter().try_for_each(|agent| ask_for(region, ticket, agent))
        {
            step(region, ticket, Event::Barred(cause));
        }
    }
}

pub fn on_frame(region: &mut Region) {
    for ticket in region.travel.shipping.outgoing.keys().copied().collect::<Vec<_>>() {
        step(region, ticket, Event::Time);
        clear_away(region, ticket);
    }
}

fn consignment(region: &Region, ticket: Ticket) -> Result<(&RegionInfo, &Arc<Object>), CallError> {
    let found = region.scene.departure(ticket).and_then(|(to, object)| {
        Some((region.travel.neighbours.known()?.iter().find(|it| it.id == to)?, object))
    });
    found.ok_or_else(|| CallError::Undelivered("it is not on the grid".into()))
}

fn ask_for(region: &Region, ticket: Ticket, agent: AgentId) -> Result<(), CallError> {
    if !region.simulator.settings.travel.allow_avatar_crossing {
        return Err(CallError::Refused("This region can be left only by teleport.".into()));
    }
    let journey = region.viewers.get(agent).map(|viewer| &viewer.journey);
    let stay = journey.filter(|it| !it.is_travelling()).and_then(|it| it.stay.as_ref());
    if !stay.is_some_and(|stay| stay.is_dressed) {
        return Err(CallError::Refused("Someone on it is not ready to cross.".into()));
    }
    let (to, object) = consignment(region, ticket)?;
    let versions = Versions::from(region.simulator.oldest_protocol());
    // The object's position, as OpenSimulator sends it: by that the destination knows its riders.
    let query = AccessQuery { agent, position: object.position(), by_teleport: false, versions };
    region.call(to, Call::QueryAccess(query), move |region, outcome| {
        let event = board(region, ticket, agent, outcome);
        step(region, ticket, event);
    });
    Ok(())
}

fn board(region: &mut Region, ticket: Ticket, agent: AgentId, outcome: Outcome) -> Event {
    match outcome {
        Ok(Answer::Access(agreed)) if luggage::fits(region, agent, agreed.outbound) => {
            if let Some(outgoing) = region.travel.shipping.outgoing.get_mut(&ticket) {
                outgoing.riders.push((agent, agreed));
            }
            Event::Cleared
        }
        Ok(_) => Event::Barred(CallError::Refused(trips::OUTFIT_TOO_NEW.into())),
        Err(cause) => Event::Barred(cause),
    }
}

fn step(region: &mut Region, ticket: Ticket, event: Event) {
    let Some(outgoing) = region.travel.shipping.outgoing.get_mut(&ticket) else { return };
    match outgoing.voyage.step(region.now, event) {
        None => {}
        Some(Action::Send) => match consignment(region, ticket) {
            Ok((to, object)) => {
                let shipment = Shipment { object: object.clone(), ticket: Some(ticket.into()) };
                region.call(to, Call::CreateObject(shipment), move |region, outcome| {
                    step(region, ticket, Event::Answered(outcome));
                });
            }
            Err(cause) => step(region, ticket, Event::Answered(Err(cause))),
        },
        Some(Action::Follow) => {
            let cleared = std::mem::take(&mut outgoing.riders);
            if let Ok(to) = consignment(region, ticket).map(|(to, _)| to.clone()) {
                let seated = riders(region, ticket);
                for (agent, agreed) in cleared.into_iter().filter(|(it, _)| seated.contains(it)) {
                    cross_seated(region, agent, &to, agreed);
                }
            }
            clear_away(region, ticket);
        }
        Some(Action::PutBack { cause, in_doubt }) => put_back(region, ticket, &cause, in_doubt),
    }
}

fn riders(region: &Region, ticket: Ticket) -> Vec<AgentId> {
    region.scene.leaving_on(ticket).map(|slot| region.scene.riders(slot)).unwrap_or_default()
}

/// What has been delivered goes once nobody is still crossing on it.
fn clear_away(region: &mut Region, ticket: Ticket) {
    if !region.travel.shipping.outgoing.get(&ticket).is_some_and(|it| it.voyage.is_delivered()) {
        return;
    }
    let (crossing, stranded): (Vec<_>, Vec<_>) = (riders(region, ticket).into_iter())
        .partition(|&agent| trips::current(region, agent).is_some());
    stranded.into_iter().for_each(|agent| region.scene.stand_up(agent));
    if crossing.is_empty() {
        complete(region, ticket);
    }
}

pub fn complete(region: &mut Region, ticket: Ticket) {
    region.travel.shipping.outgoing.remove(&ticket);
    let ids = region.scene.complete_departure(ticket);
    region.catalogue.note_moved_on(region.now, ids, None);
}

fn put_back(region: &mut Region, ticket: Ticket, cause: &CallError, in_doubt: bool) {
    let mover = region.travel.shipping.outgoing.remove(&ticket).and_then(|it| it.mover);
    let to =
        consignment(region, ticket).map_or("the next region".into(), |(to, _)| to.name.clone());
    let mut concerned = riders(region, ticket);
    concerned.extend(mover.filter(|mover| !concerned.contains(mover)));
    let Some(object) = region.scene.turn_back(ticket) else { return };
    let (id, name) = (object.id(), &object.root().name);
    // OpenSimulator refuses what it has already, so a refusal of a repeat proves nothing there.
    if in_doubt {
        tracing::warn!(
            region = region.local.info.name, ?to, %id, ?name, ?cause,
            "an object stays here after a call without an answer; it may be a duplicate"
        );
    }
    let text = match cause {
        CallError::Refused(reason) => format!("{name} could not enter {to}. {reason}"),
        cause => format!("{name} could not enter {to}, because {cause}."),
    };
    concerned.into_iter().for_each(|agent| region.alert(agent, &text));
    // A viewer shows an edit before it is answered.
    if let Some(interest) =
        mover.and_then(|it| region.viewers.get_mut(it)).and_then(Viewer::interest)
    {
        object.prims().iter().for_each(|prim| interest.repeat(&region.scene, prim.local_id));
    }
}

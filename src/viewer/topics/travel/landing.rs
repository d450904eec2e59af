//! An avatar's arrival, for which its state and its viewer come in either order.

use super::{
    Entry, Footing, Going, HandedIn, Journey, Report, Stay, child_agents, luggage, reception,
};
use crate::services::{
    AgentState, Call, Manner, Place, Refusal, Reply, ServiceError, Services, Tick,
};
use crate::transfer::{CROSSING_WINDOW, Children, Shunned, TELEPORT_WINDOW};
use crate::viewer::topics::{self, Entrance, appearance, arrival};
use crate::viewer::{Farewell, Region, Stage, Viewer};
use glam::{Quat, Vec3};
use region_format::{AgentId, RegionId};
use std::time::Duration;

/// How long a viewer's request to complete a teleport waits for the avatar's state.
const KNOCK_PATIENCE: Duration = Duration::from_secs(10);
/// No other region is closed under a viewer until it has heard that it is here, and has had this
/// long to say how far it sees.
const SETTLING: Duration = Duration::from_secs(1);
const REPORT_RETRY_GAP: Duration = Duration::from_secs(10);

/// How long after an arrival the viewer is sent its own avatar once more. A late update from the
/// last region takes the avatar back there, and that region does not kill it.
const REMINDERS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

pub fn take_state(region: &mut Region, state: Box<AgentState>, reply: Reply) {
    let (agent, now) = (state.agent, region.now);
    if let Err(refusal) = reception::heed(region, (agent, state.session), state.tick, true) {
        return reply.conclude(Err(refusal));
    }
    reception::keep(region, agent);
    let here = region.local.info.handle;
    let Some(journey) = region.journey(agent) else { return };
    // Sent over with the seed of an earlier agent, a viewer would be left with no event queue.
    let seed = state.children.iter().find(|seed| seed.region == here && state.tick.is_some());
    let has_right_seed = seed.is_none_or(|seed| seed.caps_path == journey.admitted.caps_path);
    let window = match (state.manner, journey.entry) {
        (Manner::Crossing { .. }, _) if !has_right_seed => {
            return reply.conclude(Err(reception::not_expected()));
        }
        (Manner::Crossing { .. }, _) => {
            journey.knocked = None;
            CROSSING_WINDOW
        }
        (_, Entry::Teleport { .. }) => TELEPORT_WINDOW,
        _ => return reply.conclude(Err(reception::not_expected())),
    };
    journey.handed_in = Some(HandedIn { state, reply: Some(reply), until: now + window });
    on_circuit(region, agent);
    try_landing(region, agent);
}

/// A viewer may be sent here only once it has a circuit, so the answer that allows it waits.
pub fn on_circuit(region: &mut Region, agent: AgentId) {
    if let Some(Viewer { stage, journey, .. }) = region.viewers.get_mut(agent)
        && !matches!(stage, Stage::Expected)
        && let Some(handed) =
            journey.handed_in.as_mut().filter(|it| it.state.manner != Manner::Teleport)
        && let Some(reply) = handed.reply.take()
    {
        reply.conclude(Ok(()));
    }
}

/// Their viewer asks to complete its movement.
pub fn knock(region: &mut Region, agent: AgentId) {
    let now = region.now;
    if let Some(journey) = region.journey(agent).filter(|journey| journey.stay.is_none()) {
        journey.knocked = Some(now);
        try_landing(region, agent);
    }
}

fn try_landing(region: &mut Region, agent: AgentId) {
    let now = region.now;
    let is_knocking =
        |it: &&mut Journey| it.knocked.is_some_and(|then| now < then + KNOCK_PATIENCE);
    let Some(journey) = region.journey(agent).filter(is_knocking) else { return };
    if journey.entry == Entry::Login {
        land(region, agent, None);
    } else if let Some(HandedIn { state, reply, .. }) =
        journey.handed_in.take_if(|it| now < it.until)
    {
        land(region, agent, Some(&state));
        reply.into_iter().for_each(|reply| reply.conclude(Ok(())));
    }
}

fn land(region: &mut Region, agent: AgentId, state: Option<&AgentState>) {
    let (now, here) = (region.now, region.local.info.handle);
    let Some(journey) = region.journey(agent) else { return };
    let entry = std::mem::replace(&mut journey.entry, Entry::Unannounced);
    let entrance = match state.map(|state| state.manner) {
        None => Entrance::Login,
        Some(Manner::Crossing { .. }) => Entrance::Crossing,
        Some(_) => Entrance::Teleport,
    };
    let mut seeds = std::mem::take(&mut journey.admitted.children);
    if let Some(state) = state.filter(|_| entrance == Entrance::Crossing) {
        seeds.clone_from(&state.children);
    }
    seeds.retain(|seed| seed.region != here);
    (journey.knocked, journey.lease, journey.went_to) = (None, None, None);
    journey.tick = Some(Tick::on_arrival(state.and_then(|state| state.tick)));
    journey.stay = Some(Box::new(Stay {
        began: now,
        footing: Footing::Untold,
        report: Report::Unconfirmed,
        began_with_login: state.is_none(),
        is_dressed: state.is_some(),
        wearables: state.map(|state| state.wearables.clone()).unwrap_or_default(),
        unread: state.map(|state| state.unread.clone()).unwrap_or_default(),
        children: Children::inheriting(seeds),
        release: state.filter(|it| it.wants_release).map(|it| it.origin),
        closed_borders: Shunned::default(),
        tried_at: Vec3::ZERO,
        handed_out: None,
        reminders: if state.is_some() { &REMINDERS } else { &[] },
    }));

    match state {
        Some(state) => embody(region, state, entry),
        None => _ = region.scene.make_root(agent),
    }
    arrival::confirm(region, agent, entrance);
    report(region, agent);
    if let Some(state) = state {
        catch_up(region, agent, state.origin);
    }
    topics::on_arrival(region, agent, entrance);
    if state.is_none() {
        // In their lane, and so after their attachments.
        let fetch =
            move |services: &Services| Ok(appearance::outfit(services, agent).unwrap_or_default());
        let _ = region.with_services(agent, fetch, move |region, wearables| {
            if let Some(stay) = region.stay(agent) {
                (stay.wearables, stay.is_dressed) = (wearables, true);
            }
            Ok(())
        });
    }
    // The region that they came from waits for the first report.
    child_agents::tend(region, agent);
}

fn embody(region: &mut Region, state: &AgentState, entry: Entry) {
    let (agent, mut state) = (state.agent, state.clone());
    match entry {
        Entry::Teleport { position, look_at, .. }
            if !matches!(state.manner, Manner::Crossing { .. }) =>
        {
            // One who was sent to a landing point faces the way that it says.
            if position.truncate() != state.view.position.truncate() {
                state.body_rotation = Quat::from_rotation_z(look_at.truncate().to_angle());
            }
            (state.view.position, state.view.velocity) = (position, Vec3::ZERO);
        }
        _ => state.view.position = region.within_borders(state.view.position),
    }
    reception::look_from(region, agent, state.view);
    luggage::dress(region, &state);
    region.scene.make_root(agent);
    luggage::unpack(region, &state);
}

/// Tells the grid where they are. A failure is no reason to turn them out.
fn report(region: &mut Region, agent: AgentId) {
    let (Ok(session), Some(avatar)) = (region.session(agent), region.scene.presences.avatar(agent))
    else {
        return;
    };
    let (id, region_id) = (session.id, region.local.info.id);
    let place = Place { region: region_id, position: avatar.position(), look_at: avatar.look_at() };
    let work = move |services: &Services| {
        let reported = services.presence.report(id, region_id);
        let placed = reported.is_ok().then(|| services.grid_users.set_last(agent, place));
        if let Err(error) = placed.as_ref().unwrap_or(&reported) {
            tracing::warn!(%agent, %error, "cannot report an arrival");
        }
        Ok(reported)
    };
    let queued = region.with_services(agent, work, move |region, reported| {
        let retry = Report::RetryAt(region.now + REPORT_RETRY_GAP);
        if let Some(stay) = region.stay(agent) {
            stay.report = match reported {
                Ok(()) => Report::Made,
                Err(ServiceError::Refused(_)) => Report::Unconfirmed,
                Err(_) => retry,
            };
        }
        Ok(())
    });
    region.report(agent, queued);
}

/// Fetches what may have changed since their child agent was made.
fn catch_up(region: &mut Region, agent: AgentId, origin: RegionId) {
    let work = move |services: &Services| Ok(services.preferences.get(agent).ok());
    let queued = region.with_services(agent, work, move |region, preferences| {
        if let Some((viewer, preferences)) = region.viewers.get_mut(agent).zip(preferences) {
            viewer.preferences = preferences;
            appearance::show(region, agent);
        }
        Ok(())
    });
    let is_from_afar = region.simulator.region(origin).is_none();
    let queued =
        queued.and(if is_from_afar { appearance::ask_for_bakes(region, agent) } else { Ok(()) });
    region.report(agent, queued);
}

pub fn on_frame(Region { viewers, scene, now, .. }: &mut Region) {
    for Viewer { session, circuit, journey, stage, .. } in viewers.iter_mut() {
        let Some(stay) = &mut journey.stay else { continue };
        stay.footing = match stay.footing {
            Footing::Untold if *now > stay.began => Footing::Told(circuit.next_sequence()),
            Footing::Told(mark) if circuit.is_acked_up_to(mark) => Footing::Firm,
            unchanged => unchanged,
        };
        stay.children.is_settled = stay.footing == Footing::Firm && *now >= stay.began + SETTLING;
        if let ([after, later @ ..], Stage::Watching(interest)) = (stay.reminders, stage)
            && *now >= stay.began + *after
            && let Some(avatar) = scene.presences.avatar(session.agent)
        {
            stay.reminders = later;
            interest.repeat(scene, avatar.local_id);
        }
    }
}

/// Gives up on those who have not come and on child agents that nobody looks after, and makes
/// the reports and releases that are due.
pub fn sweep(region: &mut Region) {
    let (now, mut forsaken, mut releases) = (region.now, Vec::new(), Vec::new());
    let mut unreported = Vec::new();
    for Viewer { session, journey, .. } in region.viewers.iter_mut() {
        if let Some(reply) = journey.handed_in.take_if(|it| it.until <= now).and_then(|it| it.reply)
        {
            reply.conclude(Err(Refusal("your viewer did not get there".into())));
        }
        if matches!(journey.entry, Entry::Teleport { until, .. } if until <= now) {
            journey.entry = Entry::Unannounced;
        }
        if journey.lease.is_some_and(|until| until <= now) {
            forsaken.push(session.agent);
        }
        // On the way out, it could overwrite the next region's report.
        if let Some(stay) = journey.stay.as_mut().filter(|_| journey.going == Going::Nowhere)
            && matches!(stay.report, Report::RetryAt(due) if due <= now)
        {
            stay.report = Report::Unconfirmed;
            unreported.push(session.agent);
        }
        let settled = journey.stay.as_mut().filter(|stay| stay.children.is_settled);
        releases.extend(settled.and_then(|it| it.release.take()).map(|to| (session.agent, to)));
    }
    unreported.into_iter().for_each(|agent| report(region, agent));
    for agent in forsaken {
        region.remove_viewer(agent, Farewell::Disable, || ());
    }
    for (agent, origin) in releases {
        let (simulator, here) = (region.simulator.clone(), region.local.info.clone());
        // The address that they gave is not used: only a region that the grid knows is called. One
        // that is never released closes its agent a little later.
        let _ = region.simulator.workers.run(move || {
            if let Ok(Some(origin)) = simulator.services.grid.by_id(origin) {
                simulator.send(&here, &origin, Call::ReleaseAgent(agent), Reply::unwanted());
            }
        });
    }
}

//! What a region does when others call about a person who is not arriving just now.

use super::{Entry, Going, LEASE, child_agents, trips};
use crate::scene::Standing;
use crate::services::{AccessQuery, AgentPosition, Answer, NewAgent, Outcome, Purpose, Refusal};
use crate::services::{RegionInfo, Reply, Tick, Version, Versions, Viewpoint};
use crate::transfer::{Event, distance_to, offset_between, throttle_share};
use crate::viewer::topics::{arrival, estate, movement};
use crate::viewer::{Farewell, Handled, Papers, Region};
use glam::Vec3;
use region_format::{AgentId, RegionId, SessionId};

/// Past it they come in at once. Each waits for two seconds at most.
const MAX_AT_THE_DOOR: usize = 1024;

pub fn not_expected() -> Refusal {
    Refusal("the region was not expecting you".into())
}

/// Without `standing`, that of their child agent counts.
pub fn query(region: &mut Region, query: &AccessQuery, standing: Option<Standing>) -> Outcome {
    estate::adopt(region);
    let agreed = Versions::from(region.simulator.oldest_protocol()).agree_with(&query.versions)?;
    let name = &region.local.info.name;
    if agreed.outbound < Version::VARREGIONS && region.scene.size().metres() != 256 {
        return Err(Refusal(format!(
            "{name} is larger than the region that you are in allows for."
        ))
        .into());
    }
    if !query.by_teleport && !region.simulator.settings.travel.allow_avatar_crossing {
        return Err(Refusal(format!("{name} can be entered only by teleport.")).into());
    }
    let known = || region.scene.presences.get(query.agent).map(|it| it.standing.clone());
    let standing = standing.or_else(known).ok_or_else(not_expected)?;
    region.check_entry(query, &standing)?;
    super::objects::note_query(region, query);
    Ok(Answer::Access(agreed))
}

/// Takes a call that only the region with their avatar would make. Refused unless that is news.
///
/// If the avatar is still here, the call is proof that it has arrived elsewhere, but only if it was
/// made after the avatar was handed out. With no tick, `is_proof` says whether to believe that.
pub fn heed(
    region: &mut Region,
    who: (AgentId, SessionId),
    tick: Option<Tick>,
    is_proof: bool,
) -> Handled {
    let (agent, now) = (who.0, region.now);
    let viewer = region.viewers.get(agent).filter(|viewer| viewer.session.id == who.1);
    let journey = &viewer.ok_or_else(not_expected)?.journey;
    let stale = || Refusal("you are in that region already".into());
    match &journey.stay {
        Some(stay)
            if stay.handed_out.is_some_and(|out| tick.map_or(is_proof, |tick| tick > out)) =>
        {
            trips::tell(region, agent, Event::SeenElsewhere);
            // After a trip that was given up too soon.
            if let Some(position) = region.scene.presences.avatar(agent).map(|it| it.position()) {
                trips::tell(region, agent, Event::Gone);
                trips::leave(region, agent, position);
            }
        }
        Some(_) => return Err(stale()),
        None if journey.entry == Entry::Login || tick.is_some() && tick < journey.tick => {
            return Err(stale());
        }
        None => {}
    }
    if let Some(journey) = region.journey(agent) {
        (journey.tick, journey.lease) = (tick, tick.map(|_| now + LEASE));
    }
    Ok(())
}

pub struct Newcomer {
    pub agent: Box<NewAgent>,
    pub papers: Papers,
    /// The session that they had here before the grid was asked for their papers.
    pub earlier: Option<SessionId>,
}

/// Admits someone once their viewer has heard that its last agent here is closed. If that news
/// came later, the viewer would drop the new one.
pub fn create(region: &mut Region, newcomer: Newcomer, reply: Reply) {
    let is_parting = region.is_parting_with(newcomer.agent.circuit_code);
    if is_parting && region.travel.at_the_door.len() < MAX_AT_THE_DOOR {
        return region.travel.at_the_door.push((newcomer, reply));
    }
    let Newcomer { agent, mut papers, earlier } = newcomer;
    // They have logged in again since the grid vouched for this session.
    let present = region.session(agent.id).ok().map(|session| session.id);
    papers.session_is_stale |= present.is_some_and(|id| id != agent.session && Some(id) != earlier);
    reply.conclude(region.admit(*agent, papers));
}

pub fn on_frame(region: &mut Region) {
    for (newcomer, reply) in std::mem::take(&mut region.travel.at_the_door) {
        create(region, newcomer, reply);
    }
}

/// A viewer does not fetch its capabilities again from a seed that it has had, so a seed whose agent
/// is gone cannot be used again. Heartland, unlike OpenSimulator, then tries another.
pub fn check_seed(region: &Region, agent: &NewAgent) -> Handled {
    let is_old = agent.children.iter().any(|seed| seed.caps_path == agent.caps_path);
    let held = region.viewers.get(agent.id).map(|viewer| &viewer.journey.admitted.caps_path);
    let is_lost = agent.tick.is_some() && is_old && held != Some(&agent.caps_path);
    if is_lost { Err(not_expected()) } else { Ok(()) }
}

/// Makes an agent that the person has here already serve a new purpose. `examine` says where they
/// are to be.
pub fn renew(
    region: &mut Region,
    agent: &NewAgent,
    examine: impl FnOnce(&mut Region) -> Result<(Vec3, Vec3), Refusal>,
) -> Handled {
    if agent.purpose == Purpose::Login {
        return Err(Refusal(format!("You are already in {}.", region.local.info.name)));
    }
    heed(region, (agent.id, agent.session), agent.tick, true)?;
    let landing = examine(region)?;
    keep(region, agent.id);
    let Some(viewer) = region.viewers.get_mut(agent.id) else { return Ok(()) };
    region.simulator.sessions.set_seed(&viewer.session, agent.caps_path.clone());
    viewer.journey.entry = Entry::of(region.now, agent.purpose, landing);
    (viewer.journey.admitted, viewer.journey.knocked) = (agent.clone(), None);
    arrival::begin_watching(region, agent.id);
    Ok(())
}

/// An agent that was left behind by a teleport is wanted after all.
pub fn keep(region: &mut Region, agent: AgentId) {
    if region.journey(agent).is_some_and(|it| it.stay.is_none() && matches!(it.going, Going::On(_)))
    {
        trips::tell(region, agent, Event::Gone);
    }
}

pub fn follow(region: &mut Region, report: &AgentPosition) -> Handled {
    let agent = report.agent;
    if region.session(agent).ok().is_none_or(|session| session.id != report.session) {
        return Err(not_expected());
    }
    let is_proof = super::is_sent_on(region, agent);
    if heed(region, (agent, report.session), report.tick, is_proof).is_ok() {
        let shift = offset_between(report.region, region.local.info.handle);
        let Viewpoint { position, camera, .. } = report.view;
        look_from(
            region,
            agent,
            Viewpoint { position: position + shift, camera: camera + shift, ..report.view },
        );
    }
    Ok(())
}

/// Moves the eye of one whose avatar is not here. The further off, the less they are sent.
pub fn look_from(region: &mut Region, agent: AgentId, view: Viewpoint) {
    let found = region.viewers.get_mut(agent).zip(region.scene.presences.get_mut(agent));
    let Some((viewer, presence)) = found else { return };
    movement::aim(presence, view.camera, view.draw_distance, &region.simulator.settings);
    presence.move_child(movement::within_reach(view.position));
    viewer.journey.throttles = view.throttles.or(viewer.journey.throttles);
    if let Some(rates) = viewer.journey.throttles {
        let here = &region.local.info;
        let share = throttle_share(distance_to(here, here.handle, presence.position()));
        viewer.circuit.set_throttles(rates.map(|rate| (rate * share).to_le_bytes()).as_flattened());
    }
}

pub fn release(region: &mut Region, agent: AgentId) {
    trips::tell(region, agent, Event::Released);
}

pub fn close(region: &mut Region, agent: AgentId, session: SessionId, tick: Option<Tick>) {
    let is_theirs = region.session(agent).is_ok_and(|current| current.id == session);
    if is_theirs && (tick.is_none() || heed(region, (agent, session), tick, false).is_ok()) {
        // Nobody else knows of the child agents of an avatar that has not been handed on.
        if region.stay(agent).is_some_and(|stay| stay.handed_out.is_none()) {
            child_agents::close_all(region, agent);
        }
        region.remove_viewer(agent, Farewell::Disable, || ());
    }
}

/// A neighbour has started, and so has none of the child agents that it may have had.
pub fn greet(region: &mut Region, neighbour: RegionInfo) {
    for stay in region.viewers.iter_mut().filter_map(|viewer| viewer.journey.stay.as_mut()) {
        stay.children.forget(neighbour.id);
        stay.closed_borders.forgive(neighbour.id);
    }
    region.travel.empty_places.fill(&neighbour);
    region.travel.neighbours.welcome(neighbour);
}

/// A neighbour has stopped, and has told the viewers that it had.
pub fn forget_neighbour(region: &mut Region, neighbour: RegionId) {
    for stay in region.viewers.iter_mut().filter_map(|viewer| viewer.journey.stay.as_mut()) {
        stay.children.forget(neighbour);
    }
    region.travel.neighbours.dismiss(neighbour);
}

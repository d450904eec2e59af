//! Telling friends who comes online and who goes.

use crate::protocol::messages::*;
use crate::services::{Friend, FriendRights, ServiceResult};
use crate::viewer::{Handled, Region, Session, Simulator};
use parking_lot::Mutex;
use region_format::AgentId;
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A login that replaces a stale one has begun within this time, and then friends hear of neither.
const GRACE: Duration = Duration::from_secs(2);
/// These many fit a datagram.
const IDS_PER_NOTICE: usize = 64;

/// Those whom their friends have been told are online.
#[derive(Default)]
pub struct ShownOnline(Mutex<HashSet<AgentId>>);

impl ShownOnline {
    pub fn contains(&self, agent: AgentId) -> bool {
        self.0.lock().contains(&agent)
    }
}

/// Those who have left a region, each with the time at which their friends are told.
#[derive(Default)]
pub struct Leavers(VecDeque<(Instant, Arc<Session>)>);

pub fn on_arrival(region: &mut Region, agent: AgentId) -> Handled {
    let simulator = region.simulator.clone();
    region.with_services(
        agent,
        move |services| {
            let is_news = simulator.shown_online.0.lock().insert(agent);
            let friends = services.friends.of(agent)?;
            if is_news {
                announce(&simulator, agent, &friends);
            }
            Ok(friends)
        },
        move |region, friends| tell_those_online(region, agent, friends),
    )
}

pub fn tell_if_online(region: &mut Region, agent: AgentId, friend: AgentId) -> Handled {
    region.with_services(
        agent,
        move |services| Ok(services.friends.between(agent, friend)?),
        move |region, friend| tell_those_online(region, agent, friend),
    )
}

fn tell_those_online(
    region: &mut Region,
    agent: AgentId,
    friends: impl IntoIterator<Item = Friend>,
) -> Handled {
    let visible = friends.into_iter().filter(|it| it.held.contains(FriendRights::SEE_ONLINE));
    let shown = &region.simulator.shown_online;
    let online: Vec<_> = visible.map(|it| it.id).filter(|id| shown.contains(*id)).collect();
    tell(region, agent, &online, true);
    Ok(())
}

pub fn on_departure(region: &mut Region, agent: AgentId) {
    if let Ok(session) = region.session(agent).cloned() {
        region.leavers.0.push_back((region.now + GRACE, session));
    }
}

pub fn on_frame(region: &mut Region) {
    while let Some((_, session)) = region.leavers.0.pop_front_if(|(due, _)| *due <= region.now) {
        let (simulator, leaver) = (region.simulator.clone(), session.clone());
        // In their lane, so that the end of their session has been recorded.
        let queued = session.lane.run_last(move || {
            if let Err(error) = announce_if_gone(&simulator, leaver) {
                tracing::error!(%error, "cannot tell friends of a departure");
            }
        });
        if queued.is_err() {
            region.leavers.0.push_back((region.now + GRACE, session));
        }
    }
}

fn announce_if_gone(simulator: &Simulator, leaver: Arc<Session>) -> ServiceResult<()> {
    let agent = leaver.agent;
    if simulator.sessions.root_of(agent).is_some() || !simulator.shown_online.contains(agent) {
        return Ok(());
    }
    if simulator.services.presence.by_agent(agent)?.is_some() {
        // Another login is under way, and may yet fail.
        let mailbox = leaver.region.mailbox.clone();
        let _ = mailbox.post(|region| region.leavers.0.push_back((region.now + GRACE, leaver)));
    } else if simulator.shown_online.0.lock().remove(&agent) {
        announce(simulator, agent, &simulator.services.friends.of(agent)?);
    }
    Ok(())
}

fn announce(simulator: &Simulator, agent: AgentId, friends: &[Friend]) {
    let watchers = friends.iter().filter(|it| it.given.contains(FriendRights::SEE_ONLINE));
    for &Friend { id, .. } in watchers {
        simulator.with_person(id, move |region| {
            // Read now, so that notices that overtake each other still end in the truth.
            let online = region.simulator.shown_online.contains(agent);
            tell(region, id, &[agent], online);
        });
    }
}

pub(super) fn tell(region: &mut Region, agent: AgentId, friends: &[AgentId], online: bool) {
    for some in friends.chunks(IDS_PER_NOTICE).map(<[_]>::iter) {
        if online {
            let blocks = some.map(|&agent_id| online_notification::AgentBlock { agent_id });
            region.viewers.send(agent, &OnlineNotification { agent_block: blocks.collect() });
        } else {
            let blocks = some.map(|&agent_id| offline_notification::AgentBlock { agent_id });
            region.viewers.send(agent, &OfflineNotification { agent_block: blocks.collect() });
        }
    }
}

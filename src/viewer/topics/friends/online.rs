//! Telling friends who comes online and who goes.

use crate::protocol::messages::*;
use crate::services::{Call, Friend, FriendEvent, FriendNews, FriendRights};
use crate::services::{RegionInfo, Reply, ServiceResult};
use crate::viewer::topics::Entrance;
use crate::viewer::{Handled, Region, Session, Simulator, Whereabouts};
use parking_lot::Mutex;
use region_format::{AgentId, RegionId};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A login that replaces a stale one has begun within this time, and then friends hear of neither.
const GRACE: Duration = Duration::from_secs(2);
/// How often it is given again for a login that only the grid knows of, which may be long dead.
const MAX_EXTENSIONS: u8 = 4;
/// These many fit a datagram.
const IDS_PER_NOTICE: usize = 64;

/// Those whose friends this simulator must tell when they go offline, each with their last region.
#[derive(Default)]
pub struct ShownOnline(Mutex<HashMap<AgentId, RegionId>>);

impl ShownOnline {
    pub fn contains(&self, agent: AgentId) -> bool {
        self.0.lock().contains_key(&agent)
    }

    /// Does nothing, and says so, if another region has had them since.
    fn release(&self, agent: AgentId, region: RegionId) -> bool {
        let mut shown = self.0.lock();
        shown.get(&agent) == Some(&region) && shown.remove(&agent).is_some()
    }
}

/// Those who have left a region, each with the time at which their friends are told.
#[derive(Default)]
pub struct Leavers(VecDeque<(Instant, Leaver)>);

#[derive(Clone)]
struct Leaver {
    session: Arc<Session>,
    /// `None` if the region cannot wait any longer.
    extensions_left: Option<u8>,
}

/// Only a login is news. The viewer carries its list of who is online from region to region.
pub fn on_arrival(region: &mut Region, agent: AgentId, entrance: Entrance) -> Handled {
    let (simulator, here) = (region.simulator.clone(), region.local.clone());
    let is_news = simulator.shown_online.0.lock().insert(agent, here.info.id).is_none();
    if entrance != Entrance::Login {
        return Ok(());
    }
    tell_those_online(region, agent, move |simulator| {
        let friends = simulator.services.friends.of(agent)?;
        if is_news {
            announce(simulator, &here.info, agent, &friends)?;
        }
        Ok(friends)
    })
}

pub fn tell_if_online(region: &mut Region, agent: AgentId, friend: AgentId) -> Handled {
    tell_those_online(region, agent, move |simulator| {
        Ok(Vec::from_iter(simulator.services.friends.between(agent, friend)?))
    })
}

fn tell_those_online(
    region: &Region,
    agent: AgentId,
    friends: impl FnOnce(&Simulator) -> ServiceResult<Vec<Friend>> + Send + 'static,
) -> Handled {
    let simulator = region.simulator.clone();
    let find = move |_: &_| {
        let visible = allowed_to_see(&friends(&simulator)?, |friend| friend.held);
        let placed = simulator.services.presence.regions_of(&visible)?;
        Ok((visible, placed))
    };
    region.with_services(agent, find, move |region, (mut online, placed)| {
        let shown = &region.simulator.shown_online;
        online.retain(|friend| shown.contains(*friend) || placed.contains_key(friend));
        tell(region, agent, &online, true);
        Ok(())
    })
}

fn allowed_to_see(friends: &[Friend], rights: fn(&Friend) -> FriendRights) -> Vec<AgentId> {
    let allowed = friends.iter().filter(|it| rights(it).contains(FriendRights::SEE_ONLINE));
    allowed.map(|friend| friend.id).collect()
}

/// For worker threads only.
pub fn is_online(simulator: &Simulator, agent: AgentId) -> ServiceResult<bool> {
    Ok(simulator.shown_online.contains(agent)
        || !matches!(simulator.whereabouts(agent)?, Whereabouts::Offline))
}

/// Wherever they log out will tell their friends.
pub fn on_leaving(region: &Region, agent: AgentId) {
    region.simulator.shown_online.release(agent, region.local.info.id);
}

pub fn on_departure(region: &mut Region, agent: AgentId) {
    if let Ok(session) = region.session(agent).cloned()
        && region.scene.presences.avatar(agent).is_some()
    {
        let leaver = Leaver { session, extensions_left: Some(MAX_EXTENSIONS) };
        region.leavers.0.push_back((region.now + GRACE, leaver));
    }
}

pub fn on_frame(region: &mut Region) {
    while let Some((_, leaver)) = region.leavers.0.pop_front_if(|(due, _)| *due <= region.now) {
        see_off(region, leaver);
    }
}

/// Friends on other simulators would otherwise see them online for good.
pub fn on_close(region: &mut Region) {
    for (_, leaver) in std::mem::take(&mut region.leavers.0) {
        see_off(region, Leaver { extensions_left: None, ..leaver });
    }
}

fn see_off(region: &mut Region, leaver: Leaver) {
    let (simulator, going) = (region.simulator.clone(), leaver.clone());
    // In their lane, so that the end of their session has been recorded.
    let queued = leaver.session.lane.run_last(move || {
        if let Err(error) = announce_if_gone(&simulator, going) {
            tracing::error!(%error, "cannot tell friends of a departure");
        }
    });
    if queued.is_err() {
        region.leavers.0.push_back((region.now + GRACE, leaver));
    }
}

fn announce_if_gone(simulator: &Simulator, leaver: Leaver) -> ServiceResult<()> {
    let Session { agent, id, region: here, .. } = &*leaver.session;
    let (agent, shown) = (*agent, &simulator.shown_online);
    if simulator.sessions.root_of(agent).is_some() || !shown.contains(agent) {
        return Ok(());
    }
    let login = simulator.services.presence.by_agent(agent);
    let region = login.as_ref().ok().and_then(|login| login.as_ref()?.region);
    let is_elsewhere = region.is_some_and(|region| simulator.region(region).is_none());
    // Another login may be under way, and may yet fail.
    let is_expected = simulator.sessions.of_one(agent).iter().any(|other| other.id != *id);
    let extensions_left = leaver.extensions_left.and_then(|left| match login {
        _ if is_expected => Some(left),
        Ok(None) => None,
        _ => left.checked_sub(1),
    });
    if !is_elsewhere && extensions_left.is_some() {
        let leaver = Leaver { extensions_left, ..leaver.clone() };
        let _ = here.mailbox.post(|it| it.leavers.0.push_back((it.now + GRACE, leaver)));
    } else if shown.release(agent, here.info.id) && !is_elsewhere {
        announce(simulator, &here.info, agent, &simulator.services.friends.of(agent)?)?;
    }
    Ok(())
}

fn announce(
    simulator: &Simulator,
    here: &RegionInfo,
    agent: AgentId,
    friends: &[Friend],
) -> ServiceResult<()> {
    let mut afar = allowed_to_see(friends, |friend| friend.given);
    afar.retain(|&watcher| {
        let Some(session) = simulator.sessions.root_of(watcher) else { return true };
        let posted = session.region.mailbox.post(move |region| {
            // Read now, so that notices that overtake each other still end in the truth.
            let online = region.simulator.shown_online.contains(agent);
            tell(region, watcher, &[agent], online);
        });
        posted.is_err()
    });
    let online = simulator.shown_online.contains(agent);
    for (to, region) in simulator.services.presence.regions_of(&afar)? {
        // If it is one of ours, they have just left it, and their child agent takes the call.
        if let Ok(Some(there)) = simulator.services.grid.by_id(region) {
            let news = FriendNews { from: agent, to, event: FriendEvent::Status { online } };
            simulator.send(here, &there, Call::Friends(news), Reply::unwanted());
        }
    }
    Ok(())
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

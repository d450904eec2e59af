//! Friends: their rights, finding them, and parting from them.

mod offers;
mod online;

pub use offers::{offer, waiting_offers};
pub use online::{Leavers, ShownOnline, on_arrival, on_departure, on_frame, tell_if_online};

use super::building::refresh_trust;
use super::messaging::spend_allowance;
use crate::protocol::messages::*;
use crate::services::{FriendRights, Refusal};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, SessionId};

pub fn register(handlers: &mut Handlers) {
    handlers.on(offers::accept);
    handlers.on(offers::decline);
    handlers.on(terminate);
    handlers.on(grant);
    handlers.on(find);
    handlers.on(track);
}

fn terminate(region: &mut Region, agent: AgentId, request: TerminateFriendship) -> Handled {
    let (friend, simulator) = (request.ex_block.other_id, region.simulator.clone());
    region.change_services(agent, move |services| {
        if services.friends.end(agent, friend)? {
            simulator.with_person(agent, move |region| refresh_trust(region, agent));
            simulator.with_person(friend, move |region| {
                unlist(region, friend, agent);
                refresh_trust(region, friend);
            });
        }
        Ok(())
    })
}

/// Has a viewer take someone off its list of friends.
fn unlist(region: &mut Region, agent: AgentId, other_id: AgentId) {
    let agent_data = AgentData { agent_id: agent, session_id: SessionId::NIL };
    let ex_block = terminate_friendship::ExBlock { other_id };
    region.viewers.send(agent, &TerminateFriendship { agent_data, ex_block });
}

fn grant(region: &mut Region, agent: AgentId, request: GrantUserRights) -> Handled {
    spend_allowance(region, agent)?;
    let granted: Vec<_> = (request.rights.iter())
        .map(|it| (it.agent_related, FriendRights::from_bits_truncate(it.related_rights)))
        .collect();
    // The same message tells both sides.
    let change = move |agent_related, rights: FriendRights| ChangeUserRights {
        agent_data: change_user_rights::AgentData { agent_id: agent },
        rights: vec![change_user_rights::Rights { agent_related, related_rights: rights.bits() }],
    };
    let simulator = region.simulator.clone();
    region.with_services(
        agent,
        move |services| {
            let before = services.friends.of(agent)?;
            services.friends.grant(agent, &granted)?;
            for friend in before {
                let Some(&(id, rights)) = granted.iter().rfind(|it| it.0 == friend.id) else {
                    continue;
                };
                let sight_changed = (friend.given ^ rights).contains(FriendRights::SEE_ONLINE);
                simulator.with_person(id, move |region| {
                    region.viewers.send(id, &change(id, rights));
                    refresh_trust(region, id);
                    if sight_changed {
                        online::tell(
                            region,
                            id,
                            &[agent],
                            rights.contains(FriendRights::SEE_ONLINE),
                        );
                    }
                });
            }
            Ok(granted)
        },
        move |region, granted| {
            for (friend, rights) in granted {
                region.viewers.send(agent, &change(friend, rights));
            }
            Ok(())
        },
    )
}

/// There is no answer for a friend who is offline.
fn find(region: &mut Region, agent: AgentId, request: FindAgent) -> Handled {
    let (prey, simulator) = (request.agent_block.prey, region.simulator.clone());
    let is_god = region.scene.is_god(agent);
    region.with_services(
        agent,
        move |services| {
            let needed = FriendRights::SEE_ONLINE | FriendRights::FIND_ON_MAP;
            let friend = services.friends.between(agent, prey)?;
            if !is_god && !friend.is_some_and(|friend| friend.held.contains(needed)) {
                return Err(Refusal("They have not allowed you to find them on the map.".into()));
            }
            let Some(session) = simulator.sessions.root_of(prey) else { return Ok(None) };
            Ok(session.region.mailbox.ask(move |region| {
                let at = region.scene.presences.avatar(prey)?.position().as_dvec3();
                let (west, south) = region.local.info.handle.metres();
                let (global_x, global_y) = (f64::from(west) + at.x, f64::from(south) + at.y);
                Some(find_agent::LocationBlock { global_x, global_y })
            })?)
        },
        move |region, found| {
            if let Some(found) = found {
                let agent_block = find_agent::AgentBlock { hunter: agent, prey, space_ip: [0; 4] };
                region.viewers.send(agent, &FindAgent { agent_block, location_block: vec![found] });
            }
            Ok(())
        },
    )
}

/// Needs no right: it only marks one of the minimap's dots, which come with their ids anyway.
fn track(region: &mut Region, agent: AgentId, request: TrackAgent) -> Handled {
    if let Some(presence) = region.scene.presences.get_mut(agent) {
        presence.tracking = request.target_data.prey_id.non_nil();
    }
    Ok(())
}

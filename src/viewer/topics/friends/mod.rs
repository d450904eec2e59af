//! Friends: their rights, finding them, and parting from them.

mod news;
mod offers;
mod online;

pub use news::{call_for, take};
pub use offers::{offer, waiting_offers};
pub use online::{Leavers, ShownOnline, is_online, tell_if_online};
pub use online::{on_arrival, on_close, on_departure, on_frame, on_leaving};

use super::messaging::spend_allowance;
use crate::protocol::messages::*;
use crate::services::{FriendEvent, FriendNews, FriendRights, Refusal, RegionInfo};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Whereabouts};
use glam::Vec3;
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
    let here = region.local.clone();
    region.change_services(agent, move |services| {
        if services.friends.end(agent, friend)? {
            news::refresh_trust_everywhere(&simulator, agent);
            let news = FriendNews { from: agent, to: friend, event: FriendEvent::Terminated };
            news::send(&simulator, &here.info, news);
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

/// The same message tells both sides.
fn rights_notice(giver: AgentId, agent_related: AgentId, rights: FriendRights) -> ChangeUserRights {
    ChangeUserRights {
        agent_data: change_user_rights::AgentData { agent_id: giver },
        rights: vec![change_user_rights::Rights { agent_related, related_rights: rights.bits() }],
    }
}

fn grant(region: &mut Region, agent: AgentId, request: GrantUserRights) -> Handled {
    spend_allowance(region, agent)?;
    let granted: Vec<_> = (request.rights.iter())
        .map(|it| (it.agent_related, FriendRights::from_bits_truncate(it.related_rights)))
        .collect();
    let (simulator, here) = (region.simulator.clone(), region.local.clone());
    region.with_services(
        agent,
        move |services| {
            let before = services.friends.of(agent)?;
            services.friends.grant(agent, &granted)?;
            for friend in before {
                let Some(&(id, rights)) = granted.iter().rfind(|it| it.0 == friend.id) else {
                    continue;
                };
                let event = FriendEvent::Rights { before: friend.given, after: rights };
                news::send(&simulator, &here.info, FriendNews { from: agent, to: id, event });
            }
            Ok(granted)
        },
        move |region, granted| {
            for (friend, rights) in granted {
                region.viewers.send(agent, &rights_notice(agent, friend, rights));
            }
            Ok(())
        },
    )
}

/// There is no answer for a friend who is offline. Of one on another simulator the grid knows only
/// the region.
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
            Ok(match simulator.whereabouts(prey)? {
                Whereabouts::Local(there) => there.mailbox.ask(move |region| {
                    let at = region.scene.presences.avatar(prey)?.position();
                    Some(on_the_grid(&region.local.info, at))
                })?,
                Whereabouts::Remote(there) => {
                    Some(on_the_grid(&there, Vec3::splat(there.size.metres() as f32 / 2.0)))
                }
                Whereabouts::Between | Whereabouts::Offline => None,
            })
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

fn on_the_grid(region: &RegionInfo, at: Vec3) -> find_agent::LocationBlock {
    let ((west, south), at) = (region.handle.metres(), at.as_dvec3());
    let (global_x, global_y) = (f64::from(west) + at.x, f64::from(south) + at.y);
    find_agent::LocationBlock { global_x, global_y }
}

/// Needs no right: it only marks one of the minimap's dots, which come with their ids anyway.
fn track(region: &mut Region, agent: AgentId, request: TrackAgent) -> Handled {
    if let Some(presence) = region.scene.presences.get_mut(agent) {
        presence.tracking = request.target_data.prey_id.non_nil();
    }
    Ok(())
}

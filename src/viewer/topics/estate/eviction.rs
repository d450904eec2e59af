//! Getting someone who may not stay out of a region, once any trip that they are on has ended.

use crate::viewer::topics::travel;
use crate::viewer::{Farewell, Region};
use region_format::AgentId;

/// An avatar is sent home. An agent that only looks in is closed if the estate excludes them.
pub fn evict(region: &mut Region, agent: AgentId, reason: String) {
    if let Some(viewer) = region.viewers.get_mut(agent) {
        viewer.eviction.get_or_insert(reason);
        carry_out(region, agent);
    }
}

pub fn on_frame(region: &mut Region) {
    let evicted = region.viewers.iter().filter(|viewer| viewer.eviction.is_some());
    for agent in evicted.map(|viewer| viewer.session.agent).collect::<Vec<_>>() {
        carry_out(region, agent);
    }
}

fn carry_out(region: &mut Region, agent: AgentId) {
    let viewer = region.viewers.get_mut(agent).filter(|viewer| !viewer.journey.is_travelling());
    let Some((viewer, person)) = viewer.zip(region.scene.presences.get(agent)) else { return };
    if person.avatar().is_some() {
        // The order stands, for the child agent that they may leave behind.
        if let Some(reason) = viewer.eviction.clone() {
            travel::send_home(region, agent, reason);
        }
    } else if let Some(reason) = viewer.eviction.take()
        && region.scene.check_estate_access(agent, &person.standing).is_err()
    {
        region.remove_viewer(agent, Farewell::Kick(reason), || ());
    }
}

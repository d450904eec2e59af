//! Avatars that walk, fly or ride over a border.

use super::trips::{self, Itinerary};
use super::{Going, Journey};
use crate::services::{Agreed, RegionInfo, TeleportFlags};
use crate::transfer::{Kind, inside, offset_between};
use crate::viewer::Region;
use glam::Vec3;
use region_format::AgentId;

/// A border that was closed may be open this much further along, where another parcel lies.
const RETRY_METRES: f32 = 16.0;

pub fn on_frame(region: &mut Region) {
    let Region { scene, travel, local, simulator, .. } = &*region;
    if !simulator.settings.travel.allow_avatar_crossing
        || travel.neighbours.known().is_none_or(<[_]>::is_empty)
    {
        return;
    }
    let bound_for = |(agent, beyond, velocity)| {
        let to = travel.neighbours.at(local.info.handle, beyond)?;
        Some((agent, to.clone(), beyond, velocity))
    };
    let leaving: Vec<_> = scene.heading_out().filter_map(bound_for).collect();
    for (agent, to, beyond, velocity) in leaving {
        let now = region.now;
        let Some(Journey { stay: Some(stay), going: Going::Nowhere, .. }) = region.journey(agent)
        else {
            continue;
        };
        stay.closed_borders.expire(now);
        let is_closed =
            stay.closed_borders.contains(to.id) && stay.tried_at.distance(beyond) < RETRY_METRES;
        if stay.is_dressed && !is_closed {
            stay.tried_at = beyond;
            set_off(region, agent, to, (beyond, velocity), None);
        }
    }
}

/// Sends a rider after a seat that has crossed. `agreed` is the destination's answer to the query
/// that came before the seat was sent. Says whether they set off.
pub fn cross_seated(region: &mut Region, agent: AgentId, to: &RegionInfo, agreed: Agreed) -> bool {
    let is_free = region.journey(agent).is_some_and(|journey| !journey.is_travelling());
    let Some(avatar) = region.scene.presences.avatar(agent).filter(|_| is_free) else {
        return false;
    };
    let motion = (avatar.position(), avatar.velocity());
    set_off(region, agent, to.clone(), motion, Some(agreed));
    true
}

fn set_off(
    region: &mut Region,
    agent: AgentId,
    to: RegionInfo,
    (position, velocity): (Vec3, Vec3),
    agreed: Option<Agreed>,
) {
    let Some(avatar) = region.scene.presences.avatar(agent) else { return };
    let there = position + offset_between(region.local.info.handle, to.handle);
    let itinerary = Itinerary {
        kind: Kind::Crossing,
        position: inside(to.size, there),
        look_at: avatar.look_at(),
        velocity,
        flags: TeleportFlags::empty(),
        or_else: None,
        to,
    };
    trips::begin(region, agent, itinerary, agreed);
}

//! The dots on the minimap.

use super::encoded_avatars::Glance;
use crate::protocol::messages::{CoarseLocationUpdate, coarse_location_update as blocks};
use crate::scene::{Presence, Scene};

/// As many as fit in a datagram. In a larger crowd, a viewer gets the nearest.
const MAX_DOTS: usize = 60;
const METRES_PER_HEIGHT_STEP: f32 = 4.0;

pub fn locations(scene: &Scene, glances: &[Glance], viewer: &Presence) -> CoarseLocationUpdate {
    let (here, room) = (viewer.position(), viewer.confined_to());
    let own = scene.presences.slot_of(viewer.agent);
    let shown = glances.iter().enumerate().filter(|(_, glance)| {
        glance.local_id.is_some() && room.is_none_or(|room| room == glance.room)
    });
    // One number each sorts fastest: the distance, and then the slot.
    let rank = |(slot, glance): (usize, &Glance)| {
        let distance = glance.position.distance_squared(here) as u64 + u64::from(Some(slot) != own);
        distance.min(u32::MAX.into()) << 32 | slot as u64
    };
    let mut nearest = Vec::with_capacity(glances.len());
    nearest.extend(shown.map(rank));
    if nearest.len() > MAX_DOTS {
        nearest.select_nth_unstable(MAX_DOTS);
        nearest.truncate(MAX_DOTS);
    }
    let dot = |rank: u64| {
        let slot = rank as u32 as usize;
        Some((glances[slot].position, scene.presences.by_slot()[slot].as_ref()?.agent))
    };
    let dots: Vec<_> = nearest.into_iter().filter_map(dot).collect();
    let index_of = |wanted| {
        dots.iter().position(|&(.., agent)| Some(agent) == wanted).map_or(-1, |index| index as i16)
    };
    let scale = 256.0 / scene.size().metres() as f32;
    let location = |&(at, _): &(glam::Vec3, _)| blocks::Location {
        x: (at.x * scale) as u8,
        y: (at.y * scale) as u8,
        z: (at.z / METRES_PER_HEIGHT_STEP) as u8,
    };
    CoarseLocationUpdate {
        location: dots.iter().map(location).collect(),
        index: blocks::Index { you: index_of(Some(viewer.agent)), prey: index_of(viewer.tracking) },
        agent_data: dots.iter().map(|&(.., agent_id)| blocks::AgentData { agent_id }).collect(),
    }
}

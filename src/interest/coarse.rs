//! The dots on the minimap.

use crate::protocol::messages::{CoarseLocationUpdate, coarse_location_update as blocks};
use crate::scene::{Presence, Scene};

/// As many as fit in a datagram. In a larger crowd, a viewer gets the nearest.
const MAX_DOTS: usize = 60;
const METRES_PER_HEIGHT_STEP: f32 = 4.0;

pub fn locations(scene: &Scene, viewer: &Presence) -> CoarseLocationUpdate {
    let (here, room) = (viewer.position(), viewer.confined_to());
    let mut dots: Vec<_> = scene
        .presences
        .roots()
        .filter(|(_, avatar)| room.is_none_or(|room| room == avatar.room))
        .map(|(presence, avatar)| (avatar.position(), presence.agent))
        .map(|(at, agent)| ((at.distance_squared(here) as u32, agent != viewer.agent), at, agent))
        .collect();
    if dots.len() > MAX_DOTS {
        dots.select_nth_unstable_by_key(MAX_DOTS, |&(nearness, ..)| nearness);
        dots.truncate(MAX_DOTS);
    }
    let index_of = |wanted| {
        dots.iter().position(|&(.., agent)| Some(agent) == wanted).map_or(-1, |index| index as i16)
    };
    let scale = 256.0 / scene.size().metres() as f32;
    let location = |&(_, at, _): &(_, glam::Vec3, _)| blocks::Location {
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

//! What scripts learn of people, and do to them.

mod facts;
mod health;
mod money;
mod names;
mod teleports;
mod wearing;

use super::Library;
use crate::viewer::Region;
use region_format::AgentId;

pub(super) fn register(library: &mut Library) {
    facts::register(library);
    health::register(library);
    money::register(library);
    names::register(library);
    teleports::register(library);
    wearing::register(library);
}

fn is_npc(region: &Region, agent: AgentId) -> bool {
    region.scene.presences.avatar(agent).is_some() && region.viewers.get(agent).is_none()
}

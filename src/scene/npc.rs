//! Avatars that scripts make and direct. Each is a root presence with no viewer and no account.

use super::{Presence, Scene};
use region_format::{AgentId, AssetId};

#[derive(Default)]
pub struct Npc {
    /// With none, anybody's scripts may direct it.
    pub owner: Option<AgentId>,
    /// Sensors find it as they find people.
    pub passes_for_person: bool,
    /// For its profile.
    pub about: String,
    pub image: AssetId,
    /// In seconds since 1970.
    pub born: u32,
}

impl Presence {
    pub fn is_npc(&self) -> bool {
        self.npc.is_some()
    }
}

impl Scene {
    pub fn npc(&self, agent: AgentId) -> Option<&Npc> {
        self.presences.get(agent)?.npc.as_deref()
    }
}

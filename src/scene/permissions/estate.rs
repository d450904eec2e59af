//! Who is a god, who runs the estate, and whom it lets in.

use crate::scene::{GOD_LEVEL, Scene, Standing};
use region_format::AgentId;

/// What OpenSimulator gives an estate's owner in their own regions.
const OWNER_LEVEL: u8 = 220;

impl Scene {
    /// The god level that is theirs here for the asking, or zero.
    pub fn god_rights(&self, agent: AgentId, standing: &Standing) -> u8 {
        let account = standing.account_level.clamp(0, u8::MAX.into()) as u8;
        let owner = if self.estate.owner == Some(agent) { OWNER_LEVEL } else { 0 };
        Some(account.max(owner)).filter(|level| *level >= GOD_LEVEL).unwrap_or(0)
    }

    /// They are here with their powers switched on.
    pub fn is_god(&self, agent: AgentId) -> bool {
        self.presences.get(agent).is_some_and(|presence| presence.standing.god_level >= GOD_LEVEL)
    }

    /// The owner, a manager or a god.
    pub fn manages_estate(&self, agent: AgentId) -> bool {
        self.estate.is_run_by(agent) || self.is_god(agent)
    }

    /// As [`manages_estate`](Self::manages_estate), for one who may not be here yet and so cannot
    /// have asked for their powers. No door is closed to them.
    pub fn goes_anywhere(&self, agent: AgentId, standing: &Standing) -> bool {
        self.estate.is_run_by(agent) || self.god_rights(agent, standing) > 0
    }
}

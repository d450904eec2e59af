//! What the regions of one estate have in common. The estate service stores it, not a snapshot.

use crate::{AgentId, AssetId, GroupId};
use std::collections::BTreeSet;

bitflags::bitflags! {
    /// Each has the value of its bit among a region's flags on the wire.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct EstateFlags: u32 {
        /// Parcels may have access and ban lists of their own.
        const PARCELS_LIMIT_ACCESS = 1 << 5;
        /// Parcels may have an environment of their own.
        const PARCELS_SET_ENVIRONMENT = 1 << 9;
        /// Those who are on no list may come.
        const PUBLIC = 1 << 15;
        /// Arrivals need not go by the telehub.
        const DIRECT_TELEPORT = 1 << 20;
    }
}

impl Default for EstateFlags {
    fn default() -> Self {
        Self::PARCELS_LIMIT_ACCESS | Self::PUBLIC | Self::DIRECT_TELEPORT
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Estate {
    pub id: u32,
    /// Rises with each stored change, so that a region can tell news from old news.
    pub revision: u32,
    pub name: String,
    /// `None` until the first account is made.
    pub owner: Option<AgentId>,
    pub flags: EstateFlags,
    pub managers: BTreeSet<AgentId>,
    pub banned: BTreeSet<AgentId>,
    pub allowed: BTreeSet<AgentId>,
    pub allowed_groups: BTreeSet<GroupId>,
    /// A notecard, or nil.
    pub covenant: AssetId,
    /// Seconds since 1970 began.
    pub covenant_changed: u32,
}

impl Estate {
    pub fn is_run_by(&self, agent: AgentId) -> bool {
        self.owner == Some(agent) || self.managers.contains(&agent)
    }
}

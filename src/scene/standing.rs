//! A person's rank and groups, which permissions go by.

pub use region_format::GroupPowers;
use region_format::{AgentId, GroupId};

/// Account and god levels from this one up are a god's.
pub const GOD_LEVEL: u8 = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    pub account_level: i32,
    /// Zero until they ask for their powers and are granted them.
    pub god_level: u8,
    pub groups: Vec<GroupMembership>,
    pub active_group: Option<GroupId>,
    /// The friends who let them modify their objects.
    pub trusted_by: Vec<AgentId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupMembership {
    pub id: GroupId,
    pub powers: GroupPowers,
}

impl Standing {
    /// `None` unless they are a member.
    pub fn powers_in(&self, group: GroupId) -> Option<GroupPowers> {
        self.groups.iter().find(|joined| joined.id == group).map(|joined| joined.powers)
    }

    pub fn is_in(&self, group: GroupId) -> bool {
        self.powers_in(group).is_some()
    }
}

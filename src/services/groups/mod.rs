//! Groups: who is in them, in which roles, and with what powers.

mod rules;
#[cfg(test)]
mod tests;

use super::ServiceResult;
use region_format::{AgentId, AssetId, GroupId, GroupPowers};
use std::collections::{BTreeMap, BTreeSet};
use uuid::Uuid;

/// Groups that one person may be in.
pub const MAX_GROUPS: usize = 60;
pub const MAX_GROUP_MEMBERS: usize = 5_000;
/// Invitations that may wait for one person. Past it the oldest lapses.
pub const MAX_INVITATIONS: u32 = 100;

/// Unique within its group only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoleId(pub Uuid);

impl RoleId {
    /// Every member has this role, and no list of a member's roles names it.
    pub const EVERYONE: Self = Self(Uuid::nil());
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub id: GroupId,
    pub name: String,
    pub founder: AgentId,
    pub profile: GroupProfile,
    pub owner_role: RoleId,
    pub roles: BTreeMap<RoleId, GroupRole>,
    pub members: BTreeMap<AgentId, GroupMember>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GroupProfile {
    pub charter: String,
    pub insignia: AssetId,
    pub shown_in_search: bool,
    pub published: bool,
    pub mature: bool,
    /// Anyone may join without an invitation.
    pub open: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GroupRole {
    pub wording: RoleWording,
    pub powers: GroupPowers,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoleWording {
    pub name: String,
    pub title: String,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupMember {
    pub roles: BTreeSet<RoleId>,
    /// The role whose title they wear.
    pub title: RoleId,
    pub preferences: MemberPreferences,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MemberPreferences {
    pub accepts_notices: bool,
    pub listed_in_profile: bool,
}

/// One of a person's groups, as it concerns them.
#[derive(Clone, Debug, PartialEq)]
pub struct Membership {
    pub group: GroupId,
    pub name: String,
    pub insignia: AssetId,
    pub title: String,
    pub powers: GroupPowers,
    pub preferences: MemberPreferences,
    pub active: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoundGroup {
    pub id: GroupId,
    pub name: String,
    pub members: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GroupChange {
    Join,
    Leave,
    WearTitle(RoleId),
    Prefer(MemberPreferences),
    Profile(GroupProfile),
    Eject(AgentId),
    CreateRole(RoleId, GroupRole),
    Reword(RoleId, RoleWording),
    Empower(RoleId, GroupPowers),
    DeleteRole(RoleId),
    Assign(AgentId, RoleId),
    Unassign(AgentId, RoleId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Invitation {
    pub id: Uuid,
    pub invitee: AgentId,
    pub role: RoleId,
}

/// Whatever names who is acting is refused unless their powers allow it. A group that a person
/// founds or joins becomes their active one.
pub trait Groups: Send + Sync {
    fn create(&self, founder: AgentId, name: &str, profile: GroupProfile)
    -> ServiceResult<GroupId>;

    fn get(&self, group: GroupId) -> ServiceResult<Option<Group>>;

    fn name(&self, group: GroupId) -> ServiceResult<Option<String>>;

    /// A page, in order of name, of the groups that show in search and whose name holds `text`.
    fn find(
        &self,
        text: &str,
        mature: bool,
        skip: u32,
        limit: u32,
    ) -> ServiceResult<Vec<FoundGroup>>;

    fn memberships(&self, agent: AgentId) -> ServiceResult<Vec<Membership>>;

    fn activate(&self, agent: AgentId, group: Option<GroupId>) -> ServiceResult<()>;

    /// Makes all the changes or none, and names those whose [`Membership`] is now different.
    fn change(
        &self,
        actor: AgentId,
        group: GroupId,
        changes: Vec<GroupChange>,
    ) -> ServiceResult<Vec<AgentId>>;

    /// Those who are members already are left out.
    fn invite(
        &self,
        actor: AgentId,
        group: GroupId,
        invitees: &[(AgentId, RoleId)],
    ) -> ServiceResult<Vec<Invitation>>;

    /// An invitation holds only while its sender could still send it.
    fn accept(&self, invitee: AgentId, invitation: Uuid) -> ServiceResult<()>;

    fn decline(&self, invitee: AgentId, invitation: Uuid) -> ServiceResult<()>;
}

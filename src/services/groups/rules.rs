//! What a new group is like, and who may change what in one.

use super::*;
use crate::services::ServiceError;
use region_format::GroupPowers as Powers;
use std::ops::RangeInclusive;

// As much as a viewer lets people type, but in characters, of which it may count several bytes.
const NAME_CHARACTERS: RangeInclusive<usize> = 4..=35;
const CHARTER_CHARACTERS: usize = 511;
const ROLE_NAME_CHARACTERS: usize = 20;
/// The length of a text in a message.
const ROLE_DESCRIPTION_BYTES: usize = 254;
/// As many as a viewer allows, with Everyone and Owners.
const MAX_ROLES: usize = 10;

const MEMBER_POWERS: Powers = Powers::LAND_ALLOW_SET_HOME
    .union(Powers::ACCOUNTING_ACCOUNTABLE)
    .union(Powers::SESSION_JOIN)
    .union(Powers::SESSION_VOICE)
    .union(Powers::NOTICES_RECEIVE)
    .union(Powers::PROPOSAL_START)
    .union(Powers::PROPOSAL_VOTE);
/// Officers begin with all the rest, as in OpenSimulator.
const OWNERS_ONLY: Powers = Powers::ROLE_CREATE
    .union(Powers::ROLE_DELETE)
    .union(Powers::ROLE_ASSIGN_MEMBER)
    .union(Powers::ROLE_REMOVE_MEMBER)
    .union(Powers::ROLE_CHANGE_ACTIONS)
    .union(Powers::LAND_ALLOW_EDIT_LAND)
    .union(Powers::LAND_ALLOW_HOLD_EVENT)
    .union(Powers::EXPERIENCE_ADMIN)
    .union(Powers::EXPERIENCE_CREATOR)
    .union(Powers::GROUP_BAN_ACCESS);

fn refusal(reason: impl ToString) -> ServiceError {
    ServiceError::Refused(reason.to_string())
}

fn require(holds: bool, reason: impl ToString) -> ServiceResult<()> {
    if holds { Ok(()) } else { Err(refusal(reason)) }
}

/// The one who is acting, as they were before the first of their changes.
struct Actor {
    id: AgentId,
    powers: Powers,
    roles: BTreeSet<RoleId>,
}

impl Actor {
    fn needs(&self, power: Powers, deed: &str) -> ServiceResult<()> {
        let reason = format_args!("Your roles in this group do not let you {deed}.");
        require(self.powers.contains(power), reason)
    }

    /// Not even to another, who could hand them back.
    fn gives(&self, powers: Powers) -> ServiceResult<()> {
        require(self.powers.contains(powers), "You cannot give out powers that you do not have.")
    }
}

impl GroupMember {
    fn new(role: RoleId) -> Self {
        Self {
            roles: [role].into_iter().filter(|role| *role != RoleId::EVERYONE).collect(),
            title: role,
            preferences: MemberPreferences { accepts_notices: true, listed_in_profile: true },
        }
    }

    pub fn has(&self, role: RoleId) -> bool {
        role == RoleId::EVERYONE || self.roles.contains(&role)
    }

    fn lose(&mut self, role: RoleId) {
        self.roles.remove(&role);
        if self.title == role {
            self.title = RoleId::EVERYONE;
        }
    }
}

impl GroupProfile {
    fn check(&self) -> ServiceResult<()> {
        let reason = format_args!("A charter may have up to {CHARTER_CHARACTERS} characters.");
        require(self.charter.chars().count() <= CHARTER_CHARACTERS, reason)
    }
}

impl RoleWording {
    fn check(&self) -> ServiceResult<()> {
        require(!self.name.trim().is_empty(), "A role needs a name.")?;
        // A title is one line among those that name an avatar.
        let fits = |text: &str| {
            text.chars().count() <= ROLE_NAME_CHARACTERS && !text.contains(char::is_control)
        };
        require(
            fits(&self.name) && fits(&self.title),
            format_args!(
                "A role's name and title are each one line of up to {ROLE_NAME_CHARACTERS} characters."
            ),
        )?;
        require(
            self.description.len() <= ROLE_DESCRIPTION_BYTES,
            format_args!("A role's description may have up to {ROLE_DESCRIPTION_BYTES} bytes."),
        )
    }
}

impl Group {
    /// A group with the three usual roles, and its founder as its owner.
    pub fn found(founder: AgentId, name: &str, profile: GroupProfile) -> ServiceResult<Self> {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let (least, most) = NAME_CHARACTERS.into_inner();
        require(
            NAME_CHARACTERS.contains(&name.chars().count()) && !name.contains(char::is_control),
            format_args!("A group's name must have {least} to {most} printable characters."),
        )?;
        profile.check()?;
        let role = |name: &str, title: &str, description: &str, powers| {
            let (name, title, description) = (name.into(), title.into(), description.into());
            GroupRole { wording: RoleWording { name, title, description }, powers }
        };
        let (officers, owners) = (RoleId(Uuid::new_v4()), RoleId(Uuid::new_v4()));
        let roles = [
            (RoleId::EVERYONE, role("Everyone", "Member", "All who belong.", MEMBER_POWERS)),
            (officers, role("Officers", "Officer", "Those who run the group.", !OWNERS_ONLY)),
            (owners, role("Owners", "Owner", "Those who may do everything.", Powers::all())),
        ];
        Ok(Self {
            id: GroupId::random(),
            name,
            founder,
            profile,
            owner_role: owners,
            roles: roles.into(),
            members: [(founder, GroupMember::new(owners))].into(),
        })
    }

    pub fn powers_of(&self, member: &GroupMember) -> Powers {
        let held = self.roles.iter().filter(|(id, _)| member.has(**id));
        held.map(|(_, role)| role.powers).collect()
    }

    pub fn title_of(&self, member: &GroupMember) -> &str {
        self.roles.get(&member.title).map_or("", |role| &role.wording.title)
    }

    /// Members see all; others, those whose roles reveal them.
    pub fn members_seen_by(&self, agent: AgentId) -> impl Iterator<Item = (AgentId, &GroupMember)> {
        let sees_all = self.members.contains_key(&agent);
        self.members.iter().map(|(id, member)| (*id, member)).filter(move |(_, member)| {
            sees_all || self.powers_of(member).contains(Powers::MEMBER_VISIBLE_IN_DIR)
        })
    }

    /// Those whose [`Membership`] is not what it was in `before`.
    pub fn affected_since(&self, before: &Self) -> Vec<AgentId> {
        fn concern(group: &Group, agent: AgentId) -> Option<impl PartialEq> {
            let member = group.members.get(&agent)?;
            let (powers, title) = (group.powers_of(member), group.title_of(member));
            Some((powers, title, member.preferences, group.profile.insignia))
        }
        let all: BTreeSet<_> = self.members.keys().chain(before.members.keys()).copied().collect();
        all.into_iter().filter(|&agent| concern(self, agent) != concern(before, agent)).collect()
    }

    /// The group as it is after the changes.
    pub fn changed(mut self, actor: AgentId, changes: Vec<GroupChange>) -> ServiceResult<Self> {
        let actor = self.actor(actor);
        changes.into_iter().try_for_each(|change| self.apply(&actor, change))?;
        require(
            self.members.values().any(|member| member.has(self.owner_role)),
            "A group cannot lose its last owner. Make another member an owner first.",
        )?;
        Ok(self)
    }

    pub fn check_invitation(&self, inviter: AgentId, role: RoleId) -> ServiceResult<()> {
        let inviter = self.actor(inviter);
        inviter.needs(Powers::MEMBER_INVITE, "invite people")?;
        if role == RoleId::EVERYONE { Ok(()) } else { self.check_assignment(&inviter, role) }
    }

    /// Adds a member who has the right to join.
    pub fn admit(&mut self, agent: AgentId, role: RoleId) -> ServiceResult<()> {
        require(!self.members.contains_key(&agent), "You are in this group already.")?;
        let reason = format_args!("This group is full, with {MAX_GROUP_MEMBERS} members.");
        require(self.members.len() < MAX_GROUP_MEMBERS, reason)?;
        self.members.insert(agent, GroupMember::new(role));
        Ok(())
    }

    fn actor(&self, id: AgentId) -> Actor {
        let member = self.members.get(&id);
        let held = member.map(|member| (self.powers_of(member), member.roles.clone()));
        let (powers, roles) = held.unwrap_or_default();
        Actor { id, powers, roles }
    }

    fn apply(&mut self, actor: &Actor, change: GroupChange) -> ServiceResult<()> {
        let owners = self.owner_role;
        if change != GroupChange::Join {
            require(self.members.contains_key(&actor.id), "You are not in this group.")?;
        }
        match change {
            GroupChange::Join => {
                require(self.profile.open, "This group can be joined by invitation only.")?;
                self.admit(actor.id, RoleId::EVERYONE)?;
            }
            GroupChange::Leave => _ = self.members.remove(&actor.id),
            GroupChange::WearTitle(role) => {
                let member = self.member(actor.id)?;
                require(member.has(role), "You can wear only the title of one of your roles.")?;
                member.title = role;
            }
            GroupChange::Prefer(preferences) => self.member(actor.id)?.preferences = preferences,
            GroupChange::Profile(profile) => {
                profile.check()?;
                if profile.open != self.profile.open {
                    actor.needs(Powers::MEMBER_OPTIONS, "change who may join")?;
                }
                self.profile.open = profile.open;
                if profile != self.profile {
                    actor.needs(Powers::GROUP_CHANGE_IDENTITY, "change its profile")?;
                }
                self.profile = profile;
            }
            GroupChange::Eject(agent) => {
                actor.needs(Powers::MEMBER_EJECT, "eject members")?;
                let member = self.member(agent)?;
                require(!member.has(owners), "An owner cannot be ejected.")?;
                if !member.roles.is_empty() {
                    actor.needs(Powers::ROLE_REMOVE_MEMBER, "eject a member who has a role")?;
                }
                self.members.remove(&agent);
            }
            GroupChange::CreateRole(id, role) => {
                actor.needs(Powers::ROLE_CREATE, "create roles")?;
                actor.gives(role.powers)?;
                role.wording.check()?;
                require(!self.roles.contains_key(&id), "That role exists already.")?;
                let reason = format_args!("A group may have up to {MAX_ROLES} roles.");
                require(self.roles.len() < MAX_ROLES, reason)?;
                self.roles.insert(id, role);
            }
            GroupChange::Reword(id, wording) => {
                let role = self.role(id)?;
                if role.wording != wording {
                    actor.needs(Powers::ROLE_PROPERTIES, "change roles' names and titles")?;
                    wording.check()?;
                    role.wording = wording;
                }
            }
            GroupChange::Empower(id, powers) => {
                let role = self.role(id)?;
                if role.powers != powers {
                    actor.needs(Powers::ROLE_CHANGE_ACTIONS, "change roles' powers")?;
                    require(id != owners, "Owners always have every power.")?;
                    actor.gives(powers - role.powers)?;
                    role.powers = powers;
                }
            }
            GroupChange::DeleteRole(id) => {
                actor.needs(Powers::ROLE_DELETE, "delete roles")?;
                let reason = "The roles Everyone and Owners cannot be deleted.";
                require(id != RoleId::EVERYONE && id != owners, reason)?;
                self.roles.remove(&id);
                self.members.values_mut().for_each(|member| member.lose(id));
            }
            GroupChange::Assign(agent, role) => {
                if !self.member(agent)?.has(role) {
                    self.check_assignment(actor, role)?;
                    self.member(agent)?.roles.insert(role);
                }
            }
            GroupChange::Unassign(agent, role) => {
                actor.needs(Powers::ROLE_REMOVE_MEMBER, "take members out of roles")?;
                require(role != RoleId::EVERYONE, "Every member has the role Everyone.")?;
                let reason = "Only they themselves can give up an owner's role.";
                require(role != owners || agent == actor.id, reason)?;
                self.member(agent)?.lose(role);
            }
        }
        Ok(())
    }

    fn check_assignment(&self, actor: &Actor, id: RoleId) -> ServiceResult<()> {
        let (role, shares_it) =
            (self.roles.get(&id).ok_or_else(no_role)?, actor.roles.contains(&id));
        require(id != self.owner_role || shares_it, "Only an owner can make another owner.")?;
        if !(shares_it && actor.powers.contains(Powers::ROLE_ASSIGN_MEMBER_LIMITED)) {
            actor.needs(Powers::ROLE_ASSIGN_MEMBER, "give members that role")?;
        }
        actor.gives(role.powers)
    }

    fn member(&mut self, agent: AgentId) -> ServiceResult<&mut GroupMember> {
        self.members.get_mut(&agent).ok_or_else(|| refusal("That person is not in this group."))
    }

    fn role(&mut self, id: RoleId) -> ServiceResult<&mut GroupRole> {
        self.roles.get_mut(&id).ok_or_else(no_role)
    }
}

fn no_role() -> ServiceError {
    refusal("This group has no such role.")
}

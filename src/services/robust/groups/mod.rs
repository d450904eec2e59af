//! Groups on the grid, through the ROBUST connector of Groups V2.
//!
//! That service checks little, so our own rules judge each change before it is sent.

mod edit;

use super::endpoint::{Endpoint, Repeat};
use super::memo::Memo;
use super::record::{Form, Record};
use super::refuse;
use crate::protocol::xml::Element;
use crate::services::*;
use region_format::{AgentId, GroupId, GroupPowers};
use uuid::Uuid;

/// How many calls for one person's roles go out at once.
const PARALLEL_CALLS: usize = 8;
const NO_SERVICE: &str = "This grid has no groups service.";

pub struct Remote {
    endpoint: Endpoint,
    memberships: Memo<AgentId, Vec<Membership>>,
    /// Of all a member's roles. A membership gives only those of the role whose title is worn.
    powers: Memo<(AgentId, GroupId), GroupPowers>,
    names: Memo<GroupId, String>,
}

fn request(method: &'static str, actor: AgentId, group: GroupId) -> Form {
    Form::new(method).with("RequestingAgentID", actor).with("GroupID", group)
}

impl Remote {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, memberships: Memo::new(15), powers: Memo::new(60), names: Memo::new(600) }
    }

    /// A grid without the service has no groups.
    fn ask(&self, form: Form) -> ServiceResult<Element> {
        let reply = self.endpoint.call_if_offered(&form, Repeat::Harmless)?.unwrap_or_default();
        // This is what it says of a fault in its database too.
        if reply.text("REASON") == "Unknown method" {
            return Err(self.endpoint.fault(format_args!("failed at {}", form.method)));
        }
        Ok(reply)
    }

    fn order(&self, form: Form, repeat: Repeat) -> ServiceResult<Element> {
        let Some(reply) = self.endpoint.call_if_offered(&form, repeat)? else {
            return refuse(NO_SERVICE);
        };
        if reply.is_success() || reply.record("RESULT").is_some() {
            return Ok(reply);
        }
        refuse(
            format!("The grid's groups service refused that. {}", reply.text("REASON")).trim_end(),
        )
    }

    fn fetch_memberships(&self, agent: AgentId) -> ServiceResult<Vec<Membership>> {
        let form = || request("GETMEMBERSHIP", agent, GroupId::NIL).with("AgentID", agent);
        let reply = self.ask(form().with("ALL", true))?;
        let mut all: Vec<_> = reply.list("RESULT").map(membership).collect();
        if all.is_empty() {
            return Ok(all);
        }
        // In the list, each says that it is the active one.
        let active = self.ask(form())?.record("RESULT").map(|it| it.id::<GroupId>("GroupID"));
        let complete = |part: &mut [Membership]| {
            part.iter_mut().try_for_each(|it| {
                it.active = Some(it.group) == active;
                self.powers_in(agent, it.group).map(|powers| it.powers = powers)
            })
        };
        let share = all.len().div_ceil(PARALLEL_CALLS);
        std::thread::scope(|scope| {
            let calls: Vec<_> =
                all.chunks_mut(share).map(|it| scope.spawn(|| complete(it))).collect();
            let stopped = |_| Err(ServiceError::Failed("a look-up of roles stopped".into()));
            calls.into_iter().try_for_each(|call| call.join().unwrap_or_else(stopped))
        })?;
        Ok(all)
    }

    fn powers_in(&self, agent: AgentId, group: GroupId) -> ServiceResult<GroupPowers> {
        self.powers.get((agent, group), || {
            let roles = self.ask(request("GETAGENTROLES", agent, group).with("AgentID", agent))?;
            Ok(roles.list("RESULT").map(|it| role(it).1.powers).collect())
        })
    }

    /// With its fee for joining.
    fn load(&self, id: GroupId) -> ServiceResult<Option<(Group, i32)>> {
        let reply = self.ask(request("GETGROUP", AgentId::NIL, id))?;
        let Some(record) = reply.record("RESULT") else { return Ok(None) };
        let roles = self.ask(request("GETGROUPROLES", AgentId::NIL, id))?;
        let mut group = Group {
            id,
            name: record.text("GroupName").into(),
            founder: record.id("FounderID"),
            profile: profile(record),
            owner_role: RoleId(record.id("OwnerRoleID")),
            roles: roles.list("RESULT").map(role).collect(),
            members: Default::default(),
        };
        let members = self.ask(request("GETGROUPMEMBERS", AgentId::NIL, id))?;
        // Only a member is told of the roles that are hidden.
        let insider = members.list("RESULT").find(|it| !it.text("AgentID").contains(';'));
        let insider = insider.map_or(AgentId::NIL, |it| it.id("AgentID"));
        for it in members.list("RESULT") {
            let (roles, title) = Default::default();
            let member = GroupMember { roles, title, preferences: preferences(it) };
            group.members.insert(it.id("AgentID"), member);
        }
        for it in self.ask(request("GETROLEMEMBERS", insider, id))?.list("RESULT") {
            let role = Some(RoleId(it.id("RoleID"))).filter(|it| *it != RoleId::EVERYONE);
            if let Some(member) = group.members.get_mut(&it.id("MemberID")) {
                member.roles.extend(role.filter(|role| group.roles.contains_key(role)));
            }
        }
        // It gives the title that each wears, and not its role.
        for it in members.list("RESULT") {
            if let Some(member) = group.members.get_mut(&it.id("AgentID")) {
                let is_worn = |role: &&RoleId| group.roles[role].wording.title == it.text("Title");
                member.title = member.roles.iter().find(is_worn).copied().unwrap_or_default();
            }
        }
        Ok(Some((group, record.number("MembershipFee"))))
    }

    fn existing(&self, id: GroupId) -> ServiceResult<(Group, i32)> {
        self.load(id)?.map_or_else(|| refuse("There is no such group."), Ok)
    }

    fn invitation(&self, invitee: AgentId, id: Uuid) -> ServiceResult<Option<(GroupId, RoleId)>> {
        let reply = self.ask(invitation_form("GET", invitee, GroupId::NIL, id))?;
        let record = reply.record("RESULT").filter(|it| it.id::<AgentId>("AgentID") == invitee);
        Ok(record.map(|it| (it.id("GroupID"), RoleId(it.id("RoleID")))))
    }

    fn check_room(&self, agent: AgentId) -> ServiceResult<()> {
        if self.memberships(agent)?.len() >= MAX_GROUPS {
            return refuse(format!("You are in {MAX_GROUPS} groups, which is the limit."));
        }
        Ok(())
    }
}

impl Groups for Remote {
    fn create(
        &self,
        founder: AgentId,
        name: &str,
        profile: GroupProfile,
    ) -> ServiceResult<GroupId> {
        let group = Group::found(founder, name, profile)?;
        self.check_room(founder)?;
        let reply = self.order(edit::group_form("ADD", founder, &group, 0), Repeat::Never);
        self.memberships.forget(&founder);
        Ok(reply?.record("RESULT").map_or(GroupId::NIL, |it| it.id("GroupID")))
    }

    fn get(&self, group: GroupId) -> ServiceResult<Option<Group>> {
        Ok(self.load(group)?.map(|(group, _)| group))
    }

    fn name(&self, group: GroupId) -> ServiceResult<Option<String>> {
        self.names.find(group, || {
            let reply = self.ask(request("GETGROUP", AgentId::NIL, group))?;
            Ok(reply.record("RESULT").map(|it| it.text("GroupName").into()))
        })
    }

    fn find(
        &self,
        text: &str,
        mature: bool,
        skip: u32,
        limit: u32,
    ) -> ServiceResult<Vec<FoundGroup>> {
        let form = request("FINDGROUPS", AgentId::NIL, GroupId::NIL).with("Query", text.trim());
        let reply = self.ask(form)?;
        let found = reply.list("RESULT").map(|it| FoundGroup {
            id: it.id("GroupID"),
            name: it.text("Name").into(),
            members: it.number("NMembers"),
        });
        let mut found: Vec<_> = found.collect();
        found.sort_by_cached_key(|group| group.name.to_lowercase());
        // The rating takes a call for each, so a page may come out short.
        let mut page = Vec::new();
        for group in found.into_iter().skip(skip as usize).take(limit as usize) {
            let is_mature = |it: Element| it.record("RESULT").is_some_and(|it| profile(it).mature);
            if mature || !is_mature(self.ask(request("GETGROUP", AgentId::NIL, group.id))?) {
                page.push(group);
            }
        }
        Ok(page)
    }

    fn memberships(&self, agent: AgentId) -> ServiceResult<Vec<Membership>> {
        self.memberships.get(agent, || self.fetch_memberships(agent))
    }

    fn activate(&self, agent: AgentId, group: Option<GroupId>) -> ServiceResult<()> {
        let joined = self.fetch_memberships(agent)?;
        if group.is_some_and(|group| joined.iter().all(|joined| joined.group != group)) {
            return refuse("You are not in that group.");
        }
        // It answers with the membership, and so with an error for no group.
        let form = request("SETACTIVE", agent, group.unwrap_or_default()).with("AgentID", agent);
        let outcome = self.ask(form.with("OP", "GROUP"));
        self.memberships.forget(&agent);
        outcome.map(drop)
    }

    fn change(
        &self,
        actor: AgentId,
        group: GroupId,
        changes: Vec<GroupChange>,
    ) -> ServiceResult<Vec<AgentId>> {
        let (before, fee) = self.existing(group)?;
        if fee > 0 && changes.contains(&GroupChange::Join) {
            return refuse("This group has a fee, which cannot be paid in this region.");
        }
        let after = before.clone().changed(actor, changes)?;
        self.save(actor, &before, &after, fee).map(|()| after.affected_since(&before))
    }

    fn invite(
        &self,
        actor: AgentId,
        group: GroupId,
        invitees: &[(AgentId, RoleId)],
    ) -> ServiceResult<Vec<Invitation>> {
        let (group, _) = self.existing(group)?;
        invitees.iter().try_for_each(|(_, role)| group.check_invitation(actor, *role))?;
        let outsiders = invitees.iter().filter(|(invitee, _)| !group.members.contains_key(invitee));
        let invite = |&(invitee, role): &(AgentId, RoleId)| {
            let id = Uuid::new_v4();
            let form = invitation_form("ADD", actor, group.id, id).with("AgentID", invitee);
            self.order(form.with("RoleID", role.0), Repeat::Harmless)?;
            Ok(Invitation { id, invitee, role })
        };
        outsiders.map(invite).collect()
    }

    /// The grid does not record the sender, so an invitation outlasts their powers.
    fn accept(&self, invitee: AgentId, invitation: Uuid) -> ServiceResult<()> {
        let Some((group, role)) = self.invitation(invitee, invitation)? else {
            return refuse("That invitation is no longer valid.");
        };
        let (before, fee) = self.existing(group)?;
        let mut after = before.clone();
        after.admit(
            invitee,
            Some(role).filter(|it| before.roles.contains_key(it)).unwrap_or_default(),
        )?;
        self.save(invitee, &before, &after, fee)?;
        self.decline(invitee, invitation)
    }

    fn decline(&self, invitee: AgentId, invitation: Uuid) -> ServiceResult<()> {
        let Some((group, _)) = self.invitation(invitee, invitation)? else { return Ok(()) };
        self.ask(invitation_form("DELETE", invitee, group, invitation)).map(drop)
    }
}

fn invitation_form(operation: &str, actor: AgentId, group: GroupId, id: Uuid) -> Form {
    request("INVITE", actor, group).with("OP", operation).with("InviteID", id)
}

fn membership(record: &Element) -> Membership {
    Membership {
        group: record.id("GroupID"),
        name: record.text("GroupName").into(),
        insignia: record.id("GroupPicture"),
        title: record.text("GroupTitle").into(),
        powers: GroupPowers::empty(),
        preferences: preferences(record),
        active: false,
    }
}

fn preferences(record: &Element) -> MemberPreferences {
    MemberPreferences {
        accepts_notices: record.flag("AcceptNotices"),
        listed_in_profile: record.flag("ListInProfile"),
    }
}

fn profile(record: &Element) -> GroupProfile {
    GroupProfile {
        charter: record.text("Charter").into(),
        insignia: record.id("InsigniaID"),
        shown_in_search: record.flag("ShownInList"),
        published: record.flag("AllowPublish"),
        mature: record.flag("MaturePublish"),
        open: record.flag("OpenEnrollment"),
    }
}

fn role(record: &Element) -> (RoleId, GroupRole) {
    let [name, title, description] =
        ["Name", "Title", "Description"].map(|it| record.text(it).into());
    let powers = GroupPowers::from_bits_retain(record.number("Powers"));
    (
        RoleId(record.id("RoleID")),
        GroupRole { wording: RoleWording { name, title, description }, powers },
    )
}

//! Sends the grid what differs between two states of a group, a call for each difference.

use super::{Remote, profile, request};
use crate::services::robust::endpoint::Repeat;
use crate::services::robust::record::{Form, Record};
use crate::services::robust::refuse;
use crate::services::{Group, GroupMember, RoleId, ServiceResult};
use region_format::{AgentId, GroupId};
use std::collections::BTreeSet;

impl Remote {
    pub(super) fn save(
        &self,
        actor: AgentId,
        before: &Group,
        after: &Group,
        fee: i32,
    ) -> ServiceResult<()> {
        let outcome = self.send_differences(actor, before, after, fee);
        for agent in after.affected_since(before) {
            self.powers.forget(&(agent, after.id));
            self.memberships.forget(&agent);
        }
        outcome
    }

    fn send_differences(
        &self,
        actor: AgentId,
        before: &Group,
        after: &Group,
        fee: i32,
    ) -> ServiceResult<()> {
        if after.profile != before.profile {
            let reply = self.order(group_form("UPDATE", actor, after, fee), Repeat::Harmless)?;
            if reply.record("RESULT").map(profile).as_ref() == Some(&before.profile) {
                return refuse("On this grid, that takes the power to change roles' abilities.");
            }
        }
        let on_role = |method, id: &RoleId| request(method, actor, after.id).with("RoleID", id.0);
        for (id, role) in after.roles.iter().filter(|(id, it)| before.roles.get(id) != Some(it)) {
            let is_new = !before.roles.contains_key(id);
            let form = on_role("PUTROLE", id)
                .with("OP", if is_new { "ADD" } else { "UPDATE" })
                .with("Name", &role.wording.name)
                .with("Description", &role.wording.description)
                .with("Title", &role.wording.title)
                .with("Powers", role.powers.bits());
            self.order(form, if is_new { Repeat::Never } else { Repeat::Harmless })?;
        }
        let everyone: BTreeSet<_> = before.members.keys().chain(after.members.keys()).collect();
        let save_member = |agent: AgentId| {
            let (old, new) = (before.members.get(&agent), after.members.get(&agent));
            self.save_member(actor, after, agent, old, new)
        };
        everyone.into_iter().filter(|it| **it != actor).try_for_each(|it| save_member(*it))?;
        for id in before.roles.keys().filter(|id| !after.roles.contains_key(id)) {
            self.order(on_role("REMOVEROLE", id), Repeat::Harmless)?;
        }
        // Last, since they may be giving up the powers that the rest takes.
        save_member(actor)
    }

    fn save_member(
        &self,
        actor: AgentId,
        group: &Group,
        agent: AgentId,
        old: Option<&GroupMember>,
        new: Option<&GroupMember>,
    ) -> ServiceResult<()> {
        let form = |method| request(method, actor, group.id).with("AgentID", agent);
        let send = |form| self.order(form, Repeat::Harmless).map(drop);
        let (old, new) = match (old, new) {
            (Some(old), Some(new)) => (old, new),
            (Some(_), None) => return send(form("REMOVEAGENTFROMGROUP")),
            (None, Some(new)) => {
                self.check_room(agent)?;
                return send(form("ADDAGENTTOGROUP").with("RoleID", new.title.0));
            }
            (None, None) => return Ok(()),
        };
        let changed = old.roles.symmetric_difference(&new.roles);
        for role in changed.filter(|role| group.roles.contains_key(role)) {
            let operation = if new.has(*role) { "ADD" } else { "DELETE" };
            self.order(
                form("AGENTROLE").with("OP", operation).with("RoleID", role.0),
                Repeat::Never,
            )?;
        }
        // The grid picks a title of its own whenever the roles change.
        if (old.title, &old.roles) != (new.title, &new.roles) {
            send(form("SETACTIVE").with("OP", "ROLE").with("RoleID", new.title.0))?;
        }
        if old.preferences != new.preferences {
            let form =
                form("UPDATEMEMBERSHIP").with("AcceptNotices", new.preferences.accepts_notices);
            send(form.with("ListInProfile", new.preferences.listed_in_profile))?;
        }
        Ok(())
    }
}

pub fn group_form(operation: &str, actor: AgentId, group: &Group, fee: i32) -> Form {
    let id = if operation == "ADD" { GroupId::NIL } else { group.id };
    request("PUTGROUP", actor, id)
        .with("OP", operation)
        .with("GroupName", &group.name)
        .with("FounderID", group.founder)
        .with("Charter", &group.profile.charter)
        .with("InsigniaID", group.profile.insignia)
        .with("ShownInList", group.profile.shown_in_search)
        .with("AllowPublish", group.profile.published)
        .with("MaturePublish", group.profile.mature)
        .with("OpenEnrollment", group.profile.open)
        .with("MembershipFee", fee)
}

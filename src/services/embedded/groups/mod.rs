//! Groups in SQLite. A change reads the group, applies the rules and writes what differs.

pub mod rows;

use super::Store;
use super::database::Transaction;
use crate::services::*;
use region_format::{AgentId, GroupId};
use rusqlite::{OptionalExtension, params};
use uuid::Uuid;

impl Groups for Store {
    fn create(
        &self,
        founder: AgentId,
        name: &str,
        profile: GroupProfile,
    ) -> ServiceResult<GroupId> {
        let group = Group::found(founder, name, profile)?;
        let transaction = self.database.begin()?;
        let is_taken = transaction.run(|sql| {
            let mut query = sql.prepare_cached("SELECT 1 FROM groups WHERE name_key = ?")?;
            query.exists([group.name.to_lowercase()])
        })?;
        if is_taken {
            return Err(ServiceError::Refused("There already is a group of that name.".into()));
        }
        commit(transaction, &Group::default(), &group).map(|()| group.id)
    }

    fn get(&self, group: GroupId) -> ServiceResult<Option<Group>> {
        // Its several queries must see one state.
        self.database.read(|sql| rows::load(&*sql.unchecked_transaction()?, group))
    }

    fn name(&self, group: GroupId) -> ServiceResult<Option<String>> {
        self.database.read(|sql| {
            let mut query = sql.prepare_cached("SELECT name FROM groups WHERE id = ?")?;
            query.query_row([group.0], |row| row.get(0)).optional()
        })
    }

    fn find(
        &self,
        text: &str,
        mature: bool,
        skip: u32,
        limit: u32,
    ) -> ServiceResult<Vec<FoundGroup>> {
        self.database.read(|sql| {
            sql.prepare_cached(
                "SELECT id, name, (SELECT count(*) FROM group_members WHERE group_id = id)
                 FROM groups WHERE shown_in_search AND instr(name_key, ?) AND mature <= ?
                 ORDER BY name_key LIMIT ? OFFSET ?",
            )?
            .query_map(params![text.trim().to_lowercase(), mature, limit, skip], |row| {
                Ok(FoundGroup { id: GroupId(row.get(0)?), name: row.get(1)?, members: row.get(2)? })
            })?
            .collect()
        })
    }

    fn memberships(&self, agent: AgentId) -> ServiceResult<Vec<Membership>> {
        self.database.read(|sql| rows::memberships(sql, agent))
    }

    fn activate(&self, agent: AgentId, group: Option<GroupId>) -> ServiceResult<()> {
        let transaction = self.database.begin()?;
        let joined = transaction.run(|sql| rows::memberships(sql, agent))?;
        if group.is_some_and(|group| joined.iter().all(|joined| joined.group != group)) {
            return Err(ServiceError::Refused("You are not in that group.".into()));
        }
        transaction.run(|sql| rows::activate(sql, agent, group.unwrap_or_default()))?;
        transaction.commit()
    }

    fn change(
        &self,
        actor: AgentId,
        group: GroupId,
        changes: Vec<GroupChange>,
    ) -> ServiceResult<Vec<AgentId>> {
        let transaction = self.database.begin()?;
        let before = existing(&transaction, group)?;
        let after = before.clone().changed(actor, changes)?;
        commit(transaction, &before, &after).map(|()| after.affected_since(&before))
    }

    fn invite(
        &self,
        actor: AgentId,
        group: GroupId,
        invitees: &[(AgentId, RoleId)],
    ) -> ServiceResult<Vec<Invitation>> {
        let transaction = self.database.begin()?;
        let group = existing(&transaction, group)?;
        let mut invitations = Vec::new();
        for &(invitee, role) in invitees {
            group.check_invitation(actor, role)?;
            if !group.members.contains_key(&invitee) {
                let id =
                    transaction.run(|sql| rows::invite(sql, group.id, actor, invitee, role))?;
                invitations.push(Invitation { id, invitee, role });
            }
        }
        transaction.commit().map(|()| invitations)
    }

    fn accept(&self, invitee: AgentId, invitation: Uuid) -> ServiceResult<()> {
        let lapsed = || ServiceError::Refused("That invitation is no longer valid.".into());
        let transaction = self.database.begin()?;
        let found = transaction.run(|sql| {
            sql.prepare_cached(
                "SELECT group_id, inviter, role FROM group_invitations WHERE invitee = ? AND id = ?",
            )?
            .query_row([invitee.0, invitation], |row| row.try_into())
            .optional()
        })?;
        let (group, inviter, role): (Uuid, Uuid, Uuid) = found.ok_or_else(lapsed)?;
        let before = existing(&transaction, group.into())?;
        before.check_invitation(inviter.into(), RoleId(role)).map_err(|_| lapsed())?;
        let mut after = before.clone();
        after.admit(invitee, RoleId(role))?;
        commit(transaction, &before, &after)
    }

    fn decline(&self, invitee: AgentId, invitation: Uuid) -> ServiceResult<()> {
        const DELETE: &str = "DELETE FROM group_invitations WHERE invitee = ? AND id = ?";
        self.database.write(|sql| sql.execute(DELETE, [invitee.0, invitation]).map(drop))
    }
}

fn existing(transaction: &Transaction, group: GroupId) -> ServiceResult<Group> {
    let group = transaction.run(|sql| rows::load(sql, group))?;
    group.ok_or_else(|| ServiceError::Refused("There is no such group.".into()))
}

fn commit(transaction: Transaction, before: &Group, after: &Group) -> ServiceResult<()> {
    transaction.run(|sql| rows::save(sql, before, after))?;
    for &newcomer in after.members.keys().filter(|agent| !before.members.contains_key(agent)) {
        if transaction.run(|sql| rows::memberships(sql, newcomer))?.len() > MAX_GROUPS {
            let reason = format!("You are in {MAX_GROUPS} groups, which is the limit.");
            return Err(ServiceError::Refused(reason));
        }
        transaction.run(|sql| {
            // Or it would let them back in after an ejection.
            const SPEND: &str = "DELETE FROM group_invitations WHERE invitee = ? AND group_id = ?";
            sql.execute(SPEND, [newcomer.0, after.id.0])?;
            rows::activate(sql, newcomer, after.id)
        })?;
    }
    transaction.commit()
}

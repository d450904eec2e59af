//! A group as rows of its tables.

use crate::services::*;
use region_format::{AgentId, AssetId, GroupId, GroupPowers};
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use std::collections::BTreeSet;
use uuid::Uuid;

pub fn load(sql: &Connection, id: GroupId) -> Result<Option<Group>> {
    let mut query = sql.prepare_cached("SELECT * FROM groups WHERE id = ?")?;
    let Some(mut group) = query.query_row([id.0], heading).optional()? else { return Ok(None) };
    group.roles = sql
        .prepare_cached("SELECT * FROM group_roles WHERE group_id = ?")?
        .query_map([id.0], role)?
        .collect::<Result<_>>()?;
    let mut query = sql.prepare_cached(
        "SELECT * FROM group_members LEFT JOIN group_member_roles USING (group_id, agent)
         WHERE group_id = ?",
    )?;
    let mut rows = query.query([id.0])?;
    while let Some(row) = rows.next()? {
        let (title, preferences) = (RoleId(row.get("title_role")?), preferences(row)?);
        let member = GroupMember { roles: BTreeSet::new(), title, preferences };
        let member = group.members.entry(AgentId(row.get("agent")?)).or_insert(member);
        member.roles.extend(row.get::<_, Option<Uuid>>("role")?.map(RoleId));
    }
    Ok(Some(group))
}

fn heading(row: &Row) -> Result<Group> {
    Ok(Group {
        id: GroupId(row.get("id")?),
        name: row.get("name")?,
        founder: AgentId(row.get("founder")?),
        owner_role: RoleId(row.get("owner_role")?),
        profile: GroupProfile {
            charter: row.get("charter")?,
            insignia: AssetId(row.get("insignia")?),
            shown_in_search: row.get("shown_in_search")?,
            published: row.get("published")?,
            mature: row.get("mature")?,
            open: row.get("open")?,
        },
        ..Group::default()
    })
}

fn role(row: &Row) -> Result<(RoleId, GroupRole)> {
    let (name, title, description) = (row.get("name")?, row.get("title")?, row.get("description")?);
    let role =
        GroupRole { wording: RoleWording { name, title, description }, powers: powers(row)? };
    Ok((RoleId(row.get("role")?), role))
}

fn powers(row: &Row) -> Result<GroupPowers> {
    Ok(GroupPowers::from_bits_truncate(row.get::<_, i64>("powers")?.cast_unsigned()))
}

fn preferences(row: &Row) -> Result<MemberPreferences> {
    Ok(MemberPreferences {
        accepts_notices: row.get("accepts_notices")?,
        listed_in_profile: row.get("listed_in_profile")?,
    })
}

/// In order of name.
pub fn memberships(sql: &Connection, agent: AgentId) -> Result<Vec<Membership>> {
    // A row for each role that they have.
    let mut query = sql.prepare_cached(
        "SELECT m.*, g.name, g.insignia, worn.title, held.powers FROM group_members m
         JOIN groups g ON g.id = m.group_id
         JOIN group_roles worn ON worn.group_id = g.id AND worn.role = m.title_role
         JOIN group_roles held ON held.group_id = g.id AND (held.role = zeroblob(16) OR held.role IN
             (SELECT role FROM group_member_roles WHERE group_id = g.id AND agent = m.agent))
         WHERE m.agent = ? ORDER BY g.name_key",
    )?;
    let by_role = query.query_map([agent.0], |row| {
        Ok(Membership {
            group: GroupId(row.get("group_id")?),
            name: row.get("name")?,
            insignia: AssetId(row.get("insignia")?),
            title: row.get("title")?,
            powers: powers(row)?,
            preferences: preferences(row)?,
            active: row.get("active")?,
        })
    })?;
    let mut all: Vec<Membership> = Vec::new();
    for next in by_role {
        match (all.last_mut(), next?) {
            (Some(last), next) if last.group == next.group => last.powers |= next.powers,
            (_, next) => all.push(next),
        }
    }
    Ok(all)
}

/// Writes what differs between two states of a group.
pub fn save(sql: &Connection, before: &Group, after: &Group) -> Result<()> {
    let Group { id: GroupId(id), name, founder, owner_role, profile, roles, members } = after;
    let GroupProfile { charter, insignia, shown_in_search, published, mature, open } = profile;
    let run = |text, values: &[&dyn rusqlite::ToSql]| sql.prepare_cached(text)?.execute(values);
    run(
        "INSERT INTO groups VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT (id)
         DO UPDATE SET charter = ?6, insignia = ?7, shown_in_search = ?8, published = ?9,
             mature = ?10, open = ?11",
        params![
            id,
            name.to_lowercase(),
            name,
            founder.0,
            owner_role.0,
            charter,
            insignia.0,
            shown_in_search,
            published,
            mature,
            open
        ],
    )?;
    if before.roles != *roles {
        run("DELETE FROM group_roles WHERE group_id = ?", params![id])?;
        for (role, GroupRole { wording, powers }) in roles {
            let RoleWording { name, title, description } = wording;
            run(
                "INSERT INTO group_roles VALUES (?, ?, ?, ?, ?, ?)",
                params![id, role.0, name, title, description, powers.bits().cast_signed()],
            )?;
        }
    }
    for gone in before.members.keys().filter(|agent| !members.contains_key(agent)) {
        run("DELETE FROM group_members WHERE group_id = ? AND agent = ?", params![id, gone.0])?;
    }
    let changed = members.iter().filter(|(agent, now)| before.members.get(agent) != Some(now));
    for (AgentId(agent), GroupMember { roles, title, preferences }) in changed {
        run(
            "INSERT INTO group_members VALUES (?1, ?2, ?3, ?4, ?5, 0) ON CONFLICT
             DO UPDATE SET title_role = ?3, accepts_notices = ?4, listed_in_profile = ?5",
            params![id, agent, title.0, preferences.accepts_notices, preferences.listed_in_profile],
        )?;
        run("DELETE FROM group_member_roles WHERE group_id = ? AND agent = ?", params![id, agent])?;
        for role in roles {
            run("INSERT INTO group_member_roles VALUES (?, ?, ?)", params![id, agent, role.0])?;
        }
    }
    Ok(())
}

/// With the nil id, none is active.
pub fn activate(sql: &Connection, agent: AgentId, group: GroupId) -> Result<()> {
    const UPDATE: &str = "UPDATE group_members SET active = (group_id = ?) WHERE agent = ?";
    sql.execute(UPDATE, [group.0, agent.0]).map(drop)
}

/// A repeated invitation keeps its id, so that either message can be answered.
pub fn invite(
    sql: &Connection,
    group: GroupId,
    inviter: AgentId,
    invitee: AgentId,
    role: RoleId,
) -> Result<Uuid> {
    let id = sql
        .prepare_cached(
            "INSERT INTO group_invitations VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET inviter = ?4, role = ?5 RETURNING id",
        )?
        .query_row([invitee.0, group.0, Uuid::new_v4(), inviter.0, role.0], |row| row.get(0))?;
    sql.prepare_cached(
        "DELETE FROM group_invitations WHERE rowid IN (SELECT rowid FROM group_invitations
             WHERE invitee = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
    )?
    .execute(params![invitee.0, MAX_INVITATIONS])?;
    Ok(id)
}

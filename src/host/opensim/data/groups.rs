//! The groups of OpenSimulator's own groups service.

use super::people::People;
use super::row::Row;
use super::source::{Source, Store, Unwanted};
use crate::services::embedded::Founding;
use crate::services::*;
use anyhow::{Result, ensure};
use region_format::{GroupId, GroupPowers};
use std::collections::{BTreeMap, BTreeSet, HashSet};

const STORE: Store = Store("Groups");
const NO_GROUP: Unwanted = Unwanted("their group, role or membership is not carried over");

pub fn carry(source: &mut Source, world: &Founding, people: &People) -> Result<()> {
    let table = |name| STORE.table(name, "groupid|principalid");
    let (mut groups, mut names) = (BTreeMap::<GroupId, Group>::new(), HashSet::new());
    source.each(table("os_groups_groups"), |row, _| {
        ensure!(row.get::<String>("location").is_empty(), Unwanted("they are of another grid"));
        let group = group(row)?;
        ensure!(names.insert(group.name.to_lowercase()), "another group has its name");
        groups.insert(group.id, group);
        Ok(())
    })?;
    source.each(table("os_groups_roles"), |row, _| {
        let group = groups.get_mut(&row.id("groupid")?).ok_or(NO_GROUP)?;
        let [name, title, description] = ["name", "title", "description"].map(|it| row.get(it));
        let powers = GroupPowers::from_bits_truncate(row.get::<i64>("powers").cast_unsigned());
        let role = GroupRole { wording: RoleWording { name, title, description }, powers };
        group.roles.insert(RoleId(row.get("roleid")), role);
        Ok(())
    })?;
    source.each(table("os_groups_membership"), |row, _| {
        let group = groups.get_mut(&row.id("groupid")?).ok_or(NO_GROUP)?;
        let title =
            Some(RoleId(row.get("selectedroleid"))).filter(|it| group.roles.contains_key(it));
        let preferences = MemberPreferences {
            accepts_notices: row.or("acceptnotices", true),
            listed_in_profile: row.or("listinprofile", true),
        };
        let (roles, title) = (BTreeSet::new(), title.unwrap_or(RoleId::EVERYONE));
        let member = GroupMember { roles, title, preferences };
        group.members.insert(people.named(row, "principalid")?, member);
        Ok(())
    })?;
    source.each(table("os_groups_rolemembership"), |row, _| {
        let group = groups.get_mut(&row.id("groupid")?).ok_or(NO_GROUP)?;
        let member = group.members.get_mut(&people.named(row, "principalid")?).ok_or(NO_GROUP)?;
        let role = RoleId(row.get("roleid"));
        ensure!(group.roles.contains_key(&role), NO_GROUP);
        member.roles.extend(Some(role).filter(|role| *role != RoleId::EVERYONE));
        Ok(())
    })?;
    groups.values().try_for_each(|group| world.add_group(group))?;
    source.report.carry("groups", groups.len());

    source.each(table("os_groups_principals"), |row, _| {
        let agent = people.named(row, "principalid")?;
        let active = groups.get(&row.get("activegroupid"));
        let active = active.filter(|group| group.members.contains_key(&agent));
        Ok(world.services.groups.activate(agent, active.map(|group| group.id))?)
    })?;
    Ok(())
}

/// With the two roles that every group needs, until their own rows are read.
fn group(row: &Row) -> Result<Group> {
    let role = |name: &str, powers| {
        let wording = RoleWording { name: name.into(), ..RoleWording::default() };
        GroupRole { wording, powers }
    };
    let owner_role = RoleId(row.id("ownerroleid")?);
    let everyone = (RoleId::EVERYONE, role("Everyone", GroupPowers::empty()));
    Ok(Group {
        id: row.id("groupid")?,
        name: row.get("name"),
        founder: row.get("founderid"),
        profile: GroupProfile {
            charter: row.get("charter"),
            insignia: row.get("insigniaid"),
            shown_in_search: row.get("showinlist"),
            published: row.get("allowpublish"),
            mature: row.get("maturepublish"),
            open: row.get("openenrollment"),
        },
        owner_role,
        roles: [everyone, (owner_role, role("Owners", GroupPowers::all()))].into(),
        members: BTreeMap::new(),
    })
}

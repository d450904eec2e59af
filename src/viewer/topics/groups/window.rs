//! What a group's window shows. An unknown group shows as an empty one.

use super::{answer, pages};
use crate::protocol::Message;
use crate::protocol::messages::*;
use crate::services::{Group, Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, GroupId};

pub fn register(handlers: &mut Handlers) {
    handlers.on(profile);
    handlers.on(members);
    handlers.on(roles);
    handlers.on(role_members);
    handlers.on(titles);
}

fn describe<M: Message + Send + 'static>(
    region: &Region,
    agent: AgentId,
    group: GroupId,
    write: impl FnOnce(&Services, Group) -> Result<Vec<M>, Refusal> + Send + 'static,
) -> Handled {
    answer(region, agent, move |services| {
        write(services, services.groups.get(group)?.unwrap_or_default())
    })
}

fn profile(region: &mut Region, agent_id: AgentId, request: GroupProfileRequest) -> Handled {
    use group_profile_reply::{AgentData, GroupData};
    let group_id = request.group_data.group_id;
    describe(region, agent_id, group_id, move |_, group| {
        let member = group.members.get(&agent_id);
        let group_data = GroupData {
            group_id,
            member_title: member.map_or("", |member| group.title_of(member)).into(),
            powers_mask: member.map_or(0, |member| group.powers_of(member).bits()),
            name: group.name,
            charter: group.profile.charter,
            show_in_list: group.profile.shown_in_search,
            insignia_id: group.profile.insignia,
            founder_id: group.founder,
            membership_fee: 0,
            open_enrollment: group.profile.open,
            money: 0,
            group_membership_count: group.members.len() as i32,
            // A viewer adds one for Everyone.
            group_roles_count: group.roles.len().saturating_sub(1) as i32,
            allow_publish: group.profile.published,
            mature_publish: group.profile.mature,
            owner_role: group.owner_role.0,
        };
        Ok(vec![GroupProfileReply { agent_data: AgentData { agent_id }, group_data }])
    })
}

fn members(region: &mut Region, agent_id: AgentId, request: GroupMembersRequest) -> Handled {
    use group_members_reply::{AgentData, GroupData, MemberData};
    let group_members_request::GroupData { group_id, request_id } = request.group_data;
    describe(region, agent_id, group_id, move |services, group| {
        let mut rows = Vec::new();
        // Who is online is for members to know.
        let is_member = group.members.contains_key(&agent_id);
        for (id, member) in group.members_seen_by(agent_id) {
            let is_online = is_member && services.presence.by_agent(id)?.is_some();
            rows.push(MemberData {
                agent_id: id,
                contribution: 0,
                online_status: if is_online { "Online" } else { "Unknown" }.into(),
                agent_powers: group.powers_of(member).bits(),
                title: group.title_of(member).into(),
                is_owner: member.has(group.owner_role),
            });
        }
        let member_count = rows.len() as i32;
        Ok(pages(rows, |member_data| GroupMembersReply {
            agent_data: AgentData { agent_id },
            group_data: GroupData { group_id, request_id, member_count },
            member_data,
        }))
    })
}

fn roles(region: &mut Region, agent_id: AgentId, request: GroupRoleDataRequest) -> Handled {
    use group_role_data_reply::{AgentData, GroupData, RoleData};
    let group_role_data_request::GroupData { group_id, request_id } = request.group_data;
    describe(region, agent_id, group_id, move |_, group| {
        let role_count = group.roles.len() as i32;
        let rows = group.roles.into_iter().map(|(id, role)| RoleData {
            role_id: id.0,
            name: role.wording.name,
            title: role.wording.title,
            description: role.wording.description,
            powers: role.powers.bits(),
            members: group.members.values().filter(|member| member.has(id)).count() as u32,
        });
        Ok(pages(rows.collect(), |role_data| GroupRoleDataReply {
            agent_data: AgentData { agent_id },
            group_data: GroupData { group_id, request_id, role_count },
            role_data,
        }))
    })
}

fn role_members(
    region: &mut Region,
    agent_id: AgentId,
    request: GroupRoleMembersRequest,
) -> Handled {
    use group_role_members_reply::{AgentData, MemberData};
    let group_role_members_request::GroupData { group_id, request_id } = request.group_data;
    describe(region, agent_id, group_id, move |_, group| {
        let pairs = group.members_seen_by(agent_id).flat_map(|(member_id, member)| {
            member.roles.iter().map(move |role| MemberData { role_id: role.0, member_id })
        });
        let pairs: Vec<_> = pairs.collect();
        let total_pairs = pairs.len() as u32;
        Ok(pages(pairs, |member_data| GroupRoleMembersReply {
            agent_data: AgentData { agent_id, group_id, request_id, total_pairs },
            member_data,
        }))
    })
}

fn titles(region: &mut Region, agent_id: AgentId, request: GroupTitlesRequest) -> Handled {
    use group_titles_reply::{AgentData, GroupData};
    let group_titles_request::AgentData { group_id, request_id, .. } = request.agent_data;
    describe(region, agent_id, group_id, move |_, group| {
        let rows = group.roles.into_iter().filter_map(|(id, role)| {
            let member = group.members.get(&agent_id).filter(|member| member.has(id))?;
            Some(GroupData {
                title: role.wording.title,
                role_id: id.0,
                selected: member.title == id,
            })
        });
        let agent_data = AgentData { agent_id, group_id, request_id };
        Ok(vec![GroupTitlesReply { agent_data, group_data: rows.collect() }])
    })
}

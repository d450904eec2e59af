//! Founding a group, and changing its profile, its roles and one's own place in it.

use super::{change, commit, no_reply, pace, standing};
use crate::protocol::messages::*;
use crate::services::{GroupChange, GroupProfile, GroupRole, MemberPreferences, RoleId};
use crate::services::{Refusal, RoleWording, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, GroupPowers};

const UPDATE_WORDING: u8 = 1;
const UPDATE_POWERS: u8 = 2;
const UPDATE_ALL: u8 = 3;
const CREATE_ROLE: u8 = 4;
const DELETE_ROLE: u8 = 5;

const ADD_TO_ROLE: u32 = 0;
const REMOVE_FROM_ROLE: u32 = 1;

pub fn register(handlers: &mut Handlers) {
    handlers.on(found);
    handlers.on(edit_profile);
    handlers.on(edit_roles);
    handlers.on(assign_roles);
    handlers.on(wear_title);
    handlers.on(set_preferences);
    handlers.on(activate);
}

/// Two messages have these fields, each in a block of its own type.
macro_rules! profile_in {
    ($block:expr) => {
        match $block.membership_fee {
            0 => Ok(GroupProfile {
                charter: $block.charter,
                insignia: $block.insignia_id,
                shown_in_search: $block.show_in_list,
                published: $block.allow_publish,
                mature: $block.mature_publish,
                open: $block.open_enrollment,
            }),
            _ => Err(Refusal("There is no money here, so a group cannot charge a fee.".into())),
        }
    };
}

fn found(region: &mut Region, agent: AgentId, request: CreateGroupRequest) -> Handled {
    let wanted = request.group_data;
    let (name, profile) = (wanted.name, pace(region, agent).and(profile_in!(wanted)));
    let work = move |services: &Services| {
        Ok(profile.and_then(|profile| Ok(services.groups.create(agent, &name, profile)?)))
    };
    region.with_services(agent, work, move |region, founded| {
        let success = founded.is_ok();
        let (group_id, message) = match founded {
            Ok(group) => (group, String::new()),
            Err(Refusal(reason)) => (Default::default(), reason),
        };
        let reply = CreateGroupReply {
            agent_data: create_group_reply::AgentData { agent_id: agent },
            reply_data: create_group_reply::ReplyData { group_id, success, message },
        };
        // A viewer lists the group twice if its new list of groups comes before this.
        region.viewers.send_urgent(agent, &reply);
        let simulator = region.simulator.clone();
        let announce = move |_: &Services| {
            standing::announce(&simulator, Vec::from_iter(success.then_some(agent)));
            Ok(())
        };
        region.with_services(agent, announce, |_, ()| Ok(()))
    })
}

fn edit_profile(region: &mut Region, agent: AgentId, request: UpdateGroupInfo) -> Handled {
    let wanted = request.group_data;
    change(
        region,
        agent,
        wanted.group_id,
        vec![GroupChange::Profile(profile_in!(wanted)?)],
        no_reply,
    )
}

fn edit_roles(region: &mut Region, agent: AgentId, request: GroupRoleUpdate) -> Handled {
    let changes = request.role_data.into_iter().flat_map(|role| {
        let (id, powers) = (RoleId(role.role_id), GroupPowers::from_bits_truncate(role.powers));
        let wording =
            RoleWording { name: role.name, title: role.title, description: role.description };
        match role.update_type {
            UPDATE_WORDING => vec![GroupChange::Reword(id, wording)],
            UPDATE_POWERS => vec![GroupChange::Empower(id, powers)],
            UPDATE_ALL => vec![GroupChange::Reword(id, wording), GroupChange::Empower(id, powers)],
            CREATE_ROLE => vec![GroupChange::CreateRole(id, GroupRole { wording, powers })],
            DELETE_ROLE => vec![GroupChange::DeleteRole(id)],
            _ => Vec::new(),
        }
    });
    change(region, agent, request.agent_data.group_id, changes.collect(), no_reply)
}

fn assign_roles(region: &mut Region, agent: AgentId, request: GroupRoleChanges) -> Handled {
    let changes = request.role_change.iter().filter_map(|it| match it.change {
        ADD_TO_ROLE => Some(GroupChange::Assign(it.member_id, RoleId(it.role_id))),
        REMOVE_FROM_ROLE => Some(GroupChange::Unassign(it.member_id, RoleId(it.role_id))),
        _ => None,
    });
    change(region, agent, request.agent_data.group_id, changes.collect(), no_reply)
}

fn wear_title(region: &mut Region, agent: AgentId, request: GroupTitleUpdate) -> Handled {
    let title = GroupChange::WearTitle(RoleId(request.agent_data.title_role_id));
    change(region, agent, request.agent_data.group_id, vec![title], no_reply)
}

fn set_preferences(region: &mut Region, agent: AgentId, request: SetGroupAcceptNotices) -> Handled {
    let preferences = MemberPreferences {
        accepts_notices: request.data.accept_notices,
        listed_in_profile: request.new_data.list_in_profile,
    };
    change(region, agent, request.data.group_id, vec![GroupChange::Prefer(preferences)], no_reply)
}

fn activate(region: &mut Region, agent: AgentId, request: ActivateGroup) -> Handled {
    let work = move |services: &Services| {
        services.groups.activate(agent, request.agent_data.group_id.non_nil())?;
        Ok(vec![agent])
    };
    commit(region, agent, work, no_reply)
}

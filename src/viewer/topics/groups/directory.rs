//! Groups as anyone may look them up: by id, by name and by member.

use super::{answer, pages};
use crate::protocol::messages::*;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;

/// One more than a viewer shows, which tells it that there is another page.
const RESULTS: u32 = 101;
const INCLUDE_GENERAL: u32 = 1 << 24;
const INCLUDE_MATURE_OR_ADULT: u32 = 0b11 << 25;

pub fn register(handlers: &mut Handlers) {
    handlers.on(names);
}

fn names(region: &mut Region, agent: AgentId, request: UUIDGroupNameRequest) -> Handled {
    answer(region, agent, move |services| {
        let mut names = Vec::new();
        for uuid_group_name_request::UUIDNameBlock { id } in request.uuid_name_block {
            // Imported land and objects name the groups of other grids.
            let group_name = services.groups.name(id)?.unwrap_or_else(|| "(unknown group)".into());
            names.push(uuid_group_name_reply::UUIDNameBlock { id, group_name });
        }
        Ok(pages(names, |uuid_name_block| UUIDGroupNameReply { uuid_name_block }))
    })
}

pub fn search(region: &mut Region, agent_id: AgentId, query: dir_find_query::QueryData) -> Handled {
    use dir_groups_reply::{AgentData, QueryData, QueryReplies};
    let ratings = query.query_flags & (INCLUDE_GENERAL | INCLUDE_MATURE_OR_ADULT);
    let (mature, skip) = (ratings != INCLUDE_GENERAL, query.query_start.try_into().unwrap_or(0));
    answer(region, agent_id, move |services| {
        let found = services.groups.find(&query.query_text, mature, skip, RESULTS)?;
        let rows = found.into_iter().map(|group| QueryReplies {
            group_id: group.id,
            group_name: group.name,
            members: group.members as i32,
            search_order: 0.0,
        });
        Ok(pages(rows.collect(), |query_replies| DirGroupsReply {
            agent_data: AgentData { agent_id },
            query_data: QueryData { query_id: query.query_id },
            query_replies,
        }))
    })
}

/// Sends the groups that show in `avatar_id`'s profile: to that person, all of them.
pub fn list_in_profile(region: &mut Region, agent_id: AgentId, avatar_id: AgentId) -> Handled {
    use avatar_groups_reply::{AgentData, GroupData, NewGroupData};
    answer(region, agent_id, move |services| {
        let (is_own, joined) = (agent_id == avatar_id, services.groups.memberships(avatar_id)?);
        let shown = joined.into_iter().filter(|it| is_own || it.preferences.listed_in_profile);
        let rows = shown.map(|it| GroupData {
            group_powers: it.powers.bits(),
            accept_notices: it.preferences.accepts_notices,
            group_title: it.title,
            group_id: it.group,
            group_name: it.name,
            group_insignia_id: it.insignia,
        });
        Ok(pages(rows.collect(), |group_data| AvatarGroupsReply {
            agent_data: AgentData { agent_id, avatar_id },
            group_data,
            new_group_data: NewGroupData { list_in_profile: true },
        }))
    })
}

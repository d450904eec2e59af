//! The search panels. Those with no directory behind them find nothing, instead of waiting.

use super::names::{MAX_FOUND, NAMES_IN_MESSAGE, words};
use crate::protocol::messages::{dir_find_query::QueryData, *};
use crate::services::Account;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;

type Finder = fn(&mut Region, AgentId, QueryData) -> Handled;

/// By the bits of `DirFindQuery`'s flags that ask for each.
const FINDERS: [(u32, Finder); 3] =
    [(0x01, people), (0x10, super::groups::search), (0x08 | 0x20, events)];

pub fn register(handlers: &mut Handlers) {
    handlers.on(find);
    handlers.on(places);
    handlers.on(land);
    handlers.on(classifieds);
}

fn find(region: &mut Region, agent: AgentId, request: DirFindQuery) -> Handled {
    let query = request.query_data;
    let finder = FINDERS.iter().find(|(bits, _)| query.query_flags & bits != 0);
    finder.map_or(Ok(()), |(_, finder)| finder(region, agent, query))
}

fn people(region: &mut Region, agent: AgentId, query: QueryData) -> Handled {
    let QueryData { query_id, query_text, query_start, .. } = query;
    let skip = usize::try_from(query_start).unwrap_or(0);
    let row = |account: &Account| {
        let (agent_id, (first_name, last_name)) = (account.id, words(account));
        dir_people_reply::QueryReplies { agent_id, first_name, last_name, ..Default::default() }
    };
    region.with_services(
        agent,
        // One more than a page tells the viewer that there is a next.
        move |services| Ok(services.accounts.search(&query_text, skip, MAX_FOUND + 1)?),
        move |region, found| {
            let nobody = found.is_empty().then_some(&found[..]);
            for some in found.chunks(NAMES_IN_MESSAGE).chain(nobody) {
                let reply = DirPeopleReply {
                    agent_data: dir_people_reply::AgentData { agent_id: agent },
                    query_data: dir_people_reply::QueryData { query_id },
                    query_replies: some.iter().map(row).collect(),
                };
                region.viewers.send(agent, &reply);
            }
            Ok(())
        },
    )
}

/// Sends a reply of this type that holds nothing but whom and what it answers.
macro_rules! find_nothing {
    ($reply:ident, $region:ident, $agent:ident, $query:expr) => {{
        let mut reply = $reply::default();
        (reply.agent_data.agent_id, reply.query_data.query_id) = ($agent, $query.query_id);
        $region.viewers.send($agent, &reply);
        Ok(())
    }};
}

fn events(region: &mut Region, agent: AgentId, query: QueryData) -> Handled {
    find_nothing!(DirEventsReply, region, agent, query)
}

fn land(region: &mut Region, agent: AgentId, request: DirLandQuery) -> Handled {
    find_nothing!(DirLandReply, region, agent, request.query_data)
}

fn classifieds(region: &mut Region, agent: AgentId, request: DirClassifiedQuery) -> Handled {
    find_nothing!(DirClassifiedReply, region, agent, request.query_data)
}

fn places(region: &mut Region, agent: AgentId, request: DirPlacesQuery) -> Handled {
    let reply = DirPlacesReply {
        agent_data: dir_places_reply::AgentData { agent_id: agent },
        query_data: vec![dir_places_reply::QueryData { query_id: request.query_data.query_id }],
        ..Default::default()
    };
    region.viewers.send(agent, &reply);
    Ok(())
}

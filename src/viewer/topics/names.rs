//! People's names: by id, and by a search for part of one.

use crate::net::http::Response;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::*;
use crate::services::{Account, ServiceResult};
use crate::viewer::caps::{Answer, Call, Capability, bad_request, llsd_response};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Simulator};
use region_format::AgentId;

pub const CAPABILITIES: [Capability; 2] = [
    Capability::new("GetDisplayNames", display_names),
    Capability::new("AvatarPickerSearch", search_display_names),
];

/// As many as a viewer shows at once.
pub const MAX_FOUND: usize = 100;
/// However long the names are, a viewer can take a message of this many.
pub const NAMES_IN_MESSAGE: usize = 12;
/// Viewers ask for about a hundred.
const MAX_IDS: usize = 256;

pub fn register(handlers: &mut Handlers) {
    handlers.on(legacy_names);
    handlers.on(pick);
}

fn legacy_names(region: &mut Region, agent: AgentId, request: UUIDNameRequest) -> Handled {
    let simulator = region.simulator.clone();
    region.with_services(
        agent,
        move |_| {
            let named = |asked: &uuid_name_request::UUIDNameBlock| {
                // With no answer, the viewer would show "loading" for ever.
                let (first_name, last_name) =
                    name_of(&simulator, asked.id)?.unwrap_or(("Unknown".into(), "User".into()));
                Ok(uuid_name_reply::UUIDNameBlock { id: asked.id, first_name, last_name })
            };
            request.uuid_name_block.iter().map(named).collect()
        },
        move |region, names: Vec<_>| {
            for some in names.chunks(NAMES_IN_MESSAGE) {
                region.viewers.send(agent, &UUIDNameReply { uuid_name_block: some.to_vec() });
            }
            Ok(())
        },
    )
}

fn pick(region: &mut Region, agent: AgentId, request: AvatarPickerRequest) -> Handled {
    let query_id = request.agent_data.query_id;
    let row = |account: &Account| {
        let (first_name, last_name) = words(account);
        avatar_picker_reply::Data { avatar_id: account.id, first_name, last_name }
    };
    region.with_services(
        agent,
        move |services| Ok(services.accounts.search(&request.data.name, 0, MAX_FOUND)?),
        move |region, found| {
            let mut rows: Vec<_> = found.iter().map(row).collect();
            if rows.is_empty() {
                // A nil id is how a viewer is told "not found".
                rows.push(Default::default());
            }
            for some in rows.chunks(NAMES_IN_MESSAGE) {
                let agent_data = avatar_picker_reply::AgentData { agent_id: agent, query_id };
                region.viewers.send(agent, &AvatarPickerReply { agent_data, data: some.to_vec() });
            }
            Ok(())
        },
    )
}

pub fn words(account: &Account) -> (String, String) {
    (account.name.first().into(), account.name.last().into())
}

/// Of an account or an NPC.
pub fn name_of(simulator: &Simulator, id: AgentId) -> ServiceResult<Option<(String, String)>> {
    let of_npc = || simulator.npc_card(id).map(|card| (card.first_name, card.last_name));
    Ok(simulator.services.accounts.by_id(id)?.as_ref().map(words).or_else(of_npc))
}

fn display_names(call: &Call) -> Answer {
    let ids: Vec<_> = query_values(call, "ids").collect();
    if ids.len() > MAX_IDS {
        return Err(bad_request(format!("Ask for at most {MAX_IDS} names at once.")));
    }
    let (mut found, mut bad_ids) = (Vec::new(), Vec::new());
    for id in ids {
        let id = id.parse().map_err(|_| bad_request(format!("{id:?} is not an id.")))?;
        match name_of(&call.simulator, AgentId(id))? {
            Some(name) => found.push(entry(AgentId(id), name)),
            None => bad_ids.push(Llsd::Uuid(id)),
        }
    }
    Ok(agents(found, bad_ids))
}

fn search_display_names(call: &Call) -> Answer {
    let text = query_values(call, "names").next().unwrap_or_default();
    let wanted = query_values(call, "page_size").find_map(|size| size.parse().ok());
    let limit = wanted.unwrap_or(MAX_FOUND).min(MAX_FOUND);
    let found = call.simulator.services.accounts.search(&text, 0, limit)?;
    Ok(agents(found.iter().map(|it| entry(it.id, words(it))).collect(), Vec::new()))
}

fn query_values(call: &Call, name: &str) -> impl Iterator<Item = String> {
    let pairs = form_urlencoded::parse(call.request.query.as_bytes());
    pairs.filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// Everyone's display name is their account's name.
fn entry(id: AgentId, (first, last): (String, String)) -> Llsd {
    llsd_map! {
        "id" => id,
        "username" => format!("{first}.{last}").to_lowercase(),
        "display_name" => format!("{first} {last}"),
        "legacy_first_name" => first,
        "legacy_last_name" => last,
        "is_display_name_default" => true,
        "display_name_next_update" => Llsd::Date(0.0),
    }
}

fn agents(agents: Vec<Llsd>, bad_ids: Vec<Llsd>) -> Response {
    llsd_response(&llsd_map! { "agents" => agents, "bad_ids" => bad_ids })
}

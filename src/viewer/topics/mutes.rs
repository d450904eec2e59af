//! Mute lists, which the viewer applies and the grid only keeps.

use crate::protocol::messages::*;
use crate::services::Mute;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;

pub fn register(handlers: &mut Handlers) {
    handlers.on(send_list);
    handlers.on(set);
    handlers.on(remove);
}

fn send_list(region: &mut Region, agent: AgentId, request: MuteListRequest) -> Handled {
    region.with_services(
        agent,
        move |services| Ok(services.mutes.of(agent)?.iter().map(line).collect::<String>()),
        move |region, file| {
            if file.is_empty() {
                // Told to use a cached list that it has never written, a viewer records a failure.
                let mut empty = GenericMessage::default();
                empty.agent_data.agent_id = agent;
                empty.method_data.method = "emptymutelist".into();
                region.viewers.send(agent, &empty);
            } else if crc32fast::hash(file.as_bytes()) == request.mute_data.mute_crc {
                let agent_data = use_cached_mute_list::AgentData { agent_id: agent };
                region.viewers.send(agent, &UseCachedMuteList { agent_data });
            } else {
                let filename = format!("mutes{agent}");
                region.offer_file(agent, &filename, file.into_bytes())?;
                let mute_data = mute_list_update::MuteData { agent_id: agent, filename };
                region.viewers.send(agent, &MuteListUpdate { mute_data });
            }
            Ok(())
        },
    )
}

/// Byte for byte as the viewer writes its cache, so that the checksums can agree.
fn line(Mute { id, name, kind, exceptions }: &Mute) -> String {
    if id.is_nil() {
        format!("0 {id} {name}|\n")
    } else {
        format!("{kind} {id} {name}|{exceptions}\n")
    }
}

/// The file has no way to escape its separators.
fn fit_for_file(name: &str) -> String {
    name.replace(['|', '\n', '\r'], " ")
}

fn set(region: &mut Region, agent: AgentId, update: UpdateMuteListEntry) -> Handled {
    let entry = update.mute_data;
    let name = fit_for_file(&entry.mute_name);
    let mute =
        Mute { id: entry.mute_id, name, kind: entry.mute_type, exceptions: entry.mute_flags };
    region.change_services(agent, move |services| services.mutes.set(agent, &mute))
}

fn remove(region: &mut Region, agent: AgentId, request: RemoveMuteListEntry) -> Handled {
    let (id, name) = (request.mute_data.mute_id, fit_for_file(&request.mute_data.mute_name));
    region.change_services(agent, move |services| services.mutes.remove(agent, id, &name))
}

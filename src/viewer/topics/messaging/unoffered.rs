//! Group chat and conferences, which are refused so that no window waits.

use crate::protocol::llsd::llsd_map;
use crate::services::{InstantMessage, Refusal};
use crate::viewer::{Handled, Region};
use region_format::AgentId;

pub fn start_session(region: &mut Region, agent: AgentId, start: InstantMessage) -> Handled {
    // The error is the name of one of the viewer's own strings.
    let reply = llsd_map! {
        "success" => false, "temp_session_id" => start.id, "error" => "no_ability_error",
    };
    region.session(agent)?.events.push("ChatterBoxSessionStartReply", reply);
    speak_in_session(region, agent, start)
}

pub fn speak_in_session(_: &mut Region, _: AgentId, _: InstantMessage) -> Handled {
    Err(Refusal("This world has no group or conference chat.".into()))
}

//! What people ask of the scripts in prims.

use super::contents::{find, require};
use crate::protocol::llsd::llsd_map;
use crate::protocol::messages::{GetScriptRunning, ScriptReset, SetScriptRunning};
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::scripting::{self, ScriptId, library};
use crate::viewer::{Handled, Region};
use region_format::{AgentId, ItemId, PrimId};

pub fn register(handlers: &mut Handlers) {
    handlers.on(library::answer_dialog);
    handlers.on(library::permissions::answer);
    handlers.on(library::controls::release_all);
    handlers.on(library::controls::note_field_of_view);
    handlers.on(library::controls::note_window);
    handlers.on(library::permissions::take_back);
    handlers.on(say_if_running);
    handlers.on(|region, agent, SetScriptRunning { script, .. }| {
        let id = controlled(region, agent, script.object_id, script.item_id)?;
        scripting::set_running(region, id, script.running);
        Ok(())
    });
    handlers.on(|region, agent, ScriptReset { script, .. }| {
        let id = controlled(region, agent, script.object_id, script.item_id)?;
        scripting::reset(region, id);
        Ok(())
    });
}

fn controlled(
    region: &mut Region,
    agent: AgentId,
    prim: PrimId,
    item: ItemId,
) -> Result<ScriptId, Refusal> {
    let (inside, _) = find(&region.scene, agent, prim, item)?;
    require(region.scene.may_control_scripts(agent, prim), "reset, stop or start", &inside)?;
    scripting::find(region, prim, item)
        .ok_or_else(|| Refusal(format!("{} is not a script.", inside.name)))
}

fn say_if_running(
    region: &mut Region,
    agent: AgentId,
    GetScriptRunning { script }: GetScriptRunning,
) -> Handled {
    let id = scripting::find(region, script.object_id, script.item_id);
    let script = llsd_map! {
        "ObjectID" => script.object_id, "ItemID" => script.item_id,
        "Running" => id.is_some_and(|id| scripting::is_running(region, id)), "Mono" => true,
    };
    region.session(agent)?.events.push("ScriptRunningReply", llsd_map! { "Script" => [script] });
    Ok(())
}

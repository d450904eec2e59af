//! A person's folders and items, and the library.

mod arrange;
mod content;
mod create;
mod fetch;
pub mod gifts;
mod mesh_upload;
mod notecards;
mod rights;
mod tell;
mod update;
pub mod uploads;

pub use fetch::find_item;
pub use notecards::asset_type_name;
pub use rights::{handed_over, share_masks};
pub use tell::{tell_changed, tell_created, tell_removed};

use crate::services::Refusal;
use crate::viewer::caps::{Call, Capability};
use crate::viewer::dispatch::Handlers;
use region_format::AssetType;
use uploads::save;

pub(super) const CAPABILITIES: [Capability; 13] = [
    Capability::new("FetchInventoryDescendents2", fetch::folders),
    Capability::new("FetchInventory2", fetch::items),
    Capability::new("FetchLibDescendents2", fetch::folders),
    Capability::new("FetchLib2", fetch::items),
    Capability::new("CreateInventoryCategory", arrange::create_category),
    Capability::new("CopyInventoryFromNotecard", notecards::copy_from),
    // A model's meshes come with the request for its fee.
    Capability {
        body_limit: crate::protocol::llsd::MAX_BYTES,
        ..Capability::new("NewFileAgentInventory", uploads::new_file)
    },
    Capability::new("MeshUploadFlag", mesh_upload::may_upload),
    Capability::new("UpdateNotecardAgentInventory", |call| save(call, AssetType::NOTECARD)),
    Capability::new("UpdateScriptAgent", |call| save(call, AssetType::LSL_TEXT)),
    Capability::new("UpdateGestureAgentInventory", |call| save(call, AssetType::GESTURE)),
    Capability::new("UpdateSettingsAgentInventory", |call| save(call, AssetType::SETTINGS)),
    Capability::new("UpdateMaterialAgentInventory", |call| save(call, AssetType::MATERIAL)),
];

pub(super) fn register(handlers: &mut Handlers) {
    arrange::register(handlers);
    create::register(handlers);
    update::register(handlers);
    handlers.on(fetch::folder_by_circuit);
    handlers.on(fetch::items_by_circuit);
}

/// For capabilities whose refusals a viewer only logs: shows the person the reason.
pub(super) fn alerted<T>(call: &Call, outcome: Result<T, Refusal>) -> Result<T, Refusal> {
    outcome.inspect_err(|Refusal(reason)| {
        let (agent, reason) = (call.session.agent, reason.clone());
        let _ = call.session.region.mailbox.post(move |region| region.alert(agent, reason));
    })
}

//! Making folders, and moving, renaming and removing things.
//!
//! A viewer shows these changes before it asks for them, and expects no answer.

use super::rights::require;
use super::{alerted, tell_changed};
use crate::protocol::llsd::llsd_map;
use crate::protocol::messages::*;
use crate::services::{Change, Folder, FolderType, Inventory, Refusal, Services, no_such_folder};
use crate::viewer::caps::{Answer, Call, llsd_response};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, FolderId, ItemId, PermissionMask};

pub fn register(handlers: &mut Handlers) {
    handlers.on(create_folder);
    handlers.on(update_folders);
    handlers.on(move_folders);
    handlers.on(move_items);
    handlers.on(purge);
    handlers.on(|region, agent, request: RemoveInventoryFolder| {
        remove(region, agent, request.folder_data.iter().map(|one| one.folder_id).collect(), vec![])
    });
    handlers.on(|region, agent, request: RemoveInventoryItem| {
        let items = request.inventory_data.iter().map(|one| one.item_id).collect();
        remove(region, agent, vec![], items)
    });
    handlers.on(|region, agent, request: RemoveInventoryObjects| {
        let folders = request.folder_data.iter().map(|one| one.folder_id).collect();
        remove(region, agent, folders, request.item_data.iter().map(|one| one.item_id).collect())
    });
}

/// Makes the changes that `plan` gives. If they are refused, the viewer is told how the folders
/// and items that it named still stand.
pub fn edit(
    region: &mut Region,
    agent: AgentId,
    (folders, items): (Vec<FolderId>, Vec<ItemId>),
    plan: impl FnOnce(&dyn Inventory) -> Result<Vec<Change>, Refusal> + Send + 'static,
) -> Handled {
    let work = move |services: &Services| {
        let inventory = &*services.inventory;
        let done = plan(inventory).and_then(|changes| Ok(inventory.change(agent, changes)?));
        let Err(refusal) = done else { return Ok(None) };
        let folders = folders.iter().filter_map(|id| inventory.folder(agent, *id).ok()?);
        let items = items.iter().filter_map(|id| inventory.item(agent, *id).ok()?);
        Ok(Some((refusal, folders.collect::<Vec<_>>(), items.collect::<Vec<_>>())))
    };
    region.with_services(agent, work, move |region, refused| {
        let Some((refusal, folders, items)) = refused else { return Ok(()) };
        tell_changed(region, agent, &folders, &items);
        Err(refusal)
    })
}

/// A viewer that asks for a system folder which it has lost track of is given the one there is.
pub fn create_category(call: &Call) -> Answer {
    let (asked, agent) = (call.llsd()?, call.session.agent);
    let inventory = &call.simulator.services.inventory;
    let kind = i16::try_from(asked["type"].as_i32()).map_or(FolderType::PLAIN, FolderType);
    let mut folder = Folder::new(asked["parent_id"].as_uuid().into(), asked["name"].as_str());
    folder.id = FolderId(asked["folder_id"].as_uuid()).non_nil().unwrap_or(folder.id);
    folder.kind = if asked["type"].is_undef() { FolderType::PLAIN } else { kind };
    let existing = inventory.system_folder(agent, folder.kind)?;
    if folder.kind.is_system() && existing.parent == folder.parent {
        folder = existing;
    } else {
        let added = inventory.change(agent, vec![Change::AddFolder(folder.clone())]);
        alerted(call, added.map_err(Refusal::from))?;
    }
    Ok(llsd_response(&llsd_map! {
        "folder_id" => folder.id,
        "parent_id" => folder.parent.unwrap_or_default(),
        "type" => folder.kind.0,
        "name" => folder.name,
    }))
}

fn create_folder(region: &mut Region, agent: AgentId, request: CreateInventoryFolder) -> Handled {
    let asked = request.folder_data;
    let (id, kind) = (asked.folder_id, FolderType(asked.r#type.into()));
    let folder = Folder { id, kind, ..Folder::new(asked.parent_id, asked.name) };
    edit(region, agent, Default::default(), |_| Ok(vec![Change::AddFolder(folder)]))
}

fn update_folders(region: &mut Region, agent: AgentId, request: UpdateInventoryFolder) -> Handled {
    let named = request.folder_data.iter().map(|one| one.folder_id).collect();
    edit(region, agent, (named, vec![]), move |inventory| {
        let mut changes = Vec::new();
        for asked in request.folder_data {
            let (id, kind) = (asked.folder_id, FolderType(asked.r#type.into()));
            let folder = inventory.folder(agent, id)?.ok_or_else(no_such_folder)?;
            changes.push(Change::RelabelFolder { id, name: asked.name, kind });
            if folder.parent != Some(asked.parent_id) {
                changes.push(Change::MoveFolder { id, to: asked.parent_id });
            }
        }
        Ok(changes)
    })
}

fn move_folders(region: &mut Region, agent: AgentId, request: MoveInventoryFolder) -> Handled {
    let moves = request.inventory_data;
    edit(region, agent, (moves.iter().map(|one| one.folder_id).collect(), vec![]), move |_| {
        Ok(moves
            .iter()
            .map(|one| Change::MoveFolder { id: one.folder_id, to: one.parent_id })
            .collect())
    })
}

fn move_items(region: &mut Region, agent: AgentId, request: MoveInventoryItem) -> Handled {
    let named = request.inventory_data.iter().map(|one| one.item_id).collect();
    edit(region, agent, (vec![], named), move |inventory| {
        let moved = |asked: move_inventory_item::InventoryData| {
            let mut item = inventory.required_item(agent, asked.item_id)?;
            if !asked.new_name.is_empty() && asked.new_name != item.name {
                require(&item, PermissionMask::MODIFY)?;
                item.name = asked.new_name;
            }
            item.folder = asked.folder_id;
            Ok(Change::UpdateItem(item))
        };
        request.inventory_data.into_iter().map(moved).collect()
    })
}

fn purge(region: &mut Region, agent: AgentId, request: PurgeInventoryDescendents) -> Handled {
    let id = request.inventory_data.folder_id;
    edit(region, agent, Default::default(), move |_| Ok(vec![Change::EmptyFolder(id)]))
}

fn remove(
    region: &mut Region,
    agent: AgentId,
    folders: Vec<FolderId>,
    items: Vec<ItemId>,
) -> Handled {
    // Items first, since they may be in those folders.
    let changes = items.iter().copied().map(Change::RemoveItem);
    let changes = changes.chain(folders.iter().copied().map(Change::RemoveFolder)).collect();
    edit(region, agent, (folders, items), |_| Ok(changes))
}

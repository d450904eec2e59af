//! The items inside prims: putting in, changing, removing and taking out.

mod listing;
mod saving;

use super::handover::{Arrived, item_into_prim};
use super::inventory::share_masks;
use crate::protocol::messages::*;
use crate::scene::{BadEdit, ContentRights, MAX_CONTENTS, Scene};
use crate::services::library::{SAMPLE_SCRIPT, text_asset};
use crate::services::{Item, Refusal, Services};
use crate::viewer::caps::Capability;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, AssetType, FolderId, Goods, ItemId, LocalId, Object};
use region_format::{PermissionMask, Prim, PrimId, ScriptNote, Shelf, TaskItem};
use saving::save;

pub use listing::send as show;

pub const CAPABILITIES: [Capability; 4] = [
    Capability::new("UpdateNotecardTaskInventory", |call| save(call, AssetType::NOTECARD)),
    Capability::new("UpdateScriptTask", |call| save(call, AssetType::LSL_TEXT)),
    Capability::new("UpdateSettingsTaskInventory", |call| save(call, AssetType::SETTINGS)),
    Capability::new("UpdateMaterialTaskInventory", |call| save(call, AssetType::MATERIAL)),
];

impl From<BadEdit> for Refusal {
    fn from(error: BadEdit) -> Self {
        Self(error.to_string())
    }
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, request: RequestTaskInventory| {
        // A viewer asks about whatever is selected, which may have just gone.
        let prim = prim_id(region, request.inventory_data.local_id);
        prim.map_or(Ok(()), |prim| listing::send(region, agent, prim))
    });
    handlers.on(|region, agent, request: UpdateTaskInventory| {
        let (prim, asked) =
            (prim_id(region, request.update_data.local_id)?, request.inventory_data);
        if find(&region.scene, agent, prim, asked.item_id).is_err() {
            return put_in(region, agent, prim, asked.item_id, true);
        }
        let updated = update(region, agent, prim, asked);
        listing::after(region, agent, prim, updated)
    });
    handlers.on(|region, agent, request: RemoveTaskInventory| {
        let prim = prim_id(region, request.inventory_data.local_id)?;
        let removed = remove(region, agent, prim, request.inventory_data.item_id);
        listing::after(region, agent, prim, removed)
    });
    handlers.on(move_out);
    handlers.on(add_script);
}

fn prim_id(region: &Region, id: LocalId) -> Result<PrimId, BadEdit> {
    let objects = region.scene.objects();
    objects.find_local(id).and_then(|place| Some(objects.prim(place)?.id)).ok_or(BadEdit::Gone)
}

fn holder(scene: &Scene, prim: PrimId) -> Result<(&Object, &Prim), BadEdit> {
    let place = scene.objects().find(prim).ok_or(BadEdit::Gone)?;
    let object = scene.objects().get(place.object).map(|object| &**object);
    object.zip(scene.objects().prim(place)).ok_or(BadEdit::Gone)
}

/// An item in a prim, and what this person may do with it.
pub fn find(
    scene: &Scene,
    agent: AgentId,
    prim: PrimId,
    id: ItemId,
) -> Result<(TaskItem, ContentRights), Refusal> {
    let (object, prim) = holder(scene, prim)?;
    let item = prim.inventory.iter().find(|item| item.id == id);
    let item = item.ok_or_else(|| Refusal("That item is not in the object.".into()))?;
    Ok((item.clone(), scene.rights_over_contents(agent, object)(item)))
}

pub fn require(allowed: bool, verb: &str, item: &TaskItem) -> Handled {
    allowed
        .then_some(())
        .ok_or_else(|| Refusal(format!("You do not have permission to {verb} {}.", item.name)))
}

/// What is worn is saved to its item only now and then, so a crash could lose or double an item
/// that cannot be copied on its way in or out.
pub fn check_stored(scene: &Scene, prim: PrimId) -> Handled {
    if scene.objects().slot_of_id(prim).is_some_and(|it| scene.objects().wearing(it).is_some()) {
        return Err(Refusal("Rez the attachment first: that item cannot be copied.".into()));
    }
    Ok(())
}

fn check_adding(scene: &Scene, agent: AgentId, prim: PrimId, item: &TaskItem) -> Handled {
    let (object, prim) = holder(scene, prim)?;
    if !scene.may_add_contents(agent, object, item.asset_type, item.permissions.owner) {
        return Err(Refusal(format!(
            "You do not have permission to put {} in {}.",
            item.name, prim.name
        )));
    }
    if prim.inventory.len() >= MAX_CONTENTS {
        return Err(Refusal(format!("A prim holds at most {MAX_CONTENTS} items.")));
    }
    Ok(scene.check_room_for_items(prim.id, 1)?)
}

fn add(region: &mut Region, agent: AgentId, prim: PrimId, item: TaskItem) -> Handled {
    let added = check_adding(&region.scene, agent, prim, &item)
        .and_then(|()| Ok(region.scene.put_contents(prim, vec![item])?));
    listing::after(region, agent, prim, added)
}

/// From the person's inventory or the library. `runs` is for a script.
fn put_in(region: &mut Region, agent: AgentId, prim: PrimId, id: ItemId, runs: bool) -> Handled {
    let claims = region.simulator.claims.clone();
    let read = move |services: &Services| {
        claims.read(services, agent, id).and_then(|(item, claim)| match item.is_link() {
            true => Err(Refusal("A link cannot go in an object.".into())),
            false => Ok((item_into_prim(item, agent), claim)),
        })
    };
    region.with_services(agent, read, move |region, (mut item, claim): (TaskItem, _)| {
        item.set_mark(ScriptNote::Stopped, item.is_script() && !runs);
        let Some(claim) = claim else { return add(region, agent, prim, item) };
        check_adding(&region.scene, agent, prim, &item)?;
        check_stored(&region.scene, prim)?;
        region.hand_in(
            agent,
            claim,
            Goods::Contents { prim, items: vec![item] },
            showing(agent, prim),
        )
    })
}

/// A callback that shows a person the prim's contents, and the refusal if there is one.
fn showing(agent: AgentId, prim: PrimId) -> impl FnOnce(&mut Region, Result<Arrived, Refusal>) {
    move |region, outcome| {
        let shown = listing::after(region, agent, prim, outcome.map(drop));
        region.report(agent, shown);
    }
}

fn add_script(region: &mut Region, agent: AgentId, request: RezScript) -> Handled {
    let (prim, asked) =
        (prim_id(region, request.update_block.object_local_id)?, request.inventory_block);
    if !asked.item_id.is_nil() {
        return put_in(region, agent, prim, asked.item_id, request.update_block.enabled);
    }
    let asset = text_asset(AssetType::LSL_TEXT, SAMPLE_SCRIPT);
    let mut item = Item::new(agent, FolderId::NIL, asked.name, asset.id, asset.kind);
    item.description = asked.description;
    item.permissions = share_masks(
        item.permissions,
        [asked.group_mask, asked.everyone_mask, asked.next_owner_mask],
    );
    region.with_services(
        agent,
        move |services| Ok(services.assets.store(&asset)?),
        move |region, _| add(region, agent, prim, item_into_prim(item, agent)),
    )
}

fn update(
    region: &mut Region,
    agent: AgentId,
    prim: PrimId,
    asked: update_task_inventory::InventoryData,
) -> Handled {
    let (mut item, rights) = find(&region.scene, agent, prim, asked.item_id)?;
    let relabels = asked.name != item.name || asked.description != item.description;
    require(rights.may_edit || rights.may_share && !relabels, "change", &item)?;
    (item.name, item.description) = (asked.name, asked.description);
    if rights.may_share {
        item.permissions = share_masks(
            item.permissions,
            [asked.group_mask, asked.everyone_mask, asked.next_owner_mask],
        );
        if item.asset_type == AssetType::OBJECT {
            item.flags |= Item::SLAM_PERMISSIONS;
        }
    }
    Ok(region.scene.put_contents(prim, vec![item])?)
}

fn remove(region: &mut Region, agent: AgentId, prim: PrimId, id: ItemId) -> Handled {
    let (item, rights) = find(&region.scene, agent, prim, id)?;
    require(rights.may_remove, "remove", &item)?;
    Ok(region.scene.remove_contents(prim, &[id])?)
}

fn move_out(region: &mut Region, agent: AgentId, request: MoveTaskInventory) -> Handled {
    let prim = prim_id(region, request.inventory_data.local_id)?;
    let (item, rights) = find(&region.scene, agent, prim, request.inventory_data.item_id)?;
    require(rights.may_take, "take", &item)?;
    let shelf = Shelf::Folder(request.agent_data.folder_id);
    take_out(region, agent, prim, vec![item], shelf, showing(agent, prim))
}

/// Gives a person copies of these items or, of those that cannot be copied, the items themselves.
/// `then` runs only if there are any such.
pub fn take_out(
    region: &mut Region,
    agent: AgentId,
    prim: PrimId,
    items: Vec<TaskItem>,
    shelf: Shelf,
    then: impl FnOnce(&mut Region, Result<Arrived, Refusal>) + Send + 'static,
) -> Handled {
    if items.iter().all(|item| item.permissions.owner.contains(PermissionMask::COPY)) {
        return region.hand_copy(agent, Goods::Contents { prim, items }, shelf);
    }
    hand_over(region, agent, prim, items, shelf, then)
}

/// As [`take_out`], for a person who need not be here. Copies too go by way of the journal.
pub fn hand_over(
    region: &mut Region,
    agent: AgentId,
    prim: PrimId,
    items: Vec<TaskItem>,
    shelf: Shelf,
    then: impl FnOnce(&mut Region, Result<Arrived, Refusal>) + Send + 'static,
) -> Handled {
    let unique = items.iter().filter(|item| !item.permissions.owner.contains(PermissionMask::COPY));
    let unique: Vec<_> = unique.map(|item| item.id).collect();
    region.check_room_to_hand_over(1)?;
    if !unique.is_empty() {
        check_stored(&region.scene, prim)?;
        region.scene.remove_contents(prim, &unique)?;
    }
    region.hand_out(agent, Goods::Contents { prim, items }, shelf, then);
    Ok(())
}

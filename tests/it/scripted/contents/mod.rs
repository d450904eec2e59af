//! Scripts and the items in their prims.

mod giving;
mod linkset_data;
mod reading;
mod rezzing;

use super::*;
use heartland::services::{FolderType, Item};

const NO_COPY: PermissionMask = PermissionMask::FULL.difference(PermissionMask::COPY);
const NO_TRANSFER: PermissionMask = PermissionMask::FULL.difference(PermissionMask::TRANSFER);

fn item(world: &World, name: &str, kind: AssetType, data: impl Into<Vec<u8>>) -> TaskItem {
    let asset = Asset::new(AssetId::random(), kind, data.into());
    world.services().assets.store(&asset).unwrap();
    Item::new(AgentId::NIL, FolderId::NIL, name, asset.id, kind).into()
}

fn card(world: &World, name: &str, rights: PermissionMask) -> TaskItem {
    let text = heartland::protocol::notecard::with_text(name);
    limited(item(world, name, AssetType::NOTECARD, text), rights)
}

fn limited(mut item: TaskItem, rights: PermissionMask) -> TaskItem {
    (item.permissions.base, item.permissions.owner) = (rights, rights);
    item
}

/// A box with one script and these items.
fn stocked(world: &World, owner: AgentId, source: &str, items: Vec<TaskItem>) -> Prim {
    let mut prim = boxed(world, owner, &[source]);
    prim.inventory.extend(items.into_iter().map(|item| TaskItem { owner, ..item }));
    prim
}

fn stock(world: &mut World, owner: Guest, source: &str, items: Vec<TaskItem>) -> PrimId {
    let prim = stocked(world, world[owner].agent, source, items);
    put(world, Object::new(prim))
}

fn names(world: &mut World, id: PrimId) -> Vec<String> {
    prim(world, id).inventory.into_iter().map(|item| item.name).collect()
}

/// What a guest has heard by the end of so many more seconds.
fn after(world: &mut World, guest: Guest, seconds: f32) -> Vec<String> {
    world.run(seconds);
    heard(world, guest)
}

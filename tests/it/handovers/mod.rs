//! Objects and items on their way between a region and inventories.

mod contents;
mod crashes;
mod returns;
mod rights;
mod taking;

use crate::harness::{Guest, World};
use glam::Vec3;
use heartland::protocol::Message;
use heartland::protocol::messages::*;
use heartland::services::{FolderType, Item};
use region_format::{AgentId, AssetId, AssetType, ItemId, LocalId, Object, Prim, TaskItem};
use region_format::{PermissionMask as Mask, Permissions};
use std::sync::Arc;
use uuid::Uuid;

const COPY: u8 = 1;
const TAKE: u8 = 4;
const GODS_COPY: u8 = 5;
const DELETE: u8 = 6;
const RETURN: u8 = 9;
const OBJECTS: FolderType = FolderType(6);
const NOTECARDS: FolderType = FolderType(7);
const SPOT: Vec3 = Vec3::new(120.0, 120.0, 30.0);

/// Test One, who owns the land, and Test Two.
fn start() -> (World, Guest, Guest) {
    let mut world = World::default();
    let one = world.enter("Test One", 128.0, 128.0);
    let two = world.enter("Test Two", 131.0, 128.0);
    (world, one, two)
}

/// A metre box named Crate, at `SPOT` unless it is changed.
fn build(world: &mut World, owner: AgentId, change: impl FnOnce(&mut Prim)) -> LocalId {
    let scene = &mut world.region().scene;
    let id = scene.new_local_id();
    let mut prim = Prim { name: "Crate".into(), ..Prim::new_box(id, owner, SPOT, Vec3::ONE) };
    change(&mut prim);
    scene.add_object(Arc::new(Object::new(prim)));
    world.run(0.2);
    id
}

fn lacking(rights: Mask) -> Permissions {
    let all = Permissions::default();
    Permissions { base: all.base - rights, owner: all.owner - rights, ..all }
}

fn note(owner: AgentId, permissions: Permissions) -> TaskItem {
    let (id, asset, asset_type) = (ItemId::random(), AssetId::random(), AssetType::NOTECARD);
    TaskItem {
        id,
        asset,
        asset_type,
        name: "Note".into(),
        owner,
        permissions,
        ..Default::default()
    }
}

fn standing(world: &mut World) -> Vec<Arc<Object>> {
    world.region().scene.view().to_content().objects
}

/// The items in one of a person's system folders.
fn items(world: &World, owner: AgentId, kind: FolderType) -> Vec<Item> {
    let inventory = &world.services().inventory;
    let folder = inventory.system_folder(owner, kind).unwrap().id;
    inventory.contents(owner, folder).unwrap().unwrap().items
}

/// Sends a message, and gives the alerts that followed.
fn ask(world: &mut World, guest: Guest, message: &impl Message) -> String {
    let before = world[guest].all::<AlertMessage>().len();
    world[guest].send(message);
    world.run(0.8);
    let alerts = world[guest].all::<AlertMessage>().split_off(before);
    alerts.into_iter().map(|alert| alert.alert_data.message).collect()
}

fn derez_request(world: &World, guest: Guest, destination: u8, ids: &[LocalId]) -> DeRezObject {
    let block = |&object_local_id: &LocalId| de_rez_object::ObjectData { object_local_id };
    DeRezObject {
        agent_data: world[guest].agent_data(),
        agent_block: de_rez_object::AgentBlock {
            destination,
            transaction_id: Uuid::new_v4(),
            packet_count: 1,
            ..Default::default()
        },
        object_data: ids.iter().map(block).collect(),
    }
}

fn derez(world: &mut World, guest: Guest, destination: u8, ids: &[LocalId]) -> String {
    let request = derez_request(world, guest, destination, ids);
    ask(world, guest, &request)
}

/// Rests the item on a point in the air at 125, 125, 40.
fn rez_request(world: &World, guest: Guest, item: ItemId) -> RezObject {
    let mut request = RezObject::default();
    (request.agent_data.agent_id, request.agent_data.session_id) =
        (world[guest].agent, world[guest].session);
    (request.rez_data.bypass_raycast, request.rez_data.ray_end) =
        (1, Vec3::new(125.0, 125.0, 40.0));
    request.inventory_data.item_id = item;
    request
}

fn rez(world: &mut World, guest: Guest, item: ItemId) -> String {
    let request = rez_request(world, guest, item);
    ask(world, guest, &request)
}

/// The item of a box with these permissions that the person has taken.
fn taken(world: &mut World, guest: Guest, permissions: Permissions) -> Item {
    let agent = world[guest].agent;
    let id = build(world, agent, |prim| prim.permissions = permissions);
    assert_eq!(derez(world, guest, TAKE, &[id]), "");
    items(world, agent, OBJECTS).remove(0)
}

fn gift(world: &World, from: Guest, to: AgentId, item: ItemId) -> ImprovedInstantMessage {
    let message_block = improved_instant_message::MessageBlock {
        to_agent_id: to.0,
        dialog: 4,
        binary_bucket: [&[6][..], item.0.as_bytes()].concat(),
        ..Default::default()
    };
    ImprovedInstantMessage {
        agent_data: world[from].agent_data(),
        message_block,
        ..Default::default()
    }
}

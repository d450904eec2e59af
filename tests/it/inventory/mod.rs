//! Inventories and the library, as a viewer uses them.

mod archives;
mod arranging;
mod content;
mod fetching;
mod gifts;

use crate::harness::{Guest, World, post};
use heartland::protocol::Message;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::services::{Change, Contents, Folder, FolderType, Item};
use region_format::{AgentId, AssetId, AssetType, FolderId, ItemId, PermissionMask as Mask};
use uuid::Uuid;

/// Test One and Test Two, in the world.
fn start() -> (World, Guest, Guest) {
    let mut world = World::default();
    let one = world.enter("Test One", 128.0, 128.0);
    let two = world.enter("Test Two", 131.0, 128.0);
    (world, one, two)
}

fn system(world: &World, owner: AgentId, kind: i16) -> FolderId {
    world.services().inventory.system_folder(owner, FolderType(kind)).unwrap().id
}

fn stored(world: &World, owner: AgentId, id: ItemId) -> Option<Item> {
    world.services().inventory.item(owner, id).unwrap()
}

fn everything(world: &World, owner: AgentId) -> Vec<Contents> {
    let inventory = &world.services().inventory;
    let folders = inventory.skeleton(owner).unwrap();
    folders.iter().map(|folder| inventory.contents(owner, folder.id).unwrap().unwrap()).collect()
}

fn new_folder(world: &World, owner: AgentId, parent: FolderId, name: &str) -> FolderId {
    let folder = Folder::new(parent, name);
    world.services().inventory.change(owner, vec![Change::AddFolder(folder.clone())]).unwrap();
    folder.id
}

/// A notecard whose owner lacks these rights.
fn new_item(world: &World, owner: AgentId, folder: FolderId, lacking: Mask) -> Item {
    let mut item = Item::new(owner, folder, "Note", AssetId::random(), AssetType::NOTECARD);
    item.permissions.base -= lacking;
    item.permissions.owner -= lacking;
    world.services().inventory.add_item(&item).unwrap();
    item
}

/// Sends a message, and gives the alerts that followed.
fn ask(world: &mut World, guest: Guest, message: &impl Message) -> String {
    let before = world[guest].all::<AlertMessage>().len();
    world[guest].send(message);
    world.run(0.3);
    let alerts = world[guest].all::<AlertMessage>().into_iter().skip(before);
    alerts.map(|alert| alert.alert_data.message).collect()
}

#[track_caller]
fn done(world: &mut World, guest: Guest, message: &impl Message) {
    assert_eq!(ask(world, guest, message), "");
}

/// The person is given this reason, and nobody's inventory changes.
#[track_caller]
fn refused(world: &mut World, guest: Guest, message: &impl Message, reason: &str) {
    let all = |world: &World| {
        let account = |name: &str| world.services().accounts.by_name(&name.parse().unwrap());
        ["Test One", "Test Two"].map(|name| everything(world, account(name).unwrap().unwrap().id))
    };
    let before = all(world);
    let alert = ask(world, guest, message);
    assert!(alert.contains(reason), "{alert:?}");
    assert_eq!(all(world), before);
}

fn call(world: &mut World, guest: Guest, name: &str, body: Llsd) -> Llsd {
    let url = world.capability(guest, name).expect(name);
    let response = world.http(post(&url, body.to_xml()));
    assert_eq!(response.status, 200, "{}", String::from_utf8_lossy(&response.body));
    Llsd::from_xml(&response.body).unwrap()
}

fn fetch(world: &mut World, guest: Guest, folder: FolderId) -> Llsd {
    let body = llsd_map! { "folders" => [llsd_map! { "folder_id" => folder }] };
    call(world, guest, "FetchInventoryDescendents2", body)["folders"][0].clone()
}

/// The item that the viewer was last told of, in answer to this callback.
#[track_caller]
fn created(world: &World, guest: Guest, callback_id: u32) -> Item {
    let told = world[guest].last::<UpdateCreateInventoryItem>().unwrap().inventory_data.remove(0);
    let item = stored(world, world[guest].agent, told.item_id).unwrap();
    assert_eq!(told.callback_id, callback_id);
    assert_eq!((told.folder_id, told.asset_id, &told.name), (item.folder, item.asset, &item.name));
    item
}

fn creation(
    world: &World,
    guest: Guest,
    kind: AssetType,
    transaction: Uuid,
) -> CreateInventoryItem {
    let inventory_block = create_inventory_item::InventoryBlock {
        callback_id: 7,
        transaction_id: transaction,
        next_owner_mask: Mask::FULL.bits(),
        r#type: kind.0,
        name: "New".into(),
        ..Default::default()
    };
    CreateInventoryItem { agent_data: world[guest].agent_data(), inventory_block }
}

fn create(world: &mut World, guest: Guest, kind: AssetType) -> Item {
    let request = creation(world, guest, kind, Uuid::nil());
    done(world, guest, &request);
    created(world, guest, 7)
}

/// Asks for an item to be as this one is.
fn update(world: &World, guest: Guest, item: &Item) -> UpdateInventoryItem {
    let mut request = UpdateInventoryItem::default();
    request.agent_data.agent_id = world[guest].agent;
    request.agent_data.session_id = world[guest].session;
    request.inventory_data.push(update_inventory_item::InventoryData {
        item_id: item.id,
        name: item.name.clone(),
        base_mask: item.permissions.base.bits(),
        owner_mask: item.permissions.owner.bits(),
        everyone_mask: item.permissions.everyone.bits(),
        next_owner_mask: item.permissions.next_owner.bits(),
        flags: item.flags,
        ..Default::default()
    });
    request
}

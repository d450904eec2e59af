//! The items inside prims.

use super::*;
use crate::harness::{llsd_of, post};
use heartland::protocol::llsd::{Llsd, llsd_map};

pub fn new_note(world: &World, owner: AgentId, permissions: Permissions) -> Item {
    let inventory = &world.services().inventory;
    let folder = inventory.system_folder(owner, NOTECARDS).unwrap().id;
    let item = Item::new(owner, folder, "Note", AssetId::random(), AssetType::NOTECARD);
    let item = Item { permissions, ..item };
    inventory.add_item(&item).unwrap();
    item
}

pub fn put_request(
    world: &World,
    guest: Guest,
    prim: LocalId,
    item: ItemId,
) -> UpdateTaskInventory {
    let mut request =
        UpdateTaskInventory { agent_data: world[guest].agent_data(), ..Default::default() };
    (request.update_data.local_id, request.inventory_data.item_id) = (prim, item);
    request
}

pub fn move_request(world: &World, guest: Guest, prim: LocalId, item: ItemId) -> MoveTaskInventory {
    let mut request = MoveTaskInventory::default();
    (request.agent_data.agent_id, request.agent_data.session_id) =
        (world[guest].agent, world[guest].session);
    (request.inventory_data.local_id, request.inventory_data.item_id) = (prim, item);
    request
}

fn put(world: &mut World, guest: Guest, prim: LocalId, item: ItemId, name: &str) -> String {
    let mut request = put_request(world, guest, prim, item);
    request.inventory_data.name = name.into();
    ask(world, guest, &request)
}

fn remove(world: &mut World, guest: Guest, local_id: LocalId, item_id: ItemId) -> String {
    let (agent_data, inventory_data) =
        (world[guest].agent_data(), remove_task_inventory::InventoryData { local_id, item_id });
    ask(world, guest, &RemoveTaskInventory { agent_data, inventory_data })
}

fn inside(world: &mut World) -> Vec<TaskItem> {
    standing(world)[0].root().inventory.clone()
}

/// The serial, and the file if one is named.
fn listing(world: &mut World, guest: Guest, local_id: LocalId) -> (i16, Option<String>) {
    let (agent_data, inventory_data) =
        (world[guest].agent_data(), request_task_inventory::InventoryData { local_id });
    ask(world, guest, &RequestTaskInventory { agent_data, inventory_data });
    let reply = world[guest].last::<ReplyTaskInventory>().unwrap().inventory_data;
    if reply.filename.is_empty() {
        return (reply.serial, None);
    }
    let (id, mut file) = (rand::random(), Vec::new());
    let xfer_id = request_xfer::XferID { id, filename: reply.filename, ..Default::default() };
    ask(world, guest, &RequestXfer { xfer_id });
    for packet in 0.. {
        let sent = world[guest].last::<SendXferPacket>().unwrap();
        assert_eq!((sent.xfer_id.id, sent.xfer_id.packet & 0xffff), (id, packet));
        file.extend(sent.data_packet.data);
        ask(
            world,
            guest,
            &ConfirmXferPacket { xfer_id: confirm_xfer_packet::XferID { id, packet } },
        );
        if sent.xfer_id.packet != packet {
            break;
        }
    }
    (reply.serial, Some(String::from_utf8(file.split_off(4)).unwrap()))
}

#[test]
fn v92_contents_are_listed_by_xfer_with_a_serial_that_rises() {
    let (mut world, one, two) = start();
    let agent = world[one].agent;
    let (prim, item) =
        (build(&mut world, agent, |_| ()), new_note(&world, agent, Permissions::default()));
    assert_eq!(listing(&mut world, one, prim), (0, None));
    assert_eq!(
        put(&mut world, one, prim, item.id, "") + &put(&mut world, one, prim, item.id, ""),
        ""
    );
    let (serial, file) = listing(&mut world, one, prim);
    let (file, asset) = (file.unwrap(), item.asset.to_string());
    assert!(serial == 2 && file.contains("\tname\tNote 1|\n") && file.contains(&asset), "{file}");
    assert!(!listing(&mut world, two, prim).1.unwrap().contains(&asset));

    let both = inside(&mut world);
    assert_eq!(
        put(&mut world, one, prim, both[0].id, "A|\nB")
            + &remove(&mut world, one, prim, both[1].id),
        ""
    );
    let (serial, file) = listing(&mut world, one, prim);
    assert!(serial == 4 && file.unwrap().contains("\tname\tA  B|\n"));
    let request = move_request(&world, one, prim, both[0].id);
    assert_eq!(ask(&mut world, one, &request), "");
    assert_eq!((inside(&mut world).len(), items(&world, agent, NOTECARDS).len()), (1, 2));
}

#[test]
fn a_stranger_changes_nothing_and_a_full_prim_takes_no_more() {
    let (mut world, one, two) = start();
    let held = note(world[one].agent, lacking(Mask::MODIFY));
    let prim = build(&mut world, held.owner, |prim| prim.inventory.push(held.clone()));
    let own = new_note(&world, world[two].agent, lacking(Mask::COPY));
    let request = move_request(&world, two, prim, held.id);
    for refusal in [
        put(&mut world, two, prim, own.id, ""),
        put(&mut world, two, prim, held.id, "Note"),
        put(&mut world, one, prim, held.id, "Renamed"),
        remove(&mut world, two, prim, held.id),
        ask(&mut world, two, &request),
    ] {
        assert!(refusal.contains("permission"), "{refusal:?}");
    }
    let full = build(&mut world, own.owner, |prim| prim.inventory = vec![held.clone(); 4096]);
    assert!(put(&mut world, two, full, own.id, "").contains("at most 4096"));
    assert_eq!((inside(&mut world), items(&world, own.owner, NOTECARDS)), (vec![held], vec![own]));
}

#[test]
fn a_no_copy_object_goes_into_a_prim_and_is_rezzed_from_it_once() {
    let (mut world, one, _) = start();
    let item = taken(&mut world, one, lacking(Mask::COPY));
    let prim = build(&mut world, item.owner, |_| ());
    assert_eq!(put(&mut world, one, prim, item.id, ""), "");
    let id = inside(&mut world)[0].id;
    let mut request = rez_request(&world, one, id);
    request.rez_data.from_task_id = standing(&mut world)[0].id();
    world[one].send(&request);
    assert!(ask(&mut world, one, &request).contains("not in the object"));
    assert_eq!((standing(&mut world).len(), inside(&mut world)), (2, vec![]));
    assert_eq!(items(&world, item.owner, OBJECTS), []);
}

fn save(world: &mut World, guest: Guest, capability: &str, item: ItemId, bytes: &str) -> Llsd {
    let body = llsd_map! { "task_id" => standing(world)[0].id(), "item_id" => item };
    let url = world.capability(guest, capability).expect(capability);
    let offer = llsd_of(&world.http(post(&url, body.to_xml())));
    match offer["state"].as_str() {
        "upload" => llsd_of(&world.http(post(&offer["uploader"].to_text(), bytes))),
        _ => offer,
    }
}

#[test]
fn v68_v93_what_is_in_a_prim_is_saved_by_capability() {
    let (mut world, one, two) = start();
    let agent = world[one].agent;
    let notecard = heartland::protocol::notecard::with_text("Hello");
    let cases = [
        ("UpdateNotecardTaskInventory", AssetType::NOTECARD, notecard.as_str()),
        ("UpdateScriptTask", AssetType::LSL_TEXT, "default {}"),
        ("UpdateSettingsTaskInventory", AssetType::SETTINGS, "<llsd/>"),
        ("UpdateMaterialTaskInventory", AssetType::MATERIAL, "<llsd/>"),
    ];
    let held = cases
        .map(|(_, asset_type, _)| TaskItem { asset_type, ..note(agent, Permissions::default()) });
    build(&mut world, agent, |prim| prim.inventory = held.to_vec());
    for (index, (capability, _, text)) in cases.into_iter().enumerate() {
        let (id, other) = (held[index].id, held[(index + 1) % 4].id);
        assert_eq!(save(&mut world, two, capability, id, text)["state"].as_str(), "error");
        assert_eq!(save(&mut world, one, capability, other, text)["state"].as_str(), "error");
        let asset = AssetId(save(&mut world, one, capability, id, text)["new_asset"].as_uuid());
        assert_eq!(inside(&mut world)[index].asset, asset);
        assert_eq!(world.services().assets.get(asset).unwrap().unwrap().data, text.as_bytes());
    }
}

#[test]
fn a_new_script_is_stored_and_said_to_run() {
    let (mut world, one, _) = start();
    let agent = world[one].agent;
    let mut request = RezScript::default();
    (request.agent_data.agent_id, request.agent_data.session_id) = (agent, world[one].session);
    request.update_block.object_local_id = build(&mut world, agent, |_| ());
    request.inventory_block.name = "New Script".into();
    assert_eq!(ask(&mut world, one, &request), "");
    let script = inside(&mut world).remove(0);
    assert_eq!(
        world.services().assets.get(script.asset).unwrap().unwrap().kind,
        AssetType::LSL_TEXT
    );

    let asked =
        get_script_running::Script { object_id: standing(&mut world)[0].id(), item_id: script.id };
    ask(&mut world, one, &GetScriptRunning { script: asked });
    let reply = &world[one].events_named("ScriptRunningReply")[0]["Script"][0];
    assert_eq!((reply["ItemID"].as_uuid(), &reply["Running"]), (script.id.0, &Llsd::from(true)));
}

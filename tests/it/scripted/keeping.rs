//! A script's state through restarts, inventories and journeys.

use super::*;
use crate::travel::{pair, teleport};
use heartland::services::{FolderType, Item};

pub fn only_object(world: &World, guest: Guest) -> Item {
    let (inventory, owner) = (&world.services().inventory, world[guest].agent);
    let folder = inventory.system_folder(owner, FolderType(6)).unwrap().id;
    inventory.contents(owner, folder).unwrap().unwrap().items.remove(0)
}

/// The item of a counter that has counted to one.
pub(super) fn taken_counter(world: &mut World, guest: Guest) -> ItemId {
    let id = build(world, guest, &[COUNTER]);
    assert_eq!(touch(world, guest, id), ["new", "1"]);
    taken(world, guest, id)
}

pub fn taken(world: &mut World, guest: Guest, id: PrimId) -> ItemId {
    let object_data = vec![de_rez_object::ObjectData { object_local_id: prim(world, id).local_id }];
    let agent_block =
        de_rez_object::AgentBlock { destination: 4, packet_count: 1, ..Default::default() };
    send(
        world,
        guest,
        &DeRezObject { agent_data: world[guest].agent_data(), agent_block, object_data },
    );
    assert_eq!(world.region().scripts.count(), 0);
    only_object(world, guest).id
}

pub fn wear(world: &mut World, guest: Guest, item_id: ItemId) -> Vec<String> {
    let object_data = rez_single_attachment_from_inv::ObjectData { item_id, ..Default::default() };
    send(
        world,
        guest,
        &RezSingleAttachmentFromInv { agent_data: world[guest].agent_data(), object_data },
    )
}

#[test]
fn state_outlives_a_restart_and_a_crash() {
    let (mut world, one) = start();
    let id = build(&mut world, one, &[COUNTER]);
    assert_eq!(touch(&mut world, one, id), ["new", "1"]);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    heard(&mut world, one);
    assert_eq!(say(&mut world, one, 5, "x"), ["2"]);
    world.run(2.5);
    let mut world = world.crash();
    let one = world.enter("Test One", 100.0, 100.0);
    heard(&mut world, one);
    assert_eq!(say(&mut world, one, 5, "x"), ["3"]);
}

#[test]
fn a_busy_script_is_journalled_seldom_and_together_with_its_prim() {
    let (mut world, one) = start();
    let source = r#"integer n; default {
        state_entry() { llSetTimerEvent(0.05); }
        timer() { if ((string)n != llGetObjectDesc() && n) llSetObjectName("torn"); llSetObjectDesc((string)(++n)); }
    }"#;
    let id = build(&mut world, one, &[source]);
    let mut on_disk = Vec::new();
    for _ in 0..20 {
        world.run(0.5);
        on_disk.push(world.on_disk().objects[0].root().description.clone());
    }
    on_disk.dedup();
    assert!(on_disk.len() == 2, "{on_disk:?}");
    let mut world = world.crash();
    world.run(1.0);
    let after = prim(&mut world, id);
    assert_eq!(after.name, "Box");
    assert!(after.description.parse::<u32>().unwrap() > on_disk[1].parse().unwrap());
}

#[test]
fn state_is_taken_and_rezzed() {
    let (mut world, one) = start();
    let mut request = RezObject::default();
    request.inventory_data.item_id = taken_counter(&mut world, one);
    (request.agent_data.agent_id, request.agent_data.session_id) =
        (world[one].agent, world[one].session);
    (request.rez_data.bypass_raycast, request.rez_data.ray_end) = (1, SPOT);
    assert_eq!(send(&mut world, one, &request), ["rezzed"]);
    assert_eq!(say(&mut world, one, 5, "x"), ["2"]);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    assert!(!heard(&mut world, one).contains(&"rezzed".into()));
}

#[test]
fn an_attachment_keeps_its_state_and_is_saved_only_when_it_comes_off() {
    let (mut world, one) = start();
    let item_id = taken_counter(&mut world, one);
    assert_eq!(wear(&mut world, one, item_id), ["rezzed", "on"]);
    // Its first point is saved.
    world.run(2.0);
    let asset = only_object(&world, one).asset;
    assert_eq!(say(&mut world, one, 5, "x"), ["2"]);
    world.run(5.0);
    assert_eq!(only_object(&world, one).asset, asset);

    let object_data =
        detach_attachment_into_inv::ObjectData { agent_id: world[one].agent, item_id };
    assert_eq!(send(&mut world, one, &DetachAttachmentIntoInv { object_data }), ["off"]);
    assert_eq!(wear(&mut world, one, item_id), ["rezzed", "on"]);
    assert_eq!(say(&mut world, one, 5, "x"), ["3"]);
    world[one].log_out();
    world.run(1.0);
    let one = world.enter("Test One", 100.0, 100.0);
    assert_eq!(say(&mut world, one, 5, "x"), ["rezzed", "on", "4"]);
}

#[test]
fn an_attachment_goes_on_after_a_teleport_to_another_simulator() {
    let mut world = pair(true).start();
    let one = world.enter("Test One", 100.0, 100.0);
    let item = taken_counter(&mut world, one);
    wear(&mut world, one, item);
    world.run(2.0);
    assert_eq!(say(&mut world, one, 5, "x"), ["2"]);
    let asset = only_object(&world, one).asset;
    teleport(&mut world, one, 1, SPOT);
    world.run(2.0);
    assert_eq!(say(&mut world, one, 5, "x"), ["changed 256", "changed 512", "3"]);
    assert_eq!(only_object(&world, one).asset, asset);
}

#[test]
fn an_object_crosses_in_the_middle_of_a_handler_with_its_timer() {
    let mut world = pair(true).start();
    let one = world.enter("Test One", 250.0, 100.0);
    world.run(1.5);
    let source = r#"default {
        state_entry() {
            string here = llGetRegionName();
            llSetTimerEvent(3);
            llSetPos(llGetPos() + <8, 0, 0>);
            llSay(0, here + " to " + llGetRegionName());
        }
        changed(integer what) { llSay(0, (string)what); }
        timer() { llSay(0, (string)llRound(llGetTime())); llDie(); }
    }"#;
    let traveller =
        Prim { position: SPOT.with_x(252.0), ..boxed(&world, world[one].agent, &[source]) };
    put(&mut world, Object::new(traveller));
    world.run(5.0);
    assert_eq!(heard(&mut world, one), ["Alpha to Beta", "256", "3"]);
    assert_eq!([0, 1].map(|index| world.region_at(index).scripts.count()), [0, 0]);
}

#[test]
fn a_state_that_is_opensimulators_or_damaged_gives_way_to_a_fresh_start() {
    let (mut world, one) = start();
    let mut theirs = Object::new(boxed(&world, world[one].agent, &[COUNTER; 3]));
    theirs.root_mut().inventory[1].set_note(ScriptNote::State, Some("AAAA"));
    let state = |item: &TaskItem, runs| {
        let id = item.id;
        format!(
            r#"<State UUID="{id}"><ScriptState><Running>{runs}</Running></ScriptState></State>"#
        )
    };
    let items = &theirs.root().inventory;
    let states = state(&items[0], "True") + &state(&items[2], "False");
    let state = &format!("<ScriptData><ScriptStates>{states}</ScriptStates></ScriptData>");
    let theirs = xml::read_travelling(&xml::write_object(&theirs), state).unwrap();
    assert!(xml::write_travelling(&theirs).1.is_some());
    let id = put(&mut world, theirs);
    world.run(2.5);
    assert_eq!(heard(&mut world, one), ["new", "new"]);
    assert_eq!(xml::write_travelling(&object(&mut world, id)).1, None);
    assert!(prim(&mut world, id).inventory[2].note(ScriptNote::Stopped).is_some());
}

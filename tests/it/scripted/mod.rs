//! Scripts in regions.

mod changes;
mod collisions;
mod contents;
mod controls;
pub mod driving;
mod editing;
mod guards;
mod keeping;
mod land;
mod links;
mod lives;
mod mangling;
mod motion;
mod npcs;
mod outside;
mod people;
mod prims;
mod recorded;
mod reshaping;
mod samples;
mod scheduling;
mod sensing;
mod sounds;
mod surfaces;
mod talking;
mod touching;
mod vehicles;

use crate::harness::{GROUND, Guest, World};
use glam::{Vec3, vec3};
use heartland::protocol::Message;
use heartland::protocol::messages::*;
use region_format::*;
use std::sync::Arc;

const SPOT: Vec3 = vec3(102.0, 100.0, GROUND + 0.5);

/// Says how often it has been touched, or told anything on channel 5.
const COUNTER: &str = r#"
integer count;
default {
    state_entry() { llListen(5, "", "", ""); llOwnerSay("new"); }
    touch_start(integer n) { llOwnerSay((string)(++count)); }
    listen(integer channel, string name, key id, string text) { llOwnerSay((string)(++count)); }
    on_rez(integer parameter) { llOwnerSay("rezzed"); }
    attach(key id) { llOwnerSay(llList2String(["off", "on"], id != NULL_KEY)); }
    changed(integer what) { llOwnerSay("changed " + (string)what); }
}"#;

/// Test One, who owns the land, beside `SPOT`.
fn start() -> (World, Guest) {
    let mut world = World::default();
    let one = world.enter("Test One", 100.0, 100.0);
    (world, one)
}

/// A metre box named Box at `SPOT`. Its scripts are named by their places: "0", "1" and so on.
fn boxed(world: &World, owner: AgentId, sources: &[&str]) -> Prim {
    let script = |(place, source): (usize, &&str)| {
        let asset = Asset::new(AssetId::random(), AssetType::LSL_TEXT, source.as_bytes().into());
        world.services().assets.store(&asset).unwrap();
        let (id, name, asset_type) = (ItemId::random(), place.to_string(), asset.kind);
        TaskItem { id, name, owner, asset: asset.id, asset_type, ..TaskItem::default() }
    };
    let inventory = sources.iter().enumerate().map(script).collect();
    Prim { name: "Box".into(), inventory, ..Prim::new_box(LocalId(1), owner, SPOT, Vec3::ONE) }
}

/// Gives its root's id, once its scripts have started.
fn put(world: &mut World, object: Object) -> PrimId {
    let id = object.id();
    world.region().scene.receive_object(object);
    world.run(0.3);
    id
}

fn build(world: &mut World, owner: Guest, sources: &[&str]) -> PrimId {
    let prim = boxed(world, world[owner].agent, sources);
    put(world, Object::new(prim))
}

fn object(world: &mut World, prim: PrimId) -> Arc<Object> {
    let objects = world.region().scene.objects();
    objects.get(objects.slot_of_id(prim).expect("it has gone")).unwrap().clone()
}

fn prim(world: &mut World, id: PrimId) -> Prim {
    object(world, id).prims().iter().find(|prim| prim.id == id).unwrap().clone()
}

/// The lines of chat that a viewer has been sent since the last call.
fn heard(world: &mut World, guest: Guest) -> Vec<String> {
    let lines = world[guest].heard::<ChatFromSimulator>();
    world[guest].forget_history();
    lines.into_iter().map(|line| line.chat_data.message).collect()
}

fn send(world: &mut World, guest: Guest, message: &impl Message) -> Vec<String> {
    world[guest].send(message);
    world.run(0.5);
    heard(world, guest)
}

fn touch(world: &mut World, guest: Guest, id: PrimId) -> Vec<String> {
    let object_data =
        object_grab::ObjectData { local_id: prim(world, id).local_id, ..Default::default() };
    let surface_info = vec![object_grab::SurfaceInfo { face_index: 3, ..Default::default() }];
    send(
        world,
        guest,
        &ObjectGrab { agent_data: world[guest].agent_data(), object_data, surface_info },
    )
}

fn say(world: &mut World, guest: Guest, channel: i32, text: &str) -> Vec<String> {
    let chat_data = chat_from_viewer::ChatData { message: text.into(), r#type: 1, channel };
    send(world, guest, &ChatFromViewer { agent_data: world[guest].agent_data(), chat_data })
}

/// A script that does this when it starts, and in which `show(x)` tells the owner a value.
fn doing(statements: &str) -> String {
    format!(
        "show(string text) {{ llOwnerSay(text); }} default {{ state_entry() {{ {statements} }} }}"
    )
}

#[test]
fn the_coverage_page_is_the_librarys() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/script-coverage.md");
    let page = heartland::viewer::scripting::library::coverage();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run this test with UPDATE_DOCS=1");
}

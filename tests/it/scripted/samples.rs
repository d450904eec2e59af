//! States as releases have stored them. A sample is never changed.

use super::keeping::{only_object, taken, wear};
use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use heartland::services::{FolderType, Item};

/// An attachment's asset. Its first script holds every kind of state, and is asleep with a touch
/// waiting. The second has failed, and the third is stopped.
const VERSION_1: &str = include_str!("attachment-1.xml");
const SOURCES: [&str; 3] = [
    r#"list kept = [1, 2.5, "three", <4, 4, 4>, <0, 0, 0, 1>];
    string slowly(string text) { llSleep(4); return text; }
    default { attach(key id) { if (id) state worn; } }
    state worn {
        state_entry() { llRequestPermissions(llGetOwner(), PERMISSION_TAKE_CONTROLS | PERMISSION_CONTROL_CAMERA | PERMISSION_TRIGGER_ANIMATION); }
        run_time_permissions(integer granted) {
            llTakeControls(CONTROL_FWD, TRUE, FALSE); llSetCameraParams([CAMERA_ACTIVE, 1]);
            osListenRegex(5, "", NULL_KEY, "^a+$", OS_LISTEN_REGEX_MESSAGE);
            llSetTimerEvent(8); llSensorRepeat("nobody", "", AGENT, 5, PI, 7);
            llTarget(<1, 1, 1>, 1); llRotTarget(<1, 0, 0, 0>, 0.1);
            llCollisionFilter("wall", "", FALSE); llMinEventDelay(0.1); llSetHoverHeight(3, FALSE, 0.3);
            llOwnerSay(slowly("woke"));
        }
        touch_start(integer n) { llOwnerSay(llDetectedName(0) + " on " + (string)llDetectedTouchFace(0)); }
        listen(integer channel, string name, key id, string text) { llOwnerSay(llDumpList2String(kept, " ")); }
        no_sensor() { llOwnerSay("nobody"); llSensorRemove(); }
        timer() { llOwnerSay("tick " + (string)llGetPermissions()); llSetTimerEvent(0); }
    }"#,
    r#"default { state_entry() { integer none; llOwnerSay((string)(1 / none)); } attach(key id) { llOwnerSay("alive"); } }"#,
    r#"default { state_entry() { llSetScriptState("2", FALSE); } attach(key id) { llOwnerSay("running"); } }"#,
];

fn read(asset: &[u8]) -> Object {
    xml::read_asset(asset).unwrap().remove(0)
}

fn state_of(item: &TaskItem) -> Vec<u8> {
    BASE64_STANDARD.decode(item.note(ScriptNote::State).unwrap()).unwrap()
}

/// What this release stores in the sample's place.
fn stored_today() -> Object {
    let (mut world, one) = start();
    let id = build(&mut world, one, &SOURCES);
    let item_id = taken(&mut world, one, id);
    wear(&mut world, one, item_id);
    let (agent, region) = (world[one].agent, world.region());
    let worn = region.scene.objects().get(region.scene.attachments(agent)[0].slot).unwrap().id();
    touch(&mut world, one, worn);
    world[one].log_out();
    world.run(1.0);
    let asset = world.services().assets.get(only_object(&world, one).asset).unwrap().unwrap();
    read(&asset.data)
}

fn replace(bytes: &mut [u8], old: &[u8], new: &[u8]) {
    while let Some(at) = bytes.windows(old.len()).position(|it| it == old) {
        bytes[at..][..new.len()].copy_from_slice(new);
    }
}

#[test]
fn version_1_goes_on_where_it_was() {
    let (mut world, one) = start();
    let (was, owner) = (read(VERSION_1.as_bytes()).root().owner, world[one].agent);
    let mut object = read(VERSION_1.replace(&was.to_string(), &owner.to_string()).as_bytes());
    for (item, source) in object.root_mut().inventory.iter_mut().zip(SOURCES) {
        let mut state = state_of(item);
        replace(&mut state, was.0.as_bytes(), owner.0.as_bytes());
        replace(&mut state, was.to_string().as_bytes(), owner.to_string().as_bytes());
        item.set_note(ScriptNote::State, Some(&BASE64_STANDARD.encode(state)));
        let source = Asset::new(item.asset, AssetType::LSL_TEXT, source.into());
        world.services().assets.store(&source).unwrap();
    }
    let data = xml::write_asset([&object]).unwrap();
    let asset = Asset::new(AssetId::random(), AssetType::OBJECT, data);
    let (assets, inventory) = (&world.services().assets, &world.services().inventory);
    let folder = inventory.system_folder(owner, FolderType::ROOT).unwrap().id;
    let item = Item::new(owner, folder, "Sample", asset.id, AssetType::OBJECT);
    assets.store(&asset).and_then(|_| inventory.add_item(&item)).unwrap();

    assert_eq!(wear(&mut world, one, item.id), [""; 0]);
    world.run(9.0);
    assert_eq!(heard(&mut world, one), ["woke", "Test One on 3", "nobody", "tick 16"]);
    assert_eq!(say(&mut world, one, 5, "b"), [""; 0]);
    let kept =
        "1 2.500000 three <4.000000, 4.000000, 4.000000> <0.000000, 0.000000, 0.000000, 1.000000>";
    assert_eq!(say(&mut world, one, 5, "aa"), [kept]);
}

/// A field that is renamed would be read as its default, and so be lost without an error.
#[test]
fn every_name_in_version_1_is_still_in_use() {
    let [old, today] = [read(VERSION_1.as_bytes()), stored_today()]
        .map(|it| String::from_utf8_lossy(&state_of(&it.root().inventory[0])).into_owned());
    let kinds =
        "collision_filter controls event_delay lift listens permissions sensor targets times";
    let (keyed, _) = old.rsplit_once("\":").unwrap();
    let fields =
        keyed.split("\":").filter_map(|it| Some(format!("\"{}\":", it.rsplit_once('"')?.1)));
    let names: Vec<_> = kinds.split(' ').map(String::from).chain(fields).collect();
    let lost: Vec<_> =
        names.iter().filter(|it| !(old.contains(*it) && today.contains(*it))).collect();
    assert!(lost.is_empty() && names.len() > 60, "{lost:?} of {}", names.len());
}

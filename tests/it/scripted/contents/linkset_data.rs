//! Linkset data through links, copies and crashes.

use super::*;

/// Stores what it is told on channel 5 under that name, and lists the names when it is touched.
const KEEPER: &str = r#"default {
    state_entry() { llListen(5, "", "", ""); }
    listen(integer channel, string name, key id, string text) { llLinksetDataWrite(text, "v"); }
    touch_start(integer n) { llOwnerSay(llList2CSV(llLinksetDataListKeys(0, 0))); }
}"#;

#[test]
fn data_outlives_a_crash_and_a_copy_has_its_own() {
    let (mut world, one) = start();
    let id = build(&mut world, one, &[KEEPER]);
    say(&mut world, one, 5, "a");
    world.run(2.5);
    let mut world = world.crash();
    let one = world.enter("Test One", 100.0, 100.0);
    assert_eq!(touch(&mut world, one, id), ["a"]);

    let (agent, original) = (world[one].agent, prim(&mut world, id).local_id);
    world.region().scene.duplicate(agent, &[original], GroupId::NIL, Vec3::X * 60.0).unwrap();
    say(&mut world, one, 5, "b");
    let objects = world.region().scene.objects().table();
    let counts = objects.iter().map(|(_, object)| LinksetData::of(object).names().len());
    assert_eq!(counts.collect::<Vec<_>>(), [2, 1]);
}

#[test]
fn linking_merges_data_and_the_root_keeps_it_on_unlinking() {
    let (mut world, one) = start();
    let root = build(&mut world, one, &[KEEPER]);
    say(&mut world, one, 5, "a");
    let source = r#"default { state_entry() { llLinksetDataWrite("a", "other"); llLinksetDataWrite("b", "v"); }
        linkset_data(integer action, string name, string value) { if (name == "c") llOwnerSay(llLinksetDataRead("a")); }
        changed(integer what) { llOwnerSay((string)llLinksetDataCountKeys()); } }"#;
    let child = build(&mut world, one, &[source]);
    let (agent, ids) = (world[one].agent, [root, child].map(|id| prim(&mut world, id).local_id));
    world.region().scene.link(agent, &ids).unwrap();
    assert_eq!(after(&mut world, one, 0.3), ["2"]);
    assert_eq!(say(&mut world, one, 5, "c"), ["v"]);
    world.region().scene.unlink(agent, &ids[1..]).unwrap();
    assert_eq!(after(&mut world, one, 0.3), ["0"]);
    assert_eq!(touch(&mut world, one, root), ["a, b, c"]);
}

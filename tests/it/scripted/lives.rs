//! Scripts follow their items and prims.

use super::*;

#[test]
fn scripts_go_on_through_linking_and_start_afresh_in_a_copy() {
    let (mut world, one) = start();
    let (agent, [root, other]) =
        (world[one].agent, [(); 2].map(|()| build(&mut world, one, &[COUNTER])));
    assert_eq!(touch(&mut world, one, other), ["new", "new", "1"]);
    let ids = [root, other].map(|id| prim(&mut world, id).local_id);
    world.region().scene.link(agent, &ids).unwrap();
    assert_eq!(touch(&mut world, one, other), ["changed 32", "changed 32", "2"]);
    world.region().scene.unlink(agent, &ids[1..]).unwrap();
    assert_eq!(touch(&mut world, one, other), ["changed 32", "changed 32", "3"]);

    world.run(2.5);
    world.region().scene.duplicate(agent, &ids[1..], GroupId::NIL, Vec3::X).unwrap();
    world.run(0.3);
    assert_eq!(say(&mut world, one, 5, "x"), ["new", "1", "4", "1"]);
}

#[test]
fn v52_a_script_goes_with_its_item_and_takes_its_flags_along() {
    let (mut world, one) = start();
    let id = build(
        &mut world,
        one,
        &[COUNTER, "default { changed(integer what) { llOwnerSay((string)what); } }"],
    );
    let items = prim(&mut world, id).inventory;
    let both = PrimFlags::SCRIPTED | PrimFlags::TOUCH;
    for (item, left, lines) in
        [(0, PrimFlags::SCRIPTED, &["new", "1"][..]), (1, PrimFlags::empty(), &[])]
    {
        world.region().scene.remove_contents(id, &[items[item].id]).unwrap();
        assert_eq!(say(&mut world, one, 5, "x"), lines);
        assert_eq!(world[one].picture.find(id).unwrap().flags & both, left);
    }
    assert_eq!(world.region().scripts.count(), 0);
}

#[test]
fn scripts_stop_start_and_reset_each_other_and_themselves() {
    let (mut world, one) = start();
    let master = r#"default { state_entry() {
        llSleep(0.5); llSetScriptState("1", FALSE); llOwnerSay((string)llGetScriptState("1"));
        llResetOtherScript("1"); llOwnerSay("reset"); llSetScriptState("1", TRUE);
        llSetScriptState("0", FALSE); llOwnerSay("not reached");
    } }"#;
    let id = build(&mut world, one, &[master, COUNTER]);
    world.run(1.5);
    assert_eq!(touch(&mut world, one, id), ["new", "0", "reset", "new", "1"]);
}

#[test]
fn a_buyer_is_news_and_ends_the_sellers_permissions() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let source = r#"default {
        changed(integer what) { if (what & CHANGED_LINK) llRequestPermissions(llGetOwner(), 16); llSay(0, llList2CSV([what, llGetPermissions()])); }
    }"#;
    let id = build(&mut world, one, &[source]);
    crate::sitting::sit_on(&mut world, one, id, Vec3::ZERO);
    let (buyer, scene) = (world[two].agent, &mut world.region().scene);
    let slot = scene.objects().slot_of_id(id).unwrap();
    scene.edit_object(slot, |object| heartland::scene::changes_hands(object, buyer)).unwrap();
    world.run(0.5);
    assert_eq!(heard(&mut world, two), ["32, 16", "128, 0"]);
}

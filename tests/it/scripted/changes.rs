//! The news that scripts get of moves, gaits and fresh starts.

use super::keeping::{taken_counter, wear};
use super::*;
use crate::travel::{ask_for, head};

#[test]
fn an_attachment_hears_of_each_gait_and_of_a_teleport_within_the_region() {
    let (mut world, one) = start();
    let item = taken_counter(&mut world, one);
    wear(&mut world, one, item);
    head(&mut world, one, 0.0);
    world.run(2.0);
    assert_eq!(heard(&mut world, one), ["changed 16384"]);
    ask_for(&mut world, one, 0, SPOT.with_y(50.0));
    world.run(2.0);
    assert!(heard(&mut world, one).contains(&"changed 512".into()));
}

#[test]
fn every_prim_hears_that_its_object_has_moved_and_a_child_alone_of_its_own_move() {
    let (mut world, one) = start();
    let source = r#"default {
        touch_start(integer n) { llSetPos(llGetLocalPos() + <0, 0, 1>); }
        changed(integer what) { if (what == CHANGED_POSITION) llOwnerSay((string)llGetLinkNumber()); } }"#;
    let [root, child] = [(); 2].map(|()| boxed(&world, world[one].agent, &[source]));
    let ids = [root.id, child.id];
    put(&mut world, Object::linked(root, vec![Prim { position: Vec3::X, ..child }]));
    let mut both = touch(&mut world, one, ids[0]);
    both.sort();
    assert_eq!(both, ["1", "2"]);
    assert_eq!(touch(&mut world, one, ids[1]), ["2"]);
}

#[test]
fn the_start_parameter_outlasts_a_reset() {
    let (mut world, one) = start();
    let source = r#"default { state_entry() { llOwnerSay((string)llGetStartParameter()); }
        on_rez(integer n) { llResetScript(); } }"#;
    let mut prim = boxed(&world, world[one].agent, &[source]);
    prim.inventory[0].set_note(ScriptNote::Rezzed, Some("7"));
    put(&mut world, Object::new(prim));
    assert_eq!(heard(&mut world, one), ["7", "7"]);
}

#[test]
fn a_move_is_told_apart_from_other_changes_and_not_for_keyframes() {
    let (mut world, one) = start();
    let source = r#"integer touches; default {
        touch_start(integer n) {
            if (++touches == 1) llSetLinkPrimitiveParamsFast(LINK_THIS, [PRIM_SIZE, <2, 1, 1>, PRIM_POSITION, llGetPos() + <1, 0, 0>]);
            else if (touches == 2) llSetKeyframedMotion([<0, 0, 9>, 9], [KFM_DATA, KFM_TRANSLATION]);
            else llSetColor(<1, 0, 0>, ALL_SIDES); }
        changed(integer what) { llOwnerSay((string)what); } }"#;
    let id = build(&mut world, one, &[source]);
    let told = [(); 3].map(|()| touch(&mut world, one, id).join(" "));
    assert_eq!(told, ["8 32768", "", "2"]);
}

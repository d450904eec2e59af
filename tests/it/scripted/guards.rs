//! What one script may not do to the region, to other scripts or to people.

use super::keeping::{only_object, taken, taken_counter};
use super::*;
use uuid::Uuid;

#[test]
fn scripts_that_together_outgrow_an_object_are_stopped_and_the_rest_go_on() {
    let (mut world, one) = start();
    // Each counts as 1 MiB to itself, and takes over five.
    let hoarder = r#"list all = [""]; default {
        state_entry() { integer i; for (; i < 17; ++i) all += all; }
        touch_start(integer n) { llOwnerSay("here"); }
    }"#;
    let object = build(&mut world, one, &[hoarder; 5]);
    world.run(3.0);
    let told = heard(&mut world, one);
    assert!(told.iter().all(|it| it.contains("one object's scripts may hold 16 MiB")), "{told:?}");
    let left = touch(&mut world, one, object).len();
    assert!((2..=3).contains(&left) && left + told.len() == 5, "{left} {told:?}");

    // The limit is that object's alone.
    build(&mut world, one, &[hoarder; 2]);
    world.run(3.0);
    assert_eq!(heard(&mut world, one), [""; 0]);
}

#[test]
fn a_pattern_too_long_to_parse_quickly_is_refused() {
    let (mut world, one) = start();
    let long =
        r#"string p = "(a)"; integer i; for (; i < 12; ++i) p += p; osMatchString("a", p, 0);"#;
    build(&mut world, one, &[&doing(long)]);
    assert!(heard(&mut world, one)[0].contains("a pattern has at most 8192 bytes"));
}

#[test]
fn a_rezzed_object_may_still_animate_another_person_but_not_take_their_keys() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 102.0);
    let asker = r#"default {
        touch_start(integer n) {
            llRequestPermissions(llDetectedKey(0), PERMISSION_TAKE_CONTROLS | PERMISSION_TRIGGER_ANIMATION);
        }
        run_time_permissions(integer granted) { llOwnerSay((string)granted); }
        on_rez(integer n) { llOwnerSay((string)llGetPermissions()); }
    }"#;
    let task_id = build(&mut world, one, &[asker]);
    touch(&mut world, two, task_id);
    let item_id = prim(&mut world, task_id).inventory[0].id;
    let data = script_answer_yes::Data { task_id, item_id, questions: -1 };
    let agent_data = world[two].agent_data();
    send(&mut world, two, &ScriptAnswerYes { agent_data, data });
    assert_eq!(heard(&mut world, one), ["20"]);
    let item = taken(&mut world, one, task_id);
    assert_eq!(super::keeping::wear(&mut world, one, item), ["16"]);
}

#[test]
fn a_viewer_cannot_read_a_scripts_variables_from_its_objects_asset() {
    let (mut world, one) = start();
    taken_counter(&mut world, one);
    let item = only_object(&world, one);
    let ids = [Uuid::nil(), Uuid::nil(), Uuid::nil(), Uuid::nil(), item.id.0, item.asset.0];
    assert_eq!(crate::assets::transfer(&mut world, one, 3, &ids), Err(crate::assets::FORBIDDEN));
}

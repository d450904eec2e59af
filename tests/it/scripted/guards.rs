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

#[test]
fn listens_count_as_memory() {
    let (mut world, one) = start();
    let listener = doing(
        r#"integer i; for (; i < 65; ++i) osListenRegex(i + 1, "a", NULL_KEY, "b", 3); show("all");"#,
    );
    build(&mut world, one, &[&*listener; 20]);
    world.run(3.0);
    let told = heard(&mut world, one);
    let stopped = told.iter().filter(|it| it.contains("may hold 16 MiB")).count();
    assert!((4..=6).contains(&stopped) && told.len() == 20, "{told:?}");
}

#[test]
fn a_flood_of_large_events_stops_none_of_those_who_get_them() {
    let (mut world, one) = start();
    let sender = doing(
        r#"string s = "x"; integer i; for (; i < 12; ++i) s += s;
        for (i = 0; i < 60; ++i) llMessageLinked(LINK_THIS, i, s, "");"#,
    );
    let receiver = r#"integer got; default { state_entry() { llSleep(2); }
        link_message(integer from, integer n, string s, key k) { ++got; }
        touch_start(integer n) { llOwnerSay((string)got); } }"#;
    let id = build(&mut world, one, &[[&*sender].as_slice(), &[receiver; 50]].concat());
    world.run(4.0);
    let counts = touch(&mut world, one, id);
    let is_some = |it: &String| it.parse().is_ok_and(|count| (30..60).contains(&count));
    assert!(counts.len() == 50 && counts.iter().all(is_some), "{counts:?}");
}

#[test]
fn a_prim_too_large_to_be_physical_cannot_turn_solid_in_a_physical_object() {
    let (mut world, one) = start();
    let source = doing(
        r#"llSetLinkPrimitiveParamsFast(2, [PRIM_PHYSICS_SHAPE_TYPE, PRIM_PHYSICS_SHAPE_NONE, PRIM_SIZE, <200, 1, 1>]);
        llSetStatus(STATUS_PHYSICS, TRUE);
        llSetLinkPrimitiveParamsFast(2, [PRIM_PHYSICS_SHAPE_TYPE, PRIM_PHYSICS_SHAPE_PRIM]);"#,
    );
    let owner = world[one].agent;
    let child = Prim { position: Vec3::Z, ..boxed(&world, owner, &[]) };
    let pair = Object::linked(boxed(&world, owner, &[&source]), vec![child]);
    let id = put(&mut world, pair);
    let [root, child] = object(&mut world, id).prims().to_vec().try_into().unwrap();
    assert!(root.flags.contains(PrimFlags::PHYSICS) && child.scale.x == 200.0);
    assert_eq!(child.physics_shape_type, PhysicsShapeType::None);
}

#[test]
fn large_objects_take_turns_to_show_whether_they_can_be_touched() {
    let (mut world, one) = start();
    let source = r#"default { state_entry() { llListen(5, "", "", ""); }
        listen(integer c, string n, key k, string t) { state on; } }
        state on { touch_start(integer n) {} }"#;
    let note = |_| TaskItem { id: ItemId::random(), ..TaskItem::default() };
    let ids = [(); 6].map(|()| {
        let mut chest = boxed(&world, world[one].agent, &[source]);
        chest.inventory.extend((0..4000).map(note));
        put(&mut world, Object::new(chest))
    });
    let chat_data = chat_from_viewer::ChatData { message: "x".into(), r#type: 1, channel: 5 };
    let agent_data = world[one].agent_data();
    world[one].send(&ChatFromViewer { agent_data, chat_data });
    let shown = [(); 10].map(|()| {
        world.tick();
        ids.iter().filter(|id| prim(&mut world, **id).flags.contains(PrimFlags::TOUCH)).count()
    });
    assert!(shown.iter().any(|count| (1..6).contains(count)) && shown[9] == 6, "{shown:?}");
}

#[test]
fn the_owner_hears_of_a_script_that_cannot_run() {
    let (mut world, one) = start();
    let mut prim = boxed(&world, world[one].agent, &["default { timer() { llSey(); } }", ""]);
    prim.inventory[1].asset = AssetId::random();
    put(&mut world, Object::new(prim));
    let [broken, missing] = heard(&mut world, one).try_into().unwrap();
    assert!(broken.starts_with("0: does not compile: ") && broken.contains("llSey"), "{broken}");
    assert_eq!(missing, "1: its source is missing");
}

#[test]
fn the_profiler_ranks_the_scripts() {
    let (mut world, one) = start();
    let ids = [COUNTER, &doing("while (TRUE);")].map(|source| build(&mut world, one, &[source]));
    world.until("a census", |world| world.control(0).local.census.read().is_some());
    let census = world.control(0).local.census.read().unwrap();
    assert_eq!(census.scripts.iter().rev().map(|it| it.id).collect::<Vec<_>>(), ids);
}

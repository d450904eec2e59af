//! Who runs when, and what happens to scripts that will not stop.

use super::*;
use heartland::host::status::RegionState;

const LOOP: &str = "default { state_entry() { integer n; while (TRUE) ++n; } }";

#[test]
fn timers_and_sleeps_keep_time() {
    let (mut world, one) = start();
    let source = r#"integer ticks; default {
        state_entry() { llSleep(2); show(); llResetTime(); llSetTimerEvent(0.1); }
        timer() { if (++ticks == 30) show(); }
    }
    show() { llOwnerSay((string)llFloor(llGetTime() * 10 + 0.1)); }"#;
    build(&mut world, one, &[source]);
    world.run(6.0);
    assert_eq!(heard(&mut world, one), ["20", "30"]);
}

#[test]
fn a_script_sees_its_own_writes_and_effects_come_in_the_order_of_the_scripts() {
    let (mut world, one) = start();
    let source = doing(
        r#"llSetObjectDesc(llGetObjectDesc() + llGetScriptName()); show(llGetObjectDesc());"#,
    );
    // Each has read the description before any has written it.
    build(&mut world, one, &[source.as_str(); 3]);
    assert_eq!(heard(&mut world, one), ["0", "1", "2"]);

    let source = doing("show(llGetScriptName()); llSetObjectDesc(llGetObjectDesc() + \"x\");");
    let many = build(&mut world, one, &[source.as_str(); 60]);
    world.run(1.0);
    assert_eq!(heard(&mut world, one), Vec::from_iter((0..60).map(|it| it.to_string())));
    assert_eq!(prim(&mut world, many).description.len(), 60);
}

#[test]
fn a_thousand_endless_loops_all_advance_and_leave_a_door_quick() {
    let (mut world, one) = start();
    let door = build(&mut world, one, &[COUNTER]);
    let agent = world[one].agent;
    let source = r#"default { state_entry() {
        integer n; while (n < 20000) ++n; llSetObjectName("went on"); while (TRUE) ++n;
    } }"#;
    let looper = boxed(&world, agent, &[source]);
    let ids: Vec<_> = (0..1000).map(|_| PrimId::random()).collect();
    for &id in &ids {
        world.region().scene.receive_object(Object::new(Prim {
            id,
            position: Vec3::splat(250.0),
            ..looper.clone()
        }));
    }
    world.run(0.3);
    heard(&mut world, one);
    assert_eq!(touch(&mut world, one, door), ["1"]);
    let count = |world: &mut World| {
        let objects = world.awake(0).unwrap().scene.objects();
        objects.table().iter().filter(|(_, it)| it.root().name == "went on").count()
    };
    let mut frames = Vec::new();
    while frames.last() != Some(&ids.len()) {
        assert!(frames.len() < 1000, "{frames:?}");
        world.run(0.04);
        frames.push(count(&mut world));
    }
}

#[test]
fn a_flood_of_chat_is_slowed_loses_nothing_and_is_told_of() {
    let (mut world, one) = start();
    build(&mut world, one, &[&doing("integer n; while (TRUE) show(n++);")]);
    world.run(3.0);
    let (news, lines): (Vec<_>, Vec<_>) =
        heard(&mut world, one).into_iter().partition(|it| it.contains("slowed"));
    assert_eq!(news.len(), 1);
    assert!((110..140).contains(&lines.len()), "{}", lines.len());
    assert!(lines.iter().zip(0..).all(|(line, number)| *line == format!("{number}")));
}

#[test]
fn the_estate_tools_list_the_dearest_scripts_to_managers_alone() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    build(&mut world, one, &[COUNTER]);
    let dearest = build(&mut world, two, &[LOOP]);
    for (guest, rows) in [(one, 2), (two, 0)] {
        let agent_data = world[guest].agent_data();
        world[guest].send(&LandStatRequest { agent_data, ..Default::default() });
        world.run(0.3);
        let report = world[guest].events_named("LandStatReply")[0]["ReportData"].clone();
        assert_eq!(report.as_array().len(), rows);
        if rows > 0 {
            assert_eq!(
                (report[0]["TaskID"].as_uuid(), report[0]["OwnerName"].as_str()),
                (dearest.0, "Test Two")
            );
        }
    }
}

#[test]
fn scripts_stand_still_where_they_may_not_run_and_then_go_on() {
    let (mut world, _) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let source =
        r#"default { state_entry() { llSetTimerEvent(0.4); } timer() { llOwnerSay("tick"); } }"#;
    build(&mut world, two, &[source]);
    let mut ticks = |estate_allows: bool, parcel_allows: bool| {
        let scene = &mut world.region().scene;
        scene.set_settings(RegionSettings {
            disable_scripts: !estate_allows,
            ..scene.settings().clone()
        });
        let mut parcels = scene.land().parcels().to_vec();
        parcels[0].flags.set(ParcelFlags::ALLOW_OTHER_SCRIPTS, parcel_allows);
        scene.set_parcels(parcels);
        world.run(0.2);
        heard(&mut world, two);
        world.run(1.5);
        !heard(&mut world, two).is_empty()
    };
    let seen = [ticks(false, true), ticks(true, true), ticks(true, false), ticks(true, true)];
    assert_eq!(seen, [false, true, false, true]);
}

#[test]
fn an_empty_region_sleeps_unless_a_timer_runs_and_then_has_a_frame_only_for_that() {
    let mut world = World::default();
    let owner = world.region().scene.estate_owner();
    let idle = Object::new(boxed(&world, owner, &[COUNTER]));
    put(&mut world, idle);
    world.tick_length = std::time::Duration::from_millis(250);
    world.until("sleep", |world| world.control(0).status.load().state == RegionState::Asleep);

    let source = "integer n; default { state_entry() { llSetTimerEvent(20); } timer() { llSetObjectDesc((string)(++n)); } }";
    let clock = Object::new(boxed(&world, owner, &[source]));
    let clock = put(&mut world, clock);
    world.run(45.0);
    let frames =
        |world: &World| world.control(0).history.totals().frames_by_cost.iter().sum::<u64>();
    let before = frames(&world);
    world.run(60.0);
    assert!((3..=12).contains(&(frames(&world) - before)), "{}", frames(&world) - before);
    assert_eq!(prim(&mut world, clock).description, "5");

    // Nobody has to come for it to go on after a restart.
    let mut world = world.restart();
    assert!(world.awake(0).is_some());
    world.tick_length = std::time::Duration::from_millis(250);
    world.run(20.0);
    assert_eq!(prim(&mut world, clock).description, "6");
}

//! Teleports, ejections and the map.

use super::*;
use crate::parcels::with_plot;
use crate::travel::{await_arrival, pair};

fn is_near(world: &mut World, guest: Guest, x: f32, y: f32) -> bool {
    avatar(world, guest).position().truncate().distance(glam::vec2(x, y)) < 1.0
}

#[test]
fn only_the_lands_owner_moves_people_unasked() {
    let moves = [
        r#"llTeleportAgent(WHO, "", <50, 60, 22>, <1, 0, 0>);"#,
        "osTeleportAgent(WHO, <50, 60, 22>, <1, 0, 0>);",
        "osLocalTeleportAgent(WHO, <50, 60, 22>, ZERO_VECTOR, <0, 1, 0>, OS_LTPAG_USELOOKAT);",
    ];
    let (mut world, one, two) = couple();
    for statement in moves {
        run(&mut world, two, one, statement);
        assert!(is_near(&mut world, one, 100.0, 100.0), "{statement}");
        run(&mut world, one, two, statement);
        assert!(is_near(&mut world, two, 50.0, 60.0), "{statement}");
        run(&mut world, two, two, "llTeleportAgentHome(WHO);");
        assert!(is_near(&mut world, two, 50.0, 60.0));
        run(&mut world, one, two, "llTeleportAgentHome(WHO);");
        assert!(is_near(&mut world, two, 100.0, 103.0));
    }
}

#[test]
fn one_who_agrees_is_sent_to_another_simulator() {
    let ways = [
        r#"llTeleportAgent(llGetOwner(), "beta", <30, 40, 22>, <1, 0, 0>);"#,
        "llTeleportAgentGlobalCoords(llGetOwner(), <256256, 256000, 0>, <30, 40, 22>, <1, 0, 0>);",
        "osTeleportAgent(llGetOwner(), <286, 40, 22>, <1, 0, 0>);",
    ];
    for way in ways {
        let mut world = pair(true).start();
        world.enter("Test One", 90.0, 90.0);
        let two = world.enter("Test Two", 100.0, 100.0);
        let id = build(&mut world, two, &[&asking("PERMISSION_TELEPORT", way)]);
        if way.starts_with("ll") {
            grant(&mut world, two, id, 0);
            world.run(1.0);
            assert!(is_near(&mut world, two, 100.0, 100.0));
        }
        grant(&mut world, two, id, -1);
        await_arrival(&mut world, two, 1);
        let agent = world[two].agent;
        let there = world.region_at(1).scene.presences.avatar(agent).unwrap().position();
        assert!(there.distance(vec3(30.0, 40.0, 22.0)) < 1.0, "{way}: {there}");
    }
}

#[test]
fn a_landmark_leads_to_its_place_and_an_unknown_name_nowhere() {
    let (mut world, one, two) = couple();
    run(&mut world, one, two, r#"llTeleportAgent(WHO, "Atlantis", <9, 9, 22>, <1, 0, 0>);"#);
    assert!(world[two].last::<AlertMessage>().unwrap().alert_data.message.contains("Atlantis"));
    let text = format!("Landmark version 2\nregion_id {}\nlocal_pos 20 30 22\n", world.info(0).id);
    let landmark = Asset::new(AssetId::random(), AssetType::LANDMARK, text.into_bytes());
    world.services().assets.store(&landmark).unwrap();
    let statement =
        format!(r#"llTeleportAgent(WHO, "{}", ZERO_VECTOR, ZERO_VECTOR);"#, landmark.id);
    run(&mut world, one, two, &statement);
    assert!(is_near(&mut world, two, 20.0, 30.0));
}

#[test]
fn a_parcels_owner_ejects_visitors_but_not_the_estates_owner() {
    let (mut world, [one, two, three]) = with_plot();
    for (by, whom, stays) in [(one, three, true), (two, one, true), (two, three, false)] {
        let agent = world[whom].agent;
        world.region().scene.place_avatar(agent, vec3(70.0, 80.0, GROUND + 1.0));
        run(&mut world, by, whom, "llEjectFromLand(WHO);");
        assert_eq!(avatar(&mut world, whom).position().x > 64.0, stays);
    }
}

#[test]
fn a_manager_kicks_and_teleports_another_persons_object() {
    let (mut world, one, two) = couple();
    let id = build(&mut world, two, &[]);
    let statements = format!(
        r#"show((string)osTeleportObject("{id}", <20, 30, 0>, ZERO_ROTATION, 0)); osKickAvatar(WHO, "Out");"#
    );
    assert_eq!(run(&mut world, one, two, &statements), ["1"]);
    assert_eq!(world.region().scene.presences.count(), 1);
    let mut world = world.crash();
    assert!(prim(&mut world, id).position.distance(vec3(20.0, 30.0, GROUND + 0.5)) < 0.1);
}

#[test]
fn the_map_opens_for_whoever_touched() {
    let (mut world, one, two) = couple();
    let source = r#"default { touch_start(integer n) {
        llSleep(0.7); llMapDestination("Beta", <1, 2, 3>, ZERO_VECTOR); llMapBeacon("Beta", <1, 2, 3>, []);
    } }"#;
    let id = build(&mut world, one, &[source]);
    touch(&mut world, two, id);
    world.run(2.0);
    let asked = world[two].heard::<ScriptTeleportRequest>();
    assert_eq!(asked.iter().map(|it| it.options[0].flags).collect::<Vec<_>>(), [3, 0]);
    assert_eq!(
        (&*asked[0].data.sim_name, asked[0].data.sim_position),
        ("Beta", vec3(1.0, 2.0, 3.0))
    );
    assert!(world[one].heard::<ScriptTeleportRequest>().is_empty());
}

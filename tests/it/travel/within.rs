//! Teleports within a region.

use super::{ask_for_cell, ask_for_landmark};
use crate::harness::{GROUND, Plan};
use crate::scenery::hut;
use glam::Vec3;
use heartland::protocol::messages::*;
use region_format::{Asset, AssetId, AssetType};

#[test]
fn v84_any_cell_of_a_varregion_is_reached_on_a_free_surface_and_others_see_it() {
    let block = hut(1, Vec3::new(266.0, 20.0, GROUND), 4.0);
    let mut world = Plan::alpha(512).content(|content| content.objects = vec![block]).start();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    ask_for_cell(&mut world, one, [1001, 1000], Vec3::new(10.0, 20.0, 0.0));
    world.run(1.0);
    let arrival = world[one].last::<TeleportLocal>().unwrap().info.position;
    assert_eq!(arrival.truncate().to_array(), [266.0, 20.0]);
    assert!((4.6..5.5).contains(&(arrival.z - GROUND)), "{arrival}");
    let shown = world[two].picture.find(world[one].agent).unwrap().position(world.now);
    assert!(shown.distance(arrival) < 0.2);
}

#[test]
fn v84_home_and_landmarks_are_reached_and_every_other_request_fails_in_words() {
    let mut world = Plan::alpha(256).start();
    let one = world.enter("Test One", 9.0, 9.0);
    let text = format!(
        "Landmark version 2\nregion_id {}\nlocal_pos 70 80.5 22\n",
        world.config.regions[0].id
    );
    let (id, data) = (AssetId::random(), text.into_bytes());
    world.services().assets.store(&Asset::new(id, AssetType::LANDMARK, data)).unwrap();
    for (landmark, expected) in [(id, [70.0, 80.5]), (AssetId::NIL, [9.0, 9.0])] {
        ask_for_landmark(&mut world, one, landmark);
        world.run(1.0);
        assert_eq!(world[one].position(world.now).truncate().to_array(), expected);
    }

    ask_for_landmark(&mut world, one, AssetId::random());
    world.run(1.0);
    ask_for_cell(&mut world, one, [1010, 1011], Vec3::splat(30.0));
    world.run(1.0);
    let reasons: Vec<_> =
        world[one].all::<TeleportFailed>().into_iter().map(|it| it.info.reason).collect();
    assert!(reasons[0].contains("landmark") && reasons[1].contains("no region"));
    assert_eq!(world[one].position(world.now).x, 9.0);
}

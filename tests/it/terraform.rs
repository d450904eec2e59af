//! The land tools. Test One runs the estate, and Test Two owns the plot.

use crate::harness::{GROUND, Guest, Plan, World};
use crate::parcels::{PLOT, ask, with_plot};
use heartland::protocol::messages::*;
use region_format::RegionSettings;

const FLATTEN: u8 = 0;
const RAISE: u8 = 1;
const LOWER: u8 = 2;
const SMOOTH: u8 = 3;
const ROUGHEN: u8 = 4;
const REVERT: u8 = 5;

/// With a brush of 4 m, if the sides are one point. It flattens to 30 m.
fn tool(world: &World, guest: Guest, action: u8, seconds: f32, sides: [f32; 4]) -> ModifyLand {
    let [west, south, east, north] = sides;
    ModifyLand {
        agent_data: world[guest].agent_data(),
        modify_block: modify_land::ModifyBlock { action, brush_size: 0, seconds, height: 30.0 },
        parcel_data: vec![modify_land::ParcelData { local_id: -1, west, south, east, north }],
        modify_block_extended: vec![modify_land::ModifyBlockExtended { brush_size: 4.0 }],
    }
}

fn apply(world: &mut World, guest: Guest, action: u8, seconds: f32, sides: [f32; 4]) -> String {
    let request = tool(world, guest, action, seconds, sides);
    ask(world, guest, &request).unwrap_or_default()
}

fn undo(world: &mut World, guest: Guest) {
    let agent_data = world[guest].agent_data();
    assert_eq!(ask(world, guest, &UndoLand { agent_data }), None);
}

fn height(world: &mut World, x: u32, y: u32) -> f32 {
    world.region().scene.terrain().get(x, y)
}

fn change_settings(world: &mut World, change: impl FnOnce(&mut RegionSettings)) {
    let mut settings = world.region().scene.settings().clone();
    change(&mut settings);
    world.region().scene.set_settings(settings);
}

#[test]
fn v38_raised_ground_lifts_avatars_reaches_viewers_and_is_on_disk() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 40.0, 40.0));
    world.run(5.0);
    assert_eq!(apply(&mut world, one, RAISE, 5.0, [32.0, 32.0, 48.0, 48.0]), "");
    world.run(0.6);
    assert_eq!(world.on_disk().terrain.get(40, 40), GROUND + 5.0);
    assert!(world[two].position(world.now).z > GROUND + 5.0);
    let patch = &world[two].picture.patches[&(2, 2)];
    assert!(patch.heights.iter().flatten().all(|height| (height - GROUND - 5.0).abs() < 0.1));
}

#[test]
fn each_brush_does_its_work_within_its_radius() {
    let mut world = World::default();
    let (one, at) = (world.enter("Test One", 9.0, 9.0), [64.0; 4]);
    apply(&mut world, one, RAISE, 4.0, at);
    let slope = [64, 66, 68].map(|x| height(&mut world, x, 64) - GROUND);
    assert!(slope[0] == 4.0 && (slope[1] - 2.828).abs() < 0.01 && slope[2] == 0.0, "{slope:?}");
    apply(&mut world, one, LOWER, 1.0, at);
    assert_eq!(height(&mut world, 64, 64), GROUND + 3.0);
    apply(&mut world, one, SMOOTH, 1.0, at);
    assert!((GROUND + 0.5..GROUND + 1.5).contains(&height(&mut world, 64, 64)));
    apply(&mut world, one, FLATTEN, 1.0, at);
    assert_eq!(height(&mut world, 64, 64), 30.0);
    apply(&mut world, one, REVERT, 1.0, at);
    assert_eq!(height(&mut world, 64, 64), GROUND);
    apply(&mut world, one, ROUGHEN, 1.0, [0.0; 4]);
    let rough = [0, 1, 2].map(|x| (height(&mut world, x, 0) - GROUND).abs());
    assert!(rough.iter().all(|by| *by <= 1.0) && rough.iter().any(|by| *by > 0.0));
    assert_eq!(apply(&mut world, one, SMOOTH, 500.0, [250.0, 250.0, 256.0, 256.0]), "");
    assert_eq!(height(&mut world, 255, 255), GROUND);
}

#[test]
fn only_the_ground_that_is_theirs_changes() {
    let (mut world, [one, two, three]) = with_plot();
    let across_the_border = [60.0, 70.0, 70.0, 74.0];
    assert!(apply(&mut world, three, RAISE, 1.0, across_the_border).contains("not allowed"));
    assert_eq!(apply(&mut world, two, RAISE, 1.0, across_the_border), "");
    assert_eq!([63, 64].map(|x| height(&mut world, x, 72)), [GROUND, GROUND + 1.0]);

    change_settings(&mut world, |settings| settings.block_terraform = true);
    assert!(apply(&mut world, two, RAISE, 1.0, [80.0; 4]).contains("not allowed"));
    undo(&mut world, two);
    let mut whole_plot = tool(&world, one, RAISE, 1.0, across_the_border);
    whole_plot.parcel_data[0].local_id = PLOT;
    assert_eq!(ask(&mut world, one, &whole_plot), None);
    assert_eq!([63, 64].map(|x| height(&mut world, x, 72)), [GROUND, GROUND + 2.0]);
}

#[test]
fn limits_count_from_the_baked_ground() {
    let (mut world, [one, two, _]) = with_plot();
    change_settings(&mut world, |it| {
        (it.terrain_raise_limit, it.terrain_lower_limit) = (4.0, -2.0)
    });
    let after = |world: &mut World, action| {
        apply(world, two, action, 50.0, [80.0; 4]);
        height(world, 80, 80) - GROUND
    };
    assert_eq!([LOWER, RAISE, RAISE].map(|action| after(&mut world, action)), [-2.0, 4.0, 4.0]);
    assert_eq!(crate::estates::ask(&mut world, one, "terrain", &["bake"]), "");
    assert_eq!(after(&mut world, RAISE), 8.0);
    assert_eq!(crate::estates::ask(&mut world, one, "terrain", &["revert"]), "");
    assert_eq!(height(&mut world, 80, 80), GROUND + 4.0);
}

#[test]
fn undo_takes_back_a_whole_stroke_and_leaves_others_work() {
    let (mut world, [one, two, _]) = with_plot();
    apply(&mut world, two, RAISE, 1.0, [70.0; 4]);
    world.run(1.0);
    for at in [70.0, 71.0, 80.0, 90.0] {
        let dab = tool(&world, two, RAISE, 1.0, [at; 4]);
        world[two].send(&dab);
        world.run(0.1);
    }
    apply(&mut world, one, FLATTEN, 1.0, [90.0; 4]);
    undo(&mut world, two);
    assert_eq!([70, 80, 90].map(|at| height(&mut world, at, at)), [GROUND + 1.0, GROUND, 30.0]);
    undo(&mut world, two);
    undo(&mut world, two);
    assert_eq!(height(&mut world, 70, 70), GROUND);
}

#[test]
fn wild_numbers_and_huge_selections_are_refused() {
    let mut world = Plan::alpha(1024).start();
    let one = world.enter("Test One", 9.0, 9.0);
    let before = world.region().scene.terrain().clone();
    for (action, seconds, sides, cause) in [
        (RAISE, 1.0, [0.0, 0.0, 1024.0, 1024.0], "512 m"),
        (RAISE, -1.0, [0.0, 0.0, 8.0, 8.0], "out of range"),
        (RAISE, 1.0, [8.0, 8.0, 0.0, 0.0], "out of range"),
        (6, 1.0, [8.0; 4], "no such"),
    ] {
        assert!(apply(&mut world, one, action, seconds, sides).contains(cause), "{cause}");
    }
    // A brush in a neighbouring region.
    apply(&mut world, one, RAISE, 1.0, [-300.0; 4]);
    assert!(*world.region().scene.terrain() == before);
}

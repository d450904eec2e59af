//! Physical and edited objects, as viewers and the stores get them.

use crate::harness::{GROUND, Guest, Plan, World};
use crate::scenery::hut;
use glam::{Quat, Vec3, vec3};
use heartland::physics::RayFilter;
use heartland::protocol::messages::*;
use heartland::scene::{BadEdit, ObjectSlot};
use region_format::*;
use std::sync::Arc;

const SLOT: ObjectSlot = ObjectSlot(0);
const HIGH: Vec3 = vec3(105.0, 100.0, GROUND + 30.5);
const LOW: Vec3 = vec3(105.0, 100.0, GROUND + 0.5);

/// A hut hangs in the air, in the sight of Test One.
fn watched(plan: Plan) -> (World, Guest) {
    let mut world = plan.content(|content| content.objects = vec![hut(1, HIGH, 1.0)]).start();
    let one = world.enter("Test One", 100.0, 100.0);
    world.run(2.0);
    (world, one)
}

fn set_physical(world: &mut World, on: bool) {
    let edit = |object: &mut Object| object.root_mut().flags.set(PrimFlags::PHYSICS, on);
    world.region().scene.edit_object(SLOT, edit).unwrap();
}

fn truth(world: &mut World) -> Vec3 {
    world.region().scene.objects().table().motion(SLOT).unwrap().position
}

#[track_caller]
fn assert_shown_at_rest(world: &mut World, guest: Guest) {
    let truth = truth(world);
    let shown = world[guest].picture.things[&LocalId(1)].summary.motion;
    assert_eq!(shown.position, truth);
    assert_eq!([shown.velocity, shown.acceleration, shown.spin], [Vec3::ZERO; 3]);
}

#[test]
fn v46_v47_a_fall_takes_a_few_terse_updates_and_ends_with_one_at_rest() {
    let (mut world, one) = watched(Plan::alpha(256));
    let sent = world[one].picture.arrivals.len();
    set_physical(&mut world, true);
    world.run(2.0);
    let root = &world[one].picture.things[&LocalId(1)];
    assert!(root.flags.contains(PrimFlags::PHYSICS));
    assert_eq!(root.terse_updates, 1);
    assert!(root.summary.motion.acceleration.abs_diff_eq(Vec3::Z * -9.8, 0.01));
    world.run(10.0);
    assert_shown_at_rest(&mut world, one);
    assert!((truth(&mut world).z - LOW.z).abs() < 0.03);
    assert_eq!(world[one].picture.arrivals[sent..], [LocalId(1)]);
}

#[test]
fn v47_the_resting_place_is_told_through_loss_and_to_a_latecomer() {
    let (mut world, one) = watched(Plan::alpha(256));
    world.loss = 0.3;
    set_physical(&mut world, true);
    world.run(25.0);
    assert_shown_at_rest(&mut world, one);
    world.loss = 0.0;
    let two = world.enter("Test Two", 100.0, 104.0);
    world.run(2.0);
    assert_shown_at_rest(&mut world, two);
}

#[test]
fn a_body_that_comes_into_range_is_sent() {
    let (mut world, one) = watched(Plan::alpha(256));
    let mut meteor = hut(100, vec3(110.0, 100.0, 300.0), 1.0);
    Arc::make_mut(&mut meteor).root_mut().flags = PrimFlags::PHYSICS;
    world.region().scene.add_object(meteor);
    world.run(3.0);
    assert_eq!(world[one].picture.prim_count(), 3);
    world.run(6.0);
    assert_eq!(world[one].picture.prim_count(), 6);
}

#[test]
fn a_fall_reaches_the_snapshot_but_is_no_edit() {
    let (mut world, _) = watched(Plan::alpha(256));
    let at_first = world.region().scene.view();
    set_physical(&mut world, true);
    let before = world.region().scene.view();
    assert_eq!(before.objects.edits_since(&at_first.objects).count(), 1);
    world.run(1.0);
    let falling = world.region().scene.view();
    assert!(Arc::ptr_eq(before.objects.get(SLOT).unwrap(), falling.objects.get(SLOT).unwrap()));
    assert!(falling.to_content().objects[0].position().z < HIGH.z - 4.0);
    world.run(10.0);
    assert_eq!(world.region().scene.view().objects.edits_since(&before.objects).count(), 0);
    let rest = truth(&mut world);
    assert!(truth(&mut world.restart()).abs_diff_eq(rest, 0.02));
}

#[test]
fn a_region_stops_although_something_in_it_never_does() {
    let (mut world, _) = watched(Plan::alpha(256));
    set_physical(&mut world, true);
    let afloat = PrimPhysics { gravity_multiplier: 0.0, ..PrimPhysics::default() };
    let drift = |object: &mut Object| {
        object.root_mut().physics = Some(Box::new(afloat));
        object.root_mut().velocity = Vec3::X * 0.5;
    };
    world.region().scene.edit_object(SLOT, drift).unwrap();
    world.run(2.0);
    assert!(truth(&mut world.restart()).x > HIGH.x + 0.9);
}

#[test]
fn v47_a_body_stops_when_it_is_held_or_made_fixed_and_follows_a_grab() {
    let (mut world, one) = watched(Plan::alpha(256));
    set_physical(&mut world, true);
    let stops: [fn(&mut World, bool); 2] = [
        |world, on| world.region().scene.hold_object(SLOT, on),
        |world, on| set_physical(world, !on),
    ];
    for stop in stops {
        let before = truth(&mut world);
        world.run(1.0);
        stop(&mut world, true);
        let stopped = truth(&mut world);
        world.run(1.0);
        assert!(stopped.z < before.z - 4.0 && truth(&mut world) == stopped);
        assert_shown_at_rest(&mut world, one);
        stop(&mut world, false);
    }
    let turn = Quat::from_rotation_z(1.0);
    world.region().scene.pull_object(SLOT, HIGH);
    world.region().scene.spin_object(SLOT, turn);
    world.run(3.0);
    let held = world.region().scene.objects().table().motion(SLOT).unwrap();
    assert!(held.position.abs_diff_eq(HIGH, 0.1) && held.rotation.angle_between(turn) < 0.02);
    world.region().scene.release_object(SLOT);
    world.run(1.0);
    assert!(truth(&mut world).z < HIGH.z - 4.0);
}

#[test]
fn the_switches_keep_bodies_still() {
    let mut plan = Plan::alpha(256);
    plan.settings.physical_prims = false;
    let disabled = Plan::alpha(256).content(|content| content.settings.disable_physics = true);
    for (plan, falls_later) in [(plan, false), (disabled, true)] {
        let (mut world, _) = watched(plan);
        set_physical(&mut world, true);
        world.run(1.0);
        assert_eq!(truth(&mut world), HIGH);
        world.region().scene.set_settings(RegionSettings::default());
        world.run(1.0);
        assert_eq!(truth(&mut world) != HIGH, falls_later);
    }
}

#[test]
fn without_collisions_a_body_falls_through_prims() {
    let (mut world, _) = watched(Plan::alpha(256));
    world.region().scene.add_object(hut(100, LOW, 12.0));
    set_physical(&mut world, true);
    world.run(10.0);
    assert!(truth(&mut world).z > GROUND + 8.0);
    let settings = RegionSettings { disable_collisions: true, ..RegionSettings::default() };
    world.region().scene.set_settings(settings);
    world.run(10.0);
    assert!(truth(&mut world).z < GROUND + 1.0);
}

#[test]
fn an_edit_may_add_and_drop_prims_and_a_bad_one_changes_nothing() {
    let (mut world, one) = watched(Plan::alpha(256));
    let (sent, full) = (world[one].picture.arrivals.len(), world[one].all::<ObjectUpdate>().len());
    let scene = &mut world.region().scene;
    let other = scene.add_object(hut(100, Vec3::splat(250.0), 1.0));
    let revision = scene.revision();
    let nowhere = scene.edit_object(SLOT, |object| object.root_mut().position.x = f32::NAN);
    let stolen = scene.edit_object(other, |object| object.root_mut().local_id = LocalId(2));
    assert_eq!([nowhere, stolen], [Err(BadEdit::OutOfRange), Err(BadEdit::SharedPrim)]);
    assert_eq!(scene.revision(), revision);

    let new = Prim::new_box(LocalId(50), AgentId::NIL, Vec3::X, Vec3::ONE);
    scene.edit_object(SLOT, |object| object.prims_mut()[2] = new).unwrap();
    let homes = [3, 50].map(|id| scene.objects().slot_of(LocalId(id)));
    assert_eq!(homes, [None, Some(SLOT)]);
    world.run(1.0);
    assert_eq!(world[one].picture.arrivals[sent..], [LocalId(50)]);
    assert_eq!(world[one].all::<ObjectUpdate>().len(), full + 1);
    assert!(!world[one].picture.things.contains_key(&LocalId(3)));
}

#[test]
fn a_landing_is_heard_near_by_unless_collisions_are_muted() {
    let (mut world, one) = watched(Plan::alpha(256));
    let deaf = world.enter("Test Two", 100.0, 104.0);
    let far = world.enter("Test Three", 240.0, 240.0);
    world[deaf].update_flags = 0x80;
    set_physical(&mut world, true);
    world.run(10.0);
    let sounds = world[one].all::<SoundTrigger>();
    assert!((1..8).contains(&sounds.len()), "{sounds:?}");
    let first = &sounds[0].sound_data;
    assert_eq!(first.sound_id.to_string(), "be7295c0-a158-11e1-b3dd-0807200c9a66");
    assert!(first.gain == 1.0 && first.position.distance(LOW) < 1.0, "{first:?}");
    assert_eq!([deaf, far].map(|guest| world[guest].all::<SoundTrigger>().len()), [0, 0]);
}

#[test]
fn a_sculpt_is_fetched_from_the_asset_service_for_whoever_comes_near() {
    let mut world = World::default();
    let map = include_bytes!("../../src/physics/tests/cone.j2c").to_vec();
    let asset = Asset::new(AssetId::from_u128(7), AssetType::TEXTURE, map);
    world.services().assets.store(&asset).unwrap();
    let cone = Prim {
        extra_params: [&[1, 0x30, 0, 17, 0, 0, 0][..], asset.id.0.as_bytes(), &[4]].concat(),
        ..Prim::new_box(LocalId(900), AgentId::NIL, LOW, Vec3::splat(4.0))
    };
    world.region().scene.add_object(Arc::new(Object::new(cone)));
    world.enter("Test One", 100.0, 100.0);
    world.run(1.0);
    let above = LOW + vec3(-1.5, 0.01, 10.0);
    let hit = world.region().scene.physics().cast_ray(above, -Vec3::Z, 20.0, RayFilter::PRIMS);
    assert!((hit.unwrap().point.z - LOW.z).abs() < 0.1, "{hit:?}");
}

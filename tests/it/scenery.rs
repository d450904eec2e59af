//! What a viewer is sent of a region's objects, ground and parcels.

use crate::harness::{GROUND, Guest, Plan, World};
use glam::Vec3;
use heartland::protocol::messages::*;
use heartland::scene::locomotion::ControlFlags;
use region_format::*;
use std::sync::Arc;

/// Three linked boxes, with local ids from `first`.
pub fn hut(first: u32, position: Vec3, size: f32) -> Arc<Object> {
    let prim = |link: u32, at| Prim {
        id: PrimId::from_u128((first + link).into()),
        ..Prim::new_box(LocalId(first + link), AgentId::NIL, at, Vec3::splat(size))
    };
    Arc::new(Object::linked(prim(0, position), vec![prim(1, Vec3::Z), prim(2, Vec3::Z * 2.0)]))
}

/// A hut every 16 m, above head height.
pub fn village(content: &mut RegionContent) {
    let across = content.size().metres() / 16;
    let place =
        |n: u32| Vec3::new((n % across * 16 + 8) as f32, (n / across * 16 + 8) as f32, 26.0);
    content.objects = (0..across * across).map(|n| hut(1 + 3 * n, place(n), 1.0)).collect();
}

fn lacks_within(world: &mut World, guest: Guest, centre: Vec3, range: f32) -> usize {
    let objects = world.region().scene.objects().table().clone();
    let near = objects.iter().filter(|(_, object)| object.position().distance(centre) <= range);
    let prims = near.flat_map(|(_, object)| object.prims());
    prims.filter(|prim| !world[guest].picture.things.contains_key(&prim.local_id)).count()
}

#[test]
fn objects_come_within_the_draw_distance_and_follow_the_camera() {
    let mut world = Plan::alpha(512).content(village).start();
    let one = world.enter("Test One", 100.0, 100.0);
    world.run(5.0);
    let (here, there) = (Vec3::new(100.0, 100.0, GROUND), Vec3::new(400.0, 400.0, 30.0));
    assert_eq!(lacks_within(&mut world, one, here, 64.0), 0);
    assert!(world[one].picture.prim_count() < 300);
    assert!(lacks_within(&mut world, one, there, 64.0) > 100);

    world[one].camera = Some(there);
    world.run(5.0);
    assert_eq!(lacks_within(&mut world, one, there, 64.0), 0);
    world[one].draw_distance = 4000.0;
    world.run(30.0);
    assert_eq!(world[one].picture.prim_count(), 3072);
    assert_eq!(world[one].picture.arrivals.len(), 3073, "something was sent twice");
}

#[test]
fn v51_near_and_large_objects_come_first_and_roots_before_children() {
    let at = |x| Vec3::new(x, 10.0, 40.0);
    let huts = [hut(1, at(60.0), 1.0), hut(4, at(12.0), 1.0), hut(7, at(55.0), 20.0)];
    let mut world = Plan::alpha(256).content(|content| content.objects = huts.into()).start();
    let one = world.enter("Test One", 10.0, 10.0);
    let order: Vec<_> = world[one].picture.arrivals.iter().map(|id| id.0).collect();
    assert_eq!(order, [10, 7, 8, 9, 4, 5, 6, 1, 2, 3]);
    assert_eq!(world[one].picture.things[&LocalId(8)].summary.parent, Some(LocalId(7)));
}

#[test]
fn v43_v52_updates_name_the_region_and_each_viewers_rights() {
    let content =
        |content: &mut RegionContent| content.objects = vec![hut(1, Vec3::splat(30.0), 1.0)];
    let mut world = Plan::alpha(256).content(content).start();
    let (owner, other) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let yours = PrimFlags::OBJECT_YOU_OWNER | PrimFlags::OBJECT_MODIFY | PrimFlags::OBJECT_MOVE;
    assert!(world[owner].picture.things[&LocalId(2)].flags.contains(yours));
    assert!(!world[other].picture.things[&LocalId(2)].flags.intersects(yours));
    let heading = world[other].last::<ObjectUpdateCompressed>().unwrap().region_data;
    assert_eq!(
        (heading.region_handle, heading.time_dilation),
        (world.config.regions[0].handle, 65535)
    );
}

#[test]
fn v50_a_prim_that_is_asked_for_is_sent_again() {
    let mut world = Plan::alpha(256).content(village).start();
    let one = world.enter("Test One", 9.0, 9.0);
    world.run(3.0);
    world[one].picture.things.remove(&LocalId(2)).unwrap();
    let object_data =
        vec![request_multiple_objects::ObjectData { cache_miss_type: 0, id: LocalId(2) }];
    let agent_data = world[one].agent_data();
    world[one].send(&RequestMultipleObjects { agent_data, object_data });
    world.run(0.5);
    assert!(world[one].picture.things.contains_key(&LocalId(2)));
}

#[test]
fn v31_v30_the_throttle_paces_objects_in_datagrams_of_1200_bytes() {
    let mut world = Plan::alpha(512).content(village).start();
    let one = world.enter("Test One", 256.0, 256.0);
    world.run(10.0);
    let rates = [10e3f32, 10e3, 10e3, 10e3, 100e3, 10e3, 10e3];
    let mut request = AgentThrottle::default();
    (request.agent_data.agent_id, request.agent_data.session_id) =
        (world[one].agent, world[one].session);
    request.throttle.throttles = rates.iter().flat_map(|rate| rate.to_le_bytes()).collect();
    world[one].send(&request);
    world[one].draw_distance = 512.0;
    let before = world[one].datagrams.len();
    world.run(10.0);
    let bits_a_second = world[one].datagrams[before..].iter().map(Vec::len).sum::<usize>() * 8 / 10;
    assert!((90_000..175_000).contains(&bits_a_second), "{bits_a_second}");
    assert!(world[one].datagrams.iter().all(|datagram| datagram.len() <= 1200));
}

#[test]
fn v38_v39_the_picture_converges_when_a_quarter_of_all_datagrams_are_lost() {
    let hills = |x: u32, y: u32| 25.0 + 4.0 * (x as f32 / 20.0).sin() * (y as f32 / 30.0).cos();
    let plan = Plan::alpha(512).content(village);
    let mut world = plan.content(|all| all.terrain = Terrain::from_fn(all.size(), hills)).start();
    world.loss = 0.25;
    let (one, two) = (world.enter("Test One", 256.0, 256.0), world.enter("Test Two", 250.0, 256.0));
    (world[one].draw_distance, world[two].keys) = (512.0, ControlFlags::LEFT_POS);
    world.run(4.0);
    world[two].keys = ControlFlags::empty();
    let scene = &mut world.region().scene;
    let slots: Vec<_> = scene.objects().table().iter().map(|(slot, _)| slot).step_by(2).collect();
    for slot in slots {
        scene.remove_object(slot);
    }
    scene.add_object(hut(9000, Vec3::splat(200.0), 2.0));
    world.run(60.0);

    let walker = world[two].agent;
    let truth = world.region().scene.presences.avatar(walker).unwrap().position();
    let picture = &world[one].picture;
    assert!(picture.find(walker).unwrap().position(world.now).distance(truth) < 0.02);
    assert_eq!(
        (picture.prim_count(), picture.patches.len(), picture.overlay.len()),
        (1539, 1024, 16)
    );
    let patch = &picture.patches[&(31, 2)];
    assert!((patch.heights[5][3] - hills(31 * 16 + 3, 2 * 16 + 5)).abs() < 0.1);
    assert!(world[one].all::<LayerData>().iter().all(|layer| layer.layer_id.r#type == b'M'));
}

#[test]
fn changes_outlive_a_restart() {
    let mut world = World::default();
    world.region().scene.add_object(hut(1, Vec3::splat(30.0), 1.0));
    let mut world = world.restart();
    let one = world.enter("Test One", 9.0, 9.0);
    assert_eq!(world[one].picture.prim_count(), 3);
}

/// The west half is the first parcel, and the east half the second.
pub fn two_parcels(content: &mut RegionContent) {
    let west = content.parcels[0].clone();
    let row = west.bitmap.len() / (content.size().metres() / 4) as usize;
    let half = |east: bool| {
        (0..west.bitmap.len()).map(move |at| 0xff * u8::from((at % row >= row / 2) == east))
    };
    let (id, name) = (ParcelId::from_u128(2), "East".into());
    let east = Parcel { id, local_id: 2, name, bitmap: half(true).collect(), ..west.clone() };
    content.parcels = vec![Parcel { bitmap: half(false).collect(), ..west.clone() }, east];
}

#[test]
fn v41_v42_v25_parcels_are_told_on_arrival_and_on_crossing_a_line() {
    let mut world = Plan::alpha(512).content(two_parcels).start();
    let one = world.enter("Test One", 252.0, 100.0);
    world[one].keys = ControlFlags::AT_POS | ControlFlags::FAST_AT;
    world.run(3.0);

    let overlay = &world[one].picture.overlay;
    assert!(overlay.keys().copied().eq(0..16) && overlay.values().all(|chunk| chunk.len() == 1024));
    assert_eq!([0, 1, 64, 129, 192].map(|cell| overlay[&0][cell]), [0xc3, 0x83, 0xc3, 0x03, 0x43]);

    let told = world[one].events_named("ParcelProperties");
    let told: Vec<_> = told.iter().map(|body| &body["ParcelData"][0]).collect();
    let ids = told.iter().map(|data| (data["SequenceID"].as_i32(), data["LocalID"].as_i32()));
    assert!(ids.eq([(0, 1), (1, 2)]));
    assert_eq!(told[1]["Bitmap"].as_binary().len(), 2048);
    assert_eq!(told[1]["ParcelFlags"].as_binary()[3] & 0x41, 0x41);
    assert_eq!(told[1]["AABBMin"].as_vec3(), Vec3::new(256.0, 0.0, GROUND));
    assert_eq!(told[1]["AABBMax"].as_vec3(), Vec3::new(512.0, 512.0, GROUND));
}

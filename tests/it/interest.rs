//! What viewers are told when there is more to tell than they can take, and the settings for it.

use crate::harness::{Guest, Plan, World};
use crate::parallelism::{admit, newcomer};
use crate::scenery::{hut, village};
use glam::{Quat, Vec3};
use heartland::protocol::messages::*;
use heartland::scene::locomotion::ControlFlags;
use heartland::services::NewAgent;
use heartland::settings::Prioritization;
use heartland::viewer::Papers;
use region_format::{AgentId, LocalId, Object};

fn throttle(world: &mut World, guest: Guest, task_bits: f32) {
    let mut request = AgentThrottle::default();
    (request.agent_data.agent_id, request.agent_data.session_id) =
        (world[guest].agent, world[guest].session);
    let rates = [1e5, 1e5, 1e4, 1e4, task_bits, 1e4, 1e4];
    request.throttle.throttles = rates.into_iter().flat_map(f32::to_le_bytes).collect();
    world[guest].send(&request);
}

/// The worst error in the viewer's picture of those who are between these distances from it.
fn worst_error(world: &mut World, guest: Guest, metres: std::ops::Range<f32>) -> f32 {
    let (now, own) = (world.now, world[guest].position(world.now));
    let truth: Vec<_> =
        world.region().scene.presences.roots().map(|(it, _)| (it.agent, it.position())).collect();
    let in_range = truth.into_iter().filter(|(_, at)| metres.contains(&at.distance(own)));
    let error = |(agent, at): (AgentId, Vec3)| {
        world[guest].picture.find(agent).unwrap().position(now).distance(at)
    };
    in_range.map(error).reduce(f32::max).expect("nobody is at that distance")
}

#[test]
fn in_overload_the_near_stay_fresh_the_far_slow_down_and_all_converge() {
    let mut world = World::default();
    let viewer =
        admit(&mut world, NewAgent { position: Vec3::new(28.0, 28.0, 0.0), ..newcomer(0) });
    let walk_in = |number: u32| {
        let position =
            Vec3::new(30.0 + (number % 15) as f32 * 6.0, 30.0 + (number / 15) as f32 * 6.0, 0.0);
        let (agent, region) = (NewAgent { position, ..newcomer(number + 1) }, world.region());
        region.admit(agent.clone(), Papers::default()).unwrap();
        region.scene.make_root(agent.id);
        agent.id
    };
    let crowd: Vec<_> = (0..225).map(walk_in).collect();
    world.run(0.3);
    world[viewer].answer_handshake();
    world.until("the crowd", |world| {
        crowd.iter().all(|&it| world[viewer].picture.find(it).is_some())
    });
    throttle(&mut world, viewer, 60e3);

    let steer = |world: &mut World, keys, round: usize| {
        let presences = &mut world.region().scene.presences;
        for (number, &agent) in crowd.iter().enumerate() {
            let facing = Quat::from_rotation_z(number as f32 + round as f32 * 2.1);
            presences.avatar_mut(agent).unwrap().steer(keys, facing);
        }
    };
    let (mut near, mut far) = (0f32, 0f32);
    for round in 0..6 {
        steer(&mut world, ControlFlags::AT_POS | ControlFlags::FAST_AT, round);
        world.run(0.7);
        near = near.max(worst_error(&mut world, viewer, 0.0..12.0));
        far = far.max(worst_error(&mut world, viewer, 80.0..200.0));
    }
    assert!(near < 0.5 && far > 3.0, "near {near}, far {far}");

    steer(&mut world, ControlFlags::empty(), 0);
    world.run(6.0);
    assert!(worst_error(&mut world, viewer, 0.0..200.0) < 0.05);
}

#[test]
fn more_turns_than_fit_do_not_starve_the_furthest_who_turn() {
    let mut world = World::default();
    let viewer =
        admit(&mut world, NewAgent { position: Vec3::new(28.0, 28.0, 0.0), ..newcomer(0) });
    let walk_in = |number: u32| {
        let (x, y) = ((number % 8) as f32 * 3.0, (number / 8) as f32 * 3.0);
        let agent =
            NewAgent { position: Vec3::new(31.0 + x, 31.0 + y, 0.0), ..newcomer(number + 1) };
        world.region().admit(agent.clone(), Papers::default()).unwrap();
        world.region().scene.make_root(agent.id);
        agent.id
    };
    let crowd: Vec<_> = (0..48).map(walk_in).collect();
    world.run(0.3);
    world[viewer].answer_handshake();
    world.run(3.0);
    throttle(&mut world, viewer, 60e3);
    let mut heard_of = vec![(0, 0); crowd.len()];
    for round in 0..50 {
        let facing = Quat::from_rotation_z(round as f32 * 2.0);
        for &agent in &crowd {
            let avatar = world.region().scene.presences.avatar_mut(agent).unwrap();
            avatar.steer(ControlFlags::AT_POS, facing);
        }
        world.run(0.2);
        for (&agent, (updates, when)) in crowd.iter().zip(&mut heard_of) {
            let so_far = world[viewer].picture.find(agent).unwrap().terse_updates;
            if std::mem::replace(updates, so_far) != so_far {
                *when = round;
            }
            assert!(round - *when < 25, "nothing was heard of one for five seconds");
        }
    }
}

#[test]
fn what_is_made_nearby_does_not_wait_for_the_scene_to_load() {
    let mut world = Plan::alpha(256).content(village).start();
    let viewer = admit(&mut world, newcomer(0));
    world.run(0.3);
    throttle(&mut world, viewer, 30e3);
    world[viewer].answer_handshake();
    world.run(10.0);
    let (had, beside) = (world[viewer].picture.prim_count(), world[viewer].position(world.now));
    world.region().scene.add_object(hut(5000, beside + Vec3::X * 4.0, 1.0));
    world.run(0.7);
    assert!(had < 600, "the scene has loaded already");
    assert!(world[viewer].picture.find(region_format::PrimId::from_u128(5000)).is_some());
}

#[test]
fn by_distance_the_nearest_object_comes_before_the_largest() {
    let at = |x| Vec3::new(x, 10.0, 40.0);
    let huts = [hut(1, at(60.0), 1.0), hut(4, at(12.0), 1.0), hut(7, at(45.0), 20.0)];
    let mut plan = Plan::alpha(256).content(|content| content.objects = huts.into());
    plan.settings.interest.prioritization = Prioritization::Distance;
    let mut world = plan.start();
    let one = world.enter("Test One", 10.0, 10.0);
    let order: Vec<_> = world[one].picture.arrivals.iter().map(|id| id.0).collect();
    assert_eq!(order, [10, 4, 5, 6, 7, 8, 9, 1, 2, 3]);
}

#[test]
fn without_culling_what_waits_is_ranked_again_only_if_the_setting_says_so() {
    let prims_near_the_camera = |reprioritization| {
        let mut plan = Plan::alpha(512).content(village);
        plan.settings.interest.cull_by_distance = false;
        plan.settings.interest.reprioritization = reprioritization;
        let mut world = plan.start();
        let one = world.enter("Test One", 10.0, 10.0);
        let there = Vec3::new(500.0, 500.0, 26.0);
        throttle(&mut world, one, 100e3);
        world[one].camera = Some(there);
        world.run(4.0);
        let near = world[one]
            .picture
            .things
            .values()
            .filter(|it| it.position(world.now).distance(there) < 40.0);
        let near = near.count();
        throttle(&mut world, one, 3e6);
        world.until("the whole region", |world| world[one].picture.prim_count() == 3072);
        near
    };
    assert!(prims_near_the_camera(true) > 0);
    assert_eq!(prims_near_the_camera(false), 0);
}

#[test]
fn under_the_narrowest_throttle_a_turning_crowd_starves_neither_newcomers_nor_objects() {
    let mut world = World::default();
    let viewer = admit(&mut world, newcomer(0));
    let join = |world: &mut World, agent: NewAgent| {
        world.region().admit(agent.clone(), Papers::default()).unwrap();
        world.region().scene.make_root(agent.id);
        agent.id
    };
    let crowd: Vec<_> = (1..30).map(|number| join(&mut world, newcomer(number))).collect();
    world.run(0.3);
    world[viewer].answer_handshake();
    world.run(2.0);
    throttle(&mut world, viewer, 30e3);
    let mut far = None;
    for round in 0..40 {
        for &agent in &crowd {
            let avatar = world.region().scene.presences.avatar_mut(agent).unwrap();
            avatar.steer(ControlFlags::AT_POS, Quat::from_rotation_z(round as f32 * 2.0));
        }
        if round == 10 {
            far = Some(join(
                &mut world,
                NewAgent { position: Vec3::new(10.0, 10.0, 0.0), ..newcomer(40) },
            ));
            world.region().scene.add_object(hut(1000, Vec3::new(120.0, 110.0, 30.0), 1.0));
        }
        world.run(0.1);
    }
    assert!(world[viewer].picture.find(far.unwrap()).is_some());
    assert_eq!(world[viewer].picture.prim_count(), 3);
}

#[test]
fn a_prim_that_is_unlinked_and_deleted_out_of_range_is_taken_from_the_viewer() {
    let huts = vec![hut(1, Vec3::new(10.0, 10.0, 30.0), 1.0)];
    let mut world = Plan::alpha(256).content(|content| content.objects = huts).start();
    let one = world.enter("Test One", 10.0, 14.0);
    let agent = world[one].agent;
    world.region().scene.place_avatar(agent, Vec3::new(240.0, 240.0, 22.0));
    world.run(1.0);
    assert_eq!(world[one].picture.prim_count(), 3);

    let scene = &mut world.region().scene;
    let slot = scene.objects().slot_of(LocalId(1)).unwrap();
    let prims = scene.objects().get(slot).unwrap().prims().to_vec();
    scene
        .replace_object(slot, Object::linked(prims[0].clone(), vec![prims[1].clone()]).into())
        .unwrap();
    let loose = scene.add_object(Object::new(prims[2].clone()).into());
    world.run(0.5);
    world.region().scene.remove_object(loose);
    world.run(0.5);
    assert_eq!(world[one].picture.prim_count(), 2);
}

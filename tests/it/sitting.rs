//! Sitting on objects and on the ground, and getting up again.

use crate::harness::{GROUND, Guest, Plan, World};
use crate::scenery::hut;
use glam::{Quat, Vec3, vec3};
use heartland::protocol::Message;
use heartland::protocol::messages::*;
use heartland::scene::ObjectSlot;
use heartland::scene::locomotion::{ControlFlags, Gait};
use region_format::*;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

const SLOT: ObjectSlot = ObjectSlot(0);
const ROOT: LocalId = LocalId(1);
const BENCH: Vec3 = vec3(103.0, 100.0, GROUND + 0.5);
const TARGET: Vec3 = vec3(0.1, 0.0, 0.5);
/// Where a target at `TARGET` puts an upright sitter.
const ON_TARGET: Vec3 = vec3(0.1, 0.0, 0.85);

fn target() -> Option<Box<SitTarget>> {
    Some(Box::new(SitTarget { position: TARGET, ..SitTarget::default() }))
}

/// Three boxes in a row to the north, with ids 1 to 3, and two people beside them.
fn with_bench(change: impl FnOnce(&mut [Prim])) -> (World, Guest, Guest) {
    let mut bench = Object::clone(&hut(1, BENCH, 1.0));
    (bench.prims_mut()[1].position, bench.prims_mut()[2].position) = (Vec3::Y, Vec3::Y * 2.0);
    change(bench.prims_mut());
    let mut world = Plan::alpha(256).content(|it| it.objects = vec![Arc::new(bench)]).start();
    let guests = (world.enter("Test Two", 100.0, 100.0), world.enter("Test Three", 100.0, 104.0));
    world.run(1.0);
    (world, guests.0, guests.1)
}

/// Sends a message, and gives the alert that it brought, if any.
pub fn ask(world: &mut World, guest: Guest, message: &impl Message) -> Option<String> {
    let before = world[guest].all::<AlertMessage>().len();
    world[guest].send(message);
    world.run(0.4);
    world[guest].all::<AlertMessage>().into_iter().nth(before).map(|it| it.alert_data.message)
}

pub fn sit_on(world: &mut World, guest: Guest, target_id: PrimId, offset: Vec3) -> Option<String> {
    let target_object = agent_request_sit::TargetObject { target_id, offset };
    ask(world, guest, &AgentRequestSit { agent_data: world[guest].agent_data(), target_object })
}

fn sit(world: &mut World, guest: Guest, prim: u128) -> Option<String> {
    sit_on(world, guest, PrimId::from_u128(prim), Vec3::Z * 0.5)
}

/// The key is down in one message, and up in the next of the same frame.
fn tap(world: &mut World, guest: Guest, key: ControlFlags) {
    for control_flags in [key.bits(), 0] {
        let (agent_id, session_id) = (world[guest].agent, world[guest].session);
        let agent_data =
            agent_update::AgentData { agent_id, session_id, control_flags, ..Default::default() };
        world[guest].send(&AgentUpdate { agent_data });
    }
    world.run(1.5);
}

/// The parent and the position with which `viewer` shows `whom`.
fn shown(world: &World, viewer: Guest, whom: Guest) -> (Option<LocalId>, Vec3) {
    let avatar = world[viewer].picture.find(world[whom].agent).expect("the avatar is not shown");
    (avatar.summary.parent, avatar.summary.motion.position)
}

fn truth(world: &mut World, guest: Guest) -> Vec3 {
    let agent = world[guest].agent;
    world.region().scene.presences.avatar(agent).unwrap().position()
}

fn plays(world: &World, guest: Guest, gait: Gait) -> bool {
    world[guest].picture.find(world[guest].agent).unwrap().animations == [gait.animation()]
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 0.02), "{found} is not {expected}");
}

#[track_caller]
fn assert_refused(world: &mut World, guest: Guest, prim: u128, cause: &str) {
    let alert = sit(world, guest, prim).expect("it was not refused");
    assert!(alert.contains(cause), "{alert}");
    assert_eq!(shown(world, guest, guest).0, None);
}

#[test]
fn s5_the_target_of_another_prim_is_taken_and_named_with_the_roots_camera() {
    let turn = Quat::from_rotation_z(FRAC_PI_2);
    let (mut world, one, two) = with_bench(|prims| {
        let camera_eye_offset = Vec3::Y * 5.0;
        prims[0].sit_target = Some(Box::new(SitTarget { camera_eye_offset, ..Default::default() }));
        (prims[2].sit_target, prims[2].rotation) = (target(), turn);
    });
    assert_eq!(sit(&mut world, one, 2), None);
    let reply = world[one].last::<AvatarSitResponse>().unwrap();
    assert_eq!(reply.sit_object.id, PrimId::from_u128(3));
    assert_near(reply.sit_transform.sit_position, ON_TARGET);
    assert_near(reply.sit_transform.camera_eye_offset, Vec3::X * 3.0);
    for viewer in [one, two] {
        assert_eq!(shown(&world, viewer, one).0, Some(ROOT));
        assert_near(shown(&world, viewer, one).1, vec3(0.0, 2.1, 0.85));
    }
    let rotation = world[two].picture.find(world[one].agent).unwrap().summary.motion.rotation;
    assert!(rotation.angle_between(turn) < 0.01 && plays(&world, one, Gait::Sit));
    assert_near(truth(&mut world, one), BENCH + vec3(0.0, 2.1, 0.85));
}

#[test]
fn a_target_holds_one_sitter_until_they_get_up_beside_it() {
    let (mut world, one, two) = with_bench(|prims| prims[0].sit_target = target());
    sit(&mut world, one, 1);
    assert_refused(&mut world, two, 1, "sitting there already");
    tap(&mut world, one, ControlFlags::STAND_UP);
    let (parent, position) = shown(&world, two, one);
    assert!(parent.is_none() && plays(&world, one, Gait::Stand));
    assert!((0.6..1.5).contains(&(position - BENCH).truncate().length()), "{position}");
    assert_eq!(sit(&mut world, two, 1), None);
}

#[test]
fn without_a_target_one_sits_on_top_at_the_click_and_within_reach() {
    let (mut world, one, _) = with_bench(|_| ());
    sit_on(&mut world, one, PrimId::from_u128(2), vec3(-0.3, 0.2, 0.1));
    assert_near(shown(&world, one, one).1, vec3(-0.3, 1.2, 1.15));
    sit_on(&mut world, one, PrimId::from_u128(1), vec3(0.0, 0.0, 900.0));
    assert_near(shown(&world, one, one).1, vec3(0.0, 0.0, 1.15));
    let far = world.enter("Test One", 100.0, 130.0);
    assert_refused(&mut world, far, 1, "too far");
    assert_refused(&mut world, far, 99, "no longer here");
}

#[test]
fn a_seat_may_limit_its_range_or_lie_outside_the_region() {
    for (active_range, x, cause) in
        [(-1.0, 0.0, "cannot be sat on"), (1.0, 0.0, "too far"), (0.0, 200.0, "outside")]
    {
        let seat = SitTarget { active_range, position: TARGET.with_x(x), ..Default::default() };
        let (mut world, one, _) = with_bench(|prims| prims[0].sit_target = Some(Box::new(seat)));
        assert_refused(&mut world, one, 1, cause);
    }
}

#[test]
fn a_sitter_rides_along_with_no_updates_of_their_own() {
    let (mut world, one, two) = with_bench(|prims| {
        (prims[1].sit_target, prims[0].position) = (target(), BENCH + Vec3::Z * 20.0);
    });
    sit(&mut world, one, 2);
    world[one].keys = ControlFlags::AT_POS;
    let updates = |world: &World| {
        let avatar = world[two].picture.find(world[one].agent).unwrap();
        let arrivals = world[two].picture.arrivals.iter();
        avatar.terse_updates + arrivals.filter(|&&id| id == avatar.summary.local_id).count()
    };
    let before = updates(&world);
    let fall = |object: &mut Object| object.root_mut().flags |= PrimFlags::PHYSICS;
    world.region().scene.edit_object(SLOT, fall).unwrap();
    world.run(8.0);
    assert_eq!(updates(&world), before);
    assert!((truth(&mut world, one).z - BENCH.z - ON_TARGET.z).abs() < 0.1);
    let dots = world[one].last::<CoarseLocationUpdate>().unwrap();
    assert!(dots.location[dots.index.you as usize].x > 100);

    let shift = |object: &mut Object| object.prims_mut()[1].position.x = 1.0;
    world.region().scene.edit_object(SLOT, shift).unwrap();
    world.run(0.5);
    assert_near(shown(&world, two, one).1, ON_TARGET + vec3(1.0, 1.0, 0.0));
}

#[test]
fn v51_a_seat_beyond_the_draw_distance_comes_before_its_sitter() {
    let (mut world, one, _) = with_bench(|prims| prims[0].sit_target = target());
    let far = world.enter("Test One", 240.0, 240.0);
    assert_eq!(world[far].picture.prim_count(), 0);
    let before = world[far].picture.arrivals.len();
    sit(&mut world, one, 1);
    world.run(1.0);
    let sitter = world[far].picture.find(world[one].agent).unwrap().summary;
    let arrivals = &world[far].picture.arrivals[before..];
    assert_eq!((arrivals[0], arrivals.last()), (ROOT, Some(&sitter.local_id)));
    assert_eq!(sitter.parent, Some(ROOT));
}

#[test]
fn v51_a_sitter_is_shown_standing_before_the_seat_is_killed() {
    let (mut world, one, two) = with_bench(|prims| prims[0].sit_target = target());
    sit(&mut world, one, 1);
    let before = world[two].messages.len();
    world.region().scene.remove_object(SLOT);
    world.run(2.0);
    let first = |wanted: &dyn Fn(&[u8]) -> bool, kind| {
        let mut messages = world[two].messages[before..].iter();
        messages.position(|(id, blocks)| *id == kind && wanted(blocks)).unwrap()
    };
    let kills_root =
        |it: &[u8]| KillObject::decode(it).unwrap().object_data.iter().any(|it| it.id == ROOT);
    assert!(first(&|_| true, ObjectUpdate::ID) < first(&kills_root, KillObject::ID));
    assert_eq!((shown(&world, two, one).0, world[two].picture.prim_count()), (None, 0));
    assert!(truth(&mut world, one).distance(BENCH) < 1.0);
}

#[test]
fn unlinking_being_placed_and_logging_out_each_end_the_sitting() {
    let (mut world, one, two) = with_bench(|prims| prims[0].sit_target = target());
    let agent = world[one].agent;
    sit(&mut world, one, 1);
    let unlink = |object: &mut Object| *object = Object::new(object.root().clone());
    world.region().scene.edit_object(SLOT, unlink).unwrap();
    world.run(0.5);
    assert_eq!(shown(&world, two, one).0, None);

    assert_eq!(sit(&mut world, one, 1), None);
    world.region().scene.place_avatar(agent, vec3(110.0, 100.0, 0.0));
    world.run(0.5);
    assert_near(shown(&world, two, one).1.with_z(0.0), vec3(110.0, 100.0, 0.0));

    assert_eq!(sit(&mut world, one, 1), None);
    world[one].log_out();
    world.run(1.0);
    assert_eq!(sit(&mut world, two, 1), None);
    let back = world.enter_at("Test Two", "last");
    assert!(truth(&mut world, back).distance(BENCH) < 2.5);
}

#[test]
fn one_who_sits_on_the_ground_stays_put_until_they_stand() {
    let (mut world, one, _) = with_bench(|_| ());
    let place = truth(&mut world, one);
    tap(&mut world, one, ControlFlags::SIT_ON_GROUND);
    world[one].keys = ControlFlags::AT_NEG;
    world.run(1.0);
    assert!(plays(&world, one, Gait::SitOnGround));
    assert_eq!(shown(&world, one, one), (None, place));
    tap(&mut world, one, ControlFlags::STAND_UP);
    assert!(truth(&mut world, one).x < place.x - 1.0);
}

//! What people see and hear of each other.

use crate::harness::{Guest, Plan, World};
use glam::Quat;
use heartland::protocol::Message;
use heartland::protocol::messages::*;
use heartland::scene::locomotion::{ControlFlags, Gait};

const FORWARD: ControlFlags = ControlFlags::AT_POS.union(ControlFlags::FAST_AT);

#[test]
fn v13_v44_v45_v60_an_avatar_comes_whole_and_before_its_animation() {
    let mut world = World::default();
    let (one, late) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 200.0, 200.0));
    for guest in [one, late] {
        let blocks = world[guest].all::<ObjectUpdate>().into_iter().flat_map(|it| it.object_data);
        let block = blocks.into_iter().find(|block| block.full_id == world[one].agent.0).unwrap();
        assert_eq!((block.p_code, block.object_data.len()), (47, 76));
        assert!(
            block
                .name_value
                .starts_with("FirstName STRING RW SV Test\nLastName STRING RW SV One\n")
        );
        let shown = world[guest].picture.find(world[one].agent).unwrap();
        assert_eq!(shown.animations, [Gait::Stand.animation()]);
    }
}

#[test]
fn v63_each_way_of_moving_has_its_animation() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 9.0, 20.0));
    let press = |world: &mut World, keys, seconds, gait: Gait| {
        world[one].keys = keys;
        world.run(seconds);
        for guest in [one, two] {
            let shown = world[guest].picture.find(world[one].agent).unwrap();
            assert_eq!(shown.animations, [gait.animation()], "{gait:?}");
        }
    };
    press(&mut world, FORWARD, 1.0, Gait::Walk);
    press(&mut world, ControlFlags::UP_NEG, 1.0, Gait::Crouch);
    let AgentData { agent_id, session_id } = world[one].agent_data();
    let agent_data = set_always_run::AgentData { agent_id, session_id, always_run: true };
    world[one].send(&SetAlwaysRun { agent_data });
    press(&mut world, FORWARD, 1.0, Gait::Run);
    press(&mut world, ControlFlags::UP_POS, 0.9, Gait::Jump);
    press(&mut world, ControlFlags::FLY | ControlFlags::UP_POS, 3.0, Gait::HoverUp);
    press(&mut world, ControlFlags::FLY | FORWARD, 1.0, Gait::Fly);
    press(&mut world, ControlFlags::FLY, 2.0, Gait::Hover);
    press(&mut world, ControlFlags::empty(), 1.6, Gait::Fall);
    press(&mut world, ControlFlags::empty(), 8.0, Gait::Stand);
}

#[test]
fn v46_v47_updates_come_only_when_extrapolation_would_be_wrong() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 14.0));
    let walker = world[one].agent;
    let count = |world: &World| world[two].picture.find(walker).unwrap().terse_updates;
    let error = |world: &mut World| {
        let truth = world.region().scene.presences.avatar(walker).unwrap().position();
        world[two].picture.find(walker).unwrap().position(world.now).distance(truth)
    };
    world[one].keys = FORWARD;
    world.run(2.0);
    let under_way = count(&world);
    world.run(5.0);
    assert!(under_way > 0 && count(&world) <= under_way + 1 && error(&mut world) < 0.5);

    world[one].facing = Quat::from_rotation_z(1.0);
    world.run(0.2);
    let shown = world[two].picture.find(walker).unwrap().summary.motion.rotation;
    assert!(shown.angle_between(world[one].facing) < 0.01);
    world[one].keys = ControlFlags::empty();
    world.run(1.0);
    let stopped = count(&world);
    world.run(5.0);
    assert!(count(&world) == stopped && error(&mut world) < 0.02);
}

#[test]
fn an_overtaken_agent_update_does_not_undo_a_newer_one() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let mut update = AgentUpdate::default();
    (update.agent_data.agent_id, update.agent_data.session_id) =
        (world[one].agent, world[one].session);
    update.agent_data.control_flags = FORWARD.bits();
    let mut datagram = vec![0, 0, 0, 0, 1, 0, 4];
    update.encode(&mut datagram);
    world[one].silent = true;
    world.deliver(world[one].address, world[one].port, datagram);
    world.run(2.0);
    assert_eq!(world[one].position(world.now).x, 9.0);
}

#[test]
fn v37_coarse_locations_are_scaled_to_the_region() {
    let mut world = Plan::alpha(1024).start();
    let (_, two) = (world.enter("Test One", 8.0, 8.0), world.enter("Test Two", 1000.0, 400.0));
    let before = world[two].all::<CoarseLocationUpdate>().len();
    world.run(5.0);
    let updates = world[two].all::<CoarseLocationUpdate>();
    assert!((9..=11).contains(&(updates.len() - before)));
    let last = updates.last().unwrap();
    let (you, dot) = (last.index.you as usize, &last.location[last.index.you as usize]);
    assert_eq!((last.location.len(), last.agent_data.len(), last.index.prey), (2, 2, -1));
    assert_eq!(
        (dot.x, dot.y, dot.z, last.agent_data[you].agent_id),
        (250, 100, 5, world[two].agent)
    );
}

pub fn chat(world: &mut World, guest: Guest, kind: u8, channel: i32, text: &str) {
    let chat_data = chat_from_viewer::ChatData { message: text.into(), r#type: kind, channel };
    let agent_data = world[guest].agent_data();
    world[guest].send(&ChatFromViewer { agent_data, chat_data });
}

pub fn heard(world: &World, guest: Guest) -> Vec<String> {
    world[guest].all::<ChatFromSimulator>().into_iter().map(|line| line.chat_data.message).collect()
}

#[test]
fn v28_whisper_say_and_shout_carry_their_distance_once_each_despite_loss() {
    let mut world = World::default();
    let places = [("Test One", 10.0), ("Test Two", 25.0), ("Test Three", 100.0)];
    let guests = places.map(|(name, x)| world.enter(name, x, 50.0));
    world.loss = 0.3;
    for (kind, channel, text) in [(0, 0, "a"), (1, 0, "b"), (2, 0, "c"), (1, 7, "d"), (8, 0, "e")] {
        chat(&mut world, guests[0], kind, channel, text);
        world.run(8.0);
    }
    assert_eq!(guests.map(|guest| heard(&world, guest).concat()), ["abc", "bc", "c"]);
}

#[test]
fn a_flood_of_chat_is_cut_off_and_only_the_speaker_is_told() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 12.0, 9.0));
    (0..150).for_each(|_| chat(&mut world, one, 1, 0, "again"));
    world.run(3.0);
    assert!((100..120).contains(&heard(&world, two).len()));
    assert!(
        world[one].last::<AlertMessage>().is_some() && world[two].last::<AlertMessage>().is_none()
    );
}

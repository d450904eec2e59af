//! Avatars that walk, fly or ride over a border.

use super::*;
use crate::sitting::sit_on;
use heartland::physics::BodyState;
use region_format::{AgentId, LocalId, Object, ParcelFlags, Prim, PrimFlags, PrimId};
use std::sync::Arc;

pub fn cart(number: u32, position: Vec3) -> Arc<Object> {
    let mut prim = Prim::new_box(LocalId(number), AgentId::NIL, position, Vec3::splat(0.5));
    (prim.id, prim.flags) = (PrimId::from_u128(number.into()), prim.flags | PrimFlags::PHYSICS);
    Arc::new(Object::new(prim))
}

#[test]
fn s1_over_the_border_back_and_over_again_and_still_moving() {
    for apart in [false, true] {
        let (mut world, two) = traveller(pair(apart), 250.0);
        for (bearing, region) in [(EAST, 1), (WEST, 0), (EAST, 1)] {
            head(&mut world, two, bearing);
            await_arrival(&mut world, two, region);
            let landed = world[two].position(world.now);
            world.run(1.5);
            let walked = (world[two].position(world.now) - landed).x * bearing.cos();
            assert!(walked > 3.0, "{walked} m from {landed}");
            assert_agents(&mut world, two, region, &[1 - region]);
        }
        assert_eq!([0, 1].map(|region| counts(&world, region).crossings), [2, 1]);
        assert_eq!(world[two].heard::<RegionHandshake>().len(), 2);
    }
}

#[test]
fn s1_seated_over_back_and_over_again_with_true_seats_and_then_on_foot() {
    for apart in [false, true] {
        let mut plan = pair(apart);
        plan.regions[0].1.objects = vec![cart(1, Vec3::new(255.0, 100.0, GROUND + 0.25))];
        let ((mut world, two), id) = (traveller(plan, 252.0), PrimId::from_u128(1));
        let agent = world[two].agent;
        assert_eq!(sit_on(&mut world, two, id, Vec3::ZERO), None);
        for (speed, from, to) in [(6.0, 0, 1), (-8.0, 1, 0), (10.0, 0, 1)] {
            let scene = &mut world.region_at(from).scene;
            let motion = BodyState { velocity: Vec3::new(speed, 0.0, 2.0), ..Default::default() };
            scene.set_going(scene.objects().slot_of_id(id).unwrap(), motion);
            await_arrival(&mut world, two, to);
            world.run(2.5);
            let scene = &world.region_at(to).scene;
            assert_eq!(scene.riders(scene.objects().slot_of_id(id).unwrap()), [agent]);
            assert_eq!(world.region_at(from).scene.objects().count(), 0);
            let [seat, rider] = [id.0, agent.0].map(|it| world[two].picture.find(it).unwrap());
            assert_eq!(rider.summary.parent, Some(seat.summary.local_id));
            assert_agents(&mut world, two, to, &[from]);
        }
        world[two].keys = ControlFlags::STAND_UP;
        world.run(0.5);
        world[two].keys = ControlFlags::empty();
        head(&mut world, two, WEST);
        await_arrival(&mut world, two, 0);
    }
}

#[test]
fn v87_the_circuit_comes_first_and_the_avatar_after_the_completed_movement() {
    let (mut world, two) = traveller(pair(true), 254.0);
    let (agent, beta) = (world[two].agent, world.info(1));
    let seed = world[two].neighbours[0].seed.clone();
    head(&mut world, two, EAST);
    await_arrival(&mut world, two, 1);
    let expected = ["EnableSimulator", "EstablishAgentCommunication", "CrossedRegion"];
    assert_eq!(directions(&world, two), expected);
    let crossed = world[two].neighbours[0].events_named("CrossedRegion")[0];
    assert_eq!(crossed["RegionData"][0]["SeedCapability"].as_str(), seed);
    assert_eq!(crossed["RegionData"][0]["RegionSizeX"].as_u32(), 256);
    let arrival = world[two].last::<AgentMovementComplete>().unwrap().data;
    assert_eq!(arrival.region_handle, beta.handle);
    assert!(arrival.position.distance(Vec3::new(0.5, 100.0, GROUND + 1.0)) < 1.0);
    use heartland::protocol::Message;
    let first = |wanted| world[two].messages.iter().position(|(id, _)| *id == wanted).unwrap();
    assert!(first(AgentMovementComplete::ID) < first(ObjectUpdate::ID));
    assert_eq!(world[two].find(agent).unwrap().0, beta.handle);
}

#[test]
fn v87_one_who_has_no_child_agent_there_gets_a_circuit_before_being_sent_over() {
    let mut world = pair(true).start();
    doom(&mut world, "CreateAgent", Fate::Refused("Not now.".into()));
    let two = world.enter("Test Two", 254.0, 100.0);
    world.run(2.0);
    assert_agents(&mut world, two, 0, &[]);
    world.link.mend();
    head(&mut world, two, EAST);
    await_arrival(&mut world, two, 1);
    world.run(2.0);
    assert_agents(&mut world, two, 1, &[0]);
}

#[test]
fn speed_flight_and_held_keys_carry_on_before_the_viewer_has_said_a_word() {
    let (mut world, two) = traveller(pair(true), 225.0);
    let agent = world[two].agent;
    world.region().scene.place_avatar(agent, Vec3::new(225.0, 100.0, 60.0));
    world[two].keys = ControlFlags::FLY;
    head(&mut world, two, EAST);
    world.run(0.3);
    world[two].update_period *= 10_000;
    await_arrival(&mut world, two, 1);
    let speed = world[two].find(agent).unwrap().1.summary.motion.velocity.x;
    assert!(speed > 8.0, "{speed}");
    world.run(2.0);
    let place = world.region_at(1).scene.presences.avatar(agent).unwrap().position();
    assert!(place.x > 16.0 && (place.z - 60.0).abs() < 2.0, "{place}");
}

#[test]
fn corners_and_neighbours_of_other_sizes_are_entered_at_the_right_place() {
    let plan = Plan::alpha(512).simulator().region("Low", [1002, 1000], 256);
    let plan = plan.region("High", [1002, 1001], 256).region("Corner", [1002, 1002], 768);
    let (mut world, two) = traveller(plan, 500.0);
    let north_east = std::f32::consts::FRAC_PI_4;
    for (start, bearing, region, expected) in [
        ([510.0, 100.0], EAST, 1, [0.5, 100.0]),
        ([510.0, 300.0], EAST, 2, [0.5, 44.0]),
        ([509.0, 509.0], north_east, 3, [0.5, 0.5]),
    ] {
        ask_for(&mut world, two, 0, glam::Vec2::from(start).extend(GROUND + 1.0));
        await_arrival(&mut world, two, 0);
        world.run(2.0);
        head(&mut world, two, bearing);
        await_arrival(&mut world, two, region);
        world[two].keys = ControlFlags::empty();
        let place = world[two].last::<AgentMovementComplete>().unwrap().data.position;
        assert!(place.truncate().distance(expected.into()) < 1.0, "{place}");
    }
    world.run(3.0);
    assert_agents(&mut world, two, 3, &[0, 2]);
}

pub type Closing = fn(&mut World, AgentId);

/// Each makes Beta refuse Test Two, in words that contain the text.
pub const REFUSALS: [(&str, Closing); 3] = [
    ("full", |world, _| {
        world.enter_at("Test Three", "uri:Beta&200&200&0");
        let scene = &mut world.region_at(1).scene;
        scene.set_settings(region_format::RegionSettings { agent_limit: 1, ..Default::default() });
    }),
    ("banned", |world, agent| {
        let scene = &mut world.region_at(1).scene;
        let mut estate = scene.estate().clone();
        estate.banned.insert(agent);
        scene.set_estate(estate);
    }),
    ("parcel", |world, _| {
        let scene = &mut world.region_at(1).scene;
        let mut parcel = scene.land().at(SPOT).clone();
        parcel.flags |= ParcelFlags::USE_ACCESS_LIST;
        scene.set_parcel(parcel);
    }),
];

#[test]
fn a_closed_border_is_told_once_and_not_tried_again_for_a_minute() {
    for (cause, close) in REFUSALS {
        let (mut world, two) = traveller(pair(true), 254.0);
        let agent = world[two].agent;
        close(&mut world, agent);
        head(&mut world, two, EAST);
        world.run(55.0);
        let told = alerts(&world, two);
        assert!(told.len() == 1 && told[0].contains(cause), "{told:?}");
        assert_eq!((sent(&world, "QueryAccess"), agents(&mut world, two).0), (1, vec![0]));
        world.run(10.0);
        assert_eq!((sent(&world, "QueryAccess"), counts(&world, 0).crossing_failures), (2, 0));
    }
}

#[test]
fn with_avatar_crossing_off_a_border_is_seen_over_and_passed_only_by_teleport() {
    let mut plan = pair(false);
    plan.settings.travel.allow_avatar_crossing = false;
    let (mut world, two) = traveller(plan, 254.0);
    head(&mut world, two, EAST);
    world.run(5.0);
    assert_agents(&mut world, two, 0, &[1]);
    teleport(&mut world, two, 1, SPOT);
}

#[test]
fn without_wait_for_callback_the_avatar_goes_before_the_viewer_has_followed() {
    for waits in [true, false] {
        let mut plan = pair(true);
        plan.settings.travel.wait_for_callback = waits;
        let (mut world, two) = traveller(plan, 252.0);
        head(&mut world, two, EAST);
        world.run(0.3);
        // Its poll is answered with this, so the directions have to wait for the next.
        world[two].silent = true;
        let agent = world[two].agent;
        world.region().session(agent).unwrap().events.push("Other", Default::default());
        world.run(4.0);
        assert_eq!(agents(&mut world, two).0.len(), usize::from(waits));
        world[two].silent = false;
        await_arrival(&mut world, two, 1);
        world.run(2.0);
        assert_agents(&mut world, two, 1, &[0]);
    }
}

#[test]
fn nobody_is_sent_back_until_their_viewer_has_heard_that_they_arrived() {
    let (mut world, two) = traveller(pair(true), 254.0);
    let agent = world[two].agent;
    world.traffic.mute = Some(world.info(1).udp.port());
    head(&mut world, two, EAST);
    world.run(2.0);
    let avatar = world.region_at(1).scene.presences.avatar_mut(agent).unwrap();
    avatar.steer(ControlFlags::AT_POS, Quat::from_rotation_z(WEST));
    world[two].keys = ControlFlags::empty();
    world.run(6.0);
    assert_eq!(agents(&mut world, two).0, [1]);
    world.traffic.mute = None;
    world.run(10.0);
    assert_agents(&mut world, two, 0, &[1]);
}

#[test]
fn a_crossing_with_the_seed_of_an_earlier_agent_is_refused_and_the_next_works() {
    let (mut world, two) = traveller(pair(true), 254.0);
    let (agent, beta) = (world[two].agent, world.info(1).id);
    let sent = world.link.sent.iter().find_map(|sent| match &sent.call {
        Call::CreateAgent(new) if new.id == agent => Some(new.clone()),
        _ => None,
    });
    let mut renewal = sent.unwrap();
    (renewal.caps_path, renewal.tick) = (heartland::services::CapsPath::random(), None);
    world.simulator(1).receive(
        beta,
        Call::CreateAgent(renewal),
        heartland::services::Reply::unwanted(),
    );
    head(&mut world, two, EAST);
    await_arrival(&mut world, two, 1);
    assert_eq!(counts(&world, 0).crossing_failures, 1);
    head(&mut world, two, WEST);
    await_arrival(&mut world, two, 0);
}

#[test]
fn a_viewer_that_has_lost_its_avatar_to_the_last_region_is_sent_it_again() {
    let (mut world, two) = traveller(pair(true), 254.0);
    head(&mut world, two, EAST);
    await_arrival(&mut world, two, 1);
    let agent = world[two].agent;
    world[two].picture.things.retain(|_, thing| thing.summary.full_id != agent.0);
    assert!(world[two].picture.find(agent).is_none());
    world.run(1.5);
    assert!(world[two].picture.find(agent).is_some());
}

#[test]
fn a_child_agent_that_is_lost_while_the_destination_is_asked_leaves_no_dead_event_queue() {
    let (mut world, two) = traveller(pair(true), 250.0);
    doom(&mut world, "QueryAccess", Fate::Delayed { call: 0.0, answer: 3.0 });
    ask_for(&mut world, two, 1, Vec3::new(5.0, 100.0, GROUND));
    world.run(0.5);
    world.kill(1);
    world.link.mend();
    world.revive(1);
    await_arrival(&mut world, two, 1);
    world.run(1.0);
    assert!(world[two].event_queue.is_some());
}

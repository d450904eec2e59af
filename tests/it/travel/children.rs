//! Child agents: where they are opened, what they are told, and what they show.

use super::*;
use crate::scenery::hut;
use heartland::net::Category;

fn put(world: &mut World, guest: Guest, x: f32) {
    let agent = world[guest].agent;
    world.region().scene.place_avatar(agent, Vec3::new(x, 100.0, GROUND + 1.0)).unwrap();
    world.run(2.5);
}

/// Where Beta believes the person to be, in Alpha's frame.
fn believed(world: &mut World, guest: Guest) -> f32 {
    let agent = world[guest].agent;
    world.region_at(1).scene.presences.get(agent).unwrap().position().x + 256.0
}

#[test]
fn v86_s9_a_neighbour_shows_its_terrain_objects_and_avatars_within_the_draw_distance() {
    let huts =
        vec![hut(1, Vec3::new(40.0, 100.0, 26.0), 1.0), hut(4, Vec3::new(500.0, 500.0, 26.0), 1.0)];
    let plan = Plan::alpha(256).simulator().region("Beta", [1001, 1000], 512);
    let (mut world, two) = traveller(plan.content(|content| content.objects = huts), 250.0);
    let three = world.enter_at("Test Three", "uri:Beta&9&104&0");
    world[two].draw_distance = 128.0;
    world.run(10.0);
    assert_eq!(directions(&world, two), ["EnableSimulator", "EstablishAgentCommunication"]);
    let enabled = &world[two].events_named("EnableSimulator")[0]["SimulatorInfo"][0];
    assert_eq!(enabled["RegionSizeX"].as_u32(), 512);
    let beta = &world[two].neighbours[0];
    assert_eq!(beta.messages[0].0, <RegionHandshake as heartland::protocol::Message>::ID);
    assert!(beta.last::<AgentMovementComplete>().is_none());
    for (x, y) in (0..32).flat_map(|x| (0..32).map(move |y| (x, y))) {
        let centre = glam::Vec2::new(x as f32, y as f32) * 16.0 + 8.0;
        let is_in_view = centre.distance([-6.0, 100.0].into()) <= 128.0;
        assert!(!is_in_view || beta.picture.patches.contains_key(&(x, y)), "{x}, {y}");
    }
    assert_eq!(beta.picture.prim_count(), 3);
    assert!(beta.picture.find(world[three].agent).is_some());
    assert!(world[three].neighbours[0].picture.find(world[two].agent).is_some());
}

#[test]
fn s6_chat_is_heard_ten_metres_over_every_border_and_not_two_hundred() {
    let plan = Plan::alpha(256).region("East", [1001, 1000], 256).region("South", [1000, 999], 256);
    let plan = plan.simulator().region("West", [998, 1000], 512).region("North", [1000, 1001], 256);
    let mut world = plan.start();
    let [two, three] = ["Test Two", "Test Three"].map(|name| world.enter(name, 99.0, 99.0));
    world[three].draw_distance = 256.0;
    let sides = [(1, Vec3::X), (2, Vec3::NEG_Y), (3, Vec3::NEG_X), (4, Vec3::Y)];
    for ((region, outwards), metres) in sides.into_iter().flat_map(|it| [(it, 10.0), (it, 200.0)]) {
        let speaker = SPOT + outwards * 125.0;
        let shift =
            heartland::transfer::offset_between(world.info(0).handle, world.info(region).handle);
        ask_for(&mut world, two, 0, speaker);
        ask_for(&mut world, three, region, speaker + outwards * metres + shift);
        world.run(5.0);
        assert!(agents(&mut world, three).1.contains(&0));
        world[three].forget_history();
        let chat_data =
            chat_from_viewer::ChatData { message: "Hello".into(), r#type: 1, channel: 0 };
        let agent_data = world[two].agent_data();
        world[two].send(&ChatFromViewer { agent_data, chat_data });
        world.run(0.5);
        assert_eq!(world[three].heard::<ChatFromSimulator>().len(), usize::from(metres < 20.0));
    }
}

#[test]
fn s7_a_varregion_that_restarts_comes_back_into_view_and_can_be_entered() {
    let plan = Plan::alpha(256).simulator().region("Beta", [1001, 999], 512);
    let huts = vec![hut(1, Vec3::new(20.0, 356.0, 26.0), 1.0)];
    let (mut world, two) = traveller(plan.content(|content| content.objects = huts), 254.0);
    // After the longer absence the viewer has dropped the region.
    for seconds in [3.0, 110.0] {
        world.kill(1);
        world.run(seconds);
        world[two].forget_history();
        world.revive(1);
        world.run(3.0);
        assert_agents(&mut world, two, 0, &[1]);
        assert_eq!(world[two].neighbours[0].picture.arrivals.len(), 3);
    }
    head(&mut world, two, EAST);
    await_arrival(&mut world, two, 1);
    assert_eq!(alerts(&world, two), [""; 0]);
}

#[test]
fn a_neighbour_that_comes_up_later_is_joined_at_its_hello_or_else_in_half_a_minute() {
    for (fate, seconds) in [(Fate::Prompt, 1.0), (Fate::CallLost, 31.0)] {
        let mut world = pair(true).start();
        world.services().grid.deregister(world.info(1).id).unwrap();
        world.kill(1);
        let two = world.enter("Test Two", 250.0, 100.0);
        world.run(2.0);
        assert_agents(&mut world, two, 0, &[]);
        doom(&mut world, "another", fate);
        world.revive(1);
        world.run(seconds);
        assert_agents(&mut world, two, 0, &[1]);
    }
}

#[test]
fn a_child_opens_within_view_and_closes_only_well_beyond_it() {
    let (mut world, two) = traveller(pair(true), 130.0);
    for (x, draw_distance, is_open) in [
        (130.0, 64.0, false),
        // Within reach, but too short a step to be looked at.
        (158.0, 64.0, false),
        (165.0, 64.0, true),
        (130.0, 64.0, true),
        (90.0, 64.0, false),
        (90.0, 200.0, true),
        (90.0, 64.0, false),
    ] {
        world[two].draw_distance = draw_distance;
        put(&mut world, two, x);
        assert_eq!(agents(&mut world, two).1.len(), usize::from(is_open), "at {x}");
    }
    world[two].camera = Some(Vec3::new(250.0, 100.0, 30.0));
    world.run(1.0);
    assert_agents(&mut world, two, 0, &[1]);
}

#[test]
fn a_walker_is_reported_every_ten_metres_and_where_they_stop() {
    let (mut world, two) = traveller(pair(true), 170.0);
    world.run(3.0);
    world.link.sent.clear();
    world.run(10.0);
    assert_eq!(sent(&world, "UpdatePosition"), 0);
    head(&mut world, two, EAST);
    world.until("45 m", |world| world[two].position(world.now).x > 215.0);
    assert_eq!(sent(&world, "UpdatePosition"), 4);
    world[two].keys = ControlFlags::empty();
    world.run(3.0);
    assert!((believed(&mut world, two) - world[two].position(world.now).x).abs() < 0.6);
}

#[test]
fn reports_to_a_slow_neighbour_go_one_at_a_time_and_the_latest_wins() {
    let (mut world, two) = traveller(pair(true), 170.0);
    world.run(3.0);
    world.link.sent.clear();
    doom(&mut world, "UpdatePosition", Fate::Delayed { call: 0.0, answer: 9.5 });
    [185.0, 200.0, 215.0].into_iter().for_each(|x| put(&mut world, two, x));
    assert_eq!((sent(&world, "UpdatePosition"), believed(&mut world, two).round()), (1, 185.0));
    world.run(3.0);
    assert_eq!((sent(&world, "UpdatePosition"), believed(&mut world, two).round()), (2, 215.0));
}

#[test]
fn a_neighbours_throttles_shrink_with_distance() {
    let (mut world, two) = traveller(pair(true), 250.0);
    (world[two].throttles, world[two].draw_distance) = (Some([800e3; 7]), 300.0);
    world[two].send_throttles();
    let [near, far] = [255.0, 1.0].map(|x| {
        put(&mut world, two, x);
        world.run(5.0);
        let agent = world[two].agent;
        world.region_at(1).viewers.get(agent).unwrap().circuit.budget(Category::Texture) as f32
    });
    assert!(
        (near / 12_500.0 - 1.0).abs() < 0.02 && (far / near - 0.7).abs() < 0.02,
        "{near}, {far}"
    );
}

#[test]
fn a_neighbour_that_refuses_a_child_agent_is_asked_once_a_minute() {
    let mut world = pair(true).start();
    doom(&mut world, "CreateAgent", Fate::Refused("You are banned.".into()));
    let two = world.enter("Test Two", 250.0, 100.0);
    [200.0, 250.0, 200.0].into_iter().for_each(|x| put(&mut world, two, x));
    world.link.mend();
    world.run(50.0);
    assert_eq!((sent(&world, "CreateAgent"), alerts(&world, two).len()), (1, 0));
    world.run(6.0);
    assert_agents(&mut world, two, 0, &[1]);
}

#[test]
fn a_child_whose_closing_is_lost_is_closed_on_a_later_try_or_by_itself() {
    for (outage, patience) in [(5.0, 10.0), (70.0, 115.0)] {
        let (mut world, two) = traveller(pair(true), 250.0);
        doom(&mut world, "CloseAgent", Fate::CallLost);
        put(&mut world, two, 20.0);
        world.run(outage);
        assert_agents(&mut world, two, 0, &[1]);
        world.link.mend();
        world.run(patience);
        assert_agents(&mut world, two, 0, &[]);
    }
}

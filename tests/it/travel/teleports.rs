//! Teleports between regions that go well, or are refused.

use super::crossings::REFUSALS;
use super::*;
use heartland::protocol::Message;
use heartland::services::{Password, Place, TeleportFlags, Version, Worn};
use region_format::{Asset, AssetType, ItemId};

fn finish_flags(world: &World, guest: Guest) -> TeleportFlags {
    let mut events = world[guest].all_events.iter().map(|(_, event)| event);
    let finish = events.rfind(|event| event["message"].as_str() == "TeleportFinish").unwrap();
    TeleportFlags::from_bits_retain(finish["body"]["Info"][0]["TeleportFlags"].as_u32())
}

fn arrival(world: &World, guest: Guest) -> [f32; 2] {
    world[guest].last::<AgentMovementComplete>().unwrap().data.position.truncate().into()
}

#[test]
fn v84_v85_v88_a_far_teleport_to_any_cell_of_a_varregion_takes_its_steps_in_order() {
    let (mut world, two) = traveller(pair(true).simulator().region("Far", FAR, 512), 250.0);
    let [alpha, beta, far] = [0, 1, 2].map(|index| world.info(index).handle);
    world[two].forget_history();
    world.link.sent.clear();
    ask_for_cell(&mut world, two, [1011, 1010], Vec3::new(10.0, 20.0, 0.0));
    await_arrival(&mut world, two, 2);
    world.run(5.0);
    assert_eq!(arrival(&world, two), [266.0, 20.0]);
    let steps =
        [TeleportStart::ID, RegionHandshake::ID, AgentMovementComplete::ID, DisableSimulator::ID];
    let heard = world[two].transcript.iter().filter(|(_, id, _)| steps.contains(id));
    let heard: Vec<_> = heard.map(|&(region, id, _)| (region, id)).collect();
    let [start, handshake, complete, disable] = steps;
    assert_eq!(
        heard,
        [(alpha, start), (far, handshake), (far, complete), (beta, disable), (alpha, disable)]
    );
    assert_eq!(directions(&world, two), ["TeleportFinish"]);
    let (queue, finish) =
        world[two].all_events.iter().find(|it| !it.1["body"]["Info"].is_undef()).unwrap();
    assert_eq!((*queue, finish["body"]["Info"][0]["RegionSizeX"].as_u32()), (alpha, 512));
    let calls = world.link.sent.iter().map(|sent| name_of(&sent.call));
    assert_eq!(calls.take(3).collect::<Vec<_>>(), ["QueryAccess", "CreateAgent", "UpdateAgent"]);
    assert_eq!(sent(&world, "ReleaseAgent"), 1);
    assert_agents(&mut world, two, 2, &[]);
    assert_eq!(counts(&world, 0), Counts { teleport_attempts: 1, ..Counts::default() });
}

#[test]
fn v85_the_viewer_may_come_before_the_avatars_state() {
    let (mut world, two) = traveller(trio(), 100.0);
    doom(&mut world, "UpdateAgent", Fate::Delayed { call: 4.0, answer: 0.0 });
    ask_for(&mut world, two, 2, SPOT);
    world.run(3.0);
    assert!(world[two].neighbours[0].last::<RegionHandshake>().is_some());
    assert_eq!(agents(&mut world, two), (vec![0], vec![2]));
    await_arrival(&mut world, two, 2);
}

#[test]
fn s4_a_teleport_finishes_when_the_first_use_circuit_code_is_lost() {
    let (mut world, two) = traveller(trio(), 100.0);
    world.traffic.deaf = Some(world.info(2).udp.port());
    ask_for(&mut world, two, 2, SPOT);
    world.until("the first datagrams", |world| world.traffic.lost > 0);
    world.traffic.deaf = None;
    let movement = world[two].movement();
    world[two].neighbours[0].send(&movement);
    await_arrival(&mut world, two, 2);
    world.run(5.0);
    assert_eq!(world[two].all::<AgentMovementComplete>().len(), 1);
    assert_agents(&mut world, two, 2, &[]);
}

#[test]
fn v88_the_old_region_stays_until_the_viewer_has_heard_from_the_new_one() {
    let (mut world, two) = traveller(trio(), 250.0);
    world.traffic.mute = Some(world.info(2).udp.port());
    ask_for(&mut world, two, 2, SPOT);
    world.run(7.0);
    assert_eq!(agents(&mut world, two), (vec![2], vec![0, 1]));
    world.traffic.mute = None;
    await_arrival(&mut world, two, 2);
    world.run(8.0);
    assert_agents(&mut world, two, 2, &[]);
}

#[test]
fn s8_to_and_fro_between_varregions_at_several_draw_distances() {
    for apart in [false, true] {
        let plan = if apart { Plan::alpha(512).simulator() } else { Plan::alpha(512) };
        let (mut world, two) = traveller(plan.region("Beta", [1002, 1000], 512), 312.0);
        world[two].is_light = true;
        for (draw_distance, sees_over) in
            [(64.0, false), (256.0, true), (128.0, false), (512.0, true)]
        {
            world[two].draw_distance = draw_distance;
            // The last two follow at once, while the region that was left is still clearing up.
            for (to, pause) in [(1, 5.0), (0, 0.0), (1, 0.0), (0, 5.0)] {
                teleport(&mut world, two, to, SPOT.with_x([312.0, 200.0][to]));
                world.run(pause);
                if pause > 0.0 {
                    assert_agents(&mut world, two, to, &[1 - to][..usize::from(sees_over)]);
                }
            }
        }
        assert_eq!(failures(&world, two), [""; 0]);
    }
}

#[test]
fn home_and_a_landmark_in_other_regions_are_reached_and_flight_goes_on() {
    let (mut world, two) = traveller(trio(), 100.0);
    let home = Place { region: world.info(2).id, position: SPOT.with_x(40.0), look_at: Vec3::X };
    world.services().grid_users.set_home(world[two].agent, home).unwrap();
    ask_for_landmark(&mut world, two, AssetId::NIL);
    await_arrival(&mut world, two, 2);
    assert_eq!(
        (arrival(&world, two), finish_flags(&world, two)),
        ([40.0, 128.0], TeleportFlags::VIA_HOME)
    );

    let text =
        format!("Landmark version 2\nregion_id {}\nlocal_pos 70 80.5 90\n", world.info(1).id);
    let landmark = Asset::new(AssetId::random(), AssetType::LANDMARK, text.into_bytes());
    world.services().assets.store(&landmark).unwrap();
    world[two].keys = ControlFlags::FLY;
    world.run(0.5);
    ask_for_landmark(&mut world, two, landmark.id);
    await_arrival(&mut world, two, 1);
    world.run(2.0);
    assert_eq!(finish_flags(&world, two), TeleportFlags::VIA_LANDMARK | TeleportFlags::IS_FLYING);
    assert!(world[two].position(world.now).distance(Vec3::new(70.0, 80.5, 90.0)) < 1.0);
}

#[test]
fn a_refused_teleport_says_why_and_is_no_failure_but_a_god_goes_anywhere() {
    for (cause, close) in REFUSALS {
        let (mut world, two) = traveller(pair(true), 100.0);
        let (names, password) = (["Test God".parse().unwrap()], crate::harness::PASSWORD);
        world
            .services()
            .accounts
            .create_at_level(&names, &Password::new(password).unwrap(), 200)
            .unwrap();
        let (god, agent) = (world.enter("Test God", 90.0, 90.0), world[two].agent);
        close(&mut world, agent);
        ask_for(&mut world, two, 1, SPOT);
        world.run(2.0);
        let told = failures(&world, two);
        assert!(told.len() == 1 && told[0].contains(cause), "{told:?}");
        assert_agents(&mut world, two, 0, &[]);
        assert_eq!(counts(&world, 0), Counts { teleport_attempts: 1, ..Counts::default() });
        teleport(&mut world, god, 1, SPOT);
        assert!(finish_flags(&world, god).contains(TeleportFlags::GODLIKE));
    }
}

#[test]
fn an_empty_place_is_remembered_for_half_a_minute_or_until_its_region_says_hello() {
    let (mut world, two) = traveller(trio(), 100.0);
    for (region, cell) in [(1, [1001, 1000]), (2, FAR)] {
        let info = world.info(region);
        world.services().grid.deregister(info.id).unwrap();
        ask_for_cell(&mut world, two, cell, SPOT);
        world.run(1.0);
        world.services().grid.register(info).unwrap();
        ask_for_cell(&mut world, two, cell, SPOT);
        world.run(1.0);
    }
    assert_eq!(failures(&world, two), ["There is no region at that place."; 4]);
    world.simulator(1).greet_neighbours(&world.control(1).local);
    world.run(0.2);
    teleport(&mut world, two, 1, SPOT.with_x(10.0));
    teleport(&mut world, two, 0, SPOT);
    world.run(30.0);
    teleport(&mut world, two, 2, SPOT);
}

/// Has the destination seem to speak no protocol newer than this.
fn age_peers(world: &mut World, newest: Version) {
    use heartland::services::{RegionInfo, Reply, Simulation};
    struct Old(Version);
    impl heartland::transfer::Gateway for Old {
        fn dispatch(
            &self,
            next: &dyn Simulation,
            (from, to): (&RegionInfo, &RegionInfo),
            mut call: Call,
            reply: Reply,
        ) {
            if let Call::QueryAccess(query) = &mut call {
                query.versions.supported = Version(1)..=self.0;
            }
            next.call(from, to, call, reply);
        }
    }
    world.simulator(0).gateway.store(std::sync::Arc::new(Box::new(Old(newest))));
}

#[test]
fn an_outfit_that_an_older_protocol_cannot_carry_stops_the_teleport() {
    let mut world = trio().start();
    let [two, three] = ["Test Two", "Test Three"].map(|name| world.enter(name, 99.0, 99.0));
    let universal = Worn { kind: 16, item: ItemId::random(), asset: AssetId::random() };
    let agent = world[two].agent;
    world.region().viewers.get_mut(agent).unwrap().journey.set_wearables(vec![universal]);
    age_peers(&mut world, Version(7));
    ask_for(&mut world, two, 2, SPOT);
    teleport(&mut world, three, 2, SPOT);
    assert!(failures(&world, two)[0].contains("what you are wearing"));
    age_peers(&mut world, Version::NEWEST);
    teleport(&mut world, two, 2, SPOT);
}

#[test]
fn the_legacy_order_is_refused_unless_the_operator_lowers_the_minimum() {
    for min_protocol in [0.3, 0.1] {
        let mut plan = trio();
        plan.settings.travel.min_protocol = min_protocol;
        let (mut world, two) = traveller(plan, 250.0);
        world[two].forget_history();
        age_peers(&mut world, Version(1));
        doom(&mut world, "UpdateAgent", Fate::Delayed { call: 0.0, answer: 2.0 });
        ask_for(&mut world, two, 2, SPOT);
        world.run(1.5);
        if min_protocol > 0.1 {
            assert!(failures(&world, two)[0].contains("protocol 0.1 to 0.1"));
            continue;
        }
        assert_eq!(directions(&world, two), ["EnableSimulator", "EstablishAgentCommunication"]);
        await_arrival(&mut world, two, 2);
        world.run(5.0);
        assert_agents(&mut world, two, 2, &[]);
    }
}

//! Transfers that fail, are cancelled, or are cut short by a logout.

use super::*;
use heartland::protocol::llsd::Llsd;
use heartland::services::TeleportFlags;

const STEPS: [&str; 3] = ["QueryAccess", "CreateAgent", "UpdateAgent"];
const SLOW: Fate = Fate::Delayed { call: 1.0, answer: 1.0 };

/// Sets off for Far, and goes on until this call is under way.
fn underway(plan: Plan, step: &'static str, fate: Fate) -> (World, Guest) {
    let (mut world, two) = traveller(plan, 250.0);
    world.link.sent.clear();
    doom(&mut world, step, fate);
    ask_for(&mut world, two, 2, SPOT);
    world.until(step, |world| sent(world, step) > 0);
    world.link.mend();
    (world, two)
}

#[track_caller]
fn assert_nothing_is_left(world: &mut World, guest: Guest, seeds: &[String]) {
    assert_eq!(agents(world, guest), (vec![], vec![]));
    assert!(world.services().presence.by_session(world[guest].session).unwrap().is_none());
    for index in 0..3 {
        assert_eq!((world.invitations(index), world.simulator(index).sessions.count()), (0, 0));
    }
    for seed in seeds {
        assert_eq!(world.post_to(seed, Llsd::from_iter(["EventQueueGet"]).to_xml()).status, 404);
    }
}

fn seeds(world: &World, guest: Guest) -> Vec<String> {
    world[guest].regions().map(|region| region.seed.clone()).collect()
}

#[test]
fn s3_a_teleport_that_fails_at_any_step_says_so_and_the_next_one_works() {
    for step in STEPS {
        for fate in [Fate::CallLost, Fate::AnswerLost, Fate::Unreachable] {
            let arrives = (step, &fate) == ("UpdateAgent", &Fate::AnswerLost);
            let (mut world, two) = underway(trio(), step, fate);
            world.run(33.0);
            // A destination that closed before it heard the viewer is left to time out there.
            world[two].neighbours.retain(|region| !region.datagrams.is_empty());
            let told = failures(&world, two);
            assert_eq!(counts(&world, 0).teleport_failures, u64::from(!arrives), "{step}");
            if arrives {
                assert_agents(&mut world, two, 2, &[]);
            } else {
                assert!(told.len() == 1 && told[0].contains("could not get to Far"), "{told:?}");
                assert_agents(&mut world, two, 0, &[1]);
            }
            teleport(&mut world, two, 1, SPOT);
        }
    }
}

#[test]
fn s3_a_viewer_that_never_gets_there_or_a_destination_that_dies_leaves_the_person_here() {
    for dies in [false, true] {
        let (mut world, two) = underway(trio(), "CreateAgent", SLOW);
        world[two].ignores = vec!["TeleportFinish"];
        world.run(5.0);
        if dies {
            world.kill(2);
        }
        world.run(30.0);
        assert_eq!((failures(&world, two).len(), counts(&world, 0).teleport_failures), (1, 1));
        assert_agents(&mut world, two, 0, &[1]);
        world[two].ignores.clear();
        teleport(&mut world, two, 1, SPOT);
    }
}

#[test]
fn a_crossing_that_fails_says_so_leaves_them_here_and_is_tried_again() {
    for fate in [Some(Fate::CallLost), Some(Fate::AnswerLost), None] {
        let (mut world, two) = traveller(pair(true), 254.0);
        match fate {
            Some(fate) => doom(&mut world, "UpdateAgent", fate),
            None => world[two].ignores = vec!["CrossedRegion"],
        }
        head(&mut world, two, EAST);
        world.until("the notice", |world| !alerts(world, two).is_empty());
        assert!(alerts(&world, two)[0].contains("could not get to Beta"));
        assert_eq!((agents(&mut world, two).0, counts(&world, 0).crossing_failures), (vec![0], 1));
        world.link.mend();
        world[two].ignores.clear();
        await_arrival(&mut world, two, 1);
        world.run(2.0);
        assert_agents(&mut world, two, 1, &[0]);
    }
}

#[test]
fn a_cancel_counts_until_the_viewer_has_been_sent_on() {
    for step in STEPS {
        let (mut world, two) = underway(trio(), step, SLOW);
        cancel(&mut world, two);
        world.run(7.0);
        let is_in_time = step != "UpdateAgent";
        let expected = Counts {
            teleport_attempts: 1,
            teleport_cancels: is_in_time.into(),
            ..Counts::default()
        };
        assert_eq!(counts(&world, 0), expected);
        if is_in_time {
            assert_agents(&mut world, two, 0, &[1]);
            teleport(&mut world, two, 2, SPOT);
        } else {
            assert_agents(&mut world, two, 2, &[]);
        }
    }
}

#[test]
fn a_cancel_during_the_look_up_calls_nobody_and_a_new_try_outlives_the_cancelled_one() {
    let (mut world, two) = traveller(trio(), 100.0);
    ask_for(&mut world, two, 2, SPOT);
    cancel(&mut world, two);
    world.run(2.0);
    assert_eq!(sent(&world, "QueryAccess"), 0);

    let (mut world, two) = underway(trio(), "CreateAgent", SLOW);
    cancel(&mut world, two);
    teleport(&mut world, two, 2, SPOT);
    world.run(6.0);
    assert_agents(&mut world, two, 2, &[]);
}

#[test]
fn with_cancelling_disabled_the_viewer_is_told_so_and_goes_anyway() {
    let mut plan = trio();
    plan.settings.travel.disable_teleport_cancel = true;
    let (mut world, two) = underway(plan, "CreateAgent", SLOW);
    cancel(&mut world, two);
    await_arrival(&mut world, two, 2);
    let flags = world[two].heard::<TeleportStart>()[0].info.teleport_flags;
    assert_ne!(flags & TeleportFlags::DISABLE_CANCEL.bits(), 0);
}

#[test]
fn a_logout_at_any_step_leaves_no_agent_circuit_or_capability() {
    for step in STEPS {
        let (mut world, two) = underway(trio(), step, SLOW);
        let seeds = seeds(&world, two);
        world[two].log_out();
        world.run(6.0);
        assert_eq!(
            (world[two].heard::<LogoutReply>().len(), counts(&world, 0).teleport_aborts),
            (1, 1)
        );
        assert_nothing_is_left(&mut world, two, &seeds);
    }
}

#[test]
fn a_logout_in_the_old_region_ends_an_avatar_that_the_viewer_has_not_heard_of() {
    let (mut world, two) = traveller(trio(), 250.0);
    world.traffic.mute = Some(world.info(2).udp.port());
    ask_for(&mut world, two, 2, SPOT);
    world.run(1.0);
    assert_eq!(agents(&mut world, two).0, [2]);
    let seeds = seeds(&world, two);
    world[two].log_out();
    world.run(6.0);
    assert_nothing_is_left(&mut world, two, &seeds);
    let last = world.services().grid_users.get(world[two].agent).unwrap().last;
    assert_eq!(last.unwrap().region, world.info(2).id);
}

#[test]
fn a_logout_just_after_arriving_leaves_nothing_either() {
    for pause in [0.0, 1.5] {
        let (mut world, two) = traveller(trio(), 250.0);
        teleport(&mut world, two, 2, SPOT);
        world.run(pause);
        let seeds = seeds(&world, two);
        world[two].log_out();
        world.run(19.0);
        assert_nothing_is_left(&mut world, two, &seeds);
    }
}

#[test]
fn a_second_login_leaves_nothing_of_the_first_in_any_region() {
    let (mut world, first) = traveller(trio(), 250.0);
    let old_seeds = seeds(&world, first);
    let second = world.enter("Test Two", 20.0, 20.0);
    world.run(4.0);
    assert!(world[first].disconnected.is_some());
    assert_eq!(agents(&mut world, first), (vec![], vec![]));
    assert_agents(&mut world, second, 0, &[]);
    world[second].log_out();
    world.run(3.0);
    assert_nothing_is_left(&mut world, second, &old_seeds);
}

#[test]
fn a_teleport_to_a_neighbour_that_restarted_unannounced_gets_an_event_queue_that_works() {
    let (mut world, two) = traveller(trio(), 250.0);
    doom(&mut world, "another", Fate::CallLost);
    world.kill(1);
    world.revive(1);
    world.run(0.5);
    teleport(&mut world, two, 1, SPOT.with_x(10.0));
    world.run(2.0);
    assert_agents(&mut world, two, 1, &[0]);
    teleport(&mut world, two, 2, SPOT);
}

#[test]
fn a_region_takes_someone_back_only_after_their_viewer_has_heard_its_goodbye() {
    let (mut world, two) = traveller(trio(), 100.0);
    teleport(&mut world, two, 2, SPOT);
    world.run(2.0);
    world.traffic.mute = Some(world.info(0).udp.port());
    while !agents(&mut world, two).1.is_empty() {
        world.tick();
    }
    world[two].forget_history();
    ask_for(&mut world, two, 0, SPOT);
    world.run(0.5);
    assert_eq!(directions(&world, two), [""; 0]);
    world.traffic.mute = None;
    await_arrival(&mut world, two, 0);
}

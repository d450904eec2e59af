//! Calls that are wrong, late or repeated.

use super::*;
use heartland::services::{CallError, Outcome, Reply};
use region_format::{RegionId, SessionId};

fn make(world: &mut World, simulator: usize, region: RegionId, call: Call) -> Outcome {
    let (answer, answered) = crossbeam::channel::bounded(1);
    let reply = Reply::new(move |outcome| answer.send(outcome).unwrap());
    world.simulator(simulator).receive(region, call, reply);
    world.until("the answer", |_| !answered.is_empty());
    answered.recv().unwrap()
}

/// Test Two has gone to Beta and come back. Gives every kind of call that this took.
fn with_recording() -> (World, Guest, Vec<Call>) {
    let (mut world, two) = traveller(pair(true), 250.0);
    for (region, x) in [(1, 250.0), (0, 20.0), (1, 5.0), (0, 250.0)] {
        teleport(&mut world, two, region, SPOT.with_x(x));
        world.run(4.0);
    }
    let (agent, session) = (world[two].agent, world[two].session);
    let recorded = world.link.sent.iter().map(|sent| sent.call.clone());
    let mut calls: Vec<_> = recorded.filter(|call| name_of(call) != "another").collect();
    calls.push(Call::CloseAgent { agent, session, tick: Some(heartland::services::Tick(1)) });
    (world, two, calls)
}

#[track_caller]
fn assert_untouched_by(world: &mut World, two: Guest, calls: Vec<Call>) {
    let agent = world[two].agent;
    let places = |world: &mut World| {
        [0, 1].map(|it| world.region_at(it).scene.presences.get(agent).unwrap().position().round())
    };
    let before = places(world);
    world[two].forget_history();
    for (call, region) in calls.into_iter().flat_map(|call| [(call.clone(), 0), (call, 1)]) {
        let (name, id) = (name_of(&call), world.info(region).id);
        let outcome = make(world, region, id, call);
        assert!(outcome.is_err() || !["CreateAgent", "UpdateAgent"].contains(&name), "{name}");
        assert_eq!(places(world), before, "{name}");
    }
    world.run(1.0);
    assert_agents(world, two, 0, &[1]);
    assert_eq!(directions(world, two), [""; 0]);
    teleport(world, two, 1, SPOT);
}

#[test]
fn a_call_with_the_wrong_session_touches_nothing() {
    let ((mut world, two, mut calls), wrong) = (with_recording(), SessionId::random());
    for call in &mut calls {
        match call {
            Call::CreateAgent(it) => (it.session, it.tick) = (wrong, None),
            Call::UpdateAgent(it) => (it.session, it.tick) = (wrong, None),
            Call::UpdatePosition(it) => (it.session, it.tick) = (wrong, None),
            Call::CloseAgent { session, tick, .. } => (*session, *tick) = (wrong, None),
            _ => {}
        }
    }
    assert_untouched_by(&mut world, two, calls);
}

#[test]
fn an_old_call_that_comes_again_touches_nothing() {
    let (mut world, two, calls) = with_recording();
    // So that the last of them is old too.
    world.run(21.0);
    assert_untouched_by(&mut world, two, calls);
}

#[test]
fn a_call_for_an_unknown_region_is_an_error_and_reaches_no_other() {
    let (mut world, two, mut calls) = with_recording();
    let (agent, session) = (world[two].agent, world[two].session);
    calls.push(Call::CloseAgent { agent, session, tick: None });
    for call in calls {
        let outcome = make(&mut world, 0, RegionId::random(), call);
        assert!(
            matches!(outcome, Err(CallError::Refused(it)) if it.contains("not on that simulator"))
        );
    }
    world.run(1.0);
    assert_agents(&mut world, two, 0, &[1]);
}

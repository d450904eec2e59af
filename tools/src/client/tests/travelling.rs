//! Neighbours, crossings and teleports.

use super::*;
use crate::measure::Action;
use std::net::Ipv4Addr;

fn info(region: usize, ip: Ipv4Addr) -> [Llsd; 1] {
    let (port, handle) = (i32::from(address(region).port()), Llsd::u64(handle(region).0));
    [llsd_map! {
        "IP" => Llsd::ip(ip), "Port" => port, "Handle" => handle.clone(),
        "SimIP" => Llsd::ip(ip), "SimPort" => port, "RegionHandle" => handle,
        "SeedCapability" => seed(region),
    }]
}

fn crossed_to(region: usize) -> Llsd {
    llsd_map! { "RegionData" => info(region, Ipv4Addr::LOCALHOST) }
}

/// With a neighbour in view, and a second from touching its border.
fn near_the_border() -> Visit {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit.pilot = Pilot::new(group(1), &[], 1);
    let enable = llsd_map! { "SimulatorInfo" => info(EAST, Ipv4Addr::LOCALHOST) };
    visit.event(HOME, "EnableSimulator", enable).unwrap();
    let east = address(EAST).to_string();
    let establish = llsd_map! { "sim-ip-and-port" => east, "seed-capability" => seed(EAST) };
    visit.event(HOME, "EstablishAgentCommunication", establish).unwrap();
    visit.grant(EAST);
    visit.next_to::<UseCircuitCode>(EAST);
    visit.tell_from(EAST, &RegionHandshake::default()).unwrap();
    visit.next_to::<RegionHandshakeReply>(EAST);
    let (position, velocity) = (CENTRE.with_x(253.5625), Vec3::X * 2.0);
    visit.tell(&terse(1, Motion { position, velocity, ..Motion::default() }));
    visit
}

fn cross_after(visit: &mut Visit, steps: usize) -> u128 {
    (0..steps).for_each(|_| drop(visit.step().unwrap()));
    // A server holds the avatar at the edge meanwhile.
    visit.tell(&terse(1, Motion { position: CENTRE.with_x(255.9), ..Motion::default() }));
    visit.event(HOME, "CrossedRegion", crossed_to(EAST)).unwrap();
    visit.next_to::<CompleteAgentMovement>(EAST);
    visit.tell_from(EAST, &AgentMovementComplete::default()).unwrap();
    let [(Action::Crossing, time)] = visit.viewer.diary.times[..] else { panic!("no crossing") };
    (time.as_millis() + 5) / 10 * 10
}

#[test]
fn a_crossing_is_timed_from_the_border_or_the_event_whichever_is_first() {
    assert_eq!(cross_after(&mut near_the_border(), 15), 600);
    assert_eq!(cross_after(&mut near_the_border(), 5), 100);
}

#[test]
fn after_a_crossing_the_old_region_is_a_neighbour_that_may_close() {
    let mut visit = near_the_border();
    cross_after(&mut visit, 10);
    visit.next_to::<AgentUpdate>(EAST);
    assert_eq!(visit.viewer.neighbours().count(), 1);
    visit.tell(&DisableSimulator {});
    assert_eq!((visit.viewer.neighbours().count(), visit.causes()), (0, String::new()));
    assert!(matches!(visit.tell_from(EAST, &DisableSimulator {}), Err(Failure::Closed)));
}

#[test]
fn a_bounce_is_a_failure() {
    let mut visit = near_the_border();
    cross_after(&mut visit, 10);
    visit.event(EAST, "CrossedRegion", crossed_to(HOME)).unwrap();
    assert_eq!(visit.causes(), Failure::Bounce.to_string());
}

#[test]
fn a_crossing_that_never_begins_or_never_ends_is_a_failure() {
    let mut held = near_the_border();
    (0..120).for_each(|_| drop(held.step().unwrap()));
    assert_eq!(held.causes(), Failure::HeldAtBorder.to_string());

    let mut lost = near_the_border();
    lost.event(HOME, "CrossedRegion", crossed_to(EAST)).unwrap();
    let failure = (0..310).find_map(|_| lost.step().err());
    assert!(matches!(failure, Some(Failure::Unanswered(Action::Crossing))));
}

#[test]
fn a_teleport_may_fail_and_the_next_succeed() {
    let mut visit = Visit::arrived(Instant::now(), 1, 0);
    visit.viewer.teleport(visit.now, handle(EAST), CENTRE);
    let failed = llsd_map! { "Info" => [llsd_map! { "Reason" => "Full." }] };
    visit.event(HOME, "TeleportFailed", failed).unwrap();
    assert_eq!(visit.causes(), r#"teleport: refused with "Full.""#);

    visit.viewer.teleport(visit.now, handle(EAST), CENTRE);
    visit.next::<TeleportLocationRequest>();
    let finish = llsd_map! { "Info" => info(EAST, Ipv4Addr::LOCALHOST) };
    visit.event(HOME, "TeleportFinish", finish).unwrap();
    visit.next_to::<UseCircuitCode>(EAST);
    visit.tell_from(EAST, &AgentMovementComplete::default()).unwrap();
    assert_eq!(visit.viewer.diary.times, [(Action::Teleport, Duration::from_millis(200))]);
    assert_eq!(visit.viewer.land().handle, handle(EAST));
}

#[test]
fn no_event_sends_a_bot_to_a_host_that_was_not_named() {
    let (mut visit, elsewhere) =
        (Visit::arrived(Instant::now(), 1, 0), Ipv4Addr::new(127, 0, 0, 2));
    let enable = llsd_map! { "SimulatorInfo" => info(EAST, elsewhere) };
    visit.event(HOME, "EnableSimulator", enable).unwrap();
    assert!(visit.causes().contains("127.0.0.2"));
    for (name, block) in [("TeleportFinish", "Info"), ("CrossedRegion", "RegionData")] {
        let refused = visit.event(HOME, name, llsd_map! { block => info(EAST, elsewhere) });
        assert!(matches!(refused, Err(Failure::OtherHost(_))));
    }
    assert!(visit.step().unwrap().iter().all(|&(to, ..)| to == HOME));
}

#[test]
fn a_bot_that_gets_no_nearer_to_the_border_flies_and_then_teleports_out() {
    let mut visit = near_the_border();
    visit.tell(&terse(1, Motion { position: CENTRE.with_x(250.0), ..Motion::default() }));
    (0..100).for_each(|_| drop(visit.step().unwrap()));
    assert!(visit.viewer.keys.contains(heartland::scene::locomotion::ControlFlags::FLY));
    assert!(visit.next::<TeleportLocationRequest>().info.position.z > CENTRE.z);
}

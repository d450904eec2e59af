//! Packets that are resent while a viewer moves from one region to another.

use super::*;
use heartland::protocol::packet::{Flags, Packet};
use heartland::protocol::{Message, MessageId};

#[test]
fn a_resent_arrival_that_a_ping_overtakes_does_not_take_the_viewer_back() {
    let (mut world, two) = traveller(trio(), 250.0);
    let beta = world.info(1);
    let from_beta = |world: &World, id: MessageId| {
        let is_wanted =
            |it: &&Vec<u8>| Packet::parse(it).unwrap().message(&mut Vec::new()).unwrap().0 == id;
        world[two].region(beta.handle).unwrap().datagrams.iter().find(is_wanted).cloned()
    };
    world.until("a ping", |world| from_beta(world, StartPingCheck::ID).is_some());
    world.run(3.5);
    world[two].forget_history();
    teleport(&mut world, two, 1, SPOT.with_x(10.0));
    let mut copy = from_beta(&world, AgentMovementComplete::ID).unwrap();
    copy[0] |= Flags::RESENT.bits();
    teleport(&mut world, two, 2, SPOT);
    assert_eq!(from_beta(&world, StartPingCheck::ID), None);
    world.until("the next ping", |world| from_beta(world, StartPingCheck::ID).is_some());

    let now = world.now;
    world[two].hear(now, beta.udp.port(), &copy);
    world.run(6.0);
    assert_agents(&mut world, two, 2, &[]);
}

#[test]
fn a_resent_arrival_is_not_taken_for_a_packet_of_an_earlier_visit() {
    let (mut world, two) = traveller(trio(), 100.0);
    // Too short a visit for a ping, which would empty the viewer's list of repeats.
    teleport(&mut world, two, 2, SPOT);
    teleport(&mut world, two, 0, SPOT);
    // It misses the goodbye, and so keeps the circuit, as Firestorm always does.
    world.traffic.mute = Some(world.info(2).udp.port());
    world.until("Far to forget them", |world| world.invitations(2) == 0);
    assert!(world[two].region(world.info(2).handle).is_some());

    ask_for(&mut world, two, 2, SPOT);
    world.run(0.5);
    assert_eq!(agents(&mut world, two).0, [2]);
    world.traffic.mute = None;
    world.run(7.0);
    assert_agents(&mut world, two, 2, &[]);
    assert!(world[two].picture.find(world[two].agent).is_some());
}

//! Who may set their home, and where it then is.

use super::*;
use crate::harness::post;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::scene::{GroupMembership, GroupPowers};
use heartland::services::Place;
use region_format::{GroupId, RegionId};

fn home(world: &World, guest: Guest) -> Place {
    world.services().grid_users.get(world[guest].agent).unwrap().home.unwrap()
}

fn set_home(world: &mut World, guest: Guest, expected: &str) {
    send(world, guest, |it: &mut SetStartLocationRequest, me| {
        (it.agent_data, it.start_location_data.location_id) = (me, 1);
    });
    assert_told(world, guest, expected);
}

#[test]
fn v7_the_first_login_sets_home_and_the_capability_moves_it() {
    let mut world = World::default();
    for (name, allowed, x) in [("Test One", true, 70.0), ("Test Two", false, 30.0)] {
        world.enter(name, 30.0, if allowed { 30.0 } else { 60.0 });
        let guest = world.enter(name, 70.0, 30.0);
        assert_eq!(home(&world, guest).position.x.round(), 30.0);

        let url = world.capability(guest, "HomeLocation").unwrap();
        let body = llsd_map! { "HomeLocation" => llsd_map! { "LocationId" => 1 } };
        let answer = Llsd::from_xml(&world.http(post(&url, body.to_xml())).body).unwrap();
        assert_eq!(answer["success"], allowed.into());
        assert_eq!(answer["HomeLocation"]["LocationPos"]["X"].as_i32() == 70, allowed);
        world.run(0.3);
        assert_told(&mut world, guest, if allowed { "Home position set." } else { "only on land" });

        let back = world.enter_at(name, "home");
        assert_eq!(world[back].login["start_location"].as_str(), "home");
        assert_eq!(world[back].position(world.now).x.round(), x);
        log_out(&mut world, back);
    }
}

#[test]
fn a_visitor_needs_the_land_a_group_power_or_to_have_lost_their_home() {
    let mut world = World::default();
    let two = world.enter("Test Two", 30.0, 30.0);
    let (agent, group) = (world[two].agent, GroupId::random());
    let give_land = |world: &mut World, owner| {
        let mut parcels = world.region().scene.land().parcels().to_vec();
        (parcels[0].owner, parcels[0].group) = (owner, group);
        world.region().scene.set_parcels(parcels);
    };
    give_land(&mut world, agent);
    set_home(&mut world, two, "Home position set.");
    give_land(&mut world, AgentId::random());
    set_home(&mut world, two, "only on land");

    for (powers, answer) in
        [(GroupPowers::LAND_ALLOW_SET_HOME, "set."), (GroupPowers::LAND_EDIT, "only")]
    {
        let standing = &mut world.region().scene.presences.get_mut(agent).unwrap().standing;
        standing.groups = vec![GroupMembership { id: group, powers }];
        set_home(&mut world, two, answer);
    }

    let here = home(&world, two);
    let lost = Place { region: RegionId::random(), ..here };
    world.services().grid_users.set_home(agent, lost).unwrap();
    set_home(&mut world, two, "Home position set.");
    assert_eq!(home(&world, two).region, here.region);
}

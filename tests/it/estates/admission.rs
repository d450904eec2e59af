//! The checks on the way in, the place of arrival, and what is left afterwards.

use super::*;
use crate::harness::{GROUND, Plan, post};
use crate::parallelism::newcomer;
use glam::Vec3;
use heartland::scene::{GroupMembership, GroupPowers};
use heartland::services::{NewAgent, Place};
use heartland::viewer::Papers;
use region_format::*;
use std::sync::Arc;

fn refusal(world: &mut World, agent: &NewAgent, session_is_stale: bool) -> String {
    let papers = Papers { session_is_stale, ..Papers::default() };
    world.region().admit(agent.clone(), papers).err().map(|it| it.0).unwrap_or_default()
}

fn edit_estate(world: &mut World, edit: impl FnOnce(&mut Estate)) {
    let mut estate = world.region().scene.estate().clone();
    edit(&mut estate);
    world.region().scene.set_estate(estate);
}

#[test]
fn the_checks_come_in_order_and_each_says_why() {
    let mut plan = Plan::alpha(256).content(|content| {
        content.settings.agent_limit = 1;
        content.parcels[0].flags |= ParcelFlags::USE_ACCESS_LIST;
    });
    plan.settings.denied_viewers = vec!["Copy".into()];
    let mut world = plan.start();
    let one = world.enter("Test One", 9.0, 9.0);
    let (id, session) = (world[one].agent, world[one].session);
    let twin = NewAgent { id, session, ..newcomer(1) };
    let copier = NewAgent { viewer: "copybot 1".into(), ..newcomer(3) };
    let stranger = newcomer(2);
    edit_estate(&mut world, |estate| {
        estate.banned.insert(stranger.id);
        estate.flags.remove(EstateFlags::PUBLIC);
    });

    world.wiring.simulator.set_logins_open(false);
    assert!(refusal(&mut world, &copier, true).contains("not taking logins"));
    world.wiring.simulator.set_logins_open(true);
    assert!(refusal(&mut world, &copier, true).contains("viewer"));
    assert!(refusal(&mut world, &twin, true).contains("session"));
    assert!(refusal(&mut world, &twin, false).contains("already in"));
    assert!(refusal(&mut world, &stranger, true).contains("full"));
    world.region().scene.set_settings(RegionSettings::default());
    assert!(refusal(&mut world, &stranger, true).contains("Every parcel"));
    edit_estate(&mut world, |estate| estate.flags.remove(EstateFlags::PARCELS_LIMIT_ACCESS));
    assert!(refusal(&mut world, &stranger, true).contains("session"));
    assert!(refusal(&mut world, &stranger, false).contains("banned"));
    let group = GroupMembership { id: GroupId::random(), powers: GroupPowers::empty() };
    edit_estate(&mut world, |estate| {
        estate.banned.clear();
        estate.allowed_groups.insert(group.id);
    });
    assert!(refusal(&mut world, &stranger, false).contains("private"));
    assert_eq!(world.region().scene.presences.count(), 1);
    let mut papers = Papers::default();
    papers.standing.groups.push(group);
    world.region().admit(stranger, papers).unwrap();
}

#[test]
fn viewers_are_matched_by_how_their_names_begin() {
    let mut plan = Plan::default();
    plan.settings.allowed_viewers = vec![" firestorm".into(), "Alchemy".into()];
    plan.settings.denied_viewers = vec!["Firestorm-Release 5.".into()];
    let allows = |viewer| plan.settings.allows_viewer(viewer);
    assert!(allows("Firestorm-Release 7.1") && allows("ALCHEMY 6"));
    assert!(!allows("Firestorm-Release 5.1") && !allows("Not Firestorm") && !allows(""));
    assert!(refusal_of_login(&mut plan.start(), "Test One").contains("viewer"));
}

#[test]
fn an_earlier_presence_gives_way_only_to_one_that_is_admitted_even_in_a_full_region() {
    let mut world = Plan::alpha(256).content(|content| content.settings.agent_limit = 1).start();
    let two = world.enter("Test Two", 9.0, 9.0);
    let again =
        NewAgent { id: world[two].agent, position: Vec3::new(-5.0, 900.0, 0.0), ..newcomer(1) };
    assert!(refusal(&mut world, &again, true).contains("session"));
    world.run(0.5);
    assert_eq!(kicked(&world, two), "");
    assert_eq!(refusal(&mut world, &again, false), "");
    world.run(0.5);
    assert!(kicked(&world, two).contains("another place"));
    let at = world.region().scene.presences.get(again.id).unwrap().position();
    assert_eq!((at.x, at.y), (0.5, 255.5));
}

fn come_back_at(world: &mut World, position: Vec3) -> Vec3 {
    let place = Place { region: world.config.regions[0].id, position, look_at: Vec3::X };
    world.services().grid_users.set_last(id_of(world, "Test Two"), place).unwrap();
    let two = world.enter_at("Test Two", "last");
    let arrived = world[two].last::<AgentMovementComplete>().unwrap().data.position;
    world[two].log_out();
    world.run(1.0);
    arrived
}

#[test]
fn nobody_arrives_inside_a_prim_and_a_free_place_is_kept() {
    let mut world = Plan::alpha(256)
        .content(|content| {
            let block = |id, at, size| {
                Arc::new(Object::new(Prim::new_box(LocalId(id), AgentId::NIL, at, size)))
            };
            content.objects = vec![
                block(1, Vec3::new(50.0, 50.0, GROUND + 5.0), Vec3::splat(10.0)),
                block(2, Vec3::new(90.0, 50.0, 999.5), Vec3::new(10.0, 10.0, 1.0)),
            ];
        })
        .start();
    let two = world.enter("Test Two", 50.0, 50.0);
    let on_top = world[two].position(world.now);
    assert!((0.7..1.2).contains(&(on_top.z - GROUND - 10.0)), "{on_top}");
    world[two].log_out();
    world.run(1.0);
    let half_height = on_top.z - GROUND - 10.0;
    // On the platform in the sky, on the ground beneath it, and in the air.
    for z in [1000.0 + half_height, GROUND + half_height, 200.0] {
        let left = Vec3::new(90.0, 50.0, z);
        let arrived = come_back_at(&mut world, left);
        assert!(arrived.distance(left) < 0.1, "{left} became {arrived}");
    }
}

#[test]
fn a_landing_point_takes_visitors_but_not_those_who_come_back() {
    let mut world = Plan::alpha(256)
        .content(|content| {
            content.parcels[0].landing_type = 1;
            content.parcels[0].landing_point = Vec3::new(70.0, 80.0, GROUND);
        })
        .start();
    assert_eq!(come_back_at(&mut world, Vec3::new(9.0, 9.0, GROUND)).x, 9.0);
    let (one, two) = owner_and_guest(&mut world);
    assert_eq!([one, two].map(|guest| world[guest].position(world.now).x), [20.0, 70.0]);
}

#[test]
fn however_a_person_goes_nothing_of_them_is_left() {
    let ways: [fn(&mut World, Guest, Guest); 3] = [
        |world, _, two| world[two].log_out(),
        |world, _, two| world[two].silent = true,
        |world, one, two| _ = change_list(world, one, BAN, world[two].agent),
    ];
    for go in ways {
        let mut world = World::default();
        let (one, two) = owner_and_guest(&mut world);
        let (agent, seed) = (world[two].agent, world[two].login["seed_capability"].to_text());
        let session = Arc::downgrade(world.region().session(agent).unwrap());
        assert!(world[one].picture.find(agent).is_some());
        go(&mut world, one, two);
        world.until("the avatar to vanish", |world| world[one].picture.find(agent).is_none());
        world.run(7.0);

        let region = world.region();
        assert!(region.scene.presences.get(agent).is_none() && region.viewers.get(agent).is_none());
        assert!(session.upgrade().is_none(), "something still holds the session");
        assert_eq!(world.http(post(&seed, "<llsd><array/></llsd>")).status, 404);
        assert!(world.services().presence.by_agent(agent).unwrap().is_none());
        assert_eq!(world.services().grid_users.get(agent).unwrap().last.unwrap().position.x, 30.0);

        let heard = world[two].datagrams.len();
        world[two].silent = false;
        world[two].open_circuit();
        // Straight through where their body was.
        world[one].keys = heartland::scene::locomotion::ControlFlags::AT_POS;
        world.run(8.0);
        assert_eq!(world[two].datagrams.len(), heard, "their circuit still answers");
        let walked = world[one].position(world.now);
        assert!(walked.x > 34.0 && walked.y == 20.0, "{walked}");
    }
}

//! Lists, ban lines, passes, ejecting and freezing.

use super::*;
use glam::{Quat, Vec3};
use heartland::scene::locomotion::ControlFlags;
use heartland::viewer::unix_time;
use region_format::{AgentId, ParcelFlags};

const BAN: u32 = 2;
const FORWARD: ControlFlags = ControlFlags::AT_POS.union(ControlFlags::FAST_AT);

/// A ban list in sections, as a viewer sends it.
fn bans(world: &World, by: Guest, people: &[(AgentId, i32)]) -> Vec<ParcelAccessListUpdate> {
    use parcel_access_list_update::{Data, List};
    let (transaction_id, sections) = (uuid::Uuid::new_v4(), people.chunks(40).len() as i32);
    let section = |(sequence_id, people): (i32, &[(AgentId, i32)])| ParcelAccessListUpdate {
        agent_data: world[by].agent_data(),
        data: Data { flags: BAN, local_id: PLOT, transaction_id, sequence_id, sections },
        list: people.iter().map(|&(id, time)| List { id, time, flags: 0 }).collect(),
    };
    (1..).zip(people.chunks(40)).map(section).collect()
}

fn ban(world: &mut World, by: Guest, whom: Guest, until: i32) {
    let update = bans(world, by, &[(world[whom].agent, until)]).remove(0);
    assert_eq!(ask(world, by, &update), None);
}

fn place(world: &mut World, guest: Guest) -> Vec3 {
    let agent = world[guest].agent;
    world.region().scene.presences.avatar(agent).unwrap().position()
}

fn is_on_plot(world: &mut World, guest: Guest) -> bool {
    let at = place(world, guest);
    plot(world).contains(at.x, at.y)
}

#[test]
fn a_list_takes_effect_when_whole_and_within_its_limit() {
    let (mut world, [_, two, three]) = with_plot();
    let people: Vec<_> = (1..=301).map(|id| (AgentId::from_u128(id), 0)).collect();
    let by_stranger = bans(&world, three, &people[..1]).remove(0);
    assert_refused(&mut world, three, &by_stranger, "not allowed");
    for (count, refused) in [(300, false), (301, true)] {
        let (sections, before) = (bans(&world, two, &people[..count]), plot(&mut world));
        sections[1..].iter().rev().for_each(|section| world[two].send(section));
        world.run(0.5);
        assert_eq!(plot(&mut world), before);
        assert_eq!(ask(&mut world, two, &sections[0]).is_some(), refused);
    }
    let data = parcel_access_list_request::Data { sequence_id: 0, flags: 3, local_id: PLOT };
    let agent_data = world[two].agent_data();
    world[two].send(&ParcelAccessListRequest { agent_data, data });
    world.run(2.0);
    let replies = world[two].all::<ParcelAccessListReply>();
    let banned = replies.iter().filter(|it| it.data.flags == BAN).flat_map(|it| &it.list);
    assert!(banned.map(|entry| (entry.id, entry.time)).eq(people[..300].iter().copied()));
    assert_eq!((replies[0].data.flags, replies[0].list[0].id), (1, AgentId::NIL));
}

#[test]
fn a_ban_line_is_shown_and_stops_walkers_and_fliers_until_it_expires() {
    let (mut world, [_, two, three]) = with_plot();
    ban(&mut world, two, three, unix_time() as i32 + 40);
    world[three].keys = FORWARD;
    let mut last = place(&mut world, three).x;
    for _ in 0..60 {
        world.run(0.1);
        let x = place(&mut world, three).x;
        assert!(x >= last && x < 64.0, "from {last} to {x}");
        last = x;
    }
    assert!(last > 63.0);
    assert_eq!(told(&world, three, |it| it == -30_000).unwrap()["LocalID"].as_i32(), PLOT);

    // Square on, and straight at a corner.
    for (y, degrees) in [(80.0, 0f32), (24.0, 45.0)] {
        world[three].facing = Quat::from_rotation_z(degrees.to_radians());
        world[three].keys = ControlFlags::FLY;
        put(&mut world, three, 24.0, y, 200.0);
        world[three].keys |= FORWARD;
        for _ in 0..120 {
            world.run(0.04);
            assert!(!is_on_plot(&mut world, three));
        }
    }
    world[three].keys = ControlFlags::empty();
    world.run(25.0);
    put(&mut world, three, 80.0, 80.0, 22.0);
    assert!(is_on_plot(&mut world, three));
}

#[test]
fn someone_banned_while_inside_is_moved_out_or_with_nowhere_to_go_removed() {
    let (mut world, [one, two, three]) = with_plot();
    put(&mut world, three, 90.0, 82.0, 22.0);
    ban(&mut world, two, three, 0);
    assert_eq!(place(&mut world, three).truncate().to_array(), [96.5, 82.0]);
    assert!(world[three].last::<AlertMessage>().unwrap().alert_data.message.contains("banned"));
    put(&mut world, one, 90.0, 80.0, 22.0);
    let update = bans(&world, two, &[one, three].map(|guest| (world[guest].agent, 0))).remove(0);
    ask(&mut world, two, &update);
    assert!(is_on_plot(&mut world, one), "the estate's owner goes anywhere");

    let mut everywhere = bans(&world, one, &[(world[three].agent, 0)]).remove(0);
    everywhere.data.local_id = 1;
    ask(&mut world, one, &everywhere);
    assert!(world[three].last::<KickUser>().unwrap().user_info.reason.contains("No other land"));
}

#[test]
fn a_restricted_parcel_is_open_above_50_m_to_its_group_and_to_those_with_a_pass() {
    let (mut world, [_, _, three]) = with_plot();
    let flags = ParcelFlags::USE_ACCESS_LIST | ParcelFlags::USE_ACCESS_GROUP;
    change_plot(&mut world, |plot| (plot.flags, plot.group) = (plot.flags | flags, CLUB));
    put(&mut world, three, 80.0, 80.0, 80.0);
    world.run(3.0);
    assert!(is_on_plot(&mut world, three) && place(&mut world, three).z >= 71.0);
    assert!(told(&world, three, |sequence| sequence == -20_000).is_some());
    join_club(&mut world, three, GroupPowers::empty());
    world.run(5.0);
    assert!(is_on_plot(&mut world, three) && place(&mut world, three).z < 23.0);
    standing(&mut world, three).groups.clear();
    world.run(0.2);
    assert!(!is_on_plot(&mut world, three));

    let parcel_data = parcel_buy_pass::ParcelData { local_id: PLOT };
    let pass = ParcelBuyPass { agent_data: world[three].agent_data(), parcel_data };
    assert_refused(&mut world, three, &pass, "no passes");
    change_plot(&mut world, |plot| {
        plot.flags |= ParcelFlags::USE_PASS_LIST;
        (plot.pass_hours, plot.pass_price) = (0.002, 10);
    });
    assert_refused(&mut world, three, &pass, "no money");
    change_plot(&mut world, |plot| plot.pass_price = 0);
    ask(&mut world, three, &pass);
    put(&mut world, three, 80.0, 80.0, 22.0);
    assert!(is_on_plot(&mut world, three));
    world.run(8.0);
    assert!(!is_on_plot(&mut world, three));
}

#[test]
fn an_owner_freezes_and_ejects_only_on_their_own_land() {
    let (mut world, [_, two, three]) = with_plot();
    let (agent_data, target_id) = (world[two].agent_data(), world[three].agent);
    let data = freeze_user::Data { target_id, flags: 0 };
    let freeze = FreezeUser { agent_data: agent_data.clone(), data };
    let eject = EjectUser { agent_data, data: eject_user::Data { target_id, flags: 1 } };
    assert_refused(&mut world, two, &freeze, "not allowed");
    assert_refused(&mut world, two, &eject, "not allowed");

    put(&mut world, three, 66.0, 80.0, 22.0);
    ask(&mut world, two, &freeze);
    world[three].keys = FORWARD;
    world.run(29.0);
    assert_eq!(place(&mut world, three).x, 66.0);
    world.run(2.0);
    assert!(place(&mut world, three).x > 67.0);
    ask(&mut world, two, &eject);
    assert!(!is_on_plot(&mut world, three));
    assert_eq!(plot(&mut world).access[0].agent, target_id);
}

#[test]
fn a_landing_point_routes_visitors_but_not_the_owner() {
    let (mut world, [_, two, three]) = with_plot();
    let point = Vec3::new(90.0, 90.0, 25.0);
    edit(&mut world, two, llsd_map! { "landing_type" => 1, "user_location" => point });
    let agents = [two, three].map(|guest| world[guest].agent);
    let scene = &world.region().scene;
    let routed = agents.map(|it| scene.landing_point(it, &Standing::default(), Vec3::splat(70.0)));
    assert_eq!(routed, [None, Some((point, None))]);
}

#[test]
fn a_seat_is_no_way_onto_closed_land_nor_out_of_a_freeze() {
    let (mut world, [_, two, three]) = with_plot();
    let seat = crate::scenery::hut(9001, Vec3::new(65.0, 80.0, 21.5), 1.0);
    let sit = |world: &mut World| {
        crate::sitting::sit_on(world, three, region_format::PrimId::from_u128(9003), Vec3::ZERO)
    };
    world.region().scene.add_object(seat);
    put(&mut world, three, 66.5, 80.0, 22.0);
    assert_eq!(sit(&mut world), None);
    let (agent_data, target_id) = (world[two].agent_data(), world[three].agent);
    ask(
        &mut world,
        two,
        &FreezeUser { agent_data, data: freeze_user::Data { target_id, flags: 0 } },
    );
    assert!(sit(&mut world).unwrap().contains("frozen"));
    world.run(31.0);

    ban(&mut world, two, three, 0);
    assert!(!is_on_plot(&mut world, three));
    assert!(sit(&mut world).unwrap().contains("banned"));
    assert!(world.region().scene.presences.avatar(target_id).unwrap().seat().is_none());
}

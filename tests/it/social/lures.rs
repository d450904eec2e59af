//! Teleports that someone else begins: offers, summonses and being sent home.

use super::*;
use crate::estates::ask;
use crate::travel::await_arrival;
use glam::Vec3;
use heartland::services::Place;
use uuid::Uuid;

fn lure(world: &mut World, host: Guest, target_id: AgentId) {
    send(world, host, |it: &mut StartLure, me| {
        (it.agent_data, it.info.message) = (me, "Join me".into());
        it.target_data = vec![start_lure::TargetData { target_id }];
    });
}

fn follow(world: &mut World, guest: Guest, lure_id: Uuid) {
    send(world, guest, |it: &mut TeleportLureRequest, AgentData { agent_id, session_id }| {
        it.info = teleport_lure_request::Info { agent_id, session_id, lure_id, teleport_flags: 4 };
    });
}

fn set_home(world: &World, guest: Guest, region: usize) {
    let (region, position) = (world.info(region).id, Vec3::new(70.0, 80.0, 22.0));
    let home = Place { region, position, look_at: Vec3::X };
    world.services().grid_users.set_home(world[guest].agent, home).unwrap();
}

fn spot(world: &World, guest: Guest) -> [f32; 2] {
    world[guest].position(world.now).truncate().round().to_array()
}

#[test]
fn an_offer_is_asked_for_declined_and_accepted_across_simulators() {
    let (mut world, one, two) = two_simulators();
    let (first, second) = (world[one].agent, world[two].agent);
    say(&mut world, one, second, Dialog::TELEPORT_REQUEST, "May I?");
    assert_eq!(heard(&world, two, Dialog::TELEPORT_REQUEST)[0].message, "May I?");
    lure(&mut world, two, first);
    let offer = heard(&world, one, Dialog::TELEPORT_OFFERED).remove(0);
    // The handle of cell 1004, 1000, and then X 300, Z 23 and Y 40.
    assert_eq!(offer.id.to_string(), "00e80300-00ec-0300-2c01-170028000000");
    say(&mut world, one, second, Dialog::TELEPORT_DECLINED, "");
    assert_eq!(heard(&world, two, Dialog::TELEPORT_DECLINED).len(), 1);

    follow(&mut world, one, Uuid::max());
    assert!(world[one].last::<TeleportFailed>().unwrap().info.reason.contains("nowhere"));
    follow(&mut world, one, offer.id);
    await_arrival(&mut world, one, 1);
    assert!(world[one].position(world.now).truncate().distance([300.0, 40.0].into()) < 2.0);

    let absent = id_of(&world, "Test Three");
    lure(&mut world, two, absent);
    assert_told(&mut world, two, "offline");
}

#[test]
fn an_offer_leads_past_a_landing_point() {
    let landing = |content: &mut region_format::RegionContent| {
        let parcel = &mut content.parcels[0];
        (parcel.landing_type, parcel.landing_point) = (1, Vec3::new(200.0, 200.0, 22.0));
    };
    let mut world = Plan::alpha(256).content(landing).start();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 9.0, 20.0));
    assert_eq!(spot(&world, two), [200.0, 200.0]);
    let guest = world[two].agent;
    lure(&mut world, one, guest);
    let offer = heard(&world, two, Dialog::TELEPORT_OFFERED).remove(0);
    follow(&mut world, two, offer.id);
    assert!(world[two].last::<TeleportLocal>().unwrap().info.position.x < 12.0);
}

#[test]
fn only_a_god_of_the_grid_summons_and_kicks_across_simulators() {
    let (mut world, one, two) = two_simulators();
    let (name, password) = (["Grid God".parse().unwrap()], Password::new(PASSWORD).unwrap());
    world.services().accounts.create_at_level(&name, &password, 250).unwrap();
    let (god, target) = (world.enter("Grid God", 40.0, 20.0), world[two].agent);
    for (guest, is_obeyed) in [(one, false), (god, true)] {
        send(&mut world, guest, |it: &mut RequestGodlikePowers, me| {
            (it.agent_data, it.request_block.godlike) = (me, true);
        });
        lure(&mut world, guest, target);
        assert_eq!(heard(&world, two, Dialog::SUMMONS).len(), usize::from(is_obeyed));
        send(&mut world, guest, |GodKickUser { user_info: it }, me| {
            (it.god_id, it.god_session_id, it.agent_id) = (me.agent_id, me.session_id, target);
        });
        assert_eq!(world[two].last::<KickUser>().is_some(), is_obeyed);
    }
}

#[test]
fn a_manager_sends_one_or_all_home_and_nobody_else_may() {
    let (mut world, one, _) = two_simulators();
    let (two, three) = (world.enter("Test Two", 30.0, 9.0), world.enter("Test Three", 40.0, 9.0));
    set_home(&world, two, 1);
    set_home(&world, three, 0);
    let [first, second] = [one, two].map(|guest| world[guest].agent.to_string());
    assert!(ask(&mut world, three, "teleporthomeuser", &["", &second]).contains("managers"));
    assert!(ask(&mut world, one, "teleporthomeuser", &["", &first]).contains("outrank"));
    assert_eq!(ask(&mut world, one, "teleporthomeuser", &[&first, &second]), "");
    await_arrival(&mut world, two, 1);
    assert_eq!([two, three].map(|guest| spot(&world, guest)), [[70.0, 80.0], [40.0, 9.0]]);

    assert_eq!(ask(&mut world, one, "teleporthomeallusers", &[&first]), "");
    assert_eq!([one, three].map(|guest| spot(&world, guest)), [[9.0, 9.0], [70.0, 80.0]]);
    assert_eq!(world[three].disconnected, None);
}

#[test]
fn a_ban_sends_home_and_leaves_no_child_agent() {
    let mut world = crate::travel::pair(true).start();
    let one = world.enter("Test One", 9.0, 9.0);
    let two = world.enter("Test Two", 250.0, 80.0);
    let three = world.enter_at("Test Three", "uri:Beta&5&9&0");
    set_home(&world, two, 1);
    world[two].draw_distance = 256.0;
    world.run(3.0);
    for guest in [two, three] {
        let banned = world[guest].agent;
        assert!(world.region().viewers.get(banned).is_some());
        // Beta's simulator has read its estate already, and hears nothing of the change.
        assert_eq!(ask(&mut world, one, "estateaccessdelta", &["", "64", &banned.to_string()]), "");
        await_arrival(&mut world, guest, 1);
        world.run(10.0);
        assert!(world.region().viewers.get(banned).is_none());
        assert_eq!(world[guest].disconnected, None);
    }
}

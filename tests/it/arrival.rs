//! Coming and going: the order of start-up, stale logins, time-outs, sleep and shutdown.

use crate::harness::{GROUND, Plan, World, post};
use heartland::host::status::RegionState;
use heartland::net::http::Request;
use heartland::protocol::Message;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::*;
use heartland::protocol::packet::Packet;
use heartland::scene::locomotion::ControlFlags;
use region_format::SessionId;

#[test]
fn v1_grid_info_names_the_login_address() {
    let mut world = World::default();
    let reply = world.http(Request::new("GET", "/get_grid_info"));
    let text = String::from_utf8_lossy(&reply.body).into_owned();
    assert!(text.contains("<login>http://127.0.0.1:9000/</login>"), "{text}");
}

#[test]
fn v8_v17_v18_the_seed_answers_before_any_datagram_with_only_what_exists() {
    let mut world = World::default();
    let one = world.log_in("Test One", "last");
    let url = world.capability(one, "EventQueueGet").unwrap();
    assert_eq!(world.capability(one, "EventQueueGet"), Some(url));
    assert_eq!(world.capability(one, "InventoryAPIv3"), None);
    let with_slash = world[one].login["seed_capability"].to_text() + "/";
    assert_eq!(world.http(post(&with_slash, Llsd::Array(Vec::new()).to_xml())).status, 200);
}

#[test]
fn v9_v10_v33_each_step_waits_for_the_viewer() {
    let mut world = World::default();
    let one = world.log_in("Test One", "uri:Alpha&100&140&0");
    world[one].event_queue = world.capability(one, "EventQueueGet");
    world[one].open_circuit();
    world.run(1.0);
    let first = Packet::parse(&world[one].datagrams[0]).unwrap();
    assert_eq!(first.message(&mut Vec::new()).unwrap().0, PacketAck::ID);
    let kinds = |world: &World| world[one].messages.iter().map(|(id, _)| *id).collect::<Vec<_>>();
    assert_eq!(kinds(&world), [RegionHandshake::ID]);
    assert!(world[one].events.is_empty());
    assert!(world.region().scene.presences.roots().next().is_none());

    world[one].complete_movement();
    world.run(1.0);
    let arrival = world[one].last::<AgentMovementComplete>().unwrap();
    assert_eq!(arrival.agent_data, world[one].agent_data());
    assert_eq!(arrival.data.region_handle, world.config.regions[0].handle);
    assert!(world[one].picture.things.is_empty());

    world[one].answer_handshake();
    world.run(1.0);
    let position = world[one].position(world.now);
    assert_eq!(position.truncate().to_array(), [100.0, 140.0]);
    assert!((0.6..1.5).contains(&(position.z - GROUND)));
}

#[test]
fn v33_v34_the_handshake_describes_the_region() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let handshake = world[two].last::<RegionHandshake>().unwrap();
    let info = handshake.region_info;
    assert_eq!((info.sim_name.as_str(), info.sim_owner), ("Alpha", world[one].agent));
    assert_eq!((info.water_height, info.terrain_height_range11), (20.0, 60.0));
    assert!(!info.is_estate_manager && !info.cache_id.is_nil() && !info.terrain_detail3.is_nil());
    assert_eq!(handshake.region_info4[0].region_protocols, 1 << 63);
    assert!(world[one].last::<RegionHandshake>().unwrap().region_info.is_estate_manager);
}

#[test]
fn v94_logout_is_answered_and_the_next_login_starts_where_it_ended() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 50.0, 60.0), world.enter("Test Two", 55.0, 70.0));
    world[one].keys = ControlFlags::AT_POS;
    world.run(2.0);
    world[one].keys = ControlFlags::empty();
    world.run(1.0);
    let left_at = world[one].position(world.now);
    let seed = world[one].login["seed_capability"].to_text();
    world[one].log_out();
    world.until("the reply", |world| world[one].last::<LogoutReply>().is_some());
    world.run(0.2);
    assert!(world[two].picture.find(world[one].agent).is_none());
    assert_eq!(world[one].event_queue, None);
    assert_eq!(world.http(post(&seed, "<llsd><array/></llsd>")).status, 404);
    assert_eq!(world.services().presence.by_agent(world[one].agent).unwrap(), None);

    let again = world.enter_at("Test One", "last");
    assert!(left_at.x > 52.0 && world[again].position(world.now).distance(left_at) < 0.1);
}

#[test]
fn v94_logout_can_come_during_start_up() {
    let mut world = World::default();
    let one = world.log_in("Test One", "last");
    world[one].open_circuit();
    world[one].log_out();
    world.until("the reply", |world| world[one].last::<LogoutReply>().is_some());
    assert_eq!(world.region().scene.presences.count(), 0);
}

#[test]
fn a_second_login_replaces_the_first_at_once_even_in_another_region() {
    let mut world = Plan::alpha(256).region("Far", [1010, 1010], 256).start();
    let stale = world.enter("Test One", 50.0, 60.0);
    let fresh = world.enter_at("Test One", "uri:Far&30&40&0");
    assert!(world[stale].last::<KickUser>().is_some());
    assert_eq!(world[fresh].position(world.now).x, 30.0);
    assert_eq!([0, 1].map(|index| world.region_at(index).scene.presences.count()), [0, 1]);
}

#[test]
fn v30_a_silent_viewer_goes_after_a_minute_unless_it_paused() {
    let mut world = World::default();
    let (crashed, paused) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    world.log_in("Test Three", "last");
    let AgentData { agent_id, session_id } = world[paused].agent_data();
    let agent_data = agent_pause::AgentData { agent_id, session_id, serial_num: 1 };
    world[paused].send(&AgentPause { agent_data });
    world.run(0.1);
    (world[crashed].silent, world[paused].silent) = (true, true);
    world.run(55.0);
    assert_eq!(world.region().scene.presences.count(), 3);
    world.run(10.0);
    let left: Vec<_> = world.region().scene.presences.iter().map(|left| left.agent).collect();
    assert_eq!(left, [agent_id]);
    assert!(world.services().grid_users.get(world[crashed].agent).unwrap().last.is_some());
}

#[test]
fn a_full_region_refuses_all_but_its_owner_with_the_cause() {
    let mut plan = Plan::alpha(256);
    plan.regions[0].0.max_agents = 1;
    let mut world = plan.start();
    world.enter("Test Two", 9.0, 9.0);
    assert!(world.try_login("Test Three", "last")["message"].as_str().contains("Alpha is full"));
    assert_eq!(world.try_login("Test One", "last")["login"].as_str(), "true");
}

#[test]
fn a_request_in_another_name_or_session_is_counted_and_ignored() {
    let mut world = World::default();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 20.0, 9.0));
    let theirs = world[one].agent_data();
    let stale = AgentData { session_id: SessionId::random(), ..world[two].agent_data() };
    for agent_data in [theirs, stale] {
        world[two].send(&LogoutRequest { agent_data });
    }
    // An AgentUpdate that ends after its number.
    world.deliver(world[two].address, world[two].port, vec![0, 0, 0, 9, 0, 0, 4]);
    world.run(1.0);
    let status = world.control(0).status.load_full();
    assert_eq!((status.root_agents, status.malformed_messages), (2, 3));
}

#[test]
fn a_region_sleeps_until_it_is_visited_and_again_after() {
    let mut world = World::default();
    let state = |world: &World| world.control(0).status.load().state;
    assert_eq!(state(&world), RegionState::Asleep);
    let one = world.enter("Test One", 9.0, 9.0);
    assert_eq!(state(&world), RegionState::Awake);
    world[one].log_out();
    world.until("sleep", |world| state(world) == RegionState::Asleep);
    let frames = world.control(0).history.summary().count;
    world.run(5.0);
    assert_eq!(world.control(0).history.summary().count, frames);
    world.enter("Test One", 9.0, 9.0);
    assert_eq!(state(&world), RegionState::Awake);
}

#[test]
fn shutdown_tells_people_why_and_remembers_where_they_were() {
    let mut world = World::default();
    let one = world.enter("Test One", 33.0, 44.0);
    world.stop();
    assert!(world[one].last::<KickUser>().unwrap().user_info.reason.contains("shutting down"));
    let mut world = world.restart();
    let again = world.enter_at("Test One", "last");
    assert_eq!(world[again].position(world.now).truncate().to_array(), [33.0, 44.0]);
}

#[test]
fn a_panic_stops_one_region_and_not_its_neighbour() {
    let mut world = Plan::alpha(256).region("Far", [1010, 1010], 256).start();
    let (one, two) =
        (world.enter("Test One", 9.0, 9.0), world.enter_at("Test Two", "uri:Far&9&9&0"));
    world.control(0).local.mailbox.post(|_| panic!("a fault")).unwrap();
    world[two].keys = ControlFlags::AT_POS;
    world.run(2.0);
    assert_eq!(world.control(0).status.load().state, RegionState::Failed);
    assert_eq!(world[one].event_queue, None);
    assert!(world[two].position(world.now).x > 11.0);
    assert_eq!(world.try_login("Test Three", "uri:Alpha&9&9&0")["login"].as_str(), "false");
}

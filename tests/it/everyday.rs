//! Names, searches, money, features and statistics.

use crate::harness::{Guest, PASSWORD, World, llsd_of};
use heartland::net::http::Request;
use heartland::protocol::Message;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::*;
use heartland::services::Password;
use region_format::AgentId;
use uuid::Uuid;

fn ask<Reply: Message>(world: &mut World, guest: Guest, request: &impl Message) -> Vec<Reply> {
    world[guest].messages.clear();
    world[guest].send(request);
    world.run(1.0);
    world[guest].all()
}

fn get(world: &mut World, guest: Guest, capability: &str, query: &str) -> Llsd {
    let url = world.capability(guest, capability).unwrap();
    llsd_of(&world.http(Request::new("GET", &format!("{url}/?{query}"))))
}

#[test]
fn v73_every_id_gets_a_name_or_is_said_to_have_none() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let (known, unknown) = (world[one].agent, AgentId::random());
    let uuid_name_block = [known, unknown].map(|id| uuid_name_request::UUIDNameBlock { id }).into();
    let replies = ask::<UUIDNameReply>(&mut world, one, &UUIDNameRequest { uuid_name_block });
    let names =
        replies[0].uuid_name_block.iter().map(|it| (it.id, &*it.first_name, &*it.last_name));
    assert!(names.eq([(known, "Test", "One"), (unknown, "Unknown", "User")]));

    let reply = get(&mut world, one, "GetDisplayNames", &format!("ids={unknown}&ids={known}"));
    let [agent] = reply["agents"].as_array() else { panic!("{reply:?}") };
    let texts = ["username", "display_name", "legacy_first_name", "legacy_last_name"];
    assert_eq!(texts.map(|key| agent[key].as_str()), ["test.one", "Test One", "Test", "One"]);
    assert_eq!((&agent["id"], &agent["is_display_name_default"]), (&known.into(), &true.into()));
    assert!(matches!(agent["display_name_next_update"], Llsd::Date(_)));
    assert_eq!(reply["bad_ids"].as_array(), [unknown.into()]);
}

#[test]
fn people_are_found_by_part_of_a_name_which_is_only_ever_text() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let (agent_id, session_id, query_id) = (world[one].agent, world[one].session, Uuid::new_v4());
    let cases: [(&str, &[&str]); 7] = [
        ("tES", &["One", "Three", "Two"]),
        ("test.tw", &["Two"]),
        (" ree ", &["Three"]),
        ("%", &[]),
        ("T_st", &[]),
        ("' OR 1=1 --", &[]),
        ("", &[]),
    ];
    for (text, expected) in cases {
        let escaped: String = form_urlencoded::byte_serialize(text.as_bytes()).collect();
        let reply =
            get(&mut world, one, "AvatarPickerSearch", &format!("page_size=100&names={escaped}"));
        let found = reply["agents"].as_array().iter().map(|it| it["legacy_last_name"].as_str());
        assert_eq!(found.collect::<Vec<_>>(), expected, "{text}");

        let request = AvatarPickerRequest {
            agent_data: avatar_picker_request::AgentData { agent_id, session_id, query_id },
            data: avatar_picker_request::Data { name: text.into() },
        };
        let reply = ask::<AvatarPickerReply>(&mut world, one, &request).remove(0);
        assert_eq!(
            (reply.agent_data.query_id, reply.data.len()),
            (query_id, expected.len().max(1))
        );
        let found = reply.data.iter().filter(|it| !it.avatar_id.is_nil()).map(|it| &*it.last_name);
        assert_eq!(found.collect::<Vec<_>>(), expected, "{text}");
    }
}

#[test]
fn every_search_panel_gets_an_answer_and_people_come_in_pages() {
    let mut world = World::default();
    let names: Vec<_> = (0..120).map(|n| format!("Many N{n}").parse().unwrap()).collect();
    world.services().accounts.create(&names, &Password::new(PASSWORD).unwrap()).unwrap();
    let one = world.enter("Test One", 9.0, 9.0);
    let (agent_data, query_id) = (world[one].agent_data(), Uuid::new_v4());
    let find = |query_flags, query_start| DirFindQuery {
        agent_data: agent_data.clone(),
        query_data: dir_find_query::QueryData {
            query_id,
            query_text: "many".into(),
            query_flags,
            query_start,
        },
    };
    for (start, rows) in [(0, 101), (100, 20), (200, 0)] {
        let replies = ask::<DirPeopleReply>(&mut world, one, &find(1, start));
        assert_eq!(replies[0].query_data.query_id, query_id);
        assert_eq!(replies.iter().map(|it| it.query_replies.len()).sum::<usize>(), rows);
    }
    assert_eq!(
        ask::<DirGroupsReply>(&mut world, one, &find(0x10, 0))[0].query_data.query_id,
        query_id
    );
    assert_eq!(
        ask::<DirEventsReply>(&mut world, one, &find(0x20, 0))[0].query_data.query_id,
        query_id
    );
    let places = DirPlacesQuery { agent_data: agent_data.clone(), ..Default::default() };
    assert_eq!(ask::<DirPlacesReply>(&mut world, one, &places)[0].query_data.len(), 1);
    let land = DirLandQuery { agent_data: agent_data.clone(), ..Default::default() };
    assert_eq!(ask::<DirLandReply>(&mut world, one, &land).len(), 1);
    let classifieds = DirClassifiedQuery { agent_data, ..Default::default() };
    assert_eq!(ask::<DirClassifiedReply>(&mut world, one, &classifieds).len(), 1);
}

#[test]
fn v15_the_balance_is_nothing_uploads_are_free_and_a_payment_is_refused() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let agent_data = world[one].agent_data();
    let request = MoneyBalanceRequest { agent_data: agent_data.clone(), ..Default::default() };
    let balance = ask::<MoneyBalanceReply>(&mut world, one, &request).remove(0).money_data;
    assert_eq!((balance.agent_id, balance.money_balance), (world[one].agent, 0));
    let prices = ask::<EconomyData>(&mut world, one, &EconomyDataRequest {}).remove(0).info;
    assert!(prices.price_upload == 0 && prices.object_capacity > 0);
    assert_eq!(ask::<PayPriceReply>(&mut world, one, &RequestPayPrice::default()).len(), 1);
    let payment = MoneyTransferRequest { agent_data, ..Default::default() };
    assert!(
        ask::<AlertMessage>(&mut world, one, &payment)[0].alert_data.message.contains("no money")
    );
}

#[test]
fn v19_v34_v62_features_are_real_booleans_and_agree_with_the_handshake() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let features = get(&mut world, one, "SimulatorFeatures", "");
    let protocols = world[one].last::<RegionHandshake>().unwrap().region_info4[0].region_protocols;
    assert_eq!((protocols, &features["BakesOnMeshEnabled"]), (1 << 63, &Llsd::Bool(true)));
    assert_eq!(features["MeshRezEnabled"], Llsd::Bool(true));
    assert_eq!(features["MeshUploadEnabled"], Llsd::Bool(true));
    assert_eq!(features["PhysicsShapeTypes"]["convex"], Llsd::Bool(true));
    assert_eq!(features["MaxTextureResolution"], Llsd::Integer(2048));
    let extras = &features["OpenSimExtras"];
    assert_eq!(extras["map-server-url"].as_str(), world[one].login["map-server-url"].as_str());
    assert_eq!(extras["GridURL"].as_str(), world.wiring.login_uri);
    let numbers = ["say-range", "MaxPrimScale", "MinPrimScale", "MinSimHeight"];
    assert_eq!(numbers.map(|key| extras[key].as_f64() as f32), [20.0, 256.0, 0.001, -100.0]);
}

#[test]
fn statistics_come_every_three_seconds_and_full_speed_shows_as_55() {
    let mut world = World::default();
    let (one, _) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 9.0, 20.0));
    let flags = world[one].last::<RegionHandshake>().unwrap().region_info.region_flags;
    let figure = |world: &World, id| {
        let stats = world[one].last::<SimStats>().unwrap().stat;
        stats.iter().find(|stat| stat.stat_id == id).unwrap().stat_value
    };
    world.run(9.0);
    let reports = world[one].all::<SimStats>();
    assert_eq!(reports.len(), 3);
    assert_eq!(reports[2].region.region_flags, flags);
    assert_eq!(reports[2].region_info[0].region_flags_extended, u64::from(flags));
    assert!(figure(&world, 1) > 54.0 && figure(&world, 1) <= 55.0);
    assert_eq!((figure(&world, 13), figure(&world, 14)), (2.0, 0.0));
    assert!(figure(&world, 7) > 0.0 && figure(&world, 17) > 10.0);

    // The machine stalls for half of a period.
    world[one].messages.clear();
    world.until("a report", |world| world[one].last::<SimStats>().is_some());
    world.now += std::time::Duration::from_millis(1500);
    world.run(2.0);
    assert!((25.0..31.0).contains(&figure(&world, 1)), "{}", figure(&world, 1));
}

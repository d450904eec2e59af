//! The estate's flags, lists, covenant and messages.

use super::*;
use crate::harness::Plan;
use region_format::{Asset, AssetId, AssetType};

fn two_regions() -> World {
    Plan::alpha(256).region("Beta", [1001, 1000], 256).start()
}

fn answers(world: &World, guest: Guest, method: &str) -> Vec<Vec<Vec<u8>>> {
    let all = world[guest].all::<EstateOwnerMessage>().into_iter();
    all.filter(|answer| {
        answer.method_data.method == method && answer.method_data.invoice == INVOICE
    })
    .map(|answer| answer.param_list.into_iter().map(|param| param.parameter).collect())
    .collect()
}

#[test]
fn everyone_learns_the_estates_name_and_only_managers_its_lists() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let mut estate = stored(&world);
    estate.banned = (1..=100).map(AgentId::from_u128).collect();
    estate.revision += 1;
    assert!(world.services().estates.store(&estate).unwrap());
    assert!(!world.services().estates.store(&estate).unwrap(), "a stale change was stored");
    change_list(&mut world, one, ALLOW_GROUP | 1 << 10, Uuid::from_u128(9));
    assert!(answers(&world, one, "setaccess").is_empty());

    for guest in [one, two] {
        assert_eq!(ask(&mut world, guest, "getinfo", &[]), "");
        let info = answers(&world, guest, "estateupdateinfo").remove(0).concat();
        let head = format!("My Estate\0{}\0101\01081376\0", world[one].agent);
        assert!(info.starts_with(head.as_bytes()));
    }
    let bans = answers(&world, one, "setaccess").into_iter().filter(|list| list[1] == b"4\0");
    assert_eq!(bans.map(|list| list.len() - 6).sum::<usize>(), 100);
    assert!(answers(&world, two, "setaccess").is_empty());

    let url = world.capability(one, "EstateAccess").unwrap();
    let lists = get(&mut world, &url);
    assert_eq!(lists["BannedAgents"].as_array().len(), 100);
    assert_eq!(lists["AllowedGroups"][0]["id"].as_uuid(), Uuid::from_u128(9));
    let url = world.capability(two, "EstateAccess").unwrap();
    assert_eq!(world.http(Request::new("GET", &url)).status, 403);
}

#[test]
fn a_ban_reaches_every_region_and_outlasts_a_restart() {
    let mut world = two_regions();
    let one = world.enter("Test One", 20.0, 20.0);
    let (two, id) = (world.enter_at("Test Two", "uri:Beta"), id_of(&world, "Test Two"));
    assert_eq!(change_list(&mut world, one, BAN, id), "");
    assert!(kicked(&world, two).contains("banned"));
    assert_eq!(answers(&world, one, "setaccess")[0][6], id.0.as_bytes());

    let mut world = world.restart();
    assert!(refusal_of_login(&mut world, "Test Two").contains("banned"));
    let one = world.enter("Test One", 20.0, 20.0);
    change_list(&mut world, one, BAN << 1, id);
    world.enter("Test Two", 20.0, 20.0);
}

#[test]
fn closing_the_door_removes_all_but_those_on_the_list() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let (three, id) = (world.enter("Test Three", 40.0, 20.0), world[two].agent);
    change_list(&mut world, one, ALLOW, id);
    assert!(set_flags(&mut world, one, 1 << 28).contains("voice"));
    assert_eq!(kicked(&world, three), "");

    assert_eq!(set_flags(&mut world, one, PARCEL_LISTS), "");
    assert!(kicked(&world, three).contains("private"));
    assert_eq!(kicked(&world, one) + &kicked(&world, two), "");
    assert_eq!(world[two].last::<RegionInfo>().unwrap().region_info.region_flags & PUBLIC, 0);
    assert!(refusal_of_login(&mut world, "Test Three").contains("private"));
    change_list(&mut world, one, ALLOW << 1, id);
    assert!(kicked(&world, two).contains("private"));
}

#[test]
fn only_the_owner_appoints_and_nobody_bans_or_kicks_the_owner() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let [owner, manager, third] =
        ["Test One", "Test Two", "Test Three"].map(|it| id_of(&world, it));
    let is_manager =
        |world: &World| world[two].last::<RegionHandshake>().unwrap().region_info.is_estate_manager;
    assert!(change_list(&mut world, two, BAN, third).contains("owner and managers"));
    assert_eq!(change_list(&mut world, one, APPOINT, manager), "");
    assert!(is_manager(&world));

    let before = stored(&world);
    assert!(
        change_list(&mut world, two, APPOINT | ALLOW, third).contains("Only the estate's owner")
    );
    assert!(change_list(&mut world, two, BAN, owner).contains("owner cannot be banned"));
    assert!(change_list(&mut world, two, BAN, "nobody").contains("nobody"));
    assert!(ask(&mut world, two, "kickestate", &[&owner.to_string()]).contains("outrank"));
    assert_eq!(stored(&world), before);
    assert_eq!(change_list(&mut world, two, BAN, third), "");
    assert!(stored(&world).banned.contains(&third));
    change_list(&mut world, one, APPOINT << 1, manager);
    assert!(!is_manager(&world));
}

#[test]
fn messages_and_kicks_go_as_far_as_they_say() {
    let mut world = two_regions();
    let (one, two) = owner_and_guest(&mut world);
    let three = world.enter_at("Test Three", "uri:Beta");
    ask(&mut world, one, "simulatormessage", &["-1", "-1", "", "Forged Name", "here"]);
    ask(&mut world, one, "instantmessage", &["Forged Name", "everywhere"]);
    let shown = |guest| -> Vec<_> {
        let boxes = world[guest].all::<ImprovedInstantMessage>().into_iter();
        let boxes = boxes.map(|it| it.message_block).filter(|it| it.dialog == 1);
        boxes.map(|it| format!("{}: {}", it.from_agent_name, it.message)).collect()
    };
    assert_eq!(shown(two), ["Test One: here", "Test One: everywhere"]);
    assert_eq!(shown(three), ["Test One: everywhere"]);

    let target = world[three].agent.to_string();
    assert_eq!(ask(&mut world, one, "kickestate", &[&target]), "");
    assert!(kicked(&world, three).contains("removed you"));
    assert!(ask(&mut world, one, "kickestate", &[&target]).contains("not here"));
}

#[test]
fn a_covenant_is_a_notecard_of_which_anyone_is_told() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let id = AssetId::random();
    assert!(
        ask(&mut world, one, "estatechangecovenantid", &[&id.to_string()]).contains("notecard")
    );
    world.services().assets.store(&Asset::new(id, AssetType::NOTECARD, b"Be kind".into())).unwrap();
    assert_eq!(ask(&mut world, one, "estatechangecovenantid", &[&id.to_string()]), "");
    let request = EstateCovenantRequest { agent_data: world[two].agent_data() };
    alerts_after(&mut world, two, &request);
    let told = world[two].last::<EstateCovenantReply>().unwrap().data;
    assert_eq!((told.covenant_id, told.estate_owner_id), (id, world[one].agent));
    assert!(told.covenant_timestamp > 0 && stored(&world).covenant == id);
}

#[test]
fn what_cannot_be_done_is_said() {
    let mut world = World::default();
    let one = world.enter("Test One", 20.0, 20.0);
    for method in ["terrain", "colliders", "x"] {
        assert!(ask(&mut world, one, method, &[]).starts_with("Heartland"), "{method}");
    }
    assert_eq!(world[one].events_named("LandStatReply").len(), 1);
}

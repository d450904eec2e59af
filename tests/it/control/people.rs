//! `heartland who`, `kick`, `alert`, `ban` and `logins`.

use super::*;
use crate::harness::Plan;
use heartland::protocol::messages::AlertMessage;
use heartland::services::{AccessQuery, Ban, Versions};
use region_format::AgentId;
use serde_json::json;

fn farewell(mut live: LiveViewer) -> String {
    live.until("the farewell", |viewer| viewer.disconnected.is_some());
    live.viewer.disconnected.unwrap()
}

#[test]
fn people_are_listed_alerted_and_kicked() {
    let (world, server) = served();
    assert_eq!(json_of(&world, &["who"]), json!([]));
    let (mut owner, guest) = (enter(&server, "N0"), enter(&server, "N1"));
    let listed = &json_of(&world, &["who"])[1];
    let texts =
        ["name", "id", "region", "viewer", "address"].map(|key| listed[key].as_str().unwrap());
    let (id, viewer) = (guest.viewer.agent.to_string(), format!("{VIEWER} 1.0"));
    assert_eq!(texts, ["Test N1", &id, "Old Farm", &viewer, "127.0.0.1"]);
    assert_eq!(listed["position"][1].as_f64().unwrap().round(), 9.0);
    assert!(
        listed["since"].as_u64().unwrap().abs_diff(heartland::viewer::unix_time().into()) < 600
    );
    for command in [&["who"][..], &["who", "--json"]] {
        let shown = world.run(command).unwrap();
        assert!(shown.is_ascii() && shown.contains("2J"), "{shown:?}");
    }

    assert_eq!(world.run(&["alert", "Not you", "--region", "mill"]).unwrap(), "Told 0 people.\n");
    assert_eq!(world.run(&["alert", "Tea is ready"]).unwrap(), "Told 2 people.\n");
    let said = |alert: AlertMessage| alert.alert_data.message;
    owner.until("the alert", |it| it.last().map(said).is_some_and(|text| text == "Tea is ready"));
    assert!(!owner.viewer.all().into_iter().map(said).any(|text| text == "Not you"));
    assert_refused(world.run(&["alert", "Hello", "--region", "Moon"]), &["no region named"]);
    assert_refused(world.run(&["alert", &"a".repeat(201)]), &["200 bytes"]);

    world.run(&["kick", "test n1", "--message", "Back soon"]).unwrap();
    assert_eq!(farewell(guest), "Back soon");
    assert_eq!(json_of(&world, &["who"]).as_array().unwrap().len(), 1);
    assert_refused(world.run(&["kick", "Test N1"]), &["Test N1 is not here"]);
    try_login(&server, "N1", PASSWORD).unwrap();
    drop(server);
    assert_refused(world.run(&["who"]), &["no server is running"]);
}

#[test]
fn a_ban_puts_out_at_once_and_outlasts_a_restart() {
    let (world, server) = served();
    let guest = enter(&server, "N1");
    world.run(&["ban", "Test N1", "--message", "Too loud."]).unwrap();
    assert_eq!(farewell(guest), "You are banned from this server. Too loud.");
    assert_refused(try_login(&server, "N1", PASSWORD), &["banned", "Too loud."]);
    assert_refused(world.run(&["ban", "No Body"]), &["no account"]);
    drop(server);

    world.run(&["ban", "Test N0"]).unwrap();
    let bans = json_of(&world, &["bans"]);
    assert_eq!((&bans[0]["name"], &bans[1]["message"]), (&json!("Test N0"), &json!("Too loud.")));
    let server = world.serve().unwrap();
    for name in ["N0", "N1"] {
        assert_refused(try_login(&server, name, PASSWORD), &["banned"]);
    }
    world.run(&["unban", "test n1"]).unwrap();
    try_login(&server, "N1", PASSWORD).unwrap();
    assert_refused(world.run(&["unban", "Test N1"]), &["not banned"]);
    assert_eq!(world.run(&["bans"]).unwrap().lines().count(), 2);
}

#[test]
fn while_logins_are_off_only_those_who_run_the_region_come() {
    let (world, server) = served();
    world.run(&["logins", "off"]).unwrap();
    assert!(world.run(&["logins"]).unwrap().contains("are off"));
    assert_refused(try_login(&server, "N1", PASSWORD), &["turned logins off"]);
    try_login(&server, "N0", PASSWORD).unwrap();
    world.run(&["logins", "on"]).unwrap();
    try_login(&server, "N1", PASSWORD).unwrap();
}

#[test]
fn borders_and_teleports_are_closed_to_newcomers_and_the_banned() {
    let mut world = Plan::alpha(256).region("Beta", [2000, 2000], 256).start();
    let guest = world.enter("Test Two", 100.0, 100.0);
    let (here, stranger) = (world[guest].agent, AgentId::random());
    let region = world.region_at(1);
    let entry = |agent| {
        let (position, versions) =
            (glam::Vec3::splat(50.0), Versions::from(region.simulator.oldest_protocol()));
        let query = AccessQuery { agent, position, by_teleport: false, versions };
        region.check_entry(&query, &Default::default()).map_err(|refusal| refusal.0)
    };
    region.simulator.restrictions.set_logins_off(true);
    entry(here).unwrap();
    assert_refused(entry(stranger), &["turned logins off"]);
    let ban = Ban { name: "Test Two".into(), id: here, since: 0, message: None };
    region.simulator.restrictions.set_bans(&[ban]);
    assert_refused(entry(here), &["banned"]);
}

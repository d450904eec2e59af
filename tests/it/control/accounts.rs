//! `heartland user`, on a running world and a stopped one.

use super::*;
use crate::commands::log_in;
use heartland::protocol::messages::*;
use serde_json::json;

fn set_password(world: &World, name: &str, password: &str) -> crate::binary::Outcome {
    world.run_with_input(&["user", "password", name, "--password-stdin"], password)
}

#[test]
fn accounts_are_listed_and_changed_whether_the_server_runs_or_not() {
    let (world, server) = served();
    world.add_user(&["Ada Lake", "--level", "7"], PASSWORD).unwrap();
    set_password(&world, "test n1", "new\r\n").unwrap();
    assert_refused(try_login(&server, "N1", PASSWORD), &["password is wrong"]);
    try_login(&server, "N1", "new").unwrap();
    assert_refused(set_password(&world, "No Body", "new"), &["no account named No Body"]);
    let running = json_of(&world, &["user", "list"]);
    assert_eq!((&running[0]["name"], &running[0]["level"]), (&json!("Ada Lake"), &json!(7)));
    drop(server);

    assert_eq!(json_of(&world, &["user", "list"]), running);
    set_password(&world, "Ada Lake", "other").unwrap();
    world.run(&["user", "level", running[0]["id"].as_str().unwrap(), "200"]).unwrap();
    assert_eq!(log_in(&world, "Ada Lake", "other").unwrap().level, 200);
    assert_eq!(world.run(&["user", "list"]).unwrap().lines().count(), 4);
}

#[test]
fn a_new_level_holds_at_once_for_one_who_is_here() {
    let (world, server) = served();
    let mut live = enter(&server, "N1");
    let mut request =
        RequestGodlikePowers { agent_data: live.viewer.agent_data(), ..Default::default() };
    request.request_block.godlike = true;
    world.run(&["user", "level", "Test N1", "200"]).unwrap();
    live.viewer.send(&request);
    live.until("the powers", |viewer| viewer.last::<GrantGodlikePowers>().is_some());

    world.run(&["user", "level", "Test N1", "0"]).unwrap();
    live.viewer.send(&GodUpdateRegionInfo { agent_data: request.agent_data, ..Default::default() });
    let is_refusal = |alert: &AlertMessage| alert.alert_data.message.contains("a god's powers");
    live.until("the refusal", |viewer| viewer.all::<AlertMessage>().iter().any(is_refusal));
}

#[test]
fn a_bad_request_gets_the_status_and_the_words_of_its_cause() {
    let (world, _server) = served();
    let deep = "[".repeat(60_000);
    for (path, body, status, cause) in [
        ("/users/add", r#"{"name": "test n0", "password": "a"}"#, 409, "already"),
        ("/users/add", r#"{"name": "Ada Lake", "password": ""}"#, 400, "empty"),
        ("/users/add", r#"{"name": "Ada Lake", "password": "a", "count": 0}"#, 400, "count"),
        ("/users/add", "", 400, "missing field `name`"),
        ("/users/level", r#"{"name": "Test N1", "levle": 1}"#, 400, "levle"),
        ("/users/level", r#"{"name": "Test N1", "level": 256}"#, 400, "256"),
        ("/users/level", "\u{feff}{\"name\": \"No Body\", \"level\": 1}\r\n", 404, "No Body"),
        ("/users/level", &deep, 400, "JSON"),
        ("/people/alert", r#"{"message": "\u001b[2J"}"#, 400, "cannot hold"),
        ("/import/oar", r#"{"file": "a.oar", "region": "Mill"}"#, 400, "absolute"),
        ("/import/oar", r#"{"file": "/dev/null", "region": "Mill"}"#, 400, "regular"),
        ("/export/oar", r#"{"file": "a.oar"}"#, 400, "region or all"),
        ("/users", "", 405, "GET"),
    ] {
        let (got, reply) = post(&world, path, body);
        assert!(got == status && reply["error"].as_str().unwrap().contains(cause), "{got} {reply}");
    }
}

#[test]
fn on_a_grid_accounts_belong_to_the_grid() {
    let (world, robust) = (World::with_regions(&regions(256)), crate::robust::Joined::start());
    fs::write(world.path("heartland.toml"), robust.robust.toml()).unwrap();
    for command in [&["list"][..], &["level", "Ann Test", "1"], &["password", "Ann Test"]] {
        assert_refused(world.run(&[&["user"], command].concat()), &["belong to the grid"]);
    }
    // A ban is this server's own.
    world.run(&["ban", "Ann Test"]).unwrap();
    assert_eq!(json_of(&world, &["bans"])[0]["id"], robust.ann.to_string());
}

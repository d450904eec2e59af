//! The real command's log.

use super::{digest, login_call, send_login};
use crate::binary::World;
use crate::harness::LiveViewer;
use serde_json::Value;
use std::fs;

const PASSWORD: &str = "right&password;";
const WRONG: &str = "wrong-password";
/// A name may hold no space or control character, but it may turn the direction of text.
const HOSTILE: &str = "<b>\u{202e}\\n";
const FORGERY: &str = "\r\n2030-01-01T00:00:00.000000Z ERROR forged\u{85}\u{2028}";

/// The log of a login and some bad ones, once it is seen to hold no secret.
fn log_of_logins(flags: &[&str]) -> String {
    let world = World::default();
    world.add_user(&[&format!("Test {HOSTILE}")], PASSWORD).unwrap();
    let server = world.serve_with(&[&["--port=0", "--admin-port=0"], flags].concat()).unwrap();
    let good = login_call("Test", HOSTILE, PASSWORD);
    for bad in [
        login_call("Test", HOSTILE, WRONG),
        login_call("Test", FORGERY, WRONG),
        good.replace("</params>", &format!("</{FORGERY}>")),
        good.replace(&digest(PASSWORD), PASSWORD),
    ] {
        assert_eq!(send_login(&server, &bad)["login"].as_str(), "false");
    }
    let login = send_login(&server, &good);
    let seed = login["seed_capability"].as_str().split('/').max_by_key(|part| part.len()).unwrap();
    let secrets = [
        "password;".into(),
        "\\\"password\\\"".into(),
        WRONG.into(),
        digest(PASSWORD),
        digest(WRONG),
        login["session_id"].as_uuid().to_string(),
        login["secure_session_id"].as_uuid().to_string(),
        seed[..36].into(),
        "/cap/".into(),
        fs::read_to_string(world.path("admin.token")).unwrap().trim().into(),
    ];
    LiveViewer::arrive(login);
    let log_file = server.log_file.clone();
    assert!(server.stop("TERM").success());
    let log = fs::read_to_string(log_file).unwrap();
    for secret in secrets {
        assert!(!log.contains(&secret), "{secret} is in {log}");
    }
    log
}

#[test]
fn text_has_no_secret_no_forged_line_and_nothing_for_a_terminal() {
    let log = log_of_logins(&["--log-level=DEBUG"]);
    assert!(["login refused", "logs in", "arrived", "DEBUG"].iter().all(|it| log.contains(it)));
    assert!(!log.contains(['\r', '\x1b', '\u{85}', '\u{2028}', '\u{202e}']), "{log}");
    let is_ours = |line: &str| line.contains(" heartland::") && !line.starts_with("2030-01-01");
    assert!(log.lines().all(is_ours), "{log}");
}

#[test]
fn json_has_one_object_a_line_with_names_as_they_are() {
    let log = log_of_logins(&["--log-format=json"]);
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().all(|event| event["timestamp"].is_string() && event["level"] != "DEBUG"));
    let arrival = events.iter().find(|event| event["message"] == "arrived").unwrap();
    assert_eq!(arrival["name"], format!("Test {HOSTILE}"));
    assert_eq!(arrival["region"], "Heartland");
}

#[test]
fn a_level_leaves_out_what_is_below_it() {
    assert_eq!(log_of_logins(&["--log-level=error"]), "");
}

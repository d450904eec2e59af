//! The admin port, and the commands that control a running server through it.

mod accounts;
mod imports;
mod people;
mod port;
mod stopping;

use crate::binary::{Running, World};
use crate::commands::{assert_refused, regions};
use crate::harness::LiveViewer;
use heartland::host::data_folder::DataFolder;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::xmlrpc;
use heartland::services::Password;
use serde_json::Value;
use std::fs;
use std::os::unix::fs::MetadataExt;

const PASSWORD: &str = "secret";
/// The viewer's name would clear a terminal, and turn its text round.
const VIEWER: &str = "Test\u{9b}2J\u{202e}Viewer";

/// "Old Farm" and "Mill", which do not touch, with "Test N0", who owns them, and "Test N1".
fn served() -> (World, Running) {
    let world = World::with_regions(&regions(256));
    world.add_user(&["Test N", "--count", "2"], PASSWORD).unwrap();
    let server = world.serve().unwrap();
    (world, server)
}

/// The login's reply, or the message of its refusal.
fn try_login(server: &Running, last_name: &str, password: &str) -> Result<Llsd, String> {
    let fields = llsd_map! {
        "first" => "Test", "last" => last_name, "start" => "uri:Old Farm&3&9&0",
        "passwd" => Password::new(password).unwrap().to_login(),
        "channel" => VIEWER, "version" => "1.0",
    };
    let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
    let mut reply = ureq::post(server.shown("Grid address").unwrap()).send(call.to_xml()).unwrap();
    let login = xmlrpc::parse_response(&reply.body_mut().read_to_vec().unwrap()).unwrap();
    if login["login"].as_str() == "true" {
        Ok(login)
    } else {
        Err(login["message"].as_str().into())
    }
}

fn enter(server: &Running, last_name: &str) -> LiveViewer {
    LiveViewer::arrive(try_login(server, last_name, PASSWORD).unwrap())
}

fn json_of(world: &World, command: &[&str]) -> Value {
    serde_json::from_str(&world.run(&[command, &["--json"]].concat()).unwrap()).unwrap()
}

/// With the token.
fn post(world: &World, path: &str, body: impl ToString) -> (u16, Value) {
    let read = |name| fs::read_to_string(world.path(name)).unwrap().trim().to_owned();
    let request = ureq::post(format!("http://{}{path}", read("admin.address")));
    let request = request.header("Authorization", format!("Bearer {}", read("admin.token")));
    let request = request.config().http_status_as_error(false).build();
    let mut reply = request.send(body.to_string()).unwrap();
    (reply.status().as_u16(), serde_json::from_reader(reply.body_mut().as_reader()).unwrap())
}

#[test]
fn every_route_is_in_the_manual() {
    let manual = include_str!("../../../docs/api.md");
    for route in heartland::admin::routes() {
        let is_page_file = route.path.starts_with("/dashboard/") && route.path.contains('.');
        let path = if is_page_file { "/dashboard/FILE" } else { route.path };
        let named = format!("`{} {path}`", route.method);
        assert!(manual.contains(&named), "docs/api.md lacks {named}");
    }
}

#[test]
fn completions_name_the_commands_and_make_no_world() {
    let world = World::default();
    for shell in ["bash", "zsh", "fish"] {
        let script = world.run(&["completions", shell]).unwrap();
        assert!(script.contains("unban") && script.contains("password-stdin"), "{shell}");
    }
    assert_refused(world.run(&["completions", "dos"]), &["bash"]);
    assert!(!world.path("").exists());
}

#[test]
fn a_mistyped_data_folder_is_no_world_and_does_not_become_one() {
    let world = World::default();
    let commands = "region list,region remove A,user list,user level A 1,user password A,bans,ban A,\
        unban A,snapshot list,snapshot verify,backup now,export oar a --all,import iar a --user A";
    for command in commands.split(',') {
        assert_refused(world.run(&command.split(' ').collect::<Vec<_>>()), &["no world"]);
        assert!(!world.path("").exists(), "{command}");
    }
}

#[test]
fn what_a_server_wrote_where_the_command_cannot_see_is_not_reported_as_done() {
    let (world, server) =
        (World::with_regions(&regions(256)), tiny_http::Server::http("127.0.0.1:0").unwrap());
    fs::write(world.path("admin.token"), uuid::Uuid::new_v4().to_string()).unwrap();
    fs::write(world.path("admin.address"), server.server_addr().to_string()).unwrap();
    let announcement = fs::File::open(world.path("admin.address")).unwrap();
    announcement.lock().unwrap();
    let done = r#"{"files": 1, "bytes": 1, "metres_across": 256, "largest_rounding_mm": 0}"#;
    std::thread::spawn(move || {
        for request in server.incoming_requests().take(2) {
            request.respond(tiny_http::Response::from_string(done)).unwrap();
        }
    });
    for command in [&["backup", "copy"][..], &["export", "terrain", "--region=Mill"]] {
        let outcome = world.run(&[command, &[world.path("../out.r32").to_str().unwrap()]].concat());
        assert_refused(outcome, &["out.r32", "sees other files"]);
    }
}

#[test]
fn only_root_is_refused_and_only_in_the_folder_of_another_user() {
    let check = |user, owner| DataFolder::at("world").check_user(user, owner);
    assert!(check(0, 4321).unwrap_err().to_string().contains("sudo -u '#4321'"));
    for (user, owner) in [(0, 0), (4321, 4321), (4321, 0), (1000, 4321)] {
        check(user, owner).unwrap();
    }
}

#[test]
fn root_leaves_nothing_in_the_folder_of_another_user() {
    let world = World::with_regions(&regions(256));
    // Only root can give a folder away, and only root is refused.
    if world.path("").metadata().unwrap().uid() == 0 {
        std::os::unix::fs::chown(world.path(""), Some(4321), None).unwrap();
        assert_refused(world.add_user(&["Ada Lake"], PASSWORD), &["sudo -u '#4321'"]);
        assert_refused(world.run(&["snapshot", "list"]), &["sudo -u '#4321'"]);
        assert_refused(world.serve(), &["sudo -u '#4321'"]);
        assert_eq!(fs::read_dir(world.path("")).unwrap().count(), 1);
    } else {
        world.add_user(&["Ada Lake"], PASSWORD).unwrap();
    }
}

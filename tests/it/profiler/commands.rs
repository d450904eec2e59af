//! `heartland top`, `heartland profile` and the routes behind them, on the real binary.

use crate::binary::{Running, World};
use crate::commands::{assert_refused, regions};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;

/// The region stays awake for them, although no viewer follows.
fn log_in(server: &Running) {
    use md5::{Digest, Md5};
    let hash = uuid::Uuid::from_bytes(Md5::digest(server.shown("Password").unwrap()).into());
    let password = format!("$1${}", hash.simple());
    let fields = [("first", "Estate"), ("last", "Owner"), ("passwd", &password), ("start", "last")];
    let members = fields.map(|(name, value)| {
        format!("<member><name>{name}</name><value><string>{value}</string></value></member>")
    });
    let call = format!(
        "<methodCall><methodName>login_to_simulator</methodName><params><param><value><struct>{}\
         </struct></value></param></params></methodCall>",
        members.concat()
    );
    let reply =
        ureq::post(server.shown("Grid address").unwrap()).content_type("text/xml").send(call);
    let reply = reply.unwrap().body_mut().read_to_string().unwrap();
    assert!(reply.contains("circuit_code"), "{reply}");
}

#[test]
fn the_commands_say_when_there_is_nothing_to_show() {
    let world = World::with_regions(&regions(256));
    let profile = |region| world.run(&["profile", "--region", region]);
    assert_refused(world.run(&["top"]), &["no server is running", "--data"]);
    let server = world.serve().unwrap();
    assert_refused(profile("Moon"), &["no region named \"Moon\"", "\"Old Farm\", \"Mill\""]);
    assert_refused(profile(" mill"), &["\"Mill\" is asleep"]);
    assert_refused(world.run(&["profile"]), &["--region"]);
    assert_refused(world.run(&["profile", "--seconds", "0"]), &["1..=600"]);
    server.stop("KILL");
    assert!(world.path("admin.address").exists());
    assert_refused(profile("Mill"), &["no server is running"]);
}

#[test]
fn every_route_but_the_status_needs_the_token() {
    let world = World::default();
    let server = world.serve().unwrap();
    let read = |name| fs::read_to_string(world.path(name)).unwrap().trim().to_owned();
    let mode = || world.path("admin.token").metadata().unwrap().permissions().mode() & 0o777;
    let token = read("admin.token");
    let code = |path: &str, token: &str| {
        let request = ureq::get(format!("http://{}{path}", read("admin.address")));
        let request = request.header("Authorization", format!("Bearer {token}"));
        request.config().http_status_as_error(false).build().call().unwrap().status().as_u16()
    };
    let frames = format!("/frames?region={}", server.status().regions[0].id);
    let unknown = format!("/frames?region={}", uuid::Uuid::nil());
    let paths = ["/status", "/slow-frames", &frames, "/frames?region=x", &unknown, "/other"];
    assert_eq!(paths.map(|path| code(path, &token)), [200, 200, 200, 400, 404, 404]);
    for wrong in ["", &token[1..], &"0".repeat(32)] {
        assert_eq!(paths.map(|path| code(path, wrong)), [200, 401, 401, 401, 401, 401]);
    }
    assert!(server.stop("TERM").success() && !world.path("admin.address").exists());

    drop(world.serve().unwrap());
    assert_eq!((&read("admin.token"), mode()), (&token, 0o600));
    fs::set_permissions(world.path("admin.token"), fs::Permissions::from_mode(0o644)).unwrap();
    drop(world.serve().unwrap());
    assert!(read("admin.token") != token && mode() == 0o600);
}

#[test]
fn top_prints_once_without_a_terminal_and_names_stay_text() {
    let world = World::with_regions(&regions(256).replace("Mill", "Mi\u{202e}ll"));
    let server = world.serve().unwrap();
    assert_eq!((server.status().sessions, server.status().circuits), (0, 0));
    log_in(&server);
    let shown = world.run(&["top"]).unwrap();
    let row = |name| shown.lines().find(|line| line.starts_with(name)).expect(&shown);
    assert!(row("Old Farm").contains("awake") && row(r"Mi\u{202e}ll").contains("asleep"));
    assert!(shown.is_ascii() && !shown.contains('\x1b'), "{shown}");

    let top: Value = serde_json::from_str(&world.run(&["top", "--json"]).unwrap()).unwrap();
    assert!(top["sessions"] == 1 && top["circuits"] == 1, "{top}");
    assert!(top["network"]["busy_nanoseconds"].as_u64() > Some(0));
    assert!(top["regions"][0]["frames"]["total"]["p99_ms"].as_f64() > Some(0.0));
}

#[test]
fn a_profile_gives_a_summary_and_a_trace_of_the_same_frames() {
    let world = World::default();
    let server = world.serve().unwrap();
    log_in(&server);
    let profile = |file, more: &[&str]| {
        let output = format!("--output={}", world.path(file).display());
        world.run(&[&["profile", "--seconds=2", &output], more].concat())
    };
    assert_refused(profile("absent/trace.json", &[]), &["cannot write", "absent/trace.json"]);
    let text = profile("trace.json", &[]).unwrap();
    assert!(["cull", "backup", "Serial share", "Network loop"].iter().all(|it| text.contains(it)));

    let summary: Value =
        serde_json::from_str(&profile("trace.json", &["--json"]).unwrap()).unwrap();
    let trace: Value =
        serde_json::from_slice(&fs::read(world.path("trace.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let numbers: Vec<_> = events.iter().filter_map(|it| it["args"]["number"].as_u64()).collect();
    assert!(!numbers.is_empty() && numbers.is_sorted_by(|a, b| a + 1 == *b), "{numbers:?}");
    assert_eq!(summary["frames"]["count"], numbers.len());
    assert_eq!(events.iter().filter(|it| it["name"] == "physics").count(), numbers.len());
    assert!(
        events.iter().any(|it| it["name"] == "thread_name" && it["args"]["name"] == "heartbeat")
    );
}

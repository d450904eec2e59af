//! Readiness, metrics and the dashboard's files, from the real command.

use super::{login_call, send_login};
use crate::binary::{Running, World};
use crate::harness::LiveViewer;
use std::collections::HashMap;
use std::fs;
use ureq::http::Response;

const NAME: &str = r#"A"} 1 \n"#;

fn get(server: &Running, path: &str) -> Response<String> {
    let request = ureq::get(format!("http://{}{path}", server.admin_address()));
    let reply = request.config().http_status_as_error(false).build().call().unwrap();
    reply.map(|mut body| body.read_to_string().unwrap())
}

fn metrics(server: &Running) -> HashMap<String, f64> {
    let text = get(server, "/metrics").into_body();
    let samples = text.lines().filter(|line| !line.starts_with('#'));
    let samples = samples.map(|line| line.rsplit_once(' ').unwrap());
    samples.map(|(series, value)| (series.into(), value.parse().unwrap())).collect()
}

#[test]
fn metrics_count_frames_and_keep_a_name_inside_its_label() {
    let id = "7e0f5ad1-53b6-4b6e-9f0c-3d2a1c5b8e47";
    let world = World::with_regions(&format!("[{NAME}]\nRegionUUID = {id}\nLocation = 1000,1000"));
    world.add_user(&["Test One"], "password").unwrap();
    let server = world.serve().unwrap();
    let series = |name: &str, more: &str| {
        format!(r#"heartland_region_{name}{{region="A\"}} 1 \\n"{more}}}"#)
    };
    let asleep = metrics(&server);
    for (name, value) in [("health", 4.0), ("awake", 0.0), ("frame_seconds_count", 0.0)] {
        assert_eq!(asleep.get(&series(name, "")), Some(&value), "{name} in {asleep:#?}");
    }

    let mut live = LiveViewer::arrive(send_login(&server, &login_call("Test", "One", "password")));
    live.until("the head count", |_| metrics(&server)[&series("root_agents", "")] == 1.0);
    let awake = metrics(&server);
    let of_region = |name, more| awake[&series(name, more)];
    let frames = of_region("frame_seconds_count", "");
    assert!(frames > 0.0 && frames == of_region("frame_seconds_bucket", r#",le="+Inf""#));
    let culling = of_region("phase_seconds_total", r#",phase="cull""#);
    assert!(culling > 0.0 && culling < of_region("frame_seconds_sum", ""));
    assert_eq!((of_region("health", ""), awake["heartland_ready"]), (5.0, 1.0));
    assert!(awake["heartland_datagrams_received_total"] > 0.0);
    assert!(awake["process_cpu_seconds_total"] > 0.0);
    assert!(awake["process_resident_memory_bytes"] > 1e6);
}

#[test]
fn ready_names_what_keeps_people_out() {
    let world = World::default();
    let server = world.serve().unwrap();
    for (command, cause) in [
        (&["region", "stop", "Heartland"][..], Some("no region is running")),
        (&["region", "start", "Heartland"], None),
        (&["logins", "off"], Some("logins are closed")),
        (&["logins", "on"], None),
    ] {
        world.run(command).unwrap();
        let reply = get(&server, "/ready");
        assert_eq!(reply.status(), cause.map_or(200, |_| 503), "{command:?}: {reply:?}");
        assert!(reply.body().contains(cause.unwrap_or("true")), "{command:?}: {reply:?}");
    }
}

#[test]
fn the_dashboard_serves_each_of_its_files_under_its_policy() {
    let world = World::default();
    assert!(world.run(&["dashboard"]).unwrap_err().contains("no server is running"));
    let server = world.serve().unwrap();
    let token = fs::read_to_string(world.path("admin.token")).unwrap();
    let address = format!("http://{}/#token={token}", server.admin_address());
    assert_eq!(world.run(&["dashboard"]), Ok(address));

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/admin/dashboard/page");
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let reply = match file.file_name().to_str().unwrap() {
            "types.d.ts" => continue,
            "index.html" => get(&server, "/"),
            name => get(&server, &format!("/dashboard/{name}")),
        };
        assert_eq!(*reply.body(), fs::read_to_string(file.path()).unwrap());
        let policy = reply.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    }
    assert_eq!(get(&server, "/dashboard/live").status(), 401);
}

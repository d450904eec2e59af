//! A server whose disk fails, and one that is told to stop in the middle of a job.

use super::*;
use crate::commands::farm;
use crate::lifecycle::until;
use region_format::RegionId;
use serde_json::json;

#[test]
fn an_import_that_waits_for_the_disk_is_shown_has_no_rival_and_outlasts_sigterm() {
    let (world, server) = served();
    let url = format!("http://{}/ready", server.admin_address());
    let is_unready = |cause: &str| {
        let mut reply =
            ureq::get(&url).config().http_status_as_error(false).build().call().unwrap();
        reply.status() == 503 && reply.body_mut().read_to_string().unwrap().contains(cause)
    };
    let journal = format!("snapshots/{}/unfinished-journal.tmp", RegionId::from_u128(1));
    fs::create_dir(world.path(&journal)).unwrap();
    fs::write(world.path("in.r32"), 60f32.to_le_bytes().repeat(256 * 256)).unwrap();
    let import = |region: &str| {
        post(&world, "/import/terrain", json!({"file": world.path("in.r32"), "region": region}))
    };
    std::thread::scope(|scope| {
        let first = scope.spawn(|| import("Old Farm"));
        until("the trouble", || is_unready("has health 3: cannot write the journal"));
        assert_refused(world.run(&["region", "stop", "Old Farm"]), &["cannot stop now", "journal"]);
        let (status, reply) = import("Mill");
        assert!(status == 409 && reply.to_string().contains("another import"), "{reply}");

        let stopped = scope.spawn(|| server.stop("TERM"));
        until("the shutdown", || is_unready("stopping"));
        assert_eq!(post(&world, "/logins", json!({"on": true})).0, 503);
        assert_eq!(json_of(&world, &["region", "list"])[0]["state"], "awake");
        fs::remove_dir(world.path(&journal)).unwrap();
        assert_eq!(first.join().unwrap().0, 200);
        assert!(stopped.join().unwrap().success());
    });
    assert_eq!(farm(&world).terrain.get(9, 9), 60.0);
}

//! Imports into a running server, and exports from it.

use super::*;
use crate::commands::{farm, import, oar};
use crate::harness::TestViewer;
use heartland::protocol::messages::*;
use heartland::services::embedded;
use region_format::{AgentId, AssetId, RegionId, RegionStore};
use serde_json::json;

fn boxes(count: usize) -> Vec<u8> {
    oar(256, AssetId::random(), &vec![AgentId::NIL; count])
}

/// With the file named as from a working directory that is not the server's.
fn with_file(world: &World, command: [&str; 3], flags: &[&str]) -> String {
    let mut command = world.command(&[&command[..], flags].concat());
    let output = command.current_dir(world.path("..")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn is_seated(viewer: &TestViewer) -> bool {
    viewer.picture.find(viewer.agent).is_some_and(|it| it.summary.parent.is_some())
}

#[test]
fn people_stay_and_see_an_import_and_it_outlasts_a_kill() {
    let (world, server) = served();
    let (mut live, script) = (enter(&server, "N1"), AssetId::random());
    let summary = import(&world, &oar(256, script, &[AgentId::NIL; 3]), &["Old Farm"]).unwrap();
    assert!(summary.contains("prims: 3\n"), "{summary}");
    live.until("three boxes", |viewer| viewer.picture.prim_count() == 3);
    import(&world, &boxes(2), &["Old Farm", "--merge", "--displacement", "0,0,-3"]).unwrap();
    live.until("five boxes", |viewer| viewer.picture.prim_count() == 5);

    let target_id = farm(&world).objects[4].id();
    let target_object = agent_request_sit::TargetObject { target_id, offset: glam::Vec3::ZERO };
    live.viewer.send(&AgentRequestSit { agent_data: live.viewer.agent_data(), target_object });
    live.until("the seat", is_seated);
    import(&world, &boxes(1), &["Old Farm"]).unwrap();
    live.until("one box", |viewer| viewer.picture.prim_count() == 1 && !is_seated(viewer));

    import(&world, &boxes(4), &["Old Farm"]).unwrap();
    assert!(!server.stop("KILL").success());
    assert_eq!(farm(&world).prim_count(), 4);
    let assets = embedded::open(&world.path("databases")).unwrap().assets;
    assert_eq!(assets.get(script).unwrap().unwrap().data, b"default {}");
}

#[test]
fn new_ground_lifts_people_and_is_exported_at_once() {
    let (world, server) = served();
    let mut live = enter(&server, "N1");
    let heights = 60f32.to_le_bytes().repeat(256 * 256);
    fs::write(world.path("../in.r32"), &heights).unwrap();
    with_file(&world, ["import", "terrain", "in.r32"], &["--region", "Old Farm"]);
    assert_eq!(farm(&world).terrain.get(9, 9), 60.0);
    live.until("the lift", |viewer| viewer.position(std::time::Instant::now()).z > 60.0);
    with_file(&world, ["export", "terrain", "out.r32"], &["--region", "Old Farm"]);
    assert!(fs::read(world.path("../out.r32")).unwrap() == heights);
}

#[test]
fn an_archive_of_several_regions_brings_their_land_and_settings_too() {
    let source = World::with_regions(&regions(256));
    import(&source, &boxes(2), &["Old Farm"]).unwrap();
    import(&source, &boxes(3), &["Mill"]).unwrap();
    for id in [1, 9].map(RegionId::from_u128) {
        let store = RegionStore::open(source.path(&format!("snapshots/{id}"))).unwrap();
        let mut content = store.latest().unwrap().unwrap().load().unwrap();
        (content.settings.water_height, content.parcels[0].name) = (12.5, "Orchard".into());
        // The usual ones are slow to make.
        content.settings.terrain_textures = [AssetId::random(); 4];
        store.save(&content).unwrap();
    }
    let content = farm(&source);
    let file = source.path("all.oar");
    source.run(&["export", "oar", file.to_str().unwrap(), "--all"]).unwrap();

    let (world, server) = served();
    let mut live = enter(&server, "N1");
    let (status, reply) = post(&world, "/import/oar", json!({"file": file, "region": "Mill"}));
    assert!(status == 400 && reply["error"].to_string().contains("no region there"), "{reply}");
    let (status, reply) = post(&world, "/import/oar", json!({"file": file, "region": "Old Farm"}));
    assert_eq!((status, &reply[1]["region"], &reply[1]["prims"]), (200, &json!("Mill"), &json!(3)));
    let water = |info: RegionInfo| info.region_info.water_height;
    live.until("the water", |viewer| viewer.last().map(water) == Some(12.5));
    let stored = farm(&world);
    assert_eq!((&*stored.parcels[0].name, stored.objects.len()), ("Orchard", 2));
    assert!(stored.objects.iter().any(|object| object.id() == content.objects[0].id()));
    let summary = with_file(&world, ["export", "oar", "back.oar"], &["--all"]);
    assert!(summary.contains("prims: 5\n"), "{summary}");
    assert_eq!(json_of(&world, &["snapshot", "list"])[0]["region"], "Old Farm");
    assert_eq!(json_of(&world, &["snapshot", "verify"])[0]["error"], Value::Null);
}

#[test]
fn a_bad_archive_or_path_changes_nothing_in_a_running_world() {
    let (world, _server) = served();
    import(&world, &boxes(1), &["Old Farm"]).unwrap();
    let (before, script) = (farm(&world), AssetId::random());
    let whole = oar(256, script, &[AgentId::NIL; 50]);
    let cut = import(&world, &whole[..whole.len() - 1], &["Old Farm"]);
    assert_refused(cut, &["saved.oar", "truncated"]);
    assert_refused(import(&world, &whole, &["Barn"]), &["no region named"]);
    assert_eq!(farm(&world), before);
    assert!(!embedded::open(&world.path("databases")).unwrap().assets.exists(script).unwrap());

    let absent = world.path("absent/\u{1b}[2J.oar");
    let refusal = world.run(&["export", "oar", absent.to_str().unwrap(), "--all"]).unwrap_err();
    assert!(refusal.contains("as its own user") && !refusal.contains('\u{1b}'), "{refusal:?}");
}

#[test]
fn one_who_is_here_is_told_of_an_imported_inventory() {
    let (world, server) = served();
    let mut live = enter(&server, "N1");
    with_file(&world, ["export", "iar", "things.iar"], &["--user", "Test N0"]);
    let summary = with_file(&world, ["import", "iar", "things.iar"], &["--user", "Test N1"]);
    let is_the_folder = |update: &BulkUpdateInventory| {
        update.folder_data.iter().any(|folder| summary.contains(&format!("{:?}", folder.name)))
    };
    live.until("the folder", |viewer| viewer.all().iter().any(is_the_folder));
}

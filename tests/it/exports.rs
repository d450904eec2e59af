//! Archives and terrain files on their way out and in again, through the real commands.

use crate::binary::{Outcome, World};
use crate::commands::{assert_refused, farm, import, oar, regions};
use region_format::{AgentId, AssetId};
use std::fs;

fn with_file(world: &World, command: [&str; 2], file: &str, flags: &[&str]) -> Outcome {
    world.run(&[&command[..], &[world.path(file).to_str().unwrap()], flags].concat())
}

const FARM: &[&str] = &["--region", "Old Farm"];

#[test]
fn s10_high_ground_survives_a_restart_and_is_exported_while_serving() {
    let world = World::with_regions(&regions(256));
    let heights = (0..256 * 256).flat_map(|at| (at as f32 / 65_535.0 * 500.0).to_le_bytes());
    let heights: Vec<_> = heights.collect();
    fs::write(world.path("in.r32"), &heights).unwrap();
    with_file(&world, ["import", "terrain"], "in.r32", FARM).unwrap();
    assert!(world.serve().unwrap().stop("TERM").success());
    let server = world.serve().unwrap();
    with_file(&world, ["export", "terrain"], "out.r32", FARM).unwrap();
    assert!(fs::read(world.path("out.r32")).unwrap() == heights);
    assert!(server.stop("TERM").success());

    fs::write(world.path("out.png"), "earlier").unwrap();
    assert_refused(with_file(&world, ["export", "terrain"], "out.png", FARM), &["128 m", "500 m"]);
    assert_eq!(fs::read(world.path("out.png")).unwrap(), b"earlier");
    fs::write(world.path("cut.r32"), &heights[4..]).unwrap();
    assert_refused(
        with_file(&world, ["import", "terrain"], "cut.r32", FARM),
        &["cut.r32", "trunc"],
    );
    assert_eq!(farm(&world).terrain.get(255, 255), 500.0);
}

#[test]
fn s13_a_missing_asset_is_named_and_the_archive_loads() {
    let (world, lost) = (World::with_regions(&regions(256)), AssetId::random());
    import(&world, &oar(256, AssetId::random(), &[AgentId::NIL]), &["Old Farm"]).unwrap();
    let mut content = farm(&world);
    content.parcels[0].snapshot = lost;
    content.settings.terrain_textures = [lost; 4];
    let folder = world.path(&format!("snapshots/{}", region_format::RegionId::from_u128(1)));
    region_format::RegionStore::open(folder).unwrap().save(&content).unwrap();

    let mut export = world.command(&["export", "oar", "--region", "Old Farm"]);
    let output = export.arg(world.path("out.oar")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("{lost} is missing")));
    assert!(String::from_utf8_lossy(&output.stdout).contains("missing assets: 1\n"));
    with_file(&world, ["import", "oar"], "out.oar", FARM).unwrap();
    assert_eq!(farm(&world).parcels, content.parcels);
}

#[test]
fn every_region_needs_a_place_before_any_is_changed() {
    let world = World::with_regions(&regions(256));
    let archive = oar(256, AssetId::random(), &[AgentId::NIL; 2]);
    import(&world, &archive, &["Old Farm"]).unwrap();
    with_file(&world, ["export", "oar"], "all.oar", &["--all"]).unwrap();
    let exported = farm(&world);
    import(&world, &archive, &["Old Farm", "--merge", "--displacement", "-0,5,-1.5"]).unwrap();
    assert_eq!(farm(&world).objects[3].position().to_array(), [0.0, 14.0, 23.5]);

    let from_mill = with_file(&world, ["import", "oar"], "all.oar", &["--region", "Mill"]);
    assert_refused(from_mill, &["3_1_Mill", "2 cells east"]);
    let summary = with_file(&world, ["import", "oar"], "all.oar", FARM).unwrap();
    assert!(summary.contains("into Old Farm:") && summary.contains("into Mill:"), "{summary}");
    let back = farm(&world);
    assert_eq!((back.prim_count(), back.objects[1].id()), (2, exported.objects[1].id()));
}

//! The region's own settings: general, debug, terrain and telehub.

use super::*;
use crate::harness::{GROUND, Plan, post};
use crate::scenery::hut;
use glam::{Quat, Vec3};
use region_format::{Asset, AssetId, AssetType, RegionSettings, RegionStore};
use std::sync::Arc;

fn general(limit: &str) -> [&str; 9] {
    ["N", "Y", "N", "Y", limit, "2.000000", "42", "N", "Y"]
}

#[test]
fn settings_are_on_disk_by_the_time_that_everyone_is_told() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    assert_eq!(ask(&mut world, one, "setregioninfo", &general("255.000000")), "");
    ask(&mut world, one, "setregiondebug", &["Y", "N", "N"]);
    let told = world[two].last::<RegionInfo>().unwrap();
    let (info, no_flying_or_scripts) = (told.region_info, 1 << 19 | 1 << 13);
    assert_eq!((info.sim_access, info.object_bonus_factor), (42, 2.0));
    assert_eq!(info.region_flags & no_flying_or_scripts, no_flying_or_scripts);
    assert_eq!((info.max_agents, told.region_info2.max_agents32), (255, 1000), "the limit was cut");

    let folder = world.config.folder.region_dir(world.config.regions[0].id);
    let saved = RegionStore::open(folder).unwrap().latest().unwrap().unwrap().load().unwrap();
    assert!(saved.settings.block_fly && saved.settings.disable_scripts);
}

#[test]
fn the_agent_limit_governs_admission_but_not_the_owners() {
    let mut world = World::default();
    let (one, _) = owner_and_guest(&mut world);
    ask(&mut world, one, "setregioninfo", &general("2.000000"));
    assert!(refusal_of_login(&mut world, "Test Three").contains("full"));
    ask(&mut world, one, "setregioninfo", &general("1.000000"));
    world.enter("Test One", 9.0, 9.0);
}

#[test]
fn a_bad_value_or_a_stranger_changes_nothing() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let unknown = format!("1 {}", AssetId::random());
    let requests: [(Guest, &str, &[&str], &str); 9] = [
        (two, "setregioninfo", &general("10"), "owner and managers"),
        (one, "setregioninfo", &general("1001"), "from 1 to 1000"),
        (one, "setregioninfo", &general("10")[..8], "number 9"),
        (one, "setregiondebug", &["Y", "maybe", "N"], "maybe"),
        (one, "setregionterrain", &["NaN", "4", "-4"], "water height"),
        (one, "textureheights", &["0 1 2", "4 1 2"], "no slot 4"),
        (one, "texturedetail", &[&unknown], "no texture"),
        (one, "telehub", &["connect", "999"], "not in this region"),
        (one, "telehub", &["spawnpoint remove", "0"], "no such"),
    ];
    for (guest, method, params, cause) in requests {
        let refusal = ask(&mut world, guest, method, params);
        assert!(refusal.contains(cause), "{method}: {refusal}");
    }
    assert_eq!(*world.region().scene.settings(), RegionSettings::default());
}

#[test]
fn v33_v34_new_terrain_is_sent_to_each_viewer_as_it_can_draw_it() {
    let mut world = World::default();
    let (one, two) = owner_and_guest(&mut world);
    let seed = world[one].login["seed_capability"].to_text();
    assert_eq!(world.http(post(&seed, Llsd::from_iter(["VETPBR"]).to_xml())).status, 200);
    let [texture, material] = [AssetType::TEXTURE, AssetType::MATERIAL].map(|kind| {
        let asset = Asset::new(AssetId::random(), kind, vec![1]);
        world.services().assets.store(&asset).unwrap();
        asset.id
    });
    ask(&mut world, one, "setregionterrain", &["12.5", "4", "-4", "Y", "N", "0", "Y", "N", "0"]);
    ask(&mut world, one, "texturedetail", &[&format!("0 {texture}"), &format!("1 {material}")]);
    ask(&mut world, one, "textureheights", &["2 5.000000 0.000000"]);
    ask(&mut world, one, "texturecommit", &[]);

    for (guest, second) in [(one, material), (two, RegionSettings::DEFAULT_TERRAIN_TEXTURES[1])] {
        let handshake = world[guest].last::<RegionHandshake>().unwrap();
        let info = handshake.region_info;
        assert_eq!((info.terrain_detail0, info.terrain_detail1), (texture, second));
        assert_eq!((info.water_height, info.terrain_start_height10), (12.5, 5.0));
        assert!(info.terrain_height_range10 > 0.0);
        assert_eq!(handshake.region_info4[0].region_protocols, 1 << 63);
        assert_eq!(handshake.region_info4[0].region_flags_extended, u64::from(info.region_flags));
    }
}

#[test]
fn a_telehub_takes_visitors_to_its_nearest_spawn_point_unless_they_may_go_direct() {
    let places = [(100.0, 100.0), (100.0, 110.0), (200.0, 100.0)];
    let mut world = Plan::alpha(256)
        .content(|content| {
            let at = |(n, (x, y))| hut(n, Vec3::new(x, y, GROUND), 0.1);
            content.objects = [1, 11, 21].into_iter().zip(places).map(at).collect();
            let hub = Arc::make_mut(&mut content.objects[0]).root_mut();
            hub.rotation = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        })
        .start();
    let one = world.enter("Test One", 20.0, 20.0);
    for params in [["connect", "1"], ["spawnpoint add", "11"], ["spawnpoint add", "21"]] {
        assert_eq!(ask(&mut world, one, "telehub", &params), "");
    }
    let info = world[one].last::<TelehubInfo>().unwrap();
    assert!(info.spawn_point_block[0].spawn_point_pos.distance(Vec3::X * 10.0) < 0.01);
    let lands = |world: &mut World, name, [x, y]: [f32; 2]| {
        let guest = world.enter(name, 250.0, 20.0);
        let at = world[guest].position(world.now);
        assert!((at.x - x).hypot(at.y - y) < 1.0, "{name} is at {at}");
        guest
    };
    lands(&mut world, "Test Two", [250.0, 20.0]);
    set_flags(&mut world, one, PUBLIC);
    lands(&mut world, "Test Two", [200.0, 100.0]);
    let one = lands(&mut world, "Test One", [250.0, 20.0]);
    ask(&mut world, one, "telehub", &["spawnpoint remove", "1"]);
    lands(&mut world, "Test Two", [100.0, 110.0]);
    ask(&mut world, one, "telehub", &["delete"]);
    assert!(world[one].last::<TelehubInfo>().unwrap().telehub_block.object_id.is_nil());
    lands(&mut world, "Test Two", [250.0, 20.0]);
}

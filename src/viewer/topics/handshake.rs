//! How a region describes itself to a viewer.

use crate::protocol::messages::{RegionHandshake, region_handshake::*};
use crate::scene::Scene;
use crate::viewer::Region;
use region_format::{AgentId, RegionSettings};
use std::sync::atomic::Ordering::Relaxed;

pub const PRODUCT: &str = "Heartland";
pub const ALLOW_DAMAGE: u32 = 1 << 0;
pub const BLOCK_TERRAFORM: u32 = 1 << 6;
/// Eleven bakes instead of six. Bit 0 stays clear, since viewers bake for themselves here.
const BAKES_ON_MESH: u64 = 1 << 63;

pub fn message(region: &Region, agent: AgentId) -> RegionHandshake {
    let (scene, info) = (&region.scene, &region.local.info);
    let settings = scene.settings();
    let draws_pbr = region.session(agent).is_ok_and(|it| it.draws_pbr_terrain.load(Relaxed));
    let [terrain_detail0, terrain_detail1, terrain_detail2, terrain_detail3] =
        std::array::from_fn(|slot| {
            let material = settings.terrain_materials[slot].non_nil().filter(|_| draws_pbr);
            material.unwrap_or(settings.terrain_textures[slot])
        });
    let (start, range) = (settings.terrain_start_heights, settings.terrain_height_ranges);
    // A viewer divides by it.
    let range = range.map(|metres| if metres == 0.0 { 0.01 } else { metres });
    let flags = region_flags(scene);
    RegionHandshake {
        region_info: RegionInfo {
            region_flags: flags,
            sim_access: access_level(settings),
            sim_name: info.name.clone(),
            sim_owner: scene.estate_owner(),
            is_estate_manager: scene.estate().is_run_by(agent),
            water_height: settings.water_height,
            // Prims keep their local ids and their CRCs come from their content, so a viewer's
            // cache holds across restarts.
            cache_id: info.id.0,
            terrain_detail0,
            terrain_detail1,
            terrain_detail2,
            terrain_detail3,
            terrain_start_height00: start[0],
            terrain_start_height01: start[1],
            terrain_start_height10: start[2],
            terrain_start_height11: start[3],
            terrain_height_range00: range[0],
            terrain_height_range01: range[1],
            terrain_height_range10: range[2],
            terrain_height_range11: range[3],
            ..RegionInfo::default()
        },
        region_info2: RegionInfo2 { region_id: info.id },
        region_info3: RegionInfo3 { product_name: PRODUCT.into(), ..RegionInfo3::default() },
        region_info4: vec![RegionInfo4 {
            region_flags_extended: flags.into(),
            region_protocols: BAKES_ON_MESH,
        }],
    }
}

/// Nothing else tells a viewer of new terrain surfaces, or that its person is now a manager.
pub fn repeat(region: &mut Region, agent: AgentId) {
    let greeting = message(region, agent);
    region.viewers.send(agent, &greeting);
}

/// The wire's codes for general, moderate and adult.
pub fn access_level(settings: &RegionSettings) -> u8 {
    match settings.maturity {
        0 => 13,
        1 => 21,
        _ => 42,
    }
}

pub fn maturity(access_level: u8) -> u8 {
    match access_level {
        ..=13 => 0,
        14..=21 => 1,
        _ => 2,
    }
}

pub fn region_flags(scene: &Scene) -> u32 {
    const LANDMARKS: u32 = 1 << 1;
    const SET_HOME: u32 = 1 << 2;
    let settings = scene.settings();
    let chosen = [
        (ALLOW_DAMAGE, settings.allow_damage),
        (1 << 4, settings.fixed_sun),
        (BLOCK_TERRAFORM, settings.block_terraform),
        (1 << 7, !settings.allow_land_resell),
        (1 << 12, settings.disable_collisions),
        (1 << 13, settings.disable_scripts),
        (1 << 14, settings.disable_physics),
        (1 << 19, settings.block_fly),
        (1 << 22, settings.restrict_pushing),
        (1 << 26, settings.allow_land_join_divide),
        (1 << 29, settings.block_show_in_search),
    ];
    let given = LANDMARKS | SET_HOME | scene.estate().flags.bits();
    chosen.into_iter().filter(|(_, is_set)| *is_set).fold(given, |flags, (flag, _)| flags | flag)
}

//! How a region describes itself to a viewer.

use crate::protocol::messages::{RegionHandshake, region_handshake::*};
use crate::viewer::Region;
use region_format::{AgentId, RegionSettings};

/// Eleven bakes instead of six. Bit 0 stays clear, since viewers bake for themselves here.
const BAKES_ON_MESH: u64 = 1 << 63;

pub fn message(region: &Region, agent: AgentId) -> RegionHandshake {
    let (scene, info) = (&region.scene, &region.local.info);
    let settings = scene.settings();
    let [terrain_detail0, terrain_detail1, terrain_detail2, terrain_detail3] =
        settings.terrain_textures;
    let (start, range) = (settings.terrain_start_heights, settings.terrain_height_ranges);
    // A viewer divides by it.
    let range = range.map(|metres| if metres == 0.0 { 0.01 } else { metres });
    let flags = region_flags(settings);
    RegionHandshake {
        region_info: RegionInfo {
            region_flags: flags,
            sim_access: access_level(settings),
            sim_name: info.name.clone(),
            sim_owner: scene.estate_owner(),
            is_estate_manager: scene.manages_estate(agent),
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
        region_info3: RegionInfo3 { product_name: "Heartland".into(), ..RegionInfo3::default() },
        region_info4: vec![RegionInfo4 {
            region_flags_extended: flags.into(),
            region_protocols: BAKES_ON_MESH,
        }],
    }
}

/// The wire's codes for general, moderate and adult.
pub fn access_level(settings: &RegionSettings) -> u8 {
    match settings.maturity {
        0 => 13,
        1 => 21,
        _ => 42,
    }
}

pub fn region_flags(settings: &RegionSettings) -> u32 {
    const LANDMARKS: u32 = 1 << 1;
    const SET_HOME: u32 = 1 << 2;
    const PARCELS_MAY_LIMIT_ACCESS: u32 = 1 << 5;
    const PUBLIC: u32 = 1 << 15;
    const DIRECT_TELEPORT: u32 = 1 << 20;
    let by_bit = [
        (0, settings.allow_damage),
        (4, settings.fixed_sun),
        (6, settings.block_terraform),
        (7, !settings.allow_land_resell),
        (12, settings.disable_collisions),
        (13, settings.disable_scripts),
        (14, settings.disable_physics),
        (19, settings.block_fly),
        (22, settings.restrict_pushing),
        (26, settings.allow_land_join_divide),
        (29, settings.block_show_in_search),
    ];
    let always = LANDMARKS | SET_HOME | PARCELS_MAY_LIMIT_ACCESS | PUBLIC | DIRECT_TELEPORT;
    by_bit.into_iter().fold(always, |flags, (bit, set)| flags | u32::from(set) << bit)
}

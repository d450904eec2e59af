//! What an estate manager sets for a region.

use crate::{AssetId, PrimId, UnknownElement};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionSettings {
    pub allow_damage: bool,
    pub allow_land_resell: bool,
    pub allow_land_join_divide: bool,
    pub block_fly: bool,
    pub block_show_in_search: bool,
    pub block_terraform: bool,
    pub disable_collisions: bool,
    pub disable_physics: bool,
    pub disable_scripts: bool,
    pub restrict_pushing: bool,
    /// 0 general, 1 moderate, 2 adult.
    pub maturity: u8,
    /// Zero until a manager sets one. An archive's is not taken: it is 40 unless someone chose it.
    pub agent_limit: u32,
    pub object_bonus: f32,
    /// From low ground to high.
    pub terrain_textures: [AssetId; 4],
    /// The same slots for viewers that draw PBR terrain; nil for the texture.
    pub terrain_materials: [AssetId; 4],
    /// At the corners in the wire's order: south-west, north-west, south-east, north-east.
    pub terrain_start_heights: [f32; 4],
    /// In the same order.
    pub terrain_height_ranges: [f32; 4],
    pub water_height: f32,
    pub terrain_raise_limit: f32,
    pub terrain_lower_limit: f32,
    pub use_estate_sun: bool,
    pub fixed_sun: bool,
    pub sun_position: f32,
    pub telehub: Option<PrimId>,
    pub spawn_points: Vec<SpawnPoint>,
    /// Sky, water and day cycle, as LLSD text; empty for the default.
    pub environment: String,
    pub unknown: Vec<UnknownElement>,
}

/// A place of arrival, as seen from the telehub. Angles are in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpawnPoint {
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
}

impl RegionSettings {
    /// Dirt, grass, mountain and rock.
    pub const DEFAULT_TERRAIN_TEXTURES: [AssetId; 4] = [
        AssetId::from_u128(0xb8d3965a_ad78_bf43_699b_bff8eca6c975),
        AssetId::from_u128(0xabb783e6_3e93_26c0_248a_247666855da3),
        AssetId::from_u128(0x179cdabd_398a_9b6b_1391_4dc333ba321f),
        AssetId::from_u128(0xbeb169c7_11ea_fff2_efe5_0f24dc881df2),
    ];
}

impl Default for RegionSettings {
    fn default() -> Self {
        Self {
            allow_damage: false,
            allow_land_resell: true,
            allow_land_join_divide: true,
            block_fly: false,
            block_show_in_search: false,
            block_terraform: false,
            disable_collisions: false,
            disable_physics: false,
            disable_scripts: false,
            restrict_pushing: false,
            maturity: 0,
            agent_limit: 0,
            object_bonus: 1.0,
            terrain_textures: Self::DEFAULT_TERRAIN_TEXTURES,
            terrain_materials: [AssetId::NIL; 4],
            terrain_start_heights: [10.0; 4],
            terrain_height_ranges: [60.0; 4],
            water_height: 20.0,
            terrain_raise_limit: 100.0,
            terrain_lower_limit: -100.0,
            use_estate_sun: true,
            fixed_sun: false,
            sun_position: 0.0,
            telehub: None,
            spawn_points: Vec::new(),
            environment: String::new(),
            unknown: Vec::new(),
        }
    }
}

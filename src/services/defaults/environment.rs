//! The default day, with its skies and water, and the blank material.

use super::catalogue::{BLOOM, CLEAR_WATER, CLOUDS, HALO, MOON, RAINBOW, RIPPLES};
use crate::protocol::llsd::{Llsd, llsd_map};
use glam::{Quat, Vec3};
use region_format::AssetId;

/// The sky at one time of day.
#[derive(Clone, Copy)]
pub struct Hour {
    name: &'static str,
    /// The share of the cycle that has passed. Night gets about a quarter of it.
    time: f32,
    /// Degrees along the sun's path, from where it rises.
    sun: f32,
    light: Light,
}

#[derive(Clone, Copy)]
struct Light {
    /// At night, viewers use it for the moon.
    sunlight: [f32; 3],
    ambient: [f32; 3],
    horizon: [f32; 3],
    density: [f32; 3],
    clouds: [f32; 3],
    haze_at_horizon: f32,
    thickness: f32,
    stars: f32,
}

const DAYLIGHT: Light = Light {
    sunlight: [0.8, 0.8, 0.84],
    ambient: [0.82, 0.84, 0.9],
    horizon: [0.42, 0.5, 0.7],
    density: [0.24, 0.45, 0.78],
    clouds: [0.43, 0.43, 0.43],
    haze_at_horizon: 0.18,
    thickness: 0.00017,
    stars: 0.0,
};

const DAWN: Light = Light {
    sunlight: [2.2, 2.1, 2.1],
    ambient: [0.8, 0.6, 0.66],
    horizon: [0.24, 0.4, 0.5],
    density: [0.17, 0.43, 0.85],
    clouds: [0.28, 0.24, 0.24],
    haze_at_horizon: 0.16,
    thickness: 0.0005,
    stars: 0.0,
};

const DUSK: Light = Light {
    sunlight: [2.6, 2.4, 2.3],
    ambient: [0.92, 0.7, 0.68],
    horizon: [0.16, 0.24, 0.3],
    ..DAWN
};

/// Bright enough to find one's way by.
const NIGHT: Light = Light {
    sunlight: [0.34, 0.38, 0.62],
    ambient: [0.22, 0.26, 0.38],
    horizon: [0.2, 0.22, 0.28],
    density: [0.42, 0.45, 0.5],
    clouds: [0.2, 0.21, 0.24],
    haze_at_horizon: 0.02,
    thickness: 0.0003,
    stars: 400.0,
};

const SUNRISE: Hour = Hour { name: "Sunrise", time: 0.14, sun: 5.0, light: DAWN };
const MIDDAY: Hour = Hour { name: "Midday", time: 0.5, sun: 90.0, light: DAYLIGHT };
const SUNSET: Hour = Hour { name: "Sunset", time: 0.86, sun: 175.0, light: DUSK };
const MIDNIGHT: Hour = Hour { name: "Midnight", time: 0.0, sun: 270.0, light: NIGHT };

/// In the order of [`SKIES`](super::SKIES).
pub const PRESETS: [Hour; 4] = [SUNRISE, MIDDAY, SUNSET, MIDNIGHT];

const CYCLE: [Hour; 8] = [
    MIDNIGHT,
    Hour { name: "Before Dawn", time: 0.1, sun: 345.0, light: NIGHT },
    SUNRISE,
    Hour { name: "Morning", time: 0.24, sun: 30.0, light: DAYLIGHT },
    MIDDAY,
    Hour { name: "Afternoon", time: 0.76, sun: 150.0, light: DAYLIGHT },
    SUNSET,
    Hour { name: "Nightfall", time: 0.9, sun: 195.0, light: NIGHT },
];

/// How far south of overhead the sun passes.
const LATITUDE_DEGREES: f32 = 25.0;

fn reals<const N: usize>(values: [f32; N]) -> Llsd {
    Llsd::from_iter(values)
}

/// Viewers find a heavenly body by turning the X axis.
fn heading(degrees: f32) -> Quat {
    Quat::from_rotation_x(LATITUDE_DEGREES.to_radians())
        * Quat::from_axis_angle(Vec3::NEG_Y, degrees.to_radians())
}

/// One layer of air that thins with height. Viewers demand these, and do not draw by them.
fn air(scale_height: f32) -> Llsd {
    Llsd::from([llsd_map! {
        "width" => 0.0, "exp_term" => 1.0, "exp_scale" => -1.0 / scale_height,
        "linear_term" => 0.0, "constant_term" => 0.0,
    }])
}

impl Hour {
    pub fn sky(self) -> Llsd {
        let (light, texture) = (self.light, AssetId::from_u128);
        let haze = llsd_map! {
            "ambient" => reals(light.ambient),
            "blue_horizon" => reals(light.horizon), "blue_density" => reals(light.density),
            "haze_horizon" => light.haze_at_horizon, "haze_density" => 0.65,
            "density_multiplier" => light.thickness, "distance_multiplier" => 0.9,
        };
        llsd_map! {
            "type" => "sky", "name" => self.name, "legacy_haze" => haze,
            "gamma" => 1.0, "max_y" => 1500.0, "glow" => reals([5.5, 0.001, -0.45]),
            // With no texture the sun is the glow in the haze, which takes the hour's colour.
            "sun_id" => AssetId::NIL, "sun_rotation" => heading(self.sun), "sun_scale" => 1.0,
            "sunlight_color" => reals(light.sunlight), "sun_arc_radians" => 0.0005,
            "moon_id" => texture(MOON), "moon_rotation" => heading(self.sun + 180.0),
            "moon_scale" => 1.0, "moon_brightness" => 0.6,
            "bloom_id" => texture(BLOOM), "star_brightness" => light.stars,
            "cloud_id" => texture(CLOUDS), "cloud_color" => reals(light.clouds),
            "cloud_pos_density1" => reals([0.6, 0.4, 0.9]),
            "cloud_pos_density2" => reals([0.3, 0.7, 0.12]),
            "cloud_scale" => 0.45, "cloud_shadow" => 0.28, "cloud_variance" => 0.0,
            "cloud_scroll_rate" => reals([0.18, 0.03]),
            "rainbow_id" => texture(RAINBOW), "moisture_level" => 0.0, "droplet_radius" => 700.0,
            "halo_id" => texture(HALO), "ice_level" => 0.0,
            "planet_radius" => 6371.0, "sky_bottom_radius" => 6371.0, "sky_top_radius" => 6431.0,
            "rayleigh_config" => air(8500.0), "mie_config" => air(1300.0),
            "absorption_config" => air(20_000.0),
        }
    }
}

pub fn water() -> Llsd {
    llsd_map! {
        "type" => "water", "name" => "Water",
        "water_fog_color" => reals([0.02, 0.17, 0.24]), "water_fog_density" => 2.5,
        "underwater_fog_mod" => 0.3, "fresnel_offset" => 0.52, "fresnel_scale" => 0.42,
        "normal_map" => AssetId::from_u128(RIPPLES), "normal_scale" => reals([2.0; 3]),
        "transparent_texture" => AssetId::from_u128(CLEAR_WATER),
        "scale_above" => 0.03, "scale_below" => 0.18, "blur_multiplier" => 0.05,
        "wave1_direction" => reals([0.9, -0.35]), "wave2_direction" => reals([0.7, -0.95]),
    }
}

/// The day of a region that has not been given one.
pub fn day_cycle() -> Llsd {
    let key = |time: f32, name: &str| llsd_map! { "key_keyframe" => time, "key_name" => name };
    let skies = CYCLE.iter().map(|hour| (hour.name.to_owned(), hour.sky()));
    let frames = Llsd::Map(skies.chain([("Water".to_owned(), water())]).collect());
    // Water, the sky at the ground, and three higher skies that repeat it while they are empty.
    let mut tracks = vec![Llsd::Array(Vec::new()); 5];
    tracks[0] = Llsd::from([key(0.0, "Water")]);
    tracks[1] = CYCLE.iter().map(|hour| key(hour.time, hour.name)).collect();
    llsd_map! { "type" => "daycycle", "name" => "Day", "frames" => frames, "tracks" => tracks }
}

pub fn blank_material() -> Llsd {
    let gltf = r#"{"asset":{"version":"2.0"},"materials":[{"pbrMetallicRoughness":{"metallicFactor":0}}]}"#;
    llsd_map! { "version" => "1.1", "type" => "GLTF 2.0", "data" => gltf }
}

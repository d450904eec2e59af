//! The generated assets, read as a viewer reads them.

use super::*;
use crate::protocol::llsd::Llsd;
use glam::{Quat, Vec3};
use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
use rayon::prelude::*;

fn data(id: AssetId) -> Arc<[u8]> {
    asset(id).unwrap().unwrap().data
}

fn named(id: &str) -> AssetId {
    AssetId(id.parse().unwrap())
}

struct Decoded {
    side: usize,
    channels: usize,
    samples: Vec<u8>,
}

impl Decoded {
    fn new(stream: &[u8], side: Option<u32>) -> Self {
        let target_resolution = side.map(|side| (side, side));
        let settings =
            DecodeSettings { target_resolution, strict: side.is_none(), ..Default::default() };
        let image = Image::new(stream, &settings).unwrap();
        assert_eq!((image.width(), image.original_bit_depth()), (image.height(), 8));
        let mut context = DecoderContext::default();
        let decoded = image.decode(&mut context).unwrap();
        let (side, channels) = (image.width() as usize, decoded.components().len());
        Self { side, channels, samples: decoded.data_u8().unwrap() }
    }

    fn of(id: AssetId) -> Self {
        Self::new(&data(id), None)
    }

    fn channel(&self, index: usize) -> impl Iterator<Item = u8> {
        self.samples.iter().copied().skip(index).step_by(self.channels)
    }

    fn mean(&self, channel: usize) -> f32 {
        self.channel(channel).map(f32::from).sum::<f32>() / (self.side * self.side) as f32
    }
}

#[test]
fn every_id_has_one_meaning_and_the_library_names_only_what_exists() {
    let ids: Vec<_> = CATALOGUE.iter().flat_map(|entry| &entry.ids).collect();
    assert_eq!(ids.len(), ids.iter().collect::<std::collections::HashSet<_>>().len());
    assert!(library().all(|item| entry(item.asset).unwrap().kind == item.asset_type));
}

#[test]
fn v66_every_texture_decodes_whole_and_from_its_start() {
    let textures = CATALOGUE.par_iter().filter(|entry| entry.kind == AssetType::TEXTURE);
    textures.map(|entry| entry.ids[0]).for_each(|id| {
        let stream = data(id);
        assert_eq!(stream[..4], [0xff, 0x4f, 0xff, 0x51], "{id}");
        let style = stream.windows(2).position(|marker| marker == [0xff, 0x52]).unwrap();
        assert_eq!((stream[style + 5], stream[style + 9]), (1, 5), "by resolution, five halvings");
        let whole = Decoded::new(&stream, None);
        assert!(whole.side.is_power_of_two() && whole.side >= 32, "{id}");

        // Viewers begin with 600 bytes.
        let start = Decoded::new(&stream[..stream.len().min(600)], Some(whole.side as u32 >> 5));
        assert_eq!(start.side, whole.side >> 5, "{id}");
        if whole.side == 512 {
            assert!((start.mean(1) - whole.mean(1)).abs() < 8.0, "{id}");
        }
    });
}

#[test]
fn v75_the_ground_has_detail_and_no_seams() {
    let usual = region_format::RegionSettings::DEFAULT_TERRAIN_TEXTURES;
    for (layer, usual) in TERRAIN.into_iter().zip(usual) {
        assert_eq!(data(layer.asset), data(usual));
        let picture = Decoded::of(usual);
        let (side, green) = (picture.side, picture.channel(1).collect::<Vec<_>>());
        for (along, across) in [(1, side), (side, 1)] {
            let at = |line: usize, place: usize| green[line * across + place * along];
            let step =
                |a, b| (0..side).map(|n| u32::from(at(a, n).abs_diff(at(b, n)))).sum::<u32>();
            let within = (1..side).map(|line| step(line - 1, line)).max().unwrap();
            assert!(within > side as u32, "{} is flat", layer.name);
            assert!(step(side - 1, 0) < within * 5 / 4, "{} has a seam", layer.name);
        }
    }
}

#[test]
fn v76_v77_the_fixed_ids_hold_what_viewers_take_them_for() {
    let of = |id| Decoded::of(named(id));
    assert!(of("5748decc-f629-461c-9a36-a35a221fe21f").samples.iter().all(|sample| *sample == 255));
    let invisible = of("3a367d1c-bef1-6d43-7595-e88c1e3aadb3");
    assert!(invisible.channels == 4 && invisible.channel(3).all(|alpha| alpha == 0));
    let plywood = of("89556747-24cb-43ed-920b-47caed15465f");
    assert!(plywood.channels == 3 && plywood.mean(0) > plywood.mean(2) + 50.0);
    let ripples = of("822ded49-9a6c-f61c-cb89-6df54f42cdf4");
    assert!((ripples.mean(0) - 127.5).abs() < 2.0 && ripples.mean(2) > 245.0);
    assert_eq!(of("c228d1cf-4b5d-4ba8-84f4-899a0796aa97").channels, 3);
    for cut_out in [
        "7ca39b4c-bd19-4699-aff7-f93fd03d3e7b",
        "6522e74d-1660-4e7f-b601-6f48c1659a77",
        "d07f6eed-b96a-47cd-b51d-400ad4a1c428",
        "32bfbcea-24b1-fb9d-1ef9-48a28a63730f",
    ] {
        let picture = of(cut_out);
        let alpha: Vec<_> = picture.channel(3).collect();
        assert_eq!((alpha[0], alpha[(picture.side + 1) * picture.side / 2]), (0, 255), "{cut_out}");
    }
}

#[test]
fn v54_v74_wearables_state_their_type_and_name_textures_that_exist() {
    for (number, item) in OUTFIT.into_iter().enumerate() {
        let text = String::from_utf8(data(item.asset).to_vec()).unwrap();
        assert!(text.starts_with("LLWearable version 22\n") && text.ends_with('\n'));
        let mut lines = text.lines().skip_while(|line| !line.starts_with("type "));
        assert_eq!(lines.next().unwrap(), format!("type {number}"));
        let mut section = |heading: &str| -> Vec<_> {
            let count = lines.next().unwrap().strip_prefix(heading).unwrap().parse().unwrap();
            (0..count).map(|_| lines.next().unwrap().split_once(' ').unwrap()).collect()
        };
        assert!(section("parameters ").iter().all(|(_, weight)| weight.parse::<f32>().is_ok()));
        let textures = section("textures ");
        assert!(textures.iter().all(|(_, id)| exists(named(id))));
        assert_eq!(textures.iter().any(|(slot, _)| *slot == "4"), number == 2);
        assert_eq!(lines.next(), None);
    }
    assert_eq!(data(named("d342e6c0-b9d2-11dc-95ff-0800200c9a66")), data(OUTFIT[2].asset));
}

fn document(id: &str) -> Llsd {
    Llsd::from_notation(data(named(id)).strip_prefix(b"<? llsd/notation ?>\n").unwrap()).unwrap()
}

/// Viewers drop a frame that lacks one of these or has it as another type, and clamp it to its range.
fn assert_valid(frame: &Llsd) {
    let (reals, arrays, textures): (&[_], &[_], &[_]) = match frame["type"].as_str() {
        "sky" => (
            &[
                ("cloud_scale", 0.001..=3.0),
                ("cloud_shadow", 0.0..=1.0),
                ("gamma", 0.0..=20.0),
                ("max_y", 0.0..=1e4),
                ("star_brightness", 0.0..=500.0),
                ("planet_radius", 1e3..=32768.0),
                ("sky_bottom_radius", 1e3..=32768.0),
                ("sky_top_radius", 1e3..=32768.0),
                ("sun_arc_radians", 0.0..=0.1),
            ],
            &[
                "cloud_color cloud_pos_density1 cloud_pos_density2 cloud_scroll_rate glow",
                "moon_rotation sun_rotation sunlight_color",
                "rayleigh_config mie_config absorption_config",
            ],
            &["bloom_id", "cloud_id", "moon_id", "rainbow_id", "halo_id"],
        ),
        "water" => (
            &[
                ("blur_multiplier", -0.5..=0.5),
                ("water_fog_density", 0.001..=100.0),
                ("underwater_fog_mod", 0.0..=20.0),
                ("fresnel_offset", 0.0..=1.0),
                ("fresnel_scale", 0.0..=1.0),
                ("scale_above", 0.0..=3.0),
                ("scale_below", 0.0..=3.0),
            ],
            &["water_fog_color normal_scale wave1_direction wave2_direction"],
            &["normal_map", "transparent_texture"],
        ),
        other => panic!("a frame of type {other:?}"),
    };
    for (key, range) in reals {
        assert!(matches!(&frame[*key], Llsd::Real(value) if range.contains(value)), "{key}");
    }
    for key in arrays.iter().flat_map(|keys| keys.split(' ')) {
        assert!(!frame[key].as_array().is_empty(), "{key}");
    }
    for key in textures {
        assert!(matches!(frame[*key], Llsd::Uuid(id) if exists(id.into())), "{key}");
    }
}

#[test]
fn v78_the_day_and_the_presets_are_valid_and_put_the_sun_where_they_say() {
    let day = document("5646d39e-d3d7-6aff-ed71-30fc87d64a91");
    assert_eq!(day["type"].as_str(), "daycycle");
    for (track, kind) in day["tracks"].as_array().iter().zip(["water", "sky"]) {
        assert!(!track.as_array().is_empty());
        for key in track.as_array() {
            assert!(matches!(key["key_keyframe"], Llsd::Real(0.0..1.0)));
            let frame = &day["frames"][key["key_name"].as_str()];
            assert_eq!(frame["type"].as_str(), kind);
            assert_valid(frame);
        }
    }
    assert_valid(&document("59d1a851-47e7-0e5f-1ed7-6b715154f41a"));
    for (preset, towards) in [
        ("01e41537-ff51-2f1f-8ef7-17e4df760bfb", Vec3::X),
        ("c46226b4-0e43-5a56-9708-d27ca1df3292", Vec3::Z),
        ("651510b8-5f4d-8991-1592-e7eeab2a5a06", Vec3::Z),
        ("084e26cd-a900-28e8-08d0-64a9de5c15e2", Vec3::NEG_X),
        ("8a01b97a-cb20-c1ea-ac63-f7ea84ad0090", Vec3::NEG_Z),
    ] {
        let sky = document(preset);
        assert_valid(&sky);
        let turn = std::array::from_fn(|part| sky["sun_rotation"].as_array()[part].as_f64() as f32);
        assert!((Quat::from_array(turn) * Vec3::X).dot(towards) > 0.85, "{preset}");
    }
    let material = document("968cbad0-4dad-d64e-71b5-72bf13ad051a");
    let gltf: serde_json::Value = serde_json::from_str(material["data"].as_str()).unwrap();
    assert!(material["type"].as_str() == "GLTF 2.0" && gltf["materials"][0].is_object());
}

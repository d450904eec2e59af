//! Patches are accurate, small and laid out as viewers read them.

use super::*;
use crate::protocol::Message;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

fn layer_of(terrain: &Terrain, x: u32, y: u32) -> LayerData {
    let mut layer = LayerWriter::new(terrain.size(), 0);
    assert!(layer.push(&Patch::encode(terrain, x, y)));
    layer.finish()
}

/// The worst error in a patch that lies away from the corner of its tile.
fn worst_error(height: impl FnMut(u32, u32) -> f32) -> f32 {
    let terrain = Terrain::from_fn(RegionSize::STANDARD, height);
    let layer = layer_of(&terrain, 5, 10);
    assert!(layer.layer_data.data.len() <= 651 + 5);
    let [patch] = &decode(&layer).unwrap()[..] else { panic!("not one patch") };
    assert_eq!((patch.x, patch.y), (5, 10));
    let cells = (0..).zip(patch.heights.as_flattened());
    cells
        .map(|(cell, height)| (height - terrain.get(80 + cell % 16, 160 + cell / 16)).abs())
        .fold(0.0, f32::max)
}

#[test]
fn v38_a_flat_patch_is_a_bare_header() {
    let small = layer_of(&Terrain::flat(RegionSize::STANDARD, 21.0), 9, 3);
    // Base 20.5 and range 1; then 9 << 5 | 3 as 00100011 01, the closing 10, and 97.
    let expected = [8, 1, 16, b'L', 0x80, 0, 0, 0xA4, 0x41, 1, 0, 0x23, 0b0110_0110, 0b0001_0000];
    assert_eq!((small.layer_id.r#type, &small.layer_data.data[..]), (b'L', &expected[..]));

    let large = layer_of(&Terrain::flat(RegionSize::MAX, 21.0), 255, 999);
    assert_eq!(large.layer_id.r#type, b'M');
    assert_eq!(large.layer_data.data[11..], [255, 0, 255, 0, 0b1001_1000, 0b0100_0000]);
}

#[test]
fn heights_survive_from_the_sea_bed_to_the_peaks() {
    let mut rng = StdRng::seed_from_u64(3);
    let hills = |x, y| 250.0 + 200.0 * (x as f32 / 60.0).sin() * (y as f32 / 45.0).cos();
    let cliff = |x, y| if x + y / 3 > 143 { 500.0 } else { 0.0 };
    for (name, error, limit) in [
        ("flat", worst_error(|_, _| 499.25), 0.0),
        ("gentle", worst_error(|x, y| 12.0 + x as f32 / 128.0 + y as f32 / 64.0), 0.02),
        ("hills", worst_error(hills), 0.1),
        ("rubble", worst_error(|_, _| rng.random_range(0.0..500.0)), 0.2),
        ("cliff", worst_error(cliff), 0.4),
    ] {
        assert!(error <= limit, "{name}: {error}");
    }
}

#[test]
fn absurd_heights_still_make_a_readable_patch() {
    let absurd = [f32::NAN, f32::INFINITY, f32::MIN, f32::MIN_POSITIVE, 0.0];
    for period in [1, 8] {
        for pair in absurd.windows(2) {
            let ground = |x: u32, _| pair[(x / period % 2) as usize];
            let layer = layer_of(&Terrain::from_fn(RegionSize::STANDARD, ground), 0, 0);
            let heights = decode(&layer).unwrap()[0].heights;
            assert!(heights.as_flattened().iter().all(|height| height.abs() < MAX_HEIGHT * 1.01));
        }
    }
}

#[test]
fn v30_patches_pack_under_the_limit_and_read_as_they_do_alone() {
    let size = RegionSize::try_from(512).unwrap();
    let terrain = Terrain::from_fn(size, |x, y| (x * x + y) as f32 / 700.0);
    for max_body in (400..1200).step_by(97) {
        let mut writer = LayerWriter::new(size, max_body);
        let fits = |&n: &u32| writer.push(&Patch::encode(&terrain, n % 32, 31 - n / 32));
        let alone: Vec<_> = (0..1024)
            .take_while(fits)
            .flat_map(|n| decode(&layer_of(&terrain, n % 32, 31 - n / 32)).unwrap())
            .collect();
        let (layer, mut body) = (writer.finish(), Vec::new());
        layer.encode(&mut body);
        assert!((max_body - 100..=max_body).contains(&body.len()), "{}", body.len());
        assert_eq!(decode(&layer).unwrap(), alone);
    }
}

#[test]
fn a_damaged_layer_is_refused_or_yields_finite_heights() {
    let mut rng = StdRng::seed_from_u64(4);
    let whole = layer_of(&Terrain::from_fn(RegionSize::STANDARD, |x, y| (x * y) as f32), 1, 1);
    for length in 0..whole.layer_data.data.len() {
        let mut layer = whole.clone();
        layer.layer_data.data[length] = rng.random();
        for patch in decode(&layer).unwrap_or_default() {
            assert!(patch.heights.as_flattened().iter().all(|height| height.is_finite()));
        }
        layer.layer_data.data.truncate(length);
        assert_eq!(decode(&layer), Err(DecodeError::Truncated));
    }
}

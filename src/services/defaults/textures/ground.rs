//! Terrain. A tile covers about twelve metres and is seen by the hundred, so no large feature of
//! it may stand out.

use super::noise::{Dice, cell, rough, smooth, tile, warp};
use super::{Picture, blend, ramp, rgb};
use glam::Vec2;
use std::f32::consts::PI;

const SIDE: usize = 512;

fn grit(point: Vec2, strength: f32) -> f32 {
    1.0 + strength * (tile(point, [SIDE as i32; 2], 1) - 0.5)
}

/// Sandy, since the lowest ground is mostly shore.
pub fn dirt() -> Picture {
    Picture::relief(SIDE, |point| {
        let soil = blend(0x8f7655, 0xab946e, 0.8 * rough(point, [7, 7], 4, 2)) * grit(point, 0.16);
        let pebble = cell(point, [56, 56], 3);
        let radius = (pebble.shade - 0.7).max(1e-3);
        let dome = ramp(radius, radius * 0.4, pebble.to_site);
        let stone = blend(0x7d7468, 0xbdb3a0, smooth(point, [40, 40], 4) * 2.0);
        let height = 0.0011 * rough(point, [36, 36], 3, 5) + 0.0016 * dome;
        (soil.lerp(stone, dome * 0.8), height)
    })
}

pub fn grass() -> Picture {
    let sward = |point| blend(0x4c6e2a, 0x6f8a3a, 0.6 * rough(point, [9, 9], 3, 6));
    let mut picture = Picture::opaque(SIDE, |point| sward(point) * 0.72 * grit(point, 0.3));
    let mut dice = Dice(0);
    for _ in 0..42_000 {
        let root = dice.point();
        let tip = root + dice.direction(Vec2::X, PI) * dice.between(0.005, 0.014);
        let dryness = dice.between(0.0, 1.0).powi(8) * 0.7;
        let colour = sward(root).lerp(rgb(0xa9a862), dryness) * dice.between(0.8, 1.22);
        picture.stroke([root, tip], [0.0013, 0.0002], colour);
    }
    picture
}

/// Stony upland with patches of moss.
pub fn mountain() -> Picture {
    Picture::relief(SIDE, |point| {
        let stones = cell(warp(point, 24, 0.008, 7), [30, 30], 8);
        let bulge = ramp(0.0, 0.45, stones.to_border) * ramp(0.35, 0.75, stones.shade);
        let lumps = rough(point, [14, 14], 5, 9);
        let earth = blend(0x6f6350, 0x8a7e68, lumps);
        let moss = ramp(-0.15, 0.6, rough(point, [9, 9], 5, 10)) * (1.0 - bulge);
        let colour = earth.lerp(rgb(0x938e84), bulge * 0.7).lerp(rgb(0x5f6c3a), moss * 0.75);
        (colour * grit(point, 0.2), 0.0035 * lumps + 0.0025 * bulge)
    })
}

pub fn rock() -> Picture {
    Picture::relief(SIDE, |point| {
        let bent = warp(point, 9, 0.022, 11);
        let slab = cell(bent, [7, 11], 12);
        let open = ramp(-0.25, 0.45, smooth(point, [10, 10], 13));
        let crack = ramp(0.06, 0.0, slab.to_border) * open;
        let crags = -rough(bent, [8, 14], 2, 14).abs() + 0.6 * rough(point, [20, 28], 4, 15);
        let tone = 0.7 * rough(point, [8, 8], 5, 16) + 0.5 * (slab.shade - 0.5);
        let colour = blend(0x77746f, 0x9d9a93, tone) * (1.0 - 0.35 * crack) * grit(point, 0.12);
        (colour, 0.005 * crags - 0.0015 * crack)
    })
}

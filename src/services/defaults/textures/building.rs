//! Surfaces to build with.

use super::noise::{rough, smooth, tile};
use super::{Picture, blend, ramp, rgb};
use glam::Vec2;

const SIDE: usize = 256;

/// From about -1 in the dark lines of growth, which run across, to 1 between them.
pub fn wood_grain(point: Vec2, seed: u32) -> f32 {
    let rings = point.y * 14.0 + 1.7 * rough(point, [1, 3], 3, seed);
    let late_wood = ramp(0.35, 0.9, rings.rem_euclid(1.0)) * ramp(1.0, 0.9, rings.rem_euclid(1.0));
    0.35 - 0.8 * late_wood + 0.45 * rough(point, [5, 64], 2, seed + 1)
}

/// How far a point is from the nearest joint, in rows, among blocks laid with every second row
/// shifted by half; and a number from 0 to 1 for its block.
pub fn bond(point: Vec2, blocks: [i32; 2]) -> (f32, f32) {
    let count = Vec2::new(blocks[0] as f32, blocks[1] as f32);
    let shifted = point + Vec2::X * (point.y * count.y).floor() * 0.5 / count.x;
    let within = (shifted * count).fract_gl();
    let to_joint = within.min(1.0 - within) * count.y / count;
    (to_joint.min_element(), tile(shifted, blocks, 20))
}

pub fn plywood() -> Picture {
    Picture::opaque(SIDE, |point| blend(0xb98d55, 0xe0c08c, wood_grain(point, 21)))
}

pub fn planks() -> Picture {
    Picture::relief(SIDE, |point| {
        let (to_joint, board) = bond(point, [1, 6]);
        let face = ramp(0.0, 0.05, to_joint);
        let wood = blend(0x76502e, 0xa57848, wood_grain(point + board * 7.0, 23));
        (wood * (0.85 + 0.3 * board) * (0.4 + 0.6 * face), 0.001 * face)
    })
}

pub fn bricks() -> Picture {
    Picture::relief(SIDE, |point| {
        let (to_joint, brick) = bond(point, [4, 12]);
        let face = ramp(0.05, 0.13, to_joint + 0.025 * smooth(point, [48, 48], 25));
        let pores = rough(point, [24, 24], 3, 26);
        let clay = blend(0x84402e, 0xb0644a, 1.6 * brick - 0.8 + 0.5 * pores);
        (rgb(0xb0a898).lerp(clay, face), 0.002 * face + 0.0008 * pores)
    })
}

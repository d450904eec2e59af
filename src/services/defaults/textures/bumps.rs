//! The height maps of the viewer's list of bumpiness.

use super::building::{bond, wood_grain};
use super::noise::{cell, rough};
use super::{Picture, ramp};
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

/// From 0 to 1.
pub type Height = fn(Vec2) -> f32;

/// Woodgrain, bark, bricks, checker, concrete, crusty tile, cut stone, discs, gravel, petri dish,
/// siding, stone tile, stucco, suction and weave.
pub const ALL: [(u128, Height); 15] = [
    (0x058c75c0_a0d5_f2f8_43f3_e9699a89c2fc, |at| 0.5 + 0.4 * wood_grain(at, 30)),
    (0x6c9fa78a_1c69_2168_325b_3e03ffa348ce, |at| cell(at, [12, 3], 31).to_border),
    (0xb8eed5f0_64b7_6e12_b67f_43fa8e773440, |at| blocks(at, [4, 8])),
    (0x9deab416_9c63_78d6_d558_9a156f12044c, |at| (at * 4.0).floor().element_sum() % 2.0),
    (0xdb9d39ec_a896_c287_1ced_64566217021e, |at| 0.5 + 0.2 * rough(at, [16, 16], 3, 32)),
    (0xf2d7b6f6_4200_1e9a_fd5b_96459e950f94, |at| {
        tiles(at) * (0.7 + 0.3 * rough(at, [12, 12], 3, 33))
    }),
    (0xd9258671_868f_7511_c321_7baef9e948a4, |at| blocks(at, [2, 4])),
    (0xd21e44ca_ff1c_a96e_b2ef_c0753426b7d9, |at| ramp(0.42, 0.34, in_grid(at).length())),
    (0x4726f13e_bd07_f2fb_feb0_bfa2ac58ab61, |at| 1.0 - cell(at, [16, 16], 34).to_site),
    (0xe569711a_27c2_aad4_9246_0c910239a179, |at| ramp(0.4, 0.2, cell(at, [7, 7], 35).to_site)),
    (0x073c9723_540c_5449_cdd4_0e87fdc159e3, |at| (at.y * 8.0).fract()),
    (0xae874d1a_93ef_54fb_5fd3_eb0cb156afc0, |at| ramp(0.0, 0.15, cell(at, [5, 5], 36).to_border)),
    (0x92e66e00_f56f_598a_7997_048aa64cde18, |at| ramp(-0.4, 0.4, rough(at, [8, 8], 3, 37))),
    (0x83b77fc6_10b4_63ec_4de7_f40629f238c5, |at| {
        ramp(0.14, 0.0, (in_grid(at).length() - 0.3).abs())
    }),
    (0x735198cf_6ea0_2550_e222_21d3c6a341ae, |at| weave(at, 8.0)),
];

pub fn paint(height: Height) -> Picture {
    Picture::opaque(128, |point| Vec3::splat(height(point)))
}

fn blocks(point: Vec2, count: [i32; 2]) -> f32 {
    ramp(0.02, 0.14, bond(point, count).0)
}

/// From the middle of a square of a four by four grid, in squares.
fn in_grid(point: Vec2) -> Vec2 {
    (point * 4.0).fract() - 0.5
}

fn tiles(point: Vec2) -> f32 {
    ramp(0.49, 0.42, in_grid(point).abs().max_element())
}

pub fn weave(point: Vec2, threads: f32) -> f32 {
    let place = point * threads;
    let across = if place.floor().element_sum() % 2.0 == 0.0 { place.x } else { place.y };
    (across.fract() * PI).sin()
}

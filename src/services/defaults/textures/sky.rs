//! The textures of the sky and the water.

use super::noise::{cell, rough, warp};
use super::{Picture, blend, ramp, rgb};
use glam::{Vec2, Vec3};

/// 0 in the middle, and 1 at the middle of each edge.
fn outward(point: Vec2) -> f32 {
    (point - 0.5).length() * 2.0
}

pub fn sun() -> Picture {
    Picture::paint(128, |point| {
        let (disc, corona) = (ramp(0.5, 0.42, outward(point)), ramp(1.0, 0.2, outward(point)));
        rgb(0xffe9b8).lerp(rgb(0xfffdf4), disc).extend(disc.max(corona * corona))
    })
}

pub fn moon() -> Picture {
    Picture::paint(256, |point| {
        let out = outward(point) / 0.96;
        // Features crowd towards the edge, as on a ball.
        let globe = (point - 0.5) * out.min(1.0).asin() / out * 0.7;
        let seas = ramp(0.0, 0.5, rough(globe, [3, 3], 5, 50));
        let craters = [(8, 51), (19, 52)].map(|(count, seed)| {
            let crater = cell(globe, [count; 2], seed);
            let across = crater.to_site / (0.06 + 0.3 * crater.shade.powi(3));
            0.07 * ramp(0.3, 0.0, (across - 1.0).abs()) - 0.06 * ramp(0.9, 0.5, across)
        });
        let land = blend(0xcfcdc6, 0xeceae2, rough(globe, [12, 12], 3, 53));
        let colour = land.lerp(rgb(0x8f939c), seas * 0.8) + craters[0] + craters[1];
        (colour * (1.0 - 0.2 * out.min(1.0).powi(6))).extend(ramp(1.0, 0.98, out))
    })
}

/// Viewers draw cloud where this is brighter than the sky's cover allows.
pub fn clouds() -> Picture {
    Picture::opaque(512, |point| Vec3::splat(0.46 + 0.36 * rough(point, [4, 4], 6, 54)))
}

pub fn glow() -> Picture {
    Picture::paint(64, |point| Vec3::ONE.extend(ramp(1.0, 0.0, outward(point)).powi(2)))
}

/// Viewers read a column of this: upwards is from outside the bow towards its centre.
pub fn rainbow() -> Picture {
    Picture::opaque(128, |point| {
        let band = |middle: f32| ramp(0.045, 0.0, (1.0 - point.y - middle).abs());
        Vec3::new(band(0.16) + 0.4 * band(0.235), band(0.185), band(0.215)) * 0.7
    })
}

/// Upwards is the sine of the angle from the sun, and ice bends light by 22 degrees or more.
pub fn halo() -> Picture {
    Picture::opaque(128, |point| {
        let beyond = 1.0 - point.y - 22f32.to_radians().sin();
        let ring = |shift: f32| ramp(-0.015, 0.0, beyond - shift) * ramp(0.1, 0.0, beyond - shift);
        Vec3::new(ring(0.0), ring(0.004), ring(0.008)) * 0.4
    })
}

/// A normal map.
pub fn ripples() -> Picture {
    const STEP: f32 = 1.0 / 256.0;
    let height = |point| 0.0055 * rough(warp(point, 3, 0.02, 55), [12, 6], 3, 56);
    Picture::opaque(256, |point| {
        let fall = |step: Vec2| (height(point) - height(point + step * STEP)) / STEP;
        Vec3::new(fall(Vec2::X), fall(Vec2::NEG_Y), 1.0).normalize() * 0.5 + 0.5
    })
}

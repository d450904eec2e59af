//! What the default outfit is made of. Viewers tint these, so they are grey.

use super::bumps::weave;
use super::noise::{rough, smooth};
use super::{Picture, ramp};
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// On the hair mesh the parting runs down the middle, and the ends lie at the edges.
pub fn hair() -> Picture {
    Picture::paint(256, |point| {
        let from_parting = (point - 0.5).abs();
        let fanned = (point.y - 0.5) / (1.0 + 1.2 * from_parting.x * from_parting.x);
        let along = Vec2::new(point.x, fanned + 0.006 * smooth(point, [4, 4], 40));
        let strands = rough(along, [2, 40], 3, 41);
        let ends = ramp(0.5, 0.44, from_parting.max_element() + 0.025 * (strands + 0.5));
        Vec3::splat(0.7 + 0.17 * strands + 0.07 * smooth(along, [3, 9], 42)).extend(ends)
    })
}

/// The white of the eye shows where this is clear.
pub fn iris() -> Picture {
    const CENTRE: Vec2 = Vec2::new(0.5, 0.475);
    const RADIUS: f32 = 0.205;
    Picture::paint(256, |point| {
        let offset = (point - CENTRE) / RADIUS;
        let out = offset.length();
        let fibres = rough(Vec2::new(offset.to_angle() / TAU, out), [30, 2], 2, 43);
        let collar = ramp(0.2, 0.0, (out - 0.55).abs());
        let rim = 0.3 + 0.7 * ramp(1.0, 0.78, out);
        let grey = (0.62 + 0.22 * fibres + 0.16 * collar) * rim * ramp(0.33, 0.4, out);
        Vec3::splat(grey).extend(ramp(1.04, 0.96, out))
    })
}

pub fn cloth() -> Picture {
    Picture::opaque(256, |point| {
        let slubs = smooth(point, [12, 100], 44) + smooth(point, [100, 12], 45);
        Vec3::splat(0.86 + 0.07 * weave(point, 64.0) + 0.035 * slubs)
    })
}

//! Noise that repeats with the unit square, so that what is painted from it tiles.

use glam::Vec2;

/// From 0 to 1, and the same on every machine.
fn hash(x: i32, y: i32, seed: u32) -> f32 {
    let mut bits = (x as u32).wrapping_mul(0x9e37_79b1)
        ^ (y as u32).wrapping_mul(0x85eb_ca77)
        ^ seed.wrapping_mul(0xc2b2_ae3d);
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// From 0 to 1, for the cell of a grid that holds the point.
pub fn tile(point: Vec2, [across, down]: [i32; 2], seed: u32) -> f32 {
    let cell = |place: f32, count: i32| ((place * count as f32).floor() as i32).rem_euclid(count);
    hash(cell(point.x, across), cell(point.y, down), seed)
}

/// Smooth, from about -1 to 1, with this many features across and down.
pub fn smooth(point: Vec2, [across, down]: [i32; 2], seed: u32) -> f32 {
    // Shifted, so that the grids of several layers do not line up.
    let (x, y) =
        (point.x * across as f32 + hash(1, 0, seed), point.y * down as f32 + hash(0, 1, seed));
    let (left, top) = (x.floor(), y.floor());
    let corner = |right: f32, below: f32| {
        let column = ((left + right) as i32).rem_euclid(across);
        let angle = hash(column, ((top + below) as i32).rem_euclid(down), seed);
        let (sin, cos) = (angle * std::f32::consts::TAU).sin_cos();
        cos * (x - left - right) + sin * (y - top - below)
    };
    let mix = |from: f32, to: f32, share: f32| {
        from + (to - from) * share * share * share * (share * (share * 6.0 - 15.0) + 10.0)
    };
    let row = |below| mix(corner(0.0, below), corner(1.0, below), x - left);
    2.0 * mix(row(0.0), row(1.0), y - top)
}

/// Layers of smooth noise, each twice as fine as the last and weaker.
pub fn rough(point: Vec2, features: [i32; 2], layers: u32, seed: u32) -> f32 {
    let layer = |depth: u32| {
        let features = [features[0] << depth, features[1] << depth];
        smooth(point, features, seed * 16 + depth) * 0.58f32.powi(depth as i32)
    };
    0.8 * (0..layers).map(layer).sum::<f32>()
}

/// The point, pushed about by up to `reach`.
pub fn warp(point: Vec2, features: i32, reach: f32, seed: u32) -> Vec2 {
    let push = |seed| rough(point, [features; 2], 2, seed);
    point + reach * Vec2::new(push(seed), push(seed + 100))
}

/// Where a point lies among scattered sites. Distances are in cells.
pub struct Cell {
    pub to_site: f32,
    /// Zero on the border with the next cell.
    pub to_border: f32,
    /// From 0 to 1, the same throughout the cell.
    pub shade: f32,
}

pub fn cell(point: Vec2, [across, down]: [i32; 2], seed: u32) -> Cell {
    let (x, y) = (point.x * across as f32, point.y * down as f32);
    let (mut nearest, mut second, mut shade) = (f32::MAX, f32::MAX, 0.0);
    for neighbour in 0..9 {
        let (column, row) =
            (x.floor() as i32 + neighbour % 3 - 1, y.floor() as i32 + neighbour / 3 - 1);
        let pick = |salt| hash(column.rem_euclid(across), row.rem_euclid(down), seed * 4 + salt);
        let distance = (column as f32 + pick(0) - x).hypot(row as f32 + pick(1) - y);
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (nearest, shade) = (distance, pick(2));
        }
    }
    Cell { to_site: nearest, to_border: second - nearest, shade }
}

/// A run of numbers for scattering strokes. Unlike a library's, it will never change.
pub struct Dice(pub i32);

impl Dice {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 += 1;
        low + (high - low) * hash(self.0, 0, 1)
    }

    pub fn point(&mut self) -> Vec2 {
        Vec2::new(self.between(0.0, 1.0), self.between(0.0, 1.0))
    }

    /// A unit vector within `spread` radians of `around`.
    pub fn direction(&mut self, around: Vec2, spread: f32) -> Vec2 {
        Vec2::from_angle(self.between(-spread, spread)).rotate(around)
    }
}

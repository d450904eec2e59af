//! Pictures painted from noise and strokes.
//!
//! A point runs from (0, 0) at the top left to (1, 1), and a picture wraps round at its edges.

pub mod avatar;
pub mod building;
pub mod bumps;
pub mod ground;
mod jpeg2000;
mod noise;
pub mod plants;
pub mod sky;

use glam::{IVec2, Vec2, Vec3, Vec4};

/// A square of sRGB colours and alpha, each from 0 to 1, in rows from the top.
pub struct Picture {
    side: usize,
    pixels: Vec<Vec4>,
}

impl Picture {
    pub fn paint(side: usize, colour_at: impl Fn(Vec2) -> Vec4) -> Self {
        let centre = |index| Vec2::new((index % side) as f32, (index / side) as f32) + 0.5;
        let pixels = (0..side * side).map(|index| colour_at(centre(index) / side as f32));
        Self { side, pixels: pixels.collect() }
    }

    fn opaque(side: usize, colour_at: impl Fn(Vec2) -> Vec3) -> Self {
        Self::paint(side, |point| colour_at(point).extend(1.0))
    }

    /// A surface from its colour and height at each point, lit from the top left.
    fn relief(side: usize, surface_at: impl Fn(Vec2) -> (Vec3, f32)) -> Self {
        let surface = Self::paint(side, |point| surface_at(point).into());
        let lit = (0..side * side).map(|index| {
            let at = IVec2::new((index % side) as i32, (index / side) as i32);
            let height = |offset: IVec2| surface.pixels[surface.index(at + offset)].w;
            let slope = (height(IVec2::ONE) - height(IVec2::NEG_ONE)) * side as f32;
            (surface.pixels[index].truncate() * (1.0 + 0.5 * slope.tanh())).extend(1.0)
        });
        Self { side, pixels: lit.collect() }
    }

    fn index(&self, pixel: IVec2) -> usize {
        let pixel = pixel.rem_euclid(IVec2::splat(self.side as i32));
        pixel.y as usize * self.side + pixel.x as usize
    }

    /// A line with round ends, whose radius changes from one end to the other.
    fn stroke(&mut self, ends: [Vec2; 2], radii: [f32; 2], colour: Vec3) {
        let scale = self.side as f32;
        let ([from, to], [first, last]) = (ends.map(|end| end * scale), radii.map(|r| r * scale));
        let reach = first.max(last) + 1.0;
        let (low, high) = ((from.min(to) - reach).as_ivec2(), (from.max(to) + reach).as_ivec2());
        let axis = to - from;
        for pixel in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
        {
            let offset = pixel.as_vec2() + 0.5 - from;
            let along = (offset.dot(axis) / axis.length_squared().max(1e-6)).clamp(0.0, 1.0);
            let cover = first + (last - first) * along + 0.5 - offset.distance(axis * along);
            if cover > 0.0 {
                let index = self.index(pixel);
                self.pixels[index] = self.pixels[index].lerp(colour.extend(1.0), cover.min(1.0));
            }
        }
    }
}

fn rgb(hex: u32) -> Vec3 {
    let [_, colour @ ..] = hex.to_be_bytes();
    Vec3::from(colour.map(f32::from)) / 255.0
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lower of the two.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The colour between two that a noise of about -1 to 1 picks.
fn blend(low: u32, high: u32, noise: f32) -> Vec3 {
    rgb(low).lerp(rgb(high), ramp(-1.0, 1.0, noise))
}

//! One cell seen from straight above: the highest surface at each sample, lit from the north-west.

use super::SIDE;
use super::picture::{OPEN_SEA, Picture};
use super::solid::Solid;
use glam::{FloatExt, UVec2, Vec2, Vec3};
use region_format::{RegionSettings, Terrain};

/// Metres drawn round the cell, from where shadows fall into it.
pub const MARGIN: u32 = 8;
const TO_THE_SUN: Vec3 = Vec3::new(-0.5, 0.5, std::f32::consts::FRAC_1_SQRT_2);
/// Metres of height for each metre of shadow.
const SHADOW_SLOPE: f32 = 2.0;
const SHADOW: f32 = 0.68;
const SHALLOWS: Vec3 = Vec3::new(0.27, 0.55, 0.62);
/// Under this much water, in metres, about two thirds of the bottom's colour is lost.
const CLEAR_METRES: f32 = 1.2;
/// From this depth on, water is the colour of the open sea.
const DEEP_METRES: f32 = 12.0;
/// Samples that a cell's prims may cover, some 200 layers deep. The lowest prims go undrawn.
const MAX_SAMPLES_DRAWN: u32 = 64 << 20;

pub struct Ground<'a> {
    pub terrain: &'a Terrain,
    pub settings: &'a RegionSettings,
    /// From low ground to high.
    pub colours: [Vec3; 4],
}

pub struct Canvas {
    corner: Vec2,
    /// Samples for each metre.
    grain: u32,
    side: u32,
    samples: Vec<Sample>,
    drawn: u32,
}

struct Sample {
    ground: f32,
    top: f32,
    colour: Vec3,
}

impl Ground<'_> {
    /// Viewers blend the four textures over a range of heights that is set at each corner.
    fn sample(&self, at: Vec2) -> Sample {
        let height = |at: Vec2| self.terrain.height_at(at.x, at.y);
        let (ground, across) = (height(at), at / self.terrain.size().metres() as f32);
        let between = |[south_west, north_west, south_east, north_east]: [f32; 4]| {
            south_west
                .lerp(north_west, across.y)
                .lerp(south_east.lerp(north_east, across.y), across.x)
        };
        let start = between(self.settings.terrain_start_heights);
        let range = between(self.settings.terrain_height_ranges).max(0.1);
        let band = ((ground - start) * 4.0 / range).clamp(0.0, 3.0);
        let lower = (band as usize).min(2);
        let colour = self.colours[lower].lerp(self.colours[lower + 1], band - lower as f32);
        let fall = |way: Vec2| height(at - way) - height(at + way);
        let normal = Vec3::new(fall(Vec2::X), fall(Vec2::Y), 2.0);
        Sample { ground, top: ground, colour: lit(colour, normal) }
    }
}

/// A level surface keeps its colour.
fn lit(colour: Vec3, normal: Vec3) -> Vec3 {
    let sun = normal.normalize_or(Vec3::Z).dot(TO_THE_SUN).max(0.0) / TO_THE_SUN.z;
    colour * (0.55 + 0.45 * sun)
}

impl Canvas {
    pub fn new(corner: Vec2, grain: u32, ground: &Ground) -> Self {
        let side = (SIDE + 2 * MARGIN) * grain;
        let mut canvas = Self { corner, grain, side, samples: Vec::new(), drawn: 0 };
        let points = (0..side * side).map(|index| canvas.point(index % side, index / side));
        canvas.samples = points.map(|at| ground.sample(at)).collect();
        canvas
    }

    fn point(&self, x: u32, y: u32) -> Vec2 {
        self.corner + (UVec2::new(x, y).as_vec2() + 0.5) / self.grain as f32
    }

    /// Quickest with the highest first, since what they hide is then passed over.
    pub fn draw(&mut self, solid: &Solid) {
        let [low, high] = [solid.low, solid.high].map(|metres| {
            let samples = (metres.truncate() - self.corner) * self.grain as f32;
            samples.round().as_uvec2().min(UVec2::splat(self.side))
        });
        let covered = high.saturating_sub(low).element_product();
        if covered == 0 || self.drawn > MAX_SAMPLES_DRAWN {
            return;
        }
        self.drawn += covered;
        let form = solid.form();
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let point = self.point(x, y);
            let sample = &mut self.samples[(y * self.side + x) as usize];
            if sample.top < solid.high.z
                && let Some((top, normal)) = solid.top_at(&form, point)
                && top > sample.top
            {
                (sample.top, sample.colour) = (top, lit(solid.colour, normal));
            }
        }
    }

    pub fn finish(mut self, water: f32) -> Picture {
        self.cast_shadows(water);
        let margin = MARGIN * self.grain;
        Picture::averaging(SIDE, self.grain, |x, y| {
            let sample = &self.samples[((y + margin) * self.side + x + margin) as usize];
            let depth = water - sample.top;
            if depth <= 0.0 {
                return sample.colour;
            }
            let sea = SHALLOWS.lerp(OPEN_SEA, (depth / DEEP_METRES).min(1.0).sqrt());
            sea.lerp(sample.colour, 0.6 * (-depth / CLEAR_METRES).exp())
        })
    }

    /// Of prims only. It goes from the north, each row taking its shade from the one before.
    fn cast_shadows(&mut self, water: f32) {
        let drop = SHADOW_SLOPE * std::f32::consts::SQRT_2 / self.grain as f32;
        let mut shade = vec![0f32; self.side as usize];
        for row in self.samples.rchunks_mut(self.side as usize) {
            shade.rotate_right(1);
            shade[0] = 0.0;
            for (sample, shade) in row.iter_mut().zip(&mut shade) {
                let height = sample.top - sample.ground.max(water).min(sample.top);
                let height = height.min(MARGIN as f32 * SHADOW_SLOPE);
                *shade -= drop / 2.0;
                if *shade > height {
                    sample.colour *= SHADOW;
                }
                *shade = (*shade - drop / 2.0).max(height);
            }
        }
    }
}

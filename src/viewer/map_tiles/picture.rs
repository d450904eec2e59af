//! A square of pixels.

use crate::services::{ServiceError, ServiceResult, defaults};
use glam::{U8Vec3, Vec3};
use jpeg_encoder::{ColorType, Encoder};
use std::sync::Arc;

/// What viewers paint where there is no tile, so that the sea runs on without a seam.
pub const OPEN_SEA: Vec3 = Vec3::new(29.0 / 255.0, 71.0 / 255.0, 95.0 / 255.0);
/// From here up the encoder keeps colour at full resolution.
const JPEG_QUALITY: u8 = 90;

/// Row by row from the south-west.
pub struct Picture {
    side: u32,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn of_sea(side: u32) -> Self {
        Self::averaging(side, 1, |_, _| OPEN_SEA)
    }

    /// Each pixel is the mean of a square of samples, `grain` wide.
    pub fn averaging(side: u32, grain: u32, sample: impl Fn(u32, u32) -> Vec3) -> Self {
        let pixel = |index: u32| {
            let (x, y) = (index % side * grain, index / side * grain);
            let sum: Vec3 = (0..grain * grain).map(|n| sample(x + n % grain, y + n / grain)).sum();
            (sum * 255.0 / (grain * grain) as f32 + 0.5).as_u8vec3().to_array()
        };
        Self { side, pixels: (0..side * side).map(pixel).collect() }
    }

    pub fn shrunk_to(&self, side: u32) -> Self {
        let sample =
            |x, y| U8Vec3::from(self.pixels[(y * self.side + x) as usize]).as_vec3() / 255.0;
        Self::averaging(side, self.side / side, sample)
    }

    /// Copies in a smaller picture, which must fit, with its south-west corner at this pixel.
    pub fn paste(&mut self, other: &Self, x: u32, y: u32) {
        let rows = self.pixels.chunks_mut(self.side as usize).skip(y as usize);
        for (row, from) in rows.zip(other.pixels.chunks(other.side as usize)) {
            row[x as usize..][..from.len()].copy_from_slice(from);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pixels)
    }

    /// The south-west corner, `part` pixels wide, stretched to the whole side.
    pub fn to_texture(&self, part: u32) -> ServiceResult<Vec<u8>> {
        let texture = defaults::Picture::paint(self.side as usize, |point| {
            let [x, down] = (point * part as f32).as_uvec2().to_array();
            let pixel = self.pixels[((part - 1 - down) * self.side + x) as usize];
            (U8Vec3::from(pixel).as_vec3() / 255.0).extend(1.0)
        });
        let failed = |error| ServiceError::Failed(format!("cannot encode a map texture: {error}"));
        texture.encode().map_err(failed)
    }

    pub fn to_jpeg(&self) -> ServiceResult<Arc<[u8]>> {
        let north_first: Vec<_> =
            self.pixels.rchunks(self.side as usize).flatten().copied().collect();
        let (mut jpeg, side) = (Vec::new(), self.side as u16);
        Encoder::new(&mut jpeg, JPEG_QUALITY)
            .encode(north_first.as_flattened(), side, side, ColorType::Rgb)
            .map_err(|error| ServiceError::Failed(format!("cannot encode a map tile: {error}")))?;
        Ok(jpeg.into())
    }
}

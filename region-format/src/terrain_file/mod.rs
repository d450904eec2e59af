//! Height maps in the forms that OpenSimulator loads and saves.

mod image;
mod terragen;
#[cfg(test)]
mod tests;

use crate::{RegionSize, Terrain};
use std::path::Path;

/// Heights further from zero than this are not ground. OpenSimulator's end at 4,000 m.
pub(crate) const MAX_HEIGHT: f32 = 10_000.0;
/// Above the largest region's Linden raw file, which takes 208 MiB.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
const RAW_CHANNELS: usize = 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    R32,
    LindenRaw,
    Png,
    Terragen,
}

#[derive(Debug, thiserror::Error)]
pub enum TerrainError {
    #[error("a terrain file's name must end in .r32, .f32, .raw, .png or .ter")]
    Ending,
    #[error(
        "the file has {found} bytes, and a region of {side} m needs {needed}: it is truncated, or \
         for a region of another size"
    )]
    Length { found: usize, needed: usize, side: u32 },
    #[error("the file is {width} by {height} points, and the region is {side} m by {side} m")]
    Size { width: u32, height: u32, side: u32 },
    #[error("the file is truncated")]
    Truncated,
    #[error("the file is damaged, or is not what its name says: {0}")]
    Damaged(String),
    #[error("the height at {x}, {y} is {height}, which is not a number within {MAX_HEIGHT} m of 0")]
    Wild { x: u32, y: u32, height: f32 },
    #[error(
        "this format holds heights from 0 to {limit} m, and the ground runs from {low} to {high} m; \
         use .r32, which holds any"
    )]
    CannotHold { limit: f32, low: f32, high: f32 },
}

impl Format {
    pub fn of(file: &Path) -> Result<Self, TerrainError> {
        match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("r32" | "f32") => Ok(Self::R32),
            Some("raw") => Ok(Self::LindenRaw),
            Some("png") => Ok(Self::Png),
            Some("ter") => Ok(Self::Terragen),
            _ => Err(TerrainError::Ending),
        }
    }

    pub fn read(self, file: &[u8], size: RegionSize) -> Result<Terrain, TerrainError> {
        let side = size.metres();
        let heights = match self {
            Self::R32 => points(file, side, |&point| f32::from_le_bytes(point))?,
            Self::LindenRaw => {
                let height = |point: &[u8; RAW_CHANNELS]| raw_height([point[0], point[1]]);
                flipped(&points(file, side, height)?, side)
            }
            Self::Png => flipped(&image::read(file, side)?, side),
            Self::Terragen => terragen::read(file, side)?,
        };
        let is_wild = |height: f32| height.is_nan() || height.abs() > MAX_HEIGHT;
        if let Some((&height, at)) = heights.iter().zip(0..).find(|(height, _)| is_wild(**height)) {
            return Err(TerrainError::Wild { x: at % side, y: at / side, height });
        }
        Terrain::from_heights(size, &heights).ok_or(TerrainError::Truncated)
    }

    /// Heights are rounded to the format's steps, but never cut off.
    pub fn write(self, terrain: &Terrain) -> Result<Vec<u8>, TerrainError> {
        let side = terrain.size().metres();
        let heights: Vec<_> =
            (0..side * side).map(|at| terrain.get(at % side, at / side)).collect();
        let low = heights.iter().copied().fold(f32::MAX, f32::min);
        let high = heights.iter().copied().fold(f32::MIN, f32::max);
        let from_north_up_to = |limit| match low >= 0.0 && high <= limit {
            true => Ok(flipped(&heights, side)),
            false => Err(TerrainError::CannotHold { limit, low, high }),
        };
        match self {
            Self::R32 => Ok(heights.iter().flat_map(|height| height.to_le_bytes()).collect()),
            Self::LindenRaw => Ok(write_raw(&from_north_up_to(raw_height([u8::MAX; 2]))?)),
            Self::Png => image::write(&from_north_up_to(image::WHITE)?, side),
            Self::Terragen => Ok(terragen::write(&heights, side, low, high)),
        }
    }
}

fn points<const BYTES: usize>(
    file: &[u8],
    side: u32,
    height: impl Fn(&[u8; BYTES]) -> f32,
) -> Result<Vec<f32>, TerrainError> {
    let needed = (side * side) as usize * BYTES;
    if file.len() != needed {
        return Err(TerrainError::Length { found: file.len(), needed, side });
    }
    Ok(file.as_chunks().0.iter().map(height).collect())
}

/// Pictures and Linden raw files begin in the north.
fn flipped(heights: &[f32], side: u32) -> Vec<f32> {
    heights.chunks(side as usize).rev().flatten().copied().collect()
}

fn raw_height([level, factor]: [u8; 2]) -> f32 {
    f32::from(level) * f32::from(factor) / 128.0
}

fn write_raw(heights: &[f32]) -> Vec<u8> {
    let pairs = (0..=u16::MAX).map(u16::to_le_bytes);
    let mut steps: Vec<_> = pairs.map(|pair| (raw_height(pair), pair)).collect();
    steps.sort_by(|one, other| one.0.total_cmp(&other.0));
    let point = |&height: &f32| {
        let above = steps.partition_point(|step| step.0 < height).clamp(1, steps.len() - 1);
        let (below, above) = (steps[above - 1], steps[above]);
        let (_, [level, factor]) = if height - below.0 < above.0 - height { below } else { above };
        // Then water at 20 m, four unused channels, four permissions and the height again.
        [level, factor, 20, 0, 0, 0, 0, 255, 255, 255, 255, level, factor]
    };
    heights.iter().flat_map(point).collect()
}

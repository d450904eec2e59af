//! A region's ground: one height a metre, in tiles that are shared until they are written to.

use crate::RegionSize;
use std::{fmt, sync::Arc};

const SIDE: usize = Terrain::TILE_SIDE as usize;

/// The heights of a square of 64 m, row by row from the south-west.
pub type TerrainTile = [f32; SIDE * SIDE];

#[derive(Clone, PartialEq)]
pub struct Terrain {
    size: RegionSize,
    tiles: Vec<Arc<TerrainTile>>,
}

impl Terrain {
    pub const TILE_SIDE: u32 = 64;

    pub fn flat(size: RegionSize, height: f32) -> Self {
        let across = (size.metres() / Self::TILE_SIDE) as usize;
        let tile = Arc::new([height; SIDE * SIDE]);
        Self { size, tiles: vec![tile; across * across] }
    }

    /// From heights row by row from the south-west; `None` unless there is one for each metre.
    pub fn from_heights(size: RegionSize, heights: &[f32]) -> Option<Self> {
        let side = size.metres();
        (heights.len() == (side * side) as usize)
            .then(|| Self::from_fn(size, |x, y| heights[(y * side + x) as usize]))
    }

    pub fn from_fn(size: RegionSize, mut height: impl FnMut(u32, u32) -> f32) -> Self {
        let side = Self::TILE_SIDE;
        let across = size.metres() / side;
        let mut tiles: Vec<Arc<TerrainTile>> = Vec::new();
        for index in 0..across * across {
            let (west, south) = (index % across * side, index / across * side);
            let tile: TerrainTile =
                std::array::from_fn(|i| height(west + i as u32 % side, south + i as u32 / side));
            // Open sea and level ground come in runs.
            let same = tiles.last().filter(|last| ***last == tile).cloned();
            tiles.push(same.unwrap_or_else(|| Arc::new(tile)));
        }
        Self { size, tiles }
    }

    /// `None` unless the tiles cover the region exactly.
    pub(crate) fn from_tiles(size: RegionSize, tiles: Vec<Arc<TerrainTile>>) -> Option<Self> {
        let across = (size.metres() / Self::TILE_SIDE) as usize;
        (tiles.len() == across * across).then_some(Self { size, tiles })
    }

    pub fn size(&self) -> RegionSize {
        self.size
    }

    pub fn tiles_across(&self) -> u32 {
        self.size.metres() / Self::TILE_SIDE
    }

    /// Row by row from the south-west. A tile that is `Arc::ptr_eq` to a clone's has not changed.
    pub fn tiles(&self) -> &[Arc<TerrainTile>] {
        &self.tiles
    }

    /// The height at a whole metre; past the edge, that of the edge.
    pub fn get(&self, x: u32, y: u32) -> f32 {
        let last = self.size.metres() - 1;
        let (tile, cell) = self.locate(x.min(last), y.min(last));
        self.tiles[tile][cell]
    }

    /// Does nothing past the edge.
    pub fn set(&mut self, x: u32, y: u32, height: f32) {
        if x.max(y) < self.size.metres() && self.get(x, y) != height {
            let (tile, cell) = self.locate(x, y);
            Arc::make_mut(&mut self.tiles[tile])[cell] = height;
        }
    }

    /// The height between whole metres, bilinear; past the edge, that of the edge.
    pub fn height_at(&self, x: f32, y: f32) -> f32 {
        let last = (self.size.metres() - 1) as f32;
        let split = |at: f32| {
            let at = if at > 0.0 { at.min(last) } else { 0.0 };
            (at as u32, at.fract())
        };
        let ((x, east), (y, north)) = (split(x), split(y));
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let row = |y| mix(self.get(x, y), self.get(x + 1, y), east);
        mix(row(y), row(y + 1), north)
    }

    fn locate(&self, x: u32, y: u32) -> (usize, usize) {
        let side = Self::TILE_SIDE;
        let tile = y / side * self.tiles_across() + x / side;
        (tile as usize, (y % side * side + x % side) as usize)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("size", &self.size).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_copies_only_its_own_tile() {
        let before = Terrain::flat(RegionSize::STANDARD, 21.0);
        let mut after = before.clone();
        after.set(70, 130, 30.0);
        after.set(0, 0, 21.0);
        after.set(256, 0, 5.0);
        let changed = (0..16).filter(|&i| !Arc::ptr_eq(&before.tiles()[i], &after.tiles()[i]));
        assert_eq!(changed.collect::<Vec<_>>(), [9]);
        assert_eq!((before.get(70, 130), after.get(70, 130)), (21.0, 30.0));
    }

    #[test]
    fn heights_are_interpolated_across_tiles_and_clamped_at_the_edge() {
        let slope = Terrain::from_fn(RegionSize::STANDARD, |x, y| (x + 2 * y) as f32);
        assert_eq!(slope.height_at(63.5, 127.25), 318.0);
        assert_eq!(slope.height_at(-5.0, 1e9), 510.0);
        assert_eq!(slope.height_at(f32::NAN, f32::INFINITY), 510.0);
        assert!(Terrain::from_heights(RegionSize::STANDARD, &[0.0; 9]).is_none());
    }
}

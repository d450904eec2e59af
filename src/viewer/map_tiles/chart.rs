//! A region's map in the forms that a grid takes.

use super::SIDE;
use super::palette::Palette;
use super::picture::Picture;
use super::portrait::Portrait;
use crate::services::{RegionInfo, ServiceResult, Services};
use crate::viewer::Published;
use std::sync::Arc;

/// Keeps the colours of the textures that it has read.
#[derive(Default)]
pub struct Surveyor(Palette);

pub struct Chart(Portrait);

impl Surveyor {
    pub fn chart(&mut self, of: &Published, services: &Services) -> ServiceResult<Chart> {
        Portrait::draw(of, &mut self.0, services).map(Chart)
    }
}

impl Chart {
    /// A JPEG for each cell of the grid that the region covers.
    pub fn tiles(&self, region: &RegionInfo) -> impl Iterator<Item = ([u32; 2], Arc<[u8]>)> {
        let ((west, south), across) = (region.handle.metres(), self.0.cells_across);
        let cells = (0..across * across).map(move |cell| (cell % across, cell / across));
        cells.filter_map(move |(x, y)| {
            Some(([west / SIDE + x, south / SIDE + y], self.0.jpeg(x, y)?))
        })
    }

    /// All of it in one JPEG 2000 picture.
    pub fn texture(&self) -> ServiceResult<Vec<u8>> {
        let cell_side = SIDE / self.0.cells_across.next_power_of_two().max(2);
        let mut picture = Picture::of_sea(SIDE);
        self.0.paste_into(&mut picture, [0, 0], cell_side);
        picture.to_texture(cell_side * self.0.cells_across)
    }
}

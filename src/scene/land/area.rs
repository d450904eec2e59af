//! A rectangle of 4 m cells, as people select land.

use super::Land;
use glam::{UVec2, Vec2};
use region_format::Parcel;

/// In cells, from `low` up to but not including `high`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub low: UVec2,
    pub high: UVec2,
}

impl Land {
    /// The cells that a rectangle in metres touches: one at least, unless it is outside the region.
    pub fn area(&self, [west, south, east, north]: [f32; 4]) -> Option<Area> {
        let corners = [Vec2::new(west, south), Vec2::new(east, north)];
        let [from, to] = corners.map(|corner| corner / Parcel::CELL_METRES as f32);
        let inside = from.max_element() < self.across as f32 && to.min_element() >= 0.0;
        (inside && from.cmple(to).all()).then(|| {
            let low = from.as_uvec2();
            Area { low, high: to.ceil().as_uvec2().clamp(low + 1, UVec2::splat(self.across)) }
        })
    }
}

impl Area {
    pub fn square_metres(self) -> u32 {
        (self.high - self.low).element_product() * Parcel::CELL_METRES.pow(2)
    }

    /// The south-west and north-east corners, in metres.
    pub fn corners(self) -> [Vec2; 2] {
        [self.low, self.high].map(|cell| (cell * Parcel::CELL_METRES).as_vec2())
    }

    pub(super) fn cells(self) -> impl Iterator<Item = UVec2> {
        let Self { low, high } = self;
        (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| UVec2::new(x, y)))
    }

    /// Sets its cells in a parcel's bitmap.
    pub(super) fn mark(self, bitmap: &mut [u8], across: u32) {
        self.cells().map(|cell| cell.y * across + cell.x).for_each(|bit| {
            bitmap[bit as usize / 8] |= 1 << (bit % 8);
        });
    }
}

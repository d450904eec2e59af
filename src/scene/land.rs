//! A region's parcels, and which of them each 4 m cell belongs to.

use glam::Vec3;
use region_format::{Parcel, RegionSize};
use std::sync::Arc;

/// Immutable, and cheap to clone: a change makes a new one.
#[derive(Clone)]
pub struct Land {
    parcels: Arc<[Parcel]>,
    /// An index into `parcels` for each cell, row by row from the south-west.
    cells: Arc<[u16]>,
    across: u32,
}

impl Land {
    /// A cell that no parcel claims goes to the first; one that several claim, to the last.
    pub fn new(size: RegionSize, mut parcels: Vec<Parcel>) -> Self {
        if parcels.is_empty() {
            parcels.push(Parcel::whole_region(size, Default::default()));
        }
        let across = size.metres() / Parcel::CELL_METRES;
        let mut cells = vec![0; (across * across) as usize];
        for (index, parcel) in (0..=u16::MAX).zip(&parcels).skip(1) {
            let bytes = cells.chunks_mut(8).zip(&parcel.bitmap).filter(|(_, byte)| **byte != 0);
            for (eight, byte) in bytes {
                for (_, cell) in (0..).zip(eight).filter(|(bit, _)| byte >> bit & 1 == 1) {
                    *cell = index;
                }
            }
        }
        Self { parcels: parcels.into(), cells: cells.into(), across }
    }

    pub fn parcels(&self) -> &[Parcel] {
        &self.parcels
    }

    pub fn parcel(&self, local_id: i32) -> Option<&Parcel> {
        self.parcels.iter().find(|parcel| parcel.local_id == local_id)
    }

    pub fn cells_across(&self) -> u32 {
        self.across
    }

    /// Past the edge, the parcel at the edge.
    pub fn at_cell(&self, x: u32, y: u32) -> &Parcel {
        let last = self.across - 1;
        &self.parcels[usize::from(self.cells[(y.min(last) * self.across + x.min(last)) as usize])]
    }

    pub fn at(&self, position: Vec3) -> &Parcel {
        let cell = |metres: f32| metres as u32 / Parcel::CELL_METRES;
        self.at_cell(cell(position.x), cell(position.y))
    }

    /// Whether this is a clone of `other`, with no change between them.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.parcels, &other.parcels)
    }
}

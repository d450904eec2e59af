//! A region's parcels, and which of them each 4 m cell belongs to.

mod area;
mod ban_lines;
mod dwell;
mod edit;
mod prim_counts;
mod privacy;
mod reshape;

pub use area::Area;
pub use ban_lines::{BanLine, Expulsion};
pub use dwell::Dwell;
pub use edit::{LandError, MAX_LIST_ENTRIES, People, extend_entry, with_list};
pub use prim_counts::{Holder, PrimCounts, Tally};
pub use privacy::Room;
pub use reshape::is_offered_to;

use glam::{U64Vec2, UVec2, Vec2, Vec3};
use region_format::{AccessFlags, AgentId, Parcel, ParcelFlags, RegionSize};
use std::sync::Arc;

/// Immutable, and cheap to clone: a change makes a new one.
#[derive(Clone)]
pub struct Land {
    parcels: Arc<[Parcel]>,
    /// In the same order.
    extents: Arc<[Extent]>,
    /// An index into `parcels` for each cell, row by row from the south-west.
    cells: Arc<[u16]>,
    /// For each row of cells, how often its borders or its parcels' [`Look`] have changed.
    row_revisions: Arc<[u32]>,
    across: u32,
    has_barriers: bool,
}

/// How much land a parcel has, and where.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub square_metres: u32,
    pub bounds: Area,
    /// The middle of its first cell, which is on it whatever its shape.
    pub anchor: UVec2,
}

/// What of a parcel shows on the ground.
#[derive(PartialEq)]
struct Look(i32, [AgentId; 2], ParcelFlags, bool);

impl Look {
    fn of(parcel: &Parcel) -> Self {
        let flags = parcel.flags & (ParcelFlags::FOR_SALE | ParcelFlags::SOUND_LOCAL);
        Self(parcel.local_id, [parcel.owner, parcel.authorized_buyer], flags, parcel.see_avatars)
    }
}

impl Land {
    /// A cell that no parcel claims goes to the first; one that several claim, to the last. The
    /// parcels' bitmaps are put right to match.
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
        parcels.iter_mut().for_each(|parcel| parcel.bitmap = vec![0; cells.len() / 8]);
        let mut extents = vec![Extent::default(); parcels.len()];
        for (y, row) in (0..).zip(cells.chunks(across as usize)) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                let (index, end) = (usize::from(run[0]), x + run.len() as u32);
                let run = Area { low: UVec2::new(x, y), high: UVec2::new(end, y + 1) };
                run.mark(&mut parcels[index].bitmap, across);
                extents[index].grow(run);
                x = end;
            }
        }
        Self {
            has_barriers: parcels.iter().any(turns_anyone_away),
            parcels: parcels.into(),
            extents: extents.into(),
            cells: cells.into(),
            row_revisions: vec![0; across as usize].into(),
            across,
        }
    }

    /// The land that follows this one, with the rows that look different marked as changed.
    pub(super) fn succeeded_by(&self, size: RegionSize, parcels: Vec<Parcel>) -> Self {
        let mut next = Self::new(size, parcels);
        let rows = self.cells.chunks(self.across as usize);
        let rows = rows.zip(next.cells.chunks(self.across as usize));
        let revisions = rows.zip(&*self.row_revisions).map(|((old, new), revision)| {
            let mut compared = None;
            let mut pairs =
                old.iter().zip(new).filter(|&pair| compared.replace(pair) != Some(pair));
            let changed = pairs.any(|(&old, &new)| {
                Look::of(&self.parcels[usize::from(old)])
                    != Look::of(&next.parcels[usize::from(new)])
            });
            revision.wrapping_add(changed.into())
        });
        next.row_revisions = revisions.collect();
        next
    }

    pub fn parcels(&self) -> &[Parcel] {
        &self.parcels
    }

    pub fn with_extents(&self) -> impl Iterator<Item = (&Parcel, &Extent)> {
        self.parcels.iter().zip(&*self.extents)
    }

    pub fn parcel(&self, local_id: i32) -> Option<&Parcel> {
        self.parcels.iter().find(|parcel| parcel.local_id == local_id)
    }

    pub fn extent(&self, parcel: &Parcel) -> Extent {
        let found = self.with_extents().find(|(each, _)| each.local_id == parcel.local_id);
        found.map(|(_, extent)| *extent).unwrap_or_default()
    }

    /// The mean of its points, in metres.
    pub fn centre(&self, parcel: &Parcel) -> Vec2 {
        let Extent { bounds, square_metres, .. } = self.extent(parcel);
        let own = bounds.cells().filter(|it| self.at_cell(it.x, it.y).local_id == parcel.local_id);
        let sum: U64Vec2 = own.map(|cell| cell.as_u64vec2() * 2 + 1).sum();
        (sum * u64::from(Parcel::CELL_METRES.pow(3) / 2)).as_vec2() / square_metres.max(1) as f32
    }

    pub fn cells_across(&self) -> u32 {
        self.across
    }

    /// A row's number differs from an earlier land's if the row looks different.
    pub fn row_revisions(&self) -> &Arc<[u32]> {
        &self.row_revisions
    }

    /// Past the edge, the parcel at the edge.
    pub fn at_cell(&self, x: u32, y: u32) -> &Parcel {
        &self.parcels[self.index_at(UVec2::new(x, y))]
    }

    pub fn at(&self, position: Vec3) -> &Parcel {
        &self.parcels[self.index_at(cell_of(position))]
    }

    /// The parcels that reach into the area, each with the square metres that it has there.
    pub fn within(&self, area: Area) -> Vec<(&Parcel, u32)> {
        let mut shares = vec![0; self.parcels.len()];
        area.cells().for_each(|cell| shares[self.index_at(cell)] += Parcel::CELL_METRES.pow(2));
        self.parcels.iter().zip(shares).filter(|(_, share)| *share > 0).collect()
    }

    /// Whether this is a clone of `other`, with no change between them.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.parcels, &other.parcels)
    }

    /// Whether every cell is on the same parcel in both.
    pub(super) fn has_borders_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|land| land.parcels.iter().map(|p| p.local_id));
        self.cells == other.cells && ours.eq(theirs)
    }

    fn index_at(&self, cell: UVec2) -> usize {
        let UVec2 { x, y } = cell.min(UVec2::splat(self.across - 1));
        self.cells[(y * self.across + x) as usize].into()
    }
}

impl Extent {
    fn grow(&mut self, run: Area) {
        if self.square_metres == 0 {
            (self.bounds, self.anchor) = (run, run.low * Parcel::CELL_METRES + 2);
        }
        self.bounds.low = self.bounds.low.min(run.low);
        self.bounds.high = self.bounds.high.max(run.high);
        self.square_metres += run.square_metres();
    }
}

fn cell_of(position: Vec3) -> UVec2 {
    position.truncate().as_uvec2() / Parcel::CELL_METRES
}

fn turns_anyone_away(parcel: &Parcel) -> bool {
    let has_bans = parcel.access.iter().any(|entry| entry.flags.contains(AccessFlags::BAN));
    parcel.flags.contains(ParcelFlags::USE_ACCESS_LIST) || has_bans
}

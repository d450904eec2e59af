//! The parcel overlay: a byte for each 4 m cell, with its borders and whose it is to this viewer.

use super::outlet::{Cargo, Outlet};
use crate::net::{Category, Payload, Transmit};
use crate::protocol::messages::{ParcelOverlay, parcel_overlay::ParcelData};
use crate::scene::land::is_offered_to;
use crate::scene::{Land, Presence};
use region_format::{GroupId, Parcel, ParcelFlags};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Viewers take no other length.
const CHUNK_CELLS: u32 = 1024;
/// Terrain shares the throttle, and a region of 4,096 m has a thousand chunks.
const CHUNKS_PER_FRAME: usize = 4;

const PUBLIC: u8 = 0;
const OWNED_BY_OTHER: u8 = 1;
const OWNED_BY_GROUP: u8 = 2;
const OWNED_BY_VIEWER: u8 = 3;
const FOR_SALE: u8 = 4;
const HIDES_AVATARS: u8 = 0x10;
const SOUND_IS_LOCAL: u8 = 0x20;
const WEST_BORDER: u8 = 0x40;
const SOUTH_BORDER: u8 = 0x80;

#[derive(Default)]
pub struct SeenOverlay {
    rows: Arc<[u32]>,
    groups: Vec<GroupId>,
    missing: BTreeSet<u16>,
}

impl SeenOverlay {
    pub fn repeat(&mut self, chunk: u16) {
        self.missing.insert(chunk);
    }

    /// Marks the chunks whose rows have changed, and all of them when the viewer's groups have.
    fn notice(&mut self, land: &Land, viewer: &Presence) {
        let groups = viewer.standing.groups.iter().map(|group| group.id);
        if !groups.clone().eq(self.groups.iter().copied()) {
            self.groups = groups.collect();
            if land.parcels().iter().any(|parcel| parcel.group_owned) {
                self.rows = Arc::default();
            }
        }
        let (rows, across) = (land.row_revisions(), land.cells_across());
        if Arc::ptr_eq(&self.rows, rows) {
            return;
        }
        for y in (0..across).filter(|&y| self.rows.get(y as usize) != rows.get(y as usize)) {
            // The row to the north holds the border between the two.
            let (first, end) = (y * across, (y + 2).min(across) * across);
            self.missing.extend((first / CHUNK_CELLS) as u16..end.div_ceil(CHUNK_CELLS) as u16);
        }
        self.rows = rows.clone();
    }

    pub fn send(&mut self, land: &Land, viewer: &Presence, outlet: &mut Outlet<impl Transmit>) {
        self.notice(land, viewer);
        for _ in 0..CHUNKS_PER_FRAME {
            if outlet.budget(Category::Land) == 0 {
                return;
            }
            let Some(chunk) = self.missing.pop_first() else { return };
            let first = u32::from(chunk) * CHUNK_CELLS;
            let data = (first..first + CHUNK_CELLS).map(|at| cell(land, at, viewer)).collect();
            let message =
                ParcelOverlay { parcel_data: ParcelData { sequence_id: chunk.into(), data } };
            outlet.send(Category::Land, &Payload::new(&message), [Cargo::OverlayChunk(chunk)]);
        }
    }
}

fn cell(land: &Land, index: u32, viewer: &Presence) -> u8 {
    let (x, y) = (index % land.cells_across(), index / land.cells_across());
    let parcel = land.at_cell(x, y);
    let bit = |bit: u8, set: bool| if set { bit } else { 0 };
    ownership(parcel, viewer)
        | bit(HIDES_AVATARS, !parcel.see_avatars)
        | bit(SOUND_IS_LOCAL, parcel.flags.contains(ParcelFlags::SOUND_LOCAL))
        | bit(WEST_BORDER, x == 0 || land.at_cell(x - 1, y).local_id != parcel.local_id)
        | bit(SOUTH_BORDER, y == 0 || land.at_cell(x, y - 1).local_id != parcel.local_id)
}

fn ownership(parcel: &Parcel, viewer: &Presence) -> u8 {
    if parcel.owner == viewer.agent {
        OWNED_BY_VIEWER
    } else if parcel.group_owned && viewer.standing.is_in(parcel.group) {
        OWNED_BY_GROUP
    } else if is_offered_to(parcel, viewer.agent) {
        FOR_SALE
    } else if parcel.owner.is_nil() {
        PUBLIC
    } else {
        OWNED_BY_OTHER
    }
}

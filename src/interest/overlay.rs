//! The parcel overlay: a byte for each 4 m cell, with its borders and whose it is to this viewer.

use super::outlet::{Cargo, Outlet};
use crate::net::{Category, Payload, Transmit};
use crate::protocol::messages::{ParcelOverlay, parcel_overlay::ParcelData};
use crate::scene::{Land, Scene};
use region_format::{AgentId, Parcel, ParcelFlags};
use std::collections::BTreeSet;

/// Viewers take no other length.
const CHUNK_CELLS: u32 = 1024;
/// Terrain shares the throttle, and a region of 4,096 m has a thousand chunks.
const CHUNKS_PER_FRAME: usize = 4;

const PUBLIC: u8 = 0;
const OWNED_BY_OTHER: u8 = 1;
const OWNED_BY_VIEWER: u8 = 3;
const FOR_SALE: u8 = 4;
const HIDES_AVATARS: u8 = 0x10;
const SOUND_IS_LOCAL: u8 = 0x20;
const WEST_BORDER: u8 = 0x40;
const SOUTH_BORDER: u8 = 0x80;

#[derive(Default)]
pub struct SeenOverlay {
    land: Option<Land>,
    missing: BTreeSet<u16>,
}

impl SeenOverlay {
    pub fn repeat(&mut self, chunk: u16) {
        self.missing.insert(chunk);
    }

    pub fn send(&mut self, scene: &Scene, viewer: AgentId, outlet: &mut Outlet<impl Transmit>) {
        let land = scene.land();
        if !self.land.as_ref().is_some_and(|seen| seen.is_same(land)) {
            self.land = Some(land.clone());
            self.missing.extend(0..(land.cells_across().pow(2) / CHUNK_CELLS) as u16);
        }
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

fn cell(land: &Land, index: u32, viewer: AgentId) -> u8 {
    let (x, y) = (index % land.cells_across(), index / land.cells_across());
    let parcel = land.at_cell(x, y);
    let bit = |bit: u8, set: bool| if set { bit } else { 0 };
    ownership(parcel, viewer)
        | bit(HIDES_AVATARS, !parcel.see_avatars)
        | bit(SOUND_IS_LOCAL, parcel.flags.contains(ParcelFlags::SOUND_LOCAL))
        | bit(WEST_BORDER, x == 0 || land.at_cell(x - 1, y).local_id != parcel.local_id)
        | bit(SOUTH_BORDER, y == 0 || land.at_cell(x, y - 1).local_id != parcel.local_id)
}

fn ownership(parcel: &Parcel, viewer: AgentId) -> u8 {
    let may_buy = parcel.authorized_buyer.non_nil().is_none_or(|buyer| buyer == viewer);
    if parcel.owner == viewer {
        OWNED_BY_VIEWER
    } else if parcel.flags.contains(ParcelFlags::FOR_SALE) && may_buy {
        FOR_SALE
    } else if parcel.owner.is_nil() {
        PUBLIC
    } else {
        OWNED_BY_OTHER
    }
}

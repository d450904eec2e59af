//! A parcel of land and the cells that it covers.

use crate::{AccessFlags, ParcelFlags, UnknownElement};
use crate::{AgentId, AssetId, GroupId, ParcelId, RegionSize};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    pub id: ParcelId,
    pub local_id: i32,
    pub name: String,
    pub description: String,
    /// The group's id if `group_owned`.
    pub owner: AgentId,
    pub group: GroupId,
    pub group_owned: bool,
    pub flags: ParcelFlags,
    /// As on the wire: a bit for each 4 m cell of the region, row by row from the south-west, low
    /// bit first. Its length gives the region's size.
    pub bitmap: Vec<u8>,
    pub access: Vec<AccessEntry>,
    pub category: i8,
    /// 0 leased, 1 lease pending, 2 abandoned.
    pub status: i8,
    /// Seconds since 1970.
    pub claim_date: i32,
    pub claim_price: i32,
    pub sale_price: i32,
    pub auction_id: u32,
    pub authorized_buyer: AgentId,
    pub pass_hours: f32,
    pub pass_price: i32,
    /// 0 blocked, 1 at the landing point, 2 anywhere.
    pub landing_type: u8,
    pub landing_point: Vec3,
    pub landing_look_at: Vec3,
    pub snapshot: AssetId,
    pub music_url: String,
    pub media: ParcelMedia,
    /// After how long other people's objects are returned; 0 for never.
    pub auto_return_minutes: i32,
    pub see_avatars: bool,
    pub any_avatar_sounds: bool,
    pub group_avatar_sounds: bool,
    /// Its own sky and water, as LLSD text; empty for the region's.
    pub environment: String,
    pub unknown: Vec<UnknownElement>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParcelMedia {
    pub url: String,
    /// The texture that the media replaces.
    pub texture: AssetId,
    pub mime_type: String,
    pub description: String,
    pub width: i32,
    pub height: i32,
    pub auto_scale: bool,
    pub looping: bool,
    pub obscure_prim_media: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AccessEntry {
    pub agent: AgentId,
    /// Seconds since 1970; 0 for never.
    pub expires: i32,
    pub flags: AccessFlags,
}

impl Parcel {
    pub const CELL_METRES: u32 = 4;

    /// Parcel 1, covering the region and open to entry, flying, building and scripts.
    pub fn whole_region(size: RegionSize, owner: AgentId) -> Self {
        let bitmap = vec![0xff; (size.metres() / Self::CELL_METRES).pow(2) as usize / 8];
        Self { id: ParcelId::random(), local_id: 1, owner, bitmap, ..Self::default() }
    }

    /// Whether the point, in metres, is on this parcel.
    pub fn contains(&self, x: f32, y: f32) -> bool {
        let cell = |metres: f32| metres as u32 / Self::CELL_METRES;
        x >= 0.0 && y >= 0.0 && self.has_cell(cell(x), cell(y))
    }

    pub fn has_cell(&self, x: u32, y: u32) -> bool {
        let (across, x, y) = (self.cells_across(), x as usize, y as usize);
        x < across && y < across && {
            let bit = y * across + x;
            self.bitmap[bit / 8] >> (bit % 8) & 1 == 1
        }
    }

    /// In square metres.
    pub fn area(&self) -> u32 {
        self.bitmap.iter().map(|byte| byte.count_ones()).sum::<u32>() * Self::CELL_METRES.pow(2)
    }

    pub(crate) fn cells_across(&self) -> usize {
        (self.bitmap.len() * 8).isqrt()
    }
}

impl Default for Parcel {
    /// An open parcel with no cells, no id and no owner.
    fn default() -> Self {
        Self {
            id: ParcelId::NIL,
            local_id: 0,
            name: "Your Parcel".into(),
            description: String::new(),
            owner: AgentId::NIL,
            group: GroupId::NIL,
            group_owned: false,
            flags: ParcelFlags::ALLOW_FLY
                | ParcelFlags::ALLOW_LANDMARK
                | ParcelFlags::ALLOW_ALL_OBJECT_ENTRY
                | ParcelFlags::ALLOW_DEED_TO_GROUP
                | ParcelFlags::CREATE_OBJECTS
                | ParcelFlags::ALLOW_OTHER_SCRIPTS
                | ParcelFlags::ALLOW_VOICE_CHAT,
            bitmap: Vec::new(),
            access: Vec::new(),
            category: 0,
            status: 0,
            claim_date: 0,
            claim_price: 0,
            sale_price: 0,
            auction_id: 0,
            authorized_buyer: AgentId::NIL,
            pass_hours: 0.0,
            pass_price: 0,
            landing_type: 2,
            landing_point: Vec3::ZERO,
            landing_look_at: Vec3::ZERO,
            snapshot: AssetId::NIL,
            music_url: String::new(),
            media: ParcelMedia { mime_type: "none/none".into(), ..ParcelMedia::default() },
            auto_return_minutes: 0,
            see_avatars: true,
            any_avatar_sounds: true,
            group_avatar_sounds: true,
            environment: String::new(),
            unknown: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_run_east_from_the_low_bit_and_end_at_the_edge() {
        let mut parcel = Parcel::whole_region(RegionSize::STANDARD, AgentId::NIL);
        assert_eq!((parcel.bitmap.len(), parcel.area()), (512, 65_536));
        assert!(parcel.contains(255.9, 0.0));
        assert!(![256.0, -0.1, f32::NAN].iter().any(|&x| parcel.contains(x, 0.0)));
        parcel.bitmap.fill(0);
        parcel.bitmap[8] = 0b10;
        assert!(parcel.contains(4.0, 7.9) && !parcel.contains(3.9, 7.9));
    }
}

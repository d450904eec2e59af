//! Parcels whose visitors neither see nor are seen by those outside.

use crate::scene::{GOD_LEVEL, Presence};
use region_format::Parcel;

/// People see and hear those in the same room. Each private parcel is one, and all else another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room(u32);

impl Room {
    pub const OPEN: Self = Self(0);

    pub fn of(parcel: &Parcel) -> Self {
        if parcel.see_avatars { Self::OPEN } else { Self(parcel.local_id as u32 | 1 << 31) }
    }
}

impl Presence {
    pub fn room(&self) -> Room {
        self.avatar().map_or(Room::OPEN, |avatar| avatar.room)
    }

    /// The one room whose people they perceive, or `None` for all, which is a god's privilege.
    pub fn confined_to(&self) -> Option<Room> {
        (self.standing.god_level < GOD_LEVEL).then(|| self.room())
    }

    /// Whether they may see and hear the other.
    pub fn perceives(&self, other: &Self) -> bool {
        self.confined_to().is_none_or(|room| room == other.room())
    }
}

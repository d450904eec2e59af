//! Identifiers. Each kind is its own type, so that one cannot be passed for another.

use serde::{Deserialize, Serialize};
use std::fmt;
use uuid::Uuid;

macro_rules! uuid_ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub struct $name(pub Uuid);

        impl $name {
            pub const NIL: Self = Self(Uuid::nil());

            pub fn random() -> Self {
                Self(Uuid::new_v4())
            }

            pub const fn from_u128(bits: u128) -> Self {
                Self(Uuid::from_u128(bits))
            }

            pub fn is_nil(self) -> bool {
                self.0.is_nil()
            }

            /// Files and messages write "none" as the nil id.
            pub fn non_nil(self) -> Option<Self> {
                (!self.is_nil()).then_some(self)
            }
        }

        impl From<Uuid> for $name {
            fn from(id: Uuid) -> Self {
                Self(id)
            }
        }

        impl From<$name> for Uuid {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

uuid_ids! {
    /// An account, and the avatar that stands for it.
    AgentId,
    AssetId,
    FolderId,
    GroupId,
    ItemId,
    /// A parcel's grid-wide id.
    ParcelId,
    /// A prim. A linkset goes by its root prim's id.
    PrimId,
    RegionId,
    /// One login. A secret between the viewer and the grid.
    SessionId,
    /// One crossing of one object, however often it is sent.
    Ticket,
}

/// The short number by which viewers know a prim or an avatar within one region. Never zero.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct LocalId(pub u32);

/// A region's south-west corner on the grid in metres, X in the high half.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct RegionHandle(pub u64);

impl RegionHandle {
    pub const fn from_metres(x: u32, y: u32) -> Self {
        Self((x as u64) << 32 | y as u64)
    }

    pub const fn metres(self) -> (u32, u32) {
        ((self.0 >> 32) as u32, self.0 as u32)
    }
}

/// The side of a square region: a multiple of 256 m, up to 4,096 m.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct RegionSize(u32);

#[derive(Debug, thiserror::Error)]
#[error("a region's side must be a multiple of 256 m from 256 to 4096, not {0}")]
pub struct BadRegionSize(pub u32);

impl RegionSize {
    /// One cell of the grid.
    pub const STANDARD: Self = Self(256);
    pub const MAX: Self = Self(4096);

    pub const fn metres(self) -> u32 {
        self.0
    }
}

impl TryFrom<u32> for RegionSize {
    type Error = BadRegionSize;

    fn try_from(metres: u32) -> Result<Self, BadRegionSize> {
        let fits = (Self::STANDARD.0..=Self::MAX.0).contains(&metres);
        if fits && metres.is_multiple_of(Self::STANDARD.0) {
            Ok(Self(metres))
        } else {
            Err(BadRegionSize(metres))
        }
    }
}

impl From<RegionSize> for u32 {
    fn from(size: RegionSize) -> u32 {
        size.0
    }
}

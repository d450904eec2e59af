//! Parcels anywhere on the grid, by where they are.

use super::{RegionInfo, ServiceResult};
use glam::{UVec2, Vec2};
use region_format::{Parcel, ParcelId, RegionHandle};
use uuid::Uuid;

/// Metres east and north of the corner of a 256 m cell, which may be any cell of a varregion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridPoint {
    pub handle: RegionHandle,
    pub x: u16,
    pub y: u16,
}

#[derive(Clone, Debug)]
pub struct LandData {
    pub region: RegionInfo,
    /// The region's: 0 general, 1 moderate, 2 adult.
    pub maturity: u8,
    /// One of another simulator has only the fields that a viewer is shown of a distant parcel.
    pub parcel: Parcel,
    /// In square metres.
    pub area: u32,
    /// Of the rectangle around it: south-west, then north-east.
    pub corners: [Vec2; 2],
    /// A point on the parcel, in metres from the region's corner.
    pub position: UVec2,
    pub dwell: f32,
}

pub trait Land: Send + Sync {
    fn parcel_at(&self, point: GridPoint) -> ServiceResult<Option<LandData>>;
}

impl GridPoint {
    /// `None` past the end of the grid.
    pub fn metres(self) -> Option<(u32, u32)> {
        let (west, south) = self.handle.metres();
        west.checked_add(self.x.into()).zip(south.checked_add(self.y.into()))
    }

    /// As OpenSimulator names a parcel to viewers, so that any simulator can find it again: the
    /// handle, X and Y, each little-endian.
    pub fn to_parcel_id(self) -> ParcelId {
        let bits = u128::from(self.handle.0) | u128::from(self.x) << 64 | u128::from(self.y) << 96;
        ParcelId(Uuid::from_bytes(bits.to_le_bytes()))
    }

    /// `None` for an id of another kind. Some have a height between X and Y, which is ignored.
    pub fn from_parcel_id(id: ParcelId) -> Option<Self> {
        let bits = u128::from_le_bytes(id.0.into_bytes());
        let (handle, x, y) = (RegionHandle(bits as u64), (bits >> 64) as u16, (bits >> 96) as u16);
        let (west, south) = handle.metres();
        ((west | south).is_multiple_of(256) && bits >> 112 == 0).then_some(Self { handle, x, y })
    }

    /// As OpenSimulator names an offer of a teleport: the parcel's id, with the height.
    pub fn to_lure_id(self, height: u16) -> Uuid {
        Uuid::from_u128_le(self.to_parcel_id().0.to_u128_le() | u128::from(height) << 80)
    }

    pub fn from_lure_id(id: Uuid) -> Option<(Self, u16)> {
        Some((Self::from_parcel_id(ParcelId(id))?, (id.to_u128_le() >> 80) as u16))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parcel_id_has_opensimulators_bytes() {
        let handle = RegionHandle::from_metres(256_000, 256_256);
        let point = GridPoint { handle, x: 300, y: 20 };
        assert_eq!(point.to_parcel_id().to_string(), "00e90300-00e8-0300-2c01-000014000000");
        assert_eq!(GridPoint::from_parcel_id(point.to_parcel_id()), Some(point));
        assert_eq!(GridPoint::from_parcel_id(ParcelId::from_u128(u128::MAX)), None);
    }
}

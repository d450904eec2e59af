//! Rust values as LLSD.

use super::{Llsd, LlsdMap};
use glam::{Quat, Vec3};
use region_format::{
    AgentId, AssetId, FolderId, GroupId, ItemId, ParcelId, PrimId, RegionHandle, RegionId,
    SessionId,
};
use uuid::Uuid;

macro_rules! from {
    ($($variant:ident: $($source:ty),+;)*) => {$($(
        impl From<$source> for Llsd {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

from! {
    Bool: bool;
    Integer: i8, u8, i16, u16, i32;
    Real: f32, f64;
    String: String, &String, &str;
    Uuid: Uuid, AgentId, AssetId, FolderId, GroupId, ItemId, ParcelId, PrimId, RegionId, SessionId;
    Binary: Vec<u8>, &[u8];
    Array: Vec<Llsd>;
    Map: LlsdMap;
}

impl<const N: usize> From<[Llsd; N]> for Llsd {
    fn from(items: [Llsd; N]) -> Self {
        Self::Array(items.into())
    }
}

impl From<RegionHandle> for Llsd {
    fn from(handle: RegionHandle) -> Self {
        Self::u64(handle.0)
    }
}

impl From<Vec3> for Llsd {
    fn from(vector: Vec3) -> Self {
        Self::from_iter(vector.to_array())
    }
}

impl From<Quat> for Llsd {
    fn from(rotation: Quat) -> Self {
        Self::from_iter(rotation.to_array())
    }
}

/// Collects into an array.
impl<T: Into<Llsd>> FromIterator<T> for Llsd {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

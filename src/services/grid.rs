//! Which regions are running, and where they lie.

use super::ServiceResult;
use region_format::{AgentId, AssetId, RegionHandle, RegionId, RegionSize};
use std::net::SocketAddrV4;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionInfo {
    pub id: RegionId,
    pub name: String,
    pub handle: RegionHandle,
    pub size: RegionSize,
    /// Where viewers send datagrams.
    pub udp: SocketAddrV4,
    /// Where viewers and peers send HTTP, such as `http://127.0.0.1:9000/`.
    pub server_uri: String,
}

impl RegionInfo {
    /// Whether the point, in metres on the grid, lies in this region.
    pub fn contains(&self, x: u32, y: u32) -> bool {
        let (west, south) = self.handle.metres();
        spans(west, self.size, x) && spans(south, self.size, y)
    }

    /// Whether any of it lies between two points, in metres on the grid.
    pub fn reaches_into(&self, low: (u32, u32), high: (u32, u32)) -> bool {
        let (west, south) = self.handle.metres();
        let (x, y) = (west.max(low.0), south.max(low.1));
        x <= high.0 && y <= high.1 && self.contains(x, y)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |ours, theirs| spans(ours, self.size, theirs) || spans(theirs, other.size, ours);
        let (ours, theirs) = (self.handle.metres(), other.handle.metres());
        meet(ours.0, theirs.0) && meet(ours.1, theirs.1)
    }
}

fn spans(start: u32, size: RegionSize, point: u32) -> bool {
    point.checked_sub(start).is_some_and(|offset| offset < size.metres())
}

/// What a remote grid shows of a region, and which changes while the region runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// Its rating as viewers number it: 13, 21 or 42.
    pub access: u8,
    pub owner: AgentId,
    pub map_texture: AssetId,
}

/// Names and values that the grid wants viewers told, such as `map-server-url`.
pub type GridFeatures = Arc<[(String, String)]>;

pub trait Grid: Send + Sync {
    /// Adds or updates a region. Refused if another one overlaps it or has its name.
    fn register(&self, region: RegionInfo) -> ServiceResult<()>;

    fn register_as(&self, region: RegionInfo, _: Listing) -> ServiceResult<()> {
        self.register(region)
    }

    /// As of the region's last look-up. It never waits, and a standalone world keeps none.
    fn listing(&self, _: RegionId) -> Option<Listing> {
        None
    }

    fn features(&self) -> ServiceResult<GridFeatures> {
        Ok(Arc::default())
    }

    /// Gives the grid's map the picture of one cell. A standalone world draws its own on demand.
    fn set_tile(&self, _x: u32, _y: u32, _jpeg: &[u8]) -> ServiceResult<()> {
        Ok(())
    }

    fn deregister(&self, id: RegionId) -> ServiceResult<()>;

    fn by_id(&self, id: RegionId) -> ServiceResult<Option<RegionInfo>>;

    /// Ignores letter case.
    fn by_name(&self, name: &str) -> ServiceResult<Option<RegionInfo>>;

    /// The region that holds a point, in metres on the grid.
    fn by_position(&self, x: u32, y: u32) -> ServiceResult<Option<RegionInfo>>;

    /// Those that reach into the rectangle between two points, in metres on the grid.
    fn in_area(&self, low: (u32, u32), high: (u32, u32)) -> ServiceResult<Vec<RegionInfo>>;

    /// Those whose names hold `part`, in any letter case. One with just that name comes first.
    fn search(&self, part: &str, limit: usize) -> ServiceResult<Vec<RegionInfo>>;

    /// Where people go who have nowhere else to go.
    fn default_region(&self) -> ServiceResult<Option<RegionInfo>>;
}

//! What can be known of this process's regions without waking them, and the land service from it.

use super::{LocalRegion, Published, Simulator};
use crate::scene::land::{Dwell, Extent, Land};
use crate::services::{self, GridPoint, LandData, ServiceError, ServiceResult};
use glam::{UVec2, Vec3};
use region_format::{AgentId, Parcel, RegionSettings, SnapshotError};
use std::sync::Arc;

/// Published every few seconds. It outlasts a region's sleep, but is not stored.
#[derive(Clone, Default)]
pub struct Visitors {
    /// Of all but those on private parcels.
    pub positions: Vec<Vec3>,
    pub telehub: Option<Vec3>,
    pub dwell: Dwell,
}

pub(super) fn unreadable(error: SnapshotError) -> ServiceError {
    ServiceError::Failed(error.to_string())
}

/// These may read the disk, so they are for worker threads.
impl LocalRegion {
    pub fn settings(&self) -> ServiceResult<Arc<RegionSettings>> {
        match &*self.published.load_full() {
            Published::Live(view) => Ok(view.settings.clone()),
            Published::Stored(snapshot) => Ok(snapshot.settings().map_err(unreadable)?.into()),
        }
    }

    fn land(&self) -> ServiceResult<Land> {
        match &*self.published.load_full() {
            Published::Live(view) => Ok(view.land.clone()),
            Published::Stored(snapshot) => {
                Ok(Land::new(self.info.size, snapshot.parcels().map_err(unreadable)?))
            }
        }
    }
}

impl Simulator {
    /// The parcels that are `wanted`, in every region of this process.
    pub fn find_parcels(&self, wanted: impl Fn(&Parcel) -> bool) -> ServiceResult<Vec<LandData>> {
        let mut found = Vec::new();
        for region in self.regions() {
            let land = region.land()?;
            for (parcel, extent) in land.with_extents().filter(|(_, it)| it.square_metres > 0) {
                let parcel = self.with_owner(&region, parcel)?;
                if wanted(&parcel) {
                    found.push(describe(&region, (parcel, extent), extent.anchor)?);
                }
            }
        }
        Ok(found)
    }

    /// Stored land that has no owner becomes the estate owner's when its region wakes.
    fn with_owner(&self, region: &LocalRegion, parcel: &Parcel) -> ServiceResult<Parcel> {
        let mut parcel = parcel.clone();
        if parcel.owner.is_nil() {
            let estate = self.services.estates.of_region(region.info.id)?;
            parcel.owner = estate.owner.unwrap_or(AgentId::NIL);
        }
        Ok(parcel)
    }

    pub(super) fn own_parcel_at(&self, point: GridPoint) -> ServiceResult<Option<LandData>> {
        let Some((x, y)) = point.metres() else { return Ok(None) };
        let region = self.regions().into_iter().find(|region| region.info.contains(x, y));
        let Some(region) = region else { return Ok(None) };
        let position = UVec2::new(x, y) - UVec2::from(region.info.handle.metres());
        let land = region.land()?;
        let parcel = self.with_owner(&region, land.at(position.as_vec2().extend(0.0)))?;
        let extent = land.extent(&parcel);
        describe(&region, (parcel, &extent), position).map(Some)
    }
}

impl services::Land for Simulator {
    fn parcel_at(&self, point: GridPoint) -> ServiceResult<Option<LandData>> {
        let own = self.own_parcel_at(point)?;
        let (None, Some(peers), Some((x, y))) = (&own, self.peers.get(), point.metres()) else {
            return Ok(own);
        };
        let Some(region) = self.services.grid.by_position(x, y)? else { return Ok(None) };
        let position = UVec2::new(x, y) - UVec2::from(region.handle.metres());
        peers.parcel_in(region, position)
    }
}

fn describe(
    region: &LocalRegion,
    (parcel, extent): (Parcel, &Extent),
    position: UVec2,
) -> ServiceResult<LandData> {
    Ok(LandData {
        region: region.info.clone(),
        maturity: region.settings()?.maturity,
        dwell: region.visitors.load().dwell.of(parcel.local_id),
        parcel,
        area: extent.square_metres,
        corners: extent.bounds.corners(),
        position,
    })
}

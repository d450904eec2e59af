//! The running regions of this process.

use crate::services::{Grid, RegionInfo, ServiceError, ServiceResult};
use parking_lot::{Mutex, RwLock};
use region_format::RegionId;

/// Those that are running, and all that ever were in order of their first registration. The first
/// that runs is the default region, which a restart therefore does not change.
#[derive(Default)]
pub struct Regions(RwLock<Vec<RegionInfo>>, Mutex<Vec<RegionId>>);

impl Regions {
    fn find(&self, wanted: impl Fn(&RegionInfo) -> bool) -> ServiceResult<Option<RegionInfo>> {
        Ok(self.0.read().iter().find(|region| wanted(region)).cloned())
    }
}

impl Grid for Regions {
    fn register(&self, region: RegionInfo) -> ServiceResult<()> {
        let mut regions = self.0.write();
        for other in regions.iter().filter(|other| other.id != region.id) {
            if is_same_name(&region.name, &other.name) {
                let refusal = format!("two regions are named {:?}", region.name);
                return Err(ServiceError::Refused(refusal));
            }
            if region.overlaps(other) {
                let refusal = format!("{} overlaps {}", describe(&region), describe(other));
                return Err(ServiceError::Refused(refusal));
            }
        }
        let mut order = self.1.lock();
        if !order.contains(&region.id) {
            order.push(region.id);
        }
        match regions.iter_mut().find(|known| known.id == region.id) {
            Some(known) => *known = region,
            None => regions.push(region),
        }
        Ok(())
    }

    fn deregister(&self, id: RegionId) -> ServiceResult<()> {
        self.0.write().retain(|region| region.id != id);
        Ok(())
    }

    fn by_id(&self, id: RegionId) -> ServiceResult<Option<RegionInfo>> {
        self.find(|region| region.id == id)
    }

    fn by_name(&self, name: &str) -> ServiceResult<Option<RegionInfo>> {
        self.find(|region| is_same_name(&region.name, name))
    }

    fn by_position(&self, x: u32, y: u32) -> ServiceResult<Option<RegionInfo>> {
        self.find(|region| region.contains(x, y))
    }

    fn in_area(&self, low: (u32, u32), high: (u32, u32)) -> ServiceResult<Vec<RegionInfo>> {
        Ok(self.0.read().iter().filter(|region| region.reaches_into(low, high)).cloned().collect())
    }

    fn search(&self, part: &str, limit: usize) -> ServiceResult<Vec<RegionInfo>> {
        let (part, regions) = (part.trim().to_lowercase(), self.0.read());
        let mut found: Vec<_> =
            regions.iter().filter(|region| region.name.to_lowercase().contains(&part)).collect();
        found.sort_by_key(|region| (region.name.len(), &region.name));
        Ok(found.into_iter().take(limit).cloned().collect())
    }

    fn default_region(&self) -> ServiceResult<Option<RegionInfo>> {
        let (regions, order) = (self.0.read(), self.1.lock());
        Ok(order.iter().find_map(|id| regions.iter().find(|it| it.id == *id)).cloned())
    }
}

fn is_same_name(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| name.trim().chars().flat_map(char::to_lowercase));
    one.eq(other)
}

/// Gives the location in cells, as region files do.
fn describe(region: &RegionInfo) -> String {
    let (x, y) = region.handle.metres();
    format!("region {:?} ({} m, at {},{})", region.name, region.size.metres(), x / 256, y / 256)
}

//! Who is in charge of each region, and whom they let in.

use super::ServiceResult;
use region_format::{Estate, RegionId};

pub trait Estates: Send + Sync {
    /// A region that is asked about for the first time joins the default estate.
    fn of_region(&self, region: RegionId) -> ServiceResult<Estate>;

    /// Stores a changed estate, whose revision is one more than that of the estate it was made
    /// from. `false`, with nothing stored, if another change has come between.
    fn store(&self, estate: &Estate) -> ServiceResult<bool>;
}

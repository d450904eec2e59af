//! Who is in charge of each region.

use super::ServiceResult;
use region_format::{AgentId, RegionId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estate {
    pub id: u32,
    pub name: String,
    /// `None` until the first account is made.
    pub owner: Option<AgentId>,
}

pub trait Estates: Send + Sync {
    /// A region that is asked about for the first time joins the default estate.
    fn of_region(&self, region: RegionId) -> ServiceResult<Estate>;
}

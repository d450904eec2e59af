//! A grid's say in who may enter a region.

use super::{AvatarName, RegionInfo, ServiceResult};
use region_format::AgentId;

pub trait Authorization: Send + Sync {
    /// Refused, with words for the person, if they may not.
    fn check(&self, agent: AgentId, name: &AvatarName, region: &RegionInfo) -> ServiceResult<()>;
}

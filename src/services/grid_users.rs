//! Where each person last was, and where they live.

use super::ServiceResult;
use glam::Vec3;
use region_format::{AgentId, RegionId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub region: RegionId,
    pub position: Vec3,
    /// A direction.
    pub look_at: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridUser {
    pub last: Option<Place>,
    pub home: Option<Place>,
}

pub trait GridUsers: Send + Sync {
    fn get(&self, agent: AgentId) -> ServiceResult<GridUser>;

    fn set_last(&self, agent: AgentId, place: Place) -> ServiceResult<()>;

    fn set_home(&self, agent: AgentId, place: Place) -> ServiceResult<()>;

    /// Records where they left, and that they are no longer online.
    fn logged_out(&self, agent: AgentId, place: Place) -> ServiceResult<()> {
        self.set_last(agent, place)
    }
}

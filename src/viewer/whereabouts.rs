//! Finding a person's avatar, on this simulator or another.

use super::{LocalRegion, Simulator};
use crate::services::{RegionInfo, ServiceResult};
use region_format::AgentId;
use std::sync::Arc;

pub enum Whereabouts {
    Local(Arc<LocalRegion>),
    /// As the grid last heard.
    Remote(RegionInfo),
    /// They have just left a region of ours, and the grid has not heard where to.
    Between,
    /// Or logged in, and not yet arrived.
    Offline,
}

impl Simulator {
    /// For worker threads only.
    pub fn whereabouts(&self, agent: AgentId) -> ServiceResult<Whereabouts> {
        if let Some(root) = self.sessions.root_of(agent) {
            return Ok(Whereabouts::Local(root.region.clone()));
        }
        Ok(match self.services.presence.by_agent(agent)?.and_then(|session| session.region) {
            Some(id) if self.region(id).is_some() => Whereabouts::Between,
            Some(id) => {
                self.services.grid.by_id(id)?.map_or(Whereabouts::Offline, Whereabouts::Remote)
            }
            None => Whereabouts::Offline,
        })
    }
}

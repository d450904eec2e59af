//! What the rest of the grid may ask of a region.

use super::{AvatarName, ServiceError, ServiceResult};
use crate::protocol::CircuitCode;
use glam::Vec3;
use region_format::{AgentId, RegionId, SessionId};
use std::net::IpAddr;
use uuid::Uuid;

/// How the place of arrival was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Last,
    Home,
    /// The person named the region and position.
    Chosen,
    /// The centre of the default region, for want of the place that was asked for.
    Default,
}

/// A person whom a region is to expect.
#[derive(Clone, Debug)]
pub struct NewAgent {
    pub id: AgentId,
    pub name: AvatarName,
    pub session: SessionId,
    pub secure_session: SessionId,
    pub circuit_code: CircuitCode,
    /// The unguessable part of the agent's capability URLs.
    pub caps_secret: Uuid,
    /// Within the region's sides. It may be under the ground, which only the region knows.
    pub position: Vec3,
    /// A level unit vector.
    pub look_at: Vec3,
    pub arrival: Arrival,
    /// The viewer's channel and version, as it states them.
    pub viewer: String,
    pub address: IpAddr,
    pub level: i32,
}

impl NewAgent {
    pub fn seed_url(&self, server_uri: &str) -> String {
        format!("{}/cap/{}/seed", server_uri.trim_end_matches('/'), self.caps_secret)
    }
}

/// Why a region turns someone away, in words for that person.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<ServiceError> for Refusal {
    /// A fault's details are for the operator, and may name files or peers.
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::Refused(reason) | ServiceError::Unavailable(reason) => Self(reason),
            ServiceError::Failed(cause) => {
                tracing::error!("a service failed: {cause}");
                Self("The grid could not do that just now. Please try again.".into())
            }
        }
    }
}

pub trait Simulation: Send + Sync {
    /// Returns once the agent's seed capability and circuit code will be honoured.
    fn create_agent(&self, region: RegionId, agent: NewAgent) -> Result<(), Refusal>;

    /// Returns once the presence is gone and its last position is stored. It is no error if the
    /// region has no such session. `reason` is shown to the person.
    fn close_agent(
        &self,
        region: RegionId,
        agent: AgentId,
        session: SessionId,
        reason: &str,
    ) -> ServiceResult<()>;
}

//! What the rest of the grid may ask of a region.

mod agent;
mod state;
mod version;

pub use agent::*;
pub use state::*;
pub use version::*;

use super::{FriendNews, InstantMessage, RegionInfo, ServiceError, ServiceResult};
use glam::Vec3;
use region_format::{AgentId, Object, RegionId, SessionId};
use std::sync::Arc;
use uuid::Uuid;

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

/// The regions of this process, as a login needs them. Calls about an agent wait.
pub trait Reception: Send + Sync {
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

    /// The region with the addresses that a viewer is given; see [`NewAgent::nearby`].
    fn as_seen(&self, region: &RegionInfo, _nearby: Option<std::net::Ipv4Addr>) -> RegionInfo {
        region.clone()
    }
}

/// Carries one region's calls to another. It never waits, so frames may use it.
pub trait Simulation: Send + Sync {
    fn call(&self, from: &RegionInfo, to: &RegionInfo, call: Call, reply: Reply);
}

#[derive(Clone, Debug)]
pub enum Call {
    QueryAccess(AccessQuery),
    CreateAgent(Box<NewAgent>),
    UpdateAgent(Box<AgentState>),
    /// Refused only if it has a tick and the region has no such agent.
    UpdatePosition(AgentPosition),
    /// Tells the region that someone left that they have arrived.
    ReleaseAgent(AgentId),
    /// With a tick it closes only a child agent that has heard nothing later.
    CloseAgent {
        agent: AgentId,
        session: SessionId,
        tick: Option<Tick>,
    },
    CreateObject(Shipment),
    /// This neighbour has just come up.
    Hello(RegionInfo),
    /// For whichever region of that simulator has the recipient. Refused if none does.
    Message(Box<InstantMessage>),
    /// Addressed as a message is.
    Friends(FriendNews),
}

#[derive(Clone, Debug)]
pub struct AccessQuery {
    pub agent: AgentId,
    /// In the destination's frame.
    pub position: Vec3,
    pub by_teleport: bool,
    pub versions: Versions,
}

/// An object that is crossing a border.
#[derive(Clone, Debug)]
pub struct Shipment {
    /// Its root's position is in the destination's frame.
    pub object: Arc<Object>,
    /// The same in each repeat of one crossing. OpenSimulator sends none.
    pub ticket: Option<Uuid>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Done,
    /// To [`Call::QueryAccess`].
    Access(Agreed),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    /// The region said no, in these words for the person.
    #[error("{0}")]
    Refused(String),
    /// The call never got there, so nothing was done.
    #[error("it cannot be reached: {0}")]
    Undelivered(String),
    /// It may or may not have been done.
    #[error("it did not answer: {0}")]
    Unanswered(String),
}

impl From<Refusal> for CallError {
    fn from(Refusal(reason): Refusal) -> Self {
        Self::Refused(reason)
    }
}

pub type Outcome = Result<Answer, CallError>;

/// Takes a call's outcome, on any thread, without waiting. If it is dropped the call is unanswered.
pub struct Reply(Option<Box<dyn FnOnce(Outcome) + Send + Sync>>);

impl Reply {
    pub fn new(take: impl FnOnce(Outcome) + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(take)))
    }

    pub fn unwanted() -> Self {
        Self(None)
    }

    pub fn send(mut self, outcome: Outcome) {
        if let Some(take) = self.0.take() {
            take(outcome);
        }
    }

    pub fn conclude(self, done: Result<(), Refusal>) {
        self.send(done.map(|()| Answer::Done).map_err(Into::into));
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        if let Some(take) = self.0.take() {
            take(Err(CallError::Unanswered("the region dropped the call".into())));
        }
    }
}

//! Who is logged in, and where.

use super::ServiceResult;
use region_format::{AgentId, RegionId, SessionId};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Session {
    pub id: SessionId,
    pub agent: AgentId,
    /// `None` until a region is reported, and while a remote grid is not answering.
    pub region: Option<RegionId>,
}

pub trait Presence: Send + Sync {
    /// Starts a session, in place of any that the agent had.
    fn logged_in(&self, agent: AgentId, session: SessionId) -> ServiceResult<()>;

    /// Refused if the session has ended.
    fn report(&self, session: SessionId, region: RegionId) -> ServiceResult<()>;

    /// Harmless if the session has ended.
    fn logged_out(&self, session: SessionId) -> ServiceResult<()>;

    /// Ends the sessions that a remote grid still has there. Ours end with the process.
    fn log_out_region(&self, _: RegionId) -> ServiceResult<()> {
        Ok(())
    }

    fn by_session(&self, session: SessionId) -> ServiceResult<Option<Session>>;

    /// A remote grid keeps the session's id to itself, and gives the nil id.
    fn by_agent(&self, agent: AgentId) -> ServiceResult<Option<Session>>;

    /// Where those of them are who have arrived in a region.
    fn regions_of(&self, agents: &[AgentId]) -> ServiceResult<BTreeMap<AgentId, RegionId>> {
        let sessions = agents.iter().filter_map(|&agent| self.by_agent(agent).transpose());
        Ok(placed(sessions.collect::<ServiceResult<Vec<_>>>()?))
    }
}

pub(super) fn placed(sessions: Vec<Session>) -> BTreeMap<AgentId, RegionId> {
    sessions.into_iter().filter_map(|session| Some((session.agent, session.region?))).collect()
}

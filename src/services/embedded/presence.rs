//! The sessions of this process.

use crate::services::{Presence, ServiceError, ServiceResult, Session};
use parking_lot::Mutex;
use region_format::{AgentId, RegionId, SessionId};
use std::collections::HashMap;

#[derive(Default)]
pub struct Sessions(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    sessions: HashMap<SessionId, Session>,
    by_agent: HashMap<AgentId, SessionId>,
}

impl Presence for Sessions {
    fn logged_in(&self, agent: AgentId, id: SessionId) -> ServiceResult<()> {
        let mut tables = self.0.lock();
        if let Some(replaced) = tables.by_agent.insert(agent, id) {
            tables.sessions.remove(&replaced);
        }
        tables.sessions.insert(id, Session { id, agent, region: None });
        Ok(())
    }

    fn report(&self, session: SessionId, region: RegionId) -> ServiceResult<()> {
        let mut tables = self.0.lock();
        let ended = || ServiceError::Refused("the session has ended".to_owned());
        tables.sessions.get_mut(&session).ok_or_else(ended)?.region = Some(region);
        Ok(())
    }

    fn logged_out(&self, session: SessionId) -> ServiceResult<()> {
        let mut tables = self.0.lock();
        if let Some(ended) = tables.sessions.remove(&session) {
            tables.by_agent.remove(&ended.agent);
        }
        Ok(())
    }

    fn by_session(&self, session: SessionId) -> ServiceResult<Option<Session>> {
        Ok(self.0.lock().sessions.get(&session).copied())
    }

    fn by_agent(&self, agent: AgentId) -> ServiceResult<Option<Session>> {
        let tables = self.0.lock();
        Ok(tables.by_agent.get(&agent).and_then(|id| tables.sessions.get(id)).copied())
    }
}

//! Who is logged in to the grid, and where they were and live.

use super::endpoint::Endpoint;
use super::memo::Memo;
use super::record::{Form, Record};
use super::refuse;
use crate::protocol::xml::Element;
use crate::services::presence::placed;
use crate::services::{GridUser, GridUsers, Place, Presence, ServiceResult, Session};
use region_format::{AgentId, RegionId, SessionId};
use std::collections::BTreeMap;

/// The grid looks each one up in turn, and must be done within the time-out.
const AGENTS_PER_CALL: usize = 250;

pub struct Sessions {
    endpoint: Endpoint,
    /// Used only while the grid is not answering, so that those who are here can still move about.
    checked: Memo<SessionId, Session>,
}

impl Sessions {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, checked: Memo::new(0) }
    }
}

impl Presence for Sessions {
    fn logged_in(&self, _: AgentId, _: SessionId) -> ServiceResult<()> {
        refuse("Only the grid's own login starts a session.")
    }

    fn report(&self, session: SessionId, region: RegionId) -> ServiceResult<()> {
        let form = Form::new("report").with("SessionID", session).with("RegionID", region);
        if self.endpoint.call(&form)?.is_success() {
            Ok(())
        } else {
            refuse("the session has ended")
        }
    }

    fn logged_out(&self, session: SessionId) -> ServiceResult<()> {
        self.checked.forget(&session);
        // Its only failure is that there is no such session.
        self.endpoint.notify("ending a session", Form::new("logout").with("SessionID", session))
    }

    fn log_out_region(&self, region: RegionId) -> ServiceResult<()> {
        self.endpoint.order(&Form::new("logoutregion").with("RegionID", region))
    }

    fn by_session(&self, id: SessionId) -> ServiceResult<Option<Session>> {
        // The region is not remembered: in an outage it would pass for news of where they are.
        let mut region = None;
        let found = self.checked.find(id, || {
            let reply = self.endpoint.ask(&Form::new("getagent").with("SessionID", id))?;
            let found = reply.record("result").map(|record| session(id, record));
            region = found.and_then(|session| session.region);
            Ok(found)
        })?;
        Ok(found.map(|session| Session { region, ..session }))
    }

    fn by_agent(&self, agent: AgentId) -> ServiceResult<Option<Session>> {
        let reply = self.endpoint.ask(&Form::new("getagents").with_list("uuids", [agent]))?;
        let sessions = reply.records().map(|record| session(SessionId::NIL, record));
        Ok(sessions.max_by_key(|session| session.region.is_some()))
    }

    fn regions_of(&self, agents: &[AgentId]) -> ServiceResult<BTreeMap<AgentId, RegionId>> {
        let mut sessions = Vec::new();
        for some in agents.chunks(AGENTS_PER_CALL) {
            let reply = self.endpoint.ask(&Form::new("getagents").with_list("uuids", some))?;
            sessions.extend(reply.records().map(|record| session(SessionId::NIL, record)));
        }
        Ok(placed(sessions))
    }
}

fn session(id: SessionId, record: &Element) -> Session {
    Session { id, agent: record.id("UserID"), region: record.id::<RegionId>("RegionID").non_nil() }
}

pub struct Places(pub Endpoint);

fn placing(method: &'static str, agent: AgentId, place: Place) -> Form {
    let form = Form::new(method).with("UserID", agent).with("RegionID", place.region);
    form.with_vector("Position", place.position).with_vector("LookAt", place.look_at)
}

impl GridUsers for Places {
    fn get(&self, agent: AgentId) -> ServiceResult<GridUser> {
        // It answers with a failure for one who has never been anywhere.
        let reply = self.0.call(&Form::new("getgriduserinfo").with("UserID", agent))?;
        let place = |kind| {
            let record = reply.record("result")?;
            Some(Place {
                region: record.id::<RegionId>(&format!("{kind}RegionID")).non_nil()?,
                position: record.vector(&format!("{kind}Position")),
                look_at: record.vector(&format!("{kind}LookAt")),
            })
        };
        Ok(GridUser { last: place("Last"), home: place("Home") })
    }

    fn set_last(&self, agent: AgentId, place: Place) -> ServiceResult<()> {
        self.0.order(&placing("setposition", agent, place))
    }

    fn set_home(&self, agent: AgentId, place: Place) -> ServiceResult<()> {
        self.0.order(&placing("sethome", agent, place))
    }

    fn logged_out(&self, agent: AgentId, place: Place) -> ServiceResult<()> {
        self.0.notify("recording a logout", placing("loggedout", agent, place))
    }
}

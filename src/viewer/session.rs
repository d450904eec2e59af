//! One person's stay in one region, as the threads outside that region know it.

use super::LocalRegion;
use super::caps::EventQueue;
use crate::protocol::CircuitCode;
use crate::services::{AvatarName, Lane, NewAgent, Workers};
use parking_lot::RwLock;
use region_format::{AgentId, SessionId};
use std::collections::HashMap;
use std::sync::Arc;
use uuid::Uuid;

pub struct Session {
    pub agent: AgentId,
    pub name: AvatarName,
    pub id: SessionId,
    pub circuit_code: CircuitCode,
    pub region: Arc<LocalRegion>,
    pub events: EventQueue,
    /// Carries their requests to the services, in order.
    pub lane: Lane,
    caps_secret: Uuid,
}

impl Session {
    pub fn new(agent: &NewAgent, region: Arc<LocalRegion>, workers: &Workers) -> Self {
        Self {
            agent: agent.id,
            name: agent.name.clone(),
            id: agent.session,
            circuit_code: agent.circuit_code,
            region,
            events: EventQueue::default(),
            lane: workers.lane(),
            caps_secret: agent.caps_secret,
        }
    }

    pub fn capability_url(&self, name: &str) -> String {
        let server = self.region.info.server_uri.trim_end_matches('/');
        format!("{server}/cap/{}/{name}", self.caps_secret)
    }
}

/// The sessions of every region in the process, by the secret in their capabilities' URLs.
#[derive(Default)]
pub struct Sessions(RwLock<HashMap<Uuid, Arc<Session>>>);

impl Sessions {
    pub fn by_secret(&self, secret: Uuid) -> Option<Arc<Session>> {
        self.0.read().get(&secret).cloned()
    }

    pub fn open(&self, session: Arc<Session>) {
        self.0.write().insert(session.caps_secret, session);
    }

    /// Its capabilities die with it.
    pub fn close(&self, session: &Session) {
        self.0.write().remove(&session.caps_secret);
        session.events.close();
    }

    /// For a region that has failed, and so cannot close them one by one.
    pub fn close_all_in(&self, region: &Arc<LocalRegion>) {
        let mut sessions = self.0.write();
        let ended = sessions.extract_if(|_, session| Arc::ptr_eq(&session.region, region));
        ended.for_each(|(_, session)| session.events.close());
    }
}

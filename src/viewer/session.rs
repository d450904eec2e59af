//! One person's stay in one region, as the threads outside that region know it.

use super::LocalRegion;
use super::caps::{EventQueue, UploadOffers};
use crate::protocol::CircuitCode;
use crate::services::{AvatarName, Lane, NewAgent, Workers};
use parking_lot::RwLock;
use region_format::{AgentId, SessionId};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use uuid::Uuid;

pub struct Session {
    pub agent: AgentId,
    pub name: AvatarName,
    pub id: SessionId,
    /// Never sent over the circuit. The ids of uploads are hashed from it.
    pub secure_id: SessionId,
    pub circuit_code: CircuitCode,
    pub region: Arc<LocalRegion>,
    pub events: EventQueue,
    pub upload_offers: UploadOffers,
    /// Carries their requests to the services, in order.
    pub lane: Lane,
    /// Its viewer has said that it can draw materials on the ground.
    pub draws_pbr_terrain: AtomicBool,
    caps_secret: Uuid,
}

impl Session {
    pub fn new(agent: &NewAgent, region: Arc<LocalRegion>, workers: &Workers) -> Self {
        Self {
            agent: agent.id,
            name: agent.name.clone(),
            id: agent.session,
            secure_id: agent.secure_session,
            circuit_code: agent.circuit_code,
            region,
            events: EventQueue::default(),
            upload_offers: UploadOffers::default(),
            lane: workers.lane(),
            draws_pbr_terrain: AtomicBool::new(false),
            caps_secret: agent.caps_secret,
        }
    }

    fn end(&self) {
        self.events.close();
        self.upload_offers.withdraw_all();
    }

    pub fn capability_url(&self, name: &str) -> String {
        let server = self.region.info.server_uri.trim_end_matches('/');
        format!("{server}/cap/{}/{name}", self.caps_secret)
    }
}

/// The sessions of every region in the process.
#[derive(Default)]
pub struct Sessions {
    /// By the secret in their capabilities' URLs.
    all: RwLock<HashMap<Uuid, Arc<Session>>>,
    /// Each person's session in the region where their avatar is.
    roots: RwLock<HashMap<AgentId, Arc<Session>>>,
}

impl Sessions {
    pub fn by_secret(&self, secret: Uuid) -> Option<Arc<Session>> {
        self.all.read().get(&secret).cloned()
    }

    pub fn count(&self) -> usize {
        self.all.read().len()
    }

    pub fn open(&self, session: Arc<Session>) {
        self.all.write().insert(session.caps_secret, session);
    }

    /// The sessions of these people in every region, whether their avatar is there or not.
    pub fn of(&self, is_wanted: impl Fn(AgentId) -> bool) -> Vec<Arc<Session>> {
        self.all.read().values().filter(|session| is_wanted(session.agent)).cloned().collect()
    }

    pub fn root_of(&self, agent: AgentId) -> Option<Arc<Session>> {
        self.roots.read().get(&agent).cloned()
    }

    pub fn make_root(&self, session: Arc<Session>) {
        self.roots.write().insert(session.agent, session);
    }

    /// Its capabilities die with it.
    pub fn close(&self, session: &Session) {
        if let Entry::Occupied(root) = self.roots.write().entry(session.agent)
            && root.get().caps_secret == session.caps_secret
        {
            root.remove();
        }
        self.all.write().remove(&session.caps_secret);
        session.end();
    }

    /// For a region that has failed, and so cannot close them one by one.
    pub fn close_all_in(&self, region: &Arc<LocalRegion>) {
        self.roots.write().retain(|_, session| !Arc::ptr_eq(&session.region, region));
        let mut sessions = self.all.write();
        let ended = sessions.extract_if(|_, session| Arc::ptr_eq(&session.region, region));
        ended.for_each(|(_, session)| session.end());
    }
}

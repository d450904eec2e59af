//! One person's stay in one region, as the threads outside that region know it.

use super::caps::{EventQueue, UploadOffers};
use super::{LocalRegion, Simulator};
use crate::protocol::CircuitCode;
use crate::services::{AvatarName, CapsPath, Lane, NewAgent, unix_time};
use parking_lot::RwLock;
use region_format::{AgentId, RegionId, SessionId};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;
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
    /// The viewer's channel and version, as it states them.
    pub viewer: String,
    /// Where they logged in from.
    pub address: IpAddr,
    /// When they came to this process, in seconds since 1970.
    pub since: u32,
    pub events: EventQueue,
    pub upload_offers: UploadOffers,
    /// Carries their requests to the services, in order.
    pub lane: Lane,
    /// Its viewer has said that it can draw materials on the ground.
    pub draws_pbr_terrain: AtomicBool,
    /// See [`NewAgent::nearby`].
    pub nearby: Option<std::net::Ipv4Addr>,
    /// The HTTP port, as their viewer reaches it.
    pub server_uri: String,
    caps_secret: Uuid,
}

impl Session {
    pub fn new(agent: &NewAgent, region: Arc<LocalRegion>, simulator: &Simulator) -> Self {
        // One lane for all their regions keeps their requests in order as they travel.
        let others = simulator.sessions.of_one(agent.id);
        let lane = others.first().map(|other| other.lane.clone());
        let same_login = others.iter().find(|other| other.id == agent.session);
        let server_uri = simulator.addresses.server_uri(agent.nearby);
        Self {
            nearby: agent.nearby,
            server_uri: server_uri.unwrap_or_else(|| region.info.server_uri.clone()),
            agent: agent.id,
            name: agent.name.clone(),
            id: agent.session,
            secure_id: agent.secure_session,
            circuit_code: agent.circuit_code,
            region,
            viewer: agent.viewer.clone(),
            address: agent.address,
            since: same_login.map_or_else(unix_time, |other| other.since),
            events: EventQueue::default(),
            upload_offers: UploadOffers::default(),
            lane: lane.unwrap_or_else(|| simulator.workers.lane()),
            draws_pbr_terrain: AtomicBool::new(false),
            caps_secret: Uuid::new_v4(),
        }
    }

    fn end(&self) {
        self.events.close();
        self.upload_offers.withdraw_all();
    }

    pub fn capability_url(&self, name: &str) -> String {
        let server = self.server_uri.trim_end_matches('/');
        format!("{server}/cap/{}/{name}", self.caps_secret)
    }
}

/// The sessions of every region in the process.
#[derive(Default)]
pub struct Sessions(RwLock<Index>);

#[derive(Default)]
struct Index {
    /// By the secret in their capabilities' URLs, each with the path of its seed.
    all: HashMap<Uuid, (Arc<Session>, CapsPath)>,
    seeds: HashMap<CapsPath, Arc<Session>>,
    by_agent: HashMap<AgentId, Vec<Arc<Session>>>,
    /// Each person's session in the region where their avatar is.
    roots: HashMap<AgentId, Arc<Session>>,
}

impl Sessions {
    pub fn count(&self) -> usize {
        self.0.read().all.len()
    }

    pub fn by_secret(&self, secret: Uuid) -> Option<Arc<Session>> {
        self.0.read().all.get(&secret).map(|(session, _)| session.clone())
    }

    pub fn by_seed(&self, path: &CapsPath) -> Option<Arc<Session>> {
        self.0.read().seeds.get(path).cloned()
    }

    pub fn open(&self, session: Arc<Session>, seed: CapsPath) {
        self.0.write().by_agent.entry(session.agent).or_default().push(session.clone());
        self.set_seed(&session, seed);
    }

    /// The earlier seed stops working. What it granted does not.
    pub fn set_seed(&self, session: &Arc<Session>, seed: CapsPath) {
        let mut index = self.0.write();
        if let Some((_, earlier)) =
            index.all.insert(session.caps_secret, (session.clone(), seed.clone()))
        {
            index.seeds.remove(&earlier);
        }
        index.seeds.insert(seed, session.clone());
    }

    /// The sessions of these people in every region, whether their avatar is there or not.
    pub fn of(&self, is_wanted: impl Fn(AgentId) -> bool) -> Vec<Arc<Session>> {
        let index = self.0.read();
        index
            .by_agent
            .iter()
            .filter(|(agent, _)| is_wanted(**agent))
            .flat_map(|(_, all)| all)
            .cloned()
            .collect()
    }

    pub fn of_one(&self, agent: AgentId) -> Vec<Arc<Session>> {
        self.0.read().by_agent.get(&agent).cloned().unwrap_or_default()
    }

    pub fn in_region(&self, agent: AgentId, region: RegionId) -> Option<Arc<Session>> {
        self.0.read().by_agent.get(&agent)?.iter().find(|it| it.region.info.id == region).cloned()
    }

    /// One for each person whose avatar is in this process.
    pub fn roots(&self) -> Vec<Arc<Session>> {
        self.0.read().roots.values().cloned().collect()
    }

    pub fn root_of(&self, agent: AgentId) -> Option<Arc<Session>> {
        self.0.read().roots.get(&agent).cloned()
    }

    /// The root, or else any other that they have in this process.
    pub fn nearest(&self, agent: AgentId) -> Option<Arc<Session>> {
        let index = self.0.read();
        index.roots.get(&agent).or_else(|| index.by_agent.get(&agent)?.first()).cloned()
    }

    pub fn make_root(&self, session: Arc<Session>) {
        self.0.write().roots.insert(session.agent, session);
    }

    /// Their next region may have made its own session the root already.
    pub fn make_child(&self, session: &Session) {
        if let Entry::Occupied(root) = self.0.write().roots.entry(session.agent)
            && root.get().caps_secret == session.caps_secret
        {
            root.remove();
        }
    }

    /// Its capabilities die with it.
    pub fn close(&self, session: &Session) {
        self.make_child(session);
        let mut index = self.0.write();
        if let Some((_, seed)) = index.all.remove(&session.caps_secret) {
            index.seeds.remove(&seed);
        }
        if let Entry::Occupied(mut theirs) = index.by_agent.entry(session.agent) {
            theirs.get_mut().retain(|other| other.caps_secret != session.caps_secret);
            if theirs.get().is_empty() {
                theirs.remove();
            }
        }
        drop(index);
        session.end();
    }

    /// For a region that has failed, and so cannot close them one by one.
    pub fn close_all_in(&self, region: &Arc<LocalRegion>) {
        let all = self.of(|_| true);
        all.iter().filter(|it| Arc::ptr_eq(&it.region, region)).for_each(|it| self.close(it));
    }
}

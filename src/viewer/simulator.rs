//! What all the regions of one process share.

use super::region::Unreachable;
use super::restrictions::Restrictions;
use super::topics::friends::ShownOnline;
use super::topics::handover::Claims;
use super::{Farewell, Mailbox, Papers, Region, Sessions};
use crate::scene::SceneView;
use crate::services::{NewAgent, Refusal, RegionInfo, ServiceError, ServiceResult};
use crate::services::{Reception, Services, Simulation, Version, Workers};
use crate::settings::Settings;
use crate::transfer::{Gateway, SameGrid, Tally};
use arc_swap::ArcSwap;
use glam::Vec3;
use parking_lot::RwLock;
use region_format::{AgentId, Estate, RegionId, SessionId, Snapshot};
use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

pub struct Simulator {
    pub settings: Settings,
    pub addresses: super::Addresses,
    pub services: Services,
    pub workers: Workers,
    pub sessions: Sessions,
    pub shown_online: ShownOnline,
    pub claims: Claims,
    pub programs: super::scripting::Compiled,
    pub outside: super::scripting::library::outside::Outside,
    pub quotas: super::quotas::Quotas,
    pub restrictions: Restrictions,
    /// Reaches the regions of other processes. A standalone world has none.
    pub remote: OnceLock<Arc<dyn Simulation>>,
    /// The same, for land data.
    pub peers: OnceLock<crate::services::remote::Client>,
    pub gateway: ArcSwap<Box<dyn Gateway>>,
    regions: RwLock<Vec<Arc<LocalRegion>>>,
    /// As last changed, by id: a region that is waking may have read an older revision.
    estates: RwLock<HashMap<u32, Estate>>,
    logins_open: AtomicBool,
}

/// A region of this process as other threads know it, whether it is awake or not.
pub struct LocalRegion {
    pub info: RegionInfo,
    /// The address that its UDP port listens on.
    pub interface: Ipv4Addr,
    pub max_agents: u32,
    pub max_prims: Option<u32>,
    pub default_landing: Option<Vec3>,
    pub mailbox: Mailbox,
    /// Readers take no lock, and the region never waits for them.
    pub published: ArcSwap<Published>,
    pub visitors: ArcSwap<super::Visitors>,
    pub census: super::census::Desk,
    pub travels: Tally,
    pub npcs: super::topics::npcs::Roster,
    /// When somebody last logged in to it.
    pub last_login: parking_lot::Mutex<Option<std::time::Instant>>,
    /// Seconds since 1970 began.
    pub started: u32,
    /// Since it was started.
    pub has_woken: AtomicBool,
    /// Held while the grid is told of it, so that nothing lists it again once it has left.
    pub has_left_grid: parking_lot::Mutex<bool>,
    /// Here so that it outlasts the region's sleep. Only the region itself locks it.
    pub baked_terrain: parking_lot::Mutex<crate::scene::terraform::Baked>,
}

impl LocalRegion {
    pub fn is_awake(&self) -> bool {
        matches!(**self.published.load(), Published::Live(_))
    }

    /// It sleeps with handovers to settle, objects on their way out or scripts with work to do.
    pub fn has_unfinished_business(&self) -> bool {
        let Published::Stored(snapshot) = &**self.published.load() else { return false };
        snapshot.handovers().is_ok_and(|all| !all.is_empty())
            || snapshot.crossings().is_ok_and(|all| all.values().any(|it| it.is_departure()))
            || snapshot.has_busy_scripts()
    }
}

pub enum Published {
    /// The region is asleep, and this mapped file is all there is of it.
    Stored(Arc<Snapshot>),
    /// As of the last frame that changed anything.
    Live(Box<SceneView>),
}

impl Simulator {
    pub fn new(
        settings: Settings,
        addresses: super::Addresses,
        services: Services,
        workers: Workers,
    ) -> Self {
        let (sessions, shown_online, claims, regions, estates, logins_open) = Default::default();
        Self {
            settings,
            addresses,
            services,
            workers,
            sessions,
            shown_online,
            claims,
            programs: Default::default(),
            outside: Default::default(),
            quotas: Default::default(),
            restrictions: Restrictions::default(),
            remote: OnceLock::new(),
            peers: OnceLock::new(),
            gateway: ArcSwap::from_pointee(Box::new(SameGrid)),
            regions,
            estates,
            logins_open,
        }
    }

    pub fn add_region(&self, region: Arc<LocalRegion>) {
        self.regions.write().push(region);
    }

    /// For a region that has stopped. Its neighbours here forget it at once.
    pub fn remove_region(&self, id: RegionId) {
        self.regions.write().retain(|region| region.info.id != id);
        self.outside.forget_region(id);
        for other in self.awake_regions() {
            other.mailbox.notify(move |region| super::travel::forget_neighbour(region, id));
        }
    }

    pub fn regions(&self) -> Vec<Arc<LocalRegion>> {
        self.regions.read().clone()
    }

    pub fn region(&self, id: RegionId) -> Option<Arc<LocalRegion>> {
        self.regions.read().iter().find(|region| region.info.id == id).cloned()
    }

    /// For worker threads only. Has `command` run in the region where the person's avatar is, and
    /// says whether there is one. They may have left by the time that it runs.
    pub fn with_person(
        &self,
        agent: AgentId,
        command: impl FnOnce(&mut Region) + Send + 'static,
    ) -> bool {
        let root = self.sessions.root_of(agent);
        root.is_some_and(|session| session.region.mailbox.post(command).is_ok())
    }

    pub fn awake_regions(&self) -> Vec<Arc<LocalRegion>> {
        self.regions.read().iter().filter(|region| region.is_awake()).cloned().collect()
    }

    /// Wakes the regions that were left with handovers, and gives a test of whether all are settled.
    /// Those with other unfinished business are woken too, but are not waited for.
    pub fn settle_handovers(&self) -> impl Fn() -> bool + use<> {
        let is_settled = |region: &LocalRegion| match &**region.published.load() {
            Published::Stored(snapshot) => snapshot.handovers().is_ok_and(|all| all.is_empty()),
            Published::Live(view) => view.handovers.is_empty(),
        };
        let mut regions = self.regions();
        for region in regions.iter().filter(|region| region.has_unfinished_business()) {
            region.mailbox.notify(|_| ());
        }
        regions.retain(|region| !is_settled(region) && region.mailbox.post(|_| ()).is_ok());
        move || regions.iter().all(|region| is_settled(region))
    }

    pub fn note_estate(&self, estate: Estate) {
        let mut estates = self.estates.write();
        if estates.get(&estate.id).is_none_or(|known| known.revision < estate.revision) {
            estates.insert(estate.id, estate);
        }
    }

    pub fn estate_newer_than(&self, held: &Estate) -> Option<Estate> {
        self.estates.read().get(&held.id).filter(|known| known.revision > held.revision).cloned()
    }

    pub fn oldest_protocol(&self) -> Version {
        Version::from_number(self.settings.travel.min_protocol)
    }

    pub fn set_logins_open(&self, open: bool) {
        self.logins_open.store(open, Ordering::SeqCst);
    }

    pub fn logins_are_open(&self) -> bool {
        self.logins_open.load(Ordering::SeqCst)
    }
}

impl Reception for Simulator {
    fn as_seen(&self, region: &RegionInfo, nearby: Option<Ipv4Addr>) -> RegionInfo {
        match nearby.and_then(|nearby| Some((nearby, self.region(region.id)?))) {
            Some((ip, local)) => self.addresses.seen_from(ip, region.clone(), local.interface),
            None => region.clone(),
        }
    }

    fn create_agent(&self, region: RegionId, agent: NewAgent) -> Result<(), Refusal> {
        let region = self.region(region).ok_or(Unreachable)?;
        let papers = Papers::gather(&self.services, &agent, &region.info)?;
        region.mailbox.ask(|region| region.admit(agent, papers))?
    }

    fn close_agent(
        &self,
        region: RegionId,
        agent: AgentId,
        session: SessionId,
        reason: &str,
    ) -> ServiceResult<()> {
        let Some(region) = self.region(region) else { return Ok(()) };
        let farewell = Farewell::Kick(reason.into());
        // Nothing is sent: the channel closes when the save is done, or was not needed.
        let (saving, saved) = crossbeam::channel::bounded::<()>(0);
        let asked = region.mailbox.ask(move |region| {
            if region.session(agent).is_ok_and(|current| current.id == session) {
                region.remove_viewer(agent, farewell, move || drop(saving));
            }
        });
        asked.map_err(|error| ServiceError::Failed(error.to_string()))?;
        let _ = saved.recv();
        Ok(())
    }
}

//! Puts regions and routes together, with no socket and no scheduler: the server adds those, and
//! tests add a virtual network and clock.

use super::awake::Parts;
use super::backup::{Storage, last_written, recover};
use super::config::{Config, RegionConfig};
use super::data_folder::DataFolder;
use super::runner::{RegionControl, Runner};
use super::status::RegionStatus;
use super::watchdog::News;
use crate::services::library::Library;
use crate::services::{RegionInfo, Services, Workers, defaults};
use crate::settings::Interfaces;
use crate::viewer::Addresses;
use crate::viewer::grid_info::GridInfo;
use crate::viewer::map_tiles::MapTiles;
use crate::viewer::{LocalRegion, Mailbox, Published, Router, Simulator, Wire};
use anyhow::{Context, Result, ensure};
use arc_swap::ArcSwap;
use crossbeam::channel::{Receiver, Sender, unbounded};
use parking_lot::RwLock;
use region_format::{AgentId, RegionContent, RegionSize, RegionStore, Snapshot};
use std::io;
use std::net::SocketAddrV4;
use std::sync::Arc;
use std::time::Instant;

/// These mostly wait, so their number does not follow the cores'.
const SERVICE_THREADS: usize = 8;
/// Each call to a grid waits for a round trip.
const GRID_SERVICE_THREADS: usize = 32;
const LOGIN_THREADS: usize = 4;
const DISK_THREADS: usize = 2;
const JOURNAL_THREADS: usize = 4;

pub struct Wiring {
    pub simulator: Arc<Simulator>,
    pub router: Arc<Router>,
    pub login_uri: String,
    pub(super) folder: DataFolder,
    logins: Workers,
    disk: Workers,
    journal: Workers,
    /// While it is held for writing, no region's journal grows.
    pub(super) standstill: Arc<RwLock<()>>,
    /// From the regions to the watchdog. Each sends a few in one run, or one each time it wakes.
    pub(super) news: (Sender<News>, Receiver<News>),
}

impl Wiring {
    pub fn new(config: &Config, mut services: Services, http_port: u16) -> Result<Self> {
        let file = config.settings.default_library.as_ref();
        let file = file.map(|file| config.folder.root().join(file));
        let library =
            Library::open(&config.settings.library_name, file.as_deref(), &*services.assets);
        services.library = Arc::new(library.context("cannot load the library")?);
        let remote = config.settings.grid.as_ref();
        let threads = remote.map_or(SERVICE_THREADS, |_| GRID_SERVICE_THREADS);
        let workers = Workers::start("services", threads)?;
        let addresses = Addresses::new(&config.settings, http_port, Interfaces::of_this_machine()?);
        let simulator =
            Arc::new(Simulator::new(config.settings.clone(), addresses, services, workers));
        simulator.restrictions.set_bans(&simulator.services.bans.all()?);
        let login_uri = config.login_uri(http_port);
        let elsewhere = remote.and_then(|grid| Some(format!("{}/", grid.login_url.as_ref()?)));
        let grid =
            GridInfo::new(&config.settings.grid_name, elsewhere.as_ref().unwrap_or(&login_uri));
        let logins = Workers::start("login", LOGIN_THREADS)?;
        let router =
            Arc::new(Router::new(simulator.clone(), grid, logins.clone(), MapTiles::start()?)?);
        let (folder, disk) = (config.folder.clone(), Workers::start("disk", DISK_THREADS)?);
        let journal = Workers::start("journal", JOURNAL_THREADS)?;
        let (standstill, news) = (Arc::default(), unbounded());
        Ok(Self { simulator, router, login_uri, folder, logins, disk, journal, standstill, news })
    }

    pub fn workers_are_idle(&self) -> bool {
        let all = [
            &self.logins,
            &self.simulator.workers,
            &self.router.map.worker,
            &self.disk,
            &self.journal,
        ];
        all.into_iter().all(Workers::is_idle)
            && self.simulator.outside.is_idle()
            && self.router.peers.iter().all(|it| it.are_idle())
    }

    /// Maps the region's content, opens its port and registers it with the grid. It starts asleep.
    pub fn open_region(
        &self,
        config: &RegionConfig,
        now: Instant,
        wake: impl Fn() + Send + Sync + 'static,
        bind: impl FnOnce(Mailbox) -> io::Result<Arc<dyn Wire>>,
    ) -> Result<(Runner, RegionControl)> {
        let store = RegionStore::open(self.folder.region_dir(config.id))?;
        let store = Arc::new(store.keeping(self.simulator.settings.snapshots_kept as usize));
        let snapshot = latest_or_new(&store, config)?;
        let (mailbox, inbox) = Mailbox::new(wake);
        let wire = bind(mailbox.clone())
            .with_context(|| format!("cannot listen on UDP port {}", config.bind))?;
        let info = RegionInfo {
            id: config.id,
            name: config.name.clone(),
            handle: config.handle,
            size: config.size,
            udp: SocketAddrV4::new(config.external_host, wire.port()),
            server_uri: self.login_uri.clone(),
        };
        let local = Arc::new(LocalRegion {
            info,
            interface: *config.bind.ip(),
            max_agents: config.max_agents,
            max_prims: config.max_prims,
            visitors: ArcSwap::default(),
            census: Default::default(),
            travels: Default::default(),
            baked_terrain: Default::default(),
            last_login: Default::default(),
            npcs: Default::default(),
            started: crate::services::unix_time(),
            has_woken: Default::default(),
            has_left_grid: Default::default(),
            default_landing: config.default_landing,
            mailbox,
            published: ArcSwap::from_pointee(Published::Stored(Arc::new(snapshot))),
        });
        super::membership::join(&self.simulator.services, &local)?;
        self.simulator.add_region(local.clone());
        let (disk, journal) = (self.disk.clone(), self.journal.clone());
        let storage = Storage { store, disk, journal, standstill: self.standstill.clone() };
        let (simulator, news) = (self.simulator.clone(), self.news.0.clone());
        let mut status = RegionStatus::stopped(config);
        status.backup.saved_at = last_written(&self.folder.region_dir(config.id));
        Ok(Runner::new(Parts { local, simulator, wire, storage, news }, inbox, status, now))
    }
}

/// What a region holds before anything is put in it.
pub fn new_content(config: &RegionConfig) -> RegionContent {
    let mut content = RegionContent::new(config.size, AgentId::NIL);
    content.settings.terrain_textures = defaults::TERRAIN.map(|layer| layer.asset);
    content
}

fn latest_or_new(store: &RegionStore, config: &RegionConfig) -> Result<Snapshot> {
    let Some(snapshot) = recover(store)? else {
        return Ok(store.save(&new_content(config))?);
    };
    check_size(snapshot.summary().size, config).map(|()| snapshot)
}

pub(super) fn check_size(stored: RegionSize, config: &RegionConfig) -> Result<()> {
    let (stored, wanted) = (stored.metres(), config.size.metres());
    ensure!(
        stored == wanted,
        "its content is {stored} m across, but its region file says {wanted} m; put the size \
         back, or give it a new RegionUUID to start it empty"
    );
    Ok(())
}

//! The running server as the admin port has it: its regions as they are now, and what can be done
//! to them. Every call but those of [`Monitor`] may wait, and may be made from any thread.

mod commands;
mod evacuation;
mod names;
mod recovery;
mod runs;
mod saving;
mod slot;

pub use recovery::MAX_RESTARTS;

use super::data_folder::DataFolder;
use super::health::Pulse;
use super::scheduler::Scheduler;
use super::status::{Monitor, RegionStatus, ServerStatus};
use super::timing::FrameHistory;
use super::wiring::Wiring;
use crate::net::Network;
use crate::viewer::map_tiles::MapTiles;
use crate::viewer::{LocalRegion, Simulator};
use crossbeam::atomic::AtomicCell;
use parking_lot::{Mutex, RwLock};
use region_format::RegionId;
use slot::Slot;
use std::sync::Arc;
use std::time::Instant;

pub struct Control {
    pub simulator: Arc<Simulator>,
    pub folder: DataFolder,
    pub(super) wiring: Wiring,
    pub(super) network: Arc<Network>,
    pub(super) stage: AtomicCell<Stage>,
    /// `None` after the shutdown.
    scheduler: RwLock<Option<Scheduler>>,
    slots: RwLock<Vec<Arc<Slot>>>,
    /// Held while the region files are changed.
    region_files: Mutex<()>,
    started: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Starting,
    Ready,
    Stopping,
}

impl Control {
    /// With no region yet.
    pub(super) fn new(wiring: Wiring, network: Arc<Network>, scheduler: Scheduler) -> Self {
        Self {
            simulator: wiring.simulator.clone(),
            folder: wiring.folder.clone(),
            wiring,
            network,
            stage: AtomicCell::new(Stage::Starting),
            scheduler: RwLock::new(Some(scheduler)),
            slots: RwLock::default(),
            region_files: Mutex::default(),
            started: Instant::now(),
        }
    }

    /// From now on no region starts, and commands that wait for people to leave wait no longer.
    pub fn begin_shutdown(&self) {
        self.stage.store(Stage::Stopping);
        self.simulator.set_logins_open(false);
    }

    pub fn is_stopping(&self) -> bool {
        self.stage.load() == Stage::Stopping
    }

    fn slots(&self) -> Vec<Arc<Slot>> {
        self.slots.read().clone()
    }

    pub(super) fn pulses(&self) -> Vec<(Arc<LocalRegion>, Arc<Pulse>)> {
        let running = self.slots().into_iter().filter_map(|slot| slot.gauges());
        running.map(|gauges| (gauges.local, gauges.pulse)).collect()
    }

    pub fn map_tiles(&self) -> &MapTiles {
        &self.wiring.router.map
    }

    /// The status without the regions' `frames`, which take the most work to sum up.
    pub fn vitals(&self) -> ServerStatus {
        self.status_with(Self::vitals_of)
    }

    fn status_of(&self, slot: &Slot) -> RegionStatus {
        let frames = slot.gauges().map(|gauges| gauges.history.summary());
        RegionStatus { frames: frames.unwrap_or_default(), ..self.vitals_of(slot) }
    }

    fn vitals_of(&self, slot: &Slot) -> RegionStatus {
        let stage = self.stage.load();
        slot.status(stage == Stage::Starting, self.network.is_running())
    }

    fn status_with(&self, of_region: fn(&Self, &Slot) -> RegionStatus) -> ServerStatus {
        ServerStatus {
            version: env!("CARGO_PKG_VERSION").into(),
            uptime_seconds: self.started.elapsed().as_secs(),
            ready: self.stage.load() == Stage::Ready,
            logins_open: self.simulator.logins_are_open()
                && !self.simulator.restrictions.logins_are_off(),
            sessions: self.simulator.sessions.count(),
            circuits: self.network.circuits(),
            network: self.network.stats(),
            regions: self.slots().iter().map(|slot| of_region(self, slot)).collect(),
        }
    }
}

impl Monitor for Control {
    fn status(&self) -> ServerStatus {
        self.status_with(Self::status_of)
    }

    fn histories(&self) -> Vec<(RegionId, Arc<FrameHistory>)> {
        let running = self.slots().into_iter().filter_map(|slot| slot.gauges());
        running.map(|gauges| (gauges.local.info.id, gauges.history)).collect()
    }
}

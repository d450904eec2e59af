//! A region from its loading until it may be unloaded: its frames, and its backup beside them.

use super::backup::{Backup, Storage, recover};
use super::heartbeat::Heartbeat;
use super::watchdog::News;
use super::workshop::AssetWorkshop;
use crate::profiler::Phase;
use crate::scene::{Revision, Scene};
use crate::viewer::{Claim, LocalRegion, Region, Simulator, Wire, scripting};
use anyhow::{Context, Result, anyhow};
use crossbeam::channel::Sender;
use region_format::Snapshot;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Long enough that logging straight back in finds the region awake.
const SLEEP_AFTER: Duration = Duration::from_secs(30);

/// What a region is made from, each time that it wakes.
#[derive(Clone)]
pub struct Parts {
    pub local: Arc<LocalRegion>,
    pub simulator: Arc<Simulator>,
    pub wire: Arc<dyn Wire>,
    pub storage: Storage,
    pub news: Sender<News>,
}

pub struct Awake {
    pub heartbeat: Heartbeat,
    pub backup: Backup,
    last_wanted: Instant,
    /// Those who wait for a snapshot of so much.
    savers: Vec<(Revision, Sender<Result<()>>)>,
}

impl Awake {
    /// Loads settings, estate, land and prims. It waits for the disk.
    pub fn load(parts: Parts, now: Instant) -> Result<Self> {
        let Parts { local, simulator, wire, storage, .. } = parts;
        let snapshot = recover(&storage.store)?.context("its snapshots are gone")?;
        let estate = simulator.services.estates.of_region(local.info.id)?;
        let mut scene = Scene::new(snapshot.load()?, estate)?;
        let (assets, workers) = (simulator.services.assets.clone(), simulator.workers.clone());
        scene.set_workshop(Arc::new(AssetWorkshop { assets, workers }));
        let heartbeat = Heartbeat::new(Region::new(now, local, simulator, wire, scene));
        let backup = Backup::new(storage, heartbeat.region.scene.view(), snapshot, now);
        Ok(Self { heartbeat, backup, last_wanted: now, savers: Vec::new() })
    }

    /// `done` hears once all that has changed so far is in a snapshot.
    pub fn save(&mut self, done: Sender<Result<()>>) {
        self.savers.push((self.heartbeat.region.scene.revision(), done));
    }

    /// For a region that has ended. It waits for the work that the region began, and gives the
    /// claims that must last until its next run has taken up the handovers that are left.
    pub fn wind_up(self) -> Vec<Claim> {
        let region = &self.heartbeat.region;
        region.transit.wait_for_workers();
        let claim = |item| region.simulator.claims.take_over(item);
        self.backup.wind_up().into_iter().map(claim).collect()
    }

    /// Keeps the backup going. Once the region may be unloaded, it gives the snapshot that holds it.
    pub fn look_after(&mut self, now: Instant, stopping: bool) -> Result<Option<Arc<Snapshot>>> {
        let region = &self.heartbeat.region;
        // A stop does not wait for a disk or a service that is failing: the next start goes on.
        let hands_over = match stopping {
            true => region.transit.is_advancing() && self.backup.trouble().is_none(),
            false => !region.transit.is_idle(),
        };
        let deserted = region.is_deserted() && !hands_over;
        let is_counting = region.overstays.is_counting() || region.countdown.is_some();
        if !deserted || region.awaits_durability() || is_counting {
            self.last_wanted = now;
        }
        let is_left_alone = deserted && (stopping || now >= self.last_wanted + SLEEP_AFTER);
        let scripts_due = scripting::next_due(region).filter(|_| is_left_alone && !stopping);
        let unwanted = is_left_alone && scripts_due.is_none();
        if unwanted {
            scripting::store_all(&mut self.heartbeat.region);
        }
        self.heartbeat.region.scene.pause_physics(is_left_alone);
        self.heartbeat.publish();

        let (region, backup) = (&mut self.heartbeat.region, &mut self.backup);
        let was_failing = backup.trouble().is_some();
        let hurry = unwanted || self.savers.iter().any(|(of, _)| *of > backup.snapshotted());
        self.heartbeat.recorder.time(Phase::Backup, || {
            backup.tend(now, &region.local, &region.simulator.settings, hurry);
            region.note_durable(backup.durable());
        });
        self.savers.retain(|(wanted, done)| {
            let outcome = match backup.trouble() {
                _ if *wanted <= backup.snapshotted() => Ok(()),
                Some(error) => Err(anyhow!("{error:#}")),
                None => return true,
            };
            let _ = done.send(outcome);
            false
        });
        match backup.trouble() {
            Some(error) if unwanted && stopping => return Err(anyhow!("{error:#}")),
            Some(_) if !was_failing => region.alert_everyone(
                "The region cannot be saved just now, so what you change here may be lost.",
            ),
            _ => {}
        }
        let revision = region.scene.revision();
        let until =
            if backup.durable() == revision { scripts_due } else { scripts_due.and(Some(now)) };
        self.heartbeat.doze(until.filter(|_| self.savers.is_empty()));
        Ok(self.backup.snapshot_of(revision).filter(|_| unwanted).cloned())
    }
}

//! What an operator can do to one region while the others run.

use super::Control;
use super::runs::Run;
use super::slot::Slot;
use crate::host::Rejection;
use crate::host::config::{RegionConfig, find_region, load_regions};
use crate::host::membership::{leave, settle_estates};
use crate::host::region_edits::{self, Added, NewRegion, Removed};
use crate::host::status::{RegionState, RegionStatus};
use crate::host::wiring::check_size;
use crate::viewer::restart::{self, MAX_DELAY_SECONDS};
use anyhow::{Context, Result};
use region_format::RegionId;
use std::sync::Arc;
use std::time::Instant;

const STOPPING: &str = "The region is shutting down.";
const RESTARTING: &str = "The region is restarting.";

impl Control {
    /// Reads the region files again, so it also starts a region that is new in them.
    pub fn start_region(&self, name: &str) -> Result<RegionStatus> {
        self.command(name, |slot, run| {
            if run.as_ref().is_some_and(|run| !run.is_ending()) {
                return Err(Rejection::conflict(format!("region {name:?} is running already")));
            }
            let config = self.reread(slot)?;
            let _ = self.end_run(slot, run, RegionState::Stopped)?;
            self.start_anew(slot, run, &config).map(|()| self.status_of(slot))
        })
    }

    /// Until it is started, or the server is.
    pub fn stop_region(&self, name: &str) -> Result<RegionStatus> {
        self.command(name, |slot, run| {
            self.stop(slot, run, STOPPING)?;
            Ok(self.status_of(slot))
        })
    }

    /// A fault in the region files is found before anybody is disturbed.
    pub fn restart_region(&self, name: &str) -> Result<RegionStatus> {
        self.command(name, |slot, run| {
            let config = self.reread(slot)?;
            self.stop(slot, run, RESTARTING)?;
            self.start_anew(slot, run, &config).map(|()| self.status_of(slot))
        })
    }

    /// Returns at once. People are warned until the time is up.
    pub fn plan_restart(&self, name: &str, seconds: u32) -> Result<RegionStatus> {
        if seconds > MAX_DELAY_SECONDS {
            return Err(Rejection::invalid(format!("the delay is {MAX_DELAY_SECONDS} s at most")));
        }
        self.command(name, |slot, run| {
            self.reread(slot)?;
            let is_down = || Rejection::conflict(format!("region {name:?} is not running"));
            let mailbox = &run.as_ref().ok_or_else(is_down)?.local.mailbox;
            mailbox.ask(move |region| restart::schedule(region, seconds))?;
            Ok(self.status_of(slot))
        })
    }

    pub(in crate::host) fn restart_as_planned(&self, id: RegionId) {
        let Some(local) = self.simulator.region(id) else { return };
        if let Err(error) = self.restart_region(&local.info.name) {
            tracing::error!(region = local.info.name, "the planned restart failed: {error:#}");
            local.mailbox.notify(|region| region.alert_everyone("The region could not restart."));
        }
    }

    /// If the region does not start, it is not added.
    pub fn add_region(&self, new: &NewRegion) -> Result<Added> {
        let _files = self.region_files.lock();
        let (settings, grid) = (&self.simulator.settings, &*self.simulator.services.grid);
        let (added, config) = region_edits::add(&self.folder, settings, new, Some(grid))?;
        let slot = self.slot_for(&config);
        let mut run = slot.run.lock();
        if run.is_none()
            && let Err(error) = self.start_anew(&slot, &mut run, &config)
        {
            self.forget(&slot);
            std::fs::remove_file(&added.file)?;
            let _ = std::fs::remove_dir_all(self.folder.region_dir(config.id));
            return Err(Rejection::conflict(error));
        }
        Ok(added)
    }

    pub fn remove_region(&self, name: &str) -> Result<Removed> {
        let _files = self.region_files.lock();
        self.command(name, |slot, run| {
            let settings = &self.simulator.settings;
            region_edits::check_removal(&self.folder, settings, name)?;
            self.stop(slot, run, STOPPING)?;
            let removed = region_edits::remove(&self.folder, settings, name);
            removed.inspect(|_| self.forget(slot)).context("the region is stopped, but not removed")
        })
    }

    /// Runs `work` in the region's turn for commands.
    fn command<T>(
        &self,
        name: &str,
        work: impl FnOnce(&Slot, &mut Option<Run>) -> Result<T>,
    ) -> Result<T> {
        let wanted = name.trim().to_lowercase();
        let known = self.slots().into_iter().find(|it| it.config().name.to_lowercase() == wanted);
        let slot = match known {
            Some(slot) => slot,
            None => {
                self.slot_for(find_region(&self.read_files()?, name).map_err(Rejection::unknown)?)
            }
        };
        let mut run = slot.run.lock();
        if !self.slots.read().iter().any(|listed| Arc::ptr_eq(listed, &slot)) {
            return Err(Rejection::unknown(format!("region {name:?} has just been removed")));
        }
        work(&slot, &mut run)
    }

    pub(super) fn slot_for(&self, config: &RegionConfig) -> Arc<Slot> {
        let mut slots = self.slots.write();
        let known = slots.iter().find(|slot| slot.record.lock().config.id == config.id).cloned();
        known.unwrap_or_else(|| slots.push_mut(Slot::new(config)).clone())
    }

    fn forget(&self, slot: &Slot) {
        self.slots.write().retain(|other| !std::ptr::eq(&**other, slot));
    }

    fn read_files(&self) -> Result<Vec<RegionConfig>> {
        region_edits::check_has_files(&self.folder)?;
        load_regions(&self.folder, &self.simulator.settings).map_err(Rejection::invalid)
    }

    /// By its id, or else by its name, so that either may have been changed.
    fn reread(&self, slot: &Slot) -> Result<RegionConfig> {
        let (old, files) = (slot.config(), self.read_files()?);
        let by_id = files.iter().find(|config| config.id == old.id);
        let new = by_id.map_or_else(|| find_region(&files, &old.name), Ok);
        let new = new.map_err(Rejection::unknown)?;
        let others = self.slots().into_iter().map(|slot| slot.config());
        if let Some(other) = others.filter(|it| it.id != old.id).find(|it| it.id == new.id) {
            return Err(Rejection::conflict(format!("{:?} has had that RegionUUID", other.name)));
        }
        if new.id == old.id && slot.gauges().is_some() {
            check_size(old.size, new).map_err(Rejection::invalid)?;
        }
        Ok(new.clone())
    }

    /// It refuses a stop that would lose changes, or could not end.
    fn stop(&self, slot: &Slot, run: &mut Option<Run>, reason: &'static str) -> Result<()> {
        let Some(local) = run.as_ref().map(|run| run.local.clone()) else {
            slot.rest(RegionState::Stopped, None);
            return Ok(());
        };
        let (status, began) = (self.status_of(slot), Instant::now());
        let region = &status.name;
        if let Some(trouble) =
            status.trouble.as_ref().filter(|_| status.state == RegionState::Awake)
        {
            return Err(Rejection::conflict(format!(
                "region {region:?} cannot stop now: {trouble}"
            )));
        }
        leave(&self.simulator.services, &local);
        if matches!(status.state, RegionState::Awake | RegionState::Waking) {
            self.evacuate(&local, reason);
        }
        let blame = || format!("region {region:?} did not stop cleanly");
        let outcome = self.end_run(slot, run, RegionState::Stopped).with_context(blame)?;
        tracing::info!(region, "stopped, in {:.1} s", began.elapsed().as_secs_f32());
        // That it had failed is no fault of the stop.
        if status.state == RegionState::Restarting { Ok(()) } else { outcome.with_context(blame) }
    }

    fn start_anew(&self, slot: &Slot, run: &mut Option<Run>, config: &RegionConfig) -> Result<()> {
        slot.record.lock().restarts = 0;
        let grid = self.simulator.settings.grid.as_ref();
        let settle =
            |grid| settle_estates(&self.simulator.services, grid, std::slice::from_ref(config));
        let started = grid.map(settle).transpose().and_then(|_| self.start_run(slot, run, config));
        match &started {
            Ok(()) => tracing::info!(region = config.name, "started"),
            Err(error) => slot.rest(RegionState::Failed, Some(format!("{error:#}"))),
        }
        started
    }
}

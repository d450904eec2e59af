//! What an operator can do to one region while the others run.

use super::Control;
use super::runs::Run;
use super::slot::Slot;
use crate::host::Rejection;
use crate::host::config::{RegionConfig, find_region};
use crate::host::membership::{leave, settle_estates};
use crate::host::region_edits::{self, Added, NewRegion, Removed};
use crate::host::status::{RegionState, RegionStatus};
use crate::viewer::LocalRegion;
use crate::viewer::restart::{self, MAX_DELAY_SECONDS};
use anyhow::{Context, Result};
use std::sync::{Arc, Weak};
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

    pub fn restart_region(&self, name: &str) -> Result<RegionStatus> {
        self.command(name, |slot, run| self.restart(slot, run).map(|()| self.status_of(slot)))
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

    pub(in crate::host) fn restart_as_planned(&self, due: Weak<LocalRegion>) {
        let Some((slot, local)) = self.slot_of_run(&due).zip(due.upgrade()) else { return };
        let mut run = slot.run.lock();
        if run.as_ref().is_some_and(|run| run.is_still(&due))
            && let Err(error) = self.restart(&slot, &mut run)
        {
            tracing::error!(region = local.info.name, "the planned restart failed: {error:#}");
            local.mailbox.notify(|region| region.alert_everyone("The region could not restart."));
        }
    }

    /// If the region does not start, it is not added.
    pub fn add_region(&self, new: &NewRegion) -> Result<Added> {
        let _files = self.region_files.lock();
        let (settings, grid) = (&self.simulator.settings, &*self.simulator.services.grid);
        let (added, config) = region_edits::add(&self.folder, settings, new, Some(grid))?;
        let start = |()| {
            let slot = self.slot_for(&config);
            let mut run = slot.run.lock();
            if run.is_some() {
                return Ok(());
            }
            self.start_anew(&slot, &mut run, &config).inspect_err(|_| self.forget(&slot))
        };
        if let Err(error) = self.free_name(&config.name, config.id).and_then(start) {
            std::fs::remove_file(&added.file)?;
            let _ = std::fs::remove_dir_all(self.folder.region_dir(config.id));
            return Err(Rejection::conflict(error));
        }
        Ok(added)
    }

    pub fn remove_region(&self, name: &str) -> Result<Removed> {
        let _files = self.region_files.lock();
        self.command(name, |slot, run| {
            let (folder, settings) = (&self.folder, &self.simulator.settings);
            let (config, files) = (slot.config(), self.read_files()?);
            let has_section =
                files.iter().any(|it| it.id == config.id) || find_region(&files, name).is_ok();
            if has_section
                && region_edits::check_removal(folder, settings, name)?.region.id != config.id
            {
                return Err(Rejection::conflict(format!(
                    "the region files now give {name:?} another RegionUUID; stop it first"
                )));
            }
            self.stop(slot, run, STOPPING)?;
            let removed = match has_section {
                true => region_edits::remove(folder, settings, name),
                false => region_edits::retire(folder, &config),
            };
            removed.inspect(|_| self.forget(slot)).context("the region is stopped, but not removed")
        })
    }

    /// Runs `work` in the region's turn for commands.
    fn command<T>(
        &self,
        name: &str,
        work: impl FnOnce(&Slot, &mut Option<Run>) -> Result<T>,
    ) -> Result<T> {
        let slot = self.slot_named(name)?;
        let mut run = slot.run.lock();
        if !self.slots.read().iter().any(|listed| Arc::ptr_eq(listed, &slot)) {
            return Err(Rejection::unknown(format!("region {name:?} has just been removed")));
        }
        work(&slot, &mut run)
    }

    /// A fault in the region files is found before anybody is disturbed.
    fn restart(&self, slot: &Slot, run: &mut Option<Run>) -> Result<()> {
        let config = self.reread(slot)?;
        match self.stop(slot, run, RESTARTING) {
            // However the run has ended, its journal is whole.
            Err(error) if run.is_none() => tracing::error!(region = config.name, "{error:#}"),
            stopped => stopped?,
        }
        self.start_anew(slot, run, &config)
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

//! Which region a name means, though the region files may have been edited since it started.

use super::Control;
use super::slot::Slot;
use crate::host::config::{RegionConfig, find_region, load_regions};
use crate::host::wiring::check_size;
use crate::host::{Rejection, region_edits};
use crate::viewer::LocalRegion;
use anyhow::Result;
use region_format::RegionId;
use std::sync::{Arc, Weak};

impl Control {
    /// The region that runs under that name, or else has it in the files, or else last had it.
    pub(super) fn slot_named(&self, name: &str) -> Result<Arc<Slot>> {
        let known = self.slots().into_iter().find(|slot| slot.is_named(name));
        if let Some(slot) = known.as_ref().filter(|slot| slot.is_in_use()) {
            return Ok(slot.clone());
        }
        let find = |files: Vec<_>| find_region(&files, name).cloned().map_err(Rejection::unknown);
        match self.read_files().and_then(find) {
            Ok(config) => self.free_name(name, config.id).map(|()| self.slot_for(&config)),
            Err(error) => known.ok_or(error),
        }
    }

    pub(super) fn slot_of_run(&self, run: &Weak<LocalRegion>) -> Option<Arc<Slot>> {
        let is_it = |local: Arc<LocalRegion>| std::ptr::eq(run.as_ptr(), &*local);
        self.slots().into_iter().find(|slot| slot.gauges().is_some_and(|it| is_it(it.local)))
    }

    pub(super) fn slot_for(&self, config: &RegionConfig) -> Arc<Slot> {
        let mut slots = self.slots.write();
        let known = slots.iter().find(|slot| slot.record.lock().config.id == config.id).cloned();
        known.unwrap_or_else(|| slots.push_mut(Slot::new(config)).clone())
    }

    pub(super) fn forget(&self, slot: &Slot) {
        self.slots.write().retain(|other| !std::ptr::eq(&**other, slot));
    }

    /// No two slots have one name, so a region that rests under it is forgotten.
    pub(super) fn free_name(&self, name: &str, taker: RegionId) -> Result<()> {
        for slot in self.slots().iter().filter(|it| it.is_named(name) && it.config().id != taker) {
            // The caller may hold the turn of another region, so it must not wait for this one.
            let turn = slot.run.try_lock();
            if turn.is_none() || slot.is_in_use() {
                let cause = format!("another region still runs as {name:?}; stop it first");
                return Err(Rejection::conflict(cause));
            }
            if !slot.claims.lock().is_empty() {
                return Err(Rejection::conflict(format!(
                    "things are still on their way between inventories and the region that was \
                     {name:?}; run it for a moment first"
                )));
            }
            self.forget(slot);
        }
        Ok(())
    }

    pub(super) fn read_files(&self) -> Result<Vec<RegionConfig>> {
        region_edits::check_has_files(&self.folder)?;
        load_regions(&self.folder, &self.simulator.settings).map_err(Rejection::invalid)
    }

    /// By its id, or else by its name, so that either may have been changed.
    pub(super) fn reread(&self, slot: &Slot) -> Result<RegionConfig> {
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
        self.free_name(&new.name, old.id).map(|()| new.clone())
    }
}

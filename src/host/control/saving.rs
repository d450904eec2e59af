//! Backing up a world that is running.

use super::Control;
use crate::host::copy::{Copied, copy_world};
use anyhow::{Context, Result};
use crossbeam::channel::bounded;
use std::path::Path;

impl Control {
    /// Returns once all that has changed so far is in snapshots. It goes through every region, and
    /// then gives the first failure.
    pub fn back_up_now(&self) -> Result<()> {
        let mut asked = Vec::new();
        for gauges in self.slots().iter().filter_map(|slot| slot.gauges()) {
            let (done, answer) = bounded(1);
            // A region that has just stopped has saved by itself.
            if gauges.savers.send(done).is_ok() {
                gauges.local.mailbox.wake();
                asked.push((gauges, answer));
            }
        }
        let mut outcome = Ok(());
        for (gauges, answer) in asked {
            let blame = || format!("region {:?} was not saved", gauges.local.info.name);
            outcome = outcome.and(gauges.pulse.await_answer(&answer).flatten().with_context(blame));
        }
        outcome
    }

    pub fn copy_to(&self, destination: &Path) -> Result<Copied> {
        copy_world(&self.folder, destination, || self.wiring.standstill.write())
    }
}

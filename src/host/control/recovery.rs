//! Starting a region again after it has failed.

use super::Control;
use crate::host::status::RegionState;
use crate::viewer::LocalRegion;
use std::sync::Weak;
use std::time::Duration;

/// After so many, the next failure leaves the region down.
pub const MAX_RESTARTS: u32 = 10;
/// The pause before each restart is this much longer than the last.
const BACK_OFF: Duration = Duration::from_millis(100);
/// A port or a grid that would not have the region needs longer to change.
const RETRY_AFTER: Duration = Duration::from_secs(5);

impl Control {
    /// With the settings that it had: a file that is half edited must not keep it down.
    pub(in crate::host) fn revive(&self, failed: Weak<LocalRegion>) {
        let Some(slot) = &self.slot_of_run(&failed) else { return };
        let mut run = slot.run.lock();
        if !run.as_ref().is_some_and(|run| run.is_still(&failed)) {
            return;
        }
        let Ok(Err(mut cause)) = self.end_run(slot, &mut run, RegionState::Restarting) else {
            return;
        };
        let (config, mut pause) = (slot.config(), Duration::ZERO);
        loop {
            let (region, restarts) = (&config.name, slot.record.lock().restarts);
            if restarts >= MAX_RESTARTS {
                let verdict = format!(
                    "it stays down after {MAX_RESTARTS} restarts, until `heartland region start`: \
                     {cause:#}"
                );
                tracing::error!(region, "{verdict}");
                return slot.rest(RegionState::Failed, Some(verdict));
            }
            slot.rest(RegionState::Restarting, Some(format!("{cause:#}")));
            let pause_over = || std::thread::sleep(pause + BACK_OFF * (restarts + 1));
            parking_lot::MutexGuard::unlocked(&mut run, pause_over);
            let is_wanted = slot.record.lock().resting.state == RegionState::Restarting;
            if run.is_some() || !is_wanted || self.is_stopping() {
                return;
            }
            slot.record.lock().restarts += 1;
            match self.start_run(slot, &mut run, &config) {
                Ok(()) => {
                    let restarts = restarts + 1;
                    return tracing::warn!(region, restarts, "restarted from its journal");
                }
                Err(error) => (cause, pause) = (error, RETRY_AFTER),
            }
            tracing::error!(region, "{cause:#}");
        }
    }
}

//! Holding back the confirmation of a change until the region's snapshot has it.

use super::Region;
use crate::scene::Revision;
use crate::services::Refusal;
use crate::viewer::Handled;
use region_format::{AgentId, RegionSettings};

/// Changes that may wait for the disk at once. One click on Apply makes two.
const WAITING_LIMIT: usize = 64;

#[derive(Default)]
pub(super) struct Unsaved {
    waiting: Vec<Waiting>,
    is_urgent: bool,
}

struct Waiting {
    revision: Revision,
    agent: AgentId,
    confirm: Box<dyn FnOnce(&mut Region) + Send>,
}

impl Region {
    /// The settings hold at once. A snapshot is written without delay, and then `confirm` runs.
    pub fn save_settings(
        &mut self,
        agent: AgentId,
        settings: RegionSettings,
        confirm: impl FnOnce(&mut Self) + Send + 'static,
    ) -> Handled {
        if self.unsaved.waiting.len() >= WAITING_LIMIT {
            return Err(Refusal("The region is still saving earlier changes.".into()));
        }
        if settings != *self.scene.settings() {
            self.scene.set_settings(settings);
        }
        let (revision, confirm) = (self.scene.revision(), Box::new(confirm));
        self.unsaved.waiting.push(Waiting { revision, agent, confirm });
        self.unsaved.is_urgent = true;
        Ok(())
    }

    /// Whether somebody has begun to wait for a snapshot since the last call.
    pub fn take_wish_to_save(&mut self) -> bool {
        std::mem::take(&mut self.unsaved.is_urgent)
    }

    pub fn note_saved(&mut self, saved: Revision) {
        let count = self.unsaved.waiting.partition_point(|waiting| waiting.revision <= saved);
        let done: Vec<_> = self.unsaved.waiting.drain(..count).collect();
        done.into_iter().for_each(|waiting| (waiting.confirm)(self));
    }

    /// The changes stand, and the next snapshot will try again.
    pub fn note_failure_to_save(&mut self) {
        for Waiting { agent, confirm, .. } in std::mem::take(&mut self.unsaved.waiting) {
            self.alert(agent, "Your change holds, but the region could not yet save it to disk.");
            confirm(self);
        }
    }
}

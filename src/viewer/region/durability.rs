//! Work that must not go on until a change to the scene is on disk.

use super::Region;
use crate::scene::Revision;
use crate::services::Refusal;
use crate::viewer::Handled;
use region_format::RegionSettings;

/// Changes that may wait for the disk at once. Returning a whole parcel stays below it.
const WAITING_LIMIT: usize = 4096;

impl Region {
    /// Calls `then` once every change made so far would outlive a crash. While the disk fails, it
    /// waits; if the process dies first, it is never called.
    pub fn when_durable(&mut self, then: impl FnOnce(&mut Self) + Send + 'static) {
        self.awaiting_disk.push_back((self.scene.revision(), Box::new(then)));
    }

    /// To be asked before a change that will wait for the disk, while it can still be refused.
    pub fn check_room_to_wait(&self) -> Handled {
        if self.awaiting_disk.len() >= WAITING_LIMIT {
            return Err(Refusal("The region is still saving earlier changes.".into()));
        }
        Ok(())
    }

    /// The settings hold at once, and `confirm` runs when they are on disk.
    pub fn save_settings(
        &mut self,
        settings: RegionSettings,
        confirm: impl FnOnce(&mut Self) + Send + 'static,
    ) -> Handled {
        self.check_room_to_wait()?;
        self.scene.set_settings(settings);
        self.when_durable(confirm);
        Ok(())
    }

    pub fn awaits_durability(&self) -> bool {
        !self.awaiting_disk.is_empty()
    }

    pub fn note_durable(&mut self, durable: Revision) {
        let ready = self.awaiting_disk.iter().take_while(|(needed, _)| *needed <= durable).count();
        for (_, then) in self.awaiting_disk.drain(..ready).collect::<Vec<_>>() {
            then(self);
        }
    }
}

//! An import's arrival in a region that is awake.

use super::Region;
use crate::scene::Delivery;
use crate::viewer::topics::estate;

impl Region {
    /// Everybody stays, and is shown the change. `saved` is called once it is on disk.
    pub fn take_delivery(&mut self, delivery: Delivery, saved: impl FnOnce() + Send + 'static) {
        if delivery.terrain.is_some() {
            // The brushes' limits, and reverting, now go by the new ground.
            *self.local.baked_terrain.lock() = Default::default();
        }
        let has_settings = delivery.settings.is_some();
        self.scene.take_delivery(delivery);
        if has_settings {
            estate::announce(self);
        }
        self.when_durable(|_| saved());
    }
}

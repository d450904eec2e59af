//! Gives physics the assets and the threads with which it builds colliders.

use crate::physics::Workshop;
use crate::services::{Assets, Workers};
use region_format::AssetId;
use std::sync::Arc;

pub struct AssetWorkshop {
    pub assets: Arc<dyn Assets>,
    pub workers: Workers,
}

impl Workshop for AssetWorkshop {
    fn start(&self, job: Box<dyn FnOnce() + Send>) -> bool {
        self.workers.run(job).is_ok()
    }

    fn asset(&self, id: AssetId) -> Result<Vec<u8>, String> {
        let asset = self.assets.get(id).map_err(|error| error.to_string())?;
        Ok(asset.ok_or("the asset is missing")?.data)
    }
}

//! Textures, meshes, scripts and all else that is fetched by id and never changes.

use super::ServiceResult;
use region_format::{Asset, AssetId};

pub trait Assets: Send + Sync {
    fn get(&self, id: AssetId) -> ServiceResult<Option<Asset>>;

    fn exists(&self, id: AssetId) -> ServiceResult<bool>;

    /// Starts to store many assets as one. Other writers of assets wait until it ends.
    fn batch(&self) -> ServiceResult<Box<dyn AssetBatch + '_>>;

    /// Returns false, and changes nothing, if the id is taken.
    fn store(&self, asset: &Asset) -> ServiceResult<bool> {
        let mut batch = self.batch()?;
        let is_new = batch.store(asset)?;
        batch.commit()?;
        Ok(is_new)
    }
}

/// Dropped without a commit, it leaves the store as it was.
pub trait AssetBatch {
    /// Returns false, and changes nothing, if the id is taken.
    fn store(&mut self, asset: &Asset) -> ServiceResult<bool>;

    fn commit(self: Box<Self>) -> ServiceResult<()>;
}

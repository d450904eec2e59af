//! Textures, meshes, scripts and all else that is fetched by id and never changes.

use super::ServiceResult;
use region_format::{Asset, AssetId, AssetType};
use std::sync::Arc;

/// An asset's data, which any number of replies can hold without a copy.
#[derive(Clone, Debug)]
pub struct SharedAsset {
    pub kind: AssetType,
    pub data: Arc<[u8]>,
}

pub trait Assets: Send + Sync {
    fn get(&self, id: AssetId) -> ServiceResult<Option<Asset>>;

    /// For what is read often, and needs no name or creator.
    fn shared(&self, id: AssetId) -> ServiceResult<Option<SharedAsset>> {
        Ok(self.get(id)?.map(|asset| SharedAsset { kind: asset.kind, data: asset.data.into() }))
    }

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

    /// Stores all of them or none. Those whose ids are taken are passed over.
    fn store_all(&self, assets: &[Asset]) -> ServiceResult<()> {
        let mut batch = self.batch()?;
        assets.iter().try_for_each(|asset| batch.store(asset).map(drop))?;
        batch.commit()
    }
}

/// Dropped without a commit, it leaves the store as it was.
pub trait AssetBatch {
    /// Returns false, and changes nothing, if the id is taken.
    fn store(&mut self, asset: &Asset) -> ServiceResult<bool>;

    fn commit(self: Box<Self>) -> ServiceResult<()>;
}

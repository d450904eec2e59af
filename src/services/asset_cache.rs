//! Assets as regions see them: a cache, then the store, then the generated defaults.

use super::{AssetBatch, Assets, ServiceResult, SharedAsset, defaults};
use parking_lot::Mutex;
use region_format::{Asset, AssetId};
use std::collections::{BTreeMap, HashMap};

/// The textures and meshes of a few busy regions.
const CACHE_BYTES: usize = 256 << 20;
/// Charged for each asset beside its data, so that tiny ones are bounded too.
const ENTRY_BYTES: usize = 160;

/// It remembers only what the store holds, which never changes. So an asset that is stored later,
/// even by another process, is found at once and takes the place of a default.
pub struct CachedAssets<S> {
    store: S,
    recent: Mutex<Recent>,
}

impl<S> CachedAssets<S> {
    pub fn new(store: S) -> Self {
        Self { store, recent: Mutex::new(Recent { room: CACHE_BYTES, ..Recent::default() }) }
    }
}

impl<S: Assets> Assets for CachedAssets<S> {
    fn get(&self, id: AssetId) -> ServiceResult<Option<Asset>> {
        if let Some(stored) = self.store.get(id)? {
            return Ok(Some(stored));
        }
        Ok(defaults::asset(id)?.map(|made| Asset::new(id, made.kind, made.data.to_vec())))
    }

    fn shared(&self, id: AssetId) -> ServiceResult<Option<SharedAsset>> {
        if let Some(cached) = self.recent.lock().get(id) {
            return Ok(Some(cached));
        }
        let Some(stored) = self.store.shared(id)? else { return defaults::asset(id) };
        self.recent.lock().insert(id, stored.clone());
        Ok(Some(stored))
    }

    fn exists(&self, id: AssetId) -> ServiceResult<bool> {
        Ok(defaults::exists(id) || self.store.exists(id)?)
    }

    fn batch(&self) -> ServiceResult<Box<dyn AssetBatch + '_>> {
        self.store.batch()
    }
}

/// What was used longest ago makes way.
#[derive(Default)]
struct Recent {
    assets: HashMap<AssetId, (SharedAsset, u64)>,
    by_last_use: BTreeMap<u64, AssetId>,
    uses: u64,
    room: usize,
}

fn cost(asset: &SharedAsset) -> usize {
    asset.data.len() + ENTRY_BYTES
}

impl Recent {
    fn get(&mut self, id: AssetId) -> Option<SharedAsset> {
        let (asset, last_use) = self.assets.get_mut(&id)?;
        self.uses += 1;
        self.by_last_use.remove(&std::mem::replace(last_use, self.uses));
        self.by_last_use.insert(self.uses, id);
        Some(asset.clone())
    }

    fn insert(&mut self, id: AssetId, asset: SharedAsset) {
        if self.assets.contains_key(&id) {
            return;
        }
        while self.room < cost(&asset) {
            let Some((_, oldest)) = self.by_last_use.pop_first() else { return };
            self.room += self.assets.remove(&oldest).map_or(0, |(asset, _)| cost(&asset));
        }
        self.room -= cost(&asset);
        self.uses += 1;
        self.by_last_use.insert(self.uses, id);
        self.assets.insert(id, (asset, self.uses));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::embedded;
    use region_format::AssetType;
    use std::sync::Arc;

    #[test]
    fn the_cache_keeps_to_its_bytes_and_drops_what_was_used_longest_ago() {
        let mut recent = Recent { room: 3 * (1000 + ENTRY_BYTES), ..Recent::default() };
        let of_size = |size| SharedAsset { kind: AssetType::MESH, data: vec![0; size].into() };
        let ids = [0, 1, 2, 3].map(AssetId::from_u128);
        for id in [ids[0], ids[1], ids[2], ids[2]] {
            recent.insert(id, of_size(1000));
        }
        recent.get(ids[0]);
        recent.insert(ids[3], of_size(1500));
        assert_eq!(ids.map(|id| recent.get(id).is_some()), [true, false, false, true]);
    }

    #[test]
    fn an_asset_stored_by_another_process_replaces_a_default_or_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let [server, importer] = [(); 2].map(|()| embedded::open(folder.path()).unwrap().assets);
        for (id, is_default) in [(defaults::BLANK.asset, true), (AssetId::from_u128(1), false)] {
            assert_eq!(server.shared(id).unwrap().is_some(), is_default);
            assert!(
                importer.store(&Asset::new(id, AssetType::TEXTURE, b"original".into())).unwrap()
            );
            let [first, second] = [(); 2].map(|()| server.shared(id).unwrap().unwrap().data);
            assert_eq!(*first, *b"original");
            assert!(Arc::ptr_eq(&first, &second));
        }
    }
}

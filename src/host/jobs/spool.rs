//! Keeps an import's assets in a file until its archive is known to be good.
//!
//! The store's own batch would shut out every upload and bake for as long as the archive is read.

use crate::services::{AssetBatch, Assets, ServiceError, ServiceResult};
use region_format::{Asset, AssetId};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;

/// How much is stored at once. Other writers get their turns in between.
const PORTION_BYTES: usize = 4 << 20;

pub struct Spooled {
    pub store: Arc<dyn Assets>,
    /// Where the file goes. It has no name, so nothing is left of it after a crash.
    pub folder: PathBuf,
}

impl Assets for Spooled {
    fn get(&self, id: AssetId) -> ServiceResult<Option<Asset>> {
        self.store.get(id)
    }

    fn exists(&self, id: AssetId) -> ServiceResult<bool> {
        self.store.exists(id)
    }

    fn batch(&self) -> ServiceResult<Box<dyn AssetBatch + '_>> {
        let file = tempfile::tempfile_in(&self.folder).map_err(failure)?;
        Ok(Box::new(Spool { store: &*self.store, file, ids: HashSet::new(), waiting: Vec::new() }))
    }
}

/// A commit that fails leaves assets that nothing refers to.
struct Spool<'a> {
    store: &'a dyn Assets,
    file: File,
    ids: HashSet<AssetId>,
    /// Each without its data, and the length of that.
    waiting: Vec<(Asset, usize)>,
}

impl AssetBatch for Spool<'_> {
    fn store(&mut self, asset: &Asset) -> ServiceResult<bool> {
        if !self.ids.insert(asset.id) || self.store.exists(asset.id)? {
            return Ok(false);
        }
        self.file.write_all(&asset.data).map_err(failure)?;
        let (name, description) = (asset.name.clone(), asset.description.clone());
        let label = Asset { name, description, data: Vec::new(), ..*asset };
        self.waiting.push((label, asset.data.len()));
        Ok(true)
    }

    fn commit(self: Box<Self>) -> ServiceResult<()> {
        let Self { store, mut file, waiting, .. } = *self;
        file.rewind().map_err(failure)?;
        let (mut portion, mut bytes) = (Vec::new(), 0);
        for (mut asset, length) in waiting {
            asset.data = vec![0; length];
            file.read_exact(&mut asset.data).map_err(failure)?;
            portion.push(asset);
            bytes += length;
            if bytes >= PORTION_BYTES {
                store.store_all(&std::mem::take(&mut portion))?;
                bytes = 0;
            }
        }
        store.store_all(&portion)
    }
}

fn failure(error: io::Error) -> ServiceError {
    ServiceError::Failed(format!("the import's temporary file in the data folder: {error}"))
}

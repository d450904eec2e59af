//! The assets that every world has, made by this code when they are first asked for.

mod catalogue;
mod content;
mod environment;
mod sounds;
#[cfg(test)]
mod tests;
mod textures;
mod wearables;

pub use content::*;
pub use environment::day_cycle;
pub use sounds::{GROUND_MATERIAL, collision_sound};
pub use textures::Picture;

use super::{ServiceError, ServiceResult, SharedAsset};
use parking_lot::Mutex;
use region_format::{AssetId, AssetType};
use std::sync::{Arc, LazyLock};

static CATALOGUE: LazyLock<Vec<Entry>> = LazyLock::new(catalogue::entries);

/// One asset, under each id that it goes by.
struct Entry {
    ids: Vec<AssetId>,
    kind: AssetType,
    make: Box<dyn Fn() -> std::io::Result<Vec<u8>> + Send + Sync>,
    /// Locked while it is made, so that a crowd which asks at once has it made once.
    made: Mutex<Option<Arc<[u8]>>>,
}

fn entry(id: AssetId) -> Option<&'static Entry> {
    CATALOGUE.iter().find(|entry| entry.ids.contains(&id))
}

pub fn exists(id: AssetId) -> bool {
    entry(id).is_some()
}

pub fn asset(id: AssetId) -> ServiceResult<Option<SharedAsset>> {
    let Some(entry) = entry(id) else { return Ok(None) };
    let mut made = entry.made.lock();
    if made.is_none() {
        let failed = |error| ServiceError::Failed(format!("cannot make asset {id}: {error}"));
        *made = Some((entry.make)().map_err(failed)?.into());
    }
    Ok(made.clone().map(|data| SharedAsset { kind: entry.kind, data }))
}

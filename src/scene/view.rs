//! The stored part of a scene at one moment, for readers on other threads.

use super::{Land, ObjectTable};
use region_format::{RegionContent, RegionSettings, Terrain};
use std::sync::Arc;

/// Counts the changes to what a region stores, from the moment that it was loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(pub(super) u64);

/// Shares all that is unchanged with the scene and with earlier views.
#[derive(Clone)]
pub struct SceneView {
    pub revision: Revision,
    pub settings: Arc<RegionSettings>,
    pub terrain: Terrain,
    pub land: Land,
    pub objects: ObjectTable,
}

impl SceneView {
    pub fn to_content(&self) -> RegionContent {
        RegionContent {
            settings: RegionSettings::clone(&self.settings),
            terrain: self.terrain.clone(),
            parcels: self.land.parcels().to_vec(),
            objects: self
                .objects
                .iter()
                .filter_map(|(slot, _)| self.objects.present(slot))
                .collect(),
        }
    }
}

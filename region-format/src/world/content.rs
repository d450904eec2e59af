//! Everything of a region that outlives a restart.

use crate::{AgentId, Crossings, Handovers, Object, Parcel, RegionSettings, RegionSize, Terrain};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct RegionContent {
    pub settings: RegionSettings,
    pub terrain: Terrain,
    pub parcels: Vec<Parcel>,
    pub objects: Vec<Arc<Object>>,
    pub handovers: Handovers,
    pub crossings: Crossings,
}

impl RegionContent {
    /// A metre above the default water.
    pub const NEW_GROUND_HEIGHT: f32 = 21.0;

    /// Flat, empty land in one open parcel.
    pub fn new(size: RegionSize, owner: AgentId) -> Self {
        Self {
            settings: RegionSettings::default(),
            terrain: Terrain::flat(size, Self::NEW_GROUND_HEIGHT),
            parcels: vec![Parcel::whole_region(size, owner)],
            objects: Vec::new(),
            handovers: Handovers::new(),
            crossings: Crossings::new(),
        }
    }

    pub fn size(&self) -> RegionSize {
        self.terrain.size()
    }

    pub fn prim_count(&self) -> usize {
        self.objects.iter().map(|object| object.prims().len()).sum()
    }
}

//! What became of a region between two moments.

use crate::{Handover, Handovers, ItemId};
use crate::{Object, Parcel, PrimId, RegionSettings, Terrain, TerrainTile};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Holds the new state of all that changed, so changes can be merged and applied in one go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub settings: Option<RegionSettings>,
    pub parcels: Option<Vec<Parcel>>,
    /// A tile's heights, by its place among the terrain's tiles.
    pub tiles: BTreeMap<u32, Vec<f32>>,
    /// By the id of the root prim; `None` for one that went.
    pub objects: BTreeMap<PrimId, Option<Arc<Object>>>,
    /// `None` for one that was settled.
    pub handovers: BTreeMap<ItemId, Option<Arc<Handover>>>,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Notes the tiles of `after` that it does not share with `before`.
    pub fn note_terrain(&mut self, before: &Terrain, after: &Terrain) {
        let pairs = (0..).zip(before.tiles().iter().zip(after.tiles()));
        let changed = pairs.filter(|(_, (old, new))| !Arc::ptr_eq(old, new));
        self.tiles.extend(changed.map(|(place, (_, new))| (place, new.to_vec())));
    }

    pub fn note_handovers(&mut self, before: &Handovers, after: &Handovers) {
        self.handovers
            .extend(before.keys().filter(|id| !after.contains_key(id)).map(|id| (*id, None)));
        let new = after
            .iter()
            .filter(|(id, new)| before.get(id).is_none_or(|old| !Arc::ptr_eq(old, new)));
        self.handovers.extend(new.map(|(id, new)| (*id, Some(new.clone()))));
    }

    pub(super) fn absorb(&mut self, later: Self) {
        self.settings = later.settings.or(self.settings.take());
        self.parcels = later.parcels.or(self.parcels.take());
        self.tiles.extend(later.tiles);
        self.objects.extend(later.objects);
        self.handovers.extend(later.handovers);
    }

    /// `None` if a tile does not fit.
    pub(super) fn apply_to_terrain(&self, terrain: Terrain) -> Option<Terrain> {
        let mut tiles = terrain.tiles().to_vec();
        for (&place, heights) in &self.tiles {
            *tiles.get_mut(place as usize)? = Arc::new(TerrainTile::try_from(&heights[..]).ok()?);
        }
        Terrain::from_tiles(terrain.size(), tiles)
    }

    pub(super) fn apply_to_handovers(&self, handovers: &mut Handovers) {
        for (id, state) in &self.handovers {
            match state {
                Some(handover) => handovers.insert(*id, handover.clone()),
                None => handovers.remove(id),
            };
        }
    }

    pub(super) fn apply_to_objects(&self, objects: &mut Vec<Arc<Object>>) {
        objects.retain(|object| !self.objects.contains_key(&object.id()));
        objects.extend(self.objects.values().flatten().cloned());
    }
}

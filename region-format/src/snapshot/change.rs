//! What became of a region between two moments.

use crate::{Crossing, Crossings, Handover, Handovers, ItemId, Ticket};
use crate::{Object, Parcel, PrimId, RegionSettings, Terrain, TerrainTile};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Holds the new state of all that changed, so changes can be merged and applied in one go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub settings: Option<RegionSettings>,
    pub parcels: ParcelChange,
    /// A tile's heights, by its place among the terrain's tiles.
    pub tiles: BTreeMap<u32, Vec<f32>>,
    /// By the id of the root prim; `None` for one that went.
    pub objects: BTreeMap<PrimId, Option<Arc<Object>>>,
    /// `None` for one that was settled.
    pub handovers: BTreeMap<ItemId, Option<Arc<Handover>>>,
    pub crossings: BTreeMap<Ticket, Option<Arc<Crossing>>>,
}

/// Stored by position, so a new kind goes last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ParcelChange {
    #[default]
    None,
    All(Vec<Parcel>),
    /// By their places in the list, whose length and borders stay.
    Some(BTreeMap<usize, Parcel>),
}

impl ParcelChange {
    /// For two lists with the same borders.
    pub fn between(before: &[Parcel], after: &[Parcel]) -> Self {
        let differing = after.iter().enumerate().filter(|&(at, new)| before.get(at) != Some(new));
        let differing: BTreeMap<_, _> = differing.map(|(at, new)| (at, new.clone())).collect();
        match differing.len() {
            0 => Self::None,
            // A region that was stored with no parcel has been given one, which has no place yet.
            count if count == after.len() => Self::All(differing.into_values().collect()),
            _ => Self::Some(differing),
        }
    }

    fn absorb(&mut self, later: Self) {
        match (self, later) {
            (Self::Some(earlier), Self::Some(later)) => earlier.extend(later),
            (Self::All(parcels), later) => later.apply_to(parcels),
            (_, Self::None) => {}
            (earlier, later) => *earlier = later,
        }
    }

    pub(super) fn apply_to(self, parcels: &mut Vec<Parcel>) {
        match self {
            Self::None => {}
            Self::All(all) => *parcels = all,
            Self::Some(some) => {
                for (at, new) in some {
                    if let Some(old) = parcels.get_mut(at) {
                        *old = new;
                    }
                }
            }
        }
    }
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
        note_records(&mut self.handovers, before, after);
    }

    pub fn note_crossings(&mut self, before: &Crossings, after: &Crossings) {
        note_records(&mut self.crossings, before, after);
    }

    pub(super) fn absorb(&mut self, later: Self) {
        self.settings = later.settings.or(self.settings.take());
        self.parcels.absorb(later.parcels);
        self.tiles.extend(later.tiles);
        self.objects.extend(later.objects);
        self.handovers.extend(later.handovers);
        self.crossings.extend(later.crossings);
    }

    /// `None` if a tile does not fit.
    pub(super) fn apply_to_terrain(&self, terrain: Terrain) -> Option<Terrain> {
        let mut tiles = terrain.tiles().to_vec();
        for (&place, heights) in &self.tiles {
            *tiles.get_mut(place as usize)? = Arc::new(TerrainTile::try_from(&heights[..]).ok()?);
        }
        Terrain::from_tiles(terrain.size(), tiles)
    }

    pub(super) fn apply_to_objects(&self, objects: &mut Vec<Arc<Object>>) {
        objects.retain(|object| !self.objects.contains_key(&object.id()));
        objects.extend(self.objects.values().flatten().cloned());
    }
}

type Records<K, V> = BTreeMap<K, Arc<V>>;
type Noted<K, V> = BTreeMap<K, Option<Arc<V>>>;

fn note_records<K: Ord + Copy, V>(
    noted: &mut Noted<K, V>,
    before: &Records<K, V>,
    after: &Records<K, V>,
) {
    noted.extend(before.keys().filter(|id| !after.contains_key(id)).map(|id| (*id, None)));
    let new =
        after.iter().filter(|(id, new)| before.get(id).is_none_or(|old| !Arc::ptr_eq(old, new)));
    noted.extend(new.map(|(id, new)| (*id, Some(new.clone()))));
}

pub(super) fn apply_to_records<K: Ord + Copy, V>(noted: &Noted<K, V>, records: &mut Records<K, V>) {
    for (id, state) in noted {
        match state {
            Some(record) => records.insert(*id, record.clone()),
            None => records.remove(id),
        };
    }
}

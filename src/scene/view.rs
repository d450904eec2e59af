//! The stored part of a scene at one moment, for readers on other threads.

use super::{Land, ObjectTable};
use region_format::{Change, Crossings, Handovers, ParcelChange};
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
    pub handovers: Arc<Handovers>,
    pub crossings: Arc<Crossings>,
}

impl SceneView {
    /// What the journal needs to turn an earlier view of the same scene into this one. Where
    /// physics has moved things is left to snapshots.
    pub fn change_since(&self, earlier: &Self) -> Change {
        let mut change = Change::default();
        change.note_terrain(&earlier.terrain, &self.terrain);
        change.note_handovers(&earlier.handovers, &self.handovers);
        if !Arc::ptr_eq(&earlier.crossings, &self.crossings) {
            change.note_crossings(&earlier.crossings, &self.crossings);
        }
        if self.settings != earlier.settings {
            change.settings = Some(RegionSettings::clone(&self.settings));
        }
        if !self.land.is_same(&earlier.land) {
            change.parcels = if self.land.has_borders_of(&earlier.land) {
                ParcelChange::between(earlier.land.parcels(), self.land.parcels())
            } else {
                ParcelChange::All(self.land.parcels().to_vec())
            };
        }
        for edit in self.objects.edits_since(&earlier.objects) {
            // It may be in another slot now, and that slot may have come first.
            if let Some(before) = edit.before {
                change.objects.entry(before.id()).or_default();
            }
            change.objects.extend(edit.after.map(|after| (after.id(), Some(after))));
        }
        change
    }

    pub fn to_content(&self) -> RegionContent {
        RegionContent {
            settings: RegionSettings::clone(&self.settings),
            terrain: self.terrain.clone(),
            parcels: self.land.parcels().to_vec(),
            handovers: Handovers::clone(&self.handovers),
            crossings: Crossings::clone(&self.crossings),
            objects: self
                .objects
                .iter()
                .filter_map(|(slot, _)| self.objects.present(slot))
                .collect(),
        }
    }
}

//! The `[interest]` table: which objects a viewer is sent, and in what order.

use super::within;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InterestSettings {
    pub prioritization: Prioritization,
    /// Whether what still waits is put in order again as the viewer moves,
    pub reprioritization: bool,
    /// at most this often,
    #[serde(deserialize_with = "within::<_, 0, 600>")]
    pub reprioritization_seconds: f32,
    /// once an avatar or its camera has moved this far,
    #[serde(deserialize_with = "within::<_, 1, 8192>")]
    pub root_reprioritization_distance: f32,
    /// or this far if it is in a neighbouring region.
    #[serde(deserialize_with = "within::<_, 1, 8192>")]
    pub child_reprioritization_distance: f32,
    /// Off, a viewer is sent the whole region, whatever its draw distance.
    pub cull_by_distance: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prioritization {
    /// What looks largest goes first.
    ApparentSize,
    /// What is nearest goes first.
    Distance,
}

impl Default for InterestSettings {
    fn default() -> Self {
        Self {
            prioritization: Prioritization::ApparentSize,
            reprioritization: true,
            reprioritization_seconds: 2.0,
            root_reprioritization_distance: 10.0,
            child_reprioritization_distance: 20.0,
            cull_by_distance: true,
        }
    }
}

//! Where a viewer looks from.

use crate::scene::Presence;
use crate::settings::{InterestSettings, Prioritization};
use glam::Vec3;

/// Across the largest region, from wherever a camera may be.
const UNLIMITED_METRES: f32 = 1e6;

/// People care for what is near their avatar and for what is near their camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    pub body: Vec3,
    pub camera: Vec3,
    pub draw_distance: f32,
    pub prioritization: Prioritization,
}

impl Eye {
    pub fn of(presence: &Presence, rules: &InterestSettings) -> Self {
        Self {
            body: presence.position(),
            camera: presence.camera,
            draw_distance: if rules.cull_by_distance {
                presence.draw_distance
            } else {
                UNLIMITED_METRES
            },
            prioritization: rules.prioritization,
        }
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        self.distance_squared(point).sqrt()
    }

    pub fn distance_squared(&self, point: Vec3) -> f32 {
        self.body.distance_squared(point).min(self.camera.distance_squared(point))
    }

    /// How much farther it may see, in any direction, than `earlier` did.
    pub fn reach_beyond(&self, earlier: &Self) -> f32 {
        let moved = self.body.distance(earlier.body).max(self.camera.distance(earlier.camera));
        moved + (self.draw_distance - earlier.draw_distance).max(0.0)
    }
}

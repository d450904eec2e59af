//! The groups of a prim's fields that most prims leave at their defaults.

use crate::{AssetId, UnknownElement};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoverText {
    pub text: String,
    /// Red, green, blue and opacity. The wire carries 255 minus the opacity.
    pub color: [u8; 4],
}

impl Default for HoverText {
    fn default() -> Self {
        Self { text: String::new(), color: [0, 0, 0, 255] }
    }
}

/// The sound attached to a prim, and the one it makes when hit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PrimSound {
    pub asset: AssetId,
    pub gain: f32,
    pub flags: u8,
    pub radius: f32,
    pub queueing: bool,
    pub collision_asset: AssetId,
    pub collision_volume: f32,
}

/// Where and how an avatar sits. A zero position with no rotation means that there is no target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SitTarget {
    pub position: Vec3,
    pub rotation: Quat,
    pub stand_offset: Vec3,
    pub camera_eye_offset: Vec3,
    pub camera_at_offset: Vec3,
    /// From how far it can be sat on: 0 for any distance, negative for not at all.
    pub active_range: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sale {
    /// 0 not for sale, 1 the original, 2 a copy, 3 the contents.
    pub kind: u8,
    pub price: i32,
    pub ownership_cost: i32,
    pub category: u32,
    /// The pay dialog's amount and its four buttons: -1 hides one, -2 leaves it as usual.
    pub pay_prices: [i32; 5],
}

impl Default for Sale {
    fn default() -> Self {
        Self { kind: 0, price: 0, ownership_cost: 0, category: 0, pay_prices: [-2; 5] }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrimPhysics {
    /// Kilograms per cubic metre.
    pub density: f32,
    pub friction: f32,
    pub restitution: f32,
    pub gravity_multiplier: f32,
    pub buoyancy: f32,
    pub force: Vec3,
    pub torque: Vec3,
    pub acceleration: Vec3,
    pub volume_detect: bool,
    pub rotation_axis_locks: u8,
}

impl Default for PrimPhysics {
    fn default() -> Self {
        Self {
            density: 1000.0,
            friction: 0.6,
            restitution: 0.5,
            gravity_multiplier: 1.0,
            buoyancy: 0.0,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            volume_detect: false,
            rotation_axis_locks: 0,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PrimExtras {
    pub sit_name: String,
    pub touch_name: String,
    pub allowed_drop: bool,
    pub pass_touches: bool,
    pub pass_collisions: bool,
    pub script_access_pin: i32,
    /// Where the object was last worn.
    pub attached_position: Vec3,
    pub last_attach_point: u8,
    /// The media on each face, as OpenSimulator's XML.
    pub face_media: String,
    /// Each face's changes to its PBR material, in OpenSimulator's binary form.
    pub material_overrides: Vec<u8>,
    /// The animations that an animated mesh plays, in OpenSimulator's binary form.
    pub animations: Vec<u8>,
    /// From the `SceneObjectPart` element.
    pub unknown: Vec<UnknownElement>,
    /// From its `Shape` element.
    pub unknown_shape: Vec<UnknownElement>,
}

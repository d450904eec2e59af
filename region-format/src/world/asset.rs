//! Assets, and the numbers that say what an asset or an inventory item is.

use crate::{AgentId, AssetId};
use serde::{Deserialize, Serialize};

/// A kind of asset by its wire number. Numbers without a name here are carried unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AssetType(pub i8);

impl AssetType {
    /// OpenSimulator's own number for a legacy (normal and specular map) material.
    pub const LEGACY_MATERIAL: Self = Self(-2);
    pub const UNKNOWN: Self = Self(-1);
    pub const TEXTURE: Self = Self(0);
    pub const SOUND: Self = Self(1);
    pub const CALLING_CARD: Self = Self(2);
    pub const LANDMARK: Self = Self(3);
    pub const CLOTHING: Self = Self(5);
    pub const OBJECT: Self = Self(6);
    pub const NOTECARD: Self = Self(7);
    pub const FOLDER: Self = Self(8);
    pub const LSL_TEXT: Self = Self(10);
    pub const LSL_BYTECODE: Self = Self(11);
    pub const TEXTURE_TGA: Self = Self(12);
    pub const BODY_PART: Self = Self(13);
    pub const SOUND_WAV: Self = Self(17);
    pub const IMAGE_TGA: Self = Self(18);
    pub const IMAGE_JPEG: Self = Self(19);
    pub const ANIMATION: Self = Self(20);
    pub const GESTURE: Self = Self(21);
    pub const SIMSTATE: Self = Self(22);
    pub const LINK: Self = Self(24);
    pub const LINK_FOLDER: Self = Self(25);
    pub const MESH: Self = Self(49);
    pub const SETTINGS: Self = Self(56);
    pub const MATERIAL: Self = Self(57);
}

/// A kind of inventory item by its wire number. Numbers without a name here are carried unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InventoryType(pub i8);

impl InventoryType {
    pub const UNKNOWN: Self = Self(-1);
    pub const TEXTURE: Self = Self(0);
    pub const SOUND: Self = Self(1);
    pub const CALLING_CARD: Self = Self(2);
    pub const LANDMARK: Self = Self(3);
    pub const OBJECT: Self = Self(6);
    pub const NOTECARD: Self = Self(7);
    pub const FOLDER: Self = Self(8);
    pub const LSL: Self = Self(10);
    pub const SNAPSHOT: Self = Self(15);
    pub const ATTACHMENT: Self = Self(17);
    pub const WEARABLE: Self = Self(18);
    pub const ANIMATION: Self = Self(19);
    pub const GESTURE: Self = Self(20);
    pub const MESH: Self = Self(22);
    pub const SETTINGS: Self = Self(25);
    pub const MATERIAL: Self = Self(26);
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asset {
    pub id: AssetId,
    pub kind: AssetType,
    pub name: String,
    pub description: String,
    pub creator: AgentId,
    pub data: Vec<u8>,
}

impl Asset {
    /// An asset with no name and no known creator.
    pub fn new(id: AssetId, kind: AssetType, data: Vec<u8>) -> Self {
        let (name, description) = Default::default();
        Self { id, kind, name, description, creator: AgentId::NIL, data }
    }
}

//! The `[travel]` table.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TravelSettings {
    pub allow_avatar_crossing: bool,
    pub disable_object_transfer: bool,
    pub disable_teleport_cancel: bool,
    /// Off, a region lets go of an avatar once the destination has agreed to take it.
    pub wait_for_callback: bool,
    /// The oldest version of the protocol between simulators that is spoken.
    #[serde(deserialize_with = "version")]
    pub min_protocol: f32,
}

impl Default for TravelSettings {
    fn default() -> Self {
        Self {
            allow_avatar_crossing: true,
            disable_object_transfer: false,
            disable_teleport_cancel: false,
            wait_for_callback: true,
            min_protocol: 0.3,
        }
    }
}

fn version<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    let version = f32::deserialize(input).ok().filter(|version| (0.1..=0.8).contains(version));
    version.ok_or_else(|| Error::custom("must be a number from 0.1 to 0.8, unquoted"))
}

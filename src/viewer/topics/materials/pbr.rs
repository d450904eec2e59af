//! `ModifyMaterialParams`: putting PBR materials on faces, and overriding parts of them.

use super::{FaceChange, edit_all, face_number, within_limit};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::pbr::{self, PbrError};
use crate::scene::building::BuildError;
use crate::scene::{PrimPlace, Scene};
use crate::services::Refusal;
use crate::viewer::Handled;
use crate::viewer::caps::{Answer, Call, llsd_response};
use crate::viewer::inventory::alerted;
use region_format::{AssetId, Prim, PrimId};

const NO_ROOM: BuildError = BuildError::Invalid("That prim has no room for more materials.");

struct Change {
    prim: PrimId,
    face: u8,
    /// `None` leaves the face's material on it.
    material: Option<AssetId>,
    overrides: String,
}

impl From<PbrError> for Refusal {
    fn from(cause: PbrError) -> Self {
        Self(cause.to_string())
    }
}

impl Change {
    fn read(entry: &Llsd) -> Result<Self, Refusal> {
        let material = entry.as_map().get("asset_id").map(|id| AssetId(id.as_uuid()));
        let gltf = if material == Some(AssetId::NIL) { "" } else { entry["gltf_json"].as_str() };
        Ok(Self {
            prim: PrimId(entry["object_id"].as_uuid()),
            face: face_number(entry["side"].as_i32(), pbr::MAX_FACES.into())?,
            material,
            overrides: pbr::override_of(gltf)?,
        })
    }
}

impl FaceChange for Change {
    fn prim(&self, scene: &Scene) -> Option<PrimPlace> {
        scene.objects().find(self.prim)
    }

    fn apply(&self, prim: &mut Prim) -> Result<(), BuildError> {
        if let Some(material) = self.material {
            pbr::set_material(prim, self.face, material).ok_or(NO_ROOM)?;
        }
        pbr::set_override(prim, self.face, &self.overrides).ok_or(NO_ROOM)
    }
}

pub fn modify(call: &Call) -> Answer {
    let answer = match alerted(call, change_faces(call, &call.llsd()?)) {
        Ok(()) => llsd_map! { "success" => true },
        Err(Refusal(reason)) => llsd_map! { "success" => false, "message" => reason },
    };
    Ok(llsd_response(&answer))
}

fn change_faces(call: &Call, asked: &Llsd) -> Handled {
    let entries = match asked {
        Llsd::Array(entries) => within_limit(entries)?,
        single => std::slice::from_ref(single),
    };
    edit_all(call, entries.iter().map(Change::read).collect::<Result<_, _>>()?, Change::apply)
}

//! Assets' file names in an archive: the id, an underscore, and an ending that gives the type.

use crate::{AssetId, AssetType};
use uuid::Uuid;

const ENDINGS: [(&str, AssetType); 22] = [
    ("animation.bvh", AssetType::ANIMATION),
    ("bodypart.txt", AssetType::BODY_PART),
    ("bytecode.lso", AssetType::LSL_BYTECODE),
    ("callingcard.txt", AssetType::CALLING_CARD),
    ("clothing.txt", AssetType::CLOTHING),
    ("folder.txt", AssetType::FOLDER),
    ("gesture.txt", AssetType::GESTURE),
    ("image.jpg", AssetType::IMAGE_JPEG),
    ("image.tga", AssetType::IMAGE_TGA),
    ("landmark.txt", AssetType::LANDMARK),
    ("material.xml", AssetType::LEGACY_MATERIAL),
    ("mesh.llmesh", AssetType::MESH),
    ("notecard.txt", AssetType::NOTECARD),
    ("object.xml", AssetType::OBJECT),
    ("prmat.dat", AssetType::MATERIAL),
    ("script.lsl", AssetType::LSL_TEXT),
    ("settings.bin", AssetType::SETTINGS),
    ("simstate.bin", AssetType::SIMSTATE),
    ("sound.ogg", AssetType::SOUND),
    ("sound.wav", AssetType::SOUND_WAV),
    ("texture.jp2", AssetType::TEXTURE),
    ("texture.tga", AssetType::TEXTURE_TGA),
];

/// `None` if the name does not begin with an id.
pub fn parse_name(name: &str) -> Option<(AssetId, AssetType)> {
    let (id, ending) = name.split_once('_').unwrap_or((name, ""));
    let kind = ENDINGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(ending));
    Some((Uuid::try_parse(id).ok()?.into(), kind.map_or(AssetType::UNKNOWN, |(_, kind)| *kind)))
}

pub fn name(id: AssetId, kind: AssetType) -> String {
    let ending = ENDINGS.iter().find(|(_, known)| *known == kind);
    format!("{id}_{}", ending.map_or("unknown.bin", |(ending, _)| ending))
}

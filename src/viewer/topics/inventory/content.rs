//! Whether bytes may become an item's asset.

use super::notecards::check_embedded;
use crate::services::{Item, Refusal, Services};
use crate::viewer::Handled;
use region_format::{AssetId, AssetType};

/// Of a notecard, script, gesture, wearable, material or settings. Viewers edit up to 256 KiB.
const MAX_DOCUMENT_BYTES: usize = 2 << 20;
/// A JPEG 2000 code stream's first two markers.
const TEXTURE_START: &[u8] = b"\xff\x4f\xff\x51";
/// Where the first packet begins in an Ogg page that has one segment.
const OGG_HEADER_BYTES: usize = 28;

/// `item` still has its old asset, if any.
pub fn check(services: &Services, item: &Item, bytes: &[u8]) -> Handled {
    let starts = |prefix: &[u8]| bytes.starts_with(prefix);
    let (is_genuine, expected) = match item.asset_type {
        AssetType::TEXTURE => (starts(TEXTURE_START), "a JPEG 2000 image"),
        AssetType::SOUND => {
            let packet = bytes.get(OGG_HEADER_BYTES..).unwrap_or_default();
            (starts(b"OggS") && packet.starts_with(b"\x01vorbis"), "an Ogg Vorbis sound")
        }
        // Versions 1.0 and 0.1.
        AssetType::ANIMATION => (starts(&[1, 0, 0, 0]) || starts(&[0, 0, 1, 0]), "an animation"),
        _ if bytes.len() > MAX_DOCUMENT_BYTES => {
            let limit = MAX_DOCUMENT_BYTES >> 20;
            return Err(Refusal(format!("{} is larger than {limit} MiB.", item.name)));
        }
        AssetType::NOTECARD => return check_embedded(services, item, bytes),
        AssetType::CLOTHING | AssetType::BODY_PART => (starts(b"LLWearable version"), "a wearable"),
        AssetType::LANDMARK => (starts(b"Landmark version"), "a landmark"),
        AssetType::GESTURE => (starts(b"2\n"), "a gesture"),
        AssetType::LSL_TEXT => (str::from_utf8(bytes).is_ok(), "text in UTF-8"),
        AssetType::SETTINGS | AssetType::MATERIAL => {
            let first = bytes.trim_ascii_start().first();
            (matches!(first, Some(b'<' | b'{')), "an LLSD document")
        }
        _ => return Err(Refusal("That kind of item cannot be uploaded.".into())),
    };
    if is_genuine { Ok(()) } else { Err(Refusal(format!("{} is not {expected}.", item.name))) }
}

/// Like [`check`], for what came over the circuit.
pub fn check_stored(services: &Services, item: &Item, id: AssetId) -> Handled {
    match services.assets.get(id)?.filter(|asset| asset.kind == item.asset_type) {
        Some(asset) => check(services, item, &asset.data),
        None => Err(Refusal(format!("The upload is of another kind than {}.", item.name))),
    }
}

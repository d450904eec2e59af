//! Fetching assets over HTTP, whole or in ranges.

use crate::net::http::{Body, Response};
use crate::viewer::caps::{Answer, Call, Capability, bad_request};
use region_format::{AssetId, AssetType};
use std::ops::Range;

/// The last three are what older clients know.
pub fn capabilities() -> [Capability; 4] {
    ["ViewerAsset", "GetTexture", "GetMesh", "GetMesh2"]
        .map(|name| Capability { ordered: false, ..Capability::new(name, fetch) })
}

/// What anyone may fetch who knows its id, by the name that viewers give the type. Scripts,
/// notecards and objects are not among them: ids get about, and those are worth stealing.
const PUBLIC: [(&str, AssetType, &str); 14] = [
    ("texture", AssetType::TEXTURE, "image/x-j2c"),
    ("mesh", AssetType::MESH, "application/vnd.ll.mesh"),
    ("bodypart", AssetType::BODY_PART, "application/vnd.ll.bodypart"),
    ("clothing", AssetType::CLOTHING, "application/vnd.ll.clothing"),
    ("animatn", AssetType::ANIMATION, "application/vnd.ll.animation"),
    ("sound", AssetType::SOUND, "audio/ogg"),
    ("gesture", AssetType::GESTURE, "application/vnd.ll.gesture"),
    ("landmark", AssetType::LANDMARK, "application/vnd.ll.landmark"),
    ("settings", AssetType::SETTINGS, "application/octet-stream"),
    ("material", AssetType::MATERIAL, "application/octet-stream"),
    ("txtr_tga", AssetType::TEXTURE_TGA, "image/tga"),
    ("img_tga", AssetType::IMAGE_TGA, "image/tga"),
    ("jpeg", AssetType::IMAGE_JPEG, "image/jpeg"),
    ("snd_wav", AssetType::SOUND_WAV, "audio/wav"),
];

pub fn is_public(kind: AssetType) -> bool {
    PUBLIC.iter().any(|(_, public, _)| *public == kind)
}

fn fetch(call: &Call) -> Answer {
    let mut query = form_urlencoded::parse(call.request.query.as_bytes());
    let (key, id) = query
        .find(|(key, _)| key.ends_with("_id"))
        .ok_or_else(|| bad_request("No asset is named."))?;
    let id = AssetId(id.parse().map_err(bad_request)?);
    let (_, kind, content_type) = PUBLIC
        .into_iter()
        .find(|(name, ..)| key.strip_suffix("_id") == Some(name))
        .ok_or_else(|| Response::text(403, "That type of asset is not served here."))?;
    let asset = call.simulator.services.assets.shared(id)?.filter(|asset| asset.kind == kind);
    let data = asset.ok_or_else(|| Response::text(404, "No such asset."))?.data;

    let size = data.len();
    let Some(range) = call.request.headers.get("Range").and_then(|range| byte_range(range, size))
    else {
        return Ok(Response::new(200).content_type(content_type).body(data));
    };
    if range.is_empty() {
        return Err(Response::new(416).header("Content-Range", format!("bytes */{size}")));
    }
    Ok(Response::new(206)
        .content_type(content_type)
        .header("Content-Range", format!("bytes {}-{}/{size}", range.start, range.end - 1))
        .body(Body::shared(data, range)))
}

/// Empty if it lies outside the asset. `None` for anything but one sound range, which HTTP has a
/// server ignore.
fn byte_range(header: &str, size: usize) -> Option<Range<usize>> {
    match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", tail) => Some(size.saturating_sub(tail.parse().ok()?)..size),
        (first, "") => Some(first.parse().ok()?..size),
        (first, last) => {
            let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
            (first <= last).then(|| first..last.saturating_add(1).min(size))
        }
    }
}

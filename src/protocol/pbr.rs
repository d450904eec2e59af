//! A prim's PBR materials: the asset on each face, and each face's overrides of it.

use super::field::take;
use super::llsd::{Llsd, LlsdMap, llsd_map};
use super::messages::GenericStreamingMessage;
use super::object_update::{RENDER_MATERIAL, extra_param, with_extra_param};
use super::texture_entry::FACES;
use region_format::{AssetId, Prim};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use uuid::Uuid;

/// As many as a viewer puts in the extra parameters. A prim has nine faces at most.
pub const MAX_FACES: u8 = 14;
const OVERRIDES_METHOD: u16 = 0x4175;
/// A viewer reads 7 KiB of a message. The rest is for the prim's id and the faces' numbers.
const MAX_OVERRIDE_BYTES: usize = 7 * 1024 - 256;
/// Beyond any colour, factor or repeat that means something, and it keeps the text short.
const LARGEST_NUMBER: f64 = 100_000.0;
/// Where a glTF material has each texture, in the viewer's order.
const TEXTURES: [&str; 4] = [
    "/pbrMetallicRoughness/baseColorTexture",
    "/normalTexture",
    "/pbrMetallicRoughness/metallicRoughnessTexture",
    "/emissiveTexture",
];

#[derive(Debug, thiserror::Error)]
pub enum PbrError {
    #[error("The material is not valid JSON: {0}.")]
    Json(#[from] serde_json::Error),
    #[error("The glTF holds no material.")]
    NoMaterial,
    #[error("The material has a bad value where {0:?} is read from.")]
    BadValue(&'static str),
}

/// A face and an asset for each.
fn listed(prim: &Prim) -> &[[u8; 17]] {
    let listed = extra_param(&prim.extra_params, RENDER_MATERIAL).and_then(|data| data.get(1..));
    listed.unwrap_or_default().as_chunks().0
}

/// Nil if the face has none.
pub fn material_of(prim: &Prim, face: u8) -> AssetId {
    let entry = listed(prim).iter().find(|entry| entry[0] == face);
    entry.map_or(AssetId::NIL, |&[_, id @ ..]| Uuid::from_bytes(id).into())
}

/// Puts a material on a face, or with a nil id takes it off. `None` if there is no room for it.
pub fn set_material(prim: &mut Prim, face: u8, material: AssetId) -> Option<()> {
    let mut entries = listed(prim).to_vec();
    entries.retain(|entry| entry[0] != face && entry[0] < MAX_FACES);
    if !material.is_nil() {
        let mut entry = [face; 17];
        entry[1..].copy_from_slice(material.0.as_bytes());
        entries.push(entry);
    }
    entries.sort_by_key(|entry| entry[0]);
    entries.dedup_by_key(|entry| entry[0]);
    let data = [&[entries.len() as u8][..], entries.as_flattened()].concat();
    let data = (!entries.is_empty()).then_some(&data[..]);
    prim.extra_params = with_extra_param(&prim.extra_params, RENDER_MATERIAL, data)?;
    Some(())
}

fn stored(prim: &Prim) -> &[u8] {
    prim.extras.as_ref().map_or(&[], |extras| &extras.material_overrides)
}

/// OpenSimulator's form: a count, then a face, a length and LLSD notation for each.
fn overrides(prim: &Prim) -> BTreeMap<u8, &[u8]> {
    let (&count, mut rest) = stored(prim).split_first().unwrap_or((&0, &[]));
    let next = move || {
        let (face, length) = (take::<u8>(&mut rest).ok()?, take::<u16>(&mut rest).ok()?);
        Some((face, rest.split_off(..usize::from(length))?))
    };
    std::iter::from_fn(next).take(count.into()).collect()
}

/// Whether it has overrides or once had, in which case a viewer's cache may still hold them.
pub fn has_had_overrides(prim: &Prim) -> bool {
    !stored(prim).is_empty()
}

/// `text` is from [`override_of`], and empty for none. `None` if there is no room for it.
pub fn set_override(prim: &mut Prim, face: u8, text: &str) -> Option<()> {
    if text.is_empty() && !has_had_overrides(prim) {
        return Some(());
    }
    let mut faces = overrides(prim);
    faces.insert(face, text.as_bytes());
    faces.retain(|&face, text| !text.is_empty() && usize::from(face) < FACES);
    let mut bytes = vec![faces.len() as u8];
    for (face, text) in faces {
        bytes.push(face);
        bytes.extend((text.len() as u16).to_le_bytes());
        bytes.extend(text);
    }
    if bytes.len() > MAX_OVERRIDE_BYTES {
        return None;
    }
    prim.extras.get_or_insert_default().material_overrides = bytes;
    Some(())
}

/// Drops a face's overrides, but for how its textures are placed.
pub fn keep_only_transforms(prim: &mut Prim, face: u8) {
    let all = overrides(prim).get(&face).and_then(|text| Llsd::from_notation(text).ok());
    let kept = all.and_then(|all| all.as_map().get("ti").cloned());
    let text = kept.map(|kept| llsd_map! { "ti" => kept }.to_notation());
    set_override(prim, face, &text.unwrap_or_default());
}

/// All of a prim's overrides. Those from an archive that a viewer could not take are left out.
pub fn overrides_message(prim: &Prim) -> GenericStreamingMessage {
    let (mut faces, mut changes, mut room) = (Vec::new(), Vec::new(), MAX_OVERRIDE_BYTES);
    for (face, text) in overrides(prim).into_iter().filter(|(face, _)| usize::from(*face) < FACES) {
        if let Ok(change) = Llsd::from_notation(text)
            && let Some(left) = room.checked_sub(change.to_notation().len())
        {
            room = left;
            faces.push(Llsd::from(face));
            changes.push(change);
        }
    }
    let all = llsd_map! { "id" => prim.local_id.0.cast_signed(), "te" => faces, "od" => changes };
    let mut message = GenericStreamingMessage::default();
    message.method_data.method = OVERRIDES_METHOD;
    message.data_block.data = all.to_notation().into_bytes();
    message
}

/// Turns the glTF in which a viewer states an override into the notation in which it is told of
/// one. A value at glTF's default overrides nothing: viewers nudge or flag those that they mean.
pub fn override_of(gltf: &str) -> Result<String, PbrError> {
    if gltf.trim().is_empty() {
        return Ok(String::new());
    }
    let gltf: Value = serde_json::from_str(gltf)?;
    let material = gltf.pointer("/materials/0").ok_or(PbrError::NoMaterial)?;
    let mut change = numbers(
        material,
        &[
            ("bc", "/pbrMetallicRoughness/baseColorFactor", &[1.0; 4]),
            ("mf", "/pbrMetallicRoughness/metallicFactor", &[1.0]),
            ("rf", "/pbrMetallicRoughness/roughnessFactor", &[1.0]),
            ("ec", "/emissiveFactor", &[0.0; 3]),
            ("ac", "/alphaCutoff", &[0.5]),
        ],
    )?;
    let is_meant = |flag: &str| material["extras"][flag] == json!(true);
    let mode = match material["alphaMode"].as_str() {
        Some("BLEND") => 1,
        Some("MASK") => 2,
        _ => 0,
    };
    if mode != 0 || is_meant("override_alpha_mode") {
        change.insert("am".into(), Llsd::Integer(mode));
    }
    let double_sided = material["doubleSided"] == json!(true);
    if double_sided || is_meant("override_double_sided") {
        change.insert("ds".into(), double_sided.into());
    }

    let slots = TEXTURES.map(|path| material.pointer(path).unwrap_or(&Value::Null));
    let images = slots.map(|slot| image(&gltf, slot));
    if images.iter().any(Option::is_some) {
        let ids = images.map(|id| id.map_or(Llsd::Undef, Llsd::Uuid));
        change.insert("tex".into(), ids.into());
    }
    let transform = |slot: &&Value| {
        let parts: [Numbers; 3] =
            [("o", "/offset", &[0.0; 2]), ("s", "/scale", &[1.0; 2]), ("r", "/rotation", &[0.0])];
        numbers(&slot["extensions"]["KHR_texture_transform"], &parts)
    };
    let transforms = slots.iter().map(transform).collect::<Result<Vec<_>, _>>()?;
    if transforms.iter().any(|parts| !parts.is_empty()) {
        change.insert("ti".into(), Llsd::from_iter(transforms));
    }
    Ok(if change.is_empty() { String::new() } else { Llsd::Map(change).to_notation() })
}

fn image(gltf: &Value, slot: &Value) -> Option<Uuid> {
    let texture = &gltf["textures"][slot["index"].as_u64()? as usize];
    let uri = gltf["images"][texture["source"].as_u64()? as usize]["uri"].as_str()?;
    uri.parse().ok().filter(|id: &Uuid| !id.is_nil())
}

/// An override's key, the place of its numbers in glTF, and their defaults.
type Numbers = (&'static str, &'static str, &'static [f64]);

fn numbers(within: &Value, wanted: &[Numbers]) -> Result<LlsdMap, PbrError> {
    let mut found = LlsdMap::new();
    for &(key, path, defaults) in wanted {
        let Some(given) = within.pointer(path) else { continue };
        let given = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
        let number = |value: &Value| value.as_f64().filter(|it| it.abs() <= LARGEST_NUMBER);
        let values: Option<Vec<f64>> = given.iter().map(number).collect();
        let values = values.filter(|it| it.len() == defaults.len());
        let values = values.ok_or(PbrError::BadValue(path))?;
        let rounded = |value: &f64| Llsd::Real((value * 1e5).round() / 1e5);
        match &values[..] {
            unchanged if unchanged == defaults => None,
            [single] => found.insert(key.into(), rounded(single)),
            several => found.insert(key.into(), several.iter().map(rounded).collect()),
        };
    }
    Ok(found)
}

//! `RenderMaterials`: normal and specular maps. Each material is an asset named by its content, in
//! OpenSimulator's form, and a prim's texture entry says which one each face has.

use super::{FaceChange, MAX_REQUEST_BYTES, edit_all, face_number, within_limit};
use crate::net::http::Response;
use crate::protocol::llsd::{Llsd, LlsdMap, llsd_map};
use crate::protocol::texture_entry::{FACES, Property, TextureEntry};
use crate::scene::building::BuildError;
use crate::scene::{PrimPlace, Scene};
use crate::viewer::caps::{Answer, Call, bad_request, llsd_response};
use crate::viewer::inventory::alerted;
use crate::viewer::{Handled, Published};
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use md5::{Digest, Md5};
use region_format::{Asset, AssetId, AssetType, LocalId, Prim};
use std::collections::BTreeSet;
use std::io::Read;
use uuid::Uuid;

/// What viewers are told to keep to.
pub const MATERIALS_PER_REQUEST: i32 = 50;
pub const REQUESTS_PER_SECOND: f64 = 4.0;
/// In the answer to a request for all. Viewers ask for the rest by id.
const MAX_LISTED: usize = 4096;

const MAPS: [&str; 2] = ["Norm", "Spec"];
/// Of each map, in ten-thousandths.
const PLACEMENT: [&str; 5] = ["OffsetX", "OffsetY", "RepeatX", "RepeatY", "Rotation"];
const BYTES: [&str; 4] = ["SpecExp", "EnvIntensity", "DiffuseAlphaMode", "AlphaMaskCutoff"];
const ALPHA_BLEND: i32 = 1;

#[derive(Clone)]
struct Change {
    prim: LocalId,
    /// `None` for all of them.
    face: Option<u8>,
    material: AssetId,
}

impl FaceChange for Change {
    fn prim(&self, scene: &Scene) -> Option<PrimPlace> {
        scene.objects().find_local(self.prim)
    }

    fn apply(&self, prim: &mut Prim) -> Result<(), BuildError> {
        let damaged = BuildError::Invalid("That prim's textures are damaged.");
        let mut entry = TextureEntry::read(&prim.texture_entry).ok_or(damaged)?;
        entry.set(Property::Material, self.face, self.material.0.as_bytes());
        prim.texture_entry = entry.to_bytes();
        Ok(())
    }
}

pub fn serve(call: &Call) -> Answer {
    let wanted = match &call.request.method[..] {
        "GET" => in_use(call),
        "POST" => {
            let asked = unzipped(call)?;
            let id = |id: &Llsd| Uuid::from_slice(id.as_binary()).ok().map(AssetId);
            within_limit(asked.as_array())?.iter().filter_map(id).collect()
        }
        "PUT" => {
            // Viewers learn the new ids from the prims' updates.
            alerted(call, put(call, &unzipped(call)?))?;
            BTreeSet::new()
        }
        _ => return Err(Response::new(405).header("Allow", "GET, POST, PUT")),
    };
    let mut found = Vec::new();
    for id in wanted {
        let asset = call.simulator.services.assets.shared(id)?;
        let asset = asset.filter(|asset| asset.kind == AssetType::LEGACY_MATERIAL);
        if let Some(Ok(stored)) = asset.map(|asset| Llsd::from_xml(&asset.data)) {
            found.push(llsd_map! { "ID" => &id.0.as_bytes()[..], "Material" => tidied(&stored) });
        }
    }
    let (plain, mut zipped) = (Llsd::Array(found).to_binary(), Vec::new());
    let read = ZlibEncoder::new(&plain[..], Compression::fast()).read_to_end(&mut zipped);
    read.map_err(|cause| Response::text(500, cause.to_string()))?;
    Ok(llsd_response(&llsd_map! { "Zipped" => zipped }))
}

fn unzipped(call: &Call) -> Result<Llsd, Response> {
    let (body, mut plain) = (call.llsd()?, Vec::new());
    let mut inflated = ZlibDecoder::new(body["Zipped"].as_binary()).take(MAX_REQUEST_BYTES as u64);
    inflated.read_to_end(&mut plain).map_err(bad_request)?;
    Llsd::from_binary(&plain).map_err(bad_request)
}

fn in_use(call: &Call) -> BTreeSet<AssetId> {
    let (published, mut ids) = (call.session.region.published.load_full(), BTreeSet::new());
    if let Published::Live(view) = &*published {
        let prims = view.objects.iter().flat_map(|(_, object)| object.prims());
        for entry in prims.filter_map(|prim| TextureEntry::read(&prim.texture_entry)) {
            ids.extend(entry.materials().take(MAX_LISTED - ids.len()));
        }
    }
    ids
}

fn put(call: &Call, asked: &Llsd) -> Handled {
    let (mut changes, mut assets) = (Vec::new(), Vec::new());
    for entry in within_limit(asked["FullMaterialsPerFace"].as_array())? {
        let face = entry.as_map().get("Face").map(|face| face_number(face.as_i32(), FACES));
        let asset = asset_of(&entry["Material"]);
        changes.push(Change {
            prim: LocalId(entry["ID"].as_i32().cast_unsigned()),
            face: face.transpose()?,
            material: asset.as_ref().map_or(AssetId::NIL, |asset| asset.id),
        });
        assets.extend(asset);
    }
    // Nothing is stored for one who lacks the right, and no face names what is not stored.
    edit_all(call, changes.clone(), |_, _| Ok(()))?;
    call.simulator.quotas.upload(call.session.agent, &assets)?;
    call.simulator.services.assets.store_all(&assets)?;
    edit_all(call, changes, Change::apply)
}

/// `None` if a face looks the same without it.
pub fn asset_of(stated: &Llsd) -> Option<Asset> {
    let has_maps = ["NormMap", "SpecMap"].iter().any(|&key| !stated[key].as_uuid().is_nil());
    if stated.as_map().is_empty() || !has_maps && stated["DiffuseAlphaMode"].as_i32() == ALPHA_BLEND
    {
        return None;
    }
    let data = tidied(stated).to_xml().into_bytes();
    let id = AssetId(Uuid::from_bytes(Md5::digest(&data).into()));
    Some(Asset::new(id, AssetType::LEGACY_MATERIAL, data))
}

/// Every field, of the very type that viewers insist on, and nothing else.
fn tidied(stated: &Llsd) -> Llsd {
    let byte = |value: &Llsd| Llsd::Integer(value.as_i32().clamp(0, 255));
    let mut material = LlsdMap::from(BYTES.map(|key| (key.into(), byte(&stated[key]))));
    let colour = (0..4usize).map(|channel| byte(&stated["SpecColor"][channel]));
    material.insert("SpecColor".into(), colour.collect());
    for map in MAPS {
        let key = format!("{map}Map");
        material.insert(key.clone(), stated[&key[..]].as_uuid().into());
        for key in PLACEMENT.map(|part| format!("{map}{part}")) {
            material.insert(key.clone(), stated[&key[..]].as_i32().into());
        }
    }
    material.into()
}

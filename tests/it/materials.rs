//! Materials on the faces of a hut that Test One owns.

use crate::harness::{Guest, Plan, World, llsd_of, post};
use crate::scenery::hut;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use glam::Vec3;
use heartland::net::http::{Request, Response};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use region_format::{AssetId, AssetType, Prim, PrimId};
use std::io::Read;

const IMAGE: AssetId = AssetId::from_u128(0xaa);
const MATERIAL: AssetId = AssetId::from_u128(0xbb);
/// As a viewer writes a tint, a texture that repeats, and full metalness.
const GLTF: &str = r#"{"asset":{"version":"2.0"},
    "images":[{"uri":"00000000-0000-0000-0000-0000000000aa"}],"textures":[{"source":0}],
    "materials":[{"doubleSided":false,"normalTexture":{"index":0,"extensions":
        {"KHR_texture_transform":{"offset":[0.0,0.0],"rotation":0.0,"scale":[2.0,3.0]}}},
    "pbrMetallicRoughness":{"baseColorFactor":[1.0,0.5,0.0,1.0],"metallicFactor":0.99999988}}]}"#;

fn with_hut() -> (World, Guest, Guest) {
    let huts = vec![hut(1, Vec3::new(20.0, 20.0, 30.0), 1.0)];
    let mut world = Plan::alpha(256).content(|content| content.objects = huts).start();
    let (one, two) = (world.enter("Test One", 9.0, 9.0), world.enter("Test Two", 12.0, 9.0));
    (world, one, two)
}

/// The hut's second prim, as a crash would leave it.
fn stored(world: &mut World) -> Prim {
    world.run(1.0);
    world.on_disk().objects[0].prims()[1].clone()
}

pub fn zipped(value: &Llsd) -> Vec<u8> {
    let mut bytes = Vec::new();
    ZlibEncoder::new(&value.to_binary()[..], Default::default()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn legacy(world: &mut World, guest: Guest, method: &str, body: Llsd) -> Response {
    let url = world.capability(guest, "RenderMaterials").unwrap();
    let body = llsd_map! { "Zipped" => zipped(&body) }.to_xml().into();
    world.http(Request { body, ..Request::new(method, &url) })
}

fn unzipped(response: &Response) -> Llsd {
    let mut plain = Vec::new();
    ZlibDecoder::new(llsd_of(response)["Zipped"].as_binary()).read_to_end(&mut plain).unwrap();
    Llsd::from_binary(&plain).unwrap()
}

fn put(world: &mut World, guest: Guest, faces: &[i32], material: &Llsd) -> u16 {
    let face =
        |&face: &i32| llsd_map! { "ID" => 2, "Face" => face, "Material" => material.clone() };
    let faces: Llsd = faces.iter().map(face).collect();
    legacy(world, guest, "PUT", llsd_map! { "FullMaterialsPerFace" => faces }).status
}

#[test]
fn a_legacy_material_is_stored_once_named_in_the_texture_entry_and_served() {
    let (mut world, one, two) = with_hut();
    let plain = stored(&mut world).texture_entry;
    let bumpy = llsd_map! { "NormMap" => IMAGE, "NormRepeatX" => 20_000, "DiffuseAlphaMode" => 1 };
    assert_eq!(put(&mut world, two, &[0], &bumpy), 403);
    assert_eq!(put(&mut world, one, &[0, 45], &bumpy), 403);
    assert_eq!(stored(&mut world).texture_entry, plain);

    assert_eq!(put(&mut world, one, &[0, 8], &bumpy), 200);
    let entry = stored(&mut world).texture_entry;
    let all = unzipped(&legacy(&mut world, two, "GET", Llsd::Undef));
    let (id, material) = (all[0]["ID"].as_binary(), &all[0]["Material"]);
    assert_eq!(all.as_array().len(), 1);
    assert_eq!(entry, [&plain[..], &[0x82, 0x01], id].concat());
    assert_eq!(material["NormRepeatX"], Llsd::Integer(20_000));
    assert_eq!(material["SpecMap"], Llsd::from(AssetId::NIL));
    let asset = world.services().assets.get(AssetId(uuid::Uuid::from_slice(id).unwrap()));
    let asset = asset.unwrap().unwrap();
    assert_eq!(asset.kind, AssetType::LEGACY_MATERIAL);
    assert_eq!(Llsd::from_xml(&asset.data).unwrap(), *material);
    let asked = Llsd::from_iter([id, &Prim::PLYWOOD.0.as_bytes()[..]]);
    assert_eq!(unzipped(&legacy(&mut world, two, "POST", asked)), all);

    assert_eq!(put(&mut world, one, &[0, 8], &Llsd::Undef), 200);
    assert_eq!(stored(&mut world).texture_entry, plain);
}

fn modify(world: &mut World, guest: Guest, material: AssetId, faces: &[(i32, &str)]) -> bool {
    let face = |&(side, gltf): &(i32, &str)| {
        let prim = PrimId::from_u128(2);
        llsd_map! { "object_id" => prim, "side" => side, "asset_id" => material, "gltf_json" => gltf }
    };
    let url = world.capability(guest, "ModifyMaterialParams").unwrap();
    let body: Llsd = faces.iter().map(face).collect();
    llsd_of(&world.http(post(&url, body.to_xml())))["success"].as_bool()
}

fn overrides_seen(world: &World, guest: Guest) -> String {
    let message = world[guest].last::<GenericStreamingMessage>().expect("none came");
    assert_eq!(message.method_data.method, 0x4175);
    String::from_utf8(message.data_block.data).unwrap()
}

#[test]
fn pbr_materials_and_overrides_reach_everyone_and_outlast_a_restart() {
    let (mut world, one, two) = with_hut();
    let before = stored(&mut world);
    assert!(!modify(&mut world, two, MATERIAL, &[(3, GLTF)]));
    assert!(!modify(&mut world, one, MATERIAL, &[(3, GLTF), (4, "{")]));
    assert!(!modify(&mut world, one, MATERIAL, &[(3, GLTF), (-1, GLTF)]));
    assert_eq!(stored(&mut world), before);

    assert!(modify(&mut world, one, MATERIAL, &[(3, GLTF)]));
    let prim = stored(&mut world);
    let header = [1, 0x80, 0, 18, 0, 0, 0, 1, 3];
    assert_eq!(prim.extra_params, [&header[..], MATERIAL.0.as_bytes()].concat());
    let change = format!(
        "{{'bc':[r1,r0.5,r0,r1],'mf':r1,'tex':[!,u{IMAGE},!,!],'ti':[{{}},{{'s':[r2,r3]}},{{}},{{}}]}}"
    );
    let kept = [&[1, 3, change.len() as u8, 0][..], change.as_bytes()].concat();
    assert_eq!(prim.extras.unwrap().material_overrides, kept);
    let expected = format!("{{'id':i2,'od':[{change}],'te':[i3]}}");
    assert_eq!(overrides_seen(&world, two), expected);

    let mut world = world.restart();
    let one = world.enter("Test One", 9.0, 9.0);
    assert_eq!(overrides_seen(&world, one), expected);
    assert!(modify(&mut world, one, AssetId::NIL, &[(3, "")]));
    assert_eq!(stored(&mut world).extra_params, [0]);
    assert_eq!(overrides_seen(&world, one), "{'id':i2,'od':[],'te':[]}");
}

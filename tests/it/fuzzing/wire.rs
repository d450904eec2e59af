//! Seeds for the targets that read the network.

use super::targets::grid::{QUESTIONS, region};
use super::targets::live::Known;
use super::{Seeds, numbered, seed};
use crate::harness::PASSWORD;
use crate::peers::round_trips::Dice;
use glam::{Quat, Vec3};
use heartland::net::{Category, Circuit};
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use heartland::protocol::schema::{MessageSchema, WireType};
use heartland::protocol::texture_entry::TextureEntry;
use heartland::protocol::{Message, notecard, object_update, xmlrpc};
use heartland::services::{defaults, remote};
use region_format::{AssetId, PrimId};
use std::time::Instant;

const GLTF: &str = r#"{"materials":[{"alphaMode":"MASK","emissiveFactor":[1,0,0],"normalTexture":
{"index":0,"extensions":{"KHR_texture_transform":{"scale":[2,2]}}}}],"textures":[{"source":0}],
"images":[{"uri":"00000000-0000-0000-0000-000000000007"}]}"#;

fn card() -> String {
    let id = Known::Notecard.mark();
    let item = format!(
        "count 1\n\tinv_item\t0\n\titem_id\t{id}\n\tshadow_id\t{id}\n\ttype\ttexture\n\tname\tA|\n\
         \tcreator_id\t{id}\n\tbase_mask\t7fffffff\n\tnext_owner_mask\t0008e000"
    );
    notecard::with_text("Hello").replace("count 0", &item)
}

pub fn assets() -> Seeds {
    let id = AssetId::from_u128(7);
    let (faces, params) = (TextureEntry::plain(id).to_bytes(), object_update::mesh_params(id));
    vec![seed![faces, params, "\x01\x02\x09\0{'mf':r0}", GLTF, card()]]
}

pub fn datagrams() -> Seeds {
    let (mut circuit, mut sent) = (Circuit::new(Instant::now()), Vec::new());
    let mut throttle = AgentThrottle::default();
    throttle.throttle.throttles = [1e5f32; 7].map(f32::to_le_bytes).concat();
    let mut ground = heartland::protocol::terrain::LayerWriter::new(region().size, 1000);
    let flat = region_format::RegionContent::new(region().size, Default::default()).terrain;
    assert!(ground.push(&heartland::protocol::terrain::Patch::encode(&flat, 0, 0)));
    circuit.send(Category::Urgent, &UseCircuitCode::default());
    circuit.send(Category::Urgent, &throttle);
    circuit.send(Category::Urgent, &ground.finish());
    circuit.send(Category::Urgent, &StartPingCheck::default());
    circuit.flush(Instant::now(), &mut sent);
    circuit.finish(Instant::now(), &mut sent);
    sent.push(b"\x10\0\0\0\x09\0\xff\xff\xff\xfb\x01\x01\0\0\0\0\0\0\x02\x01".into());
    vec![sent.join(super::targets::SEAM)]
}

pub fn http() -> Seeds {
    let chunked =
        "PUT http://a/b?c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3;x\r\nabc\r\n0\r\n";
    let sized = "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n";
    let named = "POST / HTTP/1.1\r\nHost: 127.0.0.1:1\r\nAuthorization: a\r\nContent-Length: 1\r\n\
        X-Forwarded-For: 192.0.2.1, ::1\r\n\r\na";
    vec![seed![chunked, "A: b\r\n\r\nHEAD / HTTP/1.0\n\n"], seed![sized, "ab", sized], seed![named]]
}

pub fn llsd() -> Seeds {
    let value = llsd_map! {
        "a" => [Llsd::Undef, true.into(), 1.into(), 0.5.into(), "<'é'>".into(), Llsd::Date(1e9)],
        "b" => llsd_map! { "id" => PrimId::from_u128(1), "uri" => Llsd::Uri("a:b".into()) },
        "c" => Llsd::u32(7),
    };
    let spelled = r#"[s(1)"a",b16"0A",b(1)"a",TRUE,f,"\x41\n",rnan]"#;
    vec![value.to_xml().into(), value.to_notation().into(), value.to_binary(), spelled.into()]
}

fn mesh() -> Llsd {
    let points = [[0u16, 0, 0], [65_535, 0, 0], [0, 65_535, 0], [0, 0, 65_535]].concat();
    let bytes = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let domain = llsd_map! { "Min" => Vec3::splat(-0.5), "Max" => Vec3::splat(0.5) };
    let face = llsd_map! {
        "Position" => bytes(&points), "PositionDomain" => domain,
        "TriangleList" => bytes(&[0, 1, 2, 0, 1, 3]),
    };
    let hulls = llsd_map! {
        "HullList" => vec![4u8], "Positions" => bytes(&points), "BoundingVerts" => bytes(&points),
    };
    llsd_map! { "high_lod" => [face.clone()], "physics_mesh" => [face], "physics_convex" => hulls }
}

pub fn shapes() -> Seeds {
    let cone = include_bytes!("../../../src/physics/tests/cone.j2c");
    let meshes = [0x05, 0x15, 0xa5].map(|kind| numbered(kind, mesh().to_notation()));
    meshes.into_iter().chain([numbered(1, cone), numbered(0x24, cone)]).collect()
}

/// With a likely value in each field, and `text` in each of variable length.
fn likely(schema: &MessageSchema, text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    schema.id.write(&mut out);
    for block in schema.blocks {
        out.extend(block.repeats.then_some(1));
        for &(name, kind) in block.fields {
            let ids = [
                ("agent_id", Known::Agent, block.name == "AgentData" || block.name == "Info"),
                ("session", Known::Session, true),
                ("group", Known::Group, true),
                ("folder", Known::Folder, true),
                ("parent", Known::Folder, true),
                ("item", Known::Notecard, true),
                ("object", Known::Prim, true),
                ("task", Known::Prim, true),
            ];
            let id = ids.into_iter().find(|&(part, _, fits)| fits && name.contains(part));
            out.extend(match kind {
                WireType::Uuid => id.map_or(Known::Other, |it| it.1).mark().as_bytes().to_vec(),
                WireType::Bool | WireType::U8 | WireType::I8 => vec![0],
                WireType::U16 | WireType::I16 | WireType::Port => vec![0; 2],
                WireType::U32 | WireType::I32 | WireType::Address => 1u32.to_le_bytes().into(),
                WireType::U64 => region().handle.0.to_le_bytes().into(),
                WireType::F32 => 20f32.to_le_bytes().into(),
                WireType::F64 => 20f64.to_le_bytes().into(),
                WireType::Vec3 => 20f32.to_le_bytes().repeat(3),
                WireType::DVec3 => 256_020f64.to_le_bytes().repeat(3),
                WireType::Vec4 => vec![0; 16],
                WireType::Quat => vec![0; 12],
                WireType::Fixed(length) => vec![0; length],
                WireType::Variable(width) => [&text.len().to_le_bytes()[..width], text].concat(),
            });
        }
    }
    out
}

pub fn messages() -> Seeds {
    let faces = TextureEntry::plain(AssetId::from_u128(7)).to_bytes();
    let mut seeds =
        Vec::from_iter(schemas().flat_map(|it| [likely(it, b"1\0"), likely(it, &faces)]));
    seeds.dedup();
    let methods = "getinfo estatechangeinfo estateaccessdelta setregioninfo setregiondebug \
        setregionterrain texturedetail textureheights telehub estateobjectreturn terrain";
    for (method, text) in methods.split(' ').flat_map(|it| [(it, "1"), (it, "0 1 2")]) {
        let mut message = EstateOwnerMessage::default();
        message.agent_data.agent_id = Known::Agent.mark().into();
        message.agent_data.session_id = Known::Session.mark().into();
        message.method_data.method = method.into();
        message.param_list.resize(9, Default::default());
        message.param_list.iter_mut().for_each(|it| it.parameter = text.into());
        let out = seeds.push_mut(Vec::new());
        EstateOwnerMessage::ID.write(out);
        message.encode(out);
    }
    seeds
}

pub fn capabilities() -> Seeds {
    let call = |method: &str, name: &str, query: &str, body: Llsd, upload: &[u8]| {
        seed![method, name, query, body.to_notation(), upload]
    };
    let post = |name, body| call("POST", name, "", body, b"");
    let get = |name, query: &str| call("GET", name, query, Llsd::Undef, b"");
    let save = |name, item: Known, content: &[u8]| {
        call("POST", name, "", llsd_map! { "item_id" => item.mark() }, content)
    };
    let (prim, folder, other) = (Known::Prim.mark(), Known::Folder.mark(), Known::Other.mark());
    let part = llsd_map! {
        "mesh" => 0, "face_list" => [llsd_map! { "fullbright" => true }], "position" => Vec3::ONE,
        "scale" => Vec3::ONE, "rotation" => Quat::IDENTITY, "physics_shape_type" => 1,
    };
    let model = llsd_map! { "mesh_list" => [mesh()], "instance_list" => [part] };
    let upload =
        llsd_map! { "asset_type" => "mesh", "name" => "A", "asset_resources" => model.clone() };
    let material =
        llsd_map! { "ID" => 1, "Face" => 1, "Material" => llsd_map! { "NormMap" => other } };
    let materials = llsd_map! { "Zipped" => llsd_map! { "FullMaterialsPerFace" => [material] } };
    let page = llsd_map! { "perms_interact" => 4, "whitelist_enable" => true, "whitelist" => Llsd::from_iter(["*.example"]) };
    let day = llsd_map! { "day_cycle" => defaults::day_cycle(), "day_length" => 7200 };
    let folders =
        [llsd_map! { "folder_id" => folder, "fetch_folders" => true, "fetch_items" => true }];
    let items = [llsd_map! { "item_id" => Known::Shirt.mark() }];
    let location = llsd_map! { "LocationPos" => llsd_map! { "X" => 9, "Y" => 9, "Z" => 30 } };
    vec![
        call("POST", "NewFileAgentInventory", "", upload, model.to_notation().as_bytes()),
        call("PUT", "RenderMaterials", "", materials, b""),
        call("PUT", "ExtEnvironment", "parcelid=-1", llsd_map! { "environment" => day }, b""),
        save("UpdateNotecardAgentInventory", Known::Notecard, notecard::with_text("A").as_bytes()),
        save("UpdateGestureAgentInventory", Known::Gesture, b"2\n255\n0\n/a\n\n0\n"),
        save("UpdateSettingsAgentInventory", Known::Settings, b"<llsd><map/></llsd>"),
        post(
            "ModifyMaterialParams",
            llsd_map! { "object_id" => prim, "side" => 0, "gltf_json" => GLTF },
        ),
        post(
            "ObjectMedia",
            llsd_map! { "verb" => "UPDATE", "object_id" => prim, "object_media_data" => [page] },
        ),
        post("ObjectMedia", llsd_map! { "verb" => "GET", "object_id" => prim }),
        post(
            "ObjectMediaNavigate",
            llsd_map! { "object_id" => prim, "texture_index" => 0, "current_url" => "http://a.example" },
        ),
        post("FetchInventoryDescendents2", llsd_map! { "folders" => folders }),
        post("FetchInventory2", llsd_map! { "items" => items }),
        post("GetObjectCost", llsd_map! { "object_ids" => Llsd::from_iter([prim]) }),
        post("HomeLocation", llsd_map! { "HomeLocation" => location }),
        post(
            "RemoteParcelRequest",
            llsd_map! { "location" => Vec3::ONE, "region_id" => region().id },
        ),
        post(
            "ParcelPropertiesUpdate",
            llsd_map! { "local_id" => 1, "name" => "A", "user_location" => Vec3::ONE },
        ),
        post("AgentPreferences", llsd_map! { "hover_height" => 0.5, "language" => "en" }),
        get("GetDisplayNames", &format!("ids={other}&username=test.two")),
        get("AvatarPickerSearch", "names=Test&page_size=10"),
        get("ViewerAsset", &format!("bodypart_id={}", defaults::OUTFIT[0].asset)),
        get("ExtEnvironment", "parcelid=1&trackno=1"),
    ]
}

pub fn xmlrpc() -> Seeds {
    let fields = llsd_map! {
        "first" => "Test", "last" => "Three", "passwd" => PASSWORD, "start" => "uri:Alpha&1&2&3",
        "options" => [Llsd::from(1), 0.5.into(), true.into(), Llsd::u32(1), Llsd::Date(1e9)],
    };
    let login = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
    let message = Dice::new(0).calls().map(|call| remote::encode(&region(), &region(), &call));
    let mut seeds = vec![login.to_xml().into(), remote::land::write_reply(None).into()];
    seeds.extend(message.into_iter().filter(|sent| sent.target == "/").map(|sent| sent.body));
    seeds
}

pub fn peers() -> Seeds {
    let seed = |call| {
        let sent = remote::encode(&region(), &region(), &call);
        let (path, query) = sent.target.split_once('?').unwrap_or((&sent.target, ""));
        seed![sent.method, path, query, sent.body, r#"{"success":true,"reason":"A"}"#]
    };
    (0..3).flat_map(|number| Dice::new(number).calls()).map(seed).collect()
}

pub fn robust() -> Seeds {
    let id = region().id;
    let numbers = "locX locY sizeX sizeY serverPort Type Version AssetType InvType Flags";
    let ids = "uuid ID Owner Folder ParentID PrincipalID Friend UserID RegionID GroupID";
    let texts = "regionName FirstName LastName Name GroupName";
    let fields = |names: &str, value: &str| {
        String::from_iter(names.split(' ').map(|name| format!("<{name}>{value}</{name}>")))
    };
    let place = "<serverIP>127.0.0.1</serverIP>".to_owned();
    let record =
        [fields(numbers, "256"), fields(ids, &id.to_string()), fields(texts, "A"), place].concat();
    let records = fields("result RESULT item folder", &record);
    let reply = |question: usize| match question {
        2 => format!("<AssetBase><Data>AAAA</Data>{record}</AssetBase>"),
        24.. => format!(r#"{{"result":[{{"pickuuid":"{id}"}}]}}"#),
        _ => format!("<ServerResponse>{records}</ServerResponse>"),
    };
    let seed = |question| numbered(question as u8, seed![reply(question), reply(question)]);
    (0..QUESTIONS.len()).map(seed).collect()
}

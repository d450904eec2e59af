//! Uploaded models. A viewer first sends one without its textures to learn the fee, and then whole.

use super::create::add;
use super::uploads::{checked_asset, completed, refused};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::mesh::MeshAsset;
use crate::protocol::object_update::mesh_params;
use crate::protocol::texture_entry::{Property, TextureEntry};
use crate::scene::building::{MAX_LINKED_PRIMS, MAX_SPAN};
use crate::services::{Item, Refusal};
use crate::viewer::caps::{Answer, Call, bad_request, llsd_response};
use glam::{Quat, Vec3, Vec4};
use region_format::{Asset, AssetId, AssetType, LocalId, Object, PhysicsShapeType};
use region_format::{Prim, PrimShape, xml};

/// Of prims, of meshes and of textures, each.
const MAX_PARTS: usize = MAX_LINKED_PRIMS;
const MAX_INFLATED_BYTES: usize = 256 << 20;
const MAX_FACES: usize = 8;
/// The white texture that every grid has.
const BLANK: AssetId = AssetId::from_u128(0x5748decc_f629_461c_9a36_a35a221fe21f);
const FULL_BRIGHT: u8 = 0x20;

/// Anyone may upload.
pub fn may_upload(_: &Call) -> Answer {
    Ok(llsd_response(&llsd_map! { "mesh_upload_status" => "valid" }))
}

pub fn offer(call: &Call, item: Item, model: &Llsd) -> Answer {
    let (object, _) = assemble(call, &item, model).map_err(refused)?;
    let uploader = call.uploader(move |call, bytes| {
        let model = Llsd::from_xml(&bytes).map_err(bad_request)?;
        completed(&store(call, item, &model).map_err(refused)?)
    });
    // Land holds so many prims, whatever they are.
    let weights = llsd_map! { "resource_cost" => object.prims().len() as f64 };
    Ok(llsd_response(&llsd_map! {
        "state" => "upload", "uploader" => uploader, "upload_price" => 0, "data" => weights,
    }))
}

fn store(call: &Call, item: Item, model: &Llsd) -> Result<Item, Refusal> {
    let (services, (object, mut assets)) =
        (&call.simulator.services, assemble(call, &item, model)?);
    let data = xml::write_asset([&object]).map_err(|cause| Refusal(cause.to_string()))?;
    let asset = new_asset(&item, AssetType::OBJECT, data);
    // The folder may have gone since the fee was asked.
    services.inventory.destination(item.owner, item.folder, item.asset_type)?;
    let item = Item { asset: asset.id, ..item };
    assets.push(asset);
    // Its textures were counted when they were checked.
    let uncounted = assets.iter().filter(|asset| asset.kind != AssetType::TEXTURE);
    call.simulator.quotas.upload(item.owner, uncounted)?;
    services.assets.store_all(&assets)?;
    add(services, item, None)
}

fn new_asset(item: &Item, kind: AssetType, data: Vec<u8>) -> Asset {
    let asset = Asset::new(AssetId::random(), kind, data);
    Asset { name: item.name.clone(), creator: item.owner, ..asset }
}

/// The model as an object, with the assets that it needs. Nothing is stored.
fn assemble(call: &Call, item: &Item, model: &Llsd) -> Result<(Object, Vec<Asset>), Refusal> {
    let lists = ["mesh_list", "texture_list", "instance_list"].map(|key| model[key].as_array());
    if lists.iter().any(|list| list.len() > MAX_PARTS) {
        let limit = format!("A model may have {MAX_PARTS} parts, meshes and textures at most.");
        return Err(Refusal(limit));
    }
    let [mesh_list, texture_list, instances] = lists;
    let mut assets = checked_meshes(item, mesh_list)?;
    let meshes: Vec<_> = assets.iter().map(|mesh| mesh.id).collect();
    let mut textures = vec![BLANK; texture_list.len()];
    // Those that are not to be uploaded are empty.
    for (index, image) in texture_list.iter().enumerate() {
        if !image.as_binary().is_empty() {
            let name = format!("Texture {} of {}", index + 1, item.name);
            let as_item =
                Item::new(item.owner, item.folder, name, AssetId::NIL, AssetType::TEXTURE);
            let texture = checked_asset(call, &as_item, image.as_binary().into())?;
            textures[index] = texture.id;
            assets.push(texture);
        }
    }
    let sizes = [call.simulator.settings.min_prim_size, call.simulator.settings.max_prim_size];
    let part = |(number, instance): (u32, &Llsd)| {
        let prim = prim_of(item, instance, &meshes, &textures, sizes);
        let prim = prim.map_err(|cause| Refusal(format!("Part {number} of the model {cause}.")))?;
        Ok(Prim { local_id: LocalId(number), ..prim })
    };
    let prims = (1..).zip(instances).map(part).collect::<Result<Vec<_>, Refusal>>()?;
    Ok((linked(item, prims)?, assets))
}

fn checked_meshes(item: &Item, meshes: &[Llsd]) -> Result<Vec<Asset>, Refusal> {
    let mut inflated = 0;
    let check = |(number, mesh): (u32, &Llsd)| {
        let size = MeshAsset::new(mesh.as_binary()).and_then(|mesh| mesh.check());
        inflated += size.map_err(|cause| Refusal(format!("Mesh {number} is refused: {cause}.")))?;
        if inflated > MAX_INFLATED_BYTES {
            let limit = MAX_INFLATED_BYTES >> 20;
            return Err(Refusal(format!("The meshes unpack to more than {limit} MiB.")));
        }
        Ok(new_asset(item, AssetType::MESH, mesh.as_binary().into()))
    };
    (1..).zip(meshes).map(check).collect()
}

fn linked(item: &Item, prims: Vec<Prim>) -> Result<Object, Refusal> {
    let mut prims = prims.into_iter();
    let mut root = prims.next().ok_or_else(|| Refusal("The model has no parts.".into()))?;
    let (origin, unturn) = (std::mem::take(&mut root.position), root.rotation.inverse());
    (root.name, root.description) = (item.name.clone(), item.description.clone());
    if root.physics_shape_type == PhysicsShapeType::None {
        root.physics_shape_type = PhysicsShapeType::Convex;
    }
    let child = |prim: Prim| {
        let (position, rotation) = (unturn * (prim.position - origin), unturn * prim.rotation);
        (position.length() <= MAX_SPAN).then_some(Prim { position, rotation, ..prim })
    };
    let too_far = || Refusal(format!("A model's parts must be within {MAX_SPAN} m of its first."));
    Ok(Object::linked(root, prims.map(child).collect::<Option<_>>().ok_or_else(too_far)?))
}

fn prim_of(
    item: &Item,
    instance: &Llsd,
    meshes: &[AssetId],
    textures: &[AssetId],
    [least, most]: [f32; 2],
) -> Result<Prim, String> {
    let mesh = listed(meshes, &instance["mesh"]).ok_or("names a mesh that is not in it")?;
    let (position, scale) = (instance["position"].as_vec3(), instance["scale"].as_vec3());
    let rotation = four(&instance["rotation"]).try_normalize().filter(|_| position.is_finite());
    let rotation = Quat::from_vec4(rotation.ok_or("has no valid position and rotation")?);
    if !scale.abs().cmple(Vec3::splat(most)).all() {
        return Err(format!("is larger than {most} m"));
    }
    let faces = instance["face_list"].as_array();
    if faces.len() > MAX_FACES {
        return Err(format!("has more than {MAX_FACES} faces"));
    }
    let name = Some(instance["mesh_name"].as_str()).filter(|name| !name.is_empty());
    Ok(Prim {
        name: name.unwrap_or(&item.name).chars().take(63).collect(),
        rezzer: item.owner,
        creation_date: item.created.cast_signed(),
        permissions: item.permissions,
        rotation,
        shape: shape_with(faces.len()),
        texture_entry: painted(faces, textures),
        extra_params: mesh_params(mesh),
        physics_shape_type: match instance["physics_shape_type"] {
            Llsd::Integer(0) => PhysicsShapeType::Prim,
            Llsd::Integer(1) => PhysicsShapeType::None,
            _ => PhysicsShapeType::Convex,
        },
        // A flat model comes with no thickness.
        ..Prim::new_box(LocalId(0), item.owner, position, scale.abs().max(Vec3::splat(least)))
    })
}

fn listed(ids: &[AssetId], index: &Llsd) -> Option<AssetId> {
    ids.get(usize::try_from(index.as_i32()).ok()?).copied().filter(|_| !index.is_undef())
}

fn four(numbers: &Llsd) -> Vec4 {
    numbers.as_vec3().extend(numbers[3].as_f64() as f32)
}

fn painted(faces: &[Llsd], textures: &[AssetId]) -> Vec<u8> {
    let mut entry = TextureEntry::plain(BLANK);
    for (number, face) in (0..).map(Some).zip(faces) {
        if let Some(texture) = listed(textures, &face["image"]) {
            entry.set(Property::Texture, number, texture.0.as_bytes());
        }
        if !face["diffuse_color"].is_undef() {
            let colour = (four(&face["diffuse_color"]) * 255.0).round().to_array();
            entry.set(Property::InvertedColour, number, &colour.map(|it| 255 - it as u8));
        }
        if face["fullbright"].as_bool() {
            entry.set(Property::Surface, number, &[FULL_BRIGHT]);
        }
    }
    entry.to_bytes()
}

/// A shape with as many sides as the mesh has faces, since OpenSimulator counts them from it.
fn shape_with(faces: usize) -> PrimShape {
    const TRIANGLE: u8 = 3;
    const TRIANGULAR_HOLE: u8 = 0x30;
    let torus =
        PrimShape { path_curve: PrimShape::PATH_CIRCLE, path_scale_y: 150, ..PrimShape::CYLINDER };
    let hollowed = |shape: PrimShape| PrimShape {
        profile_hollow: 25_000,
        profile_curve: shape.profile_curve | TRIANGULAR_HOLE,
        ..shape
    };
    match faces {
        0 | 1 => torus,
        2 => hollowed(torus),
        3 => PrimShape::CYLINDER,
        4 => hollowed(PrimShape::CYLINDER),
        5 => PrimShape { profile_curve: TRIANGLE, ..PrimShape::BOX },
        6 => PrimShape::BOX,
        7 => hollowed(PrimShape::BOX),
        _ => PrimShape { profile_begin: 9375, ..PrimShape::BOX },
    }
}

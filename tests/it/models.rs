//! Uploading a model.

use crate::harness::{Guest, World, llsd_of, post};
use crate::materials::zipped;
use glam::{Quat, Vec3};
use heartland::net::http::Request;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::object_update::sculpt_of;
use heartland::protocol::texture_entry::textures;
use heartland::services::FolderType;
use region_format::{AssetType, ItemId, PermissionMask, PhysicsShapeType, xml};

const IMAGE: &[u8] = b"\xff\x4f\xff\x51 and so on";

/// One triangle of three points, whose last corner is the point with this number.
fn mesh(last_corner: u8) -> Vec<u8> {
    let points: Vec<u8> = vec![0, 0, 0, 0, 0, 0, 255, 255, 0, 0, 0, 0, 0, 0, 255, 255, 0, 0];
    let corners: Vec<u8> = vec![0, 0, 1, 0, last_corner, 0];
    let block = zipped(&[llsd_map! { "Position" => points, "TriangleList" => corners }].into());
    let header =
        llsd_map! { "high_lod" => llsd_map! { "offset" => 0, "size" => block.len() as i32 } };
    [header.to_binary(), block].concat()
}

/// Two parts, both turned to the north, the second 3 m to the north of the first.
fn model(mesh: &[u8], image: &[u8], size: f32) -> Llsd {
    let part = |y: f32| {
        let faces = [llsd_map! { "fullbright" => true }, llsd_map! { "image" => 0 }];
        llsd_map! {
            "mesh" => 0, "mesh_name" => "Sail", "face_list" => faces, "physics_shape_type" => 1,
            "position" => Vec3::new(1.0, y, 0.0), "scale" => Vec3::new(size, 1.0, 0.0),
            "rotation" => Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
        }
    };
    llsd_map! {
        "mesh_list" => Llsd::from_iter([mesh]), "texture_list" => Llsd::from_iter([image]),
        "instance_list" => [part(1.0), part(4.0)],
    }
}

fn ask_fee(world: &mut World, guest: Guest, model: Llsd) -> Llsd {
    let url = world.capability(guest, "NewFileAgentInventory").unwrap();
    let request = llsd_map! {
        "asset_type" => "mesh", "inventory_type" => "object", "name" => "Boat",
        "next_owner_mask" => PermissionMask::COPY.bits().cast_signed(), "asset_resources" => model,
    };
    llsd_of(&world.http(post(&url, request.to_xml())))
}

fn upload(world: &mut World, guest: Guest, whole: Llsd) -> Llsd {
    let fee = ask_fee(world, guest, model(&mesh(2), b"", 2.0));
    assert_eq!((fee["state"].as_str(), &fee["upload_price"]), ("upload", &Llsd::Integer(0)));
    assert_eq!(fee["data"]["resource_cost"].as_f64(), 2.0);
    llsd_of(&world.http(post(fee["uploader"].as_str(), whole.to_xml())))
}

#[test]
fn v93_a_model_becomes_an_object_item_with_its_meshes_and_textures() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let flag = world.capability(one, "MeshUploadFlag").unwrap();
    let flag = llsd_of(&world.http(Request::new("GET", &flag)));
    assert_eq!(flag["mesh_upload_status"].as_str(), "valid");
    let done = upload(&mut world, one, model(&mesh(2), IMAGE, 2.0));
    assert_eq!(done["state"].as_str(), "complete", "{done:?}");

    let (services, id) = (world.services(), ItemId(done["new_inventory_item"].as_uuid()));
    let item = services.inventory.required_item(world[one].agent, id).unwrap();
    assert_eq!((item.asset_type, item.asset.0), (AssetType::OBJECT, done["new_asset"].as_uuid()));
    let data = |id| services.assets.get(id).unwrap().unwrap().data;
    let objects = xml::read_asset(&data(item.asset)).unwrap();
    let [root, child] = objects[0].prims() else { panic!("{objects:?}") };
    assert_eq!([root.name.as_str(), child.name.as_str()], ["Boat", "Sail"]);
    assert!(child.position.abs_diff_eq(Vec3::X * 3.0, 1e-4));
    assert!(child.rotation.abs_diff_eq(Quat::IDENTITY, 1e-4));
    assert_eq!((child.scale, child.creator), (Vec3::new(2.0, 1.0, 0.001), item.owner));
    assert!(child.permissions.next_owner.contains(PermissionMask::COPY));
    let shapes = [root, child].map(|prim| prim.physics_shape_type);
    assert_eq!(shapes, [PhysicsShapeType::Convex, PhysicsShapeType::None]);
    assert_eq!(data(sculpt_of(&child.extra_params).unwrap().0), mesh(2));
    let faces = textures(&child.texture_entry).unwrap();
    assert!(data(faces[1]) == IMAGE && faces[0] != faces[1]);
}

#[test]
fn a_damaged_model_is_refused_with_the_cause_at_either_step() {
    let mut world = World::default();
    let (one, sound) = (world.enter("Test One", 9.0, 9.0), mesh(2));
    for (model, cause) in [
        (model(&mesh(3), IMAGE, 2.0), "names a point"),
        (model(&sound[..sound.len() - 4], IMAGE, 2.0), "beyond its end"),
        (model(b"COLLADA", IMAGE, 2.0), "damaged"),
        (model(&sound, b"PNG", 2.0), "Texture 1 of Boat"),
        (model(&sound, IMAGE, 300.0), "larger than 256 m"),
        (Llsd::Undef, "no parts"),
    ] {
        for answer in [ask_fee(&mut world, one, model.clone()), upload(&mut world, one, model)] {
            assert!(answer["error"]["message"].as_str().contains(cause), "{answer:?}");
        }
    }
    let (inventory, agent) = (&world.services().inventory, world[one].agent);
    let folder = inventory.system_folder(agent, FolderType::for_asset(AssetType::OBJECT)).unwrap();
    assert!(inventory.contents(agent, folder.id).unwrap().unwrap().items.is_empty());
}

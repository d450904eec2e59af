//! Archives and an object that OpenSimulator saved, against the values that stand in those files.

use crate::material;
use glam::{Quat, Vec3};
use region_format::oar::{self, Mode, OarError};
use region_format::*;
use std::fs;

const ESTATE_OWNER: AgentId = AgentId::from_u128(1);
const HILL_BUILDER: AgentId = AgentId::from_u128(0xa910f6af_de58_4106_8b90_37f1fca9695f);

/// The region as it comes back from its store after the import, and the archive's assets. The
/// only warnings allowed are for the given number of objects that lie `outside`.
pub fn import(path: &str, metres: u32, outside: usize) -> (RegionContent, Vec<Asset>) {
    let mut content = RegionContent::new(metres.try_into().unwrap(), ESTATE_OWNER);
    let mut assets = Vec::new();
    let archive = oar::read(fs::File::open(material(path)).unwrap(), content.size(), |asset| {
        assets.push(asset);
        Ok(())
    });
    let report = archive.unwrap().apply(&mut content, Mode::Replace, |_| ESTATE_OWNER);
    assert_eq!((report.moved_inside, report.warnings.len()), (outside, outside), "{report:?}");

    let dir = tempfile::tempdir().unwrap();
    RegionStore::open(dir.path()).unwrap().save(&content).unwrap();
    let stored = RegionStore::open(dir.path()).unwrap().latest().unwrap().unwrap().load().unwrap();
    assert!(stored == content);
    (stored, assets)
}

fn prims(content: &RegionContent) -> impl Iterator<Item = &Prim> + Clone {
    content.objects.iter().flat_map(|object| object.prims())
}

fn named<'a>(content: &'a RegionContent, name: &str) -> &'a Object {
    content.objects.iter().find(|object| object.root().name == name).unwrap()
}

fn parcel_at(content: &RegionContent, x: f32, y: f32) -> &Parcel {
    content.parcels.iter().find(|parcel| parcel.contains(x, y)).unwrap()
}

#[test]
fn hillpeople_of_version_0_7() {
    let (content, assets) = import("samples/hillpeople.oar", 256, 3);
    assert_eq!((content.objects.len(), content.prim_count(), assets.len()), (253, 682, 152));
    let kinds = [AssetType::TEXTURE, AssetType::LSL_TEXT, AssetType::BODY_PART, AssetType::OBJECT];
    let counts = kinds.map(|kind| assets.iter().filter(|asset| asset.kind == kind).count());
    assert_eq!(counts, [49, 47, 24, 17]);

    let count = |test: fn(&Prim) -> bool| prims(&content).filter(|prim| test(prim)).count();
    assert_eq!(count(|prim| prim.shape.is_foliage()), 79);
    assert_eq!(count(|prim| prim.sit_target.is_some()), 31);
    assert_eq!(count(|prim| prim.hover_text.as_ref().is_some_and(|it| !it.text.is_empty())), 48);
    assert_eq!(count(|prim| prim.flags == PrimFlags::SCRIPTED | PrimFlags::PHANTOM), 343);
    assert_eq!(count(|prim| prim.extra_params != [0]), 4);
    assert_eq!(count(|prim| prim.creator == HILL_BUILDER), 672);
    assert_eq!(count(|prim| prim.owner == ESTATE_OWNER), 682);
    let items = prims(&content).flat_map(|prim| &prim.inventory);
    assert_eq!(items.filter(|item| item.asset_type == AssetType::LSL_TEXT).count(), 134);
    let mut extras = prims(&content).filter_map(|prim| prim.extras.as_deref());
    assert!(extras.clone().all(|it| it.unknown.is_empty() && it.unknown_shape.is_empty()));
    assert!(extras.any(|it| it.face_media.starts_with("<OSMedia ")));

    let heights = content.terrain.tiles().iter().flat_map(|tile| tile.iter().copied());
    assert!((heights.fold(0.0, f32::max) - 53.90).abs() < 0.01);
    let [parcel] = &content.parcels[..] else { panic!("{:?}", content.parcels) };
    assert_eq!((&*parcel.name, parcel.flags.bits()), ("tribal area", 134_258_779));
}

#[test]
fn penrose_in_a_larger_region() {
    let (content, assets) = import("samples/penrose.oar", 512, 0);
    assert_eq!((content.prim_count(), assets.len()), (1, 10));
    assert_eq!(named(&content, "Penrose Assets").position().round(), Vec3::new(5.0, 5.0, 30.0));
    assert_eq!((content.terrain.get(255, 255), content.terrain.get(256, 255)), (25.0, 21.0));
    let areas = [255.0, 256.0].map(|x| parcel_at(&content, x, 255.0).area());
    assert_eq!(areas, [65_536, 196_608]);
}

#[test]
fn alder_field_by_field() {
    let (content, assets) = import("wire/oars/alder-256.oar", 256, 0);
    assert_eq!((content.objects.len(), content.prim_count(), assets.len()), (6, 8, 3));

    let lamp = named(&content, "Alder lit sphere").root();
    let text = HoverText { text: "Lamp \"é☃\" <&>".into(), color: [0, 255, 0, 255] };
    assert_eq!(lamp.hover_text.as_deref(), Some(&text));
    assert_eq!((lamp.angular_velocity, lamp.particles.len()), (Vec3::Z * 0.5, 86));
    assert_eq!(lamp.extra_params[..11], [1, 0x20, 0, 16, 0, 0, 0, 255, 127, 51, 255]);
    assert!(assets.iter().any(|asset| asset.id == lamp.inventory[0].asset));

    let pipe = named(&content, "Alder hollow cut cylinder").root().shape;
    assert_eq!((pipe.profile_begin, pipe.profile_hollow, pipe.path_twist), (6250, 25_000, 45));
    let prism = named(&content, "Alder flexible prism").root();
    assert_eq!((prism.shape.path_curve, prism.shape.profile_curve), (PrimShape::PATH_FLEXIBLE, 3));
    assert_eq!(prism.flags, PrimFlags::PHANTOM);

    let bench = named(&content, "Alder bench");
    assert_eq!(bench.root().sit_target.as_ref().unwrap().position, Vec3::Z * 0.6);
    assert_eq!(bench.prims()[2].name, "arm");
    assert_eq!(bench.world_pose(2).0, Vec3::new(111.0, 116.0, 25.75));

    let corner = parcel_at(&content, 20.0, 30.0);
    assert_eq!((&*corner.name, corner.local_id, corner.area()), ("Alder Corner", 2, 6144));
    assert_eq!(corner.description, "South-west corner <test> & more");
    assert_eq!((corner.landing_point, corner.see_avatars), (Vec3::new(20.0, 30.0, 22.0), false));
    let agent = AgentId::from_u128(0x22222222_bbbb_4bbb_8bbb_000000000002);
    assert_eq!(corner.access, [AccessEntry { agent, expires: 0, flags: AccessFlags::BAN }]);
    assert_eq!(parcel_at(&content, 200.0, 200.0).area(), 59_392);
}

#[test]
fn birch_is_a_varregion() {
    let path = "wire/oars/birch-512.oar";
    let (content, _) = import(path, 512, 0);
    assert_eq!(content.prim_count(), 8);
    assert_eq!(named(&content, "Birch bench").position().truncate(), [300.0, 406.0].into());
    for (x, y) in [(0, 0), (511, 0), (64, 448), (511, 511)] {
        let expected = 12.0 + x as f32 / 128.0 + y as f32 / 64.0;
        assert!((content.terrain.get(x, y) - expected).abs() < 0.01, "{x}, {y}");
    }
    let mut parcels: Vec<_> = content.parcels.iter().map(|it| (&*it.name, it.area())).collect();
    parcels.sort();
    assert_eq!(parcels, [("Birch Commons", 196_608), ("Birch Heights", 65_536)]);
    assert_eq!(content.settings.terrain_materials, RegionSettings::DEFAULT_TERRAIN_TEXTURES);
    let kept: Vec<_> = content.settings.unknown.iter().map(|it| &it.name).collect();
    assert_eq!(
        kept,
        ["General/AgentLimit", "Estate/AllowDirectTeleport", "Estate/AllowEnvironmentOverride"]
    );

    let bytes = fs::read(material(path)).unwrap();
    let read = |bytes: &[u8], size| oar::read(bytes, size, |_| Ok(())).unwrap_err();
    let too_large = read(&bytes, RegionSize::STANDARD);
    assert!(matches!(too_large, OarError::LargerThanRegion { width: 512, .. }));
    for length in [bytes.len() / 2, bytes.len() - 1] {
        assert!(matches!(read(&bytes[..length], content.size()), OarError::Truncated));
    }
}

#[test]
fn the_duck_boat_is_stored_out_of_link_order() {
    let xml = fs::read(material("samples/duck-boat.xml")).unwrap();
    let (boat, warnings) = xml::read_object(&xml).unwrap();
    assert_eq!((boat.prims().len(), warnings.len()), (29, 0));
    let root = boat.root();
    assert_eq!(root.id, PrimId::from_u128(0x27e20128_df2b_4ed2_ba6f_86459f707b1c));
    assert_eq!((&*root.name, root.creation_date), ("duck boat", 1_337_562_063));
    assert_eq!(root.position, Vec3::new(106.0741, 56.53426, 19.5691));
    assert_eq!(root.rotation, Quat::from_xyzw(-0.2429636, 0.9369772, -0.2510481, 0.004154487));
    assert_eq!(root.scale, Vec3::new(1.417725, 1.930423, 0.09075126));
    let hull = PrimShape { profile_end: 25_000, profile_hollow: 44_500, ..PrimShape::CYLINDER };
    assert_eq!((root.shape, root.sale.as_ref().unwrap().price), (hull, 10));
    assert_eq!(root.permissions.next_owner, PermissionMask::FULL);
    let script = &root.inventory[0];
    assert_eq!((&*script.name, script.inventory_type), ("New Script", InventoryType::LSL));
    assert_eq!((script.owner, script.permissions.next_owner.bits()), (HILL_BUILDER, 532_480));

    // The file's second part has link number 28, and its last but one has 2.
    assert_eq!(boat.prims()[27].position, Vec3::new(0.4773037, -0.5166323, -0.7305266));
    assert_eq!(boat.prims()[1].local_id, LocalId(3_072_488_718));
}

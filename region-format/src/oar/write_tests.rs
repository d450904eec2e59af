//! What is written is read again, with the assets that it leads to.

use super::*;
use crate::*;
use glam::Vec3;
use std::collections::BTreeSet;
use std::sync::Arc;

const SIZE: RegionSize = RegionSize::STANDARD;

fn id(number: u128) -> AssetId {
    AssetId::from_u128(number)
}

fn listing(location: [u32; 2]) -> Listing<'static> {
    Listing { id: RegionId::random(), name: "Île/..", location, size: SIZE }
}

fn holding(prim: Prim) -> RegionContent {
    let mut content = RegionContent::new(SIZE, AgentId::NIL);
    content.settings.terrain_textures = [id(1); 4];
    content.objects.push(Arc::new(Object::new(prim)));
    content
}

fn a_box() -> Prim {
    Prim::new_box(LocalId(1), AgentId::NIL, Vec3::splat(30.0), Vec3::ONE)
}

#[test]
fn s13_assets_are_followed_through_cycles_and_a_missing_one_is_named() {
    let bytes = |number| id(number).0.into_bytes();
    let item = |number| TaskItem { asset: id(number), ..TaskItem::default() };
    let mut faces = Prim::plain_texture_entry(id(2));
    faces.splice(faces.len() - 16.., bytes(4));
    faces.splice(16..16, [&[0x81, 0], &bytes(3)[..]].concat());
    let projector = [&[0x40, 0, 28, 0, 0, 0], &bytes(5)[..], &[0; 12]].concat();
    let materials = [&[0x80, 0, 18, 0, 0, 0, 1, 0], &bytes(6)[..]].concat();
    let animations = [&[1, 0], &bytes(9)[..], &[1, b'a']].concat();
    let prim = Prim {
        texture_entry: faces,
        extra_params: [vec![2], projector, materials].concat(),
        particles: [&[0; 36], &bytes(7)[..], &[0; 34]].concat(),
        sound: Some(Box::new(PrimSound { asset: id(8), ..PrimSound::default() })),
        extras: Some(Box::new(PrimExtras { animations, ..PrimExtras::default() })),
        inventory: [10, 11, 12, 13, 99].map(item).into(),
        ..a_box()
    };
    let inner = Prim {
        inventory: vec![item(10)],
        texture_entry: Prim::plain_texture_entry(id(14)),
        ..a_box()
    };
    let fetch = |asked: AssetId| {
        let (kind, data) = match asked.0.as_u128() {
            4 => (AssetType::LEGACY_MATERIAL, format!("<uuid>{}</uuid>", id(15)).into()),
            6 => (AssetType::MATERIAL, format!(r#"{{"uri":"{}"}}"#, id(16)).into()),
            10 => (AssetType::OBJECT, xml::write_asset([&Object::new(inner.clone())]).unwrap()),
            11 => (AssetType::LSL_TEXT, format!("f(\"{}\", \"{}\")", id(17), id(98)).into()),
            12 => (
                AssetType::CLOTHING,
                format!("owner_id {}\ntextures 1\n1 {}", id(97), id(18)).into(),
            ),
            13 => (AssetType::NOTECARD, format!("shadow_id\t{}", id(19 ^ NOTECARD_SHADOW)).into()),
            ..20 => (AssetType::TEXTURE, vec![1]),
            _ => return Ok(None),
        };
        Ok(Some(Asset::new(asked, kind, data)))
    };
    let (content, mut file) = (holding(prim), Vec::new());
    let packer = Packer::one_region(&mut file, 0, &listing([0, 0]), &content).unwrap();
    assert_eq!(
        packer.finish(fetch, |_, _| ()).unwrap(),
        Gathered { assets: 19, missing: vec![id(99)] }
    );

    let (mut back, mut assets) = (RegionContent::new(SIZE, AgentId::NIL), BTreeSet::new());
    let archive = read(&file[..], SIZE, |asset| {
        assets.insert(asset.id);
        Ok(())
    });
    archive.unwrap().apply(&mut back, Mode::Replace, |owner| owner);
    assert_eq!((back, assets), (content, (1..20).map(id).collect()));
}

#[test]
fn several_regions_keep_their_places_and_ids_stay_unique() {
    let content = holding(a_box());
    let (regions, mut file) = ([[5, 9], [7, 7], [9, 7]].map(listing), Vec::new());
    let packer = Packer::several_regions(&mut file, 0, &regions, |_| Ok(content.clone()));
    packer.unwrap().finish(|_| Ok(None), |_, _| ()).unwrap();
    let mut archives = read_regions(&file[..], |_| Some(SIZE), |_| Ok(())).unwrap();
    let offsets: Vec<_> = archives.iter().map(|archive| archive.offset).collect();
    assert_eq!(offsets, [[0, 0], [2, 0], [-2, 2]]);

    let (mut archive, mut twin) = (archives.remove(2), RegionContent::new(SIZE, AgentId::NIL));
    archive.avoid_ids_of(&content);
    archive.displace(Vec3::X);
    archive.apply(&mut twin, Mode::Replace, |owner| owner);
    assert_ne!(twin.objects[0].id(), content.objects[0].id());
    assert_ne!(twin.parcels[0].id, content.parcels[0].id);
    assert_eq!(twin.objects[0].position(), Vec3::new(31.0, 30.0, 30.0));
}

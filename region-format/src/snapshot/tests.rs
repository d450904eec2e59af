//! Snapshots come back as they were saved, and damage never passes for content.

use super::*;
use crate::*;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::fs;
use std::io::Cursor;
use std::sync::Arc;

/// What `samples/version-1.snapshot` holds. It has every optional group, and neighbouring fields
/// of one type differ, so that a change to the order of fields shows.
fn sample() -> RegionContent {
    let agent = AgentId::from_u128;
    let unknown =
        |name: &str| vec![UnknownElement { name: name.into(), xml: format!("<{name}/>").into() }];
    let item = TaskItem {
        id: ItemId::from_u128(1),
        asset: AssetId::from_u128(2),
        asset_type: AssetType(99),
        name: "script".into(),
        creator: agent(3),
        owner: agent(4),
        granted: -5,
        unknown: unknown("OnItem"),
        ..TaskItem::default()
    };
    let root = Prim {
        id: PrimId::from_u128(6),
        name: "Bänk".into(),
        creator: agent(7),
        last_owner: agent(8),
        flags: PrimFlags::PHANTOM,
        rotation: Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        velocity: Vec3::X,
        shape: PrimShape { path_twist: -9, profile_hollow: 10, ..PrimShape::SPHERE },
        particles: vec![11],
        physics_shape_type: PhysicsShapeType::Convex,
        inventory: vec![item],
        hover_text: Some(Box::new(HoverText { text: "sit".into(), color: [1, 2, 3, 4] })),
        sound: Some(Box::new(PrimSound { gain: 0.5, radius: 12.0, ..PrimSound::default() })),
        sit_target: Some(Box::new(SitTarget { position: Vec3::Z, ..SitTarget::default() })),
        sale: Some(Box::new(Sale { kind: 2, price: 13, ..Sale::default() })),
        physics: Some(Box::default()),
        extras: Some(Box::new(PrimExtras {
            sit_name: "Rest".into(),
            unknown: unknown("OnPrim"),
            unknown_shape: unknown("OnShape"),
            ..PrimExtras::default()
        })),
        ..Prim::new_box(LocalId(14), agent(15), Vec3::new(16.0, 17.0, 18.0), Vec3::ONE)
    };
    let mut object = Object::linked(root, vec![Prim::default()]);
    object.unknown = unknown("OnObject");

    let mut content = RegionContent::new(RegionSize::STANDARD, agent(19));
    content.objects.push(Arc::new(object));
    content.terrain.set(70, 130, 33.5);
    content.parcels[0].id = ParcelId::from_u128(20);
    let ban = AccessEntry { agent: agent(21), expires: 22, flags: AccessFlags::BAN };
    content.parcels[0].access.push(ban);
    content.settings.agent_limit = 40;
    content.settings.telehub = Some(PrimId::from_u128(6));
    content.settings.spawn_points.push(SpawnPoint { yaw: 1.0, pitch: 2.0, distance: 3.0 });
    let items = content.objects[0].root().inventory.clone();
    let contents = Goods::Contents { prim: PrimId::from_u128(23), items };
    let folder = FolderId::from_u128(24);
    let shelves = [
        Shelf::Folder(folder),
        Shelf::NewFolder { parent: folder, name: "Bought".into() },
        Shelf::Trash,
        Shelf::LostAndFound,
    ];
    let outgoing = shelves.map(|shelf| (Way::Out(shelf), contents.clone()));
    let incoming = (Way::In, Goods::Objects(content.objects.clone()));
    for (id, (way, goods)) in (30..).zip(outgoing.into_iter().chain([incoming])) {
        let handover = Handover { person: agent(25), way, goods };
        content.handovers.insert(ItemId::from_u128(id), Arc::new(handover));
    }
    let crossings = [
        Crossing::Departure { to: RegionId::from_u128(26), object: content.objects[0].clone() },
        Crossing::Receipt { at: 27, refusal: None },
        Crossing::Receipt { at: 28, refusal: Some("Full".into()) },
    ];
    content.crossings = (40..).map(Ticket::from_u128).zip(crossings.map(Arc::new)).collect();
    content
}

fn encode(content: &RegionContent) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    write::write(content, &mut out).unwrap();
    out.into_inner()
}

fn open(bytes: &[u8]) -> Result<Snapshot, SnapshotError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Snapshot::open(file.path())
}

fn names(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

prop_compose! {
    fn any_prim()(
        (id, local_id, flags) in any::<(u128, u32, u32)>(),
        name in "\\PC{0,20}",
        position in any::<[f32; 3]>(),
        texture_entry in any::<Vec<u8>>(),
        text in any::<Option<[u8; 4]>>(),
    ) -> Prim {
        let mut prim = Prim { name, texture_entry, position: position.into(), ..Prim::default() };
        (prim.id, prim.local_id) = (PrimId::from_u128(id), LocalId(local_id));
        prim.flags = PrimFlags::from_bits_retain(flags);
        prim.permissions.base = PermissionMask::from_bits_retain(flags);
        prim.hover_text = text.map(|color| Box::new(HoverText { color, ..HoverText::default() }));
        prim
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn content_comes_back_as_saved(
        linksets in prop::collection::vec((any_prim(), any_prim(), 0..400usize), 0..12),
        bumps in prop::collection::vec((0..768u32, 0..768u32, any::<f32>()), 0..20),
        side in 1..4u32,
    ) {
        let mut content = RegionContent::new((side * 256).try_into().unwrap(), AgentId::NIL);
        for (root, child, children) in linksets {
            content.objects.push(Arc::new(Object::linked(root, vec![child; children])));
        }
        for (x, y, height) in bumps {
            content.terrain.set(x, y, height);
        }
        let snapshot = open(&encode(&content)).unwrap();
        let (objects, prims) = (content.objects.len(), content.prim_count());
        prop_assert_eq!(snapshot.summary(), Summary { size: content.size(), objects, prims });
        prop_assert!(snapshot.load().unwrap() == content);
    }
}

#[test]
fn version_1_still_loads() {
    let snapshot = open(include_bytes!("../../samples/version-1.snapshot")).unwrap();
    assert_eq!(snapshot.load().unwrap(), sample());
}

#[test]
fn every_truncation_is_refused_on_opening() {
    let bytes = encode(&sample());
    for length in 0..bytes.len() {
        let error = open(&bytes[..length]).unwrap_err();
        assert!(matches!(error.cause, SnapshotFault::Damaged(_)), "{length}: {error}");
    }
}

#[test]
fn every_changed_byte_is_refused() {
    let bytes = encode(&sample());
    for place in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 1 << (place % 8);
        let error = open(&changed).and_then(|snapshot| snapshot.load()).unwrap_err();
        let damage = matches!(error.cause, SnapshotFault::Damaged(_) | SnapshotFault::NotASnapshot);
        assert!(damage, "{place}: {error}");
    }
}

#[test]
fn damaged_objects_leave_the_land_readable() {
    let mut bytes = encode(&sample());
    *bytes.last_mut().unwrap() ^= 1;
    let snapshot = open(&bytes).unwrap();
    assert_eq!(snapshot.parcels().unwrap(), sample().parcels);
    let message = snapshot.load().unwrap_err().to_string();
    assert!(message.starts_with(snapshot.path().to_str().unwrap()), "{message}");
    assert!(message.contains("kind 5") && message.contains("checksum"), "{message}");
}

#[test]
fn a_newer_version_is_named() {
    let mut bytes = encode(&sample());
    bytes[8..16].copy_from_slice([7u32.to_le_bytes(), (!7u32).to_le_bytes()].as_flattened());
    assert!(open(&bytes).unwrap_err().to_string().contains("version 7, from a newer Heartland"));
}

#[test]
fn equal_tiles_are_stored_once_and_shared_when_loaded() {
    let mut content = RegionContent::new(RegionSize::MAX, AgentId::NIL);
    content.terrain.set(0, 0, 5.0);
    content.terrain.set(640, 640, 5.0);
    let bytes = encode(&content);
    assert!(bytes.len() < 4096, "{}", bytes.len());
    let terrain = open(&bytes).unwrap().terrain().unwrap();
    assert!(Arc::ptr_eq(&terrain.tiles()[0], &terrain.tiles()[650]));
    assert!(Arc::ptr_eq(&terrain.tiles()[1], &terrain.tiles()[4095]));
}

#[test]
fn a_store_keeps_the_last_generations_and_a_mapping_outlives_its_file() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path().join("regions/one");
    let store = RegionStore::open(&dir).unwrap().keeping(3);
    assert!(store.latest().unwrap().is_none());
    fs::write(dir.join("notes.txt"), "mine").unwrap();
    let mut content = sample();
    let first = store.save(&content).unwrap();
    for water in 1..5 {
        content.settings.water_height = water as f32;
        store.save(&content).unwrap();
    }
    let kept = ["0000000003.snapshot", "0000000004.snapshot", "0000000005.snapshot", "notes.txt"];
    assert_eq!(names(&dir), kept);
    let reopened = RegionStore::open(&dir).unwrap();
    assert_eq!(reopened.latest().unwrap().unwrap().load().unwrap(), content);
    assert_eq!(std::thread::spawn(move || first.load().unwrap()).join().unwrap(), sample());
}

#[test]
fn an_interrupted_or_failed_save_leaves_the_last_snapshot() {
    let dir = tempfile::tempdir().unwrap();
    let store = RegionStore::open(dir.path()).unwrap();
    store.save(&sample()).unwrap();
    let other = RegionContent::new(RegionSize::STANDARD, AgentId::NIL);
    let unfinished = dir.path().join("unfinished-snapshot.tmp");

    fs::create_dir(&unfinished).unwrap();
    assert_eq!(store.save(&other).unwrap_err().path, unfinished);
    fs::remove_dir(&unfinished).unwrap();
    fs::write(&unfinished, [0xff; 100_000]).unwrap();
    assert_eq!(store.latest().unwrap().unwrap().load().unwrap(), sample());

    assert_eq!(store.save(&other).unwrap().load().unwrap(), other);
    assert_eq!(names(dir.path()), ["0000000001.snapshot", "0000000002.snapshot"]);
}

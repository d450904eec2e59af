//! Inventories and assets: the same promises on either back end, and the cache on disk.

use super::{Joined, assert_refused};
use heartland::services::robust::DiskCache;
use heartland::services::{Change::*, *};
use region_format::*;

super::on_both!(
    an_inventory_is_changed_and_its_versions_rise,
    an_inventory_is_its_owners_alone_and_stays_sound,
    assets_are_stored_once_and_defaults_fill_in,
);

pub fn thing(owner: AgentId, folder: FolderId) -> Item {
    let item = Item::new(owner, folder, "Oar & <blade>", AssetId::random(), AssetType::OBJECT);
    Item { description: "a=b+c".into(), sale_price: 10, ..item }
}

pub fn root(services: &Services, owner: AgentId) -> FolderId {
    services.inventory.system_folder(owner, FolderType::ROOT).unwrap().id
}

pub fn an_inventory_is_changed_and_its_versions_rise(
    services: &Services,
    ann: AgentId,
    _: AgentId,
) {
    let (inventory, root) = (&services.inventory, root(services, ann));
    let change = |changes| inventory.change(ann, changes).unwrap();
    let contents = |id| inventory.contents(ann, id).unwrap();
    let outer = Folder::new(root, "Boats");
    let inner = Folder::new(outer.id, "Oars");
    let (oar, spare) = (thing(ann, inner.id), thing(ann, inner.id));
    change(vec![AddFolder(outer.clone()), AddFolder(inner.clone()), AddItem(oar.clone())]);
    let listed = contents(inner.id).unwrap();
    assert_eq!((listed.items, listed.folder.version), (vec![oar.clone()], 2));
    assert!(inventory.skeleton(ann).unwrap().contains(&listed.folder));
    assert_eq!(inventory.system_folder(ann, FolderType(99)).unwrap().id, root);

    let moved = Item { folder: outer.id, name: "Paddle".into(), ..oar.clone() };
    let gesture = Item::new(ann, inner.id, "Wave", AssetId::random(), AssetType::GESTURE);
    let gesture = Item { flags: Item::ACTIVE_GESTURE, ..gesture };
    change(vec![UpdateItem(moved.clone()), AddItem(spare.clone()), AddItem(gesture.clone())]);
    assert_eq!(inventory.item(ann, oar.id).unwrap(), Some(moved));
    assert_eq!(inventory.active_gestures(ann).unwrap(), std::slice::from_ref(&gesture));
    let (id, kind) = (inner.id, FolderType::PLAIN);
    change(vec![RelabelFolder { id, name: "Poles".into(), kind }, RemoveItem(gesture.id)]);
    assert_eq!(contents(outer.id).unwrap().folders[0].name, "Poles");
    assert_eq!(contents(inner.id).unwrap().folder.version, 6);

    change(vec![EmptyFolder(outer.id)]);
    assert_eq!([oar.id, spare.id].map(|id| inventory.item(ann, id).unwrap()), [None, None]);
    assert_eq!(contents(inner.id), None);
    let trash = inventory.system_folder(ann, FolderType::TRASH).unwrap().id;
    change(vec![AddFolder(inner.clone()), RemoveFolder(inner.id)]);
    assert_eq!((contents(inner.id), contents(trash).unwrap().folders), (None, vec![]));
    change(vec![MoveFolder { id: outer.id, to: trash }, EmptyFolder(trash)]);
    assert_eq!(inventory.folder(ann, outer.id).unwrap(), None);
}

pub fn an_inventory_is_its_owners_alone_and_stays_sound(
    services: &Services,
    ann: AgentId,
    bob: AgentId,
) {
    let (inventory, [hers, his]) = (&services.inventory, [ann, bob].map(|it| root(services, it)));
    let boats = Folder::new(hers, "Boats");
    let (oar, gift) = (thing(ann, boats.id), thing(bob, his));
    inventory.change(ann, vec![AddFolder(boats.clone()), AddItem(oar.clone())]).unwrap();
    assert_eq!(inventory.item(bob, oar.id).unwrap(), None);
    assert_eq!(inventory.contents(bob, boats.id).unwrap(), None);
    let trash = inventory.system_folder(ann, FolderType::TRASH).unwrap().id;
    let refused = [
        (bob, RemoveItem(oar.id), "not in your"),
        (bob, UpdateItem(Item { folder: his, ..oar.clone() }), "not in your"),
        (bob, AddItem(Item { id: oar.id, ..thing(bob, his) }), "in use"),
        (bob, AddItem(thing(bob, boats.id)), "not in your"),
        (bob, AddFolder(Folder { id: boats.id, ..Folder::new(his, "Mine") }), "in use"),
        (bob, MoveFolder { id: boats.id, to: his }, "not in your"),
        (bob, RemoveFolder(boats.id), "not in your"),
        (bob, EmptyFolder(trash), "not in your"),
        (ann, MoveFolder { id: boats.id, to: boats.id }, "inside itself"),
        (ann, RemoveFolder(trash), "system folder"),
        (ann, EmptyFolder(hers), "whole inventory"),
        (ann, AddFolder(Folder { kind: FolderType::TRASH, ..Folder::new(hers, "Bin") }), "already"),
    ];
    for (owner, change, why) in refused {
        assert_refused(inventory.apply(&[(bob, AddItem(gift.clone())), (owner, change)]), why);
        assert_eq!(inventory.item(bob, gift.id).unwrap(), None);
    }
    inventory.apply(&[(bob, AddItem(gift.clone())), (ann, RemoveItem(oar.id))]).unwrap();
    assert_eq!(inventory.item(bob, gift.id).unwrap(), Some(gift));
    assert_refused(inventory.change(ann, vec![RemoveItem(oar.id)]), "not in your");
}

pub fn note(bytes: usize) -> Asset {
    let data = (0..bytes).map(|at| at as u8).collect();
    let asset = Asset::new(AssetId::random(), AssetType::NOTECARD, data);
    Asset { name: "Å <note>".into(), description: "&".into(), creator: AgentId::random(), ..asset }
}

pub fn assets_are_stored_once_and_defaults_fill_in(services: &Services, ann: AgentId, _: AgentId) {
    let (assets, notes) = (&services.assets, [300_000, 1, 2, 3].map(note));
    assert_eq!(assets.get(notes[0].id).unwrap(), None);
    assert_eq!([(); 2].map(|()| assets.store(&notes[0]).unwrap()), [true, false]);
    assert!(assets.batch().unwrap().store(&notes[1]).unwrap());
    assert!(!assets.exists(notes[1].id).unwrap());
    assets.store_all(&notes).unwrap();
    for note in notes {
        assert!(assets.exists(note.id).unwrap());
        assert_eq!(assets.get(note.id).unwrap(), Some(note));
    }
    assert_eq!(assets.shared(defaults::BLANK.asset).unwrap().unwrap().kind, AssetType::TEXTURE);
    let bake = AssetId::random();
    services.bakes.add(ann, bake, b"baked").unwrap();
    assert_eq!(assets.get(bake).unwrap().unwrap().data, b"baked");
}

#[test]
fn a_grid_that_forbids_deletion_doubles_nothing() {
    let Joined { robust, services, ann, .. } = &Joined::start();
    let boats = Folder::new(root(services, *ann), "Boats");
    let (inventory, oar) = (&services.inventory, thing(*ann, boats.id));
    inventory.change(*ann, vec![AddFolder(boats.clone()), AddItem(oar.clone())]).unwrap();
    robust.state().forbids_deletion = true;
    let renamed = UpdateItem(Item { name: "Paddle".into(), ..oar.clone() });
    for removal in [RemoveItem(oar.id), RemoveFolder(boats.id)] {
        assert_refused(inventory.change(*ann, vec![renamed.clone(), removal]), "does not allow");
        let kept = inventory.contents(*ann, boats.id).unwrap().unwrap();
        assert_eq!((kept.items, kept.folder.parent), (vec![oar.clone()], boats.parent));
    }
}

#[test]
fn an_asset_is_fetched_once_and_again_if_its_copy_is_damaged() {
    let (grid, note) = (Joined::start(), note(100));
    grid.services.assets.store(&note).unwrap();
    let fetches = || {
        grid.robust.state().calls.clear();
        assert_eq!(grid.reopened().assets.get(note.id).unwrap().as_ref(), Some(&note));
        grid.robust.state().calls.len()
    };
    assert_eq!(fetches(), 0);
    let file = &files(&grid.folder.path().join("cache/assets"))[0];
    std::fs::write(file, &std::fs::read(file).unwrap()[..90]).unwrap();
    assert_eq!([fetches(), fetches()], [1, 0]);
}

fn files(cache: &std::path::Path) -> Vec<std::path::PathBuf> {
    let list = |folder: &std::path::Path| folder.read_dir().unwrap().map(|it| it.unwrap().path());
    list(cache).flat_map(|shelf| list(&shelf)).collect()
}

#[test]
fn the_cache_keeps_to_its_size_across_restarts() {
    const ROOM: u64 = 1 << 20;
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let cache = DiskCache::new(folder.path().into(), ROOM);
        for note in [8000; 200].map(note) {
            cache.put(&note).unwrap();
            assert_eq!(cache.get(note.id), Some(note));
        }
        let used: u64 = files(folder.path()).iter().map(|it| it.metadata().unwrap().len()).sum();
        assert!((ROOM / 2..=ROOM).contains(&used), "{used}");
    }
}

#[test]
fn a_version_1_cache_file_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, id) = (DiskCache::new(folder.path().into(), 1 << 20), AssetId::from_u128(1));
    cache.put(&Asset::new(id, AssetType::TEXTURE, Vec::new())).unwrap();
    let mut sample = [&b"HLA1"[..], &[0; 15], &[1], &[0; 16], b"\x07\x02Hi\x00data"].concat();
    sample.extend(crc32fast::hash(&sample).to_le_bytes());
    std::fs::write(&files(folder.path())[0], sample).unwrap();
    let expected =
        Asset { name: "Hi".into(), ..Asset::new(id, AssetType::NOTECARD, b"data".into()) };
    assert_eq!(cache.get(id), Some(expected));
}

/// The grid's tables hold characters of up to three bytes, and refuse a whole row for one of four.
#[test]
fn a_name_that_the_grid_cannot_hold_does_not_cost_the_thing() {
    let Joined { robust, services, ann, .. } = &Joined::start();
    let (name, stored) = (String::from("Oar\u{1}\u{1f6a3}"), "Oar\u{fffd}\u{fffd}");
    let oar = Item { name: name.clone(), ..thing(*ann, root(services, *ann)) };
    services.inventory.add_item(&oar).unwrap();
    assert_eq!(services.inventory.item(*ann, oar.id).unwrap().unwrap().name, stored);
    services.assets.store(&Asset { name, ..note(1) }).unwrap();
    assert!(robust.state().assets.values().next().unwrap().contains(stored));
}

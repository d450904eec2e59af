//! `heartland import iar`

use super::*;
use crate::binary;
use flate2::{Compression, write::GzEncoder};
use heartland::services::{Services, embedded};

const CONTROL: (&str, &str) = ("archive.xml", r#"<archive major_version="1" minor_version="2"/>"#);

fn id(number: u128) -> Uuid {
    Uuid::from_u128(number)
}

fn pack(files: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

fn item(name: &str, number: u128, kind: i8, asset: u128) -> String {
    format!(
        "<InventoryItem><Name>{name}</Name><ID>{}</ID><AssetType>{kind}</AssetType>\
         <AssetID>{}</AssetID><CreatorUUID>ospa:n=Ada Lake</CreatorUUID>\
         <CurrentPermissions>8192</CurrentPermissions></InventoryItem>",
        id(number),
        id(asset)
    )
}

fn archive() -> Vec<u8> {
    pack(&[
        CONTROL,
        (&format!("assets/{}_notecard.txt", id(9)), "text"),
        (&format!("inventory/In&#47;out__{}/", id(5)), ""),
        ("inventory/Worn/a.xml", &item("To note", 1, 24, 2)),
        ("inventory/Worn/b.xml", &item("To folder", 3, 25, 5)),
        ("inventory/Worn/c.xml", &item("To nothing", 4, 24, 77)),
        ("inventory/d.xml", &item("Note", 2, 7, 9)),
    ])
}

fn import(world: &binary::World, user: &str, bytes: &[u8]) -> binary::Outcome {
    let file = world.path("things.iar");
    std::fs::write(&file, bytes).unwrap();
    world.run(&["import", "iar", file.to_str().unwrap(), "--user", user])
}

fn with_ada() -> (binary::World, Services, AgentId) {
    let world = binary::World::default();
    world.add_user(&["Ada Lake"], "a long password").unwrap();
    let services = embedded::open(&world.path("databases")).unwrap();
    let ada = services.accounts.by_name(&"Ada Lake".parse().unwrap()).unwrap().unwrap().id;
    (world, services, ada)
}

#[test]
fn an_archive_gets_new_ids_and_its_links_follow() {
    let (world, services, ada) = with_ada();
    let report = import(&world, "ada lake", &archive()).unwrap();
    assert!(report.contains("items: 3\n") && report.contains("left out: 1"), "{report}");
    let folders = services.inventory.skeleton(ada).unwrap();
    let [top, empty, worn] = ["things", "In/out", "Worn"].map(|name| {
        let folder = folders.iter().find(|folder| folder.name == name).expect(name);
        services.inventory.contents(ada, folder.id).unwrap().unwrap()
    });
    let ([note], [to_note, to_folder]) = (&top.items[..], &worn.items[..]) else { panic!() };
    assert_eq!((note.creator, note.permissions.owner), (ada, Mask::TRANSFER));
    assert_eq!((to_note.asset.0, to_folder.asset.0), (note.id.0, empty.folder.id.0));
    assert_eq!(services.assets.get(note.asset).unwrap().unwrap().data, b"text");
    import(&world, "Ada Lake", &archive()).unwrap();
    assert_eq!(services.inventory.skeleton(ada).unwrap().len(), folders.len() + 3);
}

#[test]
fn a_bad_archive_is_refused_by_name_and_changes_nothing() {
    let (world, services, ada) = with_ada();
    let (whole, before) = (archive(), services.inventory.skeleton(ada).unwrap());
    let asset = format!("assets/{}_notecard.txt", id(9));
    let with = |path: &str, text| pack(&[CONTROL, (&asset, "text"), (path, text)]);
    let cases = [
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (whole[..whole.len() - 4].to_vec(), "truncated"),
        (b"This is only a letter to a friend.".to_vec(), "not an IAR"),
        (pack(&[("inventory/a/", "")]), "no archive.xml"),
        (pack(&[CONTROL]), "no inventory"),
        (with("objects/a.xml", ""), "region archive"),
        (with("inventory/a.xml", "<InventoryItem>"), "a.xml"),
        (with(&format!("inventory/{}", "a/".repeat(70)), ""), "one inside another"),
    ];
    for (bytes, cause) in cases {
        let error = import(&world, "Ada Lake", &bytes).unwrap_err();
        assert!(error.contains("cannot import") && error.contains(cause), "{error}");
    }
    assert!(import(&world, "No Body", &whole).unwrap_err().contains("no account named No Body"));
    assert_eq!(services.inventory.skeleton(ada).unwrap(), before);
    assert!(!services.assets.exists(id(9).into()).unwrap());
}

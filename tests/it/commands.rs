//! The commands that change a stopped world, as an operator runs them.

use crate::binary::{Outcome, World};
use flate2::{Compression, write::GzEncoder};
use heartland::services::{Account, Password, Services, embedded};
use region_format::{AgentId, AssetId, RegionContent, RegionId, RegionStore};
use std::fmt::Debug;
use std::fs;

const FARM: RegionId = RegionId::from_u128(1);
const STRANGER: AgentId = AgentId::from_u128(2);

/// Two regions, the first of the given size.
pub fn regions(size: u32) -> String {
    let mill = RegionId::from_u128(9);
    format!(
        "[Old Farm]\nRegionUUID = {FARM}\nLocation = 1000,1000\nSizeX = {size}\nSizeY = {size}
        [Mill]\nRegionUUID = {mill}\nLocation = 1002,1000\n"
    )
}

#[track_caller]
pub fn assert_refused(outcome: Outcome<impl Debug>, words: &[&str]) {
    let message = outcome.unwrap_err();
    for word in words {
        assert!(message.contains(word), "{word:?} is not in {message:?}");
    }
}

fn services(world: &World) -> Services {
    embedded::open(&world.path("databases")).unwrap()
}

pub fn log_in(world: &World, name: &str, password: &str) -> Option<Account> {
    let (name, password) = (name.parse().unwrap(), Password::new(password).unwrap());
    services(world).accounts.authenticate(&name, &password).unwrap()
}

pub fn farm(world: &World) -> RegionContent {
    let store = RegionStore::open(world.path(&format!("snapshots/{FARM}"))).unwrap();
    store.latest().unwrap().unwrap().load().unwrap()
}

/// A script, then a box for each owner; the first lies west of the region.
pub fn oar(size: u32, script: AssetId, owners: &[AgentId]) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
    let mut add = |path: String, text: String| {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, path, text.as_bytes()).unwrap();
    };
    let info = format!("<region_info><size_in_meters>{size},{size}</size_in_meters></region_info>");
    let control = format!(r#"<archive major_version="0" minor_version="8">{info}</archive>"#);
    add("archive.xml".into(), control);
    add(format!("assets/{script}_script.lsl"), "default {}".into());
    for (x, owner) in (-1..).zip(owners) {
        let part = format!(
            "<Name>Box</Name><OwnerID>{owner}</OwnerID><CreatorID>{STRANGER}</CreatorID>
            <GroupPosition><X>{x}</X><Y>9</Y><Z>25</Z></GroupPosition>"
        );
        let group = format!("<SceneObjectPart>{part}</SceneObjectPart><OtherParts/>");
        add(format!("objects/{x}.xml"), format!("<SceneObjectGroup>{group}</SceneObjectGroup>"));
    }
    tar.into_inner().unwrap().finish().unwrap()
}

pub fn import(world: &World, archive: &[u8], flags: &[&str]) -> Outcome {
    let file = world.path("saved.oar");
    fs::write(&file, archive).unwrap();
    world.run(&[&["import", "oar", file.to_str().unwrap(), "--region"], flags].concat())
}

#[test]
fn an_added_user_can_log_in() {
    let world = World::default();
    world.add_user(&["Ada Lake"], "\u{feff}open sesame\r\n").unwrap();
    assert!(log_in(&world, "Ada Lake", "open sesame").is_some());
    assert_refused(world.add_user(&["ada lake"], "other"), &["already", "Ada Lake"]);
    assert_refused(world.add_user(&["Ada"], "other"), &["two words"]);
    assert_refused(world.add_user(&["Bo Lake"], "\n"), &["password is empty"]);
}

#[test]
fn numbered_users_are_added_all_or_none() {
    let world = World::default();
    world.add_user(&["Bot N2"], "pass").unwrap();
    assert_refused(world.add_user(&["Bot N", "--count", "3"], "pass"), &["Bot N2"]);
    let added = world.add_user(&["Bot N", "--count", "2"], "pass").unwrap();
    assert_eq!(added, "Added 2 accounts, Bot N0 to Bot N1.\n");
    assert!(log_in(&world, "Bot N1", "pass").is_some());
}

#[test]
fn known_owners_keep_their_objects_and_the_estate_owner_gets_the_rest() {
    let world = World::with_regions(&regions(256));
    world.add_user(&["Ada N", "--count", "2"], "pass").unwrap();
    let [first, second] = ["Ada N0", "Ada N1"].map(|name| log_in(&world, name, "pass").unwrap().id);
    let script = AssetId::random();
    let summary = import(&world, &oar(256, script, &[second, STRANGER]), &["old farm"]).unwrap();
    for line in ["objects: 2", "prims: 2", "assets: 1", "estate owner: 1", "the edge: 1"] {
        assert!(summary.contains(&format!("{line}\n")), "{summary}");
    }
    let content = farm(&world);
    let people = content.objects.iter().map(|object| (object.root().owner, object.root().creator));
    assert_eq!(people.collect::<Vec<_>>(), [(second, STRANGER), (first, STRANGER)]);
    assert_eq!(services(&world).assets.get(script).unwrap().unwrap().data, b"default {}");
}

#[test]
fn an_import_replaces_unless_it_merges() {
    let world = World::with_regions(&regions(256));
    let archive = oar(256, AssetId::random(), &[STRANGER; 2]);
    let (replace, merge) = (&["Old Farm"][..], &["Old Farm", "--merge"][..]);
    for (flags, prims) in [(merge, 2), (merge, 4), (replace, 2)] {
        import(&world, &archive, flags).unwrap();
        assert_eq!(farm(&world).prim_count(), prims);
    }

    fs::write(world.path("Regions/Regions.ini"), regions(512)).unwrap();
    assert_refused(import(&world, &archive, merge), &["saved at 256 m", "says 512 m"]);
    import(&world, &archive, replace).unwrap();
    assert_eq!(farm(&world).size().metres(), 512);
}

#[test]
fn a_bad_archive_is_refused_by_name_and_changes_nothing() {
    let world = World::with_regions(&regions(256));
    import(&world, &oar(256, AssetId::random(), &[STRANGER]), &["Old Farm"]).unwrap();
    let (before, script) = (farm(&world), AssetId::random());
    let whole = oar(256, script, &[STRANGER; 50]);
    for (archive, cause) in [
        (&whole[..whole.len() * 3 / 4], "truncated"),
        (&whole[..whole.len() - 1], "truncated"),
        (&oar(512, script, &[STRANGER]), "larger than the region"),
        (&[b'x'; 2000], "not an OAR"),
    ] {
        assert_refused(import(&world, archive, &["Old Farm"]), &["saved.oar", cause]);
        assert_eq!(farm(&world), before);
        assert!(!services(&world).assets.exists(script).unwrap());
    }
    assert_refused(import(&world, &whole, &["Barn"]), &[r#""Barn""#, r#""Old Farm", "Mill""#]);
    let missing = world.run(&["import", "oar", "missing.oar", "--region", "Mill"]);
    assert_refused(missing, &["missing.oar", "No such file"]);
}

#[test]
fn a_closed_pipe_changes_no_outcome() {
    let world = World::with_regions(&regions(256));
    let file = world.path("saved.oar");
    fs::write(&file, oar(256, AssetId::random(), &[STRANGER])).unwrap();
    for (region, code) in [("Old Farm", 0), ("Barn", 1)] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut import = world.command(&["import", "oar", "--region", region]);
        import.arg(&file).stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(import.status().unwrap().code(), Some(code));
    }
    assert_eq!(farm(&world).prim_count(), 1);
}

#[test]
fn snapshots_are_listed_verified_and_restored() {
    let world = World::with_regions(&regions(256));
    let snapshot = |words: &[&str]| world.run(&[&["snapshot"], words].concat());
    for count in [3, 1] {
        import(&world, &oar(256, AssetId::random(), &vec![STRANGER; count]), &["Old Farm"])
            .unwrap();
    }
    let listed = snapshot(&["list", "--region", "old farm"]).unwrap();
    assert!(
        listed.contains("3 objects") && listed.contains("1 objects") && !listed.contains("Mill")
    );
    snapshot(&["verify"]).unwrap();

    assert_refused(snapshot(&["restore", "7", "--region", "Old Farm"]), &["no snapshot 7"]);
    snapshot(&["restore", "1", "--region", "Old Farm"]).unwrap();
    assert_eq!(farm(&world).objects.len(), 3);
    snapshot(&["restore", "2", "--region", "Old Farm"]).unwrap();
    assert_eq!(farm(&world).objects.len(), 1);

    fs::write(world.path(&format!("snapshots/{FARM}/0000000001.snapshot")), "spoilt").unwrap();
    assert_refused(snapshot(&["verify"]), &["cannot be read: 1"]);
    assert_refused(snapshot(&["restore", "1", "--region", "Old Farm"]), &["0000000001.snapshot"]);
    assert_eq!(farm(&world).objects.len(), 1);
}

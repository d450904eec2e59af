//! Small archives, written as OpenSimulator writes them, read and put into regions.

use super::*;
use crate::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use glam::Vec3;
use std::collections::HashSet;
use std::io::Write;
use std::sync::Arc;

const ESTATE: AgentId = AgentId::from_u128(1);
const KNOWN: AgentId = AgentId::from_u128(2);
const STRANGER: AgentId = AgentId::from_u128(3);
const SAVED_ID: PrimId = PrimId::from_u128(4);

type File = (String, Vec<u8>);

fn file(path: &str, data: impl Into<Vec<u8>>) -> File {
    (path.into(), data.into())
}

fn header(path: &str, kind: u8, size: usize) -> tar::Header {
    let mut header = tar::Header::new_old();
    let name = &path.as_bytes()[..path.len().min(100)];
    header.as_old_mut().name[..name.len()].copy_from_slice(name);
    header.set_entry_type(tar::EntryType::new(kind));
    header.set_size(size as u64);
    header.set_cksum();
    header
}

fn tar(files: &[File]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, data) in files {
        if path.len() > 100 {
            tar.append(&header("././@LongLink", b'L', path.len()), path.as_bytes()).unwrap();
        }
        tar.append(&header(path, b'0', data.len()), &data[..]).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn control(major: u32, body: &str) -> File {
    let root = format!(r#"<archive major_version="{major}" minor_version="8">{body}</archive>"#);
    file("archive.xml", format!(r#"<?xml version="1.0" encoding="utf-16"?>{root}"#))
}

fn sized(size: &str) -> File {
    control(0, &format!("<region_info><size_in_meters>{size}</size_in_meters></region_info>"))
}

/// A linkset of two prims, the root with one item.
fn object(name: &str, owner: AgentId, [x, y, z]: [f32; 3]) -> File {
    let people = format!("<OwnerID>{owner}</OwnerID><CreatorID>{STRANGER}</CreatorID>");
    let xml = format!(
        "<SceneObjectGroup><SceneObjectPart><UUID>{SAVED_ID}</UUID><Name>{name}</Name>{people}
        <GroupPosition><X>{x}</X><Y>{y}</Y><Z>{z}</Z></GroupPosition>
        <TaskInventory><TaskInventoryItem>{people}</TaskInventoryItem></TaskInventory>
        </SceneObjectPart><OtherParts><SceneObjectPart>{people}</SceneObjectPart></OtherParts>
        </SceneObjectGroup>"
    );
    file(&format!("objects/{name}.xml"), xml)
}

fn parcel(name: &str, bitmap: &[u8]) -> File {
    let xml = format!(
        "<LandData><Name>{name}</Name><LocalID>1</LocalID><OwnerID>{STRANGER}</OwnerID>
        <IsGroupOwned>True</IsGroupOwned><Bitmap>{}</Bitmap></LandData>",
        BASE64_STANDARD.encode(bitmap)
    );
    file(&format!("landdata/{name}.xml"), xml)
}

fn terrain(width: u32, height: u32, at: impl Fn(u32, u32) -> f32) -> File {
    let heights = (0..width * height).flat_map(|i| at(i % width, i / width).to_le_bytes());
    file("terrains/Old.r32", heights.collect::<Vec<_>>())
}

fn telehub_settings() -> File {
    let xml = format!(
        "<RegionSettings><Terrain><WaterHeight>7</WaterHeight></Terrain><Telehub>
        <TelehubObject>{SAVED_ID}</TelehubObject><SpawnPoint>0,0,1</SpawnPoint>
        </Telehub></RegionSettings>"
    );
    file("settings/Old.xml", xml)
}

fn region(metres: u32) -> RegionContent {
    RegionContent::new(metres.try_into().unwrap(), ESTATE)
}

fn import(files: &[File], content: &mut RegionContent, mode: Mode) -> Report {
    let archive = read(&gzip(&tar(files))[..], content.size(), |_| Ok(())).unwrap();
    archive.apply(content, mode, |owner| if owner == KNOWN { KNOWN } else { ESTATE })
}

fn error_of(bytes: &[u8]) -> OarError {
    read(bytes, RegionSize::STANDARD, |_| Ok(())).unwrap_err()
}

#[track_caller]
fn assert_refused(files: &[File], cause: &str) {
    let message = error_of(&gzip(&tar(files))).to_string();
    assert!(message.contains(cause), "{message}");
}

fn prims(content: &RegionContent) -> impl Iterator<Item = &Prim> {
    content.objects.iter().flat_map(|object| object.prims())
}

fn local_ids(content: &RegionContent) -> Vec<u32> {
    prims(content).map(|prim| prim.local_id.0).collect()
}

#[test]
fn assets_are_handed_over_with_their_types() {
    let id = AssetId::from_u128(9);
    let files = [
        control(0, ""),
        file(&format!("./assets/{id}_mesh.llmesh"), "a"),
        file(&format!("assets/{id}_new.kind"), "b"),
        file("assets/up", "c"),
        file("objects/._chair.xml", [0, 5, 0x16, 7]),
    ];
    let (bytes, mut assets) = (gzip(&tar(&files)), Vec::new());
    let archive = read(&bytes[..], RegionSize::STANDARD, |asset| {
        assets.push(asset);
        Ok(())
    });
    let expected = [(AssetType::MESH, "a"), (AssetType::UNKNOWN, "b")];
    assert_eq!(assets, expected.map(|(kind, data)| Asset::new(id, kind, data.into())));
    let report = archive.unwrap().apply(&mut region(256), Mode::Merge, |owner| owner);
    assert_eq!((report.assets, report.warnings.len()), (2, 2));

    let full = read(&bytes[..], RegionSize::STANDARD, |_| Err(io::Error::other("disk full")));
    assert_eq!(full.unwrap_err().to_string(), "an asset could not be stored: disk full");
}

#[test]
fn every_truncation_is_refused() {
    let tar = tar(&[control(0, ""), object("chair", KNOWN, [1.0; 3])]);
    let whole = gzip(&tar);
    for length in 0..whole.len() {
        let error = error_of(&whole[..length]);
        assert!(matches!(error, OarError::Truncated), "{length}: {error}");
    }
    for length in (0..tar.len()).step_by(512) {
        let error = error_of(&gzip(&tar[..length]));
        assert!(matches!(error, OarError::Truncated), "{length}: {error}");
    }
}

#[test]
fn damage_and_other_files_are_refused_with_the_cause() {
    let mut bytes = gzip(&tar(&[control(0, "")]));
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert!(error_of(&bytes).to_string().contains("checksum"));
    assert!(error_of(b"<html>not found</html>").to_string().contains("not an OAR"));
    assert_refused(&[object("chair", KNOWN, [1.0; 3])], "no archive.xml");
    assert_refused(&[control(0, ""), file("inventory/a.xml", "")], "IAR");
    assert_refused(&[control(2, "")], "2.8");
    assert_refused(&[sized("wide")], "not a size");
    assert_refused(&[control(0, ""), file("objects/a.xml", "<a>")], r#""objects/a.xml" in the"#);
    assert_refused(&[control(0, ""), terrain(256, 255, |_, _| 0.0)], "fits no size");
    assert_refused(&[control(0, ""), file("terrains/a.png", "")], ".r32");
    assert_refused(&[control(0, ""), parcel("odd", &[1; 100])], "fits no size");
}

#[test]
fn limits_are_checked_before_a_file_is_read() {
    let huge = gzip(header("assets/a", b'0', 1 << 32).as_bytes());
    assert!(error_of(&huge).to_string().contains("bytes in one file"));
    assert_refused(&[file(&"a".repeat(5000), "")], "bytes in a file's name");
    assert_refused(&vec![parcel("many", &[]); 4097], "4096 parcels");
}

#[test]
fn an_archive_larger_than_the_region_is_refused_however_that_shows() {
    assert_refused(&[sized("256,512")], "256 m by 512 m, larger than the region's 256 m");
    assert_refused(&[control(0, ""), terrain(512, 512, |_, _| 0.0)], "512 m by 512 m");
    assert_refused(&[control(0, ""), parcel("wide", &[1; 2048])], "512 m by 512 m");
}

#[test]
fn version_1_needs_a_region_for_each_that_it_holds() {
    let listing = |folders: &[&str]| {
        let listed = folders.iter().map(|folder| format!("<region><dir>{folder}</dir></region>"));
        let listed: String = listed.collect();
        control(1, &format!("<regions><row><region/>{listed}</row><row/></regions>"))
    };
    let under = |folder: &str| {
        let (path, xml) = object("chair", KNOWN, [1.0; 3]);
        file(&format!("regions/{folder}/{path}"), xml)
    };
    let long = "1_1_".repeat(30);
    let report = import(&[listing(&[&long]), under(&long)], &mut region(256), Mode::Replace);
    assert_eq!(report, Report { objects: 1, prims: 2, ..Report::default() });

    assert_refused(&[listing(&["1_1_West", "2_1_East"])], r#""2_1_East" lies 1 cells east"#);
    assert_refused(&[listing(&["1_1_West"]), under("2_1_East")], "does not list");
}

#[test]
fn paths_that_climb_out_are_refused() {
    for path in ["../x", "objects/../../x.xml", "/objects/x.xml"] {
        assert_refused(&[control(0, ""), file(path, "")], "climbs out");
    }
}

#[test]
fn s12_link_numbers_and_sit_targets_match_the_file() {
    let part = |number: u8| {
        let target = format!("<SitTargetPosition><X>{number}</X></SitTargetPosition>");
        format!("<SceneObjectPart><LinkNum>{number}</LinkNum>{target}</SceneObjectPart>")
    };
    let (root, others) = (part(1), [4, 2, 3].map(part).concat());
    let xml =
        format!("<SceneObjectGroup>{root}<OtherParts>{others}</OtherParts></SceneObjectGroup>");
    let mut content = region(256);
    import(&[control(0, ""), file("objects/bench.xml", xml)], &mut content, Mode::Replace);
    let targets = prims(&content).map(|prim| prim.sit_target.as_ref().unwrap().position.x);
    assert_eq!(targets.collect::<Vec<_>>(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_smaller_oblong_archive_lands_in_the_south_west() {
    let slope = terrain(512, 256, |x, y| if x + y == 0 { f32::NAN } else { (x + 10 * y) as f32 });
    let files = [slope, parcel("old", &[0xff; 1024]), sized("512,256")];
    let mut content = region(768);
    let report = import(&files, &mut content, Mode::Replace);
    let heights = [(0, 0), (511, 255), (512, 0), (0, 256)].map(|(x, y)| content.terrain.get(x, y));
    assert_eq!(heights, [0.0, 3061.0, 21.0, 21.0]);
    assert!(report.warnings[0].contains("1 heights were NaN"));

    let [old, rest] = &content.parcels[..] else { panic!("{:?}", content.parcels) };
    assert!(old.contains(511.0, 255.0) && rest.contains(512.0, 0.0) && rest.contains(0.0, 256.0));
    assert_eq!((old.area(), rest.area()), (512 * 256, 768 * 768 - 512 * 256));
    assert_eq!((old.owner, old.group_owned, rest.owner), (ESTATE, false, ESTATE));
}

#[test]
fn overlapping_parcels_leave_each_cell_to_one() {
    let [a, b, c] =
        [("a", 0x0f), ("b", 0x3c), ("c", 0x01)].map(|(n, bits)| parcel(n, &[bits; 512]));
    let mut content = region(256);
    let report = import(&[control(0, ""), a, b, c, parcel("d", &[])], &mut content, Mode::Replace);
    let parcels: Vec<_> = content.parcels.iter().map(|it| (it.local_id, it.bitmap[0])).collect();
    assert_eq!(parcels, [(1, 0x0f), (2, 0x30), (3, 0xc0)]);
    assert_eq!(report.warnings.len(), 3);
}

#[test]
fn strangers_lose_ownership_and_keep_credit() {
    let files = [control(0, ""), object("a", KNOWN, [1.0; 3]), object("b", STRANGER, [1.0; 3])];
    let mut content = region(256);
    import(&files, &mut content, Mode::Replace);
    for (object, owner) in content.objects.iter().zip([KNOWN, ESTATE]) {
        assert!(object.prims().iter().all(|prim| (prim.owner, prim.creator) == (owner, STRANGER)));
        let item = &object.root().inventory[0];
        assert_eq!((item.owner, item.creator), (owner, STRANGER));
    }
}

#[test]
fn objects_outside_come_to_the_edge_and_warnings_are_bounded() {
    let mut files = vec![control(0, ""), object("inside", KNOWN, [0.0, 255.9, 4000.0])];
    files.extend(vec![object("lost", KNOWN, [-3.0, 256.0, 1e9]); 203]);
    let mut content = region(256);
    let report = import(&files, &mut content, Mode::Replace);
    assert_eq!(content.objects[0].position(), Vec3::new(0.0, 255.9, 4000.0));
    assert_eq!(content.objects[1].position(), Vec3::new(0.5, 255.5, 50_000.0));
    assert_eq!(report.moved_inside, 203);
    assert!(report.warnings[0].starts_with(r#""lost" was outside the region"#));
    assert_eq!(report.warnings[200..], ["and 3 more warnings"]);
}

#[test]
fn merging_adds_objects_under_new_ids_and_keeps_the_land() {
    let files = [
        control(0, ""),
        telehub_settings(),
        terrain(256, 256, |_, _| 5.0),
        parcel("old", &[0xff; 512]),
        object("hub", KNOWN, [1.0; 3]),
    ];
    let before = region(256);
    let mut content = before.clone();
    import(&files, &mut content, Mode::Merge);
    import(&files, &mut content, Mode::Merge);
    assert_eq!(RegionContent { objects: Vec::new(), ..content.clone() }, before);
    assert_eq!(local_ids(&content), [1, 2, 3, 4]);
    assert_eq!(prims(&content).map(|prim| prim.id).collect::<HashSet<_>>().len(), 4);

    import(&files, &mut content, Mode::Replace);
    assert_eq!(local_ids(&content), [5, 6]);
    assert_eq!((content.settings.water_height, content.terrain.get(9, 9)), (7.0, 5.0));
    assert_eq!(content.settings.telehub, Some(content.objects[0].id()));

    Arc::make_mut(&mut content.objects[0]).root_mut().local_id = LocalId(u32::MAX);
    import(&files, &mut content, Mode::Merge);
    assert_eq!(local_ids(&content), [1, 2, 3, 4]);
}

#[test]
fn replacing_keeps_what_the_archive_lacks_but_for_a_lost_telehub() {
    let mut content = region(256);
    let files = [control(0, ""), telehub_settings(), object("hub", KNOWN, [1.0; 3])];
    import(&files, &mut content, Mode::Replace);
    let mut expected = RegionContent { objects: Vec::new(), ..content.clone() };
    (expected.settings.telehub, expected.settings.spawn_points) = (None, Vec::new());
    let report = import(&[control(0, "")], &mut content, Mode::Replace);
    assert_eq!(content, expected);
    assert!(report.warnings[0].contains("telehub"));
}

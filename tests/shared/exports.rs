//! Real files, imported and exported by the real commands, against the originals.

use crate::binary::World;
use crate::material;
use flate2::read::GzDecoder;
use quick_xml::events::Event;
use region_format::terrain_file::Format;
use region_format::{PrimFlags, RegionId, RegionSize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// Each element's text by its path, which begins with the id of its prim, item or parcel.
type Fields = BTreeMap<String, String>;

#[derive(Default)]
struct Node {
    name: String,
    text: String,
    children: Vec<Node>,
}

fn parse(xml: &[u8]) -> Node {
    let xml = String::from_utf8_lossy(xml);
    let mut reader = quick_xml::Reader::from_str(&xml);
    reader.config_mut().expand_empty_elements = true;
    let mut open = vec![Node::default()];
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) => open.push(Node { name: tag.name().0.into(), ..Node::default() }),
            Event::End(_) => {
                let ended = open.pop().unwrap();
                open.last_mut().unwrap().children.push(ended);
            }
            Event::Text(text) => open.last_mut().unwrap().text += &text.xml10_content(),
            Event::GeneralRef(name) => open.last_mut().unwrap().text += &format!("&{};", &*name),
            Event::Eof => return open.remove(0),
            _ => {}
        }
    }
}

fn flatten(node: &Node, path: &str, fields: &mut Fields) {
    let value = |node: &Node| node.children.first().unwrap_or(node).text.clone();
    let key = match &*node.name {
        "SceneObjectPart" => "UUID",
        "TaskInventoryItem" => "ItemID",
        "LandData" => "GlobalID",
        "ParcelAccessEntry" => "AgentID",
        "InventoryItem" => "Name",
        _ => "",
    };
    let key = node.children.iter().find(|child| child.name == key).map(value);
    let path = format!("{path}/{}", key.as_ref().unwrap_or(&node.name));
    match &node.children[..] {
        [id] if ["UUID", "Guid"].contains(&&*id.name) => _ = fields.insert(path, value(node)),
        [] if !node.text.trim().is_empty() => _ = fields.insert(path, node.text.clone()),
        children => children.iter().for_each(|child| flatten(child, &path, fields)),
    }
}

/// The fields of an archive's documents, and its assets and terrain by name.
fn unpack(file: &Path) -> (Fields, BTreeMap<String, Vec<u8>>) {
    let (mut fields, mut others, mut long_name) = (Fields::new(), BTreeMap::new(), None);
    let mut tar = tar::Archive::new(GzDecoder::new(File::open(file).unwrap()));
    for mut entry in tar.entries().unwrap().raw(true).map(Result::unwrap) {
        let mut data = Vec::new();
        entry.read_to_end(&mut data).unwrap();
        if entry.header().entry_type().is_gnu_longname() {
            long_name = Some(data);
            continue;
        }
        let path = long_name.take().unwrap_or_else(|| entry.path_bytes().into_owned());
        match String::from_utf8_lossy(&path).split_once('/') {
            Some(("assets", name)) => _ = others.insert(name.to_owned(), data),
            Some(("terrains", _)) => _ = others.insert("terrain".into(), data),
            Some(_) => flatten(&parse(&data), "", &mut fields),
            None => {}
        }
    }
    (fields, others)
}

fn same(path: &str, original: &str, ours: &str) -> bool {
    let plain = |text: &str| {
        let text = quick_xml::escape::unescape(text).map_or(text.into(), String::from);
        if ["True", "False"].contains(&&*text) { text.to_lowercase() } else { text }
    };
    let float = |text: &str| text.parse::<f32>().ok();
    if let (Ok(original), Ok(ours)) = (original.parse::<i64>(), ours.parse::<i64>()) {
        original as u32 == ours as u32
    } else if let Some(bits) = ours.parse().ok().filter(|_| path.ends_with("/Flags")) {
        let names = PrimFlags::from_bits_retain(bits).iter_names();
        let names: Vec<_> = names.map(|(name, _)| name.replace('_', "")).collect();
        original.replace("None", "").replace(',', "").eq_ignore_ascii_case(&names.join(" "))
    } else if path.contains("/LightColor") {
        // Viewers are sent 256 levels.
        float(original).zip(float(ours)).is_some_and(|(one, other)| (one - other).abs() < 0.004)
    } else {
        plain(original) == plain(ours) || float(original).is_some_and(|it| float(ours) == Some(it))
    }
}

/// Each field of `original` that is different or absent in `ours`, but for those that are `expected` to be.
fn differences(original: &Fields, ours: &Fields, expected: &[&str]) -> BTreeSet<String> {
    let differing = original.iter().filter(|(path, value)| {
        let is_expected = path.split('/').any(|name| expected.contains(&name));
        !is_expected && !ours.get(*path).is_some_and(|ours| same(path, value, ours))
    });
    differing.map(|(path, value)| format!("{path}: {value} became {:?}", ours.get(path))).collect()
}

fn there_and_back(world: &World, kind: &str, file: &Path, flags: [&str; 2]) -> std::path::PathBuf {
    let out = world.path("out").with_extension(file.extension().unwrap());
    for (command, file) in [("import", file), ("export", &out)] {
        world.run(&[command, kind, file.to_str().unwrap(), flags[0], flags[1]]).unwrap();
    }
    out
}

fn world_of(size: u32) -> World {
    let id = RegionId::from_u128(1);
    World::with_regions(&format!("[A]\nRegionUUID={id}\nLocation=9,9\nSizeX={size}\nSizeY={size}"))
}

#[test]
fn every_archive_survives_element_by_element() {
    let expected = ["OwnerID", "LastOwnerID", "LocalId", "ParentID", "RegionHandle"];
    let mut faults = Vec::new();
    for (file, size, outside) in [
        ("samples/hillpeople.oar", 256, 3),
        ("samples/penrose.oar", 256, 0),
        ("wire/oars/alder-256.oar", 256, 0),
        ("wire/oars/birch-512.oar", 512, 0),
    ] {
        let (world, file) = (world_of(size), material(file));
        let (ours, our_files) = unpack(&there_and_back(&world, "oar", &file, ["--region", "A"]));
        let (original, files) = unpack(&file);
        assert!(original.len() > 100);
        let (moved, changed): (Vec<_>, Vec<_>) =
            differences(&original, &ours, &expected).into_iter().partition(|line| {
                line.contains("/GroupPosition/") && line.ends_with(r#"Some("255.5")"#)
            });
        assert_eq!(moved.len(), 2 * outside, "{moved:?}");
        faults.extend(changed);
        let lost = files.iter().filter(|(name, data)| our_files.get(*name) != Some(data));
        faults.extend(lost.map(|(name, _)| format!("{file:?} lost {name}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_inventory_archive_survives_with_its_assets() {
    let (world, file) = (World::default(), material("samples/testerparts.iar"));
    world.add_user(&["Ada Lake"], "a long password").unwrap();
    let out = there_and_back(&world, "iar", &file, ["--user", "Ada Lake"]);
    let ((original, assets), (ours, our_assets)) = (unpack(&file), unpack(&out));
    let expected = ["ID", "Owner", "GroupID", "GroupOwned", "CreatorUUID"];
    assert_eq!(differences(&original, &ours, &expected), BTreeSet::new());
    let lost = assets.iter().filter(|(name, data)| our_assets.get(*name) != Some(data));
    assert_eq!(lost.map(|(name, _)| &**name).collect::<Vec<_>>(), [""; 0]);
    let again = world.run(&["import", "iar", out.to_str().unwrap(), "--user", "Ada Lake"]).unwrap();
    assert!(again.contains("missing: 0\n  broken links left out: 0"), "{again}");
}

#[test]
fn real_terrain_files_keep_their_rows_and_heights() {
    let (world, region) = (world_of(256), ["--region", "A"]);
    let r32 = material("samples/coastal_x1_y1.r32");
    let out = there_and_back(&world, "terrain", &r32, region);
    assert!(fs::read(out).unwrap() == fs::read(r32).unwrap());

    let raw = material("samples/terrain.raw");
    let heights = |file: &Path| -> Vec<_> {
        let height = |point: &[u8]| f32::from(point[0]) * f32::from(point[1]) / 128.0;
        fs::read(file).unwrap().chunks(13).map(height).collect()
    };
    let original = heights(&raw);
    assert!(heights(&there_and_back(&world, "terrain", &raw, region)) == original);
    let ground = Format::LindenRaw.read(&fs::read(raw).unwrap(), RegionSize::STANDARD).unwrap();
    assert!((0..).zip(original).all(|(at, height)| ground.get(at % 256, 255 - at / 256) == height));
}

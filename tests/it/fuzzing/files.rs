//! Seeds for the targets that read files.

use super::targets::SEAM;
use super::{Seeds, numbered, seed};
use crate::scenery::hut;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use heartland::protocol::{notecard, object_update, pbr};
use heartland::script::{Script, compile};
use region_format::oar::{Listing, Packer};
use region_format::terrain_file::Format;
use region_format::*;
use std::io::Read;
use std::sync::Arc;

const SIZE: RegionSize = RegionSize::STANDARD;
const ASSET: AssetId = AssetId::from_u128(7);

fn object() -> Object {
    let mut root = hut(1, Vec3::splat(30.0), 1.0).root().clone();
    root.extra_params = object_update::mesh_params(ASSET);
    root.inventory = [TaskItem { asset: ASSET, ..TaskItem::default() }].into_iter().collect();
    pbr::set_override(&mut root, 1, "{'mf':r0.5}").unwrap();
    Object::new(root)
}

fn content() -> RegionContent {
    let objects = vec![Arc::new(object())];
    RegionContent { objects, ..RegionContent::new(SIZE, AgentId::from_u128(1)) }
}

pub fn objects() -> Seeds {
    let state =
        format!("<ScriptData><ScriptStates><State UUID='{ASSET}'/></ScriptStates></ScriptData>");
    vec![
        seed![xml::write_object(&hut(1, Vec3::ONE, 1.0)), state],
        xml::write_asset([&object()]).unwrap(),
        seed!["", "name=A", "colorr=1", "scalex=0,5", "vehicle=<Vehicle/>", "dynattrs=<llsd/>"],
        seed!["", format!("itemid={ASSET}"), "standtarget=<1,2,3>", "startstr=a", "media=<A/>"],
        xml::write_asset([&object(), &object()]).unwrap(),
    ]
}

/// Without its terrain, which is too long to be worth changing.
fn unpacked(archive: &[u8]) -> Vec<u8> {
    let (mut tar, mut parts) = (tar::Archive::new(flate2::read::GzDecoder::new(archive)), vec![]);
    for mut entry in tar.entries().unwrap().map(Result::unwrap) {
        let mut part = [&entry.path_bytes()[..], b"\n"].concat();
        entry.read_to_end(&mut part).unwrap();
        parts.extend(Some(part).filter(|part| part.len() < 1 << 16));
    }
    parts.join(SEAM)
}

pub fn archives() -> Seeds {
    let listing =
        |x| Listing { id: RegionId::from_u128(1), name: "A", location: [x, 0], size: SIZE };
    let card = Asset::new(ASSET, AssetType::NOTECARD, notecard::with_text("Hello").into());
    let mut files = [const { Vec::new() }; 3];
    let [one, two, inventory] = &mut files;
    let one = Packer::one_region(one, 0, &listing(0), &content()).unwrap();
    let two = Packer::several_regions(two, 0, &[0, 2].map(listing), |_| Ok(content())).unwrap();
    let (mut inventory, top) = Packer::inventory(inventory, 0).unwrap();
    let folder = inventory.folder(&top, FolderId::from_u128(2), "A/B").unwrap();
    let fields = TaskItem { asset: ASSET, ..TaskItem::default() };
    inventory.item(&folder, &iar::Item { fields, ..Default::default() }).unwrap();
    for (packer, has_assets) in [(one, true), (two, false), (inventory, true)] {
        let fetch = |id| Ok((has_assets && id == ASSET).then(|| card.clone()));
        packer.finish(fetch, |_, _| ()).unwrap();
    }
    files.iter().map(|file| unpacked(file)).collect()
}

pub fn png(depth: u8, colours: u8, palette: &str) -> Vec<u8> {
    let header = [&b"IHDR\0\0\x01\0\0\0\x01\0"[..], &[depth, colours, 0, 0, 0]].concat();
    seed![header, format!("PLTE{palette}"), "IDAT\0\x01", "IEND"]
}

pub fn terrain() -> Seeds {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
    let start = |format: Format| format.write(&content().terrain).unwrap()[..200].to_vec();
    vec![
        numbered(0, start(Format::R32)),
        numbered(1, start(Format::LindenRaw)),
        numbered(2, start(Format::Terragen)),
        numbered(4, Format::Png.write(&content().terrain).unwrap()),
        numbered(20, []),
        numbered(22, words(&[1, 2, 0, 0])),
        numbered(23, words(&[1, 2, 0, 0])),
        numbered(27, words(&[27, 1, 2, 100, 0])),
        numbered(5, png(8, 3, "abcdef")),
        numbered(5, png(16, 6, "abc")),
    ]
}

pub fn snapshots() -> Seeds {
    fn section(kind: u8, value: &impl serde::Serialize) -> Vec<u8> {
        numbered(kind, postcard::to_stdvec(value).unwrap())
    }
    let it = content();
    let mut change = Change {
        parcels: region_format::ParcelChange::All(it.parcels.clone()),
        ..Change::default()
    };
    change.objects.insert(object().id(), Some(Arc::new(object())));
    vec![seed![
        section(1, &it.settings),
        section(2, &it.parcels),
        section(3, &vec![0u32; 16]),
        numbered(4, 21f32.to_le_bytes()),
        section(5, &it.objects),
        section(6, &it.handovers),
        section(7, &it.crossings),
        section(0, &change),
    ]]
}

pub fn configuration() -> Seeds {
    let regions = format!(
        "[Mill] ; the first\r\nRegionUUID = \"{ASSET}\"\r\nLocation = 1000,1000\nSizeX = 512\n\
         SizeY = 512\nInternalPort = 9000\nExternalHostName = 127.0.0.1\nMaxAgents = 40\n\
         DefaultLanding = <1, 2.5, 30>\n"
    );
    let settings = "grid_name = 'A'\nsay_distance = 20\n[grid]\nprivate_url = 'http://127.0.0.1:1'";
    let list = |id: &str| {
        let keys =
            format!("<Key Name='folderID' Value='{ASSET}'/><Key Name='{id}' Value='{ASSET}'/>");
        format!("<Nini><Section Name='A'>{keys}<Key Name='name' Value='&amp;'/></Section></Nini>")
    };
    let main = "[Const]\nHost = 127.0.0.1\nURL = \"http://${Host}\"\n[Architecture]\nInclude-A = o*r.in?\n";
    let other = "[Network]\nhttp_listener_port = 9000\n[GridService]\nGridServerURI = ${Const|URL}:8003\n\
        [Modules]\nGridServices = RemoteGridServicesConnector\n[Chat]\nsay_distance = 20\n";
    vec![
        numbered(0, seed![regions, settings]),
        numbered(1, seed![list("x"), list("inventoryID")]),
        numbered(2, seed!["OpenSim.Data.SQLite.dll", "URI=file:a.db,version=3;A=b"]),
        numbered(2, seed!["MySQL", "Data Source=a;Port=1;Database=b;User ID=c;Password='d'';';"]),
        numbered(3, seed![main, other]),
    ]
}

pub fn script_data() -> Seeds {
    let keyframes = include_str!("../scripted/motion/opensim-keyframes.txt").trim();
    let media = "<OSMedia type='sl' version='0.1'><OSData><llsd><array><map><key>home_url\
        </key><string>http://a/</string></map></array></llsd></OSData></OSMedia>";
    vec![
        numbered(0, BASE64_STANDARD.decode(keyframes).unwrap()),
        numbered(1, b"\x01\x80\x80\x08\x02\x01a\x02\xc3\xa9\x00\x01b\x01v\x02pw"),
        numbered(2, "<Vehicle><TYPE>2</TYPE><FLAGS>1</FLAGS><LMDIR><X>1</X></LMDIR></Vehicle>"),
        numbered(2, "<Vehicle><TYPE>2</TYPE><TYPE>0</TYPE></Vehicle>"),
        numbered(3, media),
        numbered(4, [&[1, 0][..], &[7; 16], b"\x01a"].concat()),
        numbered(5, include_str!("../scripted/npcs/opensim-appearance.xml")),
    ]
}

pub fn scripts() -> Seeds {
    let source = "list all = [1, 2.5, \"a\", <1, 2, 3>]; default { state_entry() { llSleep(1); } }";
    let saved = Script::new(compile(source).unwrap().into(), 1).save();
    let cases = [include_str!("../script/language.cases"), include_str!("../script/library.cases")];
    let source_of = |case: &str| match case.split_once(' ')? {
        ("script", source) => Some(source.to_owned()),
        ("body", body) => Some(format!("default {{ state_entry() {{ {body} }} }}")),
        ("say" | "list", it) => {
            Some(format!("default {{ state_entry() {{ list l = [] + {it}; }} }}"))
        }
        _ => None,
    };
    let sources = cases.into_iter().flat_map(str::lines).filter_map(source_of);
    let sound = sources.filter(|source| compile(source).is_ok()).map(String::into_bytes);
    sound.chain([seed![source, serde_json::to_vec(&saved).unwrap()]]).collect()
}

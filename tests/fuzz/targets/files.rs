//! Targets for what is read from files. Checksums and compression are added here, past the fuzzer.

use super::wire::tell_of;
use super::{fields, parts, text, zlib};
use flate2::{Compression, write::GzEncoder};
use heartland::host::config::Config;
use heartland::host::data_folder::DataFolder;
use heartland::host::opensim::{Address, Installation, decode_prim, decode_terrain};
use heartland::services::library::Library;
use heartland::services::robust::disk_cache;
use heartland::services::{Services, embedded};
use region_format::oar::{self, Listing, Mode, Packer};
use region_format::terrain_file::Format;
use region_format::{AgentId, AssetId, iar, xml};
use region_format::{Asset, RegionContent, RegionId, RegionSize, RegionStore, TerrainTile};
use std::fs;
use std::io::Write;
use std::sync::LazyLock;

const SIZE: RegionSize = RegionSize::STANDARD;

/// XML2, and the state of its scripts. What is read must be written so that it can be read again.
/// After an empty part, they are a row of OpenSimulator's database: a name, `=` and a value each.
pub fn objects(input: &[u8]) -> bool {
    let [document, state] = fields(input);
    let read = match xml::read_travelling(&text(document), &text(state)) {
        Ok(object) => vec![object],
        Err(_) if document.is_empty() => {
            let row: Vec<_> = parts(input).into_iter().filter_map(column).collect();
            vec![decode_prim(&row)]
        }
        Err(_) => xml::read_asset(document).unwrap_or_default(),
    };
    for object in &read {
        object.prims().iter().for_each(tell_of);
        let (document, state) = xml::write_travelling(object);
        xml::read_travelling(&document, &state.unwrap_or_default()).unwrap();
    }
    !read.is_empty()
}

fn column(part: &[u8]) -> Option<(&str, &[u8])> {
    let at = part.iter().position(|&byte| byte == b'=')?;
    Some((str::from_utf8(&part[..at]).ok()?, &part[at + 1..]))
}

/// Each part is a file's path, a line end and its content. One with no path goes into the tar raw.
pub fn archives(input: &[u8]) -> bool {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
    for part in parts(input) {
        let mut lines = part.splitn(2, |&byte| byte == b'\n');
        let (path, data) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        let mut header = tar::Header::new_gnu();
        if path.is_empty() {
            header.as_mut_bytes().iter_mut().zip(data).for_each(|(to, from)| *to = *from);
        } else {
            header.set_entry_type(tar::EntryType::GNULongName);
            header.set_size(path.len() as u64);
            header.set_cksum();
            tar.append(&header, path).unwrap();
            header.set_entry_type(tar::EntryType::Regular);
            header.set_size(data.len() as u64);
        }
        header.set_cksum();
        tar.append(&header, data).unwrap();
    }
    let file = tar.into_inner().unwrap().finish().unwrap();

    let mut assets = Vec::<Asset>::new();
    let keep = |asset| {
        assets.push(asset);
        Ok(())
    };
    let regions = oar::read_regions(&file[..], |_| Some(SIZE), keep);
    let Ok(regions) = regions else { return iar::read(&file[..], |_| Ok(())).is_ok() };
    for archive in regions.into_iter().take(2) {
        let mut content = RegionContent::new(SIZE, AgentId::NIL);
        archive.apply(&mut content, Mode::Replace, |owner| owner);
        // An export reads every kind of asset, for the assets that it names. It is slow.
        if !assets.is_empty() {
            let listing = Listing { id: RegionId::NIL, name: "A", location: [0, 0], size: SIZE };
            let packer = Packer::one_region(std::io::sink(), 0, &listing, &content).unwrap();
            let fetch = |id: AssetId| Ok(assets.pop().map(|asset| Asset { id, ..asset }));
            packer.finish(fetch, |_, _| ()).unwrap();
        }
    }
    true
}

/// A format's number, then a file's start, which zeros fill up. A PNG comes as its chunks.
/// From 20 on, the number is the revision of a terrain in OpenSimulator's database.
pub fn terrain(input: &[u8]) -> bool {
    let Some((&kind, start)) = input.split_first() else { return false };
    let filled = |start: &[u8], bytes_a_point: usize| {
        [start, &vec![0; (bytes_a_point << 16).saturating_sub(start.len())]].concat()
    };
    let chunk = |part: &[u8]| {
        let (tag, data) = part.split_at(part.len().min(4));
        let data = if tag == b"IDAT" { zlib(&filled(data, 9)) } else { data.to_vec() };
        let (length, body) = ((data.len() as u32).to_be_bytes(), [tag, &data].concat());
        [&length[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat()
    };
    let png = || {
        let chunks: Vec<_> = parts(start).into_iter().map(chunk).collect();
        [b"\x89PNG\r\n\x1a\n", &chunks.concat()[..]].concat()
    };
    let (format, file) = match kind {
        0 => (Format::R32, filled(start, 4)),
        1 => (Format::LindenRaw, filled(start, 13)),
        2 => (Format::Terragen, filled(start, 3)),
        3 => (Format::Terragen, start.to_vec()),
        4 => (Format::Png, start.to_vec()),
        5..20 => (Format::Png, png()),
        20 => return decode_terrain(0, &filled(start, 8)).is_ok(),
        23 => {
            let mut blob = GzEncoder::new(Vec::new(), Compression::none());
            blob.write_all(start).unwrap();
            return decode_terrain(23, &blob.finish().unwrap()).is_ok();
        }
        _ => return decode_terrain(kind.into(), start).is_ok(),
    };
    format.read(&file, SIZE).is_ok()
}

/// Each part is a kind of section, or 0 for a journal's record, and its plain bytes. With the
/// kind's top bit set, they are a claimed length and an LZ4 block. The whole is a cached asset too.
pub fn snapshots(input: &[u8]) -> bool {
    const TERRAIN_TILE: u8 = 4;
    let words = |words: &[usize]| words.iter().flat_map(|&it| (it as u32).to_le_bytes()).collect();
    let cached = [b"HLA1", input].concat();
    disk_cache::decode(&[&cached[..], &crc32fast::hash(&cached).to_le_bytes()].concat());
    let crc = |bytes: &[u8]| crc32fast::hash(bytes) as usize;
    let checked = |bytes: Vec<u8>| [words(&[crc(&bytes)]), bytes].concat();
    let preamble = |magic: &[u8]| [magic.to_vec(), words(&[1, !1])].concat();
    let (mut sections, mut journal) = (Vec::new(), [preamble(b"HLCHANGE"), words(&[0])].concat());
    for (&kind, bytes) in parts(input).into_iter().filter_map(<[u8]>::split_first) {
        let (plain, stored) = match (kind, bytes.split_first_chunk()) {
            (0x80.., Some((claim, block))) => (u32::from_le_bytes(*claim) as usize, block.to_vec()),
            (0, _) => (bytes.len(), lz4_flex::block::compress(bytes)),
            (TERRAIN_TILE, _) => {
                let mut tile = bytes.to_vec();
                tile.resize(size_of::<TerrainTile>(), 0);
                (tile.len(), tile)
            }
            _ => (bytes.len(), bytes.to_vec()),
        };
        match kind & 0x7f {
            0 => journal
                .extend([checked(words(&[crc(&stored), stored.len(), plain])), stored].concat()),
            kind => sections.push((usize::from(kind), plain, stored)),
        }
    }
    let (mut table, mut body, first) = (Vec::new(), Vec::new(), 52 + 24 * sections.len());
    for (kind, plain, stored) in &sections {
        table.extend(words(&[*kind, crc(stored), first + body.len(), 0, stored.len(), *plain]));
        body.extend(stored);
    }
    let header = words(&[sections.len(), first + body.len(), 0, 0, 0, 0, 0, 256]);
    let snapshot = [preamble(b"HLREGION"), checked([header, table].concat()), body].concat();

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("0000000001.snapshot"), snapshot).unwrap();
    fs::write(folder.path().join("0000000001.journal"), journal).unwrap();
    let recovery = RegionStore::open(folder.path()).and_then(|store| store.recover()).ok();
    let is_whole = recovery.as_ref().is_some_and(|recovery| recovery.faults.is_empty());
    recovery.and_then(|it| it.snapshot?.load().ok()).is_some() && is_whole
}

/// A kind's number and two files: a region file and `heartland.toml`, a library's folders and
/// items, a storage provider and a connection string, or `OpenSim.ini` and one for it to include.
pub fn configuration(input: &[u8]) -> bool {
    static SERVICES: LazyLock<Services> = LazyLock::new(|| embedded::in_memory().unwrap());
    const LISTS: &[u8] = br#"<Nini><Section Name="All"><Key Name="foldersFile" Value="folders"/>
        <Key Name="itemsFile" Value="items"/></Section></Nini>"#;
    let Some((&kind, input)) = input.split_first() else { return false };
    let ([first, second], folder) = (fields(input), tempfile::tempdir().unwrap());
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    match kind {
        0 => {
            let data = DataFolder::open(folder.path()).unwrap();
            write("Regions/Regions.ini", first);
            write("heartland.toml", second);
            Config::load(data, None, None).is_ok()
        }
        1 => {
            write("lists", LISTS);
            write("folders", first);
            write("items", second);
            Library::open("Library", Some(&folder.path().join("lists")), &*SERVICES.assets).is_ok()
        }
        2 => Address::parse(&text(first), &text(second), |name| name.into()).is_ok(),
        _ => {
            // With slashes only in URLs, no include leads out of the folder.
            let confined = |ini: &[u8]| {
                Vec::from_iter(text(ini).split("://").map(|it| it.replace(['/', '\\'], "_")))
                    .join("://")
            };
            write("OpenSim.ini", confined(first).as_bytes());
            write("Other.ini", confined(second).as_bytes());
            Installation::read(folder.path()).map(|it| it.carry_settings()).is_ok()
        }
    }
}

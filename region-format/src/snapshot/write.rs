//! Encodes a region as a snapshot, one section in memory at a time.

use super::layout::*;
use crate::{Object, RegionContent, Terrain, TerrainTile};
use serde::Serialize;
use std::collections::HashMap;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::Arc;
use zerocopy::IntoBytes;

/// A chunk of objects ends once it has this many prims: enough for LZ4 to find what they have in
/// common, few enough to spread a small region over several threads.
const CHUNK_PRIMS: usize = 1024;

pub fn write(content: &RegionContent, out: &mut (impl Write + Seek)) -> io::Result<()> {
    let (tiles, tile_index) = distinct_tiles(&content.terrain);
    let chunks = chunks(&content.objects);
    let is_busy = content.objects.iter().any(|object| object.has_busy_scripts());
    let section_count = 5 + usize::from(is_busy) + tiles.len() + chunks.len();
    let offset = (TABLE_OFFSET + section_count * size_of::<Section>()) as u64;
    out.seek(SeekFrom::Start(offset))?;

    let mut body = Body { out, offset, table: Vec::with_capacity(section_count) };
    body.record(Kind::Settings, &content.settings)?;
    body.record(Kind::Parcels, &content.parcels)?;
    body.record(Kind::Handovers, &content.handovers)?;
    body.record(Kind::Crossings, &content.crossings)?;
    if is_busy {
        body.section(Kind::BusyScripts, &[])?;
    }
    body.record(Kind::TerrainIndex, &tile_index)?;
    for tile in tiles {
        body.section(Kind::TerrainTile, tile.map(f32::to_le_bytes).as_flattened())?;
    }
    for chunk in chunks {
        body.record(Kind::Objects, &chunk)?;
    }

    let Body { out, offset, table } = body;
    let preamble = Preamble::new(MAGIC);
    let mut header = Header {
        checksum: 0.into(),
        section_count: (table.len() as u32).into(),
        file_bytes: offset.into(),
        objects: (content.objects.len() as u64).into(),
        prims: (content.prim_count() as u64).into(),
        region_metres: content.size().metres().into(),
    };
    header.checksum = header.checksum_with(&table).into();
    out.rewind()?;
    out.write_all(&[preamble.as_bytes(), header.as_bytes(), table.as_bytes()].concat())?;
    out.flush()
}

struct Body<'a, W> {
    out: &'a mut W,
    offset: u64,
    table: Vec<Section>,
}

impl<W: Write> Body<'_, W> {
    fn record(&mut self, kind: Kind, value: &impl Serialize) -> io::Result<()> {
        self.section(kind, &postcard::to_stdvec(value).map_err(io::Error::other)?)
    }

    fn section(&mut self, kind: Kind, plain: &[u8]) -> io::Result<()> {
        if plain.len() > MAX_SECTION_BYTES {
            let cause = format!("a section of {kind:?} is over {MAX_SECTION_BYTES} bytes");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        let packed = lz4_flex::block::compress(plain);
        // What is stored plain is read straight from the mapping, which is worth an eighth.
        let stored = if packed.len() < plain.len() - plain.len() / 8 { &packed } else { plain };
        self.out.write_all(stored)?;
        self.table.push(Section {
            kind: (kind as u32).into(),
            checksum: crc32fast::hash(stored).into(),
            offset: self.offset.into(),
            stored_bytes: (stored.len() as u32).into(),
            plain_bytes: (plain.len() as u32).into(),
        });
        self.offset += stored.len() as u64;
        Ok(())
    }
}

/// Each different tile once, and for every place in the terrain the number of its tile.
fn distinct_tiles(terrain: &Terrain) -> (Vec<&TerrainTile>, Vec<u32>) {
    let (mut tiles, mut index) = (Vec::new(), Vec::new());
    let mut numbers = HashMap::new();
    for run in terrain.tiles().chunk_by(Arc::ptr_eq) {
        let tile = &*run[0];
        let number = *numbers.entry(tile.as_bytes()).or_insert_with(|| {
            tiles.push(tile);
            tiles.len() as u32 - 1
        });
        index.resize(index.len() + run.len(), number);
    }
    (tiles, index)
}

fn chunks(objects: &[Arc<Object>]) -> Vec<&[Arc<Object>]> {
    let (mut chunks, mut start, mut prims) = (Vec::new(), 0, 0);
    for (object, end) in objects.iter().zip(1..) {
        prims += object.prims().len();
        if prims >= CHUNK_PRIMS || end == objects.len() {
            chunks.push(&objects[start..end]);
            (start, prims) = (end, 0);
        }
    }
    chunks
}

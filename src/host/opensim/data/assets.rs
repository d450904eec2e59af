//! Assets, from whichever of OpenSimulator's three stores hold them.

use super::row::Row;
use super::source::{Source, Store, Table, Unwanted};
use crate::host::opensim::{Installation, Value};
use crate::services::Assets;
use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use region_format::{Asset, AssetType};
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

pub const STORE: Store = Store("AssetService");
const ID: &str = "id|uuid";
const IN_FILES: Table = STORE.table("fsassets", ID).or_realm();
const DEDUPLICATED: Table = STORE.table("XAssetsMeta", ID).joined("XAssetsData", "Hash");
const PLAIN: Table = STORE.table("assets", ID);

const MAX_FILE_BYTES: u64 = 128 << 20;
/// A transaction is on disk twice until it ends.
const BYTES_AT_ONCE: usize = 32 << 20;
/// What an asset is taken to cost besides its data.
const ENTRY_BYTES: usize = 256;

/// With no `store`, they are only read.
pub fn carry(source: &mut Source, store: Option<&dyn Assets>) -> Result<()> {
    let installation = source.installation;
    let (mut waiting, mut bytes, mut count) = (Vec::new(), 0, 0);
    let flush = |assets: Vec<Asset>| store.map_or(Ok(()), |store| store.store_all(&assets));
    let mut seen = HashSet::new();
    // The first two fall back on the last, so theirs count.
    for (table, is_in_files) in [(IN_FILES, true), (DEDUPLICATED, false), (PLAIN, false)] {
        count += source.each(table, |row, _| {
            let id = row.id(ID)?;
            ensure!(!seen.contains(&id), Unwanted("another row has the same asset"));
            let data = match is_in_files {
                true => read_file(installation, &row.get::<String>("hash"))?,
                false => row.optional("data").context("it has no data")?,
            };
            seen.insert(id);
            bytes += data.len() + ENTRY_BYTES;
            waiting.push(described(Asset::new(id, kind(row), data), row));
            if bytes >= BYTES_AT_ONCE {
                bytes = 0;
                flush(std::mem::take(&mut waiting))?;
            }
            Ok(())
        })?;
    }
    source.report.carry("assets", count);
    Ok(flush(waiting)?)
}

fn kind(row: &Row) -> AssetType {
    row.optional("assettype|type").map_or(AssetType::UNKNOWN, AssetType)
}

fn described(asset: Asset, row: &Row) -> Asset {
    let (creator, _) = row.creator("creatorid");
    Asset { name: row.get("name"), description: row.get("description"), creator, ..asset }
}

/// FSAssets names a file by its hash. It waits in the spool, and is then packed into a tree.
fn read_file(installation: &Installation, hash: &str) -> Result<Vec<u8>> {
    let is_hash = hash.len() >= 10 && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    ensure!(is_hash, "its hash is not hexadecimal");
    let setting = |key| installation.value(STORE.0, key);
    let folder = |key, usual| installation.path(setting(key).map_or(usual, Value::bare));
    let is_flat = setting("UseOsgridFormat").and_then(Value::switch) == Some(true);
    let cuts: &[usize] = if is_flat { &[0, 3, 6] } else { &[0, 2, 4, 6, 10] };
    let branch: PathBuf = cuts.windows(2).map(|cut| &hash[cut[0]..cut[1]]).collect();
    let plain = folder("BaseDirectory", "").join(branch).join(hash);
    let spooled = folder("SpoolDirectory", "/tmp").join(hash).with_extension("asset");

    let file: Box<dyn Read> = match File::open(plain.with_extension("gz")) {
        Ok(packed) => Box::new(GzDecoder::new(packed)),
        Err(error) => {
            let found = File::open(&plain).or_else(|_| File::open(spooled)).map_err(|_| error);
            Box::new(found.with_context(|| format!("cannot open {}.gz", plain.display()))?)
        }
    };
    let mut data = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut data).context("its file is damaged")?;
    ensure!(data.len() as u64 <= MAX_FILE_BYTES, "it is over {} MiB", MAX_FILE_BYTES >> 20);
    Ok(data)
}

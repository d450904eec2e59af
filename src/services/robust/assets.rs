//! The grid's assets. One counts as stored only once the grid has it.

use super::disk_cache::{DiskCache, decode, encode};
use super::endpoint::{Endpoint, Repeat, XML};
use super::memo::Memo;
use super::record::{self, Record};
use crate::protocol::xml::{Element, write_element};
use crate::services::{AssetBatch, Assets, ServiceError, ServiceResult, defaults};
use base64::prelude::{BASE64_STANDARD, Engine};
use region_format::{Asset, AssetId, AssetType};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="utf-8"?>"#;
/// Of a name or description, in the grid's tables.
const LABEL_CHARACTERS: usize = 64;

pub struct Remote {
    endpoint: Endpoint,
    cache: DiskCache,
    /// Bakes, and what the world held before it joined the grid.
    local: Arc<dyn Assets>,
    /// So that a crowd which sees one missing texture asks once.
    missing: Memo<AssetId, ()>,
}

impl Remote {
    pub fn new(endpoint: Endpoint, cache: DiskCache, local: Arc<dyn Assets>) -> Self {
        Self { endpoint, cache, local, missing: Memo::new(5) }
    }

    fn download(&self, id: AssetId) -> ServiceResult<Option<Asset>> {
        if id.is_nil() || self.missing.fresh(&id).is_some() {
            return Ok(None);
        }
        let Some(reply) = self.endpoint.get(&format!("/assets/{id}"))? else {
            self.missing.put(id, ());
            return Ok(None);
        };
        let record = record::parse(&reply)?;
        let data = BASE64_STANDARD.decode(record.text("Data").trim());
        let data = data.ok().filter(|_| record.name == "AssetBase");
        let asset = Asset {
            id,
            kind: AssetType(record.number("Type")),
            name: record.text("Name").into(),
            description: record.text("Description").into(),
            creator: record.id("CreatorID"),
            data: data.ok_or_else(|| self.endpoint.fault(format_args!("garbled asset {id}")))?,
        };
        self.keep_copy(&asset);
        Ok(Some(asset))
    }

    fn upload(&self, asset: &Asset) -> ServiceResult<()> {
        let (id, data) = (asset.id, BASE64_STANDARD.encode(&asset.data));
        let mut xml = format!(
            "<AssetBase><Data>{data}</Data><FullID><Guid>{id}</Guid></FullID><ID>{id}</ID>"
        );
        for (name, label) in [("Name", &asset.name), ("Description", &asset.description)] {
            write_element(
                &mut xml,
                name,
                &String::from_iter(record::storable(label).chars().take(LABEL_CHARACTERS)),
            );
        }
        xml += &format!(
            "<Type>{}</Type><Local>false</Local><Temporary>false</Temporary>\
             <CreatorID>{}</CreatorID><Flags>Normal</Flags></AssetBase>",
            asset.kind.0, asset.creator
        );
        if self.post("/assets/", &xml)?.text.trim().parse() != Ok(id.0) {
            return Err(self.endpoint.fault(format_args!("did not store asset {id}")));
        }
        self.missing.forget(&id);
        self.keep_copy(asset);
        Ok(())
    }

    fn grid_has(&self, id: AssetId) -> ServiceResult<bool> {
        let ids = format!("<ArrayOfString><string>{id}</string></ArrayOfString>");
        Ok(self.post("/get_assets_exist", &ids)?.flag("boolean"))
    }

    fn post(&self, path: &str, xml: &str) -> ServiceResult<Element> {
        let body = [DECLARATION, xml].concat();
        let reply = self.endpoint.post(path, XML, body.as_bytes(), Repeat::Harmless)?;
        record::parse(&self.endpoint.required(reply)?)
    }

    fn keep_copy(&self, asset: &Asset) {
        if let Err(error) = self.cache.put(asset) {
            tracing::warn!("cannot keep a copy of asset {} on disk: {error}", asset.id);
        }
    }
}

impl Assets for Remote {
    fn get(&self, id: AssetId) -> ServiceResult<Option<Asset>> {
        if let Some(copy) = self.cache.get(id) {
            return Ok(Some(copy));
        }
        if defaults::exists(id) {
            // Ours serves whenever the grid's cannot be had.
            return Ok(self.download(id).unwrap_or_default());
        }
        self.local.get(id)?.map_or_else(|| self.download(id), |asset| Ok(Some(asset)))
    }

    fn exists(&self, id: AssetId) -> ServiceResult<bool> {
        self.grid_has(id)
    }

    fn batch(&self) -> ServiceResult<Box<dyn AssetBatch + '_>> {
        Ok(Box::new(Batch { remote: self, ids: HashSet::new(), first: None, rest: None }))
    }
}

/// Nothing is sent before the commit. One that fails leaves assets that nothing refers to.
struct Batch<'a> {
    remote: &'a Remote,
    ids: HashSet<AssetId>,
    /// Most batches are of one, and need no file.
    first: Option<Asset>,
    rest: Option<(File, Vec<usize>)>,
}

impl AssetBatch for Batch<'_> {
    fn store(&mut self, asset: &Asset) -> ServiceResult<bool> {
        if self.ids.contains(&asset.id) || self.remote.grid_has(asset.id)? {
            return Ok(false);
        }
        self.ids.insert(asset.id);
        if self.first.is_none() {
            self.first = Some(asset.clone());
            return Ok(true);
        }
        let (file, sizes) = match &mut self.rest {
            Some(rest) => rest,
            none => none.insert((self.remote.cache.scratch_file().map_err(no_room)?, Vec::new())),
        };
        let bytes = encode(asset);
        file.write_all(&bytes).map_err(no_room)?;
        sizes.push(bytes.len());
        Ok(true)
    }

    fn commit(self: Box<Self>) -> ServiceResult<()> {
        self.first.iter().try_for_each(|asset| self.remote.upload(asset))?;
        let Some((mut file, sizes)) = self.rest else { return Ok(()) };
        file.rewind().map_err(no_room)?;
        sizes.into_iter().try_for_each(|size| {
            let mut bytes = vec![0; size];
            file.read_exact(&mut bytes).map_err(no_room)?;
            let asset = decode(&bytes).ok_or_else(|| no_room(io::ErrorKind::InvalidData.into()))?;
            self.remote.upload(&asset)
        })
    }
}

fn no_room(error: io::Error) -> ServiceError {
    ServiceError::Failed(format!("cannot hold assets on disk until they are sent: {error}"))
}

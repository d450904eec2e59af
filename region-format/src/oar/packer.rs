//! Writes an archive's files, and then every asset that they lead to.

use super::gather::Gatherer;
use super::{Limit, assets};
use crate::{Asset, AssetId};
use flate2::{Compression, write::GzEncoder};
use std::io::{self, Write};
use tar::EntryType;

const NAME_BYTES: usize = 100;

pub struct Packer<W: Write> {
    tar: tar::Builder<GzEncoder<W>>,
    pub(crate) gatherer: Gatherer,
    /// Seconds since 1970.
    pub(crate) time: u64,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Gathered {
    pub assets: usize,
    /// Ids that can only be those of assets, and were not found.
    pub missing: Vec<AssetId>,
}

impl<W: Write> Packer<W> {
    pub(crate) fn new(out: W, time: u64) -> Self {
        let tar = tar::Builder::new(GzEncoder::new(out, Compression::default()));
        Self { tar, gatherer: Gatherer::default(), time }
    }

    /// A path that ends in `/` is a folder's. What could not be imported again is refused.
    pub(crate) fn add(&mut self, path: &str, data: impl AsRef<[u8]>) -> io::Result<()> {
        let data = data.as_ref();
        Limit::PATH_BYTES.check(path.len() as u64).map_err(io::Error::other)?;
        Limit::FILE_BYTES.check(data.len() as u64).map_err(io::Error::other)?;
        // Not left to the tar crate, which ends a long name with a zero that OpenSimulator keeps.
        if path.len() >= NAME_BYTES {
            self.entry("././@LongLink", EntryType::GNULongName, path.as_bytes())?;
        }
        let kind = if path.ends_with('/') { EntryType::Directory } else { EntryType::Regular };
        self.entry(path, kind, data)
    }

    fn entry(&mut self, path: &str, kind: EntryType, data: &[u8]) -> io::Result<()> {
        let mut header = tar::Header::new_gnu();
        let name = &path.as_bytes()[..path.len().min(NAME_BYTES)];
        header.as_old_mut().name[..name.len()].copy_from_slice(name);
        header.set_entry_type(kind);
        header.set_mode(if kind.is_dir() { 0o755 } else { 0o644 });
        header.set_mtime(self.time);
        header.set_size(data.len() as u64);
        header.set_cksum();
        self.tar.append(&header, data)
    }

    /// `progress` is told how many ids have been looked up, and how many are known so far.
    pub fn finish(
        mut self,
        mut fetch: impl FnMut(AssetId) -> io::Result<Option<Asset>>,
        mut progress: impl FnMut(usize, usize),
    ) -> io::Result<Gathered> {
        let mut done = Gathered::default();
        while let Some(id) = self.gatherer.next() {
            if let Some(asset) = fetch(id)? {
                self.gatherer.asset(&asset);
                self.add(&format!("assets/{}", assets::name(id, asset.kind)), &asset.data)?;
                done.assets += 1;
            } else {
                done.missing.push(id);
            }
            progress(done.assets + done.missing.len(), self.gatherer.found());
        }
        done.missing.retain(|&id| self.gatherer.is_certain(id));
        self.tar.into_inner()?.finish()?.flush()?;
        Ok(done)
    }
}

//! Reads regions and inventories for an export, without disturbing a running server.

use super::config::RegionConfig;
use super::data_folder::DataFolder;
use super::new_content;
use crate::services::{FolderType, Item, Services};
use anyhow::Result;
use region_format::oar::Packer;
use region_format::{AgentId, RegionContent, RegionStore, iar};
use std::io::Write;

/// A server that saves while its files are being read may make them seem not to fit together.
const READ_ATTEMPTS: usize = 3;

/// The region as last written, or as it would be on its first start.
pub fn stored_content(folder: &DataFolder, region: &RegionConfig) -> Result<RegionContent> {
    let store = RegionStore::open(folder.region_dir(region.id))?;
    let latest =
        (1..READ_ATTEMPTS).fold(store.latest(), |last, _| last.or_else(|_| store.latest()));
    Ok(latest?.map_or_else(|| Ok(new_content(region)), |snapshot| snapshot.load())?)
}

/// Begins an archive with all that a person has, and counts its folders and items.
pub fn pack_inventory<W: Write>(
    out: W,
    time: u64,
    owner: AgentId,
    services: &Services,
) -> Result<(Packer<W>, usize, usize)> {
    let (mut packer, top) = Packer::inventory(out, time)?;
    let root = services.inventory.system_folder(owner, FolderType::ROOT)?;
    let mut waiting = vec![(root.id, packer.folder(&top, root.id, &root.name)?)];
    let (mut folders, mut items) = (0, 0);
    while let Some((id, path)) = waiting.pop() {
        folders += 1;
        let Some(contents) = services.inventory.contents(owner, id)? else { continue };
        items += contents.items.len();
        for item in contents.items {
            packer.item(&path, &archived(item))?;
        }
        for folder in contents.folders {
            waiting.push((folder.id, packer.folder(&path, folder.id, &folder.name)?));
        }
    }
    Ok((packer, folders, items))
}

fn archived(item: Item) -> iar::Item {
    let Item { sale_type, sale_price, .. } = item;
    iar::Item { fields: item.into(), sale_type, sale_price, ..Default::default() }
}

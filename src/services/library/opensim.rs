//! A library as OpenSimulator keeps it: `inventory/Libraries.xml` names lists of folders and
//! items, and `assets/AssetSets.xml` names lists of asset files.

use super::nini::{Section, beside, for_each_section};
use super::{PERMISSIONS, shelved};
use crate::services::{Assets, Folder, FolderType, Item, LIBRARY_OWNER, LIBRARY_ROOT};
use crate::services::{MAX_FOLDERS, MAX_ITEMS, MAX_LABEL_BYTES};
use anyhow::{Context, Result, ensure};
use region_format::{Asset, AssetId, AssetType, FolderId, InventoryType, ItemId};
use region_format::{PermissionMask, Permissions};
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use uuid::Uuid;

const ASSET_SETS: &str = "../assets/AssetSets.xml";
const MAX_ASSET_BYTES: u64 = 128 << 20;

pub fn load(root: Folder, file: &Path, assets: &dyn Assets) -> Result<(Vec<Folder>, Vec<Item>)> {
    let mut known = HashSet::from([root.id]);
    let mut folders = vec![root];
    for_each_listed(file, "foldersFile", |section| {
        let folder = folder(section)?;
        let parent = folder.parent.unwrap_or_default();
        ensure!(known.contains(&parent), "its parent, {parent}, is not listed before it");
        ensure!(known.insert(folder.id), "another folder has the id {}", folder.id);
        ensure!(folders.len() < MAX_FOLDERS, "a library holds at most {MAX_FOLDERS} folders");
        folders.push(folder);
        Ok(())
    })?;

    let (mut items, mut ids) = (Vec::new(), HashSet::new());
    for_each_listed(file, "itemsFile", |section| {
        let item = item(section)?;
        ensure!(known.contains(&item.folder), "its folder, {}, is not listed", item.folder);
        ensure!(ids.insert(item.id), "another item has the id {}", item.id);
        ensure!(items.len() < MAX_ITEMS, "a library holds at most {MAX_ITEMS} items");
        items.push(item);
        Ok(())
    })?;
    ensure!(
        folders.len() > 1 || !items.is_empty(),
        "{} leads to no folder or item: its sections need a foldersFile and an itemsFile",
        file.display()
    );

    let sets = beside(file, ASSET_SETS);
    // Without it, the items may name assets that were imported.
    if sets.exists() {
        store_assets(&sets, assets)?;
    }
    let mut missing = Vec::new();
    for item in &items {
        if !assets.exists(item.asset)? {
            missing.push(&item.name);
        }
    }
    if let Some(first) = missing.first() {
        let (count, sets) = (missing.len(), sets.display());
        tracing::warn!("{count} library items, such as {first:?}, have no asset in {sets}");
    }
    Ok((folders, items))
}

/// The lists of folders and items that a `Libraries.xml` names.
pub fn listed_files(file: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for_each_section(file, |entry| {
        files.extend(entry.path("foldersFile")?.into_iter().chain(entry.path("itemsFile")?));
        Ok(())
    })?;
    Ok(files)
}

/// Visits the sections of each file that the sections of `index` name under `key`.
fn for_each_listed(
    index: &Path,
    key: &str,
    mut visit: impl FnMut(&Section) -> Result<()>,
) -> Result<()> {
    for_each_section(index, |entry| {
        entry.path(key)?.map_or(Ok(()), |list| for_each_section(&list, &mut visit))
    })
}

fn folder(section: &Section) -> Result<Folder> {
    let parent = section.get::<Uuid>("parentFolderID")?.map_or(LIBRARY_ROOT, FolderId);
    let kind = section.get("type")?.map(FolderType).filter(|kind| *kind != FolderType::ROOT);
    Ok(Folder {
        id: FolderId(section.required("folderID")?),
        kind: kind.unwrap_or(FolderType::PLAIN),
        ..Folder::new(parent, label(section.required("name")?)?)
    })
}

fn item(section: &Section) -> Result<Item> {
    let id: Uuid = section.required("inventoryID")?;
    let inventory_type = section.get("inventoryType")?.unwrap_or(0);
    let item = Item {
        folder: FolderId(section.get("folderID")?.unwrap_or_default()),
        asset: AssetId(section.get("assetID")?.unwrap_or(id)),
        asset_type: AssetType(section.get("assetType")?.unwrap_or(inventory_type)),
        inventory_type: InventoryType(inventory_type),
        name: label(section.required("name")?)?,
        description: label(section.get("description")?.unwrap_or_default())?,
        flags: section.get("flags")?.unwrap_or(0),
        ..Item::default()
    };
    let mask = |key, usual| -> Result<_> {
        Ok(section.get(key)?.map_or(usual, PermissionMask::from_bits_retain))
    };
    let permissions = Permissions {
        base: mask("basePermissions", PERMISSIONS.base)?,
        owner: mask("currentPermissions", PERMISSIONS.owner)?,
        everyone: mask("everyonePermissions", PERMISSIONS.everyone)?,
        next_owner: mask("nextPermissions", PERMISSIONS.next_owner)?,
        ..PERMISSIONS
    };
    Ok(Item { permissions, ..shelved(ItemId(id), item) })
}

fn label(text: String) -> Result<String> {
    ensure!(text.len() <= MAX_LABEL_BYTES, "{text:?} is longer than {MAX_LABEL_BYTES} bytes");
    let is_whole = !text.contains(char::REPLACEMENT_CHARACTER);
    ensure!(is_whole, "{text:?} is not in UTF-8; save the file as UTF-8");
    Ok(text)
}

/// Stores those that are new, all or none.
fn store_assets(sets: &Path, assets: &dyn Assets) -> Result<()> {
    let mut new = Vec::new();
    for_each_listed(sets, "file", |section| {
        let id = AssetId(section.required("assetID")?);
        let kind = AssetType(section.get("assetType")?.unwrap_or(0));
        if let Some(path) = section.path("fileName")?
            && !assets.exists(id)?
        {
            let name = section.get("name")?.unwrap_or_default();
            new.push((
                Asset { name, creator: LIBRARY_OWNER, ..Asset::new(id, kind, vec![]) },
                path,
            ));
        }
        Ok(())
    })?;
    let mut batch = assets.batch()?;
    for (mut asset, path) in new {
        let read = |file: File| file.take(MAX_ASSET_BYTES + 1).read_to_end(&mut asset.data);
        let size = File::open(&path).and_then(read);
        let size = size.with_context(|| format!("cannot read the asset {}", path.display()))?;
        let limit = MAX_ASSET_BYTES >> 20;
        ensure!(size as u64 <= MAX_ASSET_BYTES, "{} is larger than {limit} MiB", path.display());
        batch.store(&asset)?;
    }
    Ok(batch.commit()?)
}

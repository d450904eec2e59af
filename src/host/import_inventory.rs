//! Brings an inventory archive into a person's inventory, and its assets into the grid.

use crate::services::{Change, Folder, FolderType, Item, ServiceResult, Services};
use anyhow::Result;
use region_format::{AgentId, AssetId, AssetType, FolderId, iar};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::io::{self, Read};
use uuid::Uuid;

#[derive(Serialize, Deserialize)]
pub struct ImportedInventory {
    /// The name of the new folder that holds it all.
    #[serde(rename = "folder")]
    pub top: String,
    #[serde(rename = "folder_id")]
    pub top_id: FolderId,
    pub folders: usize,
    pub items: usize,
    pub assets: usize,
    /// Items whose asset is neither in the archive nor in this world.
    pub without_asset: usize,
    /// Links to something that the archive does not hold. They are left out.
    pub broken_links: usize,
    pub warnings: Vec<String>,
}

/// Everything gets a new id, and goes into one new folder under the root: the archive's own if it
/// has just one, or else one called `name`. Nothing is stored unless the whole archive is good.
pub fn import_iar(
    archive: impl Read,
    name: &str,
    owner: AgentId,
    services: &Services,
) -> Result<ImportedInventory> {
    let root = services.inventory.system_folder(owner, FolderType::ROOT)?.id;
    let mut assets = services.assets.batch()?;
    let store = |asset| assets.store(&asset).map(drop).map_err(io::Error::other);
    let archive = iar::read(archive, store)?;

    let tops = archive.folders.iter().filter(|folder| folder.parent.is_none()).count();
    let is_one_tree = tops == 1 && archive.items.iter().all(|item| item.folder.is_some());
    let wrapper = (!is_one_tree).then(|| Folder::new(root, name));
    let top = wrapper.as_ref().map_or(root, |wrapper| wrapper.id);
    let folder_ids: Vec<_> = archive.folders.iter().map(|_| FolderId::random()).collect();
    let place = |index: Option<usize>| index.map_or(top, |index| folder_ids[index]);

    let mut new_ids = HashMap::<Uuid, Uuid>::new();
    let mut folders = Vec::from_iter(wrapper);
    for (old, &id) in archive.folders.into_iter().zip(&folder_ids) {
        new_ids.insert(old.id.0, id.0);
        folders.push(Folder { id, ..Folder::new(place(old.parent), old.name) });
    }
    let mut items = Vec::new();
    for old in archive.items {
        let (old_id, folder) = (old.fields.id, place(old.folder));
        new_ids.insert(old_id.0, items.push_mut(item(old, owner, folder, services)?).id.0);
    }
    let listed = items.len();
    items.retain_mut(|item| {
        !item.is_link() || new_ids.get(&item.asset.0).map(|id| item.asset = AssetId(*id)).is_some()
    });

    // First, so that no item ever names an asset that is not there.
    assets.commit()?;
    let mut without_asset = 0;
    for item in items.iter().filter(|item| !item.is_link() && !item.asset.is_nil()) {
        without_asset += usize::from(!services.assets.exists(item.asset)?);
    }
    let imported = ImportedInventory {
        top: folders.first().map(|folder| folder.name.clone()).unwrap_or_default(),
        top_id: folders.first().map_or(root, |folder| folder.id),
        folders: folders.len(),
        items: items.len(),
        assets: archive.assets,
        without_asset,
        broken_links: listed - items.len(),
        warnings: archive.warnings,
    };
    let changes = folders.into_iter().map(Change::AddFolder);
    services
        .inventory
        .change(owner, changes.chain(items.into_iter().map(Change::AddItem)).collect())?;
    Ok(imported)
}

fn item(
    old: iar::Item,
    owner: AgentId,
    folder: FolderId,
    services: &Services,
) -> ServiceResult<Item> {
    let mut fields = old.fields;
    if let Some(name) = old.creator_name {
        let account = name.parse().ok().map(|name| services.accounts.by_name(&name));
        match account.transpose()?.flatten() {
            Some(account) => fields.creator = account.id,
            // A home grid that is not known, and the name.
            None if fields.creator_data.is_empty() => fields.creator_data = format!(";{name}"),
            None => {}
        }
    }
    if fields.asset_type == AssetType::GESTURE {
        fields.flags &= !Item::ACTIVE_GESTURE;
    }
    Ok(Item {
        inventory_type: fields.inventory_type,
        description: fields.description,
        creator: fields.creator,
        creator_data: fields.creator_data,
        permissions: fields.permissions,
        flags: fields.flags,
        sale_type: old.sale_type,
        sale_price: old.sale_price,
        created: fields.creation_date,
        ..Item::new(owner, folder, fields.name, fields.asset, fields.asset_type)
    })
}

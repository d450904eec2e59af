//! An item in a person's inventory.

use super::{Folder, FolderType, LIBRARY_OWNER};
use crate::services::defaults::{DefaultItem, OUTFIT};
use region_format::{AgentId, AssetId, AssetType, FolderId, GroupId, InventoryType, ItemId};
use region_format::{PermissionMask, Permissions, TaskItem};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Item {
    pub id: ItemId,
    pub owner: AgentId,
    pub folder: FolderId,
    /// For a link, the id of the item or folder that it points to.
    pub asset: AssetId,
    pub asset_type: AssetType,
    pub inventory_type: InventoryType,
    pub name: String,
    pub description: String,
    pub creator: AgentId,
    /// Home grid and name of a creator from another grid.
    pub creator_data: String,
    pub group: GroupId,
    pub permissions: Permissions,
    /// The low byte is a wearable's type, a kind of settings, or an object's attachment point.
    pub flags: u32,
    /// 0 not for sale, 1 the original, 2 a copy, 3 the contents.
    pub sale_type: u8,
    pub sale_price: i32,
    /// Seconds since 1970.
    pub created: u32,
}

impl From<Item> for TaskItem {
    fn from(item: Item) -> Self {
        Self {
            id: item.id,
            owner: item.owner,
            asset: item.asset,
            asset_type: item.asset_type,
            inventory_type: item.inventory_type,
            name: item.name,
            description: item.description,
            creator: item.creator,
            creator_data: item.creator_data,
            permissions: item.permissions,
            flags: item.flags,
            creation_date: item.created,
            ..Self::default()
        }
    }
}

impl Item {
    /// In the flags of a gesture that is in use.
    pub const ACTIVE_GESTURE: u32 = 1;
    /// In the flags of an object whose prims have yet to take on the item's permissions.
    pub const SLAM_PERMISSIONS: u32 = 0x100;

    /// Something that its owner has just made, with a new id and full permissions.
    pub fn new(
        owner: AgentId,
        folder: FolderId,
        name: impl Into<String>,
        asset: AssetId,
        asset_type: AssetType,
    ) -> Self {
        Self {
            id: ItemId::random(),
            owner,
            folder,
            asset,
            asset_type,
            inventory_type: usual_inventory_type(asset_type),
            name: name.into(),
            creator: owner,
            created: crate::services::unix_time(),
            ..Self::default()
        }
    }

    /// A copy of generated content, which anybody may do anything with.
    pub fn from_default(owner: AgentId, folder: FolderId, content: DefaultItem) -> Self {
        let mut item = Self::new(owner, folder, content.name, content.asset, content.asset_type);
        item.permissions.next_owner = PermissionMask::FULL;
        let (inventory_type, flags) = (content.inventory_type, content.subtype.into());
        Self { creator: LIBRARY_OWNER, inventory_type, flags, ..item }
    }

    /// A new link to this item.
    pub fn link_in(&self, folder: FolderId) -> Self {
        let link = Self::new(self.owner, folder, &self.name, self.id.0.into(), AssetType::LINK);
        Self { inventory_type: self.inventory_type, flags: self.flags, ..link }
    }

    pub fn is_link(&self) -> bool {
        matches!(self.asset_type, AssetType::LINK | AssetType::LINK_FOLDER)
    }

    /// The item that this one is a link to.
    pub fn link_target(&self) -> Option<ItemId> {
        (self.asset_type == AssetType::LINK).then_some(ItemId(self.asset.0))
    }

    /// Whether its owner has all of these rights.
    pub fn allows(&self, rights: PermissionMask) -> bool {
        self.permissions.owner.contains(rights)
    }
}

/// What a new account wears: each wearable, and a link to it in Current Outfit.
pub fn first_outfit(owner: AgentId, folders: &[Folder]) -> Vec<Item> {
    let folder = |kind| folders.iter().find(|folder| folder.kind == kind).map(|folder| folder.id);
    let worn = |content: DefaultItem| {
        let place = folder(FolderType::for_asset(content.asset_type))?;
        let item = Item::from_default(owner, place, content);
        let mut link = item.link_in(folder(FolderType::CURRENT_OUTFIT)?);
        if item.asset_type == AssetType::CLOTHING {
            // Its place among the layers of its type. Viewers rewrite a link that has none.
            link.description = format!("@{}", item.flags * 100);
        }
        Some([item, link])
    };
    OUTFIT.into_iter().filter_map(worn).flatten().collect()
}

fn usual_inventory_type(kind: AssetType) -> InventoryType {
    match kind {
        AssetType::TEXTURE => InventoryType::TEXTURE,
        AssetType::SOUND => InventoryType::SOUND,
        AssetType::CALLING_CARD => InventoryType::CALLING_CARD,
        AssetType::LANDMARK => InventoryType::LANDMARK,
        AssetType::CLOTHING | AssetType::BODY_PART => InventoryType::WEARABLE,
        AssetType::OBJECT => InventoryType::OBJECT,
        AssetType::NOTECARD => InventoryType::NOTECARD,
        AssetType::FOLDER | AssetType::LINK_FOLDER => InventoryType::FOLDER,
        AssetType::LSL_TEXT => InventoryType::LSL,
        AssetType::ANIMATION => InventoryType::ANIMATION,
        AssetType::GESTURE => InventoryType::GESTURE,
        AssetType::MESH => InventoryType::MESH,
        AssetType::SETTINGS => InventoryType::SETTINGS,
        AssetType::MATERIAL => InventoryType::MATERIAL,
        _ => InventoryType::UNKNOWN,
    }
}

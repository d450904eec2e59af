//! Each person's tree of folders and items.

mod folder;
mod item;
pub(super) mod rules;

pub use folder::*;
pub use item::*;

use super::{ServiceError, ServiceResult};
use region_format::{AgentId, AssetType, FolderId, ItemId};

/// For each person. The largest inventories on public grids hold a few hundred thousand items.
pub const MAX_ITEMS: usize = 500_000;
pub const MAX_FOLDERS: usize = 50_000;
/// Counted from the root, which is 1.
pub const MAX_FOLDER_DEPTH: usize = 64;
/// Of a name or a description: the most that a viewer's message can carry.
pub const MAX_LABEL_BYTES: usize = 254;

/// A folder with its direct children.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub folder: Folder,
    pub folders: Vec<Folder>,
    pub items: Vec<Item>,
}

/// One step in one person's inventory. All that it names must be theirs.
///
/// Each step raises by one the version of each folder whose list of children it touches. A viewer
/// counts along, never faster than this, and trusts its cache when the two numbers agree.
#[derive(Clone, Debug)]
pub enum Change {
    AddFolder(Folder),
    /// It cannot be made a system folder.
    RelabelFolder {
        id: FolderId,
        name: String,
        kind: FolderType,
    },
    MoveFolder {
        id: FolderId,
        to: FolderId,
    },
    /// Removes all that is in it.
    EmptyFolder(FolderId),
    /// With all that is in it.
    RemoveFolder(FolderId),
    AddItem(Item),
    /// Replaces the item of that id, and so may move it too.
    UpdateItem(Item),
    RemoveItem(ItemId),
}

/// Every call is for one owner: what is another's is not found.
///
/// It keeps the tree sound. What an item's permissions allow is for the caller to decide.
pub trait Inventory: Send + Sync {
    /// Every folder that the agent owns.
    fn skeleton(&self, owner: AgentId) -> ServiceResult<Vec<Folder>>;

    fn folder(&self, owner: AgentId, id: FolderId) -> ServiceResult<Option<Folder>>;

    /// The folder of that type directly under the root or, if there is none, the root.
    fn system_folder(&self, owner: AgentId, kind: FolderType) -> ServiceResult<Folder>;

    fn contents(&self, owner: AgentId, id: FolderId) -> ServiceResult<Option<Contents>>;

    fn item(&self, owner: AgentId, id: ItemId) -> ServiceResult<Option<Item>>;

    fn active_gestures(&self, owner: AgentId) -> ServiceResult<Vec<Item>>;

    /// Makes all the changes, in order, or none.
    fn apply(&self, changes: &[(AgentId, Change)]) -> ServiceResult<()>;

    /// Like [`apply`](Self::apply), within one inventory.
    fn change(&self, owner: AgentId, changes: Vec<Change>) -> ServiceResult<()> {
        self.apply(&changes.into_iter().map(|change| (owner, change)).collect::<Vec<_>>())
    }

    fn add_item(&self, item: &Item) -> ServiceResult<()> {
        self.apply(&[(item.owner, Change::AddItem(item.clone()))])
    }

    fn update_item(&self, item: &Item) -> ServiceResult<()> {
        self.apply(&[(item.owner, Change::UpdateItem(item.clone()))])
    }

    /// Like [`item`](Self::item), but refuses if there is none.
    fn required_item(&self, owner: AgentId, id: ItemId) -> ServiceResult<Item> {
        self.item(owner, id)?.ok_or_else(no_such_item)
    }

    /// The folder that was asked for or, for the nil id, the one where that kind of thing goes.
    fn destination(
        &self,
        owner: AgentId,
        asked: FolderId,
        kind: AssetType,
    ) -> ServiceResult<FolderId> {
        let folder = match asked.non_nil() {
            Some(id) => self.folder(owner, id)?.ok_or_else(no_such_folder)?,
            None => self.system_folder(owner, FolderType::for_asset(kind))?,
        };
        Ok(folder.id)
    }
}

pub fn no_such_item() -> ServiceError {
    ServiceError::Refused("That item is not in your inventory.".into())
}

pub fn no_such_folder() -> ServiceError {
    ServiceError::Refused("That folder is not in your inventory.".into())
}

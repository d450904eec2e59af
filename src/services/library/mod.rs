//! The read-only inventory that everybody shares. There is one in a process, held in memory.

mod generated;
mod nini;
mod opensim;
#[cfg(test)]
mod tests;

pub use generated::{SAMPLE_SCRIPT, text_asset};
pub use opensim::listed_files;

use super::{Assets, Contents, Folder, Item, LIBRARY_OWNER, LIBRARY_ROOT};
use anyhow::Result;
use region_format::{FolderId, ItemId, PermissionMask, Permissions};
use std::collections::{BTreeMap, HashMap};
use std::hash::{Hash, Hasher};
use std::path::Path;

const PERMISSIONS: Permissions = Permissions {
    base: PermissionMask::FULL.union(PermissionMask::EXPORT),
    owner: PermissionMask::FULL.union(PermissionMask::EXPORT),
    group: PermissionMask::empty(),
    everyone: PermissionMask::COPY,
    next_owner: PermissionMask::FULL,
};

#[derive(Debug)]
pub struct Library {
    /// Parents before their children.
    skeleton: Vec<Folder>,
    contents: HashMap<FolderId, Contents>,
    items: HashMap<ItemId, Item>,
}

impl Default for Library {
    /// Only the root.
    fn default() -> Self {
        Self::new(vec![Folder::library_root()], Vec::new())
    }
}

impl Library {
    /// Reads the tree of OpenSimulator's `Libraries.xml`, or with none makes our own.
    ///
    /// Its assets are stored, so that people's copies outlive a change of library.
    pub fn open(name: &str, file: Option<&Path>, assets: &dyn Assets) -> Result<Self> {
        let root = Folder { name: name.to_owned(), ..Folder::library_root() };
        let (folders, items) = match file {
            Some(file) => opensim::load(root, file, assets)?,
            None => generated::make(root, assets)?,
        };
        Ok(Self::new(folders, items))
    }

    fn new(mut skeleton: Vec<Folder>, items: Vec<Item>) -> Self {
        let items: BTreeMap<_, _> = items.into_iter().map(|item| (item.id, item)).collect();
        // Viewers cache the library by these versions, and know it by the same ids on every grid.
        let mut digest = crc32fast::Hasher::new();
        (&skeleton, &items).hash(&mut digest);
        let version = (digest.finish() >> 1).max(1) as i32;
        skeleton.iter_mut().for_each(|folder| folder.version = version);

        let mut contents = HashMap::<_, Contents>::new();
        for folder in &skeleton {
            if let Some(parent) = folder.parent.and_then(|parent| contents.get_mut(&parent)) {
                parent.folders.push(folder.clone());
            }
            let empty = Contents { folder: folder.clone(), folders: vec![], items: vec![] };
            contents.insert(folder.id, empty);
        }
        for item in items.values() {
            contents.entry(item.folder).and_modify(|folder| folder.items.push(item.clone()));
        }
        Self { skeleton, contents, items: items.into_iter().collect() }
    }

    pub fn skeleton(&self) -> &[Folder] {
        &self.skeleton
    }

    pub fn contents(&self, id: FolderId) -> Option<&Contents> {
        self.contents.get(&id)
    }

    pub fn item(&self, id: ItemId) -> Option<&Item> {
        self.items.get(&id)
    }
}

/// What all of the library's items have in common. The date is fixed, so the version is too.
fn shelved(id: ItemId, item: Item) -> Item {
    let (owner, creator) = (LIBRARY_OWNER, LIBRARY_OWNER);
    let folder = item.folder.non_nil().unwrap_or(LIBRARY_ROOT);
    Item { id, owner, creator, folder, permissions: PERMISSIONS, created: 0, ..item }
}

//! Makes one person's folders a tree that viewers accept.

use crate::services::{Folder, FolderType, MAX_FOLDER_DEPTH};
use region_format::FolderId;
use std::collections::{BTreeMap, HashSet, VecDeque};

pub struct Tree {
    /// Parents before their children.
    pub folders: Vec<Folder>,
    pub lost_and_found: FolderId,
    /// Folders that had no way to the root, or lay too deep. They are now in Lost And Found.
    pub strays: Vec<FolderId>,
}

/// Keeps every folder and its id, and adds the system folders that are missing.
pub fn mend(stored: Vec<Folder>) -> Tree {
    let mut children = BTreeMap::<Option<FolderId>, Vec<Folder>>::new();
    for folder in stored {
        children.entry(folder.parent).or_default().push(folder);
    }
    let mut skeleton = Folder::new_skeleton();
    let mut root = skeleton.remove(0);
    // OpenSimulator's choice, where there are several.
    if let Some(tops) = children.get_mut(&None) {
        let named = tops.iter().position(|top| top.name == root.name);
        root = Folder { kind: FolderType::ROOT, ..tops.remove(named.unwrap_or(0)) };
    }

    let under_root = children.entry(Some(root.id)).or_default();
    for folder in skeleton {
        if under_root.iter().all(|it| it.kind != folder.kind) {
            under_root.push(Folder { parent: Some(root.id), ..folder });
        }
    }
    let lost_and_found = under_root.iter().find(|it| it.kind == FolderType::LOST_AND_FOUND);
    let lost_and_found = lost_and_found.map_or(root.id, |it| it.id);

    let mut tree = Tree { folders: Vec::new(), lost_and_found, strays: Vec::new() };
    let known: HashSet<_> = children.values().flatten().map(|it| Some(it.id)).collect();
    let mut kinds = HashSet::new();
    // Taken from the back: parents that do not exist first, so that branches stay whole.
    let mut parents: Vec<_> = children.keys().copied().collect();
    parents.sort_by_key(|parent| !known.contains(parent));
    let mut waiting = VecDeque::from([(root, 1)]);
    loop {
        while let Some((mut folder, depth)) = waiting.pop_front() {
            let is_second = match depth {
                1 => false,
                2 if folder.kind.is_system() => !kinds.insert(folder.kind),
                _ => folder.kind.is_unique(),
            };
            if is_second {
                folder.kind = FolderType::PLAIN;
            }
            for child in children.remove(&Some(folder.id)).unwrap_or_default() {
                let is_too_deep = depth == MAX_FOLDER_DEPTH;
                waiting.push_back(if is_too_deep {
                    tree.rescue(child)
                } else {
                    (child, depth + 1)
                });
            }
            tree.folders.push(folder);
        }
        let Some(parent) = parents.pop() else { return tree };
        let strays = children.remove(&parent).unwrap_or_default();
        waiting.extend(strays.into_iter().map(|folder| tree.rescue(folder)));
    }
}

impl Tree {
    /// With its new depth.
    fn rescue(&mut self, folder: Folder) -> (Folder, usize) {
        self.strays.push(folder.id);
        (Folder { parent: Some(self.lost_and_found), ..folder }, 3)
    }
}

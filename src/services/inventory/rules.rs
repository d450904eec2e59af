//! What keeps an inventory's tree sound, wherever it is stored.

use super::{Folder, FolderType, MAX_FOLDER_DEPTH, MAX_LABEL_BYTES};
use crate::services::{ServiceResult, refuse};
use region_format::FolderId;

/// One person's folders.
pub trait Tree {
    /// Refused if it is not theirs.
    fn folder(&self, id: FolderId) -> ServiceResult<Folder>;

    fn has_child_of_kind(&self, parent: FolderId, kind: FolderType) -> ServiceResult<bool>;

    /// A folder that is not one of the system's, and its parent.
    fn ordinary(&self, id: FolderId) -> ServiceResult<(Folder, FolderId)> {
        let folder = self.folder(id)?;
        match folder.parent {
            Some(parent) if !folder.kind.is_system() || self.folder(parent)?.parent.is_some() => {
                Ok((folder, parent))
            }
            _ => refuse(format!("{} is a system folder, which stays as it is.", folder.name)),
        }
    }

    /// Whether a folder that is `height` levels tall may go into `parent`.
    fn check_place(&self, folder: &Folder, parent: FolderId, height: usize) -> ServiceResult<()> {
        let (mut above, mut depth) = (Some(parent), 0);
        while let Some(id) = above {
            if id == folder.id {
                return refuse("A folder cannot go inside itself.");
            }
            (above, depth) = (self.folder(id)?.parent, depth + 1);
            if depth + height > MAX_FOLDER_DEPTH {
                return refuse(format!("Folders nest at most {MAX_FOLDER_DEPTH} deep."));
            }
        }
        let is_second = if depth == 1 && folder.kind.is_system() {
            self.has_child_of_kind(parent, folder.kind)?
        } else {
            folder.kind.is_unique()
        };
        if is_second { refuse("You already have a system folder of that kind.") } else { Ok(()) }
    }
}

pub fn check_new_kind(folder: &Folder, kind: FolderType) -> ServiceResult<()> {
    if kind != folder.kind && (kind.is_system() || kind.is_unique()) {
        return refuse("A folder cannot be made a system folder.");
    }
    Ok(())
}

pub fn check_label(text: &str) -> ServiceResult<()> {
    if text.len() > MAX_LABEL_BYTES {
        return refuse(format!("A name or description is at most {MAX_LABEL_BYTES} bytes long."));
    }
    Ok(())
}

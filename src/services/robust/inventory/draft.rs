//! Checks changes against the inventory as the earlier ones leave it, and sends nothing.

use super::Remote;
use super::steps::Step;
use crate::services::inventory::rules::{Tree, check_label, check_new_kind};
use crate::services::robust::refuse;
use crate::services::{Change, Folder, FolderType, Inventory, Item, ServiceResult};
use crate::services::{no_such_folder, no_such_item};
use region_format::{AgentId, FolderId, ItemId};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

const OUTFIT: FolderType = FolderType(47);

pub fn check(
    remote: &Remote,
    changes: &[(AgentId, Change)],
) -> ServiceResult<Vec<(AgentId, Step)>> {
    let Some(&(owner, _)) = changes.first() else { return Ok(Vec::new()) };
    let named = changes.iter().filter_map(|(_, change)| match change {
        Change::AddItem(item) | Change::UpdateItem(item) => Some(item.id),
        Change::RemoveItem(id) => Some(*id),
        _ => None,
    });
    let items = remote.any_items(owner, &named.collect::<Vec<_>>())?;
    let items = items.into_iter().map(|item| (item.id, item)).collect();
    let (folders, whole, steps) = Default::default();
    let mut draft = Draft { remote, owner, items, folders, whole, steps };
    for (owner, change) in changes {
        draft.owner = *owner;
        draft.make(change)?;
    }
    Ok(draft.steps)
}

/// A folder with its owner, or `None` if the id is free.
type Found = Option<(AgentId, Folder)>;

struct Draft<'a> {
    remote: &'a Remote,
    /// Of the change in hand.
    owner: AgentId,
    /// All that the changes name and that exist.
    items: HashMap<ItemId, Item>,
    /// Fetched as they are needed.
    folders: RefCell<HashMap<FolderId, Found>>,
    /// Those all of whose folders have been fetched.
    whole: RefCell<HashSet<AgentId>>,
    steps: Vec<(AgentId, Step)>,
}

impl Draft<'_> {
    fn make(&mut self, change: &Change) -> ServiceResult<()> {
        match change {
            Change::AddFolder(folder) => self.add_folder(folder)?,
            Change::RelabelFolder { id, name, kind } => {
                check_label(name)?;
                let (old, _) = self.ordinary(*id)?;
                check_new_kind(&old, *kind)?;
                let new = Folder { name: name.clone(), kind: *kind, ..old.clone() };
                // ROBUST would say yes and do nothing.
                if new != old && (*kind != old.kind || ![FolderType::PLAIN, OUTFIT].contains(kind))
                {
                    return refuse(
                        "This grid renames only plain folders and outfits, as they are.",
                    );
                }
                self.put_folder(new.clone());
                self.push(Step::Relabel { old, new });
            }
            Change::MoveFolder { id, to } => {
                let (folder, from) = self.ordinary(*id)?;
                self.check_place(&folder, *to, self.levels(*id)?.len())?;
                self.put_folder(Folder { parent: Some(*to), ..folder });
                self.push(Step::MoveFolder { id: *id, from, to: *to });
            }
            Change::EmptyFolder(id) => self.empty(*id)?,
            Change::RemoveFolder(id) => self.remove_folder(*id)?,
            Change::AddItem(item) => {
                let item = self.checked(item)?;
                match self.items.insert(item.id, item.clone()) {
                    None if !item.id.is_nil() => self.push(Step::AddItem(item)),
                    // An earlier try got this far.
                    Some(old) if (old.owner, old.asset) == (item.owner, item.asset) => {}
                    _ => return refuse("That id is in use."),
                }
            }
            Change::UpdateItem(item) => {
                let (old, new) = (self.take_item(item.id)?, self.checked(item)?);
                self.items.insert(new.id, new.clone());
                self.push(Step::UpdateItem(Box::new([old, new])));
            }
            Change::RemoveItem(id) => {
                let item = self.take_item(*id)?;
                self.push(Step::RemoveItems(vec![item]));
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Folder) -> ServiceResult<()> {
        check_label(&folder.name)?;
        match self.find(folder.id)? {
            None if !folder.id.is_nil() => {}
            // An earlier try got this far.
            Some((owner, old)) if (owner, old.parent) == (self.owner, folder.parent) => {
                return Ok(());
            }
            _ => return refuse("That id is in use."),
        }
        self.check_place(folder, folder.parent.ok_or_else(no_such_folder)?, 1)?;
        self.put_folder(folder.clone());
        self.push(Step::AddFolder(folder.clone()));
        Ok(())
    }

    /// ROBUST purges nothing but the trash.
    fn empty(&mut self, id: FolderId) -> ServiceResult<()> {
        let folder = self.folder(id)?;
        if folder.parent.is_none() {
            return refuse("The whole inventory cannot be emptied.");
        }
        if folder.kind == FolderType::TRASH {
            self.forget(self.levels(id)?.split_off(1).concat());
            self.push(Step::Purge(id));
        } else {
            self.children(id)?.iter().try_for_each(|child| self.remove_folder(child.id))?;
            self.push(Step::RemoveItemsIn(id));
        }
        self.items.retain(|_, item| item.folder != id);
        Ok(())
    }

    fn remove_folder(&mut self, id: FolderId) -> ServiceResult<()> {
        let (_, parent) = self.ordinary(id)?;
        self.forget(self.levels(id)?.concat());
        self.push(Step::RemoveFolder { id, parent });
        Ok(())
    }

    fn forget(&mut self, folders: Vec<FolderId>) {
        let folders: HashSet<_> = folders.into_iter().collect();
        self.items.retain(|_, item| !folders.contains(&item.folder));
        self.folders.get_mut().extend(folders.into_iter().map(|id| (id, None)));
    }

    fn push(&mut self, step: Step) {
        match (self.steps.last_mut(), step) {
            (Some((owner, Step::RemoveItems(all))), Step::RemoveItems(more))
                if *owner == self.owner =>
            {
                all.extend(more);
            }
            (_, step) => self.steps.push((self.owner, step)),
        }
    }

    fn checked(&self, item: &Item) -> ServiceResult<Item> {
        check_label(&item.name)?;
        check_label(&item.description)?;
        self.folder(item.folder)?;
        Ok(Item { owner: self.owner, ..item.clone() })
    }

    fn take_item(&mut self, id: ItemId) -> ServiceResult<Item> {
        self.items.remove(&id).filter(|item| item.owner == self.owner).ok_or_else(no_such_item)
    }

    fn put_folder(&mut self, folder: Folder) {
        self.folders.get_mut().insert(folder.id, Some((self.owner, folder)));
    }

    fn find(&self, id: FolderId) -> ServiceResult<Found> {
        if let Some(found) = self.folders.borrow().get(&id) {
            return Ok(found.clone());
        }
        let found = self.remote.any_folder(self.owner, id)?;
        self.folders.borrow_mut().insert(id, found.clone());
        Ok(found)
    }

    fn all_folders(&self) -> ServiceResult<Vec<Folder>> {
        let mut folders = self.folders.borrow_mut();
        if self.whole.borrow_mut().insert(self.owner) {
            for folder in self.remote.skeleton(self.owner)? {
                folders.entry(folder.id).or_insert(Some((self.owner, folder)));
            }
        }
        let theirs = folders.values().flatten().filter(|(owner, _)| *owner == self.owner);
        Ok(theirs.map(|(_, folder)| folder.clone()).collect())
    }

    fn children(&self, parent: FolderId) -> ServiceResult<Vec<Folder>> {
        Ok(self.all_folders()?.into_iter().filter(|it| it.parent == Some(parent)).collect())
    }

    /// The folder, then its children, then theirs. A grid's tree may hold a loop.
    fn levels(&self, top: FolderId) -> ServiceResult<Vec<Vec<FolderId>>> {
        let mut children = HashMap::<_, Vec<_>>::new();
        for folder in self.all_folders()? {
            children.entry(folder.parent).or_default().push(folder.id);
        }
        let below = |level: &Vec<FolderId>| {
            let next = level.iter().filter_map(|id| children.remove(&Some(*id))).flatten();
            Some(next.collect::<Vec<_>>()).filter(|next| !next.is_empty())
        };
        Ok(std::iter::successors(Some(vec![top]), below).collect())
    }
}

impl Tree for Draft<'_> {
    fn folder(&self, id: FolderId) -> ServiceResult<Folder> {
        self.find(id)?.filter(|it| it.0 == self.owner).map(|it| it.1).ok_or_else(no_such_folder)
    }

    fn has_child_of_kind(&self, parent: FolderId, kind: FolderType) -> ServiceResult<bool> {
        Ok(self.children(parent)?.iter().any(|child| child.kind == kind))
    }
}

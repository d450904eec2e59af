//! Sends checked changes to the grid, and takes them back if it says no to one.

use super::{ITEMS_PER_CALL, Remote, wire};
use crate::services::robust::record::{Form, Record};
use crate::services::robust::refuse;
use crate::services::{Folder, FolderType, Inventory, Item, ServiceResult};
use region_format::{AgentId, FolderId, ItemId};

pub enum Step {
    AddFolder(Folder),
    Relabel {
        old: Folder,
        new: Folder,
    },
    MoveFolder {
        id: FolderId,
        from: FolderId,
        to: FolderId,
    },
    RemoveFolder {
        id: FolderId,
        parent: FolderId,
    },
    Purge(FolderId),
    RemoveItemsIn(FolderId),
    AddItem(Item),
    /// As it was, and as it is to be.
    UpdateItem(Box<[Item; 2]>),
    RemoveItems(Vec<Item>),
}

impl Remote {
    /// If the grid stops answering, what was sent stays: the same changes can be made again.
    pub(super) fn take_steps(&self, mut steps: Vec<(AgentId, Step)>) -> ServiceResult<()> {
        // A handover takes its first item for a sign that all have arrived, so that one goes last.
        let are_additions = |one: &(_, _), next: &(_, _)| {
            matches!((&one.1, &next.1), (Step::AddItem(_), Step::AddItem(_)))
        };
        steps.chunk_by_mut(are_additions).for_each(<[_]>::reverse);

        for (index, (owner, step)) in steps.iter().enumerate() {
            if self.take(*owner, step)? {
                continue;
            }
            let mut is_as_before = true;
            for (at, (owner, step)) in steps[..=index].iter().enumerate().rev() {
                is_as_before &= self.take_back(*owner, step, at < index)?;
            }
            if !is_as_before {
                return Err(self.endpoint.fault("made only a part of a change"));
            }
            return refuse("The grid's inventory service does not allow that change.");
        }
        Ok(())
    }

    /// Whether the grid did it.
    fn take(&self, owner: AgentId, step: &Step) -> ServiceResult<bool> {
        match step {
            // It says no to the repetition of a call whose answer was lost.
            Step::AddFolder(folder) => {
                Ok(self.send(wire::folder_form("ADDFOLDER", owner, folder))?
                    || self.folder(owner, folder.id)?.is_some())
            }
            Step::Relabel { new, .. } => self.send(wire::folder_form("UPDATEFOLDER", owner, new)),
            Step::MoveFolder { id, to, .. } => self.move_folder(owner, *id, *to),
            Step::RemoveFolder { id, parent } => self.remove_folder(owner, *id, *parent),
            Step::Purge(id) => self.send(Form::new("PURGEFOLDER").with("ID", id)),
            Step::RemoveItemsIn(id) => {
                let items = self.contents(owner, *id)?.into_iter().flat_map(|it| it.items);
                self.remove_items(owner, &items.map(|item| item.id).collect::<Vec<_>>())
            }
            Step::AddItem(item) => self.put_item(item),
            Step::UpdateItem(both) => self.update(&both[0], &both[1]),
            Step::RemoveItems(items) => {
                self.remove_items(owner, &items.iter().map(|item| item.id).collect::<Vec<_>>())
            }
        }
    }

    /// Whether it is now as if the step had not been tried. One that was refused may be half done.
    fn take_back(&self, owner: AgentId, step: &Step, was_done: bool) -> ServiceResult<bool> {
        match step {
            Step::AddItem(item) => self.remove_items(owner, &[item.id]),
            Step::RemoveItems(items) => {
                let ids: Vec<_> = items.iter().map(|item| item.id).collect();
                let kept = self.any_items(owner, &ids)?;
                let mut gone = items.iter().filter(|item| kept.iter().all(|it| it.id != item.id));
                gone.try_fold(true, |all, item| Ok(self.put_item(item)? && all))
            }
            Step::UpdateItem(both) => Ok(self.update(&both[1], &both[0])? || !was_done),
            _ if !was_done => Ok(true),
            Step::AddFolder(folder) => {
                self.remove_folder(owner, folder.id, folder.parent.unwrap_or_default())
            }
            Step::Relabel { old, .. } => self.send(wire::folder_form("UPDATEFOLDER", owner, old)),
            Step::MoveFolder { id, from, .. } => self.move_folder(owner, *id, *from),
            Step::RemoveFolder { .. } | Step::Purge(_) | Step::RemoveItemsIn(_) => Ok(false),
        }
    }

    fn send(&self, form: Form) -> ServiceResult<bool> {
        Ok(self.endpoint.call(&form)?.is_success())
    }

    fn put_item(&self, item: &Item) -> ServiceResult<bool> {
        self.leaving.forget(&item.id);
        self.send(wire::item_form("ADDITEM", item))
    }

    /// `UPDATEITEM` leaves an item in its folder.
    fn update(&self, old: &Item, new: &Item) -> ServiceResult<bool> {
        if old.folder != new.folder {
            let form = Form::new("MOVEITEMS").with("PRINCIPAL", new.owner);
            let form = form.with_list("IDLIST", [new.id]).with_list("DESTLIST", [new.folder]);
            let is_moved = self.send(form)?;
            if !is_moved || *new == (Item { folder: new.folder, ..old.clone() }) {
                return Ok(is_moved);
            }
        }
        self.send(wire::item_form("UPDATEITEM", new))
    }

    /// A grid that forbids deletion says yes all the same, so this looks whether they are gone.
    pub(super) fn remove_items(&self, owner: AgentId, ids: &[ItemId]) -> ServiceResult<bool> {
        for ids in ids.chunks(ITEMS_PER_CALL) {
            ids.iter().for_each(|id| self.leaving.put(*id, ()));
            self.send(Form::new("DELETEITEMS").with("PRINCIPAL", owner).with_list("ITEMS", ids))?;
            ids.iter().for_each(|id| self.leaving.forget(id));
            if !self.any_items(owner, ids)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn move_folder(&self, owner: AgentId, id: FolderId, to: FolderId) -> ServiceResult<bool> {
        self.send(
            Form::new("MOVEFOLDER").with("PRINCIPAL", owner).with("ID", id).with("ParentID", to),
        )
    }

    /// ROBUST deletes a folder only from the trash. The move also raises the parent's version.
    fn remove_folder(&self, owner: AgentId, id: FolderId, parent: FolderId) -> ServiceResult<bool> {
        let trash = self.system_folder(owner, FolderType::TRASH)?.id;
        self.move_folder(owner, id, trash)?;
        self.send(Form::new("DELETEFOLDERS").with("PRINCIPAL", owner).with_list("FOLDERS", [id]))?;
        if self.folder(owner, id)?.is_none() {
            return Ok(true);
        }
        self.move_folder(owner, id, parent).map(|_| false)
    }
}

//! Inventories on the grid.
//!
//! ROBUST checks neither owner nor tree, and has no transaction. So changes are first checked as a
//! whole (`draft`), and then sent in an order in which a break loses nothing (`steps`).

mod draft;
mod steps;
mod wire;

use super::endpoint::Endpoint;
use super::memo::Memo;
use super::record::{Form, Record};
use crate::protocol::xml::Element;
use crate::services::{Change, Contents, Folder, FolderType, Inventory, Item};
use crate::services::{ServiceResult, no_such_folder};
use region_format::{AgentId, FolderId, ItemId};

/// The grid makes a query for each, and must answer within our patience.
const ITEMS_PER_CALL: usize = 100;

pub struct Remote {
    endpoint: Endpoint,
    /// Items whose removal got no answer, and may yet happen. They must not be reported as there.
    leaving: Memo<ItemId, ()>,
}

impl Remote {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, leaving: Memo::new(u64::MAX) }
    }

    fn ask(&self, owner: AgentId, form: Form) -> ServiceResult<Element> {
        self.endpoint.ask(&form.with("PRINCIPAL", owner))
    }

    /// With its real owner.
    fn any_folder(&self, asker: AgentId, id: FolderId) -> ServiceResult<Option<(AgentId, Folder)>> {
        Ok(self
            .ask(asker, Form::new("GETFOLDER").with("ID", id))?
            .record("folder")
            .map(wire::folder))
    }

    /// Those that exist, whoever owns them.
    fn any_items(&self, asker: AgentId, ids: &[ItemId]) -> ServiceResult<Vec<Item>> {
        let mut found = Vec::new();
        for ids in ids.chunks(ITEMS_PER_CALL) {
            let list = ids.iter().map(ItemId::to_string).collect::<Vec<_>>().join(",");
            let form = Form::new("GETMULTIPLEITEMS").with("ITEMS", list).with("COUNT", ids.len());
            found.extend(self.ask(asker, form)?.records().map(wire::item));
        }
        Ok(found)
    }
}

impl Inventory for Remote {
    fn skeleton(&self, owner: AgentId) -> ServiceResult<Vec<Folder>> {
        Ok(folders_in(&self.ask(owner, Form::new("GETINVENTORYSKELETON"))?, owner))
    }

    fn folder(&self, owner: AgentId, id: FolderId) -> ServiceResult<Option<Folder>> {
        Ok(self.any_folder(owner, id)?.filter(|it| it.0 == owner).map(|it| it.1))
    }

    fn system_folder(&self, owner: AgentId, kind: FolderType) -> ServiceResult<Folder> {
        for form in [Form::new("GETFOLDERFORTYPE").with("TYPE", kind.0), Form::new("GETROOTFOLDER")]
        {
            if let Some(record) = self.ask(owner, form)?.record("folder") {
                return Ok(wire::folder(record).1);
            }
        }
        Err(no_such_folder())
    }

    fn contents(&self, owner: AgentId, id: FolderId) -> ServiceResult<Option<Contents>> {
        // First, so that the version is never newer than the children listed with it.
        let Some(folder) = self.folder(owner, id)? else { return Ok(None) };
        let reply = self.ask(owner, Form::new("GETFOLDERCONTENT").with("FOLDER", id))?;
        let (folders, items) = (folders_in(&reply, owner), items_in(&reply, owner));
        Ok(Some(Contents { folder, folders, items }))
    }

    fn item(&self, owner: AgentId, id: ItemId) -> ServiceResult<Option<Item>> {
        let reply = self.ask(owner, Form::new("GETITEM").with("ID", id))?;
        let item = reply.record("item").map(wire::item).filter(|item| item.owner == owner);
        if item.is_some() && self.leaving.fresh(&id).is_some() && self.remove_items(owner, &[id])? {
            return Ok(None);
        }
        Ok(item)
    }

    fn active_gestures(&self, owner: AgentId) -> ServiceResult<Vec<Item>> {
        Ok(items_in(&self.ask(owner, Form::new("GETACTIVEGESTURES"))?, owner))
    }

    fn apply(&self, changes: &[(AgentId, Change)]) -> ServiceResult<()> {
        self.take_steps(draft::check(self, changes)?)
    }
}

fn folders_in(reply: &Element, owner: AgentId) -> Vec<Folder> {
    reply.list("FOLDERS").map(wire::folder).filter(|it| it.0 == owner).map(|it| it.1).collect()
}

fn items_in(reply: &Element, owner: AgentId) -> Vec<Item> {
    reply.list("ITEMS").map(wire::item).filter(|item| item.owner == owner).collect()
}

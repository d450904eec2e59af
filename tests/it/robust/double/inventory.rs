//! The double's inventories. Like ROBUST, it finds a folder or item whoever asks for it.

use super::*;
use heartland::services::{Folder, first_outfit};

const FOLDER: &str = "ParentID Type Version Name Owner ID";
const ITEM: &str = "AssetID AssetType Name Owner ID InvType Folder CreatorId CreatorData \
    Description NextPermissions CurrentPermissions BasePermissions EveryOnePermissions \
    GroupPermissions GroupID GroupOwned SalePrice SaleType Flags CreationDate";

pub(super) fn furnish(state: &mut State, owner: AgentId) {
    let table = |names: &str, values: Vec<String>| -> Row {
        names.split_whitespace().map(String::from).zip(values).collect()
    };
    let folders = Folder::new_skeleton();
    for it in &folders {
        let (parent, kind) = (it.parent.unwrap_or_default(), it.kind.0);
        let values = format!("{parent}|{kind}|1|{}|{owner}|{}", it.name, it.id);
        let folder = table(FOLDER, values.split('|').map(String::from).collect());
        state.folders.insert(it.id.to_string(), folder);
    }
    for it in first_outfit(owner, &folders) {
        let (all, kinds) = (it.permissions.base.bits(), (it.asset_type.0, it.inventory_type.0));
        let values = format!(
            "{}|{}|{}|{owner}|{}|{}|{}|{owner}||{}|{all}|{all}|{all}|0|0|{NIL}|False|0|0|{}|0",
            it.asset, kinds.0, it.name, it.id, kinds.1, it.folder, it.description, it.flags
        );
        let item = table(ITEM, values.split('|').map(String::from).collect());
        state.items.insert(it.id.to_string(), item);
    }
}

pub(super) fn answer(state: &mut State, form: &Form) -> String {
    let is_theirs = |it: &&Row| it["Owner"] == form.get("PRINCIPAL");
    let one =
        |name, found: Option<&Row>| found.map(|it| nest(name, &fields(it))).unwrap_or_default();
    let root = || state.folders.values().filter(is_theirs).find(|it| it["ParentID"] == NIL);
    match form.method() {
        "GETINVENTORYSKELETON" => {
            nest("FOLDERS", &numbered("folder_", state.folders.values().filter(is_theirs)))
        }
        "GETROOTFOLDER" => one("folder", root()),
        "GETFOLDERFORTYPE" if form.get("TYPE") == "8" => one("folder", root()),
        "GETFOLDERFORTYPE" => {
            let is_asked = |it: &&Row| {
                it["Type"] == form.get("TYPE")
                    && root().is_some_and(|root| root["ID"] == it["ParentID"])
            };
            one("folder", state.folders.values().find(is_asked))
        }
        "GETFOLDER" => one("folder", state.folders.get(form.get("ID"))),
        "GETITEM" => one("item", state.items.get(form.get("ID"))),
        "GETMULTIPLEITEMS" => (form.get("ITEMS").split(',').enumerate())
            .map(|(n, id)| (format!("item_{n}"), state.items.get(id)))
            .map(|(name, it)| it.map_or(field(&name, "NULL"), |it| nest(&name, &fields(it))))
            .collect(),
        "GETFOLDERCONTENT" => content(state, form.get("FOLDER")),
        "GETMULTIPLEFOLDERSCONTENT" => (form.get("FOLDERS").split(','))
            .map(|id| (id, field("OWNER", form.get("PRINCIPAL")) + &content(state, id)))
            .map(|(id, inner)| nest(&format!("F_{id}"), &inner))
            .collect(),
        "GETACTIVEGESTURES" => {
            let is_active = |it: &&Row| it["AssetType"] == "21" && it["Flags"] == "1";
            nest(
                "ITEMS",
                &numbered("item_", state.items.values().filter(is_theirs).filter(is_active)),
            )
        }
        _ => outcome("RESULT", change(state, form).is_some()),
    }
}

fn content(state: &State, id: &str) -> String {
    let folders = numbered("folder_", state.folders.values().filter(|it| it["ParentID"] == id));
    let items = numbered("item_", state.items.values().filter(|it| it["Folder"] == id));
    let version = state.folders.get(id).map_or("0", |it| &it["Version"]);
    field("FID", id)
        + &field("VERSION", version)
        + &nest("FOLDERS", &folders)
        + &nest("ITEMS", &items)
}

fn change(state: &mut State, form: &Form) -> Option<()> {
    match form.method() {
        "ADDFOLDER" if !state.folders.contains_key(form.get("ID")) => {
            state.folders.insert(form.get("ID").into(), form.pick(FOLDER));
            touch(state, form.get("ParentID"));
        }
        "UPDATEFOLDER" => {
            let folder = state.folders.get_mut(form.get("ID"))?;
            if folder["Type"] == form.get("Type") && ["-1", "47"].contains(&form.get("Type")) {
                folder.extend(form.pick("Name ParentID"));
            }
            touch(state, form.get("ParentID"));
        }
        "MOVEFOLDER" => {
            let (folder, to) = (state.folders.get_mut(form.get("ID"))?, form.get("ParentID"));
            let from = folder.insert("ParentID".into(), to.into())?;
            [&from, to].into_iter().for_each(|id| touch(state, id));
        }
        "DELETEFOLDERS" if !state.forbids_deletion => {
            for id in form.list("FOLDERS") {
                if purge(state, id).is_some() {
                    state.folders.remove(id);
                }
            }
        }
        "PURGEFOLDER" if !state.forbids_deletion => purge(state, form.get("ID"))?,
        "ADDITEM" => {
            state.items.insert(form.get("ID").into(), form.pick(ITEM));
            touch(state, form.get("Folder"));
        }
        "UPDATEITEM" => {
            let (item, mut new) = (state.items.get_mut(form.get("ID"))?, form.pick(ITEM));
            new.retain(|name, _| {
                !["InvType", "AssetType", "Folder", "CreatorId", "Owner"].contains(&&**name)
            });
            item.extend(new);
            let folder = item["Folder"].clone();
            touch(state, &folder);
        }
        "MOVEITEMS" => {
            for (id, to) in form.list("IDLIST").zip(form.list("DESTLIST")) {
                let from = state.items.get_mut(id)?.insert("Folder".into(), to.into())?;
                [&from, to].into_iter().for_each(|id| touch(state, id));
            }
        }
        "DELETEITEMS" if state.forbids_deletion => {}
        "DELETEITEMS" => {
            for id in form.list("ITEMS") {
                state.items.remove(id).into_iter().for_each(|item| touch(state, &item["Folder"]));
            }
        }
        _ => return None,
    }
    Some(())
}

fn touch(state: &mut State, id: &str) {
    if let Some(version) = state.folders.get_mut(id).and_then(|it| it.get_mut("Version")) {
        *version = (version.parse::<u16>().unwrap() + 1).to_string();
    }
}

/// Only in the trash.
fn purge(state: &mut State, id: &str) -> Option<()> {
    let parent = |it: &&Row| state.folders.get(&it["ParentID"]);
    std::iter::successors(state.folders.get(id), parent).find(|it| it["Type"] == "14")?;
    let children = state.folders.values().filter(|it| it["ParentID"] == id);
    for child in children.map(|it| it["ID"].clone()).collect::<Vec<_>>() {
        purge(state, &child);
        state.folders.remove(&child);
    }
    if state.items.extract_if(.., |_, it| it["Folder"] == id).count() > 0 {
        touch(state, id);
    }
    Some(())
}

//! Reading an inventory or the library, by capability or over the circuit.

use super::tell::{FOLDERS_PER_MESSAGE, folder_block, item_block};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::*;
use crate::services::{Contents, Folder, Item, LIBRARY_OWNER, Refusal};
use crate::services::{ServiceResult, Services, no_such_folder};
use crate::viewer::caps::{Answer, Call, llsd_response};
use crate::viewer::{Handled, Region};
use region_format::{AgentId, FolderId, ItemId};
use std::collections::HashSet;

/// More would overfill the circuit's queue. The capability has no such limit.
const MAX_CHILDREN_BY_CIRCUIT: usize = 4000;

/// The library's, or else the person's own.
pub fn find_item(services: &Services, agent: AgentId, id: ItemId) -> ServiceResult<Option<Item>> {
    match services.library.item(id) {
        Some(item) => Ok(Some(item.clone())),
        None => services.inventory.item(agent, id),
    }
}

pub fn find_contents(
    services: &Services,
    agent: AgentId,
    id: FolderId,
) -> ServiceResult<Option<Contents>> {
    match services.library.contents(id) {
        Some(contents) => Ok(Some(contents.clone())),
        None => services.inventory.contents(agent, id),
    }
}

/// Each once, and only those that are found.
fn find_items(
    services: &Services,
    agent: AgentId,
    ids: impl Iterator<Item = ItemId>,
) -> ServiceResult<Vec<Item>> {
    let mut seen = HashSet::new();
    let ids = ids.filter(|id| seen.insert(*id));
    ids.filter_map(|id| find_item(services, agent, id).transpose()).collect()
}

pub fn folders(call: &Call) -> Answer {
    let (services, agent) = (&call.simulator.services, call.session.agent);
    let (mut found, mut bad, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for asked in call.llsd()?["folders"].as_array() {
        let id = FolderId(asked["folder_id"].as_uuid());
        if !seen.insert(id) {
            continue;
        }
        let wanted = |key: &str| asked[key].is_undef() || asked[key].as_bool();
        let (owner, mut contents) = match find_contents(services, agent, id)? {
            Some(contents) if services.library.contents(id).is_some() => (LIBRARY_OWNER, contents),
            Some(contents) => (agent, contents),
            // Viewers ask this to find items that have no folder.
            None if id.is_nil() => {
                let folder = Folder { id, ..Folder::new(id, "") };
                (agent, Contents { folder, folders: vec![], items: vec![] })
            }
            None => {
                bad.push(llsd_map! { "folder_id" => id });
                continue;
            }
        };
        let descendents = (contents.folders.len() + contents.items.len()) as i32;
        contents.folders.retain(|_| wanted("fetch_folders"));
        contents.items.retain(|_| wanted("fetch_items"));
        // A link that comes before its target shows as broken.
        let targets = contents.items.iter().filter_map(Item::link_target);
        let mut targets = find_items(services, agent, targets)?;
        targets.retain(|target| target.folder != id);
        found.push(llsd_map! {
            "folder_id" => id,
            "agent_id" => agent,
            "owner_id" => owner,
            "version" => contents.folder.version,
            "descendents" => descendents,
            "categories" => Llsd::from_iter(contents.folders.iter().map(category)),
            "items" => Llsd::from_iter(targets.iter().chain(&contents.items).map(item)),
        });
    }
    Ok(llsd_response(&llsd_map! { "folders" => found, "bad_folders" => bad }))
}

pub fn items(call: &Call) -> Answer {
    let (asked, agent) = (call.llsd()?, call.session.agent);
    let ids = asked["items"].as_array().iter().map(|one| ItemId(one["item_id"].as_uuid()));
    let found = find_items(&call.simulator.services, agent, ids)?;
    let items = Llsd::from_iter(found.iter().map(item));
    Ok(llsd_response(&llsd_map! { "agent_id" => agent, "items" => items }))
}

fn category(folder: &Folder) -> Llsd {
    llsd_map! {
        "category_id" => folder.id,
        "parent_id" => folder.parent.unwrap_or_default(),
        "name" => &folder.name,
        "type_default" => folder.kind.0,
        "version" => folder.version,
    }
}

fn item(item: &Item) -> Llsd {
    let rights = item.permissions;
    llsd_map! {
        "item_id" => item.id,
        "parent_id" => item.folder,
        "asset_id" => item.asset,
        "type" => item.asset_type.0,
        "inv_type" => item.inventory_type.0,
        "flags" => item.flags.cast_signed(),
        "name" => &item.name,
        "desc" => &item.description,
        "created_at" => item.created.cast_signed(),
        "sale_info" => llsd_map! { "sale_type" => item.sale_type, "sale_price" => item.sale_price },
        "permissions" => llsd_map! {
            "creator_id" => item.creator,
            "owner_id" => item.owner,
            "group_id" => item.group,
            "is_owner_group" => false,
            "base_mask" => rights.base.bits().cast_signed(),
            "owner_mask" => rights.owner.bits().cast_signed(),
            "group_mask" => rights.group.bits().cast_signed(),
            "everyone_mask" => rights.everyone.bits().cast_signed(),
            "next_owner_mask" => rights.next_owner.bits().cast_signed(),
        },
    }
}

pub fn folder_by_circuit(
    region: &mut Region,
    agent: AgentId,
    request: FetchInventoryDescendents,
) -> Handled {
    let asked = request.inventory_data;
    let id = asked.folder_id;
    let read = move |services: &Services| {
        Ok(find_contents(services, agent, id)?.ok_or_else(no_such_folder)?)
    };
    region.with_services(agent, read, move |region, Contents { folder, mut folders, mut items }| {
        let descendents = folders.len() + items.len();
        if descendents > MAX_CHILDREN_BY_CIRCUIT {
            return Err(Refusal(format!("{} is too large for this viewer to list.", folder.name)));
        }
        folders.retain(|_| asked.fetch_folders);
        items.retain(|_| asked.fetch_items);
        let is_shared = region.simulator.services.library.contents(id).is_some();
        let mut send = |folder_data, item_data| {
            let agent_data = inventory_descendents::AgentData {
                agent_id: agent,
                folder_id: id,
                owner_id: if is_shared { LIBRARY_OWNER } else { agent },
                version: folder.version,
                descendents: descendents as i32,
            };
            region
                .viewers
                .send(agent, &InventoryDescendents { agent_data, folder_data, item_data });
        };
        if folders.is_empty() && items.is_empty() {
            send(vec![], vec![]);
        }
        for some in folders.chunks(FOLDERS_PER_MESSAGE) {
            send(
                some.iter().map(|one| folder_block!(inventory_descendents, one)).collect(),
                vec![],
            );
        }
        for item in &items {
            send(vec![], vec![item_block!(inventory_descendents::ItemData, item)]);
        }
        Ok(())
    })
}

pub fn items_by_circuit(region: &mut Region, agent: AgentId, request: FetchInventory) -> Handled {
    let ids = request.inventory_data.into_iter().map(|asked| asked.item_id);
    let read = move |services: &Services| Ok(find_items(services, agent, ids)?);
    region.with_services(agent, read, move |region, items| {
        for item in &items {
            let agent_data = fetch_inventory_reply::AgentData { agent_id: agent };
            let inventory_data = vec![item_block!(fetch_inventory_reply::InventoryData, item)];
            region.viewers.send(agent, &FetchInventoryReply { agent_data, inventory_data });
        }
        Ok(())
    })
}

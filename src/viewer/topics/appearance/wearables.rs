//! The list of what a person wears, by which viewers fill an empty Current Outfit folder.

use crate::protocol::messages::agent_wearables_update::{AgentData, WearableData};
use crate::protocol::messages::{AgentIsNowWearing, AgentWearablesRequest, AgentWearablesUpdate};
use crate::services::{FolderType, Item, ServiceResult, Services, Worn};
use crate::viewer::{Handled, Region};
use region_format::{AgentId, AssetType, ItemId};

/// Shape, skin, hair and eyes. Lacking one, an avatar is a cloud.
const BODY_PARTS: std::ops::Range<u8> = 0..4;
/// Viewers allow sixty layers of clothing.
const MAX_WORN: usize = 64;

pub fn tell(region: &mut Region, agent: AgentId, request: AgentWearablesRequest) -> Handled {
    let session_id = request.agent_data.session_id;
    let entry = |Worn { kind, item, asset }| WearableData {
        item_id: item,
        asset_id: asset,
        wearable_type: kind,
    };
    region.with_services(
        agent,
        move |services| Ok(outfit(services, agent)?),
        move |region, outfit| {
            let reply = AgentWearablesUpdate {
                agent_data: AgentData { agent_id: agent, session_id, serial_num: 0 },
                wearable_data: outfit.into_iter().map(entry).collect(),
            };
            region.viewers.send(agent, &reply);
            Ok(())
        },
    )
}

pub fn record(region: &mut Region, agent: AgentId, request: AgentIsNowWearing) -> Handled {
    let store = move |services: &Services| {
        let worn = resolve(services, agent, request.wearable_data.iter().map(|it| it.item_id))?;
        // Some viewers send a list of made-up ids, which must not undress them.
        if !worn.is_empty() && worn != services.avatars.wearables(agent)? {
            services.avatars.set_wearables(agent, &worn)?;
        }
        Ok(worn)
    };
    region.with_services(agent, store, move |region, worn| {
        if let Some(viewer) = region.viewers.get_mut(agent).filter(|_| !worn.is_empty()) {
            viewer.journey.set_wearables(worn);
        }
        Ok(())
    })
}

/// What they last said that they wear, or else their Current Outfit; with every body part, if
/// they own one.
pub fn outfit(services: &Services, agent: AgentId) -> ServiceResult<Vec<Worn>> {
    let folder = |kind| {
        let id = services.inventory.system_folder(agent, kind)?.id;
        let items = services.inventory.contents(agent, id)?.into_iter().flat_map(|it| it.items);
        resolve(services, agent, items.map(|item| item.link_target().unwrap_or(item.id)))
    };
    let stored = services.avatars.wearables(agent)?;
    let mut worn = resolve(services, agent, stored.iter().map(|it| it.item))?;
    if worn.is_empty() {
        worn = folder(FolderType::CURRENT_OUTFIT)?;
    }
    for place in [FolderType::CURRENT_OUTFIT, FolderType::for_asset(AssetType::BODY_PART)] {
        let lacks = |kind: &u8| !worn.iter().any(|it| it.kind == *kind);
        let missing: Vec<_> = BODY_PARTS.filter(lacks).collect();
        if !missing.is_empty() {
            let spares = folder(place)?;
            worn.extend(
                missing.iter().filter_map(|&kind| spares.iter().find(|it| it.kind == kind)),
            );
        }
    }
    worn.sort_by_key(|it| it.kind);
    Ok(worn)
}

/// Those of the items that are the agent's own wearables, with the assets that they have now.
fn resolve(
    services: &Services,
    agent: AgentId,
    items: impl Iterator<Item = ItemId>,
) -> ServiceResult<Vec<Worn>> {
    let worn = |item: Item| {
        let wearable = matches!(item.asset_type, AssetType::BODY_PART | AssetType::CLOTHING);
        wearable.then_some(Worn { kind: item.flags as u8, item: item.id, asset: item.asset })
    };
    let look_up = |id| services.inventory.item(agent, id).map(|item| item.and_then(worn));
    let found = items.filter_map(ItemId::non_nil).map(look_up).filter_map(Result::transpose);
    found.take(MAX_WORN).collect()
}

//! Changing an item's name, permissions, flags or asset.

use super::arrange::edit;
use super::content::check_stored;
use super::rights::{require, share};
use super::{tell_changed, tell_created};
use crate::protocol::messages::update_inventory_item::InventoryData;
use crate::protocol::messages::*;
use crate::services::{Change, Item, Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, AssetId, AssetType, ItemId, PermissionMask};

/// Flags that have an object's prims take on the item's sale terms or masks when it is rezzed.
const SLAM_FLAGS: u32 = 0x001f_1000 | Item::SLAM_PERMISSIONS;
const LAST_SALE_TYPE: u8 = 3;

pub fn register(handlers: &mut Handlers) {
    handlers.on(update);
    handlers.on(|region, agent, request: ChangeInventoryItemFlags| {
        let asked = request.inventory_data.iter().map(|one| (one.item_id, one.flags));
        set_flags(region, agent, asked.collect(), allowed_flags)
    });
    handlers.on(|region, agent, request: ActivateGestures| {
        let asked = request.data.iter().map(|one| (one.item_id, Item::ACTIVE_GESTURE));
        set_flags(region, agent, asked.collect(), gesture_flags)
    });
    handlers.on(|region, agent, request: DeactivateGestures| {
        let asked = request.data.iter().map(|one| (one.item_id, 0));
        set_flags(region, agent, asked.collect(), gesture_flags)
    });
}

enum Outcome {
    /// As the viewer already shows it.
    AsAsked,
    /// The viewer must be told how it turned out.
    Changed(Item),
    Refused(Refusal, Item),
}

fn update(region: &mut Region, agent: AgentId, request: UpdateInventoryItem) -> Handled {
    request.inventory_data.into_iter().try_for_each(|asked| {
        let (transaction, callback_id) = (asked.transaction_id, asked.callback_id);
        let then = move |region: &mut Region, outcome| {
            match outcome {
                Outcome::AsAsked => {}
                Outcome::Changed(item) => tell_created(region, &item, callback_id),
                Outcome::Refused(refusal, item) => {
                    tell_changed(region, agent, &[], &[item]);
                    return Err(refusal);
                }
            }
            Ok(())
        };
        let work = move |services: &Services, asset| {
            let item = services.inventory.required_item(agent, asked.item_id)?;
            let saved = save(services, item.clone(), asked, asset);
            Ok(saved.unwrap_or_else(|refusal| Outcome::Refused(refusal, item)))
        };
        if transaction.is_nil() {
            return region.with_services(agent, move |services| work(services, None), then);
        }
        region.with_upload(
            agent,
            transaction,
            move |services, id, _| work(services, Some(id)),
            then,
        )
    })
}

fn save(
    services: &Services,
    mut item: Item,
    asked: InventoryData,
    asset: Option<AssetId>,
) -> Result<Outcome, Refusal> {
    let asset = asset.filter(|asset| *asset != item.asset);
    if asset.is_some() || asked.name != item.name || asked.description != item.description {
        require(&item, PermissionMask::MODIFY)?;
    }
    if let Some(asset) = asset {
        check_stored(services, &item, asset)?;
        item.asset = asset;
    }
    item.flags = allowed_flags(&item, asked.flags);
    (item.name, item.description) = (asked.name, asked.description);
    share(&mut item, asked.group_mask, asked.everyone_mask, asked.next_owner_mask);
    if item.allows(PermissionMask::TRANSFER) && asked.sale_type <= LAST_SALE_TYPE {
        (item.sale_type, item.sale_price) = (asked.sale_type, asked.sale_price.max(0));
    }

    let rights = item.permissions;
    let granted = [rights.owner, rights.group, rights.everyone, rights.next_owner];
    let wanted = [asked.owner_mask, asked.group_mask, asked.everyone_mask, asked.next_owner_mask];
    let shown = (PermissionMask::FULL - PermissionMask::MOVE).bits();
    let differ = granted.iter().zip(wanted).any(|(has, wants)| (has.bits() ^ wants) & shown != 0);
    let must_tell = differ || asset.is_some() || asked.callback_id != 0;
    // A viewer counts one version for its request, and another if it is answered.
    let changes = vec![Change::UpdateItem(item.clone()); 1 + usize::from(must_tell)];
    services.inventory.change(item.owner, changes)?;
    Ok(if must_tell { Outcome::Changed(item) } else { Outcome::AsAsked })
}

fn allowed_flags(item: &Item, asked: u32) -> u32 {
    match item.asset_type {
        // Whether it has been visited, and which kind of wearable it is.
        AssetType::LANDMARK | AssetType::CLOTHING | AssetType::BODY_PART => asked,
        // Clearing one would let a gift be rezzed with its giver's permissions.
        AssetType::OBJECT => item.flags | (asked & SLAM_FLAGS),
        _ => item.flags,
    }
}

fn gesture_flags(item: &Item, active: u32) -> u32 {
    match item.asset_type {
        AssetType::GESTURE => (item.flags & !Item::ACTIVE_GESTURE) | active,
        _ => item.flags,
    }
}

/// Passes over what is not the person's: viewers also name library gestures, and removed ones.
fn set_flags(
    region: &mut Region,
    agent: AgentId,
    asked: Vec<(ItemId, u32)>,
    rule: fn(&Item, u32) -> u32,
) -> Handled {
    edit(region, agent, Default::default(), move |inventory| {
        let mut changes = Vec::new();
        for (id, flags) in asked {
            let Some(item) = inventory.item(agent, id)? else { continue };
            let flags = rule(&item, flags);
            if flags != item.flags {
                changes.push(Change::UpdateItem(Item { flags, ..item }));
            }
        }
        Ok(changes)
    })
}

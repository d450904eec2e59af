//! New items: blank ones, those made from an upload over the circuit, copies and links.

use super::content::check_stored;
use super::fetch::find_item;
use super::rights::{copy_of, require, share};
use super::tell_created;
use crate::protocol::messages::*;
use crate::protocol::notecard;
use crate::services::library::{SAMPLE_SCRIPT, text_asset};
use crate::services::{Change, Item, Refusal, Services, defaults, no_such_folder, no_such_item};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, Asset, AssetId, AssetType, FolderId, ItemId, PermissionMask};
use uuid::Uuid;

/// Its version, no key, no modifiers, no trigger, no replacement and no steps.
const EMPTY_GESTURE: &str = "2\n255\n0\n\n\n0\n";
/// Viewers know it by this id.
const BLANK_MATERIAL: AssetId = AssetId::from_u128(0x968cbad0_4dad_d64e_71b5_72bf13ad051a);

pub fn register(handlers: &mut Handlers) {
    handlers.on(create);
    handlers.on(copy);
    handlers.on(link);
}

fn create(region: &mut Region, agent: AgentId, request: CreateInventoryItem) -> Handled {
    let asked = request.inventory_block;
    let kind = AssetType(asked.r#type);
    let mut item = Item::new(agent, asked.folder_id, asked.name, AssetId::NIL, kind);
    item.description = asked.description;
    share(&mut item, 0, 0, asked.next_owner_mask);
    if matches!(kind, AssetType::BODY_PART | AssetType::CLOTHING | AssetType::SETTINGS) {
        item.flags = asked.wearable_type.into();
    }
    let tell = move |region: &mut Region, item| {
        tell_created(region, &item, asked.callback_id);
        Ok(())
    };
    // For these two, viewers name a transaction but send the data to a capability afterwards.
    if asked.transaction_id.is_nil() || matches!(kind, AssetType::SETTINGS | AssetType::MATERIAL) {
        let asset = first_content(region, &mut item)?;
        return region.with_services(agent, move |services| add(services, item, asset), tell);
    }
    let work = move |services: &Services, asset, _| {
        check_stored(services, &item, asset)?;
        add(services, Item { asset, ..item }, None)
    };
    region.with_upload(agent, asked.transaction_id, work, tell)
}

/// Gives a new item its asset, and returns that if it has yet to be stored.
fn first_content(region: &Region, item: &mut Item) -> Result<Option<Asset>, Refusal> {
    let kind = item.asset_type;
    let asset = match kind {
        AssetType::NOTECARD => text_asset(kind, &notecard::with_text("")),
        AssetType::LSL_TEXT => text_asset(kind, SAMPLE_SCRIPT),
        AssetType::GESTURE => text_asset(kind, EMPTY_GESTURE),
        AssetType::LANDMARK => landmark(region, item.owner)?,
        AssetType::SETTINGS => {
            let all = [defaults::SKIES[1], defaults::WATER, defaults::DAY];
            let found = all.iter().find(|settings| u32::from(settings.subtype) == item.flags);
            item.asset = found.ok_or_else(not_blank)?.asset;
            return Ok(None);
        }
        AssetType::MATERIAL => {
            item.asset = BLANK_MATERIAL;
            return Ok(None);
        }
        // A card has no asset: it stands for its creator, whom the request names in this way.
        AssetType::CALLING_CARD => {
            item.creator = Uuid::try_parse(&item.description).map_or(item.owner, AgentId);
            return Ok(None);
        }
        _ => return Err(not_blank()),
    };
    item.asset = asset.id;
    Ok(Some(asset))
}

fn not_blank() -> Refusal {
    Refusal("An item of that kind cannot be made without its content.".into())
}

fn landmark(region: &Region, agent: AgentId) -> Result<Asset, Refusal> {
    let avatar = region.scene.presences.avatar(agent);
    let at = avatar.ok_or_else(|| Refusal("You are not in this region.".into()))?.position();
    let info = &region.local.info;
    let text = format!(
        "Landmark version 2\nregion_id {}\nlocal_pos {} {} {}\nregion_handle {}\n",
        info.id, at.x, at.y, at.z, info.handle.0
    );
    Ok(Asset { creator: agent, ..Asset::new(AssetId::random(), AssetType::LANDMARK, text.into()) })
}

/// Stores a new item, in the usual folder if it names none, after its asset.
pub fn add(services: &Services, mut item: Item, asset: Option<Asset>) -> Result<Item, Refusal> {
    item.folder = services.inventory.destination(item.owner, item.folder, item.asset_type)?;
    asset.map(|asset| services.assets.store(&asset)).transpose()?;
    services.inventory.add_item(&item)?;
    Ok(item)
}

fn copy(region: &mut Region, agent: AgentId, request: CopyInventoryItem) -> Handled {
    let work = move |services: &Services| {
        let mut copies = Vec::new();
        for asked in request.inventory_data {
            let item = find_item(services, agent, asked.old_item_id)?.ok_or_else(no_such_item)?;
            require(&item, PermissionMask::COPY)?;
            let to = services.inventory.destination(agent, asked.new_folder_id, item.asset_type)?;
            let mut copy = copy_of(&item, agent, to);
            if !asked.new_name.is_empty() && item.allows(PermissionMask::MODIFY) {
                copy.name = asked.new_name;
            }
            copies.push((copy, asked.callback_id));
        }
        let changes = copies.iter().map(|(copy, _)| Change::AddItem(copy.clone()));
        services.inventory.change(agent, changes.collect())?;
        Ok(copies)
    };
    region.with_services(agent, work, |region, copies| {
        copies.iter().for_each(|(copy, callback_id)| tell_created(region, copy, *callback_id));
        Ok(())
    })
}

fn link(region: &mut Region, agent: AgentId, request: LinkInventoryItem) -> Handled {
    let asked = request.inventory_block;
    let (target, folder) = (asked.old_item_id, asked.folder_id);
    let work = move |services: &Services| {
        let link = if AssetType(asked.r#type) == AssetType::LINK_FOLDER {
            services.inventory.folder(agent, FolderId(target))?.ok_or_else(no_such_folder)?;
            Item::new(agent, folder, "", AssetId(target), AssetType::LINK_FOLDER)
        } else {
            let item = services.inventory.required_item(agent, ItemId(target))?;
            if item.is_link() {
                return Err(Refusal("A link cannot point to another link.".into()));
            }
            item.link_in(folder)
        };
        add(services, Item { name: asked.name, description: asked.description, ..link }, None)
    };
    region.with_services(agent, work, move |region, link| {
        tell_created(region, &link, asked.callback_id);
        Ok(())
    })
}

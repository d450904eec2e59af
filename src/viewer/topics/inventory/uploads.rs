//! Uploads by capability: new textures, sounds and animations, and saves of what a viewer edits.

use super::create::add;
use super::rights::{require, share};
use super::{content, mesh_upload};
use crate::net::http::Response;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::script::CompileError;
use crate::services::{Item, Refusal};
use crate::viewer::caps::{Answer, Call, llsd_response};
use region_format::{Asset, AssetId, AssetType, InventoryType, ItemId, PermissionMask};

pub fn new_file(call: &Call) -> Answer {
    let asked = call.llsd()?;
    let item = described(call, &asked).map_err(refused)?;
    if item.asset_type == AssetType::OBJECT {
        return mesh_upload::offer(call, item, &asked["asset_resources"]);
    }
    call.offer_upload(move |call, bytes| {
        let services = &call.simulator.services;
        let asset = checked_asset(call, &item, bytes).map_err(refused)?;
        let item = add(services, Item { asset: asset.id, ..item }, Some(asset)).map_err(refused)?;
        completed(&item)
    })
}

pub fn completed(item: &Item) -> Answer {
    let rights = item.permissions;
    Ok(llsd_response(&llsd_map! {
        "state" => "complete",
        "new_asset" => item.asset,
        "new_inventory_item" => item.id,
        "new_base_mask" => rights.base.bits().cast_signed(),
        "new_group_mask" => rights.group.bits().cast_signed(),
        "new_everyone_mask" => rights.everyone.bits().cast_signed(),
        "new_next_owner_mask" => rights.next_owner.bits().cast_signed(),
    }))
}

fn described(call: &Call, asked: &Llsd) -> Result<Item, Refusal> {
    let kind = match asked["asset_type"].as_str() {
        "texture" => AssetType::TEXTURE,
        "sound" => AssetType::SOUND,
        "animatn" => AssetType::ANIMATION,
        "mesh" => AssetType::OBJECT,
        _ => {
            return Err(Refusal(
                "Only images, sounds, animations and models can be uploaded.".into(),
            ));
        }
    };
    let (agent, inventory) = (call.session.agent, &call.simulator.services.inventory);
    let folder = inventory.destination(agent, asked["folder_id"].as_uuid().into(), kind)?;
    let mut item = Item::new(agent, folder, asked["name"].as_str(), AssetId::NIL, kind);
    item.description = asked["description"].as_str().into();
    if kind == AssetType::TEXTURE && asked["inventory_type"].as_str() == "snapshot" {
        item.inventory_type = InventoryType::SNAPSHOT;
    }
    let mask = |key: &str| asked[key].as_i32().cast_unsigned();
    share(&mut item, mask("group_mask"), mask("everyone_mask"), mask("next_owner_mask"));
    Ok(item)
}

/// Gives an item of this kind a new asset.
pub fn save(call: &Call, kind: AssetType) -> Answer {
    let id = ItemId(call.llsd()?["item_id"].as_uuid());
    editable(call, id, kind).map_err(refused)?;
    call.offer_upload(move |call, bytes| {
        Ok(saved(call, id, &replace_asset(call, id, kind, bytes).map_err(refused)?))
    })
}

/// The answer to a save. A script is kept even if it does not compile.
pub fn saved(call: &Call, id: ItemId, asset: &Asset) -> Response {
    let mut answer =
        llsd_map! { "state" => "complete", "new_asset" => asset.id, "new_inventory_item" => id };
    if let (Llsd::Map(answer), AssetType::LSL_TEXT) = (&mut answer, asset.kind) {
        let error = call.simulator.programs.compile(asset).err();
        // The editor puts its cursor there when the line is clicked, counting from zero.
        let shown = error.iter().map(|CompileError { line, column, message }| {
            format!("({},{}) Error: {message}", line.saturating_sub(1), column.saturating_sub(1))
        });
        answer.insert("errors".into(), shown.collect());
        answer.insert("compiled".into(), error.is_none().into());
    }
    llsd_response(&answer)
}

fn editable(call: &Call, id: ItemId, kind: AssetType) -> Result<Item, Refusal> {
    let item = call.simulator.services.inventory.required_item(call.session.agent, id)?;
    if item.asset_type != kind {
        return Err(Refusal(format!("{} is another kind of item.", item.name)));
    }
    require(&item, PermissionMask::MODIFY).map(|()| item)
}

fn replace_asset(
    call: &Call,
    id: ItemId,
    kind: AssetType,
    bytes: Vec<u8>,
) -> Result<Asset, Refusal> {
    // It may have changed, or gone, since the upload was offered.
    let (services, item) = (&call.simulator.services, editable(call, id, kind)?);
    let asset = checked_asset(call, &item, bytes)?;
    services.assets.store(&asset)?;
    services.inventory.update_item(&Item { asset: asset.id, ..item })?;
    Ok(asset)
}

pub fn checked_asset(call: &Call, item: &Item, bytes: Vec<u8>) -> Result<Asset, Refusal> {
    content::check(&call.simulator.services, item, &bytes)?;
    let asset = Asset::new(AssetId::random(), item.asset_type, bytes);
    call.simulator.quotas.upload(call.session.agent, [&asset])?;
    Ok(Asset { name: item.name.clone(), creator: item.owner, ..asset })
}

/// Viewers show the `message` of an answer that has an `error`.
pub fn refused(Refusal(reason): Refusal) -> Response {
    let error = llsd_map! { "message" => &reason };
    llsd_response(&llsd_map! { "state" => "error", "error" => error, "message" => reason })
}

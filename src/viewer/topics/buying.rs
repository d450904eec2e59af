//! Buying what costs nothing.

use super::handover::reporting_to;
use crate::protocol::messages::ObjectBuy;
use crate::scene::{BadEdit, Ware, changes_hands, sale_of};
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, Goods, Shelf};

pub fn register(handlers: &mut Handlers) {
    handlers.on(buy);
}

fn buy(region: &mut Region, agent: AgentId, request: ObjectBuy) -> Handled {
    let [asked] = &request.object_data[..] else {
        return Err(Refusal("Objects are bought one at a time.".into()));
    };
    let (objects, folder) = (region.scene.objects(), request.agent_data.category_id);
    let slot = objects.slot_of(asked.object_local_id).ok_or(BadEdit::Gone)?;
    let object = objects.table().present(slot).ok_or(BadEdit::Gone)?;
    if objects.wearing(slot).is_some() {
        return Err(Refusal("What is being worn cannot be bought.".into()));
    }
    let ware = sale_of(&object, asked.sale_type, asked.sale_price);
    match ware.map_err(|cause| Refusal(cause.to_string()))? {
        Ware::Original => {
            let group = region.scene.group_for_new_object(agent, request.agent_data.group_id);
            Ok(region.scene.edit_object(slot, |object| {
                changes_hands(object, agent);
                object.prims_mut().iter_mut().for_each(|prim| prim.group = group);
            })?)
        }
        Ware::Copy => {
            region.allow_copy(agent)?;
            let object = crate::viewer::scripting::as_stored(region, slot).unwrap_or(object);
            region.hand_copy(agent, Goods::Objects(vec![object]), Shelf::Folder(folder))
        }
        Ware::Contents => {
            let root = object.root();
            if root.inventory.is_empty() {
                return Err(Refusal(format!("{} is empty.", root.name)));
            }
            region.allow_copy(agent)?;
            let shelf = Shelf::NewFolder { parent: folder, name: root.name.clone() };
            super::contents::take_out(
                region,
                agent,
                root.id,
                root.inventory.clone(),
                shelf,
                reporting_to(agent),
            )
        }
    }
}

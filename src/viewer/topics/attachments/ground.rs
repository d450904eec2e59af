//! Wearing an object that lies in the region, and dropping one that is worn.

use super::{fitting, take_off, wear, worn_items};
use crate::protocol::messages::{ObjectAttach, ObjectDrop};
use crate::scene::BadEdit;
use crate::services::{Services, no_such_item};
use crate::viewer::topics::handover::{Claim, reporting_to};
use crate::viewer::topics::travel::check_not_packed;
use crate::viewer::{Handled, Region, scripting};
use region_format::{AgentId, FolderId, Goods, Shelf};
use std::sync::Arc;

/// Each object is taken into the inventory, and worn from there.
pub fn pick_up(region: &mut Region, agent: AgentId, request: ObjectAttach) -> Handled {
    let (fitting, scene) = (fitting(request.agent_data.attachment_point)?, &region.scene);
    let mut slots = Vec::new();
    for named in request.object_data {
        let slot = scene.objects().slot_of(named.object_local_id).ok_or(BadEdit::Gone)?;
        scene.may_pick_up_to_wear(agent, slot)?;
        scene.try_on(agent, scene.objects().get(slot).ok_or(BadEdit::Gone)?, fitting)?;
        slots.push(slot);
    }
    region.check_room_to_hand_over(slots.len())?;
    for slot in slots {
        scripting::store(region, slot);
        let Some(object) = region.scene.remove_object(slot) else { continue };
        let (goods, shelf) = (Goods::Objects(vec![object]), Shelf::Folder(FolderId::NIL));
        region.hand_out(agent, goods, shelf, move |region, arrived| {
            let asked = arrived.and_then(|arrived| {
                wear(region, agent, arrived.items.iter().map(|item| (item.id, fitting)).collect())
            });
            region.report(agent, asked);
        });
    }
    Ok(())
}

/// The item goes for it, so an object whose item has gone already only comes off.
pub fn put_down(region: &mut Region, agent: AgentId, request: ObjectDrop) -> Handled {
    let prims = request.object_data.iter().map(|it| it.object_local_id);
    for item in worn_items(region, agent, prims)? {
        let claims = region.simulator.claims.clone();
        let claim = move |services: &Services| {
            let claim = claims.claim(item)?;
            Ok(services.inventory.item(agent, item)?.map(|_| claim))
        };
        region.with_services(agent, claim, move |region, claim| match claim {
            Some(claim) => let_go(region, agent, claim),
            None => {
                take_off(region, agent, &[item]);
                Err(no_such_item().into())
            }
        })?;
    }
    Ok(())
}

fn let_go(region: &mut Region, agent: AgentId, claim: Claim) -> Handled {
    check_not_packed(region, agent)?;
    let item = claim.item();
    let object = region.scene.as_dropped(agent, item).ok_or(BadEdit::Gone)?;
    region.scene.may_rez(agent, object.position(), object.prims().len())?;
    region.check_room_to_hand_over(1)?;
    scripting::detach(region, agent, item);
    let object = region.scene.as_dropped(agent, item).ok_or(BadEdit::Gone)?;
    region.hand_in(agent, claim, Goods::Objects(vec![Arc::new(object)]), reporting_to(agent))?;
    take_off(region, agent, &[item]);
    Ok(())
}

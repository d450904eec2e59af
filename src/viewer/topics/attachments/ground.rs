//! Wearing an object that lies in the region, and dropping one that is worn.

use super::{fitting, keeping, take_off, worn_items};
use crate::protocol::messages::{ObjectAttach, ObjectDrop};
use crate::scene::{AttachmentPoint, BadEdit, Fitting, ObjectSlot, changes_hands};
use crate::services::{Services, no_such_item};
use crate::viewer::topics::handover::{Claim, reporting_to};
use crate::viewer::topics::travel::check_not_packed;
use crate::viewer::{Handled, Region, scripting};
use glam::{Quat, Vec3};
use region_format::{AgentId, FolderId, Goods, ItemId, Object, Shelf};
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
    slots.into_iter().for_each(|slot| lift(region, agent, slot, fitting));
    Ok(())
}

/// For an object that the person may pick up, and that there is room to hand over.
pub fn lift(region: &mut Region, agent: AgentId, slot: ObjectSlot, fitting: Fitting) {
    // An NPC has no inventory for it to pass through.
    if let Some(point) = fitting.point.filter(|_| region.scene.npc(agent).is_some()) {
        return drop(lend(region, agent, slot, point));
    }
    scripting::store(region, slot);
    let Some(object) = region.scene.remove_object(slot) else { return };
    let (goods, shelf) = (Goods::Objects(vec![object.clone()]), Shelf::Folder(FolderId::NIL));
    region.hand_out(agent, goods, shelf, move |region, arrived| {
        let worn = arrived.and_then(|arrived| {
            let item = arrived.items.first().ok_or(BadEdit::Gone)?.id;
            check_not_packed(region, agent)?;
            let (point, in_the_way) = region.scene.try_on(agent, &object, fitting)?;
            take_off(region, agent, &in_the_way);
            fasten(region, agent, (Some(item), Some(point)), Arc::unwrap_or_clone(object))?;
            keeping::save_list(region, agent);
            Ok(())
        });
        region.report(agent, worn);
    });
}

/// Makes a temporary attachment of an object that has been tried on. It becomes its wearer's.
pub fn lend(
    region: &mut Region,
    agent: AgentId,
    slot: ObjectSlot,
    point: AttachmentPoint,
) -> Handled {
    scripting::store(region, slot);
    let mut object = Arc::unwrap_or_clone(region.scene.remove_object(slot).ok_or(BadEdit::Gone)?);
    if object.root().owner != agent {
        changes_hands(&mut object, agent);
        let group = region.scene.presences.get(agent).and_then(|it| it.standing.active_group);
        object.prims_mut().iter_mut().for_each(|prim| prim.group = group.unwrap_or_default());
    }
    fasten(region, agent, (None, Some(point)), object)
}

/// Its scripts go on, and are not told of a rezzing.
fn fasten(
    region: &mut Region,
    agent: AgentId,
    place: (Option<ItemId>, Option<AttachmentPoint>),
    object: Object,
) -> Handled {
    let root = region.scene.wear_lifted(agent, place, object)?;
    scripting::attached(region, agent, root);
    Ok(())
}

pub fn put_down(region: &mut Region, agent: AgentId, request: ObjectDrop) -> Handled {
    let prims = request.object_data.iter().map(|it| it.object_local_id);
    let items = worn_items(region, agent, prims)?;
    items.into_iter().try_for_each(|item| drop_item(region, agent, item, None))
}

/// The item goes for it, so an object whose item has gone already only comes off. With no pose, it
/// is put in front of its wearer.
pub fn drop_item(
    region: &Region,
    agent: AgentId,
    item: ItemId,
    pose: Option<(Vec3, Quat)>,
) -> Handled {
    let claims = region.simulator.claims.clone();
    let claim = move |services: &Services| {
        let claim = claims.claim(item)?;
        Ok(services.inventory.item(agent, item)?.map(|_| claim))
    };
    region.with_services(agent, claim, move |region, claim| match claim {
        Some(claim) => let_go(region, agent, claim, pose),
        None => {
            take_off(region, agent, &[item]);
            Err(no_such_item().into())
        }
    })
}

fn let_go(
    region: &mut Region,
    agent: AgentId,
    claim: Claim,
    pose: Option<(Vec3, Quat)>,
) -> Handled {
    check_not_packed(region, agent)?;
    let item = claim.item();
    let as_dropped = |region: &Region| {
        let mut object = region.scene.as_dropped(agent, item).ok_or(BadEdit::Gone)?;
        if let Some((position, rotation)) = pose {
            let root = object.root_mut();
            (root.position, root.rotation) = (region.within_borders(position), rotation);
        }
        Ok::<_, BadEdit>(object)
    };
    let object = as_dropped(region)?;
    region.scene.may_rez(agent, object.position(), object.prims().len())?;
    region.scene.check_room_for_contents([&object])?;
    region.check_room_to_hand_over(1)?;
    scripting::detach(region, agent, item);
    let goods = Goods::Objects(vec![Arc::new(as_dropped(region)?)]);
    region.hand_in(agent, claim, goods, reporting_to(agent))?;
    take_off(region, agent, &[item]);
    Ok(())
}

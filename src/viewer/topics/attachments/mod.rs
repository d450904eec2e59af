//! Putting objects on and taking them off.

mod ground;
mod keeping;

pub use ground::{drop_item, lend, lift};
pub use keeping::{SavesDue, on_frame, save_edits};

use crate::protocol::messages::*;
use crate::scene::{AttachmentPoint, CannotWear, Fitting, MAX_ATTACHMENTS};
use crate::services::{Refusal, Services, WornObject};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::travel::check_not_packed;
use crate::viewer::{Handled, Region, scripting};
use region_format::{AgentId, ItemId, LocalId, Object};

/// In the number of a point: what is there already stays on.
const ADD: u8 = 0x80;

type Fetched = (ItemId, Fitting, Result<Object, Refusal>);

pub fn register(handlers: &mut Handlers) {
    handlers.on(wear_one);
    handlers.on(wear_several);
    handlers.on(detach_objects);
    handlers.on(detach_item);
    handlers.on(ground::pick_up);
    handlers.on(ground::put_down);
}

impl From<CannotWear> for Refusal {
    fn from(cause: CannotWear) -> Self {
        Self(cause.to_string())
    }
}

pub fn fitting(number: u8) -> Result<Fitting, Refusal> {
    let unknown = || Refusal("There is no such attachment point.".into());
    let point = match number & !ADD {
        0 => None,
        number => Some(AttachmentPoint::new(number).ok_or_else(unknown)?),
    };
    Ok(Fitting { point, replaces: number & ADD == 0 })
}

/// Puts on what they wore last. What has since left their inventory is passed over.
pub fn on_arrival(region: &mut Region, agent: AgentId) -> Handled {
    let fetch = move |services: &Services| {
        let mut fetched = Vec::new();
        for WornObject { point, item } in services.avatars.attachments(agent)? {
            if services.inventory.item(agent, item)?.is_some() {
                let fitting = Fitting { point: AttachmentPoint::new(point), replaces: false };
                fetched.push((item, fitting, keeping::load(services, agent, item)));
            }
        }
        Ok(fetched)
    };
    region.with_services(agent, fetch, move |region, fetched| put_on(region, agent, fetched))
}

fn wear_one(region: &mut Region, agent: AgentId, request: RezSingleAttachmentFromInv) -> Handled {
    let wanted = request.object_data;
    wear(region, agent, vec![(wanted.item_id, fitting(wanted.attachment_pt)?)])
}

/// Like OpenSimulator, it ignores `FirstDetachAll`: viewers take things off by name.
fn wear_several(
    region: &mut Region,
    agent: AgentId,
    request: RezMultipleAttachmentsFromInv,
) -> Handled {
    if request.object_data.len() > MAX_ATTACHMENTS {
        return Err(CannotWear::TooMany.into());
    }
    let wanted = request.object_data.iter().map(|it| Ok((it.item_id, fitting(it.attachment_pt)?)));
    wear(region, agent, wanted.collect::<Result<_, Refusal>>()?)
}

pub fn wear(region: &mut Region, agent: AgentId, mut wanted: Vec<(ItemId, Fitting)>) -> Handled {
    // After a login, Firestorm asks for all that is in its Current Outfit.
    wanted.retain(|&(item, _)| region.scene.attachment(agent, item).is_none());
    let fetch = move |services: &Services| {
        let load = |(item, fitting)| (item, fitting, keeping::load(services, agent, item));
        Ok(wanted.into_iter().map(load).collect())
    };
    region.with_services(agent, fetch, move |region, fetched: Vec<Fetched>| {
        if !fetched.is_empty() {
            check_not_packed(region, agent)?;
        }
        let worn = put_on(region, agent, fetched);
        keeping::save_list(region, agent);
        worn
    })
}

/// One that cannot be worn does not keep the others off.
fn put_on(region: &mut Region, agent: AgentId, fetched: Vec<Fetched>) -> Handled {
    let mut outcome = Ok(());
    for (item, fitting, object) in fetched {
        let wear = |object| {
            if region.scene.attachment(agent, item).is_none() {
                let (_, in_the_way) = region.scene.try_on(agent, &object, fitting)?;
                in_the_way.into_iter().for_each(|it| scripting::detach(region, agent, it));
            }
            Ok(region.scene.wear(agent, item, object, fitting)?)
        };
        match object.and_then(wear) {
            Ok(displaced) => keeping::save(region, agent, displaced),
            Err(refusal) => outcome = outcome.and(Err(refusal)),
        }
    }
    outcome
}

fn detach_objects(region: &mut Region, agent: AgentId, request: ObjectDetach) -> Handled {
    check_not_packed(region, agent)?;
    let prims = request.object_data.iter().map(|it| it.object_local_id);
    take_off(region, agent, &worn_items(region, agent, prims)?);
    Ok(())
}

fn detach_item(region: &mut Region, agent: AgentId, request: DetachAttachmentIntoInv) -> Handled {
    check_not_packed(region, agent)?;
    let item = request.object_data.item_id;
    if take_off(region, agent, &[item]) {
        return Ok(());
    }
    // It may still be on its way, so this waits behind it.
    let then = move |region: &mut Region, ()| {
        take_off(region, agent, &[item]);
        Ok(())
    };
    region.with_services(agent, |_| Ok(()), then)
}

/// Takes off those of the items that are worn, and says whether any was.
pub fn take_off(region: &mut Region, agent: AgentId, items: &[ItemId]) -> bool {
    let before = region.scene.attachments(agent).len();
    items.iter().for_each(|&item| scripting::detach(region, agent, item));
    let altered = items.iter().filter_map(|&item| region.scene.take_off(agent, item)).collect();
    let any = region.scene.attachments(agent).len() < before;
    if any {
        keeping::save(region, agent, altered);
        keeping::save_list(region, agent);
    }
    any
}

/// The items of the attachments that hold these prims. Prims that have gone are passed over.
fn worn_items(
    region: &Region,
    agent: AgentId,
    prims: impl Iterator<Item = LocalId>,
) -> Result<Vec<ItemId>, Refusal> {
    let objects = region.scene.objects();
    let item = |slot| {
        let own = objects.wearing(slot).filter(|worn| worn.wearer == agent);
        own.map(|worn| worn.item).ok_or_else(|| Refusal("You are not wearing that.".into()))
    };
    prims.filter_map(|prim| objects.slot_of(prim)).map(item).collect()
}

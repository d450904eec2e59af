//! Sending objects back to their owners: on request, and when a parcel's time for them is up.

use super::estate::managers_only;
use super::messaging::deliver;
use super::parcels::{Effort, spend};
use crate::protocol::messages::SimWideDeletes;
use crate::scene::land::Holder;
use crate::scene::{ObjectSlot, returnee};
use crate::services::{InstantMessage, Item, Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, unix_time};
use region_format::{AgentId, AssetType, Goods, Object, PrimId, Shelf};
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

/// One person's objects within a square of this side, in metres, come back as one item.
const BUNDLE_METRES: f32 = 64.0;
/// More would be hard to find room for again.
const BUNDLE_PRIMS: usize = 1024;
const SWEEP_PERIOD: Duration = Duration::from_secs(10);

const ON_OTHERS_LAND_ONLY: u32 = 1;
const SCRIPTED_ONLY: u32 = 1 << 2;

/// Since when each stranger's object has been seen on a parcel that returns them.
#[derive(Default)]
pub struct Overstays {
    since: HashMap<(PrimId, i32), Instant>,
    swept: Option<Instant>,
}

impl Overstays {
    /// The times are not stored, so the region stays awake while any is running.
    pub fn is_counting(&self) -> bool {
        !self.since.is_empty()
    }
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, request: SimWideDeletes| {
        if !region.scene.manages_estate(agent) {
            return Err(managers_only());
        }
        spend(region, agent, Effort::Heavy)?;
        clear_region(region, agent, request.data_block.target_id, request.data_block.flags)
    });
}

/// Whether `by`, who is nil for the land itself, may do this has been decided already.
pub fn send_back(
    region: &mut Region,
    by: AgentId,
    slots: Vec<ObjectSlot>,
    shelf: &Shelf,
) -> Handled {
    slots.iter().for_each(|&slot| crate::viewer::scripting::store(region, slot));
    let mut squares = BTreeMap::<_, Vec<(Vec<_>, usize)>>::new();
    for slot in slots.into_iter().filter(|&slot| !region.scene.is_leaving(slot)) {
        let Some(object) = region.scene.objects().get(slot) else { continue };
        let square = (object.position() / BUNDLE_METRES).floor().as_ivec3().to_array();
        let (bundles, prims) =
            (squares.entry((returnee(object), square)).or_default(), object.prims().len());
        match bundles.last_mut().filter(|(_, held)| held + prims <= BUNDLE_PRIMS) {
            Some((bundle, held)) => {
                bundle.push(slot);
                *held += prims;
            }
            None => bundles.push((vec![slot], prims)),
        }
    }
    region.check_room_to_hand_over(squares.values().map(Vec::len).sum())?;
    for ((owner, _), bundles) in squares {
        for (bundle, _) in bundles {
            let objects: Vec<_> =
                bundle.into_iter().filter_map(|it| region.scene.remove_object(it)).collect();
            let is_others_trash = *shelf == Shelf::Trash && owner != by;
            region.hand_out(
                owner,
                Goods::Objects(objects),
                shelf.clone(),
                move |region, outcome| match outcome {
                    Ok(arrived) if is_others_trash => tell_owner(region, &arrived.items, "Trash"),
                    Ok(_) => {}
                    Err(Refusal(reason)) => region.alert(
                        by,
                        format!("Its owner's inventory did not take an object. {reason}"),
                    ),
                },
            );
        }
    }
    Ok(())
}

/// The message waits for an owner who is offline.
pub fn tell_owner(region: &Region, items: &[Item], folder: &str) {
    let Some(item) = items.first() else { return };
    let (place, simulator) = (&region.local.info, region.simulator.clone());
    let message = InstantMessage {
        from_name: place.name.clone(),
        to: item.owner,
        text: format!(
            "Your object {} has been returned from {} to your {folder} folder.",
            item.name, place.name
        ),
        region: place.id,
        sent: unix_time(),
        ..InstantMessage::default()
    };
    // The item is theirs whether or not there is room for the news.
    let _ = region.simulator.workers.run(move || _ = deliver(&simulator, message));
}

fn clear_region(region: &mut Region, by: AgentId, owner: AgentId, flags: u32) -> Handled {
    let is_scripted = |object: &Object| {
        object
            .prims()
            .iter()
            .flat_map(|prim| &prim.inventory)
            .any(|it| it.asset_type == AssetType::LSL_TEXT)
    };
    let is_meant = |object: &Object| {
        object.root().owner == owner
            && (flags & SCRIPTED_ONLY == 0 || is_scripted(object))
            && (flags & ON_OTHERS_LAND_ONLY == 0
                || region.scene.land().at(object.position()).owner != owner)
    };
    let meant = region.scene.objects().table().iter().filter(|(_, object)| is_meant(object));
    let slots = meant.map(|(slot, _)| slot).collect();
    send_back(region, by, slots, &Shelf::LostAndFound)
}

/// Returns one person's objects from every region of the estate in this process, for a manager.
pub fn clear_estate(region: &mut Region, by: AgentId, owner: AgentId, flags: u32) -> Handled {
    spend(region, by, Effort::Heavy)?;
    let (estate, simulator) = (region.scene.estate().id, region.simulator.clone());
    let work = move |services: &Services| {
        for local in simulator.regions() {
            if services.estates.of_region(local.info.id)?.id == estate {
                local.mailbox.ask(move |region| clear_region(region, by, owner, flags))??;
            }
        }
        Ok(())
    };
    region.with_services(by, work, |_, ()| Ok(()))
}

pub fn on_frame(region: &mut Region) {
    let Region { overstays, scene, now, .. } = region;
    if overstays.swept.is_some_and(|at| *now < at + SWEEP_PERIOD) {
        return;
    }
    overstays.swept = Some(*now);
    let before = std::mem::take(&mut overstays.since);
    if scene.land().parcels().iter().all(|parcel| parcel.auto_return_minutes <= 0) {
        return;
    }
    let mut due = Vec::new();
    for (slot, object) in scene.objects().table().iter() {
        let (root, parcel) = (object.root(), scene.land().at(object.position()));
        let minutes = u64::try_from(parcel.auto_return_minutes).unwrap_or(0);
        if minutes > 0 && Holder::on(parcel, root.owner, root.group) == Holder::Other {
            let key = (root.id, parcel.local_id);
            let since = before.get(&key).copied().unwrap_or(*now);
            if (*now - since).as_secs() >= minutes * 60 {
                due.push(slot);
            } else {
                overstays.since.insert(key, since);
            }
        }
    }
    // What cannot be returned just now stays for another term, so a full inventory is tried seldom.
    let _ = send_back(region, AgentId::NIL, due, &Shelf::LostAndFound);
}

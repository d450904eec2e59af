//! Keeps one instance for each script in the scene, whatever is done to objects and by whom.
//!
//! A script is known by its item and its prim's local id. That stays through linking and unlinking,
//! and is new each time that an object enters the region.

use super::agenda::post;
use super::changes::{self, Changed, changed};
use super::context::cost_of_copy;
use super::instance::{Body, Instance, Own};
use super::library::{Ending, LIBRARY};
use super::{Holder, ScriptId, loading, storing};
use crate::scene::{ObjectSlot, PrimPlace};
use crate::viewer::Region;
use region_format::{ItemId, LocalId, Object, PrimFlags, ScriptNote, xml};
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

const SCRIPT_FLAGS: PrimFlags = PrimFlags::SCRIPTED.union(PrimFlags::TOUCH).union(PrimFlags::MONEY);

/// In the machine's units, for the copies of objects that one showing of flags makes.
const FLAGGING_COST: i64 = 500_000;

/// The scripts of the objects that have changed, each with the object that it was in.
type Former = BTreeMap<(LocalId, ItemId), (ScriptId, Arc<Object>)>;

/// Catches up with the scene. It costs nothing if no object with scripts has changed.
pub fn follow(region: &mut Region) {
    let with_region = std::mem::take(&mut region.scripts.is_starting);
    let slots = region.scene.take_scripted_changes();
    let (mut former, mut new) = (Former::new(), Vec::new());
    let scripts = &mut region.scripts;
    for slot in &slots {
        let Some(holder) = scripts.holders.get_mut(slot) else { continue };
        for (_, id) in holder.scripts.drain(..) {
            let key = scripts.instances.get(&id).map(|it| (it.own.prim, it.own.item));
            former.extend(key.map(|key| (key, (id, holder.seen.clone()))));
        }
    }
    for slot in slots {
        look_at(region, slot, &mut former, &mut new);
    }
    for ((prim, _), (id, _)) in former {
        remove(region, id, prim);
    }
    loading::load(region, new, with_region);
}

fn look_at(region: &mut Region, slot: ObjectSlot, former: &mut Former, new: &mut Vec<ScriptId>) {
    let object = region.scene.objects().get(slot).filter(|object| object.has_scripts());
    let Some(object) = object.cloned() else { return drop(region.scripts.holders.remove(&slot)) };
    let (scripts, now) = (&mut region.scripts, region.now);
    let (mut held, mut stayed) = (Vec::new(), Vec::new());
    let stopped = LazyCell::new(|| xml::stopped_elsewhere(&object));
    for (link, prim) in object.prims().iter().enumerate() {
        let (place, mut changes) = (PrimPlace { object: slot, link }, None);
        for item in prim.inventory.iter().filter(|item| item.is_script()) {
            let key = (prim.local_id, item.id);
            let known = former.get(&key).and_then(|(id, _)| scripts.instances.get_mut(id));
            if let Some(instance) = known.filter(|instance| instance.asset == item.asset)
                && let Some((id, before)) = former.remove(&key)
            {
                let was = (&*before, instance.own.place.link);
                let changes =
                    *changes.get_or_insert_with(|| changes::between(was, (&object, link)));
                (instance.own.place, instance.owner) = (place, prim.owner);
                held.push((link, id));
                stayed.push((id, changes));
                continue;
            }
            scripts.last_id += 1;
            let (id, runs) = (ScriptId(scripts.last_id), item.note(ScriptNote::Stopped).is_none());
            let runs = runs && !stopped.contains(&item.id) && !stopped.contains(&item.old_id);
            let own = Own::new(id, prim.local_id, item.id, place, now);
            scripts
                .instances
                .insert(id, Box::new(Instance::new(own, item.asset, prim.owner, runs)));
            held.push((link, id));
            new.push(id);
        }
    }
    let old = scripts
        .holders
        .remove(&slot)
        .filter(|old| old.seen.root().local_id == object.root().local_id);
    let (store_at, not_stored_before) =
        old.map_or((None, now), |it| (it.store_at, it.not_stored_before));
    scripts
        .holders
        .insert(slot, Holder { seen: object.clone(), scripts: held, store_at, not_stored_before });
    for (id, changes) in stayed {
        // As in OpenSimulator, a move is an event of its own.
        let is_placed = !region.scene.is_playing_keyframes(slot);
        let moved = if is_placed { changes & Changed::POSITION } else { Changed::empty() };
        for what in [changes - Changed::POSITION, moved].into_iter().filter(|it| !it.is_empty()) {
            post(region, id, changed(what));
        }
        region.scripts.weigh(id);
        storing::plan(region, id);
    }
}

fn remove(region: &mut Region, id: ScriptId, prim: LocalId) {
    LIBRARY.end(region, id, Ending::Removal);
    if let Some(instance) = region.scripts.instances.remove(&id) {
        region.scripts.agenda.forget(id, instance.due);
        region.scripts.scales.remove(instance.weights);
    }
    region.scripts.unflagged.insert(prim);
}

/// Once for each prim, however many of its scripts have changed.
pub fn show_noted_flags(region: &mut Region) {
    follow(region);
    let prims = std::mem::take(&mut region.scripts.unflagged).into_iter();
    let places = prims.filter_map(|prim| Some((region.scene.objects().find_local(prim)?, prim)));
    let mut noted = BTreeMap::<_, Vec<_>>::new();
    places.for_each(|(at, prim)| noted.entry(at.object).or_default().push((at.link, prim)));
    let first = noted.split_off(&region.scripts.next_to_flag);
    let (mut noted, mut spent) = (first.into_iter().chain(noted), 0);
    while spent < FLAGGING_COST
        && let Some((slot, prims)) = noted.next()
    {
        spent += show_flags_of(region, slot, prims.into_iter().map(|(link, _)| link));
        region.scripts.next_to_flag = ObjectSlot(slot.0 + 1);
    }
    region.scripts.unflagged.extend(noted.flat_map(|(_, prims)| prims).map(|(_, prim)| prim));
    follow(region);
}

/// Tells viewers which of an object's prims have scripts, and can be touched or paid.
pub fn show_flags(region: &mut Region, slot: ObjectSlot) {
    let mut links: Vec<_> = region.scripts.by_link(slot).iter().map(|&(link, _)| link).collect();
    links.dedup();
    show_flags_of(region, slot, links);
}

/// Gives what it has cost.
fn show_flags_of(
    region: &mut Region,
    slot: ObjectSlot,
    links: impl IntoIterator<Item = usize>,
) -> i64 {
    let Region { scripts, scene, .. } = region;
    let wrong = |link| {
        let (place, mut flags) = (PrimPlace { object: slot, link }, PrimFlags::empty());
        let prim = scene.objects().prim(place)?;
        for instance in scripts.in_prim(place).filter_map(|id| scripts.instances.get(&id)) {
            // Each of these is followed by another look.
            if matches!(instance.body, Body::Loading | Body::Lent)
                || instance.own.prim != prim.local_id
            {
                return None;
            }
            let is_touchable =
                ["touch_start", "touch", "touch_end"].iter().any(|it| instance.handles(it));
            flags |= PrimFlags::SCRIPTED;
            flags |= if is_touchable { PrimFlags::TOUCH } else { PrimFlags::empty() };
            flags |= if instance.handles("money") { PrimFlags::MONEY } else { PrimFlags::empty() };
        }
        (prim.flags & SCRIPT_FLAGS != flags).then_some((link, flags))
    };
    let wrong: Vec<_> = links.into_iter().filter_map(wrong).collect();
    if wrong.is_empty() {
        return 0;
    }
    // One that is leaving is put right where it arrives.
    let _ = scene.edit_by_script(slot, |prims| {
        for (link, flags) in wrong {
            prims[link].flags = (prims[link].flags - SCRIPT_FLAGS) | flags;
        }
    });
    scene.objects().get(slot).map_or(0, |object| cost_of_copy(object))
}

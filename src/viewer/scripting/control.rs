//! Stopping, starting and resetting scripts, and telling their owners what is wrong.

use super::agenda::{event, post, post_to_object};
use super::following::follow;
use super::instance::Activity;
use super::library::{Ending, LIBRARY, chat, permissions};
use super::{ScriptId, storing, turns};
use crate::scene::building::Keep;
use crate::viewer::Region;
use region_format::{AgentId, ItemId, PrimId, ScriptNote};
use std::time::Duration;

pub fn find(region: &mut Region, prim: PrimId, item: ItemId) -> Option<ScriptId> {
    follow(region);
    let (scripts, place) = (&region.scripts, region.scene.objects().find(prim)?);
    scripts
        .in_prim(place)
        .find(|id| scripts.instances.get(id).is_some_and(|it| it.own.item == item))
}

/// One that has failed counts as running, and starts again when it is reset.
pub fn is_running(region: &Region, id: ScriptId) -> bool {
    region.scripts.instances.get(&id).is_some_and(|instance| instance.is_running)
}

pub fn set_running(region: &mut Region, id: ScriptId, runs: bool) {
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    let (item, place) = (instance.own.item, instance.own.place(&region.scene));
    let Some(place) = place.filter(|_| instance.is_running != runs) else { return };
    (instance.is_running, instance.is_dirty) = (runs, true);
    region.scene.annotate(place.object, Keep::Later, |object| {
        let items = object.prims_mut()[place.link].inventory.iter_mut();
        items.filter(|it| it.id == item).for_each(|it| it.set_mark(ScriptNote::Stopped, !runs));
    });
    settle(region, id);
}

pub fn reset(region: &mut Region, id: ScriptId) {
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    let Some(machine) = instance.machine_mut() else { return };
    machine.reset();
    if instance.activity != Activity::Queued {
        instance.activity = Activity::Idle;
    }
    end(region, id, Ending::Reset);
    settle(region, id);
}

/// Lets go of what a script held in the state that it has left.
pub(super) fn end(region: &mut Region, id: ScriptId, ending: Ending) {
    LIBRARY.end(region, id, ending);
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    instance.held.clear();
    instance.is_dirty = true;
    if ending == Ending::Reset {
        let own = &mut instance.own;
        (own.kept, own.alarms) = Default::default();
        own.clock = (Duration::ZERO, region.now);
        instance.life = instance.life.wrapping_add(1);
    }
}

/// After a change to which events a script handles.
pub(super) fn settle(region: &mut Region, id: ScriptId) {
    region.scripts.review(id);
    storing::plan(region, id);
    let prim = region.scripts.instances.get(&id).map(|instance| instance.own.prim);
    region.scripts.unflagged.extend(prim);
}

/// Tells an object that has gone from the ground to a person.
pub fn attached(region: &mut Region, agent: AgentId, root: PrimId) {
    follow(region);
    if let Some(slot) = region.scene.objects().slot_of_id(root) {
        post_to_object(region, slot, &event("attach", [agent.to_string().into()]));
    }
}

/// To be called before an attachment comes off. Its scripts get a moment to hear of it.
pub fn detach(region: &mut Region, agent: AgentId, item: ItemId) {
    follow(region);
    let Some(slot) = region.scene.attachment(agent, item).map(|worn| worn.slot) else { return };
    for id in region.scripts.in_object(slot).collect::<Vec<_>>() {
        let instance = region.scripts.instances.get_mut(&id);
        if instance.is_some_and(|instance| !std::mem::replace(&mut instance.is_detached, true)) {
            storing::note_change(region, id);
            post(region, id, event("attach", [AgentId::NIL.to_string().into()]));
            turns::hurry(region, id);
        }
    }
    permissions::part_ways(region, agent, slot);
    storing::store(region, slot);
}

/// Shows the owner what a script has to complain of, if anything.
pub(super) fn tell_owner(region: &mut Region, id: ScriptId) {
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    let Some(text) = instance.own.warning.take() else { return };
    if let Some(mut me) = super::context::Acting::of(region, id) {
        chat::complain(&mut me, &text);
    }
}

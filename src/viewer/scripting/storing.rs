//! Puts scripts' states in their items, where they go wherever the object does.
//!
//! That is done a while after a script has run, and whenever its object is about to be copied or to
//! leave the region.

use super::ScriptId;
use super::following::follow;
use super::instance::{Activity, Instance, LONGEST_WAIT, Own};
use super::kept::Keeping;
use super::library::LIBRARY;
use crate::scene::ObjectSlot;
use crate::scene::building::Keep;
use crate::script::{Program, Saved, Script};
use crate::viewer::Region;
use base64::prelude::{BASE64_STANDARD, Engine};
use region_format::{AgentId, ItemId, Object, RegionId, ScriptNote, Ticket, xml};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// From a script's run to its journalling, so that a burst of events is written once.
const DELAY: Duration = Duration::from_secs(2);
/// Between two writes of one object, and more for a large state.
const REST: Duration = Duration::from_secs(30);
const REST_PER_BYTE: Duration = Duration::from_micros(200);
/// Each save of an attachment makes an asset, which stays for good.
const WORN_DELAY: Duration = Duration::from_secs(1800);
/// What one frame may write. An object counts as so much more than its states.
const FRAME_BYTES: usize = 256 << 10;
const OBJECT_BYTES: usize = 2 << 10;
/// More than a full script with a full queue takes.
const MAX_TEXT_BYTES: usize = 32 << 20;

/// By position, so a new layout is a new variant, with a sample in the tests.
#[derive(Serialize, Deserialize)]
enum Stored {
    V1(Saved, Surroundings),
}

/// All but the machine. Times are on the script's clock.
#[derive(Serialize, Deserialize)]
pub struct Surroundings {
    pub owner: AgentId,
    pub region: RegionId,
    start_parameter: i32,
    clock: Duration,
    pub asleep_until: Option<Duration>,
    alarms: Vec<(String, Duration)>,
    kept: Vec<(String, String)>,
}

impl Surroundings {
    pub fn give_to(self, own: &mut Own, now: Instant) {
        let known = |(name, at): &(String, Duration)| Some((LIBRARY.alarm_named(name)?.0, *at));
        own.alarms = self.alarms.iter().filter_map(known).collect();
        (own.start_parameter, own.kept) = (self.start_parameter, Keeping::from_stored(self.kept));
        own.clock = (self.clock.min(100 * LONGEST_WAIT), now);
    }
}

/// `None` for a state that is damaged, of another source or of a later release.
pub fn read(text: &str, program: &Arc<Program>, seed: u64) -> Option<(Script, Surroundings)> {
    let bytes = BASE64_STANDARD.decode(Some(text).filter(|it| it.len() <= MAX_TEXT_BYTES)?).ok()?;
    let Stored::V1(saved, surroundings) = postcard::from_bytes(&bytes).ok()?;
    let mut machine = Script::restore(program.clone(), &saved, seed).ok()?;
    // The answer that it may have been waiting for will not come.
    machine.retry();
    Some((machine, surroundings))
}

fn write(instance: &Instance, region: RegionId, now: Instant) -> Option<String> {
    let own = &instance.own;
    let surroundings = Surroundings {
        owner: instance.owner,
        region,
        start_parameter: own.start_parameter,
        clock: own.clock(now),
        asleep_until: if let Activity::Asleep(until) = instance.activity {
            Some(until)
        } else {
            None
        },
        alarms: own.alarms.iter().map(|(name, at)| ((*name).into(), *at)).collect(),
        kept: own.kept.to_stored(),
    };
    let stored = Stored::V1(instance.machine()?.save(), surroundings);
    Some(BASE64_STANDARD.encode(postcard::to_stdvec(&stored).ok()?))
}

struct Entry {
    link: usize,
    item: ItemId,
    state: String,
    is_busy: bool,
    is_running: bool,
}

/// The states that differ from those in the items, if only by the time that has passed.
fn gather(region: &Region, slot: ObjectSlot) -> Vec<Entry> {
    let entry = |&(link, id): &(usize, ScriptId)| {
        let instance = region.scripts.instances.get(&id)?;
        let is_busy = instance.next_alarm().is_some()
            || instance.activity != Activity::Idle
            || instance.is_parked
            || instance.own.awaits_region_start;
        let is_stale = instance.is_dirty || is_busy;
        let state = is_stale.then(|| write(instance, region.local.info.id, region.now))??;
        Some(Entry {
            link,
            item: instance.own.item,
            state,
            is_busy,
            is_running: instance.is_running,
        })
    };
    region.scripts.by_link(slot).iter().filter_map(entry).collect()
}

fn enter(object: &mut Object, entries: &[Entry]) {
    xml::forget_foreign_states(object);
    for entry in entries {
        let prim = object.prims_mut().get_mut(entry.link);
        let item = prim.and_then(|prim| prim.inventory.iter_mut().find(|it| it.id == entry.item));
        let Some(item) = item else { continue };
        item.set_note(ScriptNote::State, Some(&entry.state));
        item.set_note(ScriptNote::Rezzed, None);
        item.set_mark(ScriptNote::Busy, entry.is_busy);
        item.set_mark(ScriptNote::Stopped, !entry.is_running);
    }
}

/// Gives the bytes that were written.
fn put_away(region: &mut Region, slot: ObjectSlot, keep: Keep) -> usize {
    let entries = gather(region, slot);
    if keep == Keep::Now {
        for id in region.scripts.in_object(slot).collect::<Vec<_>>() {
            region.scripts.instances.entry(id).and_modify(|instance| instance.is_dirty = false);
        }
    }
    if !entries.is_empty() {
        region.scene.annotate(slot, keep, |object| enter(object, &entries));
    }
    entries.iter().map(|entry| entry.state.len()).sum()
}

/// To be called before an object is taken from the scene.
pub fn store(region: &mut Region, slot: ObjectSlot) {
    follow(region);
    put_away(region, slot, Keep::Later);
}

/// An object as a copy is to be made of it.
pub fn as_stored(region: &mut Region, slot: ObjectSlot) -> Option<Arc<Object>> {
    store(region, slot);
    region.scene.objects().table().present(slot)
}

pub fn store_worn(region: &mut Region, agent: AgentId) {
    let slots: Vec<_> = region.scene.attachments(agent).iter().map(|worn| worn.slot).collect();
    for slot in slots {
        store(region, slot);
        // What its scripts did in other regions may not have been saved yet.
        if !region.scripts.by_link(slot).is_empty() {
            region.scene.annotate(slot, Keep::Later, |_| ());
        }
    }
}

/// For an object that has just set off across a border, and whose scripts therefore stand still.
pub fn send_along(region: &mut Region, slot: ObjectSlot, ticket: Ticket) {
    follow(region);
    let entries = gather(region, slot);
    if !entries.is_empty() {
        region.scene.amend_departure(ticket, |object| enter(object, &entries));
    }
}

/// For a region that is about to sleep or stop.
pub fn store_all(region: &mut Region) {
    if std::mem::replace(&mut region.scripts.is_stored, true) {
        return;
    }
    follow(region);
    for slot in region.scripts.holders.keys().copied().collect::<Vec<_>>() {
        put_away(region, slot, Keep::Now);
    }
}

/// Sees to it that a script that is dirty will be stored.
pub fn plan(region: &mut Region, id: ScriptId) {
    let Region { scripts, scene, now, .. } = region;
    let Some(instance) = scripts.instances.get(&id).filter(|it| it.is_dirty) else { return };
    let slot = instance.own.place.object;
    scripts.is_stored = false;
    if let Some(holder) = scripts.holders.get_mut(&slot).filter(|it| it.store_at.is_none()) {
        let delay = if scene.objects().wearing(slot).is_some() { WORN_DELAY } else { DELAY };
        let at = holder.not_stored_before.max(*now + delay);
        holder.store_at = Some(at);
        scripts.agenda.stores.insert((at, slot));
    }
}

/// For a change to what a script keeps that is made outside its own turns.
pub fn note_change(region: &mut Region, id: ScriptId) {
    region.scripts.instances.entry(id).and_modify(|instance| instance.is_dirty = true);
    plan(region, id);
}

/// Has an object journalled when its scripts' states next may be. False if it has no such state.
pub fn plan_with_scripts(region: &mut Region, slot: ObjectSlot) -> bool {
    let has_state = |id: &ScriptId| {
        region.scripts.instances.get(id).is_some_and(|instance| instance.machine().is_some())
    };
    let Some(id) = region.scripts.in_object(slot).find(has_state) else { return false };
    note_change(region, id);
    true
}

pub fn store_due(region: &mut Region) {
    let (now, mut written) = (region.now, 0);
    while written < FRAME_BYTES
        && let Some(&(at, slot)) = region.scripts.agenda.stores.first().filter(|(at, _)| *at <= now)
    {
        region.scripts.agenda.stores.pop_first();
        if region.scripts.holders.get(&slot).is_none_or(|holder| holder.store_at != Some(at)) {
            continue;
        }
        let bytes = put_away(region, slot, Keep::Now);
        written += OBJECT_BYTES + bytes;
        region.scripts.holders.entry(slot).and_modify(|holder| {
            holder.store_at = None;
            holder.not_stored_before = now + REST + REST_PER_BYTE * bytes as u32;
        });
    }
}

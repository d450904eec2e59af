//! The collision events. Only objects with a script that has a handler for one are looked at.

use super::detected::Detected;
use super::{Acting, Arguments, Ending, Library, sounds};
use crate::scene::{Contact, ObjectSlot, Party, PrimPlace, Scene, detects_volume};
use crate::script::Event;
use crate::viewer::Region;
use crate::viewer::scripting::ScriptId;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::context::link_number;
use crate::viewer::scripting::kept::Kept;
use region_format::{LocalId, PrimFlags};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use uuid::Uuid;

/// For things and for the land.
const BEGUN: [&str; 2] = ["collision_start", "land_collision_start"];
const LASTING: [&str; 2] = ["collision", "land_collision"];
const ENDED: [&str; 2] = ["collision_end", "land_collision_end"];

/// How often a lasting contact is told.
const PERIOD: Duration = Duration::from_millis(100);
/// A contact outlasts a gap shorter than this, such as one in rolling or in a body's rebuilding.
const GRACE: Duration = Duration::from_millis(80);
const MAX_DETECTED: usize = 32;
/// Shared by a prim's scripts, of the things that come or go in one frame. Each has one at least.
const MAX_EVENTS: usize = 1024;
/// In the units of a survey, so a millisecond or two. The objects that are left go first next frame.
const WORK_PER_FRAME: usize = 20_000;
const WORK_PER_CONTACT: usize = 20;
/// And one more for each contact, which its filter may have to look at.
const WORK_PER_SCRIPT: usize = 5;
const MAX_FILTER_BYTES: usize = 255;

/// An empty name or a nil key matches any.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Filter {
    /// In lower case.
    name: String,
    key: Uuid,
    rejects: bool,
}

impl Kept for Filter {
    const NAME: &'static str = "collision_filter";
}

impl Filter {
    fn passes(&self, thing: &Detected, lower_name: &str) -> bool {
        let matches = (self.key.is_nil() || self.key == thing.key)
            && (self.name.is_empty() || self.name == lower_name);
        matches != self.rejects
    }
}

#[derive(Default)]
struct Watch {
    scripts: BTreeSet<ScriptId>,
    /// Where the last frame left off.
    next: u64,
    touching: FxHashMap<ObjectSlot, Touching>,
}

struct Touching {
    /// A slot may pass to another object.
    root: LocalId,
    last_seen: BTreeMap<Contact, Instant>,
    told_at: Instant,
}

pub(super) fn register(library: &mut Library) {
    library.raises([BEGUN, LASTING, ENDED].as_flattened());
    library.read("llCollisionFilter", |me, given| {
        let name = given.short_text(0, MAX_FILTER_BYTES).to_lowercase();
        *me.own.kept.get() = Filter { name, key: given.key(1), rejects: given.integer(2) == 0 };
    });
    library.act("llPassCollisions", |me, given| {
        me.edit(|prim| prim.extras.get_or_insert_default().pass_collisions = given.integer(0) == 1);
    });
    library.act("llVolumeDetect", detect_volume);
    library.act("osVolumeDetect", |me, given| {
        if me.region.scene.objects().wearing(me.place.object).is_none() {
            detect_volume(me, given);
        }
    });
    library.starts.push(|me| {
        let machine = me.region.scripts.instances.get(&me.id).and_then(|it| it.machine());
        let mut names = [BEGUN, LASTING, ENDED].into_iter().flatten();
        let handles = machine.is_some_and(|it| names.any(|name| it.handles_in_any_state(name)));
        if handles || sounds::of_collisions(me.prim()).is_some() {
            watch(me);
        }
    });
    library.endings.push(forget);
    library.frames.push(look);
}

/// Has the contacts of the script's object followed for as long as the script is there.
pub(super) fn watch(me: &mut Acting) {
    let id = me.id;
    me.shared::<Watch>().scripts.insert(id);
}

fn forget(region: &mut Region, id: ScriptId, ending: Ending) {
    let scripts = &mut region.scripts;
    if ending != Ending::Removal || !scripts.shared.get::<Watch>().scripts.remove(&id) {
        return;
    }
    let Some(slot) = scripts.instances.get(&id).map(|it| it.own.place.object) else { return };
    let others: Vec<_> = scripts.in_object(slot).collect();
    let watch = scripts.shared.get::<Watch>();
    if !others.iter().any(|other| watch.scripts.contains(other)) {
        watch.touching.remove(&slot);
    }
}

/// A detector is phantom, and is solid afterwards whatever it was before.
fn detect_volume(me: &mut Acting, given: Arguments) {
    let is_on = given.integer(0) != 0;
    if is_on != detects_volume(&me.object) {
        let _ = me.try_edit(|prims| {
            for prim in prims {
                prim.physics.get_or_insert_default().volume_detect = is_on;
                prim.flags.set(PrimFlags::PHANTOM, is_on);
            }
        });
    }
}

fn look(region: &mut Region) {
    let Region { scene, scripts, .. } = &mut *region;
    if scripts.shared.get::<Watch>().scripts.is_empty() {
        return;
    }
    let Some(mut contacts) = scene.contacts() else { return };
    let mut watch = std::mem::take(scripts.shared.get::<Watch>());
    let first = ScriptId(std::mem::take(&mut watch.next));
    let (mut found, mut telling, mut last) = (Vec::new(), 0, None);
    for id in watch.scripts.range(first..).chain(watch.scripts.range(..first)) {
        if contacts.work() + telling > WORK_PER_FRAME {
            watch.next = id.0;
            break;
        }
        let slot = scripts.instances.get(id).map(|it| it.own.place.object);
        let Some(slot) = slot.filter(|&slot| last.replace(slot) != Some(slot)) else { continue };
        let present = contacts.of(slot);
        if !present.is_empty() || watch.touching.contains_key(&slot) {
            telling += present.len() * WORK_PER_CONTACT
                + scripts.in_object(slot).count() * (WORK_PER_SCRIPT + present.len());
            found.push((slot, present));
        }
    }
    *scripts.shared.get::<Watch>() = watch;
    for (slot, present) in found {
        compare(region, slot, &present);
    }
}

/// Tells an object how its contacts have changed.
fn compare(region: &mut Region, slot: ObjectSlot, present: &[Contact]) {
    let (now, objects) = (region.now, region.scene.objects());
    let Some(object) = objects.get(slot) else { return };
    let root = object.root().local_id;
    let is_detector = detects_volume(object) && objects.wearing(slot).is_none();
    let all = &mut region.scripts.shared.get::<Watch>().touching;
    let known = all.remove(&slot).filter(|it| it.root == root);
    let mut touching = known.unwrap_or(Touching { root, last_seen: BTreeMap::new(), told_at: now });
    let is_new = |contact: &Contact| touching.last_seen.insert(*contact, now).is_none();
    let begun: Vec<_> = present.iter().copied().filter(is_new).collect();
    let ended = touching.last_seen.extract_if(.., |_, seen| *seen + GRACE < now);
    let ended: Vec<_> = ended.map(|(contact, _)| contact).collect();
    let is_due = !is_detector && (!begun.is_empty() || touching.told_at + PERIOD <= now);
    if is_due {
        touching.told_at = now;
    }
    if !touching.last_seen.is_empty() {
        all.insert(slot, touching);
    }
    tell(region, slot, BEGUN, &begun);
    tell(region, slot, LASTING, if is_due { present } else { &[] });
    tell(region, slot, ENDED, &ended);
    if !is_detector {
        let bumped = begun.iter().find(|it| matches!(it.with, Party::Person(_)));
        bumped.and_then(|contact| sounds::bump(region, contact.prim));
    }
}

fn tell(region: &mut Region, slot: ObjectSlot, names: [&str; 2], contacts: &[Contact]) {
    let (land, things): (Vec<Contact>, _) = contacts.iter().partition(|it| it.with == Party::Land);
    let mut landing = None;
    for (hearers, _) in audiences(region, slot, names[1], &land) {
        let landing = landing.get_or_insert_with(|| {
            let (at, _) = region.scene.pose_for_scripts(PrimPlace { object: slot, link: 0 });
            event(names[1], [at.as_dvec3().into()])
        });
        hearers.into_iter().for_each(|id| post(region, id, landing.clone()));
    }
    for (hearers, things) in audiences(region, slot, names[0], &things) {
        tell_of_things(region, &hearers, names[0], &things);
    }
}

/// The scripts of one prim that handle an event, and the prims' contacts that they are to hear of.
type Audience = (Vec<ScriptId>, Vec<(PrimPlace, Party)>);

/// The root hears too of a prim that has no handler, or passes collisions on. `contacts` are in
/// order, so those of a prim are together.
fn audiences(region: &Region, slot: ObjectSlot, name: &str, contacts: &[Contact]) -> Vec<Audience> {
    let (scripts, objects) = (&region.scripts, region.scene.objects());
    let handles = |id: &ScriptId| scripts.instances.get(id).is_some_and(|it| it.handles(name));
    let hearers = |place: PrimPlace| scripts.in_prim(place).filter(handles).collect::<Vec<_>>();
    let (mut all, mut for_root) = (Vec::new(), Vec::new());
    for contacts in contacts.chunk_by(|one, other| one.prim == other.prim) {
        let Some(place) = objects.find_local(contacts[0].prim) else { continue };
        let touched: Vec<_> = contacts.iter().map(|it| (place, it.with)).collect();
        let own = if place.link == 0 { Vec::new() } else { hearers(place) };
        let extras = objects.prim(place).and_then(|prim| prim.extras.as_ref());
        if own.is_empty() || extras.is_some_and(|it| it.pass_collisions) {
            for_root.extend_from_slice(&touched);
        }
        all.push((own, touched));
    }
    if !for_root.is_empty() {
        all.push((hearers(PrimPlace { object: slot, link: 0 }), for_root));
    }
    all.retain(|(hearers, _)| !hearers.is_empty());
    all
}

fn tell_of_things(
    region: &mut Region,
    hearers: &[ScriptId],
    name: &str,
    things: &[(PrimPlace, Party)],
) {
    // Comings and goings are told in further events, but a crowd that stays is told of in part.
    let most = if name == LASTING[0] { 1 } else { MAX_EVENTS.div_ceil(hearers.len()) };
    let (mut unfiltered, mut named) = (None, None);
    for &id in hearers {
        let Some(own) = region.scripts.instances.get_mut(&id).map(|it| &mut it.own) else {
            continue;
        };
        let all = things.iter().filter_map(|&(place, with)| detected(&region.scene, place, with));
        let events = match own.kept.find::<Filter>() {
            Some(filter) => {
                let named: &Vec<_> = named.get_or_insert_with(|| {
                    all.map(|it| (it.name.to_lowercase(), it)).collect::<Vec<_>>()
                });
                let passed = named.iter().filter(|(lower_name, it)| filter.passes(it, lower_name));
                batches(name, passed.map(|(_, it)| it.clone()), most)
            }
            None => unfiltered.get_or_insert_with(|| batches(name, all, most)).clone(),
        };
        events.into_iter().for_each(|event| post(region, id, event));
    }
}

fn batches(name: &str, mut all: impl Iterator<Item = Detected>, most: usize) -> Vec<Event> {
    let next = || {
        let batch: Vec<_> = all.by_ref().take(MAX_DETECTED).collect();
        let count = batch.len() as i32;
        (count > 0).then(|| event(name, [count.into()]).detecting(Detected::list(batch)))
    };
    std::iter::from_fn(next).take(most).collect()
}

/// `None` for what has gone.
fn detected(scene: &Scene, place: PrimPlace, party: Party) -> Option<Detected> {
    let (objects, group) = (scene.objects(), scene.objects().prim(place)?.group);
    let thing = match party {
        Party::Land => None,
        Party::Object(root) => Detected::object(scene, objects.slot_of(root)?, group),
        Party::Person(agent) => {
            let person = scene.presences.get(agent).filter(|it| it.avatar().is_some());
            person.map(|person| Detected::person(person, group))
        }
    };
    let link_number = link_number(objects.get(place.object)?.prims(), place.link);
    Some(Detected { link_number, ..thing? })
}

//! Which scripts want a turn, and when. One that is idle is in none of these lists.

use super::context::Acting;
use super::instance::{Activity, Body};
use super::library::{LIBRARY, pacing};
use super::{ScriptId, Scripts, loading};
use crate::scene::{ObjectSlot, PrimPlace};
use crate::script::{Event, Value};
use crate::viewer::Region;
use crate::viewer::topics::travel::{awaits_riders, check_not_packed};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

/// How often it is asked whether scripts that may not run may do so again.
const PARKING_PERIOD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Agenda {
    /// Those that have just been given something to do. They go first.
    pub fresh: VecDeque<ScriptId>,
    /// Those that used up their last turn.
    pub busy: VecDeque<ScriptId>,
    /// The end of each script's sleep, or its next alarm.
    alarms: BTreeSet<(Instant, ScriptId)>,
    pub stores: BTreeSet<(Instant, ObjectSlot)>,
    parked: BTreeMap<ObjectSlot, Vec<ScriptId>>,
    parking_checked_at: Option<Instant>,
}

/// Panics unless the table has such an event: that is a fault of the library, and not of input.
pub fn event<const N: usize>(name: &str, arguments: [Value; N]) -> Event {
    Event::new(name, arguments.into()).expect("an event is as the table declares it")
}

/// A script that is stopped, or may not run where it is, misses the event.
pub fn post(region: &mut Region, id: ScriptId, event: Event) {
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    let place = instance.own.place(&region.scene);
    if instance.is_running
        && place.is_some_and(|it| region.scene.may_run_scripts(it.object))
        && region.scripts.scales.has_room_for_event(instance.weights)
        && pacing::lets_through(instance, &event, region.now)
    {
        instance.post(event);
        region.scripts.review(id);
    }
}

pub fn post_to_prim(region: &mut Region, place: PrimPlace, event: &Event) {
    let scripts: Vec<_> = region.scripts.in_prim(place).collect();
    scripts.into_iter().for_each(|id| post(region, id, event.clone()));
}

pub fn post_to_object(region: &mut Region, slot: ObjectSlot, event: &Event) {
    let scripts: Vec<_> = region.scripts.in_object(slot).collect();
    scripts.into_iter().for_each(|id| post(region, id, event.clone()));
}

/// When scripts next have something to do, even if nobody comes.
pub fn next_due(region: &Region) -> Option<Instant> {
    let Scripts { agenda, background, .. } = &region.scripts;
    let is_due = !(agenda.fresh.is_empty() && agenda.busy.is_empty() && background.is_idle())
        || region.scene.has_scripted_changes();
    let due = if is_due { region.now } else { agenda.alarms.first()?.0 };
    Some(agenda.stores.first().map_or(due, |&(store, _)| store.min(due)))
}

impl Scripts {
    /// Has those that may not run asked again in the next frame.
    pub fn recheck_parked(&mut self) {
        self.agenda.parking_checked_at = None;
    }

    /// Puts a script where it belongs in the agenda, after any change to it.
    pub(super) fn review(&mut self, id: ScriptId) {
        self.weigh(id);
        let Some(instance) = self.instances.get_mut(&id) else { return };
        let is_free = instance.activity == Activity::Idle && instance.is_running;
        if is_free && !instance.is_parked && instance.machine().is_some_and(|it| it.has_work()) {
            instance.activity = Activity::Queued;
            self.agenda.fresh.push_back(id);
        }
        let due = instance.next_alarm().map(|time| instance.own.moment(time));
        if due != instance.due {
            self.agenda.forget(id, std::mem::replace(&mut instance.due, due));
            self.agenda.alarms.extend(due.map(|due| (due, id)));
        }
    }
}

impl Agenda {
    pub fn forget(&mut self, id: ScriptId, due: Option<Instant>) {
        due.into_iter().for_each(|due| _ = self.alarms.remove(&(due, id)));
    }
}

/// Whether a script may run where it is. If not, it is set aside until it may.
pub fn admit(region: &mut Region, id: ScriptId) -> bool {
    let instance = region.scripts.instances.get(&id);
    let Some(place) = instance.and_then(|it| it.own.place(&region.scene)) else { return false };
    // What is done after an attachment has been packed for a journey would be done again there.
    let worn = region.scene.objects().wearing(place.object);
    let is_packed = worn.is_some_and(|worn| check_not_packed(region, worn.wearer).is_err());
    if region.scene.may_run_scripts(place.object)
        && !is_packed
        && !awaits_riders(region, place.object)
    {
        return true;
    }
    let scripts = &mut region.scripts;
    let Some(instance) = scripts.instances.get_mut(&id) else { return false };
    if !std::mem::replace(&mut instance.is_parked, true) {
        scripts.agenda.parked.entry(place.object).or_default().push(id);
    }
    scripts.review(id);
    false
}

pub fn release_parked(Region { scripts, scene, now, .. }: &mut Region) {
    let Agenda { parked, parking_checked_at, .. } = &mut scripts.agenda;
    if parked.is_empty() || parking_checked_at.is_some_and(|at| *now < at + PARKING_PERIOD) {
        return;
    }
    *parking_checked_at = Some(*now);
    // A script may have gone to another object since, so each is asked again when it is to run.
    let is_free = |slot: &ObjectSlot, ids: &mut Vec<ScriptId>| {
        ids.retain(|id| scripts.instances.contains_key(id));
        let has_moved = |id| scripts.instances[id].own.place.object != *slot;
        ids.is_empty() || scene.may_run_scripts(*slot) || ids.iter().any(has_moved)
    };
    let freed: Vec<_> = parked.extract_if(.., is_free).flat_map(|(_, ids)| ids).collect();
    for id in freed {
        scripts.instances.entry(id).and_modify(|instance| instance.is_parked = false);
        scripts.review(id);
    }
}

pub fn ring_alarms(region: &mut Region) {
    let now = region.now;
    let due = region.scripts.agenda.alarms.iter().take_while(|(due, _)| *due <= now);
    for id in due.map(|&(_, id)| id).collect::<Vec<_>>() {
        let body = region.scripts.instances.get(&id).map(|instance| &instance.body);
        if matches!(body, Some(Body::Unavailable(_))) {
            loading::load(region, vec![id], false);
        } else if admit(region, id) {
            ring(region, id);
        }
        region.scripts.review(id);
    }
}

fn ring(region: &mut Region, id: ScriptId) {
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    let clock = instance.own.clock(region.now);
    if matches!(instance.activity, Activity::Asleep(until) if until <= clock) {
        instance.activity = Activity::Idle;
    }
    let rung: Vec<_> = instance.own.alarms.extract_if(.., |_, at| *at <= clock).collect();
    for (name, at) in rung {
        if let Some((handler, mut me)) = LIBRARY.alarm_named(name).zip(Acting::of(region, id)) {
            handler.1(&mut me, at);
        }
    }
}

//! The scripts' phase of a frame: who runs, for how long, and in what order.
//!
//! Time is counted in the machine's units of 2 to 3 ns, so a frame does the same on any processor.

use super::agenda::{self, admit};
use super::calls::{Frozen, Live, Meter};
use super::context::Setting;
use super::instance::{Activity, Body, Instance};
use super::library::{Ending, LIBRARY};
use super::{ScriptId, background, control, following, storing, weighing};
use crate::profiler::{Profiled, Suspect, lap};
use crate::script::{Pause, Reply, Script, Slice};
use crate::viewer::Region;
use rayon::prelude::*;
use region_format::LocalId;
use std::time::{Duration, Instant};

/// For all of a region's scripts: about a quarter of one core.
const UNITS_PER_SECOND: f64 = 100e6;
/// For one that has just been woken, and for a turn at the region. Most handlers need far less.
const SHORT_SLICE: u32 = 10_000;
const BUSY_SLICES: std::ops::RangeInclusive<i64> = 4_000..=1_000_000;
/// Of the budget, one part in this many is kept for those that are busy.
const BUSY_SHARE: i64 = 4;
/// What it costs to give a script a turn at all.
const TURN_COST: i64 = 300;
/// With fewer units to share out, waking other threads costs more than it saves.
const UNITS_WORTH_SHARING: u32 = 200_000;
/// One library call cannot be cut short, so once this much real time has gone no more turns begin.
const OVERRUN: Duration = Duration::from_millis(40);
/// The turns that a script is given to finish with an attachment that is coming off.
const LAST_TURNS: usize = 3;
/// For a script that could not act on a worker's answer.
const CALL_AGAIN_AFTER: Duration = Duration::from_secs(1);

/// What is left of a frame.
struct Purse {
    units: i64,
    deadline: Instant,
}

impl Purse {
    fn holds(&self, units: i64) -> bool {
        self.units > units && Instant::now() < self.deadline
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Fresh,
    Busy,
}

struct Turn {
    instance: Box<Instance>,
    /// With its cost. `None` if the frame had overrun before it began.
    outcome: Option<(Pause, i64)>,
    ending: Option<Ending>,
}

pub fn run(region: &mut Region, period: Duration) {
    if region.is_closed() {
        return;
    }
    following::follow(region);
    let units = (period.as_secs_f64() * UNITS_PER_SECOND) as i64;
    let spent = background::collect(region, units / 2, Instant::now() + OVERRUN);
    following::show_noted_flags(region);
    if region.scripts.instances.is_empty() {
        region.scripts.agenda = agenda::Agenda::default();
        return;
    }
    LIBRARY.frames.iter().for_each(|hook| hook(region));
    agenda::release_parked(region);
    agenda::ring_alarms(region);
    weighing::enforce(region);

    let purse =
        &mut Purse { units: units - spent.min(units / 2), deadline: Instant::now() + OVERRUN };
    let kept = if region.scripts.agenda.busy.is_empty() { 0 } else { units / BUSY_SHARE };
    while !region.scripts.agenda.fresh.is_empty() && purse.holds(kept) {
        round(region, Queue::Fresh, (purse.units - kept, SHORT_SLICE.into()), purse);
    }
    // They have one round however little is left, so that none starves.
    while let waiting @ 1.. = region.scripts.agenda.busy.len() as i64 {
        let slice = (purse.units / waiting).clamp(*BUSY_SLICES.start(), *BUSY_SLICES.end());
        round(region, Queue::Busy, (purse.units, slice), purse);
        if !purse.holds(0) {
            break;
        }
    }
    following::show_noted_flags(region);
    storing::store_due(region);
}

/// Gives a `slice` each to as many as `units` will pay for: first together, and then in order to
/// those that want to change something.
fn round(region: &mut Region, queue: Queue, (units, slice): (i64, i64), purse: &mut Purse) {
    let mut turns = draw(region, queue, (units / slice).max(1) as usize);
    compute(region, &mut turns, slice as u32, purse.deadline);

    let mut outcomes = Vec::with_capacity(turns.len());
    for Turn { instance, outcome, ending } in turns {
        let (pause, cost) = outcome.unzip();
        purse.units -= TURN_COST + cost.unwrap_or_default();
        outcomes.push((instance.own.id, pause, ending, 0));
        region.scripts.instances.insert(instance.own.id, instance);
    }
    // Before any acts, so that none is heard by the listens of a state that has been left.
    for (id, _, ending, life) in &mut outcomes {
        if let Some(ending) = *ending {
            control::end(region, *id, ending);
            control::settle(region, *id);
        }
        *life = region.scripts.instances.get(id).map_or(0, |instance| instance.life);
    }
    let (mut put_off, mut is_first) = (Vec::new(), true);
    for (id, pause, _, life) in outcomes {
        let Some(instance) = region.scripts.instances.get_mut(&id) else { continue };
        match pause {
            // Another has reset it meanwhile.
            _ if instance.life != life => conclude(region, id, Pause::Idle),
            Some(Pause::Waiting) => {
                instance.machine_mut().into_iter().for_each(|machine| machine.retry());
                match std::mem::take(&mut is_first) || purse.holds(0) {
                    true => purse.units -= act(region, id),
                    false => put_off.push((Queue::Fresh, id)),
                }
            }
            Some(pause) => conclude(region, id, pause),
            None => put_off.push((queue, id)),
        }
    }
    let agenda = &mut region.scripts.agenda;
    for (queue, id) in put_off.into_iter().rev() {
        if queue == Queue::Fresh { &mut agenda.fresh } else { &mut agenda.busy }.push_front(id);
    }
    weighing::enforce(region);
    following::follow(region);
}

/// Whether a script that was queued is still to run. If not, it leaves the queue.
fn is_ready(region: &mut Region, id: ScriptId) -> bool {
    let instance = region.scripts.instances.get(&id).filter(|it| it.activity == Activity::Queued);
    let Some(is_running) = instance.map(|instance| instance.is_running) else { return false };
    let is_ready = is_running && admit(region, id);
    if !is_ready {
        region.scripts.instances.entry(id).and_modify(|it| it.activity = Activity::Idle);
    }
    is_ready
}

fn draw(region: &mut Region, queue: Queue, most: usize) -> Vec<Turn> {
    let mut turns = Vec::new();
    while turns.len() < most {
        let agenda = &mut region.scripts.agenda;
        let next = if queue == Queue::Fresh { &mut agenda.fresh } else { &mut agenda.busy };
        let Some(id) = next.pop_front() else { break };
        if is_ready(region, id) {
            let instance = region.scripts.instances.remove(&id);
            turns.extend(instance.map(|instance| Turn { instance, outcome: None, ending: None }));
        }
    }
    turns
}

fn compute(region: &Region, turns: &mut [Turn], slice: u32, deadline: Instant) {
    let setting = Setting::of(region);
    let take_turn = |(index, turn): (usize, &mut Turn)| {
        let began = Instant::now();
        let Instance { body: Body::Ready(machine), own, cost, .. } = &mut *turn.instance else {
            return turn.outcome = Some((Pause::Idle, 0));
        };
        if index == 0 || began < deadline {
            let mut world =
                Frozen { setting, own, ending: None, meter: Meter::new(slice, deadline) };
            let slice = machine.run(&mut world, slice);
            (turn.outcome, turn.ending) = (Some(bill(machine, slice, &world.meter)), world.ending);
            cost.add(setting.now, began.elapsed());
            lap(Suspect::Script(root_of(setting.scene, own)));
        }
    };
    let grain = UNITS_WORTH_SHARING.div_ceil(slice) as usize;
    if turns.len() < 2 * grain {
        turns.iter_mut().enumerate().for_each(take_turn);
    } else {
        turns.par_iter_mut().enumerate().with_min_len(grain).profiled().for_each(take_turn);
    }
}

/// Says what a turn has cost the frame. A call that was dearer than any slice also leaves its script
/// in debt, so that it cannot be made in every frame.
fn bill(machine: &mut Script, slice: Slice, meter: &Meter) -> (Pause, i64) {
    machine.charge((meter.spent - BUSY_SLICES.end()).max(0));
    (slice.pause, i64::from(slice.used) + i64::from(slice.overdrawn) + meter.spent)
}

fn root_of(scene: &crate::scene::Scene, own: &super::instance::Own) -> LocalId {
    scene.objects().get(own.place.object).map_or(own.prim, |object| object.root().local_id)
}

/// Gives a script a short turn with the whole region at its disposal, and says what that cost.
fn act(region: &mut Region, id: ScriptId) -> i64 {
    if !is_ready(region, id) {
        return 0;
    }
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return 0 };
    let mut machine = match std::mem::replace(&mut instance.body, Body::Lent) {
        Body::Ready(machine) => machine,
        other => {
            instance.body = other;
            return 0;
        }
    };
    let began = Instant::now();
    let mut world = Live::new(region, id, Meter::new(SHORT_SLICE, began + OVERRUN));
    let slice = machine.run(&mut world, SHORT_SLICE);
    let Live { meter, again, has_ended, afterwards, .. } = world;
    let (mut pause, cost) = bill(&mut machine, slice, &meter);
    if let Some(delay) = again {
        machine.retry();
        pause = if delay.is_zero() { Pause::Spent } else { Pause::Sleep(delay) };
    }
    if let Some(instance) = region.scripts.instances.get_mut(&id) {
        instance.embody(machine);
        instance.cost.add(region.now, began.elapsed());
        lap(Suspect::Script(root_of(&region.scene, &instance.own)));
    }
    conclude(region, id, pause);
    if has_ended {
        control::settle(region, id);
    }
    afterwards.into_iter().for_each(|then| then(region));
    // The next script is to find every other where it now is.
    following::follow(region);
    TURN_COST + cost
}

fn conclude(region: &mut Region, id: ScriptId, pause: Pause) {
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    instance.is_dirty = true;
    instance.activity = match pause {
        Pause::Idle => Activity::Idle,
        Pause::Waiting => Activity::Waiting,
        Pause::Sleep(delay) => Activity::Asleep(instance.own.clock(region.now) + delay),
        Pause::Spent => {
            region.scripts.agenda.busy.push_back(id);
            Activity::Queued
        }
        Pause::Failed(error) => {
            instance.own.warning = Some(format!("stopped at {error}"));
            instance.own.allowances.clear();
            Activity::Idle
        }
    };
    control::tell_owner(region, id);
    region.scripts.review(id);
    storing::plan(region, id);
}

/// Ends the call in which a script waits for a worker, or has it made again.
pub(super) fn answer(region: &mut Region, id: ScriptId, reply: Reply) {
    let instance = region.scripts.instances.get_mut(&id);
    let waiting = instance.filter(|instance| instance.activity == Activity::Waiting);
    let Some(machine) = waiting.and_then(|instance| instance.machine_mut()) else { return };
    if matches!(reply, Reply::Wait) {
        machine.retry();
        return conclude(region, id, Pause::Sleep(CALL_AGAIN_AFTER));
    }
    let pause = match (machine.answer(reply), machine.failure()) {
        (_, Some(error)) => Pause::Failed(error.clone()),
        (Duration::ZERO, None) => Pause::Idle,
        (delay, None) => Pause::Sleep(delay),
    };
    conclude(region, id, pause);
}

/// Has a script that waits for a worker make its call again, after `delay`.
pub(super) fn repeat(region: &mut Region, id: ScriptId, delay: Duration) {
    let instance = region.scripts.instances.get_mut(&id);
    let waiting = instance.filter(|instance| instance.activity == Activity::Waiting);
    let Some(machine) = waiting.and_then(|instance| instance.machine_mut()) else { return };
    machine.retry();
    conclude(region, id, if delay.is_zero() { Pause::Idle } else { Pause::Sleep(delay) });
}

/// Runs a script now, outside the scripts' phase, if it has something to do.
pub(super) fn hurry(region: &mut Region, id: ScriptId) {
    for _ in 0..LAST_TURNS {
        act(region, id);
    }
}

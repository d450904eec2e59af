//! Scripts that hold a person's keys or camera.
//!
//! What a script holds is part of its state, so it takes that up again wherever it is loaded, once
//! the person is there too.

mod camera;
mod helm;

pub use camera::{note_field_of_view, note_window};
pub use helm::Helm;

use super::permissions::{self, CONTROL_CAMERA, TAKE_CONTROLS};
use super::{Acting, Arguments, Ending, Library, Stop};
use crate::protocol::messages::script_control_change::Data;
use crate::protocol::messages::{ForceScriptControlRelease, ScriptControlChange};
use crate::scene::locomotion::ControlFlags;
use crate::services::Controller;
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::changes::{Changed, changed};
use crate::viewer::scripting::kept::Kept;
use crate::viewer::scripting::{ScriptId, storing};
use crate::viewer::{Handled, Region};
use helm::{TAKEABLE, Taken};
use region_format::AgentId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// While a key stays down, `control` is raised in the first frame after this long.
const REPEAT: Duration = Duration::from_millis(40);
/// With this many events waiting, further changes are merged until the script has caught up.
const MAX_WAITING_CHANGES: usize = 16;
/// For a rider to come after the vehicle. It is longer than a crossing may take.
const PATIENCE: Duration = Duration::from_secs(15);
/// The next region is told of no more, though each script takes its keys up again there.
const MAX_CONTROLLERS: usize = 255;
/// Each may be a message to a viewer.
const CHANGES: Rate = Rate { burst: 100, each: Duration::from_millis(20) };
const CHANGING: &str = "changing of controls and camera";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Hold {
    agent: AgentId,
    /// They have sat on the object, so it ends when they stand.
    is_rider: bool,
    keys: u32,
    accepts: bool,
    passes_on: bool,
    /// The keys that the script last heard were down.
    level: u32,
    /// By the viewer's number for each, what the follow camera has been told.
    camera: BTreeMap<i32, f32>,
}

impl Kept for Hold {
    const NAME: &'static str = "controls";
}

impl Hold {
    fn keys(&self) -> ControlFlags {
        ControlFlags::from_bits_retain(self.keys) & TAKEABLE
    }
}

#[derive(Clone, Copy)]
enum Standing {
    /// The script has come without the person, and waits until then.
    Awaiting(Instant),
    /// It next hears of a key that stays down at that time.
    InForce(Instant),
}

/// The scripts that have a [`Hold`], by whom they hold.
#[derive(Default)]
struct Holders(BTreeMap<(AgentId, ScriptId), Standing>);

pub(super) fn register(library: &mut Library) {
    library.raises(&["control"]);
    library.act("llTakeControls", take);
    library.act("llReleaseControls", |me, _| {
        permissions::withdraw(me, TAKE_CONTROLS);
        amend(me, |hold| hold.keys = 0);
    });
    library.starts.push(await_person);
    library.frames.push(each_frame);
    library.endings.push(|region, id, ending| {
        let agent = hold_of(region, id).map(|hold| hold.agent);
        if let Some(agent) = agent.filter(|_| ending != Ending::StateChange) {
            region.scripts.shared.get::<Holders>().0.remove(&(agent, id));
            tell_viewer(region, agent);
        }
    });
    camera::register(library);
}

fn hold_of(region: &mut Region, id: ScriptId) -> Option<&mut Hold> {
    region.scripts.instances.get_mut(&id)?.own.kept.find()
}

fn holders_of(region: &Region, agent: AgentId) -> Vec<ScriptId> {
    let Some(Holders(all)) = region.scripts.shared.find() else { return Vec::new() };
    let theirs = all.range((agent, ScriptId(0))..=(agent, ScriptId(u64::MAX)));
    theirs.map(|(&(_, id), _)| id).collect()
}

/// Who has given the script this permission, if their avatar is here.
fn subject(me: &mut Acting, permission: i32) -> Option<AgentId> {
    let granter = permissions::granter(&mut me.read(), permission);
    granter.filter(|&agent| me.region.scene.presences.avatar(agent).is_some())
}

fn is_seated(me: &Acting, agent: AgentId) -> bool {
    let seat = me.region.scene.presences.avatar(agent).and_then(|avatar| avatar.seat());
    seat.is_some_and(|seat| seat.object() == me.place.object)
}

/// Makes or changes the script's hold on a person, and ends one on anybody else.
fn grasp(me: &mut Acting, agent: AgentId, change: impl FnOnce(&mut Hold)) {
    if me.own().kept.get::<Hold>().agent != agent {
        amend(me, |hold| *hold = Hold { agent: hold.agent, ..Hold::default() });
    }
    if holders_of(me.region, agent).is_empty()
        && let Some(viewer) = me.region.viewers.get_mut(agent)
    {
        viewer.helm.forget_taps();
    }
    let (id, now, is_rider) = (me.id, me.region.now, is_seated(me, agent));
    me.shared::<Holders>().0.entry((agent, id)).or_insert(Standing::InForce(now));
    amend(me, |hold| {
        (hold.agent, hold.is_rider) = (agent, is_rider);
        change(hold);
    });
}

/// Every change to what a script holds goes through here.
fn amend(me: &mut Acting, change: impl FnOnce(&mut Hold)) {
    let id = me.id;
    let Some(hold) = me.own().kept.find::<Hold>() else { return };
    change(hold);
    hold.level &= hold.keys;
    let agent = hold.agent;
    if hold.keys == 0 && hold.camera.is_empty() {
        *hold = Hold::default();
        me.shared::<Holders>().0.remove(&(agent, id));
    }
    storing::note_change(me.region, id);
    tell_viewer(me.region, agent);
}

fn take(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(agent) = subject(me, TAKE_CONTROLS) else { return Ok(()) };
    me.throttle(CHANGING, CHANGES)?;
    let (accepts, passes_on) = (given.integer(1) != 0, given.integer(2) != 0);
    let keys = given.integer(0).cast_unsigned() & TAKEABLE.bits();
    let keys = if passes_on && !accepts { 0 } else { keys };
    grasp(me, agent, |hold| (hold.keys, hold.accepts, hold.passes_on) = (keys, accepts, passes_on));
    Ok(())
}

/// Brings a viewer up to date with which of its keys are taken.
pub fn tell_viewer(region: &mut Region, agent: AgentId) {
    let mut taken = Taken::default();
    for id in holders_of(region, agent) {
        match hold_of(region, id) {
            Some(hold) if hold.passes_on => taken.passed_on |= hold.keys(),
            Some(hold) => taken.withheld |= hold.keys(),
            None => {}
        }
    }
    // A viewer whose avatar has moved on belongs to the scripts that went with it.
    let found = region.viewers.get_mut(agent).zip(region.scene.presences.avatar_mut(agent));
    let Some((viewer, avatar)) = found else { return };
    let was_inherited = viewer.helm.inherited_until.take().is_some();
    if std::mem::replace(&mut viewer.helm.taken, taken) != taken || was_inherited {
        avatar.controls.flags = viewer.helm.unclaimed(avatar.controls.flags);
        region.viewers.send(agent, &control_change(taken));
    }
}

/// A viewer counts the takings of each key. Releasing all first keeps that count at one or none.
fn control_change(Taken { withheld, passed_on }: Taken) -> ScriptControlChange {
    let blocks = [
        (false, ControlFlags::all(), false),
        (false, ControlFlags::all(), true),
        (true, withheld, false),
        (true, passed_on, true),
    ];
    let block = |(take_controls, keys, pass_to_agent): (bool, ControlFlags, bool)| {
        (!keys.is_empty()).then(|| Data { take_controls, controls: keys.bits(), pass_to_agent })
    };
    ScriptControlChange { data: blocks.into_iter().filter_map(block).collect() }
}

/// The viewer's "Release Keys". The permission goes too, or a script could take them straight back.
pub fn release_all(region: &mut Region, agent: AgentId, _: ForceScriptControlRelease) -> Handled {
    for id in holders_of(region, agent) {
        if let Some(mut me) = Acting::of(region, id) {
            permissions::withdraw(&mut me, TAKE_CONTROLS);
            amend(&mut me, |hold| hold.keys = 0);
        }
    }
    // It may have lost keys of which this region knows nothing.
    region.viewers.send(agent, &control_change(Taken::default()));
    tell_viewer(region, agent);
    Ok(())
}

/// For the region that a person is going to.
pub fn controllers(region: &mut Region, agent: AgentId) -> Vec<Controller> {
    let holders = holders_of(region, agent);
    let controller = |id| {
        let mut me = Acting::of(region, id)?;
        let (object, own) = (me.object.id(), me.own());
        let (item, hold) = (own.item, own.kept.find::<Hold>().filter(|it| it.keys != 0)?);
        let withheld = if hold.passes_on { 0 } else { hold.keys };
        Some(Controller { object, item, withheld, heard: if hold.accepts { hold.keys } else { 0 } })
    };
    holders.into_iter().filter_map(controller).take(MAX_CONTROLLERS).collect()
}

fn await_person(me: &mut Acting) {
    let (id, until) = (me.id, me.region.now + PATIENCE);
    let Some(agent) = me.own().kept.find::<Hold>().and_then(|hold| hold.agent.non_nil()) else {
        return;
    };
    if me.is_just_rezzed() {
        let_go(me);
    } else {
        me.shared::<Holders>().0.insert((agent, id), Standing::Awaiting(until));
    }
}

fn let_go(me: &mut Acting) {
    let agent = me.own().kept.get::<Hold>().agent;
    if permissions::granter(&mut me.read(), TAKE_CONTROLS | CONTROL_CAMERA) == Some(agent) {
        permissions::withdraw(me, TAKE_CONTROLS | CONTROL_CAMERA);
    }
    camera::release(me);
    amend(me, |hold| hold.keys = 0);
}

fn each_frame(region: &mut Region) {
    let Some(Holders(all)) = region.scripts.shared.find() else { return };
    let all: Vec<_> = all.iter().map(|(&(agent, id), &standing)| (agent, id, standing)).collect();
    for theirs in all.chunk_by(|one, other| one.0 == other.0) {
        let agent = theirs[0].0;
        let level = region.viewers.get_mut(agent).map(|viewer| viewer.helm.take_level());
        for &(_, id, standing) in theirs {
            if let Some(mut me) = Acting::of(region, id)
                && let Some(repeat_at) = review(&mut me, agent, standing)
            {
                aim(&mut me, agent);
                raise(&mut me, agent, level.unwrap_or_default(), repeat_at);
            }
        }
    }
}

/// Ends or takes up a hold, as things now are. If it is in force, gives when keys next repeat.
fn review(me: &mut Acting, agent: AgentId, standing: Standing) -> Option<Instant> {
    let (id, now, is_seated) = (me.id, me.region.now, is_seated(me, agent));
    let is_here = me.region.scene.presences.avatar(agent).is_some();
    if !is_here && matches!(standing, Standing::Awaiting(until) if now < until) {
        return None;
    }
    let hold = me.own().kept.get::<Hold>();
    let (has_keys, has_camera) = (hold.keys != 0, !hold.camera.is_empty());
    hold.is_rider |= is_seated;
    if !is_here || hold.is_rider && !is_seated {
        // It has not seen them get up, and would go on as if it had a driver.
        if hold.is_rider && matches!(standing, Standing::Awaiting(_)) {
            post(me.region, id, changed(Changed::LINK));
        }
        let_go(me);
        return None;
    }
    if has_keys && subject(me, TAKE_CONTROLS) != Some(agent) {
        amend(me, |hold| hold.keys = 0);
    }
    // The viewer's camera stays as it was set, but is not set again.
    if has_camera && subject(me, CONTROL_CAMERA) != Some(agent) {
        amend(me, |hold| hold.camera.clear());
    }
    match me.shared::<Holders>().0.get_mut(&(agent, id))? {
        Standing::InForce(repeat_at) => Some(*repeat_at),
        awaiting => {
            *awaiting = Standing::InForce(now);
            amend(me, |_| ());
            camera::resume(me);
            Some(now)
        }
    }
}

/// A vehicle may be steered by the mouselook of one whose keys it has.
fn aim(me: &mut Acting, agent: AgentId) {
    let (slot, has_keys) = (me.place.object, me.own().kept.get::<Hold>().keys != 0);
    if let Some(viewer) =
        me.region.viewers.get(agent).filter(|it| has_keys && it.helm.is_in_mouselook)
    {
        me.region.scene.aim_vehicle(slot, viewer.helm.rotation() * glam::Vec3::X);
    }
}

fn raise(me: &mut Acting, agent: AgentId, level: ControlFlags, repeat_at: Instant) -> Option<()> {
    let (id, now) = (me.id, me.region.now);
    let instance = me.region.scripts.instances.get_mut(&id)?;
    let waiting = instance.machine()?.queued("control");
    let hold = instance.own.kept.find::<Hold>().filter(|hold| hold.accepts)?;
    let level = (level & hold.keys()).bits();
    let is_due = match level == hold.level {
        true => level != 0 && now >= repeat_at && waiting == 0,
        false => waiting < MAX_WAITING_CHANGES,
    };
    // Where it may not run it would miss the change, and take a key for held ever after.
    if is_due && me.region.scene.may_run_scripts(instance.own.place.object) {
        let edge = level ^ std::mem::replace(&mut hold.level, level);
        let [level, edge] = [level, edge].map(|keys| keys.cast_signed().into());
        post(me.region, id, event("control", [agent.to_string().into(), level, edge]));
        *me.shared::<Holders>().0.get_mut(&(agent, id))? = Standing::InForce(now + REPEAT);
    }
    Some(())
}

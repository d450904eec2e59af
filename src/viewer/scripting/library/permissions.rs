//! What people let scripts do to them.

use super::chat::spend_line;
use super::dialogs::with_owner_name;
use super::{Acting, Arguments, Ending, Library, Reading, Stop};
use crate::protocol::messages::{
    RevokePermissions, ScriptAnswerYes, ScriptQuestion, script_question,
};
use crate::scene::ObjectSlot;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::kept::Kept;
use crate::viewer::scripting::{ScriptId, control, storing};
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::Duration;

/// As the `PERMISSION_` constants.
pub const DEBIT: i32 = 0x2;
pub const TAKE_CONTROLS: i32 = 0x4;
pub const TRIGGER_ANIMATION: i32 = 0x10;
pub const ATTACH: i32 = 0x20;
pub const TRACK_CAMERA: i32 = 0x400;
pub const CONTROL_CAMERA: i32 = 0x800;
pub const TELEPORT: i32 = 0x1000;
pub const OVERRIDE_ANIMATIONS: i32 = 0x8000;

const FROM_SITTERS: i32 = TAKE_CONTROLS | TRIGGER_ANIMATION | TRACK_CAMERA | CONTROL_CAMERA;
const FROM_WEARERS: i32 = FROM_SITTERS | ATTACH | OVERRIDE_ANIMATIONS;
/// Each question is a window on somebody's screen.
const QUESTIONS: crate::viewer::allowance::Rate =
    crate::viewer::allowance::Rate { burst: 10, each: Duration::from_secs(1) };

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
struct Grant {
    granter: AgentId,
    granted: i32,
    /// What they have yet to answer.
    asked: i32,
    /// It lapses when the object changes hands.
    owner: AgentId,
}

impl Kept for Grant {
    const NAME: &'static str = "permissions";
}

/// The scripts that have asked each person.
#[derive(Default)]
struct Askers(BTreeSet<(AgentId, ScriptId)>);

pub(super) fn register(library: &mut Library) {
    library.starts.push(start);
    library.endings.push(forget);
    library.raises(&["run_time_permissions"]);
    library.act("llRequestPermissions", request);
    library.read("llGetPermissions", |me, _| grant(me).granted);
    library.read("llGetPermissionsKey", |me, _| grant(me).granter);
}

/// An object can be copied any number of times, so out of an inventory it has no hold on anybody
/// but its owner, except to animate them.
fn start(me: &mut Acting) {
    let Some(&mut Grant { granter, .. }) = me.own().kept.find() else { return };
    let id = me.id;
    me.shared::<Askers>().0.insert((granter, id));
    if granter != me.prim().owner && me.is_just_rezzed() {
        withdraw(me, !TRIGGER_ANIMATION);
    }
}

fn grant(me: &mut Reading) -> Grant {
    let owner = me.prim().owner;
    me.own.kept.find::<Grant>().copied().filter(|it| it.owner == owner).unwrap_or_default()
}

/// Who has given the script this permission.
pub(super) fn granter(me: &mut Reading, permission: i32) -> Option<AgentId> {
    Some(grant(me)).filter(|it| it.granted & permission != 0).map(|it| it.granter)
}

/// The script is not told.
pub(super) fn withdraw(me: &mut Acting, permissions: i32) {
    me.own().kept.find::<Grant>().into_iter().for_each(|grant| grant.granted &= !permissions);
}

fn keep(me: &mut Acting, grant: Grant) {
    let (before, id) = (std::mem::replace(me.own().kept.get(), grant), me.id);
    let Askers(askers) = me.shared();
    askers.remove(&(before.granter, id));
    askers.insert((grant.granter, id));
}

fn forget(region: &mut Region, id: ScriptId, ending: Ending) {
    let instance = region.scripts.instances.get_mut(&id).filter(|_| ending != Ending::StateChange);
    if let Some(&mut Grant { granter, .. }) = instance.and_then(|it| it.own.kept.find()) {
        region.scripts.shared.get::<Askers>().0.remove(&(granter, id));
    }
}

/// The script's permissions are to outlast its object's passing to this owner.
pub(super) fn carry_over(me: &mut Acting, owner: AgentId) {
    let before = grant(&mut me.read());
    keep(me, Grant { owner, ..before });
}

/// Takes away what the person gave to the scripts of one object, or of all.
fn revoke(region: &mut Region, agent: AgentId, only: Option<ObjectSlot>, permissions: i32) {
    let Askers(askers) = region.scripts.shared.get();
    let theirs = askers.range((agent, ScriptId(0))..=(agent, ScriptId(u64::MAX)));
    for id in theirs.map(|&(_, id)| id).collect::<Vec<_>>() {
        let me = Acting::of(region, id).filter(|me| only.is_none_or(|it| it == me.place.object));
        let Some(mut me) = me else { continue };
        let before = grant(&mut me.read());
        if before.granted & permissions != 0 {
            let granted = before.granted & !permissions;
            let granter = if granted == 0 { AgentId::NIL } else { agent };
            keep(&mut me, Grant { granter, granted, ..before });
            storing::note_change(region, id);
        }
    }
}

/// For one who has got off the object, or is taking it off.
pub fn part_ways(region: &mut Region, agent: AgentId, slot: ObjectSlot) {
    revoke(region, agent, Some(slot), TAKE_CONTROLS | CONTROL_CAMERA);
}

/// Viewers take back only the right to animate, and name the region to mean every object.
pub fn take_back(region: &mut Region, agent: AgentId, request: RevokePermissions) -> Handled {
    let (named, asked) = (request.data.object_id, request.data.object_permissions as i32);
    let slot = region.scene.objects().slot_of_id(named);
    if slot.is_some() || named.0 == region.local.info.id.0 {
        revoke(region, agent, slot, asked & (TRIGGER_ANIMATION | OVERRIDE_ANIMATIONS));
    }
    Ok(())
}

fn conclude(me: &mut Acting, granter: AgentId, granted: i32) {
    let owner = me.prim().owner;
    keep(me, Grant { granter, granted, asked: 0, owner });
    post(me.region, me.id, event("run_time_permissions", [granted.into()]));
}

fn request(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (agent, asked, scene) = (given.key::<AgentId>(0), given.integer(1), &me.region.scene);
    let Some(avatar) = scene.presences.avatar(agent).filter(|_| asked != 0) else {
        match asked {
            _ if agent.is_nil() => {}
            0 => conclude(me, AgentId::NIL, 0),
            _ => post(me.region, me.id, event("run_time_permissions", [0.into()])),
        }
        return Ok(());
    };
    let unasked = match scene.objects().wearing(me.place.object) {
        Some(worn) if worn.wearer == agent => FROM_WEARERS,
        _ if avatar.seat().is_some_and(|seat| seat.object() == me.place.object) => FROM_SITTERS,
        _ => 0,
    };
    // An NPC agrees to anything for those who may direct it, and does not answer others.
    if asked & !unasked == 0 || scene.may_direct_npc(me.prim().owner, agent) {
        conclude(me, agent, asked);
        return Ok(());
    } else if scene.npc(agent).is_some() {
        return Ok(());
    }
    me.throttle("asking for permissions", QUESTIONS)?;
    spend_line(me)?;
    with_owner_name(me, given, move |me, (first, last)| {
        let owner = me.prim().owner;
        keep(me, Grant { granter: agent, granted: 0, asked, owner });
        let data = script_question::Data {
            task_id: me.prim().id,
            item_id: me.own().item,
            object_name: me.object.root().name.clone(),
            object_owner: format!("{first} {last}"),
            questions: asked,
        };
        me.region.viewers.send(agent, &ScriptQuestion { data, ..ScriptQuestion::default() });
    })
}

/// Only the one who was asked can answer, once, and with no more than was asked. A refusal is 0.
pub fn answer(
    region: &mut Region,
    agent: AgentId,
    ScriptAnswerYes { data, .. }: ScriptAnswerYes,
) -> Handled {
    let id = control::find(region, data.task_id, data.item_id);
    let Some(mut me) = id.and_then(|id| Acting::of(region, id)) else { return Ok(()) };
    let Grant { granter, asked, .. } = grant(&mut me.read());
    if granter == agent && asked != 0 {
        conclude(&mut me, agent, data.questions & asked);
        storing::note_change(me.region, me.id);
    }
    Ok(())
}

//! What people let scripts do to them.

use super::chat::spend_line;
use super::dialogs::with_owner_name;
use super::{Acting, Arguments, Library, Reading, Stop};
use crate::protocol::messages::{ScriptAnswerYes, ScriptQuestion, script_question};
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::kept::Kept;
use crate::viewer::scripting::{control, storing};
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// As the `PERMISSION_` constants.
pub const TAKE_CONTROLS: i32 = 0x4;
pub const TRIGGER_ANIMATION: i32 = 0x10;
pub const ATTACH: i32 = 0x20;
pub const TRACK_CAMERA: i32 = 0x400;
pub const CONTROL_CAMERA: i32 = 0x800;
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

pub(super) fn register(library: &mut Library) {
    library.raises(&["run_time_permissions"]);
    library.act("llRequestPermissions", request);
    library.read("llGetPermissions", |me, _| grant(me).granted);
    library.read("llGetPermissionsKey", |me, _| grant(me).granter);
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

fn conclude(me: &mut Acting, granter: AgentId, granted: i32) {
    let owner = me.prim().owner;
    *me.own().kept.get() = Grant { granter, granted, asked: 0, owner };
    post(me.region, me.id, event("run_time_permissions", [granted.into()]));
}

fn request(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (agent, asked, scene) = (given.key::<AgentId>(0), given.integer(1), &me.region.scene);
    let Some(avatar) = scene.presences.avatar(agent).filter(|_| asked != 0) else {
        conclude(me, AgentId::NIL, 0);
        return Ok(());
    };
    let unasked = match scene.objects().wearing(me.place.object) {
        Some(worn) if worn.wearer == agent => FROM_WEARERS,
        _ if avatar.seat().is_some_and(|seat| seat.object() == me.place.object) => FROM_SITTERS,
        _ => 0,
    };
    if asked & !unasked == 0 {
        conclude(me, agent, asked);
        return Ok(());
    }
    me.throttle("asking for permissions", QUESTIONS)?;
    spend_line(me)?;
    with_owner_name(me, given, move |me, (first, last)| {
        let owner = me.prim().owner;
        *me.own().kept.get() = Grant { granter: agent, granted: 0, asked, owner };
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

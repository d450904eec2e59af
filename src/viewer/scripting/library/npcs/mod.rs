//! NPCs: asking after them and directing them.

mod looks;
mod speech;

use super::animations;
use super::outcome::list;
use super::{Acting, Arguments, Library, Reading, Stop, touch};
use crate::protocol::messages::viewer_effect::Effect;
use crate::scene::{Avatar, Manner, PrimPlace};
use crate::viewer::allowance::Rate;
use crate::viewer::topics::{effects, npcs};
use glam::{Quat, Vec3};
use region_format::{AgentId, AssetId, AssetType, PrimId};
use std::time::Duration;
use uuid::Uuid;

// As the `OS_NPC_` constants.
const NO_FLY: i32 = 1;
const LAND_AT_TARGET: i32 = 2;
const RUNNING: i32 = 4;

/// As much as a viewer shows.
const MAX_ABOUT_BYTES: usize = 1023;
const LOOK_AT_EFFECT: u8 = 14;
const LAST_KIND_OF_LOOK: u8 = 10;
const GESTURES: Rate = Rate { burst: 100, each: Duration::from_millis(20) };
/// In the machine's units.
const COST_PER_NPC: i64 = 200;
const COST_OF_SITTING: i64 = 10_000;

pub(super) fn register(library: &mut Library) {
    looks::register(library);
    speech::register(library);
    register_questions(library);
    register_movement(library);
    direct(library, "osNpcRemove", |me, npc, _| {
        me.afterwards(move |region| _ = npcs::remove(region, npc));
    });
    direct(library, "osNpcSetProfileAbout", |me, npc, given| {
        let about = given.short_text(1, MAX_ABOUT_BYTES).into();
        me.region.local.npcs.edit_card(npc, |card| card.about = about);
    });
    direct(library, "osNpcSetProfileImage", |me, npc, given| {
        if let Some(image) = me.asset(given.text(1), AssetType::TEXTURE) {
            me.region.local.npcs.edit_card(npc, |card| card.image = image);
        }
    });
    direct(library, "osNpcPlayAnimation", |me, npc, given| {
        let source = me.prim().id;
        let found = animation(me, given).zip(me.region.scene.presences.avatar_mut(npc));
        let started = found.map_or(Ok(()), |(id, avatar)| avatar.animations.play(id, source));
        started.map_err(|full| Stop::Mistake(full.to_string()))
    });
    direct(library, "osNpcStopAnimation", |me, npc, given| {
        animations::stop(me, npc, given.text(1));
    });
    direct(library, "osNpcTouch", touch_prim);
    library.act("osNpcLookAt", look_at);
}

/// A function that does nothing unless its first argument is an NPC that the script may direct.
fn direct<R: super::Outcome + 'static>(
    library: &mut Library,
    name: &str,
    act: impl Fn(&mut Acting, AgentId, Arguments) -> R + Send + Sync + 'static,
) {
    library.act(name, move |me, given| match directed(me, given) {
        Some(npc) => act(me, npc, given).into_result().map(drop),
        None => Ok(()),
    });
}

fn directed(me: &Acting, given: Arguments) -> Option<AgentId> {
    Some(given.key(0)).filter(|&npc| me.region.scene.may_direct_npc(me.prim().owner, npc))
}

fn body<'a>(me: &Reading<'a>, given: Arguments) -> Option<&'a Avatar> {
    let npc = given.key(0);
    me.scene.presences.avatar(npc).filter(|_| me.scene.may_direct_npc(me.prim().owner, npc))
}

fn register_questions(library: &mut Library) {
    library.read("osIsNpc", |me, given| me.scene.npc(given.key(0)).is_some());
    library.read("osNpcGetPos", |me, given| body(me, given).map_or(Vec3::ZERO, Avatar::position));
    library
        .read("osNpcGetRot", |me, given| body(me, given).map_or(Quat::IDENTITY, Avatar::rotation));
    // Whatever has no owner, even if it is no NPC, is said to be its own.
    library.read("osNpcGetOwner", |me, given| {
        me.scene.npc(given.key(0)).and_then(|npc| npc.owner).unwrap_or(given.key(0))
    });
    library.read("osGetNPCList", |me, _| {
        let presences = &me.scene.presences;
        me.spent += COST_PER_NPC * presences.npcs().len() as i64;
        let all = presences.npcs().iter().filter_map(|&npc| presences.get(npc));
        all.flat_map(|it| list![it.agent, it.position(), it.name()]).collect::<Vec<_>>()
    });
}

fn register_movement(library: &mut Library) {
    for name in ["osNpcMoveTo", "osNpcMoveToTarget"] {
        direct(library, name, |me, npc, given| {
            let options = if given.values.len() > 2 { given.integer(2) } else { LAND_AT_TARGET };
            let [walks, lands, runs] =
                [NO_FLY, LAND_AT_TARGET, RUNNING].map(|it| options & it != 0);
            me.region.scene.send_npc(npc, given.vector(1), Manner { may_fly: !walks, lands, runs });
        });
    }
    direct(library, "osNpcStopMoveToTarget", |me, npc, _| me.region.scene.halt_npc(npc));
    direct(library, "osNpcSetRot", |me, npc, given| {
        if let Some(avatar) = me.region.scene.presences.avatar_mut(npc) {
            avatar.controls.body_rotation = given.rotation(1);
        }
    });
    direct(library, "osNpcSit", |me, npc, given| {
        me.spent += COST_OF_SITTING;
        if me.region.scene.sit(me.region.now, npc, given.key(1), Vec3::ZERO).is_ok() {
            me.region.scene.halt_npc(npc);
        }
    });
    direct(library, "osNpcStand", |me, npc, _| {
        me.spent += COST_OF_SITTING;
        me.region.scene.stand_up(npc);
    });
}

fn animation(me: &Acting, given: Arguments) -> Option<AssetId> {
    me.asset(given.text(1), AssetType::ANIMATION)
        .or_else(|| animations::named(me, given.text(1)))?
        .non_nil()
}

fn touch_prim(me: &mut Acting, npc: AgentId, given: Arguments) -> Result<(), Stop> {
    me.throttle("touching and looking by NPCs", GESTURES)?;
    let objects = me.region.scene.objects();
    let touched = objects.find(given.key(1)).and_then(|named| {
        let link = match given.integer(2) {
            crate::viewer::scripting::context::LINK_THIS => named.link,
            number => usize::try_from(number).ok()?.saturating_sub(1),
        };
        Some(PrimPlace { link, ..named }).filter(|&place| objects.prim(place).is_some())
    });
    if let Some(place) = touched {
        me.afterwards(move |region| touch::tap(region, npc, place));
    }
    Ok(())
}

/// Anybody's script may turn an NPC's head. The results are OpenSimulator's.
fn look_at(me: &mut Acting, given: Arguments) -> Result<i32, Stop> {
    me.throttle("touching and looking by NPCs", GESTURES)?;
    let scene = &me.region.scene;
    if scene.presences.count() + scene.presences.npcs().len() == 0 {
        return Ok(0);
    }
    let kind = u8::try_from(given.integer(1)).ok().filter(|it| *it <= LAST_KIND_OF_LOOK);
    let Some(kind) = kind else { return Ok(-1) };
    let Ok(npc) = Uuid::try_parse(given.text(0)).map(AgentId) else { return Ok(-2) };
    if scene.npc(npc).is_none() {
        return Ok(-3);
    }
    let Ok(target) = Uuid::try_parse(given.text(2)) else { return Ok(-4) };
    let is_here = scene.presences.get(AgentId(target)).is_some()
        || scene.objects().find(PrimId(target)).is_some();
    if !is_here && !target.is_nil() {
        return Ok(-5);
    }
    let offset = given.vector(3).as_dvec3().to_array().map(f64::to_le_bytes);
    let type_data = [npc.0.as_bytes(), target.as_bytes(), offset.as_flattened(), &[kind]].concat();
    let id = Uuid::new_v4();
    let effect =
        Effect { id, agent_id: npc, r#type: LOOK_AT_EFFECT, type_data, ..Effect::default() };
    effects::show(me.region, effect);
    Ok(0)
}

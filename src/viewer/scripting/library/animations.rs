//! The animations that scripts play on people, and put in place of their gaits'.

use super::outcome::{IntoValue, mistake};
use super::permissions::{OVERRIDE_ANIMATIONS, TRIGGER_ANIMATION, granter};
use super::{Acting, Arguments, Library, Reading, Stop};
use crate::scene::Animations;
use crate::scene::locomotion::Gait;
use crate::viewer::scripting::context::Host;
use region_format::{AgentId, AssetId, AssetType};

/// A state that scripts may name, but that no avatar is ever in.
const STRIDING: &str = "Striding";
const NOT_PERMITTED: &str = "it has no permission to override animations";

pub(super) fn register(library: &mut Library) {
    library.act("llStartAnimation", |me, given| {
        let agent = granter(&mut me.read(), TRIGGER_ANIMATION);
        agent.map_or(Ok(()), |agent| start(me, agent, given.text(0)))
    });
    library.act("llStopAnimation", |me, given| {
        let agent = granter(&mut me.read(), TRIGGER_ANIMATION);
        agent.into_iter().for_each(|agent| stop(me, agent, given.text(0)));
    });
    library.act("osAvatarPlayAnimation", |me, given| start(me, given.key(0), given.text(1)));
    library.act("osAvatarStopAnimation", |me, given| stop(me, given.key(0), given.text(1)));
    library.read("llGetAnimation", |me, given| {
        me.scene.presences.avatar(given.key(0)).map_or("", |avatar| avatar.animations.gait().name())
    });
    library.read("llGetAnimationList", |me, given| {
        let playing = me.scene.presences.avatar(given.key(0)).map(|it| it.animations.playing());
        playing.into_iter().flatten().map(|it| it.animation.into_value()).collect::<Vec<_>>()
    });
    library.act("llSetAnimationOverride", set_override);
    library.act("llResetAnimationOverride", reset_override);
    library.read("llGetAnimationOverride", get_override);
}

/// One that is not to be found is passed over.
fn start(me: &mut Acting, agent: AgentId, name: &str) -> Result<(), Stop> {
    let (id, source) = (named(me, name), me.prim().id);
    let started = animations(me, agent).zip(id).map(|(animations, id)| animations.play(id, source));
    started.unwrap_or(Ok(())).map_err(|full| Stop::Mistake(full.to_string()))
}

pub(super) fn stop(me: &mut Acting, agent: AgentId, name: &str) {
    let id = me.asset(name, AssetType::ANIMATION).or_else(|| named(me, name));
    animations(me, agent).zip(id).into_iter().for_each(|(animations, id)| animations.hush(id));
}

fn set_override(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(agent) = granter(&mut me.read(), OVERRIDE_ANIMATIONS) else {
        return mistake(NOT_PERMITTED);
    };
    let (state, name) = (given.text(0), given.text(1));
    let gait = Gait::named(state);
    if gait.is_none() && !state.eq_ignore_ascii_case(STRIDING) {
        return mistake(format!("there is no state named {state:?}"));
    }
    let Some(id) = named(me, name) else {
        return mistake(format!("there is no animation named {name:?}"));
    };
    if let Some((animations, gait)) = animations(me, agent).zip(gait) {
        animations.set_override(gait, Some(id));
    }
    Ok(())
}

fn reset_override(me: &mut Acting, given: Arguments) {
    let agent = granter(&mut me.read(), OVERRIDE_ANIMATIONS);
    let Some(animations) = agent.and_then(|agent| animations(me, agent)) else { return };
    let gaits: Vec<_> = match given.text(0) {
        "ALL" => animations.overrides().iter().map(|&(gait, _)| gait).collect(),
        state => Gait::named(state).into_iter().collect(),
    };
    gaits.into_iter().for_each(|gait| animations.set_override(gait, None));
}

/// A state that has none gives its own name, and one that another prim set gives nothing.
fn get_override(me: &mut Reading, given: Arguments) -> String {
    let agent = granter(me, OVERRIDE_ANIMATIONS | TRIGGER_ANIMATION);
    let Some(avatar) = agent.and_then(|it| me.scene.presences.avatar(it)) else { return "".into() };
    let (state, gait) = (given.text(0), Gait::named(given.text(0)));
    let name = match gait.and_then(|gait| avatar.animations.override_of(gait)) {
        None => (gait.is_some() || state.eq_ignore_ascii_case(STRIDING)).then_some(state),
        Some(id) => {
            let known = built_in().find(|(_, known)| known.parse() == Ok(id.0)).map(|it| it.0);
            known.or_else(|| Some(&me.prim().inventory.iter().find(|it| it.asset == id)?.name))
        }
    };
    name.unwrap_or_default().into()
}

fn animations<'a>(me: &'a mut Acting, agent: AgentId) -> Option<&'a mut Animations> {
    Some(&mut me.region.scene.presences.avatar_mut(agent)?.animations)
}

/// One in the prim, or else a built-in one. A key will not do, as it would get round permissions.
pub(super) fn named(host: &Host, name: &str) -> Option<AssetId> {
    let item = host.item_named(name).filter(|it| it.asset_type == AssetType::ANIMATION);
    item.map(|item| item.asset).or_else(|| {
        built_in().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1.parse().ok().map(AssetId)
    })
}

/// Each one's name, and the id that viewers know it by.
fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("animations.txt").lines().filter_map(|row| row.split_once(' '))
}

//! The animations that scripts play on people.

use super::outcome::{IntoValue, mistake};
use super::permissions::{TRIGGER_ANIMATION, granter};
use super::{Acting, Library, Stop};
use crate::scene::Animations;
use region_format::{AssetId, AssetType};

pub(super) fn register(library: &mut Library) {
    library.act("llStartAnimation", |me, given| {
        let found = me.item_named(given.text(0)).filter(|it| it.asset_type == AssetType::ANIMATION);
        let Some(id) = found.map(|item| item.asset).or_else(|| built_in(given.text(0))) else {
            return mistake(format!("there is no animation named {:?}", given.text(0)));
        };
        let started = animations(me).map(|animations| animations.start(id));
        started.unwrap_or(Ok(())).map_err(|full| Stop::Mistake(full.to_string()))
    });
    library.act("llStopAnimation", |me, given| {
        let id = me.asset(given.text(0), AssetType::ANIMATION).or_else(|| built_in(given.text(0)));
        animations(me).zip(id).into_iter().for_each(|(animations, id)| animations.stop(id));
    });
    library.read("llGetAnimation", |me, given| {
        me.scene.presences.avatar(given.key(0)).map_or("", |avatar| avatar.animations.gait().name())
    });
    library.read("llGetAnimationList", |me, given| {
        let playing = me.scene.presences.avatar(given.key(0)).map(|it| it.animations.playing());
        playing.into_iter().flatten().map(|it| it.animation.into_value()).collect::<Vec<_>>()
    });
}

/// Those of the person who has given permission, if they are here.
fn animations<'a>(me: &'a mut Acting) -> Option<&'a mut Animations> {
    let agent = granter(&mut me.read(), TRIGGER_ANIMATION)?;
    Some(&mut me.region.scene.presences.avatar_mut(agent)?.animations)
}

/// Each row is a name and the id that viewers know it by.
pub(super) fn built_in(name: &str) -> Option<AssetId> {
    let mut rows = include_str!("animations.txt").lines().filter_map(|row| row.split_once(' '));
    rows.find(|(known, _)| known.eq_ignore_ascii_case(name))?.1.parse().ok().map(AssetId)
}

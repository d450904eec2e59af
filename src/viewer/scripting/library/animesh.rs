//! The animations that an animated mesh plays.

use super::animations::named;
use super::outcome::{IntoValue, mistake};
use super::{Acting, Library};
use crate::protocol::object_animations::{MAX_PLAYING, Playlist};
use region_format::AssetId;

pub(super) fn register(library: &mut Library) {
    library.act("llStartObjectAnimation", |me, given| {
        let name = given.text(0);
        let Some(id) = named(me, name) else {
            return Ok(());
        };
        match change(me, |playlist| playlist.start(id, name)) {
            true => Ok(()),
            false => mistake(format!("a prim may play {MAX_PLAYING} animations at once")),
        }
    });
    library.act("llStopObjectAnimation", |me, given| {
        let (name, id) = (given.text(0), given.key::<AssetId>(0));
        change(me, |it| {
            it.playing.retain(|it| it.asset != id && !it.name.eq_ignore_ascii_case(name))
        });
    });
    library.act("osClearObjectAnimations", |me, _| change(me, |it| it.playing.drain(..).count()));
    library.read("llGetObjectAnimationNames", |me, _| {
        Vec::from_iter(Playlist::of(me.prim()).playing.into_iter().map(|it| it.name.into_value()))
    });
}

fn change<T>(me: &mut Acting, edit: impl FnOnce(&mut Playlist) -> T) -> T {
    let mut playlist = Playlist::of(me.prim());
    let result = edit(&mut playlist);
    if playlist != Playlist::of(me.prim()) {
        me.edit(|prim| playlist.put_in(prim));
    }
    result
}

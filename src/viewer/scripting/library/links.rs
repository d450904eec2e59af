//! The prims of a script's linkset, and messages between them.

use super::{Acting, Arguments, Library, Reading};
use crate::scene::PrimPlace;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::context::LINK_THIS;
use region_format::AgentId;
use uuid::Uuid;

/// In the machine's units.
const COST_PER_RECIPIENT: i64 = 100;

pub(super) fn register(library: &mut Library) {
    library.raises(&["link_message"]);
    library.act("llMessageLinked", message);
    library.read("llGetLinkNumber", |me, _| me.link_number(me.place.link));
    library.read("llGetNumberOfPrims", |me, _| {
        me.object.prims().len() + me.scene.riders(me.place.object).len()
    });
    library.read("llGetLinkKey", |me, given| linked(me, given.integer(0)).unwrap_or_default().0);
    library.read("llGetLinkName", |me, given| {
        linked(me, given.integer(0)).map_or_else(|| AgentId::NIL.to_string(), |(_, name)| name)
    });
}

/// The key and name of a prim, or of a sitter: they are numbered after the prims.
fn linked(me: &Reading, number: i32) -> Option<(Uuid, String)> {
    let index = match number {
        LINK_THIS => me.place.link,
        _ => usize::try_from(number).ok()?.saturating_sub(1),
    };
    let prims = me.object.prims();
    if let Some(prim) = prims.get(index) {
        return Some((prim.id.0, prim.name.clone()));
    }
    let sitter = *me.scene.riders(me.place.object).get(index - prims.len())?;
    Some((sitter.0, me.scene.presences.get(sitter)?.name()))
}

fn message(me: &mut Acting, given: Arguments) {
    let [_, number, text, key] = given.values else { return };
    let sender = me.link_number(me.place.link).into();
    let message = event("link_message", [sender, number.clone(), text.clone(), key.clone()]);
    let places = me.links(given.integer(0)).into_iter().map(|link| PrimPlace { link, ..me.place });
    let recipients: Vec<_> = places.flat_map(|place| me.region.scripts.in_prim(place)).collect();
    me.spent += COST_PER_RECIPIENT * recipients.len() as i64;
    recipients.into_iter().for_each(|id| post(me.region, id, message.clone()));
}

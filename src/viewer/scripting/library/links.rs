//! The prims of a script's linkset, and messages between them.

use super::{Acting, Arguments, Library, Reading};
use crate::scene::{PrimPlace, Scene};
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::context::{Host, LINK_ALL_CHILDREN, LINK_SET};
use region_format::AgentId;
use std::cell::OnceCell;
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
    library.read("llGetLinkKey", |me, given| {
        linked(me.scene, me, given.integer(0)).unwrap_or_default().0
    });
    library.read("llGetLinkName", |me, given| {
        linked(me.scene, me, given.integer(0))
            .map_or_else(|| AgentId::NIL.to_string(), |(_, name)| name)
    });
    library.read("llGetObjectLinkKey", |me, given| {
        let other = Host::named(me.scene, given.key(0));
        other.and_then(|other| linked(me.scene, &other, given.integer(1))).unwrap_or_default().0
    });
    library.read("osGetLinkNumber", |me, given| number_of(me, given.text(0)).unwrap_or(-1));
    library.read("osGetPrimCount", |me, given| {
        meant(me, given).map_or(0, |it| it.object.prims().len())
    });
}

/// The prim of a key, or without one the script's own.
fn meant(me: &Reading, given: Arguments) -> Option<Host> {
    if given.values.is_empty() {
        Some(Host::clone(me))
    } else {
        Host::named(me.scene, given.key(0))
    }
}

/// The people whom a link number or a `LINK_` constant stands for: they are numbered after the
/// prims. `riders` saves looking through the region's people twice in a call.
pub fn sitters<'a>(
    scene: &Scene,
    host: &Host,
    number: i32,
    riders: &'a OnceCell<Vec<AgentId>>,
) -> &'a [AgentId] {
    let all = || riders.get_or_init(|| scene.riders(host.place.object));
    match usize::try_from(number).map(|it| it.checked_sub(host.object.prims().len() + 1)) {
        Ok(Some(index)) => all().get(index..=index).unwrap_or_default(),
        _ if (LINK_ALL_CHILDREN..=LINK_SET).contains(&number) => all(),
        _ => &[],
    }
}

/// The key and name of one prim or sitter.
fn linked(scene: &Scene, host: &Host, number: i32) -> Option<(Uuid, String)> {
    if let Some(prim) = host.linked_prim(number) {
        return Some((prim.id.0, prim.name.clone()));
    }
    let sitter = *sitters(scene, host, number.max(0), &OnceCell::new()).first()?;
    Some((sitter.0, scene.presences.get(sitter)?.name()))
}

/// The names that prims are made with stand for none.
fn number_of(me: &Reading, name: &str) -> Option<i32> {
    let prims = me.object.prims();
    if ["", "Object", "Primitive"].contains(&name) {
        return None;
    } else if let Some(index) = prims.iter().position(|prim| prim.name == name) {
        return Some(me.link_number(index));
    }
    let is_named =
        |&agent: &AgentId| me.scene.presences.get(agent).is_some_and(|it| it.name() == name);
    let index = me.scene.riders(me.place.object).iter().position(is_named)?;
    Some((prims.len() + index + 1) as i32)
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

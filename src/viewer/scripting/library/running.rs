//! A script's say over itself and the others in its prim.

use super::outcome::mistake;
use super::{Acting, Arguments, Library, Stop};
use crate::viewer::scripting::{ScriptId, control};

/// In the machine's units.
const COST_OF_RESET: i64 = 2_000;

pub(super) fn register(library: &mut Library) {
    library.read("llGetStartParameter", |me, _| me.own.start_parameter);
    library.read("llGetScriptName", |me, _| {
        me.item().map(|item| item.name.clone()).unwrap_or_default()
    });
    library.act("llGetScriptState", |me, given| {
        named(me, given.text(0)).map(|id| control::is_running(me.region, id))
    });
    library.act("llSetScriptState", |me, given| {
        let runs = given.integer(1) != 0;
        me.pay_for_copy();
        named(me, given.text(0))
            .map(|id| me.afterwards(move |it| control::set_running(it, id, runs)))
    });
    library.act("llResetOtherScript", |me, given| {
        named(me, given.text(0)).map(|id| me.afterwards(move |region| control::reset(region, id)))
    });
    library.act("osResetAllScripts", reset_all);
    // An attachment stays, and its script goes on.
    library.act("llDie", |me, _| {
        let slot = me.place.object;
        me.afterwards(move |region| _ = region.scene.remove_object(slot));
    });
}

/// As with `llResetScript`, the caller goes on if it is only just starting.
fn reset_all(me: &mut Acting, given: Arguments) {
    let (caller, scripts) = (me.id, &me.region.scripts);
    let all: Vec<_> = match given.integer(0) {
        0 => scripts.in_prim(me.place).collect(),
        _ => scripts.in_object(me.place.object).collect(),
    };
    me.spent += COST_OF_RESET * all.len() as i64;
    me.afterwards(move |region| {
        let machine = region.scripts.instances.get(&caller).and_then(|it| it.machine());
        let spared = machine.is_some_and(|it| it.is_starting()).then_some(caller);
        all.into_iter().filter(|&id| Some(id) != spared).for_each(|id| control::reset(region, id));
    });
}

fn named(me: &Acting, name: &str) -> Result<ScriptId, Stop> {
    let (item, scripts) = (me.item_named(name).map(|item| item.id), &me.region.scripts);
    let is_it = |id: &ScriptId| scripts.instances.get(id).map(|it| it.own.item) == item;
    let found = scripts.in_prim(me.place).find(is_it);
    found.map_or_else(|| mistake(format!("there is no script named {name:?}")), Ok)
}

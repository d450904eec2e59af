//! The names and values that all the scripts of an object share.
//!
//! A change goes into the object at once, and to the disk with the state of the script that made it.

use super::listen_patterns::Pattern;
use super::outcome::{list, mistake};
use super::{Acting, Arguments, Ending, Library, Stop};
use crate::scene::ObjectSlot;
use crate::scene::building::Keep;
use crate::script::Value;
use crate::viewer::scripting::agenda::{event, post_to_object};
use region_format::LinksetData;
use rustc_hash::FxHashMap;
use std::sync::Arc;

const LINKSETDATA_OK: i32 = 0;
/// Room for a few hundred characters and classes.
const MAX_PATTERN_BYTES: usize = 1 << 10;
/// In the machine's units.
const COST_PER_NAME: usize = 20;
const COST_PER_NAME_DECODED: usize = 150;

/// As the `LINKSETDATA_` constants.
#[derive(Clone, Copy)]
enum Action {
    Reset,
    Update,
    Delete,
    DeleteMany,
}

/// Each object's data, with the element that it was read from or written to.
#[derive(Default)]
struct Decoded(FxHashMap<ObjectSlot, (Option<Arc<str>>, LinksetData)>);

pub(super) fn register(library: &mut Library) {
    library.raises(&["linkset_data"]);
    library.endings.push(|region, id, ending| {
        let scripts = &mut region.scripts;
        if let Some(instance) = scripts.instances.get(&id).filter(|_| ending == Ending::Removal) {
            scripts.shared.get::<Decoded>().0.remove(&instance.own.place.object);
        }
    });
    library.act("llLinksetDataAvailable", |me, _| data(me).available());
    library.act("llLinksetDataCountKeys", |me, _| data(me).names().len());
    // A password that is not given reads as empty.
    for name in ["llLinksetDataRead", "llLinksetDataReadProtected"] {
        library.act(name, |me, given| {
            data(me).read(given.text(0), given.text(1)).unwrap_or_default().to_owned()
        });
    }
    for name in ["llLinksetDataDelete", "llLinksetDataDeleteProtected"] {
        library.act(name, |me, given| write(me, [given.text(0), "", given.text(1)], ""));
    }
    library.act("llLinksetDataWrite", |me, given| {
        write(me, [given.text(0), given.text(1), ""], given.text(1))
    });
    library.act("llLinksetDataWriteProtected", |me, given| {
        write(me, [given.text(0), given.text(1), given.text(2)], "")
    });
    library.act("llLinksetDataReset", |me, _| {
        if std::mem::take(data(me)).used() > 0 {
            publish(me, Action::Reset, "", "");
        }
    });
    library.act("llLinksetDataListKeys", |me, given| {
        let count = data(me).names().len();
        me.spent += (COST_PER_NAME * count) as i64;
        page(data(me).names(), given)
    });
    library.act("llLinksetDataCountFound", |me, given| found(me, given).map(|names| names.len()));
    library.act("llLinksetDataFindKeys", |me, given| {
        found(me, given).map(|names| page(names.iter().map(String::as_str), given.after(1)))
    });
    library.act("llLinksetDataDeleteFound", delete_found);
}

fn element(me: &Acting) -> Option<Arc<str>> {
    LinksetData::element_of(me.region.scene.objects().get(me.place.object)?).cloned()
}

/// Whoever changes it must [`publish`] it.
fn data<'a>(me: &'a mut Acting) -> &'a mut LinksetData {
    let (slot, stored) = (me.place.object, element(me));
    let decoded = me.region.scripts.shared.get::<Decoded>();
    let (known, data) = decoded.0.entry(slot).or_default();
    if known.as_ref().map(Arc::as_ptr) != stored.as_ref().map(Arc::as_ptr) {
        let object = me.region.scene.objects().get(slot);
        (*known, *data) = (stored, object.map(|it| LinksetData::of(it)).unwrap_or_default());
        me.spent += (data.used() + COST_PER_NAME_DECODED * data.names().len()) as i64;
    }
    data
}

fn publish(me: &mut Acting, action: Action, name: &str, value: &str) {
    let slot = me.place.object;
    me.pay_for_copy();
    let (known, data) = me.region.scripts.shared.get::<Decoded>().0.entry(slot).or_default();
    me.region.scene.annotate(slot, Keep::Later, |object| {
        data.put_in(object);
        *known = LinksetData::element_of(object).cloned();
    });
    let cost = data.used() + COST_PER_NAME * data.names().len();
    me.spent += cost as i64;
    let arguments = [(action as i32).into(), name.into(), value.into()];
    post_to_object(me.region, slot, &event("linkset_data", arguments));
}

/// `shown` is what the event says of the value.
fn write(me: &mut Acting, [name, value, password]: [&str; 3], shown: &str) -> i32 {
    let action = if value.is_empty() { Action::Delete } else { Action::Update };
    if let Err(cause) = data(me).write(name, value, password) {
        return cause as i32;
    }
    publish(me, action, name, shown);
    LINKSETDATA_OK
}

/// By a start and a count, of which less than one means all.
fn page<'a>(names: impl Iterator<Item = &'a str>, given: Arguments) -> Vec<Value> {
    let count = usize::try_from(given.integer(1)).ok().filter(|count| *count > 0);
    let names = names.skip(given.integer(0).try_into().unwrap_or(0));
    names.take(count.unwrap_or(usize::MAX)).map(Value::from).collect()
}

/// The names that the first argument matches.
fn found(me: &mut Acting, given: Arguments) -> Result<Vec<String>, Stop> {
    let source = given.text(0);
    if source.is_empty() {
        return Ok(Vec::new());
    }
    let Some(pattern) =
        (source.len() <= MAX_PATTERN_BYTES).then(|| Pattern::new(source).ok()).flatten()
    else {
        return mistake("the pattern is malformed, too large or not supported");
    };
    let steps: i64 = data(me).names().map(|name| i64::from(pattern.steps(name))).sum();
    me.spent += Pattern::COST + steps;
    Ok(data(me).names().filter(|name| pattern.is_in(name)).map(String::from).collect())
}

fn delete_found(me: &mut Acting, given: Arguments) -> Result<Vec<Value>, Stop> {
    let (names, data) = (found(me, given)?, data(me));
    let (deleted, protected): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| data.write(name, "", given.text(1)).is_ok());
    if !deleted.is_empty() {
        publish(me, Action::DeleteMany, &deleted.join(","), "");
    }
    Ok(list![deleted.len(), protected.len()])
}

//! An object as it goes between simulators: its XML2, and beside that its scripts' state.
//!
//! The state is kept among the object's unknown elements, as an inventory asset holds it.

use super::{Dialect, Element, Writer, XmlError, read_object, with_root, write_object};
use crate::{ItemId, Object, UnknownElement};
use uuid::Uuid;

const SAVED: &str = "GroupScriptStates";
/// Holds, as text, a state that could not be made again from the saved form.
const VERBATIM: &str = "ScriptDataAsSent";

/// `state` is empty if the object has no running script.
pub fn read_travelling(xml: &str, state: &str) -> Result<Object, XmlError> {
    let (mut object, _) = read_object(xml.as_bytes())?;
    if state.is_empty() {
        return Ok(object);
    }
    forget_foreign_states(&mut object);
    let saved = with_root(state.as_bytes(), "ScriptData", to_saved).ok().flatten();
    if saved.as_ref().and_then(to_sent).as_deref() != Some(state) {
        let mut out = Writer::new(Dialect::Object);
        out.escaped(VERBATIM, state);
        object.unknown.push(UnknownElement { name: VERBATIM.into(), xml: out.finish().into() });
    }
    object.unknown.extend(saved);
    Ok(object)
}

/// The XML, and the state if there is any.
pub fn write_travelling(object: &Object) -> (String, Option<String>) {
    let kept = |name| object.unknown.iter().find(|kept| kept.name == name);
    let text = |kept: &UnknownElement| {
        with_root(kept.xml.as_bytes(), VERBATIM, |root| root.text().to_owned()).ok()
    };
    let state = kept(VERBATIM).and_then(text).or_else(|| to_sent(kept(SAVED)?));
    if state.is_none() {
        return (write_object(object), None);
    }
    let mut bare = object.clone();
    forget_foreign_states(&mut bare);
    (write_object(&bare), state)
}

/// Drops OpenSimulator's states, which are stale once the scripts have run here.
pub fn forget_foreign_states(object: &mut Object) {
    object.unknown.retain(|kept| kept.name != SAVED && kept.name != VERBATIM);
}

/// The items whose scripts OpenSimulator's states say are stopped, by the ids that they had then.
pub fn stopped_elsewhere(object: &Object) -> Vec<ItemId> {
    let stopped = |saved: Element<'_>| {
        let running = saved.child("State")?.child("ScriptState")?.child("Running")?;
        running.text().trim().eq_ignore_ascii_case("false").then_some(())?;
        Uuid::try_parse(&saved.attribute("UUID")?).ok().map(ItemId)
    };
    let saved = object.unknown.iter().find(|kept| kept.name == SAVED);
    let read = |root: Element<'_>| root.children().filter_map(stopped).collect();
    saved.and_then(|it| with_root(it.xml.as_bytes(), SAVED, read).ok()).unwrap_or_default()
}

fn to_saved(root: Element<'_>) -> Option<UnknownElement> {
    let wrapped = |state: Element<'_>| {
        let item = Uuid::try_parse(&state.attribute("UUID")?).ok()?;
        Some(format!(r#"<SavedScriptState UUID="{item}">{}</SavedScriptState>"#, state.xml()))
    };
    let states: String = root.child("ScriptStates")?.children().filter_map(wrapped).collect();
    Some(UnknownElement { name: SAVED.into(), xml: format!("<{SAVED}>{states}</{SAVED}>").into() })
}

/// `None` for the oldest saved form, which OpenSimulator reads only from within the object.
fn to_sent(saved: &UnknownElement) -> Option<String> {
    let states = with_root(saved.xml.as_bytes(), SAVED, |root| {
        root.children().map(|it| Some(it.child("State")?.xml())).collect::<Option<String>>()
    });
    let states = states.ok()??;
    Some(format!(
        r#"<?xml version="1.0"?><ScriptData><ScriptStates>{states}</ScriptStates></ScriptData>"#
    ))
}

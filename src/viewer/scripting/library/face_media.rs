//! Web pages on a prim's faces.

use super::outcome::IntoValue;
use super::rules::Rules;
use super::shapes::side_count;
use super::{Acting, Arguments, Library, Reading, Stop};
use crate::protocol::llsd::Llsd;
use crate::protocol::media::{self, FIELDS, Field};
use crate::script::Value;
use crate::viewer::scripting::context::{Host, LINK_THIS};
use region_format::AgentId;

/// As the `STATUS_` constants.
const OK: i32 = 0;
const MALFORMED: i32 = 1000;
const OUT_OF_BOUNDS: i32 = 1002;
const NOT_FOUND: i32 = 1003;
/// There are 15 rules, but a list may repeat them.
const MAX_VALUES: usize = 256;
/// In the machine's units: a prim's media are kept as XML.
const COST: i64 = 20_000;

pub(super) fn register(library: &mut Library) {
    library.act_on_links(["llSetPrimMediaParams", "llSetLinkMedia"], set);
    library.act_on_links(["llClearPrimMedia", "llClearLinkMedia"], |me, link, given| {
        let Some((_, face)) = find(me, link, given) else { return NOT_FOUND };
        put(me, link, face, &Llsd::Undef)
    });
    library.read("llGetPrimMediaParams", |me, given| get(me, LINK_THIS, given));
    library.read("llGetLinkMedia", |me, given| get(me, given.integer(0), given.after(1)));
}

/// What is on the face that the first argument names, and that face.
fn find(host: &Host, link: i32, given: Arguments) -> Option<(Llsd, u8)> {
    let prim = host.linked_prim(link)?;
    let face = u8::try_from(given.integer(0)).ok().filter(|&face| face < side_count(prim))?;
    Some((media::entries(prim).into_iter().nth(face.into()).unwrap_or_default(), face))
}

fn field(rule: i32) -> Option<(&'static str, Field)> {
    FIELDS.get(usize::try_from(rule).ok()?).copied()
}

fn set(me: &mut Acting, link: i32, given: Arguments) -> Result<i32, Stop> {
    let Some((entry, face)) = find(me, link, given) else { return Ok(NOT_FOUND) };
    let (mut entry, mut rules) = (entry.as_map().clone(), Rules(given.list(1)));
    if rules.0.len() > MAX_VALUES {
        return Ok(MALFORMED);
    }
    while let Some(rule) = rules.number()?.filter(|_| !rules.0.is_empty()) {
        let Some((key, kind)) = field(rule) else { return Ok(MALFORMED) };
        let is_text = matches!(kind, Field::Url | Field::Patterns);
        let values = rules.values(rule, if is_text { "s" } else { "i" })?;
        let value = given.with(&values);
        let patterns = value.text(0).split(',').map(str::trim).filter(|it| !it.is_empty());
        entry.insert(
            key.into(),
            match kind {
                Field::Switch => (value.integer(0) != 0).into(),
                Field::Number => value.integer(0).into(),
                Field::Url => value.text(0).into(),
                Field::Patterns => patterns.collect(),
            },
        );
    }
    Ok(media::tidied(&entry.into()).map_or(OUT_OF_BOUNDS, |entry| put(me, link, face, &entry)))
}

fn put(me: &mut Acting, link: i32, face: u8, entry: &Llsd) -> i32 {
    me.spent += COST;
    me.edit_links(link, |prim| media::change(prim, AgentId::NIL, [(face, entry.clone())]));
    OK
}

fn get(me: &mut Reading, link: i32, given: Arguments) -> Vec<Value> {
    me.spent += COST;
    let Some((entry @ Llsd::Map(_), _)) = find(me, link, given) else { return Vec::new() };
    let read = |rule: &Value| {
        let (key, kind) = field(rule.integer())?;
        Some(match kind {
            Field::Switch => entry[key].as_bool().into_value(),
            Field::Number => entry[key].as_i32().into_value(),
            Field::Url => entry[key].to_text().into_value(),
            Field::Patterns => {
                let patterns = entry[key].as_array().iter().map(|it| escaped(it.as_str()));
                patterns.collect::<Vec<_>>().join(", ").into_value()
            }
        })
    };
    let values: Option<Vec<_>> = given.list(1).iter().take(MAX_VALUES).map(read).collect();
    values.unwrap_or_else(|| vec![MALFORMED.into()])
}

/// As part of a URL, and not of a form.
fn escaped(pattern: &str) -> String {
    let in_form: String = form_urlencoded::byte_serialize(pattern.as_bytes()).collect();
    in_form.replace('+', "%20").replace('*', "%2A").replace("%7E", "~")
}

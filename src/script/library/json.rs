//! The JSON functions.

use super::super::convert::parse_float;
use super::super::value::{List, Value};
use super::json_text::{self, Json, MAX_DEPTH};
use super::{Arguments, Pure, ok};

const INVALID: &str = "\u{fdd0}";
const OBJECT: &str = "\u{fdd1}";
const ARRAY: &str = "\u{fdd2}";
const NUMBER: &str = "\u{fdd3}";
const STRING: &str = "\u{fdd4}";
const NULL: &str = "\u{fdd5}";
const TRUE: &str = "\u{fdd6}";
const FALSE: &str = "\u{fdd7}";
const DELETE: &str = "\u{fdd8}";
/// A string in OpenSimulator, and an integer in Second Life.
const APPEND: &str = "-1";

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llJson2List" => |a| ok(to_list(a).unwrap_or_else(|| vec![INVALID.into()].into())),
        "llList2Json" => |a| ok(from_list(a).as_deref().unwrap_or(INVALID)),
        "llJsonGetValue" => |a| ok(get(a).as_ref().map_or(INVALID.into(), text_of)),
        "llJsonValueType" => |a| ok(get(a).as_ref().map_or(INVALID, type_of)),
        "llJsonSetValue" => |a| ok(set(a).as_deref().unwrap_or(INVALID)),
        _ => return None,
    })
}

fn parse(a: &Arguments, text: &str) -> Option<Json> {
    a.add_work(16 * text.len());
    json_text::parse(text)
}

fn type_of(json: &Json) -> &str {
    match json {
        Json::Null => NULL,
        Json::Boolean(true) => TRUE,
        Json::Boolean(false) => FALSE,
        Json::Integer(_) | Json::Float(_) => NUMBER,
        Json::String(text) if [NULL, TRUE, FALSE].contains(&&**text) => text,
        Json::String(_) => STRING,
        Json::Array(_) => ARRAY,
        Json::Object(_) => OBJECT,
    }
}

fn text_of(json: &Json) -> String {
    match json {
        Json::Null | Json::Boolean(_) => type_of(json).into(),
        Json::String(text) => text.clone(),
        Json::Float(number) => {
            let text = Value::Float(*number).to_string();
            let short = text.trim_end_matches('0');
            text[..short.len() + usize::from(short.ends_with('.'))].into()
        }
        _ => json.to_string(),
    }
}

fn to_list(a: &Arguments) -> Option<List> {
    let text = a.text(0);
    let item = |json: &Json| match json {
        Json::Integer(number) => i32::try_from(*number).ok().map(Value::from),
        Json::Float(number) => Some((*number).into()),
        _ => Some(text_of(json).into()),
    };
    match parse(a, text).filter(|_| text.starts_with(['[', '{'])) {
        Some(Json::Array(items)) => items.iter().map(item).collect(),
        Some(Json::Object(members)) => members
            .iter()
            .flat_map(|(key, value)| [Some(key.as_str().into()), item(value)])
            .collect(),
        _ => Some(
            Some(text)
                .filter(|text| !text.is_empty())
                .into_iter()
                .map(|text| text.clone().into())
                .collect(),
        ),
    }
}

/// The three words of JSON, as they are written or as constants.
fn word(text: &str) -> Option<Json> {
    match text {
        NULL | "null" => Some(Json::Null),
        TRUE | "true" => Some(Json::Boolean(true)),
        FALSE | "false" => Some(Json::Boolean(false)),
        _ => None,
    }
}

fn from_list(a: &Arguments) -> Option<String> {
    let quote =
        |text: &str| json_text::quote(text, |character| character >= ' ').replace('/', "\\/");
    let encode = |item: &Value| match item {
        Value::Integer(number) => number.to_string(),
        Value::Float(number) if number.is_finite() => json_text::shortest(*number),
        Value::Float(number) => quote(if number.is_nan() { "NaN" } else { "Inf" }),
        // What looks like JSON is trusted to be.
        Value::String(text) if text.trim().starts_with(['{', '[']) => text.trim().into(),
        Value::String(text) => {
            word(text.trim()).map_or_else(|| quote(text.trim()), |word| word.to_string())
        }
        _ => quote(&item.to_string()),
    };
    let member = |pair: &[Value]| match pair {
        [Value::String(key), value] => Some(format!("{}:{}", quote(key), encode(value))),
        _ => None,
    };
    let items = a.printed_list(1);
    match &**a.text(0) {
        ARRAY => Some(format!("[{}]", items.iter().map(encode).collect::<Vec<_>>().join(","))),
        OBJECT => Some(format!(
            "{{{}}}",
            items.chunks(2).map(member).collect::<Option<Vec<_>>>()?.join(",")
        )),
        _ => None,
    }
}

fn get(a: &Arguments) -> Option<Json> {
    let (text, path) = (a.text(0), a.list(1));
    let json = parse(a, text).filter(|_| path.is_empty() || text.starts_with(['[', '{']))?;
    path.iter().try_fold(json, |json, step| match (json, step) {
        (Json::Array(items), Value::Integer(index)) => {
            items.into_iter().nth(usize::try_from(*index).ok()?)
        }
        (Json::Object(members), Value::String(key)) => {
            members.into_iter().find(|(name, _)| name == &**key).map(|(_, value)| value)
        }
        _ => None,
    })
}

fn set(a: &Arguments) -> Option<String> {
    let (text, path) = (a.text(0), a.list(1));
    let mut json = if text.is_empty() { Json::Array(Vec::new()) } else { parse(a, text)? };
    let value = Some(&**a.text(2)).filter(|value| *value != DELETE).map(leaf);
    if path.len() > MAX_DEPTH {
        return None;
    }
    put(&mut json, if path.is_empty() { &[Value::Integer(0)] } else { path }, value)?;
    let text = json.to_string();
    // With no path, OpenSimulator sets the first item and then drops the brackets.
    Some(if path.is_empty() { text.get(1..text.len() - 1)?.into() } else { text })
}

fn leaf(text: &str) -> Json {
    let digits = if text.starts_with(',') { text.into() } else { text.replace(',', "") };
    let number =
        parse_float(&digits).filter(|number| number.is_finite()).map(|number| {
            match digits.trim().parse() {
                Ok(whole) => Json::Integer(whole),
                Err(_) if number.abs() >= 1e15 => Json::Float(number),
                Err(_) if number.fract() == 0.0 && !text.contains('.') => {
                    Json::Integer(number as i64)
                }
                Err(_) => Json::Float((number * 1e6).round() / 1e6),
            }
        });
    word(text).or(number).unwrap_or_else(|| Json::String(text.into()))
}

/// The arrays and objects of a path that does not exist yet, around the value.
fn grow(path: &[Value], value: Option<Json>) -> Option<Json> {
    path.iter().rev().try_fold(value?, |inner, step| match step {
        Value::String(key) if &**key != APPEND => {
            Some(Json::Object(vec![(key.to_string(), inner)]))
        }
        Value::String(_) | Value::Integer(0) => Some(Json::Array(vec![inner])),
        _ => None,
    })
}

/// No value means to delete. `None` is a path that cannot be followed.
fn put(json: &mut Json, path: &[Value], value: Option<Json>) -> Option<()> {
    let Some((step, rest)) = path.split_first() else { return value.map(|value| *json = value) };
    let deletes_here = value.is_none() && rest.is_empty();
    match (&mut *json, step) {
        (Json::Array(items), Value::Integer(index)) => match usize::try_from(*index).ok()? {
            index if index == items.len() => items.push(grow(rest, value)?),
            index if index < items.len() && deletes_here => drop(items.remove(index)),
            index => put(items.get_mut(index)?, rest, value)?,
        },
        (Json::Array(items), Value::String(key)) if &**key == APPEND => {
            items.push(grow(rest, value)?)
        }
        (Json::Object(members), Value::String(key)) => {
            match members.iter().position(|(name, _)| name == &**key) {
                Some(place) if deletes_here => drop(members.remove(place)),
                Some(place) => put(&mut members[place].1, rest, value)?,
                None => members.push((key.to_string(), grow(rest, value)?)),
            }
        }
        // A step of the wrong type replaces only an array of under two items, or an object by item 0.
        (Json::Array(items), Value::String(_)) if items.len() >= 2 => drop(value?),
        (Json::Object(_), Value::Integer(index)) if *index != 0 => drop(value?),
        (Json::Null, _) => return None,
        _ => *json = grow(path, value)?,
    }
    Some(())
}

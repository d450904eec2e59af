//! OpenSimulator's JSON: defaults are left out, and many numbers are strings.

use crate::services::{Tick, Unread};
use glam::{Quat, Vec3, Vec4};
use serde_json::{Map, Value};
use std::str::FromStr;
use uuid::Uuid;

/// Each takes many times its length in memory. An avatar has about a thousand.
const MAX_VALUES: usize = 500_000;
/// For each field that goes on unread. The longest, 2,000 friends who are online, fits.
const MAX_UNREAD_BYTES: usize = 96 << 10;
/// Viewers are sent names and titles with a length of one byte.
const MAX_LABEL_BYTES: usize = 254;
const NIL: &str = "00000000-0000-0000-0000-000000000000";
pub const TICK: &str = "heartland_tick";

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub String);

impl Malformed {
    pub fn field(name: &str) -> Self {
        Self(format!("its {name} is missing or unreadable"))
    }

    pub fn from(cause: impl std::error::Error) -> Self {
        Self(cause.to_string())
    }
}

pub fn parse(body: &[u8]) -> Result<Value, Malformed> {
    if body.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() > MAX_VALUES {
        return Err(Malformed(format!("it has more than {MAX_VALUES} values")));
    }
    let value: Value = serde_json::from_slice(body).map_err(Malformed::from)?;
    if value.is_object() { Ok(value) } else { Err(Malformed("it is not a JSON object".into())) }
}

/// A field that is absent or unreadable has its type's default, as in OpenSimulator.
pub trait Fields {
    fn field(&self, name: &str) -> &Value;

    fn text(&self, name: &str) -> &str {
        self.field(name).as_str().unwrap_or_default()
    }

    fn label(&self, name: &str) -> String {
        let text = self.text(name);
        text[..text.floor_char_boundary(MAX_LABEL_BYTES)].into()
    }

    fn flag(&self, name: &str) -> bool {
        self.field(name).as_bool().unwrap_or_default()
    }

    fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        match self.field(name) {
            Value::Number(number) => number.to_string().parse().ok(),
            other => other.as_str()?.trim().parse().ok(),
        }
    }

    fn real(&self, name: &str) -> Option<f32> {
        self.number::<f32>(name).filter(|number| number.is_finite())
    }

    fn id<T: From<Uuid>>(&self, name: &str) -> T {
        Uuid::try_parse(self.text(name)).unwrap_or_default().into()
    }

    fn needed_id<T: From<Uuid>>(&self, name: &str) -> Result<T, Malformed> {
        let id: Uuid = self.id(name);
        if id.is_nil() { Err(Malformed::field(name)) } else { Ok(id.into()) }
    }

    fn vector(&self, name: &str) -> Option<Vec3> {
        region_format::xml::triple(self.text(name)).map(Vec3::from)
    }

    fn rotation(&self, name: &str) -> Quat {
        let parts = self.text(name).trim_matches(['<', '>']).split(',');
        let parts: Option<Vec<f32>> = parts.map(|part| part.trim().parse().ok()).collect();
        let parts = parts.and_then(|parts| <[f32; 4]>::try_from(parts).ok());
        parts.and_then(|it| Vec4::from(it).try_normalize()).map_or(Quat::IDENTITY, Quat::from_vec4)
    }

    fn list(&self, name: &str, limit: usize) -> Result<&[Value], Malformed> {
        let items = self.field(name).as_array().map_or(&[][..], Vec::as_slice);
        if items.len() > limit {
            return Err(Malformed(format!("its {name} has more than {limit} entries")));
        }
        Ok(items)
    }

    fn bytes(&self, name: &str, limit: usize) -> Result<Vec<u8>, Malformed> {
        let bytes = self.list(name, limit)?.iter().map(|it| u8::try_from(it.as_u64()?).ok());
        bytes.collect::<Option<_>>().ok_or_else(|| Malformed::field(name))
    }

    fn tick(&self) -> Option<Tick> {
        self.number(TICK).map(Tick)
    }

    fn unread(&self, names: &[&str]) -> Map<String, Value> {
        let fields = names.iter().map(|&name| (name, self.field(name)));
        let kept =
            fields.filter(|(_, it)| !it.is_null() && it.to_string().len() <= MAX_UNREAD_BYTES);
        kept.map(|(name, value)| (name.into(), value.clone())).collect()
    }
}

impl Fields for Value {
    fn field(&self, name: &str) -> &Value {
        &self[name]
    }
}

pub fn vector(Vec3 { x, y, z }: Vec3) -> String {
    format!("<{x}, {y}, {z}>")
}

pub fn rotation(rotation: Quat) -> String {
    let [x, y, z, w] = rotation.to_array();
    format!("<{x}, {y}, {z}, {w}>")
}

/// A string, since a JSON reader may round so large a number.
pub fn tick(tick: Option<Tick>) -> Option<String> {
    tick.map(|tick| tick.0.to_string())
}

/// The fields of all these objects in one, less those that have their type's default.
pub fn merged(parts: impl IntoIterator<Item = Value>) -> Value {
    let mut all = Map::new();
    for mut part in parts {
        prune(&mut part);
        all.extend(part.as_object_mut().map(std::mem::take).unwrap_or_default());
    }
    all.into()
}

fn prune(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::Object(fields) => fields.retain(|_, field| {
            prune(field);
            match field {
                Value::Null | Value::Bool(false) => false,
                Value::Number(number) => number.as_f64() != Some(0.0),
                Value::String(text) => !text.is_empty() && text != NIL,
                _ => true,
            }
        }),
        _ => {}
    }
}

pub fn with_unread(mut body: Value, unread: &Unread, names: &[&str]) -> Value {
    for (name, value) in unread.iter().filter(|(name, _)| names.contains(&name.as_str())) {
        body[name] = value.clone();
    }
    body
}

/// An empty list is left out.
pub fn if_any(items: impl IntoIterator<Item = Value>) -> Option<Vec<Value>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

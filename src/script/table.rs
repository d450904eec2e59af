//! Every constant, event and function that scripts can name, read from `table.txt`.

use super::convert::cast;
use super::library::{self, Implementation};
use super::value::{Type, Value};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use std::time::Duration;

pub use crate::settings::Threat;

/// One overload.
#[derive(Debug)]
pub struct Function {
    /// Its place in [`functions`], which may differ between releases.
    pub index: u16,
    pub name: &'static str,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    /// How long the script sleeps after a call.
    pub delay: Duration,
    /// Without one, anybody may call it.
    pub threat: Option<Threat>,
    pub(super) implementation: Implementation,
}

impl Function {
    /// Whether calls go to the [`World`](super::World).
    pub fn needs_world(&self) -> bool {
        matches!(self.implementation, Implementation::World)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct EventKind {
    /// Its place in [`events`], which may differ between releases.
    pub index: usize,
    pub name: &'static str,
    pub parameters: Vec<Type>,
}

#[derive(Default)]
struct Table {
    functions: Vec<Function>,
    events: Vec<EventKind>,
    constants: FxHashMap<&'static str, Value>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for row in
        include_str!("table.txt").lines().filter(|row| !row.is_empty() && !row.starts_with('#'))
    {
        assert!(table.add(row).is_some(), "table.txt has a bad row: {row}");
    }
    assert!(table.functions.is_sorted_by_key(|function| function.name));
    table
});

impl Table {
    fn add(&mut self, row: &'static str) -> Option<()> {
        let mut words = row.split(' ');
        let (sort, name, parameters) = (words.next()?, words.next()?, types(words.next()?)?);
        match sort {
            "event" => self.events.push(EventKind { index: self.events.len(), name, parameters }),
            "constant" => {
                let value = match (*parameters.first()?, words.next()?) {
                    (Type::String, text) => serde_json::from_str::<String>(text).ok()?.into(),
                    (Type::Integer, text) => text.parse::<i32>().ok()?.into(),
                    (kind, text) => cast(text.into(), kind),
                };
                self.constants.insert(name, value);
            }
            "function" => {
                let result = types(words.next()?)?.pop();
                let (mut delay, mut threat) = (Duration::ZERO, None);
                for note in words {
                    match note.split_once('=')? {
                        ("delay", time) => delay = Duration::from_millis(time.parse().ok()?),
                        ("threat", level) => threat = serde_json::from_value(level.into()).ok()?,
                        _ => return None,
                    }
                }
                let (index, implementation) =
                    (self.functions.len().try_into().ok()?, library::find(name));
                self.functions.push(Function {
                    index,
                    name,
                    parameters,
                    result,
                    delay,
                    threat,
                    implementation,
                });
            }
            _ => return None,
        }
        Some(())
    }
}

fn types(letters: &str) -> Option<Vec<Type>> {
    let letters = letters.chars().filter(|&letter| letter != '-');
    letters
        .map(|letter| Type::ALL.into_iter().find(|kind| kind.name().starts_with(letter)))
        .collect()
}

/// In order of name.
pub fn functions() -> &'static [Function] {
    &TABLE.functions
}

pub fn overloads(name: &str) -> &'static [Function] {
    let rest = &functions()[functions().partition_point(|function| function.name < name)..];
    &rest[..rest.partition_point(|function| function.name == name)]
}

pub fn events() -> &'static [EventKind] {
    &TABLE.events
}

pub fn event(name: &str) -> Option<&'static EventKind> {
    events().iter().find(|event| event.name == name)
}

pub fn constants() -> impl Iterator<Item = (&'static str, &'static Value)> {
    TABLE.constants.iter().map(|(name, value)| (*name, value))
}

pub fn constant(name: &str) -> Option<&'static Value> {
    TABLE.constants.get(name)
}

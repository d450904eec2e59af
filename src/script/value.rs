//! LSL's types and values. Strings and lists are shared until one holder changes them.

use glam::{DQuat, DVec3};
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Integer,
    Float,
    String,
    Key,
    Vector,
    Rotation,
    List,
}

impl Type {
    pub const ALL: [Self; 7] = [
        Self::Integer,
        Self::Float,
        Self::String,
        Self::Key,
        Self::Vector,
        Self::Rotation,
        Self::List,
    ];

    pub fn name(self) -> &'static str {
        ["integer", "float", "string", "key", "vector", "rotation", "list"][self as usize]
    }

    /// Only the compiler tells a key from a string.
    pub fn stored(self) -> Self {
        if self == Self::Key { Self::String } else { self }
    }

    /// What a variable holds until it is set.
    pub fn blank(self) -> Value {
        match self {
            Self::Integer => Value::Integer(0),
            Self::Float => Value::Float(0.0),
            Self::String | Self::Key => Value::String(Text::default()),
            Self::Vector => Value::Vector(DVec3::ZERO),
            Self::Rotation => Value::Rotation(DQuat::IDENTITY),
            Self::List => Value::List(List::default()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// As in OpenSimulator, floats have 64 bits and a key is a string.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i32),
    Float(f64),
    String(Text),
    Vector(DVec3),
    Rotation(DQuat),
    List(List),
}

/// The accessors convert nothing: a value of another type gives the blank one.
impl Value {
    pub fn kind(&self) -> Type {
        match self {
            Self::Integer(_) => Type::Integer,
            Self::Float(_) => Type::Float,
            Self::String(_) => Type::String,
            Self::Vector(_) => Type::Vector,
            Self::Rotation(_) => Type::Rotation,
            Self::List(_) => Type::List,
        }
    }

    #[inline]
    pub fn integer(&self) -> i32 {
        if let Self::Integer(value) = self { *value } else { 0 }
    }

    #[inline]
    pub fn float(&self) -> f64 {
        if let Self::Float(value) = self { *value } else { 0.0 }
    }

    pub fn text(&self) -> &Text {
        static EMPTY: Text = Text(None);
        if let Self::String(value) = self { value } else { &EMPTY }
    }

    pub fn vector(&self) -> DVec3 {
        if let Self::Vector(value) = self { *value } else { DVec3::ZERO }
    }

    pub fn rotation(&self) -> DQuat {
        if let Self::Rotation(value) = self { *value } else { DQuat::IDENTITY }
    }

    pub fn list(&self) -> &List {
        static EMPTY: List = List(None);
        if let Self::List(value) = self { value } else { &EMPTY }
    }

    /// What the value counts against a script's memory, by YEngine's measure.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Integer(_) => 4,
            Self::Float(_) => 8,
            Self::String(text) => 2 * text.units(),
            Self::Vector(_) => 24,
            Self::Rotation(_) => 32,
            Self::List(list) => list.0.as_ref().map_or(0, |items| items.bytes),
        }
    }

    /// Equal for values that share their content.
    pub(super) fn identity(&self) -> Option<usize> {
        match self {
            Self::String(Text(Some(shared))) => Some(Arc::as_ptr(shared).addr()),
            Self::List(List(Some(shared))) => Some(Arc::as_ptr(shared).addr()),
            _ => None,
        }
    }

    /// Whether appending needs no copy.
    pub(super) fn is_unshared(&self) -> bool {
        match self {
            Self::String(Text(Some(shared))) => Arc::strong_count(shared) == 1,
            Self::List(List(Some(shared))) => Arc::strong_count(shared) == 1,
            _ => true,
        }
    }
}

/// A rotation as a script makes one: four zeros mean no rotation.
pub fn rotation(parts: [f64; 4]) -> DQuat {
    if parts == [0.0; 4] { DQuat::IDENTITY } else { DQuat::from_array(parts) }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(i32 => Integer, bool => Integer, f64 => Float, Text => String, String => String, &str => String);
value_from!(DVec3 => Vector, DQuat => Rotation, List => List, Vec<Value> => List);

/// A string. Scripts count in UTF-16 units, as .NET does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(Option<Arc<Characters>>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Characters {
    text: String,
    units: usize,
}

pub fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

impl Text {
    pub fn units(&self) -> usize {
        self.0.as_ref().map_or(0, |characters| characters.units)
    }

    /// Whether units are bytes, so that any of them is found at once.
    pub fn is_plain(&self) -> bool {
        self.units() == self.len()
    }

    /// The byte at which a unit starts. A character of two units goes whole with its first.
    pub fn offset(&self, unit: usize) -> usize {
        if self.is_plain() {
            return unit.min(self.len());
        }
        let mut passed = 0;
        let found = self.char_indices().find(|(_, character)| {
            passed += character.len_utf16();
            passed - character.len_utf16() >= unit
        });
        found.map_or(self.len(), |(offset, _)| offset)
    }

    pub fn part(&self, units: Range<usize>) -> &str {
        self.get(self.offset(units.start)..self.offset(units.end)).unwrap_or_default()
    }

    pub fn append(&mut self, more: &Text) {
        if !more.is_empty() {
            let own = Arc::make_mut(self.0.get_or_insert_default());
            own.text.push_str(more);
            own.units += more.units();
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_ref().map_or("", |characters| &characters.text)
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self((!text.is_empty()).then(|| Arc::new(Characters { units: units(&text), text })))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// A list, which never holds another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct List(Option<Arc<Items>>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Items {
    values: Vec<Value>,
    bytes: usize,
}

impl List {
    /// Adds a value, or every item of a list.
    pub fn append(&mut self, more: Value) {
        self.extend([more]);
    }
}

impl Extend<Value> for List {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, more: I) {
        let more = more.into_iter();
        let own = Arc::make_mut(self.0.get_or_insert_default());
        own.values.reserve(more.size_hint().0);
        for value in more {
            own.bytes += value.bytes();
            if let Value::List(list) = value {
                own.values.extend_from_slice(&list);
            } else {
                own.bytes += size_of::<u64>();
                own.values.push(value);
            }
        }
        if own.values.is_empty() {
            self.0 = None;
        }
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut list = Self::default();
        list.extend(values);
        list
    }
}

impl From<Vec<Value>> for List {
    fn from(values: Vec<Value>) -> Self {
        values.into_iter().collect()
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.0.as_ref().map_or(&[], |items| &items.values)
    }
}

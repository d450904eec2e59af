//! A row of SQLite's or MySQL's, read by the names of its columns.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec3, Quat, Vec3};
use region_format::{AgentId, AssetId, FolderId, GroupId, ItemId, PermissionMask};
use region_format::{PrimId, RegionId};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cell::RefCell;
use uuid::Uuid;

pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    /// Only SQLite tells text from bytes.
    Text(Vec<u8>),
    Bytes(Vec<u8>),
}

impl Value {
    fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Real(number) => number.to_string().into(),
            Self::Text(bytes) | Self::Bytes(bytes) => String::from_utf8_lossy(bytes),
        }
    }
}

/// The place of each column, by its name in lower case.
pub struct Columns(FxHashMap<String, usize>);

impl<S: AsRef<str>> FromIterator<S> for Columns {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self(names.into_iter().map(|name| name.as_ref().to_lowercase()).zip(0..).collect())
    }
}

/// A column is named in lower case, with `|` between the names that schemas have given it.
pub struct Row<'a> {
    columns: &'a Columns,
    values: Vec<Value>,
    unreadable: RefCell<Vec<String>>,
}

impl<'a> Row<'a> {
    pub fn new(columns: &'a Columns, values: Vec<Value>) -> Self {
        Self { columns, values, unreadable: RefCell::default() }
    }

    fn value(&self, column: &str) -> Option<&Value> {
        let place = column.split('|').find_map(|name| self.columns.0.get(name))?;
        self.values.get(*place).filter(|value| !matches!(value, Value::Null))
    }

    /// `None` if the schema lacks the column, or it is null, blank or unreadable. The last is noted.
    pub fn optional<T: Field>(&self, column: &str) -> Option<T> {
        let value = self.value(column)?;
        let field = T::read(value);
        if field.is_none() && !value.text().trim().is_empty() {
            let name = column.split('|').find(|name| self.columns.0.contains_key(*name));
            self.unreadable.borrow_mut().extend(name.map(String::from));
        }
        field
    }

    pub fn or<T: Field>(&self, column: &str, default: T) -> T {
        self.optional(column).unwrap_or(default)
    }

    pub fn get<T: Field + Default>(&self, column: &str) -> T {
        self.optional(column).unwrap_or_default()
    }

    /// An id without which the row means nothing.
    pub fn id<T: From<Uuid>>(&self, column: &str) -> Result<T> {
        let id = self.value(column).and_then(Uuid::read).filter(|id| !id.is_nil());
        id.map(T::from).with_context(|| format!("its {} is no id", column.replace('|', " or ")))
    }

    /// From the columns that are `prefix` and an axis.
    pub fn vector(&self, prefix: &str) -> Vec3 {
        ['x', 'y', 'z'].map(|axis| self.get::<f32>(&format!("{prefix}{axis}"))).into()
    }

    pub fn rotation(&self, prefix: &str) -> Quat {
        Quat::from_vec4(self.vector(prefix).extend(self.or(&format!("{prefix}w"), 1.0)))
    }

    /// An id, and for someone of another grid that grid and their name.
    pub fn creator(&self, column: &str) -> (AgentId, String) {
        let text: String = self.get(column);
        let (id, rest) = text.split_once(';').unwrap_or((&text, ""));
        (AgentId(Uuid::try_parse(id.trim()).unwrap_or_default()), rest.into())
    }

    /// The columns for which a default had to stand in.
    pub fn into_unreadable(self) -> Vec<String> {
        self.unreadable.into_inner()
    }
}

pub trait Field: Sized {
    fn read(value: &Value) -> Option<Self>;
}

/// Bytes that MySQL holds as they are, and SQLite as base64.
#[derive(Default)]
pub struct Packed(pub Vec<u8>);

macro_rules! fields {
    (|$value:ident| $($($type:ty),+ => $read:expr;)*) => {$($(
        impl Field for $type {
            fn read($value: &Value) -> Option<Self> {
                $read
            }
        }
    )+)*};
}

fields! { |value|
    String => Some(value.text().into_owned());
    i64 => match value {
        Value::Integer(number) => Some(*number),
        _ => value.text().trim().parse().ok(),
    };
    // OpenSimulator casts, so the same bits may be stored signed or unsigned.
    u8, i8, u16, i16, u32, i32 => {
        let fits = -(1 << (Self::BITS - 1))..1 << Self::BITS;
        i64::read(value).filter(|number| fits.contains(number)).map(|number| number as Self)
    };
    f32 => match value {
        Value::Real(number) => Some(*number as f32),
        _ => value.text().trim().replace(',', ".").parse().ok(),
    }
    .filter(|number| number.is_finite());
    bool => match value.text().trim().to_lowercase().as_str() {
        "false" | "\0" => Some(false),
        "true" | "\u{1}" => Some(true),
        _ => i64::read(value).map(|number| number != 0),
    };
    Vec<u8> => match value {
        Value::Text(bytes) | Value::Bytes(bytes) => Some(bytes.clone()),
        _ => None,
    };
    Packed => match value {
        Value::Bytes(bytes) => Some(Self(bytes.clone())),
        _ => BASE64_STANDARD.decode(&*value.text()).ok().map(Self),
    };
    Vec3 => region_format::xml::triple(&value.text()).map(Self::from);
    DVec3 => {
        let text = value.text();
        let axes = text.trim_matches(['<', '>', ' ']).split(',').map(|it| it.trim().parse().ok());
        let axes: [f64; 3] = axes.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        Some(Self::from(axes)).filter(|point| point.is_finite())
    };
    Uuid => Self::try_parse(value.text().trim()).ok();
    AgentId, AssetId, FolderId, GroupId, ItemId, PrimId, RegionId => Uuid::read(value).map(Self);
    PermissionMask => u32::read(value).map(Self::from_bits_retain);
}

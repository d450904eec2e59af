//! LLSD, the structured data of capabilities and events, and its three encodings.

mod binary;
mod convert;
mod input;
mod notation;
#[cfg(test)]
mod tests;
pub(super) mod text;
mod xml;

use super::xml::XmlError;
use glam::Vec3;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::ops::Index;
use uuid::Uuid;

/// The most arrays and maps that may enclose one another.
pub const MAX_DEPTH: usize = 64;
/// The largest document that is read.
pub const MAX_BYTES: usize = 16 << 20;
/// In the binary and notation encodings, where a byte can stand for a value of many more. It is
/// far above a mesh's or a day cycle's.
pub const MAX_VALUES: usize = 100_000;

pub type LlsdMap = BTreeMap<String, Llsd>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Llsd {
    #[default]
    Undef,
    Bool(bool),
    Integer(i32),
    Real(f64),
    String(String),
    Uuid(Uuid),
    /// Seconds since 1970 began, UTC.
    Date(f64),
    Uri(String),
    Binary(Vec<u8>),
    Array(Vec<Llsd>),
    Map(LlsdMap),
}

#[derive(Debug, thiserror::Error)]
pub enum LlsdError {
    #[error("LLSD of more than {MAX_BYTES} bytes")]
    TooLarge,
    #[error("LLSD nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("LLSD of more than {MAX_VALUES} values")]
    TooMany,
    #[error("the LLSD is cut short")]
    Truncated,
    #[error("malformed LLSD: expected {0}")]
    Expected(&'static str),
    #[error(transparent)]
    Xml(#[from] XmlError),
}

/// Builds an [`Llsd::Map`] from `key => value` pairs; each value is anything `Into<Llsd>`.
#[macro_export]
macro_rules! llsd_map {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::protocol::llsd::Llsd::Map($crate::protocol::llsd::LlsdMap::from([
            $((::std::string::String::from($key), $crate::protocol::llsd::Llsd::from($value))),*
        ]))
    };
}
pub use llsd_map;

/// LLSD has no unsigned or 64-bit integer. Viewers read those from big-endian binary.
impl Llsd {
    pub fn u32(value: u32) -> Self {
        Self::Binary(value.to_be_bytes().into())
    }

    pub fn u64(value: u64) -> Self {
        Self::Binary(value.to_be_bytes().into())
    }

    pub fn ip(address: Ipv4Addr) -> Self {
        Self::u32(address.to_bits())
    }

    pub fn as_u32(&self) -> u32 {
        self.as_binary().try_into().map_or(0, u32::from_be_bytes)
    }

    pub fn as_u64(&self) -> u64 {
        self.as_binary().try_into().map_or(0, u64::from_be_bytes)
    }
}

/// Reading never fails: a value converts where LLSD defines how, and else gives the type's default.
impl Llsd {
    pub fn is_undef(&self) -> bool {
        matches!(self, Self::Undef)
    }

    /// Any text but the empty one is true, even "false".
    pub fn as_bool(&self) -> bool {
        match self {
            Self::String(text) => !text.is_empty(),
            other => other.as_f64().abs() > 0.0,
        }
    }

    pub fn as_i32(&self) -> i32 {
        self.as_f64() as i32
    }

    pub fn as_f64(&self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(*value),
            Self::Integer(value) => f64::from(*value),
            Self::Real(value) | Self::Date(value) => *value,
            Self::String(text) => text.trim().parse().unwrap_or_default(),
            _ => 0.0,
        }
    }

    /// The text of a string or a URI. [`Self::to_text`] converts other scalars too.
    pub fn as_str(&self) -> &str {
        match self {
            Self::String(text) | Self::Uri(text) => text,
            _ => "",
        }
    }

    pub fn to_text(&self) -> String {
        match self {
            Self::Bool(true) => "true".to_owned(),
            Self::Integer(value) => value.to_string(),
            Self::Real(value) => text::real(*value),
            Self::Uuid(id) => id.to_string(),
            Self::Date(seconds) => text::date(*seconds),
            other => other.as_str().to_owned(),
        }
    }

    pub fn as_uuid(&self) -> Uuid {
        match self {
            Self::Uuid(id) => *id,
            Self::String(text) => text.trim().parse().unwrap_or_default(),
            _ => Uuid::nil(),
        }
    }

    pub fn as_binary(&self) -> &[u8] {
        match self {
            Self::Binary(bytes) => bytes,
            _ => &[],
        }
    }

    pub fn as_array(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    pub fn as_map(&self) -> &LlsdMap {
        static EMPTY: LlsdMap = LlsdMap::new();
        match self {
            Self::Map(entries) => entries,
            _ => &EMPTY,
        }
    }

    pub fn as_vec3(&self) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self[axis].as_f64() as f32))
    }
}

static UNDEF: Llsd = Llsd::Undef;

impl Index<&str> for Llsd {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.as_map().get(key).unwrap_or(&UNDEF)
    }
}

impl Index<usize> for Llsd {
    type Output = Self;

    fn index(&self, position: usize) -> &Self {
        self.as_array().get(position).unwrap_or(&UNDEF)
    }
}

fn within_limit(document: &[u8]) -> Result<&[u8], LlsdError> {
    if document.len() > MAX_BYTES { Err(LlsdError::TooLarge) } else { Ok(document) }
}

/// The depth of the values in a container that lies at `depth`.
fn deeper(depth: usize) -> Result<usize, LlsdError> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(LlsdError::TooDeep) }
}

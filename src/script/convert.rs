//! Casts, and the text of numbers as .NET writes and reads it.

use super::fault::Fault;
use super::value::{List, Type, Value, rotation};
use glam::{DQuat, DVec3};
use std::fmt::{self, Display};

pub const NULL_KEY: &str = "00000000-0000-0000-0000-000000000000";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    To(Type),
    /// To 1 or 0, as a condition sees a value.
    Truth,
    KeyTruth,
    /// From a character's code to a string.
    Character,
    /// From a list of one to its item.
    Item(Type),
}

impl Cast {
    pub fn apply(self, value: Value) -> Result<Value, Fault> {
        Ok(match self {
            Self::To(kind) => cast(value, kind),
            Self::Truth => is_true(&value).into(),
            Self::KeyTruth => (!matches!(&**value.text(), "" | NULL_KEY)).into(),
            Self::Character => character(value.integer()).to_string().into(),
            Self::Item(kind) => {
                let item = value.list().first().cloned().unwrap_or(kind.blank());
                if kind == Type::List || !can_cast(item.kind(), kind) {
                    return Err(Fault::other(format!("the item is {}, not {kind}", item.kind())));
                }
                cast(item, kind)
            }
        })
    }
}

pub fn character(code: i32) -> char {
    char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Whether `from` may stand where `to` is wanted, with no cast written.
pub fn is_implicit(from: Type, to: Type) -> bool {
    from == to
        || matches!(
            (from, to),
            (Type::Integer, Type::Float) | (_, Type::String | Type::Key | Type::List)
        )
}

pub fn can_cast(from: Type, to: Type) -> bool {
    is_implicit(from, to)
        || matches!((from.stored(), to), (Type::String, _) | (Type::Float, Type::Integer))
}

pub fn is_true(value: &Value) -> bool {
    *value != value.kind().blank()
}

pub fn cast(value: Value, to: Type) -> Value {
    match (value, to.stored()) {
        (value, to) if value.kind() == to => value,
        (value, Type::String) => value.to_string().into(),
        (value, Type::List) => List::from_iter([value]).into(),
        (Value::Integer(number), Type::Float) => f64::from(number).into(),
        (Value::Float(number), Type::Integer) => truncate(number).into(),
        (Value::String(text), Type::Integer) => parse_integer(&text).into(),
        (Value::String(text), Type::Float) => parse_float(&text).unwrap_or(0.0).into(),
        (Value::String(text), Type::Vector) => {
            parse_parts(&text).map_or(DVec3::ZERO, DVec3::from_array).into()
        }
        (Value::String(text), Type::Rotation) => {
            parse_parts(&text).map_or(DQuat::IDENTITY, DQuat::from_array).into()
        }
        (_, to) => to.blank(),
    }
}

/// A vector, rotation or list from its parts.
pub fn build(kind: Type, parts: impl Iterator<Item = Value>) -> Value {
    if kind == Type::List {
        return List::from_iter(parts).into();
    }
    let mut floats = [0.0; 4];
    floats.iter_mut().zip(parts).for_each(|(float, part)| *float = part.float());
    if kind == Type::Vector { DVec3::from_slice(&floats).into() } else { rotation(floats).into() }
}

/// What does not fit becomes the lowest integer, as on x86.
#[inline]
pub fn truncate(number: f64) -> i32 {
    if number < 2_147_483_648.0 { number as i32 } else { i32::MIN }
}

/// Reads as far as there are digits. Too many give -1.
fn parse_integer(text: &str) -> i32 {
    let text = text.trim_start_matches(' ');
    let digits = |text: &str, radix| {
        let mut digits = text.chars().map_while(|digit| digit.to_digit(radix));
        digits.try_fold(0u32, |sum, digit| sum.checked_mul(radix)?.checked_add(digit))
    };
    if let Some(hex) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        return digits(hex, 16).map_or(-1, u32::cast_signed);
    }
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let size = digits(text.strip_prefix(['+', '-']).unwrap_or(text), 10);
    size.and_then(|size| i32::try_from(size).ok()).map_or(-1, |size| size * sign)
}

/// The whole text must be the number.
pub fn parse_float(text: &str) -> Option<f64> {
    let text = text.trim_ascii();
    let is_rust_only = text.trim_start_matches(['+', '-']).eq_ignore_ascii_case("inf");
    text.parse().ok().filter(|_| !is_rust_only)
}

/// The angle brackets are optional, and whatever is outside them is passed over.
fn parse_parts<const N: usize>(text: &str) -> Option<[f64; N]> {
    let opened = text.split_once('<').filter(|(before, _)| !before.contains(','));
    let inside = opened.map_or(text, |(_, after)| after).split('>').next()?;
    let mut texts = inside.splitn(N, ',');
    let mut parts = [0.0; N];
    for part in &mut parts {
        *part = parse_float(texts.next()?)?;
    }
    Some(parts)
}

/// Six decimals. .NET rounds twice: to 15 digits, and then half up.
fn write_float(f: &mut fmt::Formatter, number: f64) -> fmt::Result {
    if number.is_nan() {
        return f.write_str("NaN");
    }
    let sign = if number.is_sign_negative() { "-" } else { "" };
    if number.is_infinite() {
        return write!(f, "{sign}Infinity");
    }
    let scientific = format!("{:.14e}", number.abs());
    let (digits, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
    let digits = digits
        .bytes()
        .filter(u8::is_ascii_digit)
        .fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    let shift = exponent.parse::<i32>().map_err(|_| fmt::Error)? - 14 + 6;
    if let Ok(zeros) = usize::try_from(shift) {
        let millionths = format!("{digits}{}", "0".repeat(zeros));
        let (whole, fraction) = millionths.split_at(millionths.len() - 6);
        return write!(f, "{sign}{whole}.{fraction}");
    }
    let unit = 10u64.checked_pow(shift.unsigned_abs());
    let millionths = unit.map_or(0, |unit| (digits + unit / 2) / unit);
    write!(f, "{sign}{}.{:06}", millionths / 1_000_000, millionths % 1_000_000)
}

fn write_parts(f: &mut fmt::Formatter, parts: &[f64]) -> fmt::Result {
    for (index, part) in parts.iter().enumerate() {
        f.write_str(if index == 0 { "<" } else { ", " })?;
        write_float(f, *part)?;
    }
    f.write_str(">")
}

/// The cast to a string.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(number) => write!(f, "{number}"),
            Self::Float(number) => write_float(f, *number),
            Self::String(text) => f.write_str(text),
            Self::Vector(vector) => write_parts(f, &vector.to_array()),
            Self::Rotation(rotation) => write_parts(f, &rotation.to_array()),
            Self::List(items) => items.iter().try_for_each(|item| item.fmt(f)),
        }
    }
}

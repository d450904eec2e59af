//! What each operator computes, for the machine and for folding constants alike.

use super::convert::cast;
use super::fault::{Fault, room_for};
use super::value::{List, Type, Value, rotation};
use glam::{DQuat, DVec3, DVec4};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Compare(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    /// Each is the exact opposite of another, even for NaN.
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left.partial_cmp(&right) != Some(Ordering::Greater),
            Self::Greater => left > right,
            Self::AtLeast => left.partial_cmp(&right) != Some(Ordering::Less),
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }
}

impl Operator {
    /// `None` is a division by zero.
    #[inline(always)]
    pub fn on_integers(self, left: i32, right: i32) -> Option<i32> {
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return None,
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
            Self::Compare(comparison) => comparison.holds(left, right).into(),
        })
    }

    /// Any quotient that is not finite counts as a division by zero.
    #[inline(always)]
    pub fn on_floats(self, left: f64, right: f64) -> Option<f64> {
        match self {
            Self::Add => Some(left + right),
            Self::Subtract => Some(left - right),
            Self::Multiply => Some(left * right),
            Self::Divide => Some(left / right).filter(|result| result.is_finite()),
            _ => Some(left % right).filter(|result| result.is_finite()),
        }
    }

    /// For any pair of values that the compiler lets through, other than a [`join`].
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, Fault> {
        use Value::{Float, Integer, Rotation, Vector};
        let result = match (self, left, right) {
            (_, Integer(a), Integer(b)) => self.on_integers(*a, *b).map(Integer),
            (Self::Compare(comparison), _, _) => Some(compare(comparison, left, right)),
            (_, Float(a), Float(b)) => self.on_floats(*a, *b).map(Float),
            (Self::Add, Vector(a), Vector(b)) => Some(Vector(a + b)),
            (Self::Subtract, Vector(a), Vector(b)) => Some(Vector(a - b)),
            (Self::Multiply, Vector(a), Vector(b)) => Some(Float(a.dot(*b))),
            (_, Vector(a), Vector(b)) => Some(Vector(a.cross(*b))),
            (Self::Divide, Vector(a), Float(b)) => {
                Some(a / b).filter(|v| v.is_finite()).map(Vector)
            }
            (_, Vector(a), Float(b)) | (_, Float(b), Vector(a)) => Some(Vector(a * b)),
            (Self::Divide, Vector(a), Rotation(b)) => Some(Vector(turn(*a, b.conjugate()))),
            (_, Vector(a), Rotation(b)) => Some(Vector(turn(*a, *b))),
            (Self::Multiply, Rotation(a), Rotation(b)) => Some(Rotation(*b * *a)),
            (Self::Divide, Rotation(a), Rotation(b)) => Some(Rotation(b.conjugate() * *a)),
            (Self::Add, Rotation(a), Rotation(b)) => Some(from_parts(DVec4::from(*a + *b))),
            (_, Rotation(a), Rotation(b)) => Some(from_parts(DVec4::from(*a - *b))),
            _ => Some(from_parts(DVec4::from(left.rotation()) * right.float())),
        };
        result.ok_or(Fault::DivisionByZero)
    }
}

fn from_parts(parts: DVec4) -> Value {
    rotation(parts.to_array()).into()
}

/// Unlike glam's product, this is OpenSimulator's result for a rotation that is not of unit length.
fn turn(vector: DVec3, by: DQuat) -> DVec3 {
    vector + 2.0 * by.xyz().cross(by.w * vector + by.xyz().cross(vector))
}

pub fn order_of_texts(left: &str, right: &str) -> Ordering {
    left.encode_utf16().cmp(right.encode_utf16())
}

fn compare(comparison: Comparison, left: &Value, right: &Value) -> Value {
    match (comparison, left, right) {
        (_, Value::Float(a), Value::Float(b)) => comparison.holds(a, b).into(),
        (Comparison::Equal, Value::List(a), Value::List(b)) => (a.len() == b.len()).into(),
        (_, Value::List(a), Value::List(b)) => (a.len() as i32 - b.len() as i32).into(),
        (Comparison::Equal, ..) => (left == right).into(),
        (Comparison::Unequal, ..) => (left != right).into(),
        _ => comparison.holds(order_of_texts(left.text(), right.text()), Ordering::Equal).into(),
    }
}

/// `+` of two strings, or of a list and anything. It grows `left` in place if nobody shares it.
pub fn join(left: Value, right: Value) -> Result<Value, Fault> {
    room_for(left.bytes() + right.bytes())?;
    Ok(match (left, right) {
        (Value::String(mut text), Value::String(more)) => {
            text.append(&more);
            text.into()
        }
        (Value::List(mut list), more) => {
            list.append(more);
            list.into()
        }
        (first, more) => List::from_iter([first, more]).into(),
    })
}

/// `string[index]` is a character's code, and `list[index]` a list of that one item.
pub fn subscript(of: &Value, index: i32) -> Result<Value, Fault> {
    let found = usize::try_from(index).ok().and_then(|index| match of {
        Value::List(items) => items.get(index).map(|item| cast(item.clone(), Type::List)),
        _ if of.text().is_plain() => {
            of.text().as_bytes().get(index).map(|&unit| i32::from(unit).into())
        }
        _ => of.text().encode_utf16().nth(index).map(|unit| i32::from(unit).into()),
    });
    found.ok_or_else(|| Fault::other(format!("index {index} is out of range")))
}

pub fn component(of: &Value, axis: u8) -> f64 {
    let parts = match of {
        Value::Vector(vector) => vector.extend(0.0).to_array(),
        _ => of.rotation().to_array(),
    };
    parts[usize::from(axis) % parts.len()]
}

pub fn set_component(of: &mut Value, axis: u8, to: f64) {
    match (of, axis) {
        (Value::Vector(vector), 0..3) => vector[axis.into()] = to,
        (Value::Rotation(rotation), 0..4) => {
            let mut parts = rotation.to_array();
            parts[usize::from(axis)] = to;
            *rotation = DQuat::from_array(parts);
        }
        _ => {}
    }
}

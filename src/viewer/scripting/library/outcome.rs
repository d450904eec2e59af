//! What a library function may return.

use crate::script::Value;
use glam::{Quat, Vec3};
use region_format::{AgentId, AssetId, GroupId, PrimId};
use std::time::Duration;

/// Why a call gives no value.
#[derive(Debug)]
pub enum Stop {
    /// The owner is told. The script goes on after a second, with a blank result.
    Mistake(String),
    /// The script stops until it is reset. Whatever is not implemented ends so, and is named.
    Fail(String),
    /// Nothing has been done, and the script makes the call again after this long. Not for reads.
    Again(Duration),
    /// From [`Acting::wait_for`](super::Acting::wait_for) alone.
    Waiting,
}

/// One of LSL's values, in the type that the rest of the server has it in.
pub trait IntoValue {
    fn into_value(self) -> Value;
}

macro_rules! into_value {
    ($($($source:ty),+ => $convert:expr;)*) => {$($(
        impl IntoValue for $source {
            fn into_value(self) -> Value {
                let convert: fn($source) -> Value = $convert;
                convert(self)
            }
        }
    )+)*};
}

into_value! {
    Value => |it| it;
    i32, bool, f64, String, &'static str, Vec<Value> => Value::from;
    usize => |it| i32::try_from(it).unwrap_or(i32::MAX).into();
    f32 => |it| f64::from(it).into();
    Vec3 => |it| it.as_dvec3().into();
    Quat => |it| it.as_dquat().into();
    AgentId, AssetId, GroupId, PrimId, uuid::Uuid => |it| it.to_string().into();
}

/// A list of values of any types.
macro_rules! list {
    ($($value:expr),* $(,)?) => {
        vec![$($crate::viewer::scripting::library::outcome::IntoValue::into_value($value)),*]
    };
}
pub(super) use list;

pub trait Outcome {
    fn into_result(self) -> Result<Option<Value>, Stop>;
}

impl<T: IntoValue> Outcome for T {
    fn into_result(self) -> Result<Option<Value>, Stop> {
        Ok(Some(self.into_value()))
    }
}

impl Outcome for () {
    fn into_result(self) -> Result<Option<Value>, Stop> {
        Ok(None)
    }
}

impl<T: Outcome> Outcome for Result<T, Stop> {
    fn into_result(self) -> Result<Option<Value>, Stop> {
        self?.into_result()
    }
}

pub fn mistake<T>(cause: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Mistake(cause.into()))
}

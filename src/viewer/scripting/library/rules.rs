//! Lists of rules, each a number and then values of known types.

use super::outcome::mistake;
use super::{Arguments, Stop};
use crate::script::Value;

pub struct Rules<'a>(pub &'a [Value]);

impl Rules<'_> {
    /// The next rule's number, if there is one.
    pub fn number(&mut self) -> Result<Option<i32>, Stop> {
        let Some(kind) = self.0.first().map(Value::kind) else { return Ok(None) };
        match self.values(0, "i") {
            Ok(number) => Ok(Some(number[0].integer())),
            Err(_) => mistake(format!("a rule begins with an integer, and not a {kind}")),
        }
    }

    /// A value for each letter of `types`, which are those of the table. Numbers are converted, also
    /// from text, and `a` takes anything.
    pub fn values(&mut self, rule: i32, types: &str) -> Result<Vec<Value>, Stop> {
        let take = |(place, letter)| match (letter, self.0.split_off_first()) {
            ('f', Some(Value::Integer(number))) => Ok(f64::from(*number).into()),
            ('i', Some(Value::Float(number))) => Ok((*number as i32).into()),
            ('f', Some(Value::String(text))) if let Ok(number) = text.trim().parse::<f64>() => {
                Ok(number.into())
            }
            ('i', Some(Value::String(text))) if let Ok(number) = text.trim().parse::<i32>() => {
                Ok(number.into())
            }
            ('a', Some(value)) => Ok(value.clone()),
            (_, Some(value)) if value.kind().name().starts_with(letter) => Ok(value.clone()),
            (_, Some(value)) => {
                mistake(format!("value {place} of rule {rule} cannot be of type {}", value.kind()))
            }
            (_, None) => mistake(format!("rule {rule} takes {} values", types.len())),
        };
        (1..).zip(types.chars()).map(take).collect()
    }
}

impl<'a> Arguments<'a> {
    /// So that a rule's values can be read as a function's are.
    pub fn with(self, values: &'a [Value]) -> Self {
        Self { values, ..self }
    }
}

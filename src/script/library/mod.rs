//! The functions that need nothing but their arguments, and what they cost.

mod drawing;
mod encodings;
mod json;
mod json_text;
mod lists;
mod maths;
mod patterns;
mod rotations;
mod sorting;
mod strings;

use super::fault::Fault;
use super::value::{List, Text, Type, Value};
use glam::{DQuat, DVec3};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use std::cell::Cell;

/// In instructions. A call cannot be suspended, so one that would cost more is refused.
const MAX_CALL_WORK: usize = 10_000_000;

type Outcome = Result<Value, Fault>;
type Pure = fn(&Arguments) -> Outcome;

#[derive(Clone, Copy, Debug)]
pub enum Implementation {
    Pure(Pure),
    /// The result replaces the first argument, if that is a variable.
    InPlace(Pure),
    Sleep,
    Reset,
    FreeMemory,
    UsedMemory,
    World,
}

pub fn find(name: &str) -> Implementation {
    let topics = [
        drawing::find,
        encodings::find,
        json::find,
        lists::find,
        maths::find,
        patterns::find,
        rotations::find,
        sorting::find,
        strings::find,
    ];
    match (name, topics.into_iter().find_map(|find| find(name))) {
        ("osListSortInPlace" | "osListSortInPlaceStrided", Some(pure)) => {
            Implementation::InPlace(pure)
        }
        (_, Some(pure)) => Implementation::Pure(pure),
        ("llSleep", _) => Implementation::Sleep,
        ("llResetScript", _) => Implementation::Reset,
        ("llGetFreeMemory", _) => Implementation::FreeMemory,
        ("llGetUsedMemory", _) => Implementation::UsedMemory,
        _ => Implementation::World,
    }
}

/// In instructions.
pub fn cost_of_copying(value: &Value) -> i64 {
    match value {
        Value::String(text) => 8 + text.len() as i64 / 8,
        Value::List(items) => 8 + 8 * items.len() as i64,
        _ => 0,
    }
}

/// Of turning a value into text or out of it, in instructions.
pub fn cost_of_printing(value: &Value) -> i64 {
    const FLOAT: i64 = 150;
    match value {
        Value::Integer(_) => 24,
        Value::Float(_) => FLOAT,
        Value::String(text) => 8 + text.len() as i64,
        Value::Vector(_) | Value::Rotation(_) => 4 * FLOAT,
        Value::List(items) => items.iter().map(cost_of_printing).sum(),
    }
}

fn ok(value: impl Into<Value>) -> Outcome {
    Ok(value.into())
}

/// An index as a script gives it, where a negative one counts from the end.
fn from_end(index: i32, length: usize) -> i64 {
    i64::from(index) + if index < 0 { length as i64 } else { 0 }
}

/// A place that is yet to be brought within `0..=length`.
fn within(place: i64, length: usize) -> usize {
    place.clamp(0, length as i64) as usize
}

/// The ranges that `start` and `end` pick, which are the outer two if they are the wrong way round.
fn picked(start: i32, end: i32, length: usize) -> [std::ops::Range<usize>; 2] {
    let (start, end) = (from_end(start, length), from_end(end, length));
    let (from, to) = (within(start, length), within(end + 1, length));
    if start <= end { [from..to, 0..0] } else { [0..to, from..length] }
}

/// One call's arguments. Taking a string or a list charges for going through it once.
pub struct Arguments<'a> {
    values: &'a [Value],
    work: Cell<usize>,
    seed: Cell<u64>,
    warning: Cell<Option<&'static str>>,
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a [Value], seed: u64) -> Self {
        Self { values, work: Cell::new(0), seed: Cell::new(seed), warning: Cell::new(None) }
    }

    pub fn work(&self) -> i64 {
        self.work.get().min(MAX_CALL_WORK) as i64
    }

    pub fn seed(&self) -> u64 {
        self.seed.get()
    }

    pub fn warning(&self) -> Option<&'static str> {
        self.warning.get()
    }

    fn warn(&self, warning: &'static str) {
        self.warning.set(Some(warning));
    }

    fn add_work(&self, work: usize) {
        self.work.set(self.work.get().saturating_add(work));
    }

    /// For work that can grow faster than the arguments.
    fn charge(&self, work: usize) -> Result<(), Fault> {
        self.add_work(work);
        if self.work.get() > MAX_CALL_WORK {
            Err(Fault::other("this is too much work for one call"))
        } else {
            Ok(())
        }
    }

    fn random(&self) -> SmallRng {
        let mut random = SmallRng::seed_from_u64(self.seed.get());
        self.seed.set(random.random());
        random
    }

    fn len(&self) -> usize {
        self.values.len()
    }

    /// Free of charge. An argument that this overload lacks is zero.
    fn value(&self, index: usize) -> &'a Value {
        self.values.get(index).unwrap_or(&Value::Integer(0))
    }

    fn kind(&self, index: usize) -> Type {
        self.value(index).kind()
    }

    fn integer(&self, index: usize) -> i32 {
        self.value(index).integer()
    }

    fn float(&self, index: usize) -> f64 {
        self.value(index).float()
    }

    fn vector(&self, index: usize) -> DVec3 {
        self.value(index).vector()
    }

    fn rotation(&self, index: usize) -> DQuat {
        self.value(index).rotation()
    }

    fn text(&self, index: usize) -> &'a Text {
        let text = self.value(index).text();
        self.add_work(2 * text.len());
        text
    }

    /// For picking units out, which takes no search in plain text.
    fn indexed_text(&self, index: usize) -> &'a Text {
        if self.value(index).text().is_plain() {
            self.value(index).text()
        } else {
            self.text(index)
        }
    }

    fn list(&self, index: usize) -> &'a List {
        let value = self.value(index);
        self.add_work(value.bytes() / 4);
        value.list()
    }

    /// A list that is going to be turned into text.
    fn printed_list(&self, index: usize) -> &'a List {
        self.add_work(cost_of_printing(self.value(index)) as usize);
        self.value(index).list()
    }
}

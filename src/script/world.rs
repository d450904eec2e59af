//! All that a running script asks of what is outside it.

use super::table::Function;
use super::value::{List, Value};
use std::time::Duration;

pub trait World {
    /// Carries out a function that [needs the world](Function::needs_world).
    fn call(&mut self, call: &Call) -> Reply;

    /// Asked before each call of a function that has a threat level. A refusal stops the script.
    fn permits(&mut self, function: &'static Function) -> bool;

    fn notice(&mut self, notice: Notice);
}

pub struct Call<'a> {
    pub function: &'static Function,
    /// Of the types that the function declares.
    pub arguments: &'a [Value],
    /// What came with the event that is being handled.
    pub detected: &'a List,
}

#[derive(Debug)]
pub enum Reply {
    /// The script goes on after the function's own delay.
    Done(Option<Value>),
    /// The script goes on after this long instead.
    DoneAfter(Option<Value>, Duration),
    /// The script stays in the call until [`Script::answer`](super::Script::answer) or
    /// [`Script::retry`](super::Script::retry).
    Wait,
    /// Stops the script, with this cause.
    Fail(String),
    /// Stops the script with an error that names the function.
    Unimplemented,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Notice {
    /// The old state's handlers are done and its queued events are gone.
    StateChanged,
    /// The script called `llResetScript`, and is as new.
    Reset,
    /// For the debug channel. The script goes on.
    Warning(String),
}

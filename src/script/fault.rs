//! What stops a running script, and the limits behind it.

use serde::{Deserialize, Serialize};

/// For strings and lists. Twice YEngine's, because values in mid-expression count here too.
pub const MAX_MEMORY_BYTES: usize = 2 << 20;
pub const MAX_CALL_DEPTH: usize = 10_000;
/// For the variables of all the calls in progress.
pub const MAX_STACK_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Fault {
    #[error("division by zero")]
    DivisionByZero,
    #[error("out of memory: a script may hold {MAX_MEMORY_BYTES} bytes")]
    OutOfMemory,
    #[error("functions call each other too deeply")]
    TooDeep,
    #[error("{0} is not implemented")]
    Unimplemented(String),
    #[error("{0}")]
    Other(String),
}

impl Fault {
    pub fn other(cause: impl Into<String>) -> Self {
        Self::Other(cause.into())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct ScriptError {
    pub line: u32,
    pub fault: Fault,
}

/// Refuses a value before it is built, if no script could hold it.
pub fn room_for(bytes: usize) -> Result<(), Fault> {
    if bytes > MAX_MEMORY_BYTES { Err(Fault::OutOfMemory) } else { Ok(()) }
}

//! LSL: a compiler, a virtual machine and the part of the library that needs no region.
//!
//! The language is the one that OpenSimulator's YEngine speaks; `docs/scripts.md` lists the
//! differences.

mod cache;
mod compiler;
mod convert;
mod fault;
mod library;
mod machine;
mod operators;
mod program;
pub mod table;
mod value;
mod world;

pub use cache::Programs;
pub use compiler::{CompileError, MAX_NESTING, MAX_SOURCE_BYTES, compile};
pub use fault::{Fault, MAX_CALL_DEPTH, MAX_MEMORY_BYTES, ScriptError};
pub use machine::{Event, MAX_QUEUED_OF_A_KIND, Pause, RestoreError, Saved, Script, Slice};
pub use program::Program;
pub use value::{List, Text, Type, Value};
pub use world::{Call, Notice, Reply, World};

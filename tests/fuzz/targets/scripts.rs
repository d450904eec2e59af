//! The target for LSL: the compiler, the machine with its library, and stored state.

use super::{fields, text};
use heartland::script::table::Function;
use heartland::script::{Call, Notice, Reply, Script, World, compile};
use std::sync::Arc;

const SLICES: usize = 4;
const BUDGET: u32 = 2000;

struct Nowhere;

impl World for Nowhere {
    fn call(&mut self, call: &Call) -> Reply {
        if call.function.name == "llOwnerSay" { Reply::Done(None) } else { Reply::Unimplemented }
    }

    fn permits(&mut self, _: &'static Function) -> bool {
        true
    }

    fn notice(&mut self, _: Notice) {}
}

/// A source, and a stored state to go on from.
pub fn scripts(input: &[u8]) -> bool {
    let [source, state] = fields(input);
    let Ok(program) = compile(&text(source)).map(Arc::new) else { return false };
    let restored =
        || Script::restore(program.clone(), &serde_json::from_slice(state).ok()?, 1).ok();
    let script = if state.is_empty() { Some(Script::new(program.clone(), 1)) } else { restored() };
    let Some(mut script) = script else { return false };
    for _ in 0..SLICES {
        script.run(&mut Nowhere, BUDGET);
    }
    let again = Script::restore(program, &script.save(), 1);
    assert!(again.is_ok() || !state.is_empty(), "its own state cannot be restored");
    true
}

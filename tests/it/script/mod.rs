//! The script compiler and machine, with no region around them.

pub mod cases;
mod compiling;
mod running;
mod saving;

use heartland::script::table::Function;
use heartland::script::*;
use std::sync::Arc;

/// A world in which a script can speak, send itself messages, and wait for `llGetPos`.
#[derive(Default)]
struct Room {
    said: Vec<String>,
    notices: Vec<Notice>,
    messages: Vec<Event>,
    forbids: bool,
}

const WARNING: &str = "\u{0}warning";

impl World for Room {
    fn call(&mut self, call: &Call) -> Reply {
        match call.function.name {
            "llOwnerSay" => self.said.push(call.arguments[0].to_string()),
            "llMessageLinked" => {
                self.messages.extend(Event::new("link_message", call.arguments.into()))
            }
            "llDetectedName" => return Reply::Done(call.detected.first().cloned()),
            "llGetPos" => return Reply::Wait,
            "llSetPos" => {}
            _ => return Reply::Unimplemented,
        }
        Reply::Done(None)
    }

    fn permits(&mut self, _: &'static Function) -> bool {
        !self.forbids
    }

    fn notice(&mut self, notice: Notice) {
        match notice {
            Notice::Warning(_) => self.said.push(WARNING.into()),
            // They were posted before the change, which empties the queue.
            _ => self.messages.clear(),
        }
        self.notices.push(notice);
    }
}

impl Room {
    /// Runs a script until it is idle, waits or fails. `between` sees it after each slice.
    fn run_in_slices(
        &mut self,
        script: &mut Script,
        budget: u32,
        mut between: impl FnMut(&mut Script),
    ) -> Pause {
        loop {
            let pause = script.run(self, budget).pause;
            let posted = self
                .messages
                .drain(..)
                .map(|message| script.post(message))
                .filter(|posted| *posted)
                .count();
            between(script);
            if posted == 0 && !matches!(pause, Pause::Spent | Pause::Sleep(_)) {
                return pause;
            }
        }
    }

    fn run(&mut self, script: &mut Script) -> Pause {
        self.run_in_slices(script, 100_000, |_| {})
    }
}

fn in_state_entry(statements: &str) -> String {
    format!("default {{ state_entry() {{ {statements} }} }}")
}

fn start(source: &str) -> Script {
    Script::new(Arc::new(compile(source).unwrap()), 1)
}

/// The script as it is after being stored as text.
fn stored_and_restored(script: &Script) -> Script {
    let saved = serde_json::from_str(&serde_json::to_string(&script.save()).unwrap()).unwrap();
    Script::restore(script.program().clone(), &saved, 1).unwrap()
}

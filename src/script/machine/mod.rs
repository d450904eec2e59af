//! One running script: its state, its queue of events and the slices of time that it is given.
//!
//! The owner calls [`Script::post`] for each event and [`Script::run`] until the script is idle.
//! Nothing here has a clock: the owner keeps the time of a sleep.

mod execute;
mod library_calls;
mod memory;
mod saved;
mod vectors;

use super::convert::NULL_KEY;
use super::fault::{Fault, MAX_MEMORY_BYTES, ScriptError};
use super::program::{DEFAULT_STATE, INITIALISER, Program};
use super::table::{self, EventKind};
use super::value::{List, Value};
use super::world::{Notice, World};
use memory::Memory;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub use saved::{RestoreError, Saved};

/// As in YEngine. Only one `timer` waits.
pub const MAX_QUEUED_OF_A_KIND: usize = 64;
const MAX_QUEUED_BYTES: usize = 2 * MAX_MEMORY_BYTES;

#[derive(Clone, Debug)]
pub struct Event {
    kind: &'static EventKind,
    arguments: Vec<Value>,
    detected: List,
}

impl Event {
    /// `None` unless there is such an event, with parameters of these types.
    pub fn new(name: &str, arguments: Vec<Value>) -> Option<Self> {
        let kind = table::event(name)?;
        let fits =
            arguments.iter().map(Value::kind).eq(kind.parameters.iter().map(|kind| kind.stored()));
        fits.then(|| Self { kind, arguments, detected: List::default() })
    }

    pub fn name(&self) -> &'static str {
        self.kind.name
    }

    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }

    /// Data of the owner's own layout, which each [`Call`](super::Call) from the handler is given.
    pub fn detecting(self, detected: List) -> Self {
        Self { detected, ..self }
    }

    fn bytes(&self) -> usize {
        self.arguments.iter().map(Value::bytes).sum::<usize>()
            + Value::from(self.detected.clone()).bytes()
    }
}

/// Why a slice ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pause {
    /// Nothing to do until an event is posted.
    Idle,
    /// The budget is used up.
    Spent,
    /// Not to be run again for this long.
    Sleep(Duration),
    /// In a call to which the world replied [`Wait`](super::Reply::Wait).
    Waiting,
    /// Stopped until it is reset.
    Failed(ScriptError),
}

#[derive(Debug)]
pub struct Slice {
    pub pause: Pause,
    /// Of the budget.
    pub used: u32,
    /// What one costly step has added to the script's debt.
    pub overdrawn: u32,
}

/// What follows when the calls in progress are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Phase {
    /// The globals are yet to be set.
    New,
    Initialising,
    /// The state's `state_entry` is yet to run.
    Entering,
    Handling,
    /// In `state_exit`, on the way to this state.
    Leaving(u16),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Status {
    Ready,
    Waiting,
    Failed(Box<ScriptError>),
}

#[derive(Clone, Debug)]
pub struct Script {
    program: Arc<Program>,
    state: u16,
    phase: Phase,
    status: Status,
    memory: Memory,
    queue: VecDeque<Event>,
    queued_bytes: usize,
    detected: List,
    /// What is left of the budget. One costly step can overdraw it, and later slices pay that back.
    fuel: i64,
    seed: u64,
}

impl Script {
    /// The seed decides `llFrand` and `llListRandomize`, whichever thread runs the script.
    pub fn new(program: Arc<Program>, seed: u64) -> Self {
        Self {
            state: DEFAULT_STATE,
            phase: Phase::New,
            status: Status::Ready,
            memory: Memory::new(&program),
            queue: VecDeque::new(),
            queued_bytes: 0,
            detected: List::default(),
            fuel: 0,
            seed,
            program,
        }
    }

    pub fn reset(&mut self) {
        let fuel = self.fuel - self.program.globals.len() as i64;
        *self = Self { fuel, ..Self::new(self.program.clone(), self.seed) };
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn state(&self) -> &str {
        &self.program.states[usize::from(self.state)].name
    }

    /// Whether the current state has a handler for the event.
    pub fn handles(&self, name: &str) -> bool {
        self.named_handler(name).is_some()
    }

    /// How many events of that name are waiting.
    pub fn queued(&self, name: &str) -> usize {
        self.queue.iter().filter(|queued| queued.kind.name == name).count()
    }

    pub fn handles_in_any_state(&self, name: &str) -> bool {
        let mut states = self.program.states.iter();
        table::event(name).is_some_and(|kind| states.any(|it| it.handlers[kind.index].is_some()))
    }

    /// Whether [`run`](Self::run) would do anything.
    pub fn has_work(&self) -> bool {
        self.status == Status::Ready
            && (self.phase != Phase::Handling
                || !self.memory.frames.is_empty()
                || !self.queue.is_empty())
    }

    /// What has stopped it, until it is reset.
    pub fn failure(&self) -> Option<&ScriptError> {
        if let Status::Failed(error) = &self.status { Some(error) } else { None }
    }

    /// Bytes of strings and lists, as counted against [`MAX_MEMORY_BYTES`].
    pub fn memory_used(&self) -> usize {
        self.memory.measure()
    }

    fn handler(&self, kind: &EventKind) -> Option<u16> {
        self.program.states[usize::from(self.state)].handlers[kind.index]
    }

    fn named_handler(&self, name: &str) -> Option<u16> {
        self.handler(table::event(name)?)
    }

    /// Whether the event was queued. It is not if the state has no handler for it, the queue is
    /// full or the script has failed.
    pub fn post(&mut self, event: Event) -> bool {
        let room = if event.kind.name == "timer" { 1 } else { MAX_QUEUED_OF_A_KIND };
        let bytes = self.queued_bytes + event.bytes();
        if self.handler(event.kind).is_none()
            || matches!(self.status, Status::Failed(_))
            || bytes > MAX_QUEUED_BYTES
            || self.queue.iter().filter(|queued| queued.kind.index == event.kind.index).count()
                >= room
        {
            return false;
        }
        // Being detached leaves a script little time, so that news passes all but other `attach`es.
        let is_attach = |event: &Event| event.kind.name == "attach";
        let is_urgent = is_attach(&event) && event.arguments == [NULL_KEY.into()];
        let place = self.queue.iter().take_while(|queued| !is_urgent || is_attach(queued)).count();
        self.queue.insert(place, event);
        self.queued_bytes = bytes;
        true
    }

    /// Runs for about `budget` instructions. Work on strings and lists costs by its size.
    pub fn run(&mut self, world: &mut dyn World, budget: u32) -> Slice {
        let debt = self.fuel;
        self.fuel += i64::from(budget);
        let program = self.program.clone();
        let pause = loop {
            match &self.status {
                Status::Ready => {}
                Status::Waiting => break Pause::Waiting,
                Status::Failed(error) => break Pause::Failed(ScriptError::clone(error)),
            }
            let outcome = if !self.memory.frames.is_empty() {
                self.execute(&program, world)
            } else {
                self.start_next(&program, world)
            };
            match outcome {
                Ok(None) => {}
                Ok(Some(pause)) => break pause,
                Err(fault) => _ = self.fail(fault),
            }
        };
        self.fuel -= self.memory.reweigh(pause == Pause::Idle);
        let used = budget - self.fuel.clamp(0, budget.into()) as u32;
        self.fuel = self.fuel.min(0);
        Slice { pause, used, overdrawn: (debt - self.fuel).clamp(0, u32::MAX.into()) as u32 }
    }

    /// Has later slices pay for work that the world did for it.
    pub fn charge(&mut self, units: i64) {
        self.fuel -= units;
    }

    /// About how many bytes its variables take, beyond what every script's do.
    pub fn weight(&self) -> usize {
        self.memory.weight()
    }

    pub fn queued_bytes(&self) -> usize {
        self.queued_bytes
    }

    /// Stops it until it is reset, and lets go of all that it holds.
    pub fn halt(&mut self, cause: String) -> ScriptError {
        self.fail(Fault::Other(cause))
    }

    /// With no call in progress.
    fn start_next(
        &mut self,
        program: &Program,
        world: &mut dyn World,
    ) -> Result<Option<Pause>, Fault> {
        self.detected = List::default();
        let mut arguments = Vec::new();
        let (phase, routine) = match self.phase {
            Phase::New => (Phase::Initialising, Some(INITIALISER)),
            Phase::Initialising | Phase::Entering => {
                (Phase::Handling, self.named_handler("state_entry"))
            }
            Phase::Leaving(next) => {
                self.state = next;
                self.clear_queue();
                world.notice(Notice::StateChanged);
                (Phase::Entering, None)
            }
            Phase::Handling => {
                let Some(event) = self.queue.pop_front() else {
                    self.queue.shrink_to(4);
                    self.memory.shrink();
                    return Ok(Some(Pause::Idle));
                };
                self.queued_bytes -= event.bytes();
                (arguments, self.detected) = (event.arguments, event.detected);
                (Phase::Handling, self.handler(event.kind))
            }
        };
        self.phase = phase;
        routine.map_or(Ok(()), |routine| self.start(program, routine, arguments))?;
        Ok(None)
    }

    /// Ends the handler. A change from within `state_exit` only alters where the script goes.
    fn change_state(&mut self, program: &Program, next: u16) -> Result<(), Fault> {
        const COST: i64 = 200;
        self.memory.unwind();
        self.fuel -= COST;
        if let Phase::Leaving(_) = self.phase {
            self.phase = Phase::Leaving(next);
        } else if next != self.state {
            self.phase = Phase::Leaving(next);
            if let Some(routine) = self.named_handler("state_exit") {
                return self.start(program, routine, Vec::new());
            }
        }
        Ok(())
    }

    fn clear_queue(&mut self) {
        (self.queue, self.queued_bytes) = (VecDeque::new(), 0);
    }

    fn fail(&mut self, fault: Fault) -> ScriptError {
        let line = self.memory.frames.last().and_then(|frame| {
            self.program.routines[usize::from(frame.routine)]
                .lines
                .get((frame.next as usize).saturating_sub(1))
        });
        let error = ScriptError { line: line.copied().unwrap_or(1), fault };
        self.status = Status::Failed(Box::new(error.clone()));
        self.memory = Memory::new(&self.program);
        self.clear_queue();
        error
    }
}

//! Calls of library functions, including those in which a script waits.

use super::super::fault::{Fault, MAX_MEMORY_BYTES};
use super::super::library::{Arguments, Implementation, cost_of_copying};
use super::super::program::{DEFAULT_STATE, Op, Program, Slot};
use super::super::table::{self, Function};
use super::super::value::Value;
use super::super::world::{Call, Notice, Reply, World};
use super::memory::Frame;
use super::{Pause, Phase, Script, Status};
use std::time::Duration;

/// In instructions, beyond what the arguments and the result cost.
const CALL_COST: i64 = 16;
const WORLD_CALL_COST: i64 = 200;
/// OpenSimulator counts a sleep in a signed 32-bit number of milliseconds.
const MAX_SLEEP: Duration = Duration::from_millis(i32::MAX as u64);

/// The library call that a frame has just begun.
pub(super) struct Site<'a> {
    frame: Frame,
    function: &'static Function,
    arguments: &'a [Slot],
    result: Option<Slot>,
}

impl Script {
    pub(super) fn site<'a>(&self, program: &'a Program) -> Option<Site<'a>> {
        let frame = *self.memory.frames.last()?;
        let routine = &program.routines[usize::from(frame.routine)];
        let Op::Library(result, arguments, index) =
            routine.code[frame.next.checked_sub(1)? as usize]
        else {
            return None;
        };
        let function = &table::functions()[usize::from(index)];
        Some(Site { frame, function, arguments: &routine.operands[arguments as usize], result })
    }

    pub(super) fn call_library(
        &mut self,
        program: &Program,
        world: &mut dyn World,
    ) -> Result<Option<Pause>, Fault> {
        let Some(site) = self.site(program) else { return Ok(None) };
        let function = site.function;
        if function.threat.is_some() && !world.permits(function) {
            return Err(Fault::other(format!("{} is not permitted here", function.name)));
        }
        // Nearly every function takes so few that they need no allocation.
        let (mut few, many);
        let peek = |slot: &Slot| self.memory.peek(program, site.frame, *slot);
        let values: &[Value] = if site.arguments.len() <= 3 {
            few = [const { Value::Integer(0) }; 3];
            few.iter_mut().zip(site.arguments).for_each(|(value, slot)| *value = peek(slot));
            &few[..site.arguments.len()]
        } else {
            many = site.arguments.iter().map(peek).collect::<Vec<_>>();
            &many
        };
        self.fuel -= CALL_COST;
        let reply = match function.implementation {
            Implementation::Pure(pure) | Implementation::InPlace(pure) => {
                let arguments = Arguments::new(values, self.seed);
                let result = pure(&arguments);
                self.seed = arguments.seed();
                self.fuel -= arguments.work() + result.as_ref().map_or(0, cost_of_copying);
                if let Some(warning) = arguments.warning() {
                    world.notice(Notice::Warning(format!("{}: {warning}", function.name)));
                }
                match result {
                    Ok(value) => Reply::Done(Some(value)),
                    Err(Fault::Other(cause)) => Reply::Fail(cause),
                    Err(fault) => return Err(fault),
                }
            }
            Implementation::Sleep => {
                let milliseconds = (values.first().map_or(0.0, Value::float) * 1000.0) as u64;
                Reply::DoneAfter(None, Duration::from_millis(milliseconds).min(MAX_SLEEP))
            }
            Implementation::FreeMemory | Implementation::UsedMemory => {
                self.fuel -= 4 * self.memory.values.len() as i64;
                let used = self.memory.measure().min(MAX_MEMORY_BYTES);
                let is_free = matches!(function.implementation, Implementation::FreeMemory);
                Reply::Done(Some(Value::Integer(
                    if is_free { MAX_MEMORY_BYTES - used } else { used } as i32,
                )))
            }
            // YEngine ignores it there, where it would mostly loop for ever.
            Implementation::Reset if self.is_starting() => Reply::Done(None),
            Implementation::Reset => {
                self.reset();
                self.fuel -= WORLD_CALL_COST;
                world.notice(Notice::Reset);
                return Ok(None);
            }
            Implementation::World => {
                self.fuel -= WORLD_CALL_COST + values.iter().map(cost_of_copying).sum::<i64>();
                world.call(&Call { function, arguments: values, detected: &self.detected })
            }
        };
        self.conclude(program, &site, reply)
    }

    /// Whether it is in the `state_entry` of its default state.
    pub fn is_starting(&self) -> bool {
        let outermost = self.memory.frames.first().map(|frame| frame.routine);
        self.phase == Phase::Initialising
            || (self.state == DEFAULT_STATE && outermost == self.named_handler("state_entry"))
    }

    fn conclude(
        &mut self,
        program: &Program,
        site: &Site,
        reply: Reply,
    ) -> Result<Option<Pause>, Fault> {
        let Function { name, result, delay, .. } = *site.function;
        let (value, delay) = match reply {
            Reply::Done(value) => (value, delay),
            Reply::DoneAfter(value, delay) => (value, delay),
            Reply::Wait => {
                self.status = Status::Waiting;
                return Ok(Some(Pause::Waiting));
            }
            Reply::Fail(cause) => return Err(Fault::other(format!("{name}: {cause}"))),
            Reply::Unimplemented => return Err(Fault::Unimplemented(name.into())),
        };
        if let Some(kind) =
            result.filter(|kind| value.as_ref().map(Value::kind) != Some(kind.stored()))
        {
            return Err(Fault::other(format!("{name} did not return {kind}")));
        }
        for &slot in site.arguments.iter().filter(|slot| matches!(slot, Slot::Temporary(_))) {
            self.memory.take(program, site.frame, slot);
        }
        if let Some((slot, value)) = site.result.zip(value) {
            let bytes = value.bytes();
            self.memory.write(site.frame, slot, value);
            self.fuel -= self.memory.allocated(bytes)?;
        }
        Ok((!delay.is_zero()).then_some(Pause::Sleep(delay)))
    }

    /// Ends the call in which the script waits, as if the world had replied so at once. Gives how
    /// long the script is to sleep before it runs again.
    pub fn answer(&mut self, reply: Reply) -> Duration {
        let program = self.program.clone();
        let Some(site) = self.site(&program).filter(|_| self.status == Status::Waiting) else {
            return Duration::ZERO;
        };
        self.status = Status::Ready;
        match self.conclude(&program, &site, reply) {
            Ok(Some(Pause::Sleep(delay))) => return delay,
            Ok(_) => {}
            Err(fault) => _ = self.fail(fault),
        }
        Duration::ZERO
    }

    /// Has the next slice make the call in which the script waits again.
    pub fn retry(&mut self) {
        if let (Status::Waiting, Some(frame)) = (&self.status, self.memory.frames.last_mut()) {
            frame.next -= 1;
            self.status = Status::Ready;
        }
    }
}

//! A script's state as it is stored and sent. It may come from anywhere, so all of it is checked.

use super::super::fault::{MAX_MEMORY_BYTES, room_for};
use super::super::program::{INITIALISER, Op, Program};
use super::super::value::{Type, Value};
use super::{Event, Phase, Script, Status};
use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A new layout is a new variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Saved {
    V1(First),
}

/// Values are places in `pool`, so that what a script shares is stored once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct First {
    source: [u8; 16],
    code: u64,
    state: u16,
    phase: Phase,
    status: Status,
    pool: Vec<Stored>,
    globals: Vec<u32>,
    calls: Vec<StoredCall>,
    detected: u32,
    queue: Vec<StoredEvent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredCall {
    routine: u16,
    next: u32,
    registers: Vec<u64>,
    locals: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredEvent {
    name: String,
    arguments: Vec<u32>,
    detected: u32,
}

/// Two types, so that no input can nest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stored {
    One(Item),
    List(Vec<Item>),
}

/// Floats go as their bits, since not every format has NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Item {
    Integer(i32),
    Float(u64),
    String(String),
    Vector([u64; 3]),
    Rotation([u64; 4]),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RestoreError {
    #[error("the state is of another source")]
    OtherSource,
    #[error("the state does not fit its script: {0}")]
    Damaged(&'static str),
}

fn require(holds: bool, what: &'static str) -> Result<(), RestoreError> {
    if holds { Ok(()) } else { Err(RestoreError::Damaged(what)) }
}

impl Item {
    fn of(value: &Value) -> Self {
        match value {
            Value::Integer(number) => Self::Integer(*number),
            Value::Float(number) => Self::Float(number.to_bits()),
            Value::Vector(vector) => Self::Vector(vector.to_array().map(f64::to_bits)),
            Value::Rotation(rotation) => Self::Rotation(rotation.to_array().map(f64::to_bits)),
            _ => Self::String(value.to_string()),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Integer(number) => (*number).into(),
            Self::Float(bits) => f64::from_bits(*bits).into(),
            Self::String(text) => text.as_str().into(),
            Self::Vector(bits) => DVec3::from_array(bits.map(f64::from_bits)).into(),
            Self::Rotation(bits) => DQuat::from_array(bits.map(f64::from_bits)).into(),
        }
    }
}

#[derive(Default)]
struct Pool {
    stored: Vec<Stored>,
    shared: FxHashMap<usize, u32>,
}

impl Pool {
    fn add(&mut self, value: &Value) -> u32 {
        let new = self.stored.len() as u32;
        let place =
            value.identity().map_or(new, |identity| *self.shared.entry(identity).or_insert(new));
        if place == new {
            self.stored.push(match value {
                Value::List(items) => Stored::List(items.iter().map(Item::of).collect()),
                _ => Stored::One(Item::of(value)),
            });
        }
        place
    }

    fn add_all(&mut self, values: &[Value]) -> Vec<u32> {
        values.iter().map(|value| self.add(value)).collect()
    }
}

fn fetch(pool: &[Value], places: &[u32]) -> Result<Vec<Value>, RestoreError> {
    let values: Option<_> = places.iter().map(|place| pool.get(*place as usize).cloned()).collect();
    values.ok_or(RestoreError::Damaged("a value is missing"))
}

/// Fills variables with values of their own types.
fn fill(variables: &mut [Value], pool: &[Value], places: &[u32]) -> Result<(), RestoreError> {
    let values = fetch(pool, places)?;
    require(
        values.iter().map(Value::kind).eq(variables.iter().map(Value::kind)),
        "variables of other types",
    )?;
    variables.clone_from_slice(&values);
    Ok(())
}

impl Script {
    /// May be taken between any two slices.
    pub fn save(&self) -> Saved {
        let (mut pool, memory) = (Pool::default(), &self.memory);
        let globals = pool.add_all(&memory.values[..self.program.globals.len()]);
        let calls = memory.frames.iter().map(|frame| {
            let routine = &self.program.routines[usize::from(frame.routine)];
            StoredCall {
                routine: frame.routine,
                next: frame.next,
                registers: memory.registers[frame.registers as usize..][..routine.registers.len()]
                    .into(),
                locals: pool
                    .add_all(&memory.values[frame.locals as usize..][..routine.locals.len()]),
            }
        });
        let calls = calls.collect();
        let queue = self.queue.iter().map(|event| StoredEvent {
            name: event.kind.name.into(),
            arguments: pool.add_all(&event.arguments),
            detected: pool.add(&event.detected.clone().into()),
        });
        Saved::V1(First {
            source: self.program.digest,
            code: self.program.fingerprint,
            state: self.state,
            phase: self.phase,
            status: self.status.clone(),
            globals,
            calls,
            queue: queue.collect(),
            detected: pool.add(&self.detected.clone().into()),
            pool: pool.stored,
        })
    }

    /// If another release compiled the source differently, the script keeps its globals, state and
    /// queue, and only the handler that was running is cut short. A `state_entry` begins again, since
    /// many a script never leaves it.
    pub fn restore(program: Arc<Program>, saved: &Saved, seed: u64) -> Result<Self, RestoreError> {
        let Saved::V1(saved) = saved;
        if saved.source != program.digest {
            return Err(RestoreError::OtherSource);
        }
        let next = if let Phase::Leaving(next) = saved.phase { next } else { saved.state };
        require(usize::from(next.max(saved.state)) < program.states.len(), "no such state")?;
        let pool = saved.pool.iter().map(|stored| match stored {
            Stored::One(item) => item.value(),
            Stored::List(items) => Value::List(items.iter().map(Item::value).collect()),
        });
        let pool: Vec<_> = pool.collect();
        let list = |place| {
            let mut list = [Type::List.blank()];
            fill(&mut list, &pool, &[place])?;
            require(room_for(list[0].bytes()).is_ok(), "too much memory")
                .map(|()| list[0].list().clone())
        };

        let mut script = Self::new(program.clone(), seed);
        (script.state, script.phase, script.detected) =
            (saved.state, saved.phase, list(saved.detected)?);
        fill(&mut script.memory.values, &pool, &saved.globals)?;
        for stored in &saved.queue {
            let event = Event::new(&stored.name, fetch(&pool, &stored.arguments)?);
            let event = event.ok_or(RestoreError::Damaged("no such event"))?;
            require(
                script.post(event.detecting(list(stored.detected)?)),
                "an event that cannot be queued",
            )?;
        }
        if let Status::Failed(_) = saved.status {
            script.status = saved.status.clone();
        } else if saved.code == program.fingerprint {
            saved.calls.iter().try_for_each(|call| script.restore_call(&program, call, &pool))?;
            script.status = saved.status.clone();
            require(
                script.status == Status::Ready || script.site(&program).is_some(),
                "waiting in no call",
            )?;
        } else if saved.phase == Phase::Initialising {
            script.reset();
        } else if let Some(call) = saved.calls.first()
            && script.named_handler("state_entry") == Some(call.routine)
        {
            script.phase = Phase::Entering;
        }
        script.memory.weigh();
        // A script can be a little over its limit between two counts.
        require(
            script.memory.measure() <= MAX_MEMORY_BYTES + MAX_MEMORY_BYTES / 4,
            "too much memory",
        )?;
        Ok(script)
    }

    fn restore_call(
        &mut self,
        program: &Program,
        call: &StoredCall,
        pool: &[Value],
    ) -> Result<(), RestoreError> {
        let is_expected = match (self.memory.frames.last(), self.phase) {
            (Some(caller), _) => {
                let code = &program.routines[usize::from(caller.routine)].code;
                matches!(code[..caller.next as usize], [.., Op::Call(.., callee)] if callee == call.routine)
            }
            (None, Phase::Initialising) => call.routine == INITIALISER,
            (None, Phase::New | Phase::Entering) => false,
            (None, _) => {
                program.states[usize::from(self.state)].handlers.contains(&Some(call.routine))
            }
        };
        require(is_expected, "a call that nothing made")?;
        let routine = &program.routines[usize::from(call.routine)];
        require((call.next as usize) < routine.code.len(), "a place outside the code")?;
        require(call.registers.len() == routine.registers.len(), "another number of registers")?;
        let memory = &mut self.memory;
        let frame = memory
            .push(call.routine, routine)
            .map_err(|_| RestoreError::Damaged("too many calls"))?;
        memory.frames.last_mut().into_iter().for_each(|frame| frame.next = call.next);
        memory.registers[frame.registers as usize..].copy_from_slice(&call.registers);
        fill(&mut memory.values[frame.locals as usize..], pool, &call.locals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::fault::{Fault, ScriptError};

    #[test]
    fn variants_keep_the_numbers_by_which_they_are_stored() {
        use Phase::*;
        let phases = [New, Initialising, Entering, Handling, Leaving(9)];
        assert_eq!(postcard::to_stdvec(&phases).unwrap(), [0, 1, 2, 3, 4, 9]);
        let failed = Status::Failed(ScriptError { line: 9, fault: Fault::TooDeep }.into());
        let statuses = [Status::Ready, Status::Waiting, failed];
        assert_eq!(postcard::to_stdvec(&statuses).unwrap(), [0, 1, 2, 9, 2]);
        let (missing, other) = (Fault::Unimplemented(String::new()), Fault::other(""));
        let faults = [Fault::DivisionByZero, Fault::OutOfMemory, missing, other];
        assert_eq!(postcard::to_stdvec(&faults).unwrap(), [0, 1, 3, 0, 4, 0]);
    }
}

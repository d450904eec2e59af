//! A script's variables and calls in progress, and the count of what they hold.

use super::super::fault::{Fault, MAX_CALL_DEPTH, MAX_STACK_BYTES, room_for};
use super::super::program::{Program, Routine, Slot, bits};
use super::super::value::Value;
use rustc_hash::FxHashSet;
use std::mem;

/// How much may be allocated between two counts, and so how far a script can overshoot its limit.
const UNCOUNTED_BYTES: usize = 128 << 10;
/// The same for its weight, which counts with that of other scripts.
const UNWEIGHED_BYTES: usize = 4 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub routine: u16,
    /// The instruction to run next.
    pub next: u32,
    /// Where the call's own start in [`Memory::registers`] and [`Memory::values`].
    pub registers: u32,
    pub locals: u32,
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub frames: Vec<Frame>,
    pub registers: Vec<u64>,
    /// The globals, and then each call's locals.
    pub values: Vec<Value>,
    uncounted: usize,
    unweighed: usize,
    /// What its strings and lists really took, when they were last weighed.
    content: usize,
}

impl Memory {
    pub fn new(program: &Program) -> Self {
        let values = program.globals.iter().map(|kind| kind.blank()).collect();
        Self {
            frames: Vec::new(),
            registers: Vec::new(),
            values,
            uncounted: 0,
            unweighed: 0,
            content: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, index: u16, routine: &Routine) -> Result<Frame, Fault> {
        let (registers, locals) = (self.registers.len(), self.values.len());
        let bytes = registers * size_of::<u64>() + locals * size_of::<Value>();
        if self.frames.len() >= MAX_CALL_DEPTH
            || (bytes > MAX_STACK_BYTES && !self.frames.is_empty())
        {
            return Err(Fault::TooDeep);
        }
        let frame =
            Frame { routine: index, next: 0, registers: registers as u32, locals: locals as u32 };
        self.registers.extend_from_slice(&routine.registers);
        if !routine.locals.is_empty() {
            self.values.extend_from_slice(&routine.locals);
        }
        self.frames.push(frame);
        Ok(frame)
    }

    /// Leaves this many calls in progress.
    #[inline]
    pub fn unwind_to(&mut self, depth: usize) {
        if let Some(&frame) = self.frames.get(depth) {
            self.frames.truncate(depth);
            self.registers.truncate(frame.registers as usize);
            self.values.truncate(frame.locals as usize);
        }
    }

    pub fn unwind(&mut self) {
        self.unwind_to(0);
    }

    /// Keeps only room for a small handler, so that an idle script costs little.
    pub fn shrink(&mut self) {
        self.frames.shrink_to(4);
        self.registers.shrink_to(32);
        self.values.shrink_to(self.values.len() + 8);
    }

    /// Leaves a temporary as it is.
    #[inline]
    pub fn peek(&self, program: &Program, frame: Frame, slot: Slot) -> Value {
        let register = |index| self.registers[frame.registers as usize + usize::from(index)];
        match slot {
            Slot::Integer(index) => Value::Integer(register(index) as i32),
            Slot::Float(index) => Value::Float(f64::from_bits(register(index))),
            _ => self.value(program, frame, slot).cloned().unwrap_or(Value::Integer(0)),
        }
    }

    /// `None` for a register.
    #[inline(always)]
    pub fn value<'a>(
        &'a self,
        program: &'a Program,
        frame: Frame,
        slot: Slot,
    ) -> Option<&'a Value> {
        match slot {
            Slot::Integer(_) | Slot::Float(_) => None,
            Slot::Local(index) | Slot::Temporary(index) => {
                Some(&self.values[frame.locals as usize + usize::from(index)])
            }
            Slot::Global(index) => Some(&self.values[usize::from(index)]),
            Slot::Constant(index) => Some(&program.constants[usize::from(index)]),
        }
    }

    #[inline]
    pub fn read(&mut self, program: &Program, frame: Frame, slot: Slot) -> Value {
        match slot {
            Slot::Temporary(_) => self.take(program, frame, slot),
            _ => self.peek(program, frame, slot),
        }
    }

    /// Leaves a blank, so that the content is not shared for nothing.
    #[inline]
    pub fn take(&mut self, program: &Program, frame: Frame, slot: Slot) -> Value {
        match self.value_mut(frame, slot) {
            Some(value) => mem::replace(value, value.kind().blank()),
            None => self.peek(program, frame, slot),
        }
    }

    #[inline]
    pub fn value_mut(&mut self, frame: Frame, slot: Slot) -> Option<&mut Value> {
        match slot {
            Slot::Local(index) | Slot::Temporary(index) => {
                self.values.get_mut(frame.locals as usize + usize::from(index))
            }
            Slot::Global(index) => self.values.get_mut(usize::from(index)),
            _ => None,
        }
    }

    #[inline]
    pub fn write(&mut self, frame: Frame, slot: Slot, value: Value) {
        if let Slot::Integer(index) | Slot::Float(index) = slot {
            self.registers[frame.registers as usize + usize::from(index)] = bits(&value);
        } else if let Some(place) = self.value_mut(frame, slot) {
            *place = value;
        }
    }

    /// Shared content comes once.
    fn contents(&self) -> impl Iterator<Item = &Value> {
        let mut seen = FxHashSet::default();
        self.values.iter().filter(move |value| value.identity().is_some_and(|it| seen.insert(it)))
    }

    pub fn measure(&self) -> usize {
        self.contents().map(Value::bytes).sum()
    }

    pub fn weight(&self) -> usize {
        self.content + size_of_val(&self.values[..]) + size_of_val(&self.registers[..])
    }

    pub fn weigh(&mut self) {
        let weights = self.contents().map(|value| value.bytes() + size_of_val(&value.list()[..]));
        (self.content, self.unweighed) = (weights.sum(), 0);
    }

    /// Weighs if much may have been added, or let go of by a script that is done. Gives the cost.
    pub fn reweigh(&mut self, is_idle: bool) -> i64 {
        if self.unweighed < UNWEIGHED_BYTES && !(is_idle && self.content >= UNWEIGHED_BYTES) {
            return 0;
        }
        self.weigh();
        4 * self.values.len() as i64
    }

    /// Notes new content, and now and then counts it all. Gives the cost in instructions.
    #[inline]
    pub fn allocated(&mut self, bytes: usize) -> Result<i64, Fault> {
        self.uncounted += bytes;
        self.unweighed += bytes;
        if self.uncounted < UNCOUNTED_BYTES {
            return Ok(0);
        }
        self.uncounted = 0;
        room_for(self.measure())?;
        Ok(4 * self.values.len() as i64)
    }
}

//! The interpreter: a tight loop for numbers and jumps, and a general step for the rest.

use super::super::convert::{self, Cast};
use super::super::fault::{Fault, room_for};
use super::super::library::{cost_of_copying, cost_of_printing};
use super::super::operators::{self, Operator};
use super::super::program::{Op, Program, Routine, Slot, bits, bits_of_integer};
use super::super::value::{Type, Value};
use super::super::world::World;
use super::memory::Frame;
use super::{Pause, Script};

/// What a step outside the tight loop costs, in instructions.
const STEP_COST: i64 = 8;
const VECTOR_STEP_COST: i64 = 4;

enum Exit<'a> {
    /// An instruction for the general step.
    Step(&'a Op),
    Spent,
    DivisionByZero,
}

/// The registers are those of the running call alone.
#[inline(always)]
fn compute<'a>(
    code: &'a [Op],
    next: &mut u32,
    fuel: &mut i64,
    registers: &mut [u64],
    globals: &mut [Value],
) -> Exit<'a> {
    let (mut at, mut left) = (*next as usize, *fuel);
    let exit = 'running: loop {
        macro_rules! integer {
            ($register:expr) => {
                registers[usize::from($register)] as i32
            };
        }
        macro_rules! float {
            ($register:expr) => {
                f64::from_bits(registers[usize::from($register)])
            };
        }
        macro_rules! set {
            ($to:expr, $bits:expr) => {
                registers[usize::from($to)] = $bits
            };
        }
        macro_rules! integers {
            ($operator:ident, $to:expr, $a:expr, $b:expr) => {
                match Operator::$operator.on_integers(integer!($a), integer!($b)) {
                    Some(result) => set!($to, bits_of_integer(result)),
                    None => break 'running Exit::DivisionByZero,
                }
            };
        }
        macro_rules! floats {
            ($operator:ident, $to:expr, $a:expr, $b:expr) => {
                match Operator::$operator.on_floats(float!($a), float!($b)) {
                    Some(result) => set!($to, result.to_bits()),
                    None => break 'running Exit::DivisionByZero,
                }
            };
        }
        macro_rules! jump {
            ($condition:expr, $target:expr) => {
                if $condition {
                    at = $target as usize;
                } else {
                    // Keeps this a branch, which is predicted, and not a move that the next fetch waits for.
                    std::hint::cold_path();
                }
            };
        }
        if left <= 0 {
            break Exit::Spent;
        }
        let op = &code[at];
        at += 1;
        left -= 1;
        match *op {
            Op::Copy(to, from) => set!(to, registers[usize::from(from)]),
            Op::Add(to, a, b) => integers!(Add, to, a, b),
            Op::Subtract(to, a, b) => integers!(Subtract, to, a, b),
            Op::Multiply(to, a, b) => integers!(Multiply, to, a, b),
            Op::Divide(to, a, b) => integers!(Divide, to, a, b),
            Op::Remainder(to, a, b) => integers!(Remainder, to, a, b),
            Op::And(to, a, b) => integers!(And, to, a, b),
            Op::Or(to, a, b) => integers!(Or, to, a, b),
            Op::Xor(to, a, b) => integers!(Xor, to, a, b),
            Op::ShiftLeft(to, a, b) => integers!(ShiftLeft, to, a, b),
            Op::ShiftRight(to, a, b) => integers!(ShiftRight, to, a, b),
            Op::Compare(to, a, b, how) => set!(to, how.holds(integer!(a), integer!(b)).into()),
            Op::AddFloats(to, a, b) => floats!(Add, to, a, b),
            Op::SubtractFloats(to, a, b) => floats!(Subtract, to, a, b),
            Op::MultiplyFloats(to, a, b) => floats!(Multiply, to, a, b),
            Op::DivideFloats(to, a, b) => floats!(Divide, to, a, b),
            Op::CompareFloats(to, a, b, how) => set!(to, how.holds(float!(a), float!(b)).into()),
            Op::ToFloat(to, from) => set!(to, f64::from(integer!(from)).to_bits()),
            Op::ToInteger(to, from) => set!(to, bits_of_integer(convert::truncate(float!(from)))),
            Op::LoadGlobal(to, global) => set!(to, bits(&globals[usize::from(global)])),
            Op::StoreGlobal(global, from) => match &mut globals[usize::from(global)] {
                Value::Integer(global) => *global = integer!(from),
                Value::Float(global) => *global = float!(from),
                _ => {}
            },
            Op::Jump(target) => at = target as usize,
            Op::JumpIfEqual(a, b, target) => jump!(integer!(a) == integer!(b), target),
            Op::JumpIfUnequal(a, b, target) => jump!(integer!(a) != integer!(b), target),
            Op::JumpIfLess(a, b, target) => jump!(integer!(a) < integer!(b), target),
            Op::JumpIfAtMost(a, b, target) => jump!(integer!(a) <= integer!(b), target),
            Op::JumpIfFloats(a, b, target, how) => jump!(how.holds(float!(a), float!(b)), target),
            _ => break Exit::Step(op),
        }
    };
    (*next, *fuel) = (at as u32, left);
    exit
}

fn cost_of_calling(routine: &Routine) -> i64 {
    (routine.registers.len() / 8 + routine.locals.len() + routine.parameters.len()) as i64
}

impl Script {
    /// Runs until the slice pauses, or no call is in progress.
    pub(super) fn execute(
        &mut self,
        program: &Program,
        world: &mut dyn World,
    ) -> Result<Option<Pause>, Fault> {
        while let Some(frame) = self.memory.frames.last_mut() {
            let routine = &program.routines[usize::from(frame.routine)];
            let registers = &mut self.memory.registers[frame.registers as usize..];
            let op = match compute(
                &routine.code,
                &mut frame.next,
                &mut self.fuel,
                registers,
                &mut self.memory.values,
            ) {
                Exit::Step(op) => op,
                Exit::Spent => return Ok(Some(Pause::Spent)),
                Exit::DivisionByZero => return Err(Fault::DivisionByZero),
            };
            let frame = *frame;
            if self.memory.step_on_vectors((program, routine), frame, op).is_some() {
                self.fuel -= VECTOR_STEP_COST;
                continue;
            }
            self.fuel -= STEP_COST;
            match *op {
                Op::Call(_, arguments, callee) => {
                    self.call(program, frame, &routine.operands[arguments as usize], callee)?
                }
                Op::Return(from) => self.leave(program, frame, from),
                Op::ChangeState(next) => self.change_state(program, next)?,
                Op::Library(..) => {
                    if let Some(pause) = self.call_library(program, world)? {
                        return Ok(Some(pause));
                    }
                }
                _ => self.step(program, routine, frame, *op)?,
            }
        }
        Ok(None)
    }

    /// Begins a handler, which may take fewer arguments than its event has.
    pub(super) fn start(
        &mut self,
        program: &Program,
        index: u16,
        arguments: Vec<Value>,
    ) -> Result<(), Fault> {
        let routine = &program.routines[usize::from(index)];
        let frame = self.memory.push(index, routine)?;
        let bytes = arguments.iter().map(Value::bytes).sum();
        for (slot, argument) in routine.parameters.iter().zip(arguments) {
            self.memory.write(frame, *slot, argument);
        }
        self.fuel -= cost_of_calling(routine) + self.memory.allocated(bytes)?;
        Ok(())
    }

    #[inline]
    fn call(
        &mut self,
        program: &Program,
        caller: Frame,
        arguments: &[Slot],
        index: u16,
    ) -> Result<(), Fault> {
        let routine = &program.routines[usize::from(index)];
        let frame = self.memory.push(index, routine)?;
        for (to, from) in routine.parameters.iter().zip(arguments) {
            self.pass(program, (frame, *to), (caller, *from));
        }
        self.fuel -= cost_of_calling(routine);
        Ok(())
    }

    #[inline]
    fn leave(&mut self, program: &Program, frame: Frame, from: Option<Slot>) {
        if let (Some(from), [.., caller, _]) = (from, &self.memory.frames[..])
            && let Op::Call(Some(to), ..) =
                program.routines[usize::from(caller.routine)].code[caller.next as usize - 1]
        {
            self.pass(program, (*caller, to), (frame, from));
        }
        self.memory.unwind_to(self.memory.frames.len() - 1);
    }

    #[inline(always)]
    fn pass(&mut self, program: &Program, to: (Frame, Slot), from: (Frame, Slot)) {
        if let (Slot::Integer(a) | Slot::Float(a), Slot::Integer(b) | Slot::Float(b)) =
            (to.1, from.1)
        {
            let registers = &mut self.memory.registers;
            registers[to.0.registers as usize + usize::from(a)] =
                registers[from.0.registers as usize + usize::from(b)];
        } else {
            let value = self.memory.read(program, from.0, from.1);
            self.memory.write(to.0, to.1, value);
        }
    }

    fn step(
        &mut self,
        program: &Program,
        routine: &Routine,
        frame: Frame,
        op: Op,
    ) -> Result<(), Fault> {
        let memory = &mut self.memory;
        let mut read = |slot| memory.read(program, frame, slot);
        // What the step costs, and how many bytes of its result are not new.
        let (to, result, cost, kept) = match op {
            Op::Move(to, from) => (to, read(from), 0, usize::MAX),
            Op::Component(to, of, axis) => (to, operators::component(&read(of), axis).into(), 0, 0),
            Op::SetComponent(of, from, axis) => {
                let (mut whole, part) = (read(of), read(from));
                operators::set_component(&mut whole, axis, part.float());
                (of, whole, 0, 0)
            }
            Op::Cast(to, from, cast) => {
                let value = read(from);
                let is_quick = matches!(cast, Cast::Truth | Cast::KeyTruth | Cast::To(Type::List));
                let cost = if is_quick { 0 } else { cost_of_printing(&value) };
                (to, cast.apply(value)?, cost, 0)
            }
            Op::Apply(to, left, right, operator) => {
                let (left, right) = (read(left), read(right));
                let compared = left.text().len().min(right.text().len());
                (to, operator.apply(&left, &right)?, compared as i64, 0)
            }
            Op::Subscript(to, of, index) => {
                let (of, index) = (read(of), read(index));
                let cost = if of.text().is_plain() { STEP_COST } else { of.text().len() as i64 };
                (to, operators::subscript(&of, index.integer())?, cost, 0)
            }
            Op::Join(to, left, right) => {
                let right = read(right);
                let left = if to == left { memory.take(program, frame, left) } else { read(left) };
                let stays =
                    left.is_unshared() && (left.kind() == Type::List || right.kind() != Type::List);
                let (copied, kept) =
                    if stays { (0, left.bytes()) } else { (cost_of_copying(&left), 0) };
                let cost = copied + cost_of_copying(&right);
                (to, operators::join(left, right)?, cost, kept)
            }
            Op::Build(to, parts, kind) => {
                let slots = &routine.operands[parts as usize];
                // Lists among the parts could multiply, so none is taken past the limit.
                let mut bytes = 0;
                let parts = slots.iter().map(|slot| read(*slot)).take_while(|part| {
                    bytes += part.bytes();
                    room_for(bytes).is_ok()
                });
                let built = convert::build(kind, parts);
                room_for(bytes)?;
                let cost = cost_of_copying(&built) + slots.len() as i64;
                (to, built, cost, 0)
            }
            _ => return Ok(()),
        };
        let new_bytes = result.bytes().saturating_sub(kept);
        self.memory.write(frame, to, result);
        self.fuel -= cost + self.memory.allocated(new_bytes)?;
        Ok(())
    }
}

//! Builds one routine: its registers, its labels and its instructions.

use super::super::operators::Comparison;
use super::super::program::{Op, Routine, Slot, bits};
use super::super::value::{Type, Value};
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub struct Label(u32);

#[derive(Default)]
pub struct Emitter {
    pub routine: Routine,
    pub line: u32,
    /// Something outgrew its 16-bit index, so the code is not to be used.
    pub overflowed: bool,
    numbers: HashMap<u64, u16>,
    /// By type: every temporary, and how many of them this statement has used.
    temporaries: [(Vec<Slot>, usize); Type::ALL.len()],
    /// Each label's place, and whether anything jumps to it.
    labels: Vec<(Option<u32>, bool)>,
    /// The instructions before this are not to be rewritten, since a label follows them.
    settled: usize,
}

/// The register of a slot that holds a number.
pub fn register(slot: Slot) -> Option<u16> {
    match slot {
        Slot::Integer(register) | Slot::Float(register) => Some(register),
        _ => None,
    }
}

impl Emitter {
    pub fn index(&mut self, index: usize) -> u16 {
        self.overflowed |= index > u16::MAX.into();
        index as u16
    }

    pub fn emit(&mut self, op: Op) {
        self.routine.code.push(op);
        self.routine.lines.push(self.line);
    }

    fn new_register(&mut self, bits: u64) -> u16 {
        self.routine.registers.push(bits);
        self.index(self.routine.registers.len() - 1)
    }

    pub fn number(&mut self, number: &Value) -> Slot {
        let bits = bits(number);
        let register = self.numbers.get(&bits).copied().unwrap_or_else(|| self.new_register(bits));
        self.numbers.insert(bits, register);
        if number.kind() == Type::Float { Slot::Float(register) } else { Slot::Integer(register) }
    }

    pub fn variable(&mut self, kind: Type) -> Slot {
        match kind {
            Type::Integer => Slot::Integer(self.new_register(0)),
            Type::Float => Slot::Float(self.new_register(0)),
            _ => {
                self.routine.locals.push(kind.blank());
                Slot::Local(self.index(self.routine.locals.len() - 1))
            }
        }
    }

    /// A slot that is free until [`Self::start_statement`].
    pub fn temporary(&mut self, kind: Type) -> Slot {
        let pool = kind.stored() as usize;
        let used = self.temporaries[pool].1;
        if used == self.temporaries[pool].0.len() {
            let slot = match self.variable(kind) {
                Slot::Local(index) => Slot::Temporary(index),
                number => number,
            };
            self.temporaries[pool].0.push(slot);
        }
        self.temporaries[pool].1 += 1;
        self.temporaries[pool].0[used]
    }

    pub fn start_statement(&mut self) {
        self.temporaries.iter_mut().for_each(|(_, used)| *used = 0);
    }

    pub fn operands(&mut self, slots: Vec<Slot>) -> u32 {
        self.routine.operands.push(slots.into());
        self.routine.operands.len() as u32 - 1
    }

    pub fn copy(&mut self, to: Slot, from: Slot) {
        self.emit(match (to, register(to), from, register(from)) {
            (_, Some(to), _, Some(from)) => Op::Copy(to, from),
            (_, Some(to), Slot::Global(from), _) => Op::LoadGlobal(to, from),
            (Slot::Global(to), _, _, Some(from)) => Op::StoreGlobal(to, from),
            _ => Op::Move(to, from),
        });
    }

    fn last(&mut self) -> Option<&mut Op> {
        self.routine.code[self.settled..].last_mut()
    }

    /// Makes the instruction that has just filled `temporary` fill `to` instead, if it can.
    pub fn redirect(&mut self, temporary: Slot, to: Slot) -> bool {
        use Op::*;
        match (self.last(), register(to)) {
            (
                Some(
                    Cast(slot, ..)
                    | Apply(slot, ..)
                    | Join(slot, ..)
                    | Component(slot, ..)
                    | Build(slot, ..)
                    | Call(Some(slot), ..)
                    | Library(Some(slot), ..),
                ),
                _,
            ) if *slot == temporary => *slot = to,
            (
                Some(
                    Add(result, ..)
                    | Subtract(result, ..)
                    | Multiply(result, ..)
                    | Divide(result, ..)
                    | Remainder(result, ..)
                    | And(result, ..)
                    | Or(result, ..)
                    | Xor(result, ..)
                    | ShiftLeft(result, ..)
                    | ShiftRight(result, ..)
                    | AddFloats(result, ..)
                    | SubtractFloats(result, ..)
                    | MultiplyFloats(result, ..)
                    | DivideFloats(result, ..)
                    | ToFloat(result, _)
                    | ToInteger(result, _),
                ),
                Some(to),
            ) if Some(*result) == register(temporary) => *result = to,
            _ => return false,
        }
        true
    }

    pub fn label(&mut self) -> Label {
        self.labels.push((None, false));
        Label(self.labels.len() as u32 - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.settled = self.routine.code.len();
        self.labels[label.0 as usize].0 = Some(self.settled as u32);
    }

    pub fn is_used(&self, label: Label) -> bool {
        self.labels[label.0 as usize].1
    }

    fn target(&mut self, label: Label) -> u32 {
        self.labels[label.0 as usize].1 = true;
        label.0
    }

    pub fn jump(&mut self, label: Label) {
        let target = self.target(label);
        self.emit(Op::Jump(target));
    }

    /// Jumps if an integer's truth is `wanted`. A comparison that has just filled a temporary
    /// becomes the jump itself.
    pub fn jump_if(&mut self, integer: u16, is_temporary: bool, wanted: bool, label: Label) {
        let target = self.target(label);
        let sense =
            |comparison: Comparison| if wanted { comparison } else { comparison.opposite() };
        let fused = match self.last().filter(|_| is_temporary) {
            Some(&mut Op::Compare(result, a, b, comparison)) if result == integer => {
                match sense(comparison) {
                    Comparison::Equal => Op::JumpIfEqual(a, b, target),
                    Comparison::Unequal => Op::JumpIfUnequal(a, b, target),
                    Comparison::Less => Op::JumpIfLess(a, b, target),
                    Comparison::AtMost => Op::JumpIfAtMost(a, b, target),
                    Comparison::Greater => Op::JumpIfLess(b, a, target),
                    Comparison::AtLeast => Op::JumpIfAtMost(b, a, target),
                }
            }
            Some(&mut Op::CompareFloats(result, a, b, comparison)) if result == integer => {
                Op::JumpIfFloats(a, b, target, sense(comparison))
            }
            _ => {
                let zero = register(self.number(&0.into())).unwrap_or_default();
                let jump = if wanted { Op::JumpIfUnequal } else { Op::JumpIfEqual };
                return self.emit(jump(integer, zero, target));
            }
        };
        if let Some(last) = self.last() {
            *last = fused;
        }
    }

    /// `None` if a jump leads to a label that was never placed.
    pub fn finish(mut self) -> Option<Routine> {
        for op in &mut self.routine.code {
            if let Op::Jump(target)
            | Op::JumpIfEqual(.., target)
            | Op::JumpIfUnequal(.., target)
            | Op::JumpIfLess(.., target)
            | Op::JumpIfAtMost(.., target)
            | Op::JumpIfFloats(.., target, _) = op
            {
                *target = self.labels[*target as usize].0?;
            }
        }
        Some(self.routine)
    }
}

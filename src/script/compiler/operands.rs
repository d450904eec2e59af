//! What an expression has come to while it is being compiled, and how to read, write and cast it.
//!
//! A variable is read only when the operation that needs it runs, unless a snapshot is taken.
//! YEngine reads arguments and a list's items as late as that.

use super::super::convert::{self, Cast};
use super::super::program::{Op, Slot};
use super::super::value::{Type, Value};
use super::declarations::Compiler;
use super::emitter::{Label, register};
use super::{Position, Result};

/// Folding stops after it has made this much text, and leaves the rest to run time.
const MAX_FOLDED_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct Operand {
    pub kind: Type,
    pub flavour: Flavour,
    pub place: Place,
}

/// YEngine's types that no variable can have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Plain,
    /// An integer from a comparison.
    Truth,
    /// An integer that becomes a letter in a string.
    Character,
    /// A list's item of unknown type, held as a list of one.
    Item,
}

#[derive(Clone)]
pub enum Place {
    Constant(Value),
    Variable(Slot),
    Temporary(Slot),
    Component(Box<Operand>, u8),
}

impl Operand {
    pub fn new(kind: Type, place: Place) -> Self {
        Self { kind, flavour: Flavour::Plain, place }
    }

    pub fn of(value: impl Into<Value>) -> Self {
        let value = value.into();
        Self::new(value.kind(), Place::Constant(value))
    }

    pub fn with(self, flavour: Flavour) -> Self {
        Self { flavour, ..self }
    }

    pub fn constant(&self) -> Option<&Value> {
        if let Place::Constant(value) = &self.place { Some(value) } else { None }
    }

    pub fn type_name(&self) -> &'static str {
        if self.flavour == Flavour::Item { "a list's item" } else { self.kind.name() }
    }

    pub fn fits(&self, to: Type) -> bool {
        match self.flavour {
            Flavour::Item => to.stored() == Type::String,
            _ => convert::is_implicit(self.kind, to),
        }
    }
}

impl Compiler<'_> {
    pub fn may_fold(&mut self, bytes: usize) -> bool {
        self.folded_bytes += bytes;
        bytes <= size_of::<Value>() || self.folded_bytes <= MAX_FOLDED_BYTES
    }

    /// Emits an instruction that fills a new temporary.
    pub fn compute(&mut self, kind: Type, op: impl FnOnce(Slot) -> Op) -> Operand {
        let slot = self.code.temporary(kind);
        self.code.emit(op(slot));
        Operand::new(kind, Place::Temporary(slot))
    }

    pub fn compute_number(&mut self, kind: Type, op: impl FnOnce(u16) -> Op) -> Operand {
        self.compute(kind, |slot| op(register(slot).unwrap_or_default()))
    }

    pub fn slot(&mut self, operand: Operand) -> Slot {
        match operand.place {
            Place::Variable(slot) | Place::Temporary(slot) => slot,
            Place::Constant(number @ (Value::Integer(_) | Value::Float(_))) => {
                self.code.number(&number)
            }
            Place::Constant(value) => {
                self.constants.push(value);
                Slot::Constant(self.code.index(self.constants.len() - 1))
            }
            Place::Component(of, axis) => {
                let (of, to) = (self.slot(*of), self.code.temporary(Type::Float));
                self.code.emit(Op::Component(to, of, axis));
                to
            }
        }
    }

    pub fn slots(&mut self, operands: Vec<Operand>) -> u32 {
        let slots = operands.into_iter().map(|operand| self.slot(operand)).collect();
        self.code.operands(slots)
    }

    /// For an operand that is a number.
    pub fn register(&mut self, operand: Operand) -> u16 {
        let (kind, slot) = (operand.kind, self.slot(operand));
        register(slot).unwrap_or_else(|| {
            let to = self.code.temporary(kind);
            self.code.copy(to, slot);
            register(to).unwrap_or_default()
        })
    }

    /// The operand's value as of now.
    pub fn snapshot(&mut self, operand: Operand) -> Operand {
        if matches!(operand.place, Place::Constant(_) | Place::Temporary(_)) {
            return operand;
        }
        let to = self.code.temporary(operand.kind);
        let copy = Operand { place: Place::Temporary(to), ..operand };
        self.put(to, operand);
        copy
    }

    pub fn put(&mut self, to: Slot, value: Operand) {
        let is_variable = matches!(value.place, Place::Variable(_) | Place::Constant(_));
        let from = self.slot(value);
        if is_variable || !self.code.redirect(from, to) {
            self.code.copy(to, from);
        }
    }

    pub fn assign(&mut self, to: &Operand, value: Operand, at: Position) -> Result<()> {
        let value = self.convert(value, to.kind, at)?;
        match &to.place {
            Place::Variable(slot) => self.put(*slot, value),
            Place::Component(of, axis) if let Place::Variable(slot) = of.place => {
                let from = self.slot(value);
                self.code.emit(Op::SetComponent(slot, from, *axis));
            }
            _ => return at.fail("only a variable can be changed"),
        }
        Ok(())
    }

    /// A conversion for which no cast is written.
    pub fn convert(&mut self, operand: Operand, to: Type, at: Position) -> Result<Operand> {
        if operand.fits(to) {
            return self.cast(operand, to, at);
        }
        let hint = if convert::can_cast(operand.kind, to) {
            format!("; cast it with `({to})`")
        } else {
            String::new()
        };
        at.fail(format!("expected {to}, but found {}{hint}", operand.type_name()))
    }

    pub fn cast(&mut self, operand: Operand, to: Type, at: Position) -> Result<Operand> {
        let cast = match (operand.flavour, operand.kind, to.stored()) {
            (Flavour::Item, ..) => Cast::Item(to),
            (Flavour::Character, _, Type::String) => Cast::Character,
            (_, from, stored) if from.stored() == stored => {
                return Ok(Operand::new(to, operand.place));
            }
            (_, from, _) if convert::can_cast(from, to) => Cast::To(to),
            (_, from, _) => return at.fail(format!("there is no cast from {from} to {to}")),
        };
        Ok(self.apply_cast(cast, operand, to))
    }

    fn apply_cast(&mut self, cast: Cast, operand: Operand, to: Type) -> Operand {
        let constant = operand.constant().filter(|value| self.may_fold(value.bytes()));
        if let Some(value) = constant.and_then(|value| cast.apply(value.clone()).ok()) {
            return Operand::new(to, Place::Constant(value));
        }
        let op = match (cast, operand.kind) {
            (Cast::To(Type::Float), Type::Integer) => Op::ToFloat,
            (Cast::To(Type::Integer), Type::Float) => Op::ToInteger,
            _ => {
                let from = self.slot(operand);
                return self.compute(to, |slot| Op::Cast(slot, from, cast));
            }
        };
        let from = self.register(operand);
        self.compute_number(to, |result| op(result, from))
    }

    /// 1 or 0.
    pub fn truth(&mut self, operand: Operand) -> Operand {
        let truth = match operand.kind {
            _ if operand.flavour == Flavour::Truth => operand,
            Type::Integer => self.is_nonzero(operand, true),
            Type::Key => self.apply_cast(Cast::KeyTruth, operand, Type::Integer),
            _ => self.apply_cast(Cast::Truth, operand, Type::Integer),
        };
        truth.with(Flavour::Truth)
    }

    pub fn jump_if(&mut self, condition: Operand, wanted: bool, label: Label) {
        let condition =
            if condition.kind == Type::Integer { condition } else { self.truth(condition) };
        let is_temporary = matches!(condition.place, Place::Temporary(_));
        let integer = self.register(condition);
        self.code.jump_if(integer, is_temporary, wanted, label);
    }

    /// The truth of a condition, if YEngine knows it too and so never looks at the other branch.
    pub fn known_truth(&mut self, condition: &Operand) -> Option<bool> {
        condition
            .constant()
            .filter(|_| !matches!(condition.kind, Type::Vector | Type::Rotation | Type::List))?;
        self.truth(condition.clone()).constant().map(convert::is_true)
    }
}

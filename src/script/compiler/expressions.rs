//! Checks and emits expressions, in YEngine's order: operators and lists from right to left,
//! arguments and vectors from left to right.

use super::super::convert;
use super::super::operators::{self, Operator};
use super::super::program::Op;
use super::super::table;
use super::super::value::Type;
use super::declarations::Compiler;
use super::operands::{Flavour, Operand, Place};
use super::syntax::{Expression, Form};
use super::{Position, Result};

impl<'a> Compiler<'a> {
    /// For an expression whose value nobody wants.
    pub fn effect(&mut self, expression: &Expression<'a>) -> Result<()> {
        let Expression { at, form, parts, .. } = expression;
        match (form, &parts[..]) {
            (Form::Call(name), _) => self.call(name, parts, *at).map(drop),
            (Form::Sequence | Form::Parentheses, _) => {
                parts.iter().try_for_each(|part| self.effect(part))
            }
            (Form::Step { by, .. }, [target]) => self.step(target, *by, *at).map(drop),
            _ => self.expression(expression).map(drop),
        }
    }

    pub fn expression(&mut self, expression: &Expression<'a>) -> Result<Operand> {
        let Expression { at, form, parts, .. } = expression;
        self.code.line = at.line;
        match (form, &parts[..]) {
            (Form::Literal(value), _) => Ok(Operand::of(value.clone())),
            (Form::Character(character), _) => {
                Ok(Operand::of(*character as i32).with(Flavour::Character))
            }
            (Form::Name(name), _) => self.named(name, *at),
            (Form::Call(name), _) => self
                .call(name, parts, *at)?
                .ok_or_else(|| at.error(format!("`{name}` returns no value"))),
            (Form::Build(kind), _) => self.literal(*kind, parts),
            (Form::Step { by, gives_old }, [target]) => {
                self.step_for_value(target, *by, *gives_old, *at)
            }
            (Form::Sequence, [first, second]) => {
                self.effect(first).and_then(|()| self.expression(second))
            }
            (Form::ShortCircuit(stop), [left, right]) => self.short_circuit(*stop, left, right),
            (Form::Assign(operator, symbol), [target, value]) => {
                self.assignment(*operator, symbol, target, value, *at)
            }
            (Form::Subscript, [of, index]) => self.subscript(of, index),
            (_, [condition, yes, no]) => self.choice(condition, yes, no),
            (_, [left, right]) => {
                let (right, left) = (self.held(right, left.has_effects)?, self.expression(left)?);
                self.infix(form, left, right, *at)
            }
            (_, [operand]) => {
                self.expression(operand).and_then(|operand| self.prefix(form, operand, *at))
            }
            _ => at.fail("this is not an expression"),
        }
    }

    /// An expression whose value is to survive those evaluated after it.
    fn held(&mut self, expression: &Expression<'a>, later_have_effects: bool) -> Result<Operand> {
        let operand = self.expression(expression)?;
        Ok(if later_have_effects && !self.reads_late { self.snapshot(operand) } else { operand })
    }

    fn named(&self, name: &str, at: Position) -> Result<Operand> {
        let declared = self.variables.get(name).and_then(|shadows| shadows.last()).cloned();
        declared.or_else(|| table::constant(name).cloned().map(Operand::of)).ok_or_else(|| {
            let visible = self.variables.iter().filter(|(_, shadows)| !shadows.is_empty());
            let known =
                visible.map(|(name, _)| *name).chain(table::constants().map(|(name, _)| name));
            at.error(format!("`{name}` is not declared{}", self.suggestion(name, known)))
        })
    }

    fn infix(
        &mut self,
        form: &Form,
        left: Operand,
        right: Operand,
        at: Position,
    ) -> Result<Operand> {
        self.code.line = at.line;
        match form {
            Form::Logical(operator, symbol) => self.logical(*operator, symbol, left, right, at),
            Form::Binary(operator, symbol) => self.binary(*operator, symbol, left, right, at),
            _ => at.fail("this is not an operator"),
        }
    }

    fn prefix(&mut self, form: &Form, operand: Operand, at: Position) -> Result<Operand> {
        let kind = operand.kind;
        Ok(match (form, kind) {
            (Form::Parentheses, _) => operand,
            (Form::Cast(to), _) => {
                let cast = self.cast(operand, *to, at)?;
                self.snapshot(cast)
            }
            (Form::Component(name), _) => {
                let axes = match kind {
                    Type::Vector => &["x", "y", "z"][..],
                    Type::Rotation => &["x", "y", "z", "s"],
                    _ => &[],
                };
                let Some(axis) = axes.iter().position(|axis| axis == name) else {
                    return at.fail(format!("{} has no part `{name}`", operand.type_name()));
                };
                match operand.constant() {
                    Some(value) => Operand::of(operators::component(value, axis as u8)),
                    None => {
                        Operand::new(Type::Float, Place::Component(Box::new(operand), axis as u8))
                    }
                }
            }
            (Form::Not, _) => {
                let integer = if kind == Type::Integer { operand } else { self.truth(operand) };
                self.is_nonzero(integer, false)
            }
            (Form::Complement, Type::Integer) => {
                self.operate(Operator::Xor, operand, Operand::of(-1), kind)
            }
            (Form::Negate, Type::Integer) => {
                self.operate(Operator::Subtract, Operand::of(0), operand, kind)
            }
            (Form::Negate, Type::Float | Type::Vector | Type::Rotation) => {
                self.operate(Operator::Multiply, operand, Operand::of(-1.0), kind)
            }
            _ => {
                let symbol = if matches!(form, Form::Negate) { '-' } else { '~' };
                return at.fail(format!("`{symbol}` does not apply to {}", operand.type_name()));
            }
        })
    }

    fn literal(&mut self, kind: Type, parts: &[Expression<'a>]) -> Result<Operand> {
        let mut operands = Vec::new();
        if kind == Type::List {
            for part in parts.iter().rev() {
                operands.push(self.expression(part)?);
            }
            operands.reverse();
        } else {
            for (index, part) in parts.iter().enumerate() {
                let operand =
                    self.held(part, parts[index + 1..].iter().any(|later| later.has_effects))?;
                operands.push(self.convert(operand, Type::Float, part.at)?);
            }
        }
        let constants: Option<Vec<_>> =
            operands.iter().map(|operand| operand.constant().cloned()).collect();
        Ok(match constants {
            Some(values) if self.may_fold(values.iter().map(|value| value.bytes()).sum()) => {
                Operand::of(convert::build(kind, values.into_iter()))
            }
            _ => {
                let parts = self.slots(operands);
                self.compute(kind, |to| Op::Build(to, parts, kind))
            }
        })
    }

    /// A name, or a part of one.
    fn target(&mut self, target: &Expression<'a>) -> Result<Operand> {
        match (&target.form, target.parts.first().map(|part| &part.form)) {
            (Form::Name(_), _) | (Form::Component(_), Some(Form::Name(_))) => {
                self.expression(target)
            }
            _ => target.at.fail("only a variable can be changed"),
        }
    }

    fn assignment(
        &mut self,
        operator: Option<Operator>,
        symbol: &str,
        target: &Expression<'a>,
        value: &Expression<'a>,
        at: Position,
    ) -> Result<Operand> {
        let (variable, mut value) = (self.target(target)?, self.expression(value)?);
        self.code.line = at.line;
        if let Some(operator) = operator {
            value = self.binary(operator, symbol, variable.clone(), value, at)?;
            if (operator, variable.kind, value.kind)
                == (Operator::Multiply, Type::Integer, Type::Float)
            {
                value = self.cast(value, Type::Integer, at)?;
            } else if value.kind.stored() != variable.kind.stored() {
                return at.fail(format!(
                    "`{symbol}` makes {} here, but the variable is {}",
                    value.kind, variable.kind
                ));
            }
        }
        self.assign(&variable, value, at)?;
        Ok(variable)
    }

    fn step(&mut self, target: &Expression<'a>, by: i32, at: Position) -> Result<Operand> {
        let variable = self.target(target)?;
        if !matches!(variable.kind, Type::Integer | Type::Float) {
            return at.fail(format!("`++` and `--` do not apply to {}", variable.kind));
        }
        let stepped = self.binary(Operator::Add, "+", variable.clone(), Operand::of(by), at)?;
        self.assign(&variable, stepped, at)?;
        Ok(variable)
    }

    fn step_for_value(
        &mut self,
        target: &Expression<'a>,
        by: i32,
        gives_old: bool,
        at: Position,
    ) -> Result<Operand> {
        let variable = self.target(target)?;
        let old = gives_old.then(|| self.snapshot(variable));
        let variable = self.step(target, by, at)?;
        Ok(old.unwrap_or_else(|| self.snapshot(variable)))
    }

    fn subscript(&mut self, of: &Expression<'a>, index: &Expression<'a>) -> Result<Operand> {
        let (whole, number) = (self.expression(of)?, self.expression(index)?);
        let (kind, flavour) = match whole.kind.stored() {
            Type::String => (Type::Integer, Flavour::Character),
            Type::List => (Type::List, Flavour::Item),
            other => return of.at.fail(format!("{other} has no items to pick with `[`")),
        };
        let number = self.convert(number, Type::Integer, index.at)?;
        let (whole, number) = (self.slot(whole), self.slot(number));
        Ok(self.compute(kind, |to| Op::Subscript(to, whole, number)).with(flavour))
    }

    fn short_circuit(
        &mut self,
        stop: bool,
        left: &Expression<'a>,
        right: &Expression<'a>,
    ) -> Result<Operand> {
        let (result, end) = (self.code.temporary(Type::Integer), self.code.label());
        for side in [left, right] {
            let operand = self.expression(side)?;
            let truth = self.truth(operand);
            self.put(result, truth);
            if std::ptr::eq(side, left) {
                self.jump_if(Operand::new(Type::Integer, Place::Variable(result)), stop, end);
            }
        }
        self.code.place(end);
        Ok(Operand::new(Type::Integer, Place::Temporary(result)))
    }

    fn choice(
        &mut self,
        condition: &Expression<'a>,
        yes: &Expression<'a>,
        no: &Expression<'a>,
    ) -> Result<Operand> {
        let condition = self.expression(condition)?;
        if let Some(truth) = self.known_truth(&condition) {
            return self.expression(if truth { yes } else { no });
        }
        let (otherwise, end) = (self.code.label(), self.code.label());
        self.jump_if(condition, false, otherwise);
        let first = self.expression(yes)?;
        let slot = self.code.temporary(first.kind);
        let result = Operand { place: Place::Temporary(slot), ..first };
        self.put(slot, first);
        self.code.jump(end);
        self.code.place(otherwise);
        let second = self.expression(no)?;
        if second.kind.stored() != result.kind.stored() {
            return no.at.fail(format!(
                "the two choices are {} and {}, but must be of one type",
                result.kind, second.kind
            ));
        }
        let flavour =
            if second.flavour == result.flavour { result.flavour } else { Flavour::Plain };
        self.put(slot, second);
        self.code.place(end);
        Ok(result.with(flavour))
    }
}

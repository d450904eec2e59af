//! Checks and emits statements. As in YEngine, those that cannot be reached are not checked.

use super::super::operators::{Comparison, Operator};
use super::super::program::Op;
use super::super::value::{Type, Value};
use super::declarations::Compiler;
use super::emitter::Label;
use super::operands::{Operand, Place};
use super::syntax::{Block, Case, Expression, Loop, Statement, Variable};
use super::{Position, Result};

impl<'a> Compiler<'a> {
    pub fn scoped(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.declared.len();
        body(self)?;
        for name in self.declared.split_off(outer) {
            self.variables.get_mut(name).and_then(Vec::pop);
        }
        Ok(())
    }

    pub fn block(&mut self, block: &Block<'a>) -> Result<()> {
        for name in &block.labels {
            self.labels.insert(name, self.code.label());
        }
        self.scoped(|this| {
            block.statements.iter().try_for_each(|statement| this.statement(statement))
        })?;
        for name in &block.labels {
            self.labels.remove(name);
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Result<()> {
        self.code.start_statement();
        match statement {
            Statement::Variable(variable) => self.local(variable),
            Statement::Label(name) => {
                self.labels.get(name.text).inspect(|label| self.code.place(**label));
                self.reachable = true;
                Ok(())
            }
            _ if !self.reachable => Ok(()),
            Statement::Expression(expression) => self.effect(expression),
            Statement::Block(block) => self.block(block),
            Statement::If(condition, then, otherwise) => {
                self.branch(condition, then, otherwise.as_deref())
            }
            Statement::Loop(repeated) => self.scoped(|this| this.repetition(repeated)),
            Statement::Switch(subject, cases) => self.switch(subject, cases),
            _ => self.departure(statement),
        }
    }

    fn departure(&mut self, statement: &Statement<'a>) -> Result<()> {
        match statement {
            Statement::Jump(name) => {
                let missing = || {
                    name.at.error(format!(
                        "there is no label `{}` in this block or one around it",
                        name.text
                    ))
                };
                self.code.jump(*self.labels.get(name.text).ok_or_else(missing)?);
            }
            Statement::Break(at) => self
                .code
                .jump(self.breaks.ok_or_else(|| at.error("there is no loop or switch to break"))?),
            Statement::Continue(at) => self
                .code
                .jump(self.continues.ok_or_else(|| at.error("there is no loop to continue"))?),
            Statement::State(name) => {
                let missing = || name.at.error(format!("there is no state `{}`", name.text));
                self.code.emit(Op::ChangeState(*self.states.get(name.text).ok_or_else(missing)?));
            }
            Statement::Return(at, value) => {
                let slot = match (self.result, value) {
                    (None, None) => None,
                    (None, Some(_)) => return at.fail("this function or event returns no value"),
                    (Some(kind), None) => {
                        return at.fail(format!("this function must return {kind}"));
                    }
                    (Some(kind), Some(value)) => {
                        let operand = self.expression(value)?;
                        let operand = self.convert(operand, kind, value.at)?;
                        Some(self.slot(operand))
                    }
                };
                self.code.emit(Op::Return(slot));
            }
            _ => return Ok(()),
        }
        self.reachable = false;
        Ok(())
    }

    fn local(&mut self, variable: &Variable<'a>) -> Result<()> {
        match variable {
            Variable::Typed(kind, name, value) => {
                let local = Operand::new(*kind, Place::Variable(self.code.variable(*kind)));
                self.initialise(&local, value.as_ref(), name.at)?;
                self.declare(name.text, local);
            }
            Variable::Constant(name, value) => {
                let constant = self.constant(value)?;
                self.declare(name.text, constant);
            }
        }
        Ok(())
    }

    pub fn initialise(
        &mut self,
        variable: &Operand,
        value: Option<&Expression<'a>>,
        at: Position,
    ) -> Result<()> {
        match value {
            Some(value) => {
                self.expression(value).and_then(|operand| self.assign(variable, operand, value.at))
            }
            None => self.assign(variable, Operand::of(variable.kind.blank()), at),
        }
    }

    pub fn constant(&mut self, expression: &Expression<'a>) -> Result<Operand> {
        let operand =
            Some(self.expression(expression)?).filter(|operand| operand.constant().is_some());
        operand.ok_or_else(|| expression.at.error("this must be a constant"))
    }

    fn land(&mut self, label: Label) {
        self.code.place(label);
        self.reachable |= self.code.is_used(label);
    }

    fn branch(
        &mut self,
        condition: &Expression<'a>,
        then: &Statement<'a>,
        otherwise: Option<&Statement<'a>>,
    ) -> Result<()> {
        let condition = self.expression(condition)?;
        if let Some(truth) = self.known_truth(&condition) {
            return if truth { Some(then) } else { otherwise }
                .map_or(Ok(()), |taken| self.statement(taken));
        }
        let (other, end) = (self.code.label(), self.code.label());
        self.jump_if(condition, false, other);
        self.statement(then)?;
        if otherwise.is_some() && std::mem::take(&mut self.reachable) {
            self.code.jump(end);
        }
        self.land(other);
        otherwise.map_or(Ok(()), |otherwise| self.statement(otherwise))?;
        self.land(end);
        Ok(())
    }

    /// The condition is emitted before the body and again after it, which saves a jump each turn.
    fn repetition(&mut self, repeated: &Loop<'a>) -> Result<()> {
        let [top, next, end] = [(); 3].map(|()| self.code.label());
        self.statement(&repeated.start)?;
        if repeated.tests_first
            && let Some(condition) = self.loop_condition(repeated)?
        {
            self.jump_if(condition, false, end);
        }
        self.code.place(top);
        let outer = (self.breaks.replace(end), self.continues.replace(next));
        self.statement(&repeated.body)?;
        (self.breaks, self.continues) = outer;
        self.land(next);
        if self.reachable {
            self.code.start_statement();
            repeated.step.iter().try_for_each(|step| self.effect(step))?;
            match self.loop_condition(repeated)? {
                Some(condition) => self.jump_if(condition, true, top),
                None => {
                    self.code.jump(top);
                    self.reachable = false;
                }
            }
        }
        self.land(end);
        Ok(())
    }

    /// `None` for one that always holds.
    fn loop_condition(&mut self, repeated: &Loop<'a>) -> Result<Option<Operand>> {
        let condition =
            repeated.condition.as_ref().map(|condition| self.expression(condition)).transpose()?;
        Ok(condition.filter(|condition| self.known_truth(condition) != Some(true)))
    }

    fn switch(&mut self, subject: &Expression<'a>, cases: &[Case<'a>]) -> Result<()> {
        let value = self.expression(subject)?;
        let kind = if value.kind.stored() == Type::String { Type::String } else { Type::Integer };
        let held = Operand::new(kind, Place::Variable(self.code.variable(kind)));
        self.assign(&held, value, subject.at)?;
        let (end, mut default, mut labels, mut ranges) =
            (self.code.label(), None, Vec::new(), Vec::new());
        for case in cases {
            let label = self.code.label();
            labels.push(label);
            if !case.values.is_empty() {
                ranges.push((self.case_test(&held, case, label)?, case.at));
            } else if default.replace(label).is_some() {
                return case.at.fail("this switch already has a default");
            }
        }
        ranges.sort_by(|(a, _), (b, _)| a.cmp(b));
        if let Some(pair) = ranges.windows(2).find(|pair| pair[1].0[0] <= pair[0].0[1]) {
            return pair[1].1.fail("another case has this value");
        }
        self.code.jump(default.unwrap_or(end));
        let outer = self.breaks.replace(end);
        for (case, label) in cases.iter().zip(labels) {
            self.land(label);
            case.statements.iter().try_for_each(|statement| self.statement(statement))?;
        }
        self.breaks = outer;
        self.land(end);
        Ok(())
    }

    /// Jumps to the case if it holds the subject. Gives the two ends of its range.
    fn case_test(
        &mut self,
        subject: &Operand,
        case: &Case<'a>,
        label: Label,
    ) -> Result<[(i32, String); 2]> {
        self.code.start_statement();
        let mut ends = Vec::new();
        for value in &case.values {
            let end =
                self.constant(value)?.constant().cloned().filter(|end| end.kind() == subject.kind);
            ends.push(
                end.ok_or_else(|| value.at.error(format!("this case must be {}", subject.kind)))?,
            );
        }
        let (low, high, past) = (&ends[0], &ends[ends.len() - 1], self.code.label());
        for (comparison, end, target) in
            [(Comparison::Less, low, past), (Comparison::AtMost, high, label)]
        {
            let test = self.operate(
                Operator::Compare(comparison),
                subject.clone(),
                Operand::of(end.clone()),
                Type::Integer,
            );
            self.jump_if(test, true, target);
        }
        self.code.place(past);
        let range = [low, high].map(|end: &Value| (end.integer(), end.text().to_string()));
        if range[0] > range[1] {
            case.at.fail("this range ends before it starts")
        } else {
            Ok(range)
        }
    }
}

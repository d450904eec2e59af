//! Which types each operator takes, and the instruction for each.

use super::super::operators::{self, Comparison, Operator};
use super::super::program::Op;
use super::super::value::Type;
use super::declarations::Compiler;
use super::operands::{Flavour, Operand};
use super::{Position, Result};

/// The types to which the two sides are converted, and the type of the result.
fn signature(operator: Operator, left: Type, right: Type) -> Option<[Type; 3]> {
    use Operator::{Add, Compare, Divide, Multiply, Remainder, Subtract};
    use Type::{Float, Integer, List, Rotation, String, Vector};
    Some(match (operator, left, right) {
        (_, Integer, Integer) => [Integer; 3],
        (Compare(_), Integer | Float, Integer | Float) => [Float, Float, Integer],
        (Add | Subtract | Multiply | Divide | Remainder, Integer | Float, Integer | Float) => {
            [Float; 3]
        }
        (Add, List, _) | (Add, _, List) => [left, right, List],
        (Add, String, _) | (Add, _, String) => [String; 3],
        (Compare(_), String, String) => [String, String, Integer],
        (Compare(Comparison::Equal | Comparison::Unequal), ..)
            if left.stored() == right.stored() =>
        {
            [left, right, Integer]
        }
        (Add | Subtract | Remainder, Vector, Vector) => [Vector; 3],
        (Multiply, Vector, Vector) => [Vector, Vector, Float],
        (Multiply | Divide, Vector, Integer | Float) => [Vector, Float, Vector],
        (Multiply, Integer | Float, Vector) => [Float, Vector, Vector],
        (Multiply | Divide, Vector, Rotation) => [Vector, Rotation, Vector],
        (Add | Subtract | Multiply | Divide, Rotation, Rotation) => [Rotation; 3],
        _ => return None,
    })
}

type Instruction = fn(u16, u16, u16) -> Op;

fn instruction(operator: Operator, left: Type, right: Type) -> Option<Instruction> {
    Some(match (left, right, operator) {
        (Type::Integer, Type::Integer, _) => match operator {
            Operator::Add => Op::Add,
            Operator::Subtract => Op::Subtract,
            Operator::Multiply => Op::Multiply,
            Operator::Divide => Op::Divide,
            Operator::Remainder => Op::Remainder,
            Operator::And => Op::And,
            Operator::Or => Op::Or,
            Operator::Xor => Op::Xor,
            Operator::ShiftLeft => Op::ShiftLeft,
            Operator::ShiftRight => Op::ShiftRight,
            Operator::Compare(_) => return None,
        },
        (Type::Float, Type::Float, Operator::Add) => Op::AddFloats,
        (Type::Float, Type::Float, Operator::Subtract) => Op::SubtractFloats,
        (Type::Float, Type::Float, Operator::Multiply) => Op::MultiplyFloats,
        (Type::Float, Type::Float, Operator::Divide) => Op::DivideFloats,
        _ => return None,
    })
}

fn mismatch<T>(symbol: &str, left: &Operand, right: &Operand, at: Position) -> Result<T> {
    at.fail(format!("`{symbol}` does not apply to {} and {}", left.type_name(), right.type_name()))
}

fn is_scalar(operand: &Operand) -> bool {
    !matches!(operand.kind, Type::Vector | Type::Rotation) && operand.flavour != Flavour::Item
}

impl Compiler<'_> {
    pub fn binary(
        &mut self,
        operator: Operator,
        symbol: &str,
        left: Operand,
        right: Operand,
        at: Position,
    ) -> Result<Operand> {
        let either = |flavour| left.flavour == flavour || right.flavour == flavour;
        let is_equality =
            matches!(operator, Operator::Compare(Comparison::Equal | Comparison::Unequal));
        if is_equality && either(Flavour::Truth) {
            return self.logical(operator, symbol, left, right, at);
        }
        let types = match signature(operator, left.kind, right.kind) {
            _ if !either(Flavour::Item) => signature(operator, left.kind, right.kind),
            Some(_)
                if operator == Operator::Add && [left.kind, right.kind].contains(&Type::String) =>
            {
                Some([Type::String; 3])
            }
            _ => None,
        };
        let Some([left_type, right_type, result]) = types else {
            return mismatch(symbol, &left, &right, at);
        };
        let is_constant = left.constant().and(right.constant()).is_some();
        let flavour = match (operator, left.flavour, right.flavour) {
            // `!=` of lists is the difference of their lengths.
            (Operator::Compare(Comparison::Unequal), ..) if left_type == Type::List => {
                Flavour::Plain
            }
            (Operator::Compare(_), ..) if !is_constant => Flavour::Truth,
            (Operator::Add | Operator::Subtract, Flavour::Character, Flavour::Plain)
                if result == Type::Integer =>
            {
                Flavour::Character
            }
            _ => Flavour::Plain,
        };
        let divides =
            matches!(operator, Operator::Divide | Operator::Remainder) && left_type != Type::Vector;
        if is_constant
            && divides
            && right.constant().is_some_and(|value| [0.into(), 0.0.into()].contains(value))
        {
            return at.fail("this divides by zero");
        }
        let (left, right) = (self.cast(left, left_type, at)?, self.cast(right, right_type, at)?);
        Ok(self.operate(operator, left, right, result).with(flavour))
    }

    /// An operator on the truths of its sides.
    pub fn logical(
        &mut self,
        operator: Operator,
        symbol: &str,
        left: Operand,
        right: Operand,
        at: Position,
    ) -> Result<Operand> {
        if !is_scalar(&left) || !is_scalar(&right) {
            return mismatch(symbol, &left, &right, at);
        }
        let (left, right) = (self.truth(left), self.truth(right));
        Ok(self.operate(operator, left, right, Type::Integer).with(Flavour::Truth))
    }

    /// Whether an integer is other than zero, or the opposite.
    pub fn is_nonzero(&mut self, integer: Operand, wanted: bool) -> Operand {
        let comparison = if wanted { Comparison::Unequal } else { Comparison::Equal };
        self.operate(Operator::Compare(comparison), integer, Operand::of(0), Type::Integer)
    }

    /// For sides that already have the right types.
    pub fn operate(
        &mut self,
        operator: Operator,
        left: Operand,
        right: Operand,
        result: Type,
    ) -> Operand {
        let joins = operator == Operator::Add && matches!(result, Type::String | Type::List);
        if let Some((a, b)) = left.constant().zip(right.constant())
            && self.may_fold(a.bytes() + b.bytes())
            && let Ok(value) =
                if joins { operators::join(a.clone(), b.clone()) } else { operator.apply(a, b) }
        {
            return Operand::of(value);
        }
        if let Some(op) = instruction(operator, left.kind, right.kind) {
            let (a, b) = (self.register(left), self.register(right));
            return self.compute_number(result, |to| op(to, a, b));
        }
        if let (Operator::Compare(comparison), Type::Integer | Type::Float) = (operator, left.kind)
        {
            let op = if left.kind == Type::Integer { Op::Compare } else { Op::CompareFloats };
            let (a, b) = (self.register(left), self.register(right));
            return self.compute_number(result, |to| op(to, a, b, comparison));
        }
        let (a, b) = (self.slot(left), self.slot(right));
        self.compute(
            result,
            |to| if joins { Op::Join(to, a, b) } else { Op::Apply(to, a, b, operator) },
        )
    }
}

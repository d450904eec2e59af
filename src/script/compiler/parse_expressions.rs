//! Parses expressions by precedence.

use super::super::operators::{Comparison, Operator};
use super::super::value::Type;
use super::lexer::Token;
use super::parser::{Parser, too_deep};
use super::syntax::{Expression, Form};
use super::{MAX_NESTING, Position, Result};

const SEQUENCE: u8 = 0;
const ASSIGNMENT: u8 = 1;

/// The form that a symbol makes between two operands, and how tightly it binds.
fn infix(symbol: &str) -> Option<(Form<'_>, u8)> {
    let binary = |operator, level| (Form::Binary(operator, symbol), level);
    let compare = |comparison, level| binary(Operator::Compare(comparison), level);
    Some(match symbol {
        "," => (Form::Sequence, SEQUENCE),
        "=" => (Form::Assign(None, symbol), ASSIGNMENT),
        "?" => (Form::Choice, 2),
        "|||" => (Form::ShortCircuit(true), 3),
        "&&&" => (Form::ShortCircuit(false), 4),
        "||" => (Form::Logical(Operator::Or, symbol), 5),
        "&&" => (Form::Logical(Operator::And, symbol), 5),
        "|" => binary(Operator::Or, 6),
        "^" => binary(Operator::Xor, 7),
        "&" => binary(Operator::And, 8),
        "==" => compare(Comparison::Equal, 9),
        "!=" => compare(Comparison::Unequal, 9),
        "<" => compare(Comparison::Less, 10),
        "<=" => compare(Comparison::AtMost, 10),
        ">" => compare(Comparison::Greater, 10),
        ">=" => compare(Comparison::AtLeast, 10),
        "<<" => binary(Operator::ShiftLeft, 11),
        ">>" => binary(Operator::ShiftRight, 11),
        "+" => binary(Operator::Add, 12),
        "-" => binary(Operator::Subtract, 12),
        "*" => binary(Operator::Multiply, 13),
        "/" => binary(Operator::Divide, 13),
        "%" => binary(Operator::Remainder, 13),
        _ => match infix(symbol.strip_suffix('=')?)? {
            (Form::Binary(operator, _), _) => (Form::Assign(Some(operator), symbol), ASSIGNMENT),
            _ => return None,
        },
    })
}

fn node<'a>(at: Position, form: Form<'a>, parts: Vec<Expression<'a>>) -> Result<Expression<'a>> {
    let height = 1 + parts.iter().map(|part| part.height).max().unwrap_or(0);
    let has_effects = matches!(form, Form::Call(_) | Form::Assign(..) | Form::Step { .. })
        || parts.iter().any(|part| part.has_effects);
    if height > MAX_NESTING {
        too_deep(at)
    } else {
        Ok(Expression { at, form, parts, height, has_effects })
    }
}

fn step(symbol: &str, gives_old: bool) -> Form<'static> {
    Form::Step { by: if symbol == "++" { 1 } else { -1 }, gives_old }
}

impl<'a> Parser<'a> {
    pub fn expression_before(&mut self, end: &str) -> Result<Expression<'a>> {
        let expression = self.expression(SEQUENCE, false)?;
        self.expect(end)?;
        Ok(expression)
    }

    /// An expression that a comma ends.
    pub fn item(&mut self) -> Result<Expression<'a>> {
        self.expression(ASSIGNMENT, false)
    }

    /// In a vector, `>` is the end and not an operator.
    fn expression(&mut self, lowest: u8, in_vector: bool) -> Result<Expression<'a>> {
        let mut left = self.nested(Self::operand)?;
        loop {
            let Token::Symbol(symbol) = *self.peek(0) else { return Ok(left) };
            let found = infix(symbol)
                .filter(|(_, level)| *level >= lowest && !(in_vector && symbol == ">"));
            let Some((form, level)) = found else { return Ok(left) };
            let at = self.at();
            self.advance();
            let mut parts = vec![left];
            if let Form::Choice = form {
                parts.push(self.nested(|parser| parser.expression_before(":"))?);
            }
            let level = if matches!(form, Form::Assign(..) | Form::Choice) {
                ASSIGNMENT
            } else {
                level + 1
            };
            parts.push(self.nested(|parser| parser.expression(level, in_vector))?);
            left = node(at, form, parts)?;
        }
    }

    fn operand(&mut self) -> Result<Expression<'a>> {
        let at = self.at();
        let prefix = match (self.peek(0), self.peek(1), self.peek(2)) {
            (Token::Symbol("-"), ..) => Form::Negate,
            (Token::Symbol("~"), ..) => Form::Complement,
            (Token::Symbol("!"), ..) => Form::Not,
            (Token::Symbol(symbol @ ("++" | "--")), ..) => step(symbol, false),
            (Token::Symbol("("), &Token::Type(kind), Token::Symbol(")")) => {
                self.advance();
                self.advance();
                Form::Cast(kind)
            }
            _ => return self.primary().and_then(|primary| self.suffixes(primary)),
        };
        self.advance();
        node(at, prefix, vec![self.nested(Self::operand)?])
    }

    fn suffixes(&mut self, mut operand: Expression<'a>) -> Result<Expression<'a>> {
        loop {
            let at = self.at();
            operand = if let Token::Symbol(symbol @ ("++" | "--")) = *self.peek(0) {
                self.advance();
                node(at, step(symbol, true), vec![operand])?
            } else if self.eat(".") {
                let name = self.name()?;
                node(name.at, Form::Component(name.text), vec![operand])?
            } else if self.eat("[") {
                node(at, Form::Subscript, vec![operand, self.expression_before("]")?])?
            } else {
                return Ok(operand);
            };
        }
    }

    fn primary(&mut self) -> Result<Expression<'a>> {
        let at = self.at();
        if self.eat("(") {
            return node(at, Form::Parentheses, vec![self.expression_before(")")?]);
        } else if self.eat("[") {
            return node(at, Form::Build(Type::List), self.separated("]", Self::item)?);
        } else if self.eat("<") {
            let parts = self.separated(">", |parser| parser.expression(ASSIGNMENT, true))?;
            return match parts.len() {
                3 => node(at, Form::Build(Type::Vector), parts),
                4 => node(at, Form::Build(Type::Rotation), parts),
                count => {
                    at.fail(format!("a vector has 3 parts and a rotation 4, but this has {count}"))
                }
            };
        }
        let form = match *self.peek(0) {
            Token::Integer(number) => Form::Literal(number.into()),
            Token::Float(number) => Form::Literal(number.into()),
            Token::Text(ref text) => Form::Literal(text.as_str().into()),
            Token::Character(character) => Form::Character(character),
            Token::Name(name) => Form::Name(name),
            _ => return self.expected("a value"),
        };
        self.advance();
        match form {
            Form::Name(name) if self.eat("(") => {
                node(at, Form::Call(name), self.separated(")", Self::item)?)
            }
            _ => node(at, form, Vec::new()),
        }
    }
}

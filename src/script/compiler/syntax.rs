//! The tree that the parser makes.

use super::super::operators::Operator;
use super::super::value::{Type, Value};
use super::Position;

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub at: Position,
}

#[derive(Default)]
pub struct Source<'a> {
    /// `yoption norighttoleft` is on.
    pub reads_late: bool,
    pub globals: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    pub states: Vec<(Name<'a>, Vec<Function<'a>>)>,
}

pub enum Variable<'a> {
    Typed(Type, Name<'a>, Option<Expression<'a>>),
    Constant(Name<'a>, Expression<'a>),
}

pub struct Function<'a> {
    pub name: Name<'a>,
    pub result: Option<Type>,
    pub parameters: Vec<(Type, Name<'a>)>,
    pub body: Block<'a>,
}

pub struct Block<'a> {
    pub statements: Vec<Statement<'a>>,
    /// Those that stand in this block and not in one inside it.
    pub labels: Vec<&'a str>,
}

pub enum Statement<'a> {
    Empty,
    Expression(Expression<'a>),
    Variable(Variable<'a>),
    Block(Block<'a>),
    If(Expression<'a>, Box<Self>, Option<Box<Self>>),
    Loop(Box<Loop<'a>>),
    Switch(Expression<'a>, Vec<Case<'a>>),
    Label(Name<'a>),
    Jump(Name<'a>),
    State(Name<'a>),
    Return(Position, Option<Expression<'a>>),
    Break(Position),
    Continue(Position),
}

/// `for`, `while` or `do`.
pub struct Loop<'a> {
    pub start: Statement<'a>,
    pub tests_first: bool,
    pub condition: Option<Expression<'a>>,
    pub step: Option<Expression<'a>>,
    pub body: Statement<'a>,
}

pub struct Case<'a> {
    pub at: Position,
    /// A value, or the two ends of a range. `default` has none.
    pub values: Vec<Expression<'a>>,
    pub statements: Vec<Statement<'a>>,
}

pub struct Expression<'a> {
    pub at: Position,
    pub form: Form<'a>,
    /// In the order in which they are written.
    pub parts: Vec<Self>,
    pub height: usize,
    /// Whether evaluating it may change a variable.
    pub has_effects: bool,
}

pub enum Form<'a> {
    Literal(Value),
    Character(char),
    Name(&'a str),
    Call(&'a str),
    /// A vector, rotation or list.
    Build(Type),
    Parentheses,
    Cast(Type),
    Component(&'a str),
    Subscript,
    Negate,
    Complement,
    Not,
    Step {
        by: i32,
        gives_old: bool,
    },
    Binary(Operator, &'a str),
    /// `&&` and `||`, which evaluate both sides.
    Logical(Operator, &'a str),
    /// `&&&` and `|||`, which stop at a left side of this truth.
    ShortCircuit(bool),
    Assign(Option<Operator>, &'a str),
    Choice,
    Sequence,
}

//! Compiled code: a register machine's instructions, shared by every script of one source.

use super::convert::Cast;
use super::operators::{Comparison, Operator};
use super::value::{Type, Value};

/// A call's integers and floats are bare 64-bit registers. Its numeric constants are among them.
pub type Register = u16;

/// Where an operand of any type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Integer(Register),
    Float(Register),
    Local(u16),
    /// A local that is read once, and so gives up its content.
    Temporary(u16),
    Global(u16),
    Constant(u16),
}

/// The destination comes first. `u32`s are jump targets, or places in [`Routine::operands`].
/// New ones go last, since the order is in [`Program::fingerprint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy(Register, Register),
    Add(Register, Register, Register),
    Subtract(Register, Register, Register),
    Multiply(Register, Register, Register),
    Divide(Register, Register, Register),
    Remainder(Register, Register, Register),
    And(Register, Register, Register),
    Or(Register, Register, Register),
    Xor(Register, Register, Register),
    ShiftLeft(Register, Register, Register),
    ShiftRight(Register, Register, Register),
    Compare(Register, Register, Register, Comparison),
    AddFloats(Register, Register, Register),
    SubtractFloats(Register, Register, Register),
    MultiplyFloats(Register, Register, Register),
    DivideFloats(Register, Register, Register),
    CompareFloats(Register, Register, Register, Comparison),
    ToFloat(Register, Register),
    ToInteger(Register, Register),
    LoadGlobal(Register, u16),
    StoreGlobal(u16, Register),
    Jump(u32),
    JumpIfEqual(Register, Register, u32),
    JumpIfUnequal(Register, Register, u32),
    JumpIfLess(Register, Register, u32),
    JumpIfAtMost(Register, Register, u32),
    JumpIfFloats(Register, Register, u32, Comparison),

    Move(Slot, Slot),
    Cast(Slot, Slot, Cast),
    Apply(Slot, Slot, Slot, Operator),
    Join(Slot, Slot, Slot),
    Subscript(Slot, Slot, Slot),
    Component(Slot, Slot, u8),
    SetComponent(Slot, Slot, u8),
    Build(Slot, u32, Type),
    Call(Option<Slot>, u32, u16),
    Library(Option<Slot>, u32, u16),
    Return(Option<Slot>),
    ChangeState(u16),
}

/// A function, an event handler, or the code that sets the globals.
#[derive(Debug, Default)]
pub struct Routine {
    pub code: Vec<Op>,
    /// The source line of each instruction.
    pub lines: Vec<u32>,
    pub operands: Vec<Box<[Slot]>>,
    pub parameters: Vec<Slot>,
    /// What a call's registers and locals start as.
    pub registers: Vec<u64>,
    pub locals: Vec<Value>,
}

#[derive(Debug)]
pub struct State {
    pub name: String,
    /// Each handler's routine, by the index of its event.
    pub handlers: Vec<Option<u16>>,
}

/// The routine that sets the globals.
pub const INITIALISER: u16 = 0;
pub const DEFAULT_STATE: u16 = 0;

#[derive(Debug)]
pub struct Program {
    pub(super) routines: Vec<Routine>,
    pub(super) states: Vec<State>,
    pub(super) globals: Vec<Type>,
    pub(super) constants: Vec<Value>,
    /// Of the source. Saved variables fit any program with the same one.
    pub(super) digest: [u8; 16],
    /// Of the code. A saved call fits only a program with the same one.
    pub(super) fingerprint: u64,
}

#[inline(always)]
pub fn bits_of_integer(number: i32) -> u64 {
    number.cast_unsigned().into()
}

/// A number as a register holds it.
#[inline(always)]
pub fn bits(number: &Value) -> u64 {
    match number {
        Value::Float(number) => number.to_bits(),
        _ => bits_of_integer(number.integer()),
    }
}

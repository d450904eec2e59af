//! From source to a program: tokens, a tree, and then one pass that checks types and emits code.

mod calls;
mod declarations;
mod emitter;
mod expressions;
mod lexer;
mod operands;
mod operations;
mod parse_expressions;
mod parser;
mod statements;
mod syntax;

use super::program::Program;
use sha2::{Digest, Sha256};
use std::thread;

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Of brackets and statements, and also of chains of operators and of `else if`.
pub const MAX_NESTING: usize = 1000;
/// Enough for [`MAX_NESTING`] in a build without optimisation. Only what is used is ever mapped.
const STACK_BYTES: usize = 64 << 20;

/// Lines and columns count from 1, and a column is a character.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct CompileError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

type Result<T> = std::result::Result<T, CompileError>;

#[derive(Clone, Copy, Debug)]
struct Position {
    line: u32,
    column: u32,
}

impl Position {
    const START: Self = Self { line: 1, column: 1 };

    fn error(self, message: impl Into<String>) -> CompileError {
        CompileError { line: self.line, column: self.column, message: message.into() }
    }

    fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.error(message))
    }
}

/// Stops at the first error.
pub fn compile(source: &str) -> Result<Program> {
    if source.len() > MAX_SOURCE_BYTES {
        return Position::START.fail(format!("the source is over {MAX_SOURCE_BYTES} bytes"));
    }
    let work = || declarations::program(&parser::parse(lexer::tokens(source)?)?, digest(source));
    // A thread of its own, so that the limit of nesting does not depend on the caller's stack.
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("compiler".into()).stack_size(STACK_BYTES);
        match builder.spawn_scoped(scope, work) {
            Ok(thread) => {
                thread.join().unwrap_or_else(|_| Position::START.fail("the compiler failed"))
            }
            Err(error) => Position::START.fail(format!("cannot start the compiler: {error}")),
        }
    })
}

pub fn digest(source: &str) -> [u8; 16] {
    let hash = Sha256::digest(source);
    std::array::from_fn(|index| hash[index])
}

/// The end of a message about an unknown name.
fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let lower = name.to_lowercase();
    let near = known.filter(|known| known.len().abs_diff(name.len()) <= 2);
    let scored = near.map(|known| (strsim::levenshtein(&lower, &known.to_lowercase()), known));
    let best = scored.min().filter(|(distance, _)| *distance <= (name.len() / 4).min(2));
    best.map(|(_, known)| format!("; did you mean `{known}`?")).unwrap_or_default()
}

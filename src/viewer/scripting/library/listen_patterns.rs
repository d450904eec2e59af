//! The regular expressions of listens and linkset data, with what their work costs.

use crate::viewer::allowance::Rate;
use regex_lite::{Error, Regex, RegexBuilder};
use std::time::Duration;

/// Steps, for all of one owner's listens. An ordinary pattern takes 2,000 for an ordinary line.
pub const MATCHING: Rate = Rate { burst: 2_000_000, each: Duration::from_nanos(100) };
pub const MAX_COMPILED_BYTES: usize = 8 << 10;
const BYTES_PER_STATE: usize = 32;

pub struct Pattern {
    regex: Regex,
    /// For each byte of text, at worst.
    steps: usize,
}

impl Pattern {
    /// Of compiling one, in the machine's units.
    pub const COST: i64 = 30_000;

    pub fn new(source: &str) -> Result<Self, Error> {
        // A counted repeat makes a pattern far larger than its text, so its size is found by trial.
        let mut bytes = 512;
        loop {
            match RegexBuilder::new(source).size_limit(bytes).build() {
                Ok(regex) => return Ok(Self { regex, steps: bytes / BYTES_PER_STATE }),
                Err(error) if bytes >= MAX_COMPILED_BYTES => return Err(error),
                Err(_) => bytes *= 2,
            }
        }
    }

    pub fn steps(&self, text: &str) -> u32 {
        (self.steps * (text.len() + 1)) as u32
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }
}

//! A bounded list of the things that an import had to change or leave out.

use std::fmt;

/// Past this many, warnings are only counted.
pub const MAX_WARNINGS: usize = 200;

#[derive(Debug, Default)]
pub struct Warnings {
    lines: Vec<String>,
    unlisted: usize,
}

impl Warnings {
    pub fn add(&mut self, warning: fmt::Arguments<'_>) {
        if self.lines.len() < MAX_WARNINGS {
            self.lines.push(warning.to_string());
        } else {
            self.unlisted += 1;
        }
    }

    pub fn into_lines(mut self) -> Vec<String> {
        if self.unlisted > 0 {
            self.lines.push(format!("and {} more warnings", self.unlisted));
        }
        self.lines
    }
}

/// Users' text, quoted and cut to a length that suits a message.
pub fn quoted(text: &str) -> String {
    const MAX_BYTES: usize = 160;
    format!("{:?}", &text[..text.floor_char_boundary(MAX_BYTES)])
}

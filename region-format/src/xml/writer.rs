//! Builds a document's text in the form that OpenSimulator's reader of that document needs.

use super::value::Value;
use crate::{PrimId, UnknownElement};
use std::fmt::{Display, Write};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Ids are wrapped in `UUID`, and a vector has an element for each component.
    Object,
    Parcel,
    /// Its reader skips whatever follows a tag, so each tag has a line of its own.
    Settings,
    /// An item of an inventory archive.
    Item,
}

pub struct Writer {
    pub dialect: Dialect,
    /// The prim being written, which its items name as their parent.
    pub prim: PrimId,
    text: String,
}

impl Writer {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, prim: PrimId::NIL, text: String::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Text that needs no escaping.
    pub fn markup(&mut self, markup: impl Display) {
        // Writing to a string does not fail.
        let _ = write!(self.text, "{markup}");
        if self.dialect == Dialect::Settings {
            self.text.push('\n');
        }
    }

    pub fn element(&mut self, name: &str, children: impl FnOnce(&mut Self)) {
        self.markup(format_args!("<{name}>"));
        children(self);
        self.markup(format_args!("</{name}>"));
    }

    /// An element whose text needs no escaping.
    pub fn plain(&mut self, name: &str, text: impl Display) {
        self.markup(format_args!("<{name}>{text}</{name}>"));
    }

    pub fn escaped(&mut self, name: &str, text: &str) {
        // Settings and items are read as ASCII.
        let ascii = matches!(self.dialect, Dialect::Settings | Dialect::Item);
        let escaped = std::fmt::from_fn(|f| {
            text.chars().try_for_each(|letter| match letter {
                '<' => f.write_str("&lt;"),
                '>' => f.write_str("&gt;"),
                '&' => f.write_str("&amp;"),
                '\n' | '\t' | ' '..='~' => f.write_char(letter),
                '\u{a0}'..='\u{fffd}' | '\u{10000}'.. if !ascii => f.write_char(letter),
                _ => write!(f, "&#x{:X};", u32::from(letter)),
            })
        });
        self.plain(name, escaped);
    }

    pub fn kept<'a>(&mut self, elements: impl IntoIterator<Item = &'a UnknownElement>) {
        elements.into_iter().for_each(|element| self.markup(&element.xml));
    }

    /// The way a field of a table is written unless the table names one of the two below.
    pub fn field(&mut self, name: &str, value: &impl Value) {
        value.write(name, self);
    }

    /// For a field that OpenSimulator leaves out, or cannot read, when it is empty or zero.
    pub fn if_set<T: Value + Default + PartialEq>(&mut self, name: &str, value: &T) {
        if *value != T::default() {
            value.write(name, self);
        }
    }

    pub fn as_digit(&mut self, name: &str, value: &bool) {
        self.plain(name, u8::from(*value));
    }
}

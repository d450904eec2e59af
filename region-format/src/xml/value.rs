//! How each type of field is read and written, and the table that makes a record of fields.

use super::{Dialect, Element, Writer};
use crate::warnings::{Warnings, quoted};
use crate::*;
use base64::display::Base64Display;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Quat, Vec3};
use std::fmt::Display;
use uuid::Uuid;

/// Where the warnings about one document go.
pub struct Notes<'a> {
    pub source: &'a str,
    pub warnings: &'a mut Warnings,
}

impl Notes<'_> {
    pub(super) fn add(&mut self, note: std::fmt::Arguments<'_>) {
        self.warnings.add(format_args!("{}: {note}", quoted(self.source)));
    }

    pub(super) fn ignored(&mut self, from: Element<'_>, text: &str, expected: &str) {
        let (name, text) = (quoted(from.name()), quoted(text.trim()));
        self.add(format_args!("ignored {text} in {name}, which is not {expected}"));
    }
}

pub trait Value {
    /// What cannot be read is noted, and leaves the field as it was.
    fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>);

    fn write(&self, name: &str, out: &mut Writer);
}

/// Implements `Value` for a type from a table of its child elements. A row may name the method of
/// `Writer` that writes it. Those listed as `derived` only repeat what is held elsewhere. Any other
/// is passed to `unknown`, and `rest` writes both kinds.
macro_rules! record {
    ($type:ty, |$it:ident| {
        $($name:literal => $field:expr $(=> $how:ident)?,)*
    } $(derived $derived:pat,)? unknown |$element:pat_param| $keep:expr $(, rest |$out:ident| $rest:expr)?) => {
        impl $crate::xml::value::Value for $type {
            fn read(&mut self, from: $crate::xml::Element<'_>, notes: &mut $crate::xml::Notes<'_>) {
                let $it = self;
                for child in from.children() {
                    match (child.name(), child) {
                        $(($name, _) => $crate::xml::value::Value::read(&mut $field, child, notes),)*
                        $(($derived, _) => {})?
                        (_, $element) => $keep,
                    }
                }
            }

            fn write(&self, name: &str, out: &mut $crate::xml::Writer) {
                let $it = self;
                out.element(name, |out| {
                    $(record!(@write out, $name, $field $(, $how)?);)*
                    $(let $out = out; $rest;)?
                });
            }
        }
    };
    (@write $out:ident, $name:literal, $field:expr) => { $out.field($name, &$field) };
    (@write $out:ident, $name:literal, $field:expr, $how:ident) => { $out.$how($name, &$field) };
}
pub(super) use record;

/// Implements `Value` for types that are parsed from an element's trimmed text.
macro_rules! parsed {
    ($($type:ty, $expected:literal, $parse:expr, $write:expr;)*) => {$(
        impl $crate::xml::value::Value for $type {
            fn read(&mut self, from: $crate::xml::Element<'_>, notes: &mut $crate::xml::Notes<'_>) {
                // An id may be wrapped in `UUID` or, in older files, `Guid`.
                let text = from.children().next().unwrap_or(from).text().trim();
                let parse: fn(&str) -> Option<$type> = $parse;
                match parse(text) {
                    Some(value) => *self = value,
                    None if text.is_empty() => {}
                    None => notes.ignored(from, text, $expected),
                }
            }

            fn write(&self, name: &str, out: &mut $crate::xml::Writer) {
                let write: fn(&mut $crate::xml::Writer, &str, &$type) = $write;
                write(out, name, self);
            }
        }
    )*};
}
pub(super) use parsed;

/// OpenSimulator casts what it reads, so the same bits may be written signed or unsigned.
fn bits(text: &str, width: u32) -> Option<i64> {
    text.parse().ok().filter(|number| (-(1 << (width - 1))..1 << width).contains(number))
}

/// Some releases wrote numbers in their machine's locale. None wrote thousands separators.
pub fn number(text: &str) -> Option<f32> {
    let number = text.parse().or_else(|_| text.replace(',', ".").parse::<f32>());
    number.ok().filter(|number| number.is_finite())
}

/// Three numbers with commas between, as in `<1, 2, 3>`.
pub fn triple(text: &str) -> Option<[f32; 3]> {
    let parts = text.trim_matches(['<', '>', ' ']).split(',');
    parts.map(|part| number(part.trim())).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn boolean(text: &str) -> Option<bool> {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    if is("true") || is("1") { Some(true) } else { (is("false") || is("0")).then_some(false) }
}

fn id<T: From<Uuid>>(text: &str) -> Option<T> {
    Uuid::try_parse(text).ok().map(T::from)
}

fn mask<T: bitflags::Flags<Bits = u32>>(text: &str) -> Option<T> {
    bits(text, 32).map(|bits| T::from_bits_retain(bits as u32))
}

fn write_plain(out: &mut Writer, name: &str, value: &impl Display) {
    out.plain(name, value);
}

/// OpenSimulator reads these as signed, except in a parcel, and fails on one that does not fit.
fn write_u32(out: &mut Writer, name: &str, value: &u32) {
    match out.dialect {
        Dialect::Parcel => out.plain(name, value),
        _ => out.plain(name, value.cast_signed()),
    }
}

fn write_mask<T: bitflags::Flags<Bits = u32>>(out: &mut Writer, name: &str, mask: &T) {
    write_u32(out, name, &mask.bits());
}

fn write_id(out: &mut Writer, name: &str, id: &impl Display) {
    match out.dialect {
        Dialect::Object => out.element(name, |out| out.plain("UUID", id)),
        _ => out.plain(name, id),
    }
}

parsed! {
    u8, "an 8-bit number", |text| Some(bits(text, 8)? as u8), write_plain;
    i8, "an 8-bit number", |text| Some(bits(text, 8)? as i8), write_plain;
    u16, "a 16-bit number", |text| Some(bits(text, 16)? as u16), write_plain;
    u32, "a 32-bit number", |text| Some(bits(text, 32)? as u32), write_u32;
    i32, "a 32-bit number", |text| Some(bits(text, 32)? as i32), write_plain;
    f32, "a finite number", number, write_plain;
    bool, "true or false", boolean, write_plain;
    AgentId, "an id", id, write_id;
    AssetId, "an id", id, write_id;
    GroupId, "an id", id, write_id;
    ItemId, "an id", id, write_id;
    ParcelId, "an id", id, write_id;
    PrimId, "an id", id, write_id;
    PermissionMask, "a 32-bit number", mask, write_mask;
    ParcelFlags, "a 32-bit number", mask, write_mask;
    AccessFlags, "a 32-bit number", mask, write_mask;
    Vec<u8>, "base64", |text| {
        BASE64_STANDARD.decode(text.split_ascii_whitespace().collect::<String>()).ok()
    }, |out, name, bytes| out.plain(name, Base64Display::new(bytes, &BASE64_STANDARD));
    PhysicsShapeType, "0, 1 or 2", |text| {
        use PhysicsShapeType as Type;
        [Type::Prim, Type::None, Type::Convex].get(text.parse::<usize>().ok()?).copied()
    }, |out, name, kind| out.plain(name, *kind as u8);
}

impl Value for String {
    fn read(&mut self, from: Element<'_>, _: &mut Notes<'_>) {
        // Halcyon writes a prim's media as child elements where OpenSimulator escapes it.
        *self = from.children().next().map_or(from.text(), Element::xml).into();
    }

    fn write(&self, name: &str, out: &mut Writer) {
        out.escaped(name, self);
    }
}

impl<T: Value + Default> Value for Option<T> {
    fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>) {
        self.get_or_insert_default().read(from, notes);
    }

    fn write(&self, name: &str, out: &mut Writer) {
        self.iter().for_each(|value| value.write(name, out));
    }
}

/// A list whose every child is one entry.
macro_rules! lists {
    ($($entry:ty: $tag:literal),*) => {$(
        impl Value for Vec<$entry> {
            fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>) {
                self.reserve_exact(from.children().count());
                for child in from.children() {
                    self.push_mut(Default::default()).read(child, notes);
                }
            }

            fn write(&self, name: &str, out: &mut Writer) {
                out.element(name, |out| self.iter().for_each(|entry| entry.write($tag, out)));
            }
        }
    )*};
}
lists!(TaskItem: "TaskInventoryItem", AccessEntry: "ParcelAccessEntry");

/// Reads children named by one letter each, in either case and any order.
fn components<const N: usize>(
    mut values: [f32; N],
    letters: [&str; N],
    from: Element<'_>,
    notes: &mut Notes<'_>,
) -> [f32; N] {
    for child in from.children() {
        let slot = letters.iter().position(|letter| letter.eq_ignore_ascii_case(child.name()));
        match (slot, number(child.text().trim())) {
            (Some(slot), Some(value)) => values[slot] = value,
            (Some(_), None) => notes.ignored(from, child.text(), "a finite number"),
            (None, _) => {}
        }
    }
    values
}

fn write_components(out: &mut Writer, name: &str, letters: &[&str], values: &[impl Display]) {
    out.element(name, |out| {
        letters.iter().zip(values).for_each(|(letter, value)| out.plain(letter, value));
    });
}

impl Value for Vec3 {
    fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>) {
        // Parcels write vectors as text.
        if from.text().trim().is_empty() {
            *self = components(self.to_array(), ["X", "Y", "Z"], from, notes).into();
        } else if let Some(values) = triple(from.text().trim()) {
            *self = values.into();
        } else {
            notes.ignored(from, from.text(), "three finite numbers");
        }
    }

    fn write(&self, name: &str, out: &mut Writer) {
        match out.dialect {
            Dialect::Object => write_components(out, name, &["X", "Y", "Z"], &self.to_array()),
            _ => out.plain(name, format_args!("&lt;{}, {}, {}&gt;", self.x, self.y, self.z)),
        }
    }
}

impl Value for Quat {
    fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>) {
        *self = Quat::from_array(components(self.to_array(), ["X", "Y", "Z", "W"], from, notes));
    }

    fn write(&self, name: &str, out: &mut Writer) {
        write_components(out, name, &["X", "Y", "Z", "W"], &self.to_array());
    }
}

/// A colour.
impl Value for [u8; 4] {
    fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>) {
        let levels = components(self.map(f32::from), ["R", "G", "B", "A"], from, notes);
        *self = levels.map(|level| level as u8);
    }

    fn write(&self, name: &str, out: &mut Writer) {
        write_components(out, name, &["R", "G", "B", "A"], self);
    }
}

impl Value for PrimFlags {
    /// Numbers, or names such as `TemporaryOnRez`, with spaces or commas between.
    fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>) {
        *self = Self::empty();
        for word in from.text().split(',').flat_map(str::split_whitespace) {
            let letters = || word.bytes().map(|letter| letter.to_ascii_uppercase());
            let is_word = |name: &str| name.bytes().filter(|&byte| byte != b'_').eq(letters());
            if is_word("NONE") {
                continue;
            }
            let named = Self::all().iter_names().find(|(name, _)| is_word(name));
            match named.map(|(_, flag)| flag).or_else(|| mask(word)) {
                Some(flags) => *self |= flags,
                None => notes.ignored(from, word, "a known flag"),
            }
        }
    }

    fn write(&self, name: &str, out: &mut Writer) {
        // Releases differ in the names that they know, and all read a number.
        out.plain(name, self.bits());
    }
}

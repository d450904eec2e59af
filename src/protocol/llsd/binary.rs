//! LLSD's binary encoding, which meshes and materials use.
//!
//! Numbers and lengths are big-endian. Dates alone are little-endian, as viewers write them.

use super::input::{Input, string};
use super::{Llsd, LlsdError, LlsdMap, deeper};
use uuid::Uuid;

impl Llsd {
    /// Writes no header line.
    pub fn to_binary(&self) -> Vec<u8> {
        let mut out = Vec::new();
        write(&mut out, self);
        out
    }

    /// Reads the first value. More may follow it, as in a mesh.
    pub fn from_binary(document: &[u8]) -> Result<Self, LlsdError> {
        Ok(Self::split_binary(document)?.0)
    }

    /// The first value, and what follows it.
    pub fn split_binary(document: &[u8]) -> Result<(Self, &[u8]), LlsdError> {
        let mut input = Input::new(document)?;
        Ok((read(&mut input, 0)?, input.0))
    }
}

fn write(out: &mut Vec<u8>, value: &Llsd) {
    match value {
        Llsd::Undef => out.push(b'!'),
        Llsd::Bool(value) => out.push(if *value { b'1' } else { b'0' }),
        Llsd::Integer(value) => write_fixed(out, b'i', &value.to_be_bytes()),
        Llsd::Real(value) => write_fixed(out, b'r', &value.to_be_bytes()),
        Llsd::Uuid(id) => write_fixed(out, b'u', id.as_bytes()),
        Llsd::Date(seconds) => write_fixed(out, b'd', &seconds.to_le_bytes()),
        Llsd::String(text) => write_sized(out, b's', text.as_bytes()),
        Llsd::Uri(text) => write_sized(out, b'l', text.as_bytes()),
        Llsd::Binary(bytes) => write_sized(out, b'b', bytes),
        Llsd::Array(items) => {
            write_length(out, b'[', items.len());
            items.iter().for_each(|item| write(out, item));
            out.push(b']');
        }
        Llsd::Map(entries) => {
            write_length(out, b'{', entries.len());
            for (key, value) in entries {
                write_sized(out, b'k', key.as_bytes());
                write(out, value);
            }
            out.push(b'}');
        }
    }
}

fn write_fixed(out: &mut Vec<u8>, tag: u8, bytes: &[u8]) {
    out.push(tag);
    out.extend_from_slice(bytes);
}

fn write_length(out: &mut Vec<u8>, tag: u8, length: usize) {
    write_fixed(out, tag, &(length as u32).to_be_bytes());
}

fn write_sized(out: &mut Vec<u8>, tag: u8, bytes: &[u8]) {
    write_length(out, tag, bytes.len());
    out.extend_from_slice(bytes);
}

fn read(input: &mut Input, depth: usize) -> Result<Llsd, LlsdError> {
    input.count_value()?;
    Ok(match input.byte()? {
        b'!' => Llsd::Undef,
        b'0' => Llsd::Bool(false),
        b'1' => Llsd::Bool(true),
        b'i' => Llsd::Integer(i32::from_be_bytes(input.array()?)),
        b'r' => Llsd::Real(f64::from_be_bytes(input.array()?)),
        b'u' => Llsd::Uuid(Uuid::from_bytes(input.array()?)),
        b'd' => Llsd::Date(f64::from_le_bytes(input.array()?)),
        b's' => Llsd::String(string(read_sized(input)?)),
        quote @ (b'\'' | b'"') => Llsd::String(input.quoted(quote)?),
        b'l' => Llsd::Uri(string(read_sized(input)?)),
        b'b' => Llsd::Binary(read_sized(input)?.into()),
        b'[' => {
            let depth = deeper(depth)?;
            // Grown item by item: the stated length may be a lie.
            let mut items = Vec::new();
            for _ in 0..read_length(input)? {
                items.push(read(input, depth)?);
            }
            input.expect(b"]", "the end of an array")?;
            Llsd::Array(items)
        }
        b'{' => {
            let depth = deeper(depth)?;
            let mut entries = LlsdMap::new();
            for _ in 0..read_length(input)? {
                entries.insert(read_key(input)?, read(input, depth)?);
            }
            input.expect(b"}", "the end of a map")?;
            Llsd::Map(entries)
        }
        _ => return Err(LlsdError::Expected("a value")),
    })
}

fn read_key(input: &mut Input) -> Result<String, LlsdError> {
    match input.byte()? {
        b'k' => read_sized(input).map(string),
        quote @ (b'\'' | b'"') => input.quoted(quote),
        _ => Err(LlsdError::Expected("a key")),
    }
}

fn read_length(input: &mut Input) -> Result<usize, LlsdError> {
    Ok(u32::from_be_bytes(input.array()?) as usize)
}

fn read_sized<'a>(input: &mut Input<'a>) -> Result<&'a [u8], LlsdError> {
    let length = read_length(input)?;
    input.take(length)
}

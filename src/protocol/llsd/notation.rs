//! LLSD's notation, a text encoding like JSON with a letter before each scalar.

use super::input::{Input, string};
use super::{Llsd, LlsdError, LlsdMap, deeper, text};
use std::str::FromStr;

impl Llsd {
    pub fn to_notation(&self) -> String {
        let mut out = String::new();
        write(&mut out, self);
        out
    }

    pub fn from_notation(document: &[u8]) -> Result<Self, LlsdError> {
        read(&mut Input::new(document)?, 0)
    }
}

fn write(out: &mut String, value: &Llsd) {
    match value {
        Llsd::Undef => out.push('!'),
        Llsd::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Llsd::Integer(_) => out.extend(["i", &value.to_text()]),
        Llsd::Real(_) => out.extend(["r", &value.to_text()]),
        Llsd::Uuid(_) => out.extend(["u", &value.to_text()]),
        Llsd::Date(_) => out.extend(["d\"", &value.to_text(), "\""]),
        Llsd::Binary(bytes) => out.extend(["b64\"", &text::base64(bytes), "\""]),
        Llsd::String(text) => write_quoted(out, '\'', text),
        Llsd::Uri(text) => {
            out.push('l');
            write_quoted(out, '"', text);
        }
        Llsd::Array(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.extend((position > 0).then_some(','));
                write(out, item);
            }
            out.push(']');
        }
        Llsd::Map(entries) => {
            out.push('{');
            for (position, (key, value)) in entries.iter().enumerate() {
                out.extend((position > 0).then_some(','));
                write_quoted(out, '\'', key);
                out.push(':');
                write(out, value);
            }
            out.push('}');
        }
    }
}

fn write_quoted(out: &mut String, quote: char, text: &str) {
    out.push(quote);
    for character in text.chars() {
        if character == quote || character == '\\' {
            out.extend(['\\', character]);
        } else if character.is_ascii_control() {
            out.push_str(&format!("\\x{:02x}", u32::from(character)));
        } else {
            out.push(character);
        }
    }
    out.push(quote);
}

fn read(input: &mut Input, depth: usize) -> Result<Llsd, LlsdError> {
    input.count_value()?;
    input.0 = input.0.trim_ascii_start();
    Ok(match input.byte()? {
        b'!' => Llsd::Undef,
        b'0' => Llsd::Bool(false),
        b'1' => Llsd::Bool(true),
        b'f' | b'F' => read_bool(input, b"alse", false)?,
        b't' | b'T' => read_bool(input, b"rue", true)?,
        b'i' => Llsd::Integer(read_word(input, "an integer")?),
        b'r' => Llsd::Real(read_word(input, "a real")?),
        b'u' => Llsd::Uuid(read_word(input, "a UUID")?),
        b'd' => Llsd::Date(text::parse_date(&read_quoted(input)?)),
        b'l' => Llsd::Uri(read_quoted(input)?),
        b's' => Llsd::String(string(read_raw(input)?)),
        quote @ (b'\'' | b'"') => Llsd::String(input.quoted(quote)?),
        b'b' if input.skip(b"64") => Llsd::Binary(text::parse_base64(&read_quoted(input)?)?),
        b'b' if input.skip(b"16") => Llsd::Binary(text::parse_base16(&read_quoted(input)?)?),
        b'b' => Llsd::Binary(read_raw(input)?.into()),
        b'[' => {
            let depth = deeper(depth)?;
            let mut items = Vec::new();
            while !at_end(input, b"]") {
                items.push(read(input, depth)?);
            }
            Llsd::Array(items)
        }
        b'{' => {
            let depth = deeper(depth)?;
            let mut entries = LlsdMap::new();
            while !at_end(input, b"}") {
                let Llsd::String(key) = read(input, depth)? else {
                    return Err(LlsdError::Expected("a key"));
                };
                input.0 = input.0.trim_ascii_start();
                input.expect(b":", "a colon after a key")?;
                entries.insert(key, read(input, depth)?);
            }
            Llsd::Map(entries)
        }
        _ => return Err(LlsdError::Expected("a value")),
    })
}

/// Like viewers, takes commas for white space.
fn at_end(input: &mut Input, bracket: &[u8]) -> bool {
    input.take_while(|byte| byte == b',' || byte.is_ascii_whitespace());
    input.skip(bracket)
}

/// A boolean is its first letter or the whole word.
fn read_bool(input: &mut Input, rest: &[u8], value: bool) -> Result<Llsd, LlsdError> {
    let letters = input.take_while(|byte| byte.is_ascii_alphabetic());
    let is_known = letters.is_empty() || letters.eq_ignore_ascii_case(rest);
    is_known.then_some(Llsd::Bool(value)).ok_or(LlsdError::Expected("true or false"))
}

fn read_word<T: FromStr>(input: &mut Input, what: &'static str) -> Result<T, LlsdError> {
    let word = input.take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    string(word).parse().map_err(|_| LlsdError::Expected(what))
}

fn read_quote(input: &mut Input) -> Result<u8, LlsdError> {
    match input.byte()? {
        quote @ (b'\'' | b'"') => Ok(quote),
        _ => Err(LlsdError::Expected("a quotation mark")),
    }
}

fn read_quoted(input: &mut Input) -> Result<String, LlsdError> {
    let quote = read_quote(input)?;
    input.quoted(quote)
}

/// `(length)"bytes"`, without escapes.
fn read_raw<'a>(input: &mut Input<'a>) -> Result<&'a [u8], LlsdError> {
    input.expect(b"(", "a length in brackets")?;
    let length = read_word(input, "a length")?;
    input.expect(b")", "a length in brackets")?;
    read_quote(input)?;
    let bytes = input.take(length)?;
    read_quote(input)?;
    Ok(bytes)
}

//! LLSD's XML encoding, which capabilities speak.

use super::{Llsd, LlsdError, LlsdMap, MAX_DEPTH, deeper, text, within_limit};
use crate::protocol::xml::{Element, write_element};

impl Llsd {
    pub fn to_xml(&self) -> String {
        let mut out = String::from(r#"<?xml version="1.0" encoding="UTF-8"?><llsd>"#);
        write(&mut out, self);
        out + "</llsd>"
    }

    pub fn from_xml(document: &[u8]) -> Result<Self, LlsdError> {
        // Besides the containers there are the root and a scalar.
        let root = Element::parse(within_limit(document)?, MAX_DEPTH + 2)?;
        if root.name != "llsd" {
            return Err(LlsdError::Expected("an <llsd> element"));
        }
        root.children.into_iter().next().map_or(Ok(Self::Undef), |value| read(value, 0))
    }
}

fn write(out: &mut String, value: &Llsd) {
    match value {
        Llsd::Undef => out.push_str("<undef/>"),
        Llsd::Bool(value) => write_element(out, "boolean", if *value { "1" } else { "0" }),
        Llsd::Integer(_) => write_element(out, "integer", &value.to_text()),
        Llsd::Real(_) => write_element(out, "real", &value.to_text()),
        Llsd::Uuid(_) => write_element(out, "uuid", &value.to_text()),
        Llsd::Date(_) => write_element(out, "date", &value.to_text()),
        Llsd::String(text) => write_element(out, "string", text),
        Llsd::Uri(text) => write_element(out, "uri", text),
        Llsd::Binary(bytes) => write_element(out, "binary", &text::base64(bytes)),
        Llsd::Array(items) => {
            out.push_str("<array>");
            items.iter().for_each(|item| write(out, item));
            out.push_str("</array>");
        }
        Llsd::Map(entries) => {
            out.push_str("<map>");
            for (key, value) in entries {
                write_element(out, "key", key);
                write(out, value);
            }
            out.push_str("</map>");
        }
    }
}

fn read(element: Element, depth: usize) -> Result<Llsd, LlsdError> {
    let Element { name, encoding, text, children } = element;
    Ok(match name.as_str() {
        "undef" => Llsd::Undef,
        "boolean" => Llsd::Bool(text::parse_bool(&text)),
        // Viewers accept a fraction here, and drop it.
        "integer" => Llsd::Integer(text::parse::<f64>(&text, "an integer")? as i32),
        "real" => Llsd::Real(text::parse(&text, "a real")?),
        "uuid" => Llsd::Uuid(text::parse(&text, "a UUID")?),
        "date" => Llsd::Date(text::parse_date(&text)),
        "string" => Llsd::String(text),
        "uri" => Llsd::Uri(text),
        "binary" => Llsd::Binary(match encoding.as_deref() {
            None | Some("base64") => text::parse_base64(&text)?,
            Some("base16") => text::parse_base16(&text)?,
            Some(_) => return Err(LlsdError::Expected("the encoding base64 or base16")),
        }),
        "array" => {
            let depth = deeper(depth)?;
            children.into_iter().map(|item| read(item, depth)).collect::<Result<_, _>>()?
        }
        "map" => Llsd::Map(read_map(children, deeper(depth)?)?),
        _ => return Err(LlsdError::Expected("an element that names a type")),
    })
}

fn read_map(children: Vec<Element>, depth: usize) -> Result<LlsdMap, LlsdError> {
    let mut entries = LlsdMap::new();
    let mut children = children.into_iter();
    while let Some(key) = children.next() {
        let value = children.next().filter(|_| key.name == "key");
        let value = value.ok_or(LlsdError::Expected("a <key> and its value"))?;
        entries.insert(key.text, read(value, depth)?);
    }
    Ok(entries)
}

//! XML as a small tree, for the formats that arrive from the network.
//!
//! The reader does not recurse and bounds the depth, so that no document can exhaust the stack.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;

/// Above ROBUST's listing of a folder of 50,000 items. An element takes over 100 bytes here.
pub const MAX_ELEMENTS: usize = 1_500_000;

#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    #[error("malformed XML: {0}")]
    Syntax(#[from] quick_xml::Error),
    #[error("unknown XML entity {0:?}")]
    Entity(String),
    #[error("XML nested more than {0} deep")]
    TooDeep(usize),
    #[error("XML of more than {MAX_ELEMENTS} elements")]
    TooMany,
    #[error("the XML document is empty or cut short")]
    Truncated,
}

#[derive(Debug, Default)]
pub struct Element {
    pub name: String,
    /// The only attribute that LLSD or XML-RPC has.
    pub encoding: Option<String>,
    /// All text directly inside, with entities and CDATA resolved.
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// Reads the root element of a UTF-8 document.
    pub fn parse(document: &[u8], max_depth: usize) -> Result<Self, XmlError> {
        let mut reader = quick_xml::Reader::from_reader(document);
        reader.config_mut().expand_empty_elements = true;
        // The innermost open element, at first the document itself, and those around it.
        let mut current = Self::default();
        let (mut outer, mut elements) = (Vec::new(), 0);
        loop {
            match reader.read_event()? {
                Event::Start(_) if outer.len() == max_depth => {
                    return Err(XmlError::TooDeep(max_depth));
                }
                Event::Start(_) if elements == MAX_ELEMENTS => return Err(XmlError::TooMany),
                Event::Start(tag) => {
                    elements += 1;
                    let encoding =
                        tag.try_get_attribute("encoding").map_err(quick_xml::Error::from)?;
                    let inner = Self {
                        name: tag.name().as_ref().to_owned(),
                        encoding: encoding.map(|attribute| attribute.value.into_owned()),
                        ..Self::default()
                    };
                    outer.push(std::mem::replace(&mut current, inner));
                }
                Event::End(_) => match outer.pop() {
                    Some(parent) if !outer.is_empty() => {
                        let closed = std::mem::replace(&mut current, parent);
                        current.children.push(closed);
                    }
                    _ => return Ok(current),
                },
                Event::Text(text) => current.text.push_str(&text.xml10_content()),
                Event::CData(text) => current.text.push_str(&text.xml10_content()),
                Event::GeneralRef(name) => match name.resolve_char_ref()? {
                    Some(character) => current.text.push(character),
                    None => current.text.push_str(
                        resolve_xml_entity(&name)
                            .ok_or_else(|| XmlError::Entity(name.to_string()))?,
                    ),
                },
                Event::Eof => return Err(XmlError::Truncated),
                _ => {}
            }
        }
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }
}

/// Appends `<name>text</name>`. Characters that XML cannot hold in any form become U+FFFD.
pub fn write_element(out: &mut String, name: &str, text: &str) {
    out.extend(["<", name, ">"]);
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            // A reader would turn a bare one into a line feed.
            '\r' => out.push_str("&#13;"),
            '\t' | '\n' => out.push(character),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(character),
        }
    }
    out.extend(["</", name, ">"]);
}

//! A document as a flat list of elements that borrow from its text.
//!
//! A strict parser will not do: .NET writes control characters in names as `&#x1;`, which XML
//! forbids, and some releases of OpenSimulator wrote attributes named `xmlns:xmlns:xsi`.

use super::XmlError;
use crate::UnknownElement;
use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;
use std::borrow::Cow;

/// Objects nest 8 deep; saved script states and dynamic attributes add a few levels.
pub const MAX_DEPTH: usize = 64;
/// A prim takes about 170.
pub const MAX_ELEMENTS: usize = 2_000_000;

struct Node<'a> {
    name: &'a str,
    xml: &'a str,
    text: Cow<'a, str>,
    descendants: usize,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    node: &'a Node<'a>,
    descendants: &'a [Node<'a>],
}

impl<'a> Element<'a> {
    /// The first of `nodes`, and what follows its end tag.
    fn split(nodes: &'a [Node<'a>]) -> Option<(Self, &'a [Node<'a>])> {
        let (node, rest) = nodes.split_first()?;
        let (descendants, rest) = rest.split_at_checked(node.descendants)?;
        Some((Self { node, descendants }, rest))
    }

    pub fn name(self) -> &'a str {
        self.node.name
    }

    /// As it stands in the file, tags included.
    pub fn xml(self) -> &'a str {
        self.node.xml
    }

    /// The text before its first child.
    pub fn text(self) -> &'a str {
        &self.node.text
    }

    pub fn children(self) -> impl Iterator<Item = Element<'a>> {
        std::iter::successors(Self::split(self.descendants), |(_, rest)| Self::split(rest))
            .map(|(child, _)| child)
    }

    pub fn child(self, name: &str) -> Option<Element<'a>> {
        self.children().find(|child| child.name() == name)
    }

    /// Without unescaping.
    pub fn attribute(self, name: &str) -> Option<String> {
        match Reader::from_str(self.xml()).read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                Some(tag.try_get_attribute(name).ok()??.value.into_owned())
            }
            _ => None,
        }
    }

    pub fn keep(self) -> UnknownElement {
        UnknownElement { name: self.name().into(), xml: self.xml().into() }
    }
}

/// Parses `bytes` and hands `read` the root element, which must be called `name`.
pub fn with_root<T>(
    bytes: &[u8],
    name: &'static str,
    read: impl FnOnce(Element<'_>) -> T,
) -> Result<T, XmlError> {
    with_any_root(bytes, name, |root| (root.name() == name).then(|| read(root)))
}

/// The same, where `read` judges the root's name: `None` says that it is not a `name` document.
pub fn with_any_root<T>(
    bytes: &[u8],
    name: &'static str,
    read: impl FnOnce(Element<'_>) -> Option<T>,
) -> Result<T, XmlError> {
    // OpenSimulator writes UTF-8 whatever its declaration says, and reads it so.
    let text = String::from_utf8_lossy(bytes);
    match Element::split(&parse(text.trim_start_matches('\u{feff}'))?) {
        Some((root, [])) => read(root).ok_or(XmlError::WrongRoot(name)),
        _ => Err(XmlError::WrongRoot(name)),
    }
}

fn parse(source: &str) -> Result<Vec<Node<'_>>, XmlError> {
    let mut reader = Reader::from_str(source);
    let mut nodes: Vec<Node<'_>> = Vec::new();
    // The index and the offset of each element that has not ended yet.
    let mut open: Vec<(usize, usize)> = Vec::new();
    loop {
        let at = reader.buffer_position();
        let malformed = |cause: &str| XmlError::Malformed { at, cause: cause.into() };
        let event = reader.read_event().map_err(|cause| malformed(&cause.to_string()))?;
        let (start, end) = (at as usize, reader.buffer_position() as usize);
        let span = |from, to| source.get(from..to).ok_or_else(|| malformed("a broken tag"));
        let text = match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                if open.len() == MAX_DEPTH {
                    return Err(XmlError::TooDeep);
                } else if nodes.len() == MAX_ELEMENTS {
                    return Err(XmlError::TooManyElements);
                } else if matches!(event, Event::Start(_)) {
                    open.push((nodes.len(), start));
                }
                let name = span(start + 1, start + 1 + tag.name().0.len())?;
                nodes.push(Node { name, xml: span(start, end)?, text: "".into(), descendants: 0 });
                continue;
            }
            Event::End(_) => {
                let (index, from) = open.pop().ok_or_else(|| malformed("a stray end tag"))?;
                nodes[index].descendants = nodes.len() - index - 1;
                nodes[index].xml = span(from, end)?;
                continue;
            }
            Event::Text(text) => text.xml10_content(),
            Event::CData(text) => text.xml10_content(),
            Event::GeneralRef(name) => {
                entity(name).ok_or_else(|| malformed("an unknown entity"))?
            }
            Event::Eof if open.is_empty() => return Ok(nodes),
            Event::Eof => return Err(malformed("the text ends inside an element")),
            _ => continue,
        };
        if let Some(&(index, _)) = open.last()
            && let [node] = &mut nodes[index..]
        {
            node.text += text;
        }
    }
}

fn entity(name: &str) -> Option<Cow<'static, str>> {
    let code = match name.strip_prefix('#') {
        None => return resolve_xml_entity(name).map(Cow::Borrowed),
        Some(number) => match number.strip_prefix('x') {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => number.parse().ok()?,
        },
    };
    Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().into())
}

//! The `SceneObjectGroup` element: a linkset.

use super::part::Part;
use super::value::Value;
use super::{Element, Notes, XmlError, with_root};
use crate::{Object, UnknownElement};

/// Viewers link 256; OpenSimulator can be set to allow more.
const MAX_LINKED_PRIMS: usize = 16_384;

pub fn object(xml: &[u8], notes: &mut Notes<'_>) -> Result<Object, XmlError> {
    with_root(xml, "SceneObjectGroup", |group| {
        let (mut parts, mut unknown) = (Vec::new(), Vec::new());
        gather(group, &mut parts, &mut unknown);
        if parts.len() > MAX_LINKED_PRIMS {
            return Err(XmlError::TooManyPrims(MAX_LINKED_PRIMS));
        }
        let mut parts = parts.into_iter().map(|element| {
            let mut part = Part::default();
            part.read(element, notes);
            part
        });
        let root = parts.next().ok_or(XmlError::NoPrims)?;
        let mut children: Vec<_> = parts.zip(2..).collect();
        // Files hold children in any order. One without a number takes that of its place.
        children.sort_by_key(|(part, place)| match part.link_number {
            0 => *place,
            number => number,
        });
        let root = root.into_root(notes);
        let children = children.into_iter().map(|(part, _)| part.into_child(notes)).collect();
        let mut object = Object::linked(root, children);
        object.unknown = unknown;
        Ok(object)
    })?
}

fn gather<'a>(from: Element<'a>, parts: &mut Vec<Element<'a>>, unknown: &mut Vec<UnknownElement>) {
    for child in from.children() {
        match child.name() {
            "SceneObjectPart" => parts.push(child),
            // Objects in inventory wrap each part in `RootPart` or `Part`.
            "OtherParts" | "RootPart" | "Part" => gather(child, parts, unknown),
            _ => unknown.push(child.keep()),
        }
    }
}

//! The `SceneObjectGroup` element: a linkset.

use super::part::Part;
use super::value::Value;
use super::{Dialect, Element, Notes, Writer, XmlError, with_root};
use crate::{Object, Prim, UnknownElement};

/// Viewers link 256; OpenSimulator can be set to allow more.
pub const MAX_LINKED_PRIMS: usize = 16_384;
pub const GROUP: &str = "SceneObjectGroup";

pub fn object(xml: &[u8], notes: &mut Notes<'_>) -> Result<Object, XmlError> {
    with_root(xml, GROUP, |group| linkset(group, notes))?
}

pub fn linkset(group: Element<'_>, notes: &mut Notes<'_>) -> Result<Object, XmlError> {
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
}

/// With what reading it would change: sizes bounded, rotations normalised, broken blocks left out.
pub fn checked(object: Object, notes: &mut Notes<'_>) -> Object {
    let root = Part::of(&object, 0, object.root()).into_root(notes);
    let children = object.prims().iter().enumerate().skip(1);
    let children = children.map(|(index, prim)| Part::of(&object, index, prim).into_child(notes));
    let mut checked = Object::linked(root, children.collect());
    checked.unknown = object.unknown;
    checked
}

fn gather<'a>(from: Element<'a>, parts: &mut Vec<Element<'a>>, unknown: &mut Vec<UnknownElement>) {
    for child in from.children() {
        match child.name() {
            "SceneObjectPart" => parts.push(child),
            // Objects in inventory wrap each part in `RootPart` or `Part`, and a member of a
            // coalesced object is wrapped in a second group.
            GROUP | "OtherParts" | "RootPart" | "Part" => gather(child, parts, unknown),
            _ => unknown.push(child.keep()),
        }
    }
}

/// A linkset in XML2, as an OAR holds it.
pub fn write_object(object: &Object) -> String {
    let mut out = Writer::new(Dialect::Object);
    write_linkset(object, &mut out, |_, out, part| out.field("SceneObjectPart", part));
    out.finish()
}

/// `write_part` is given the name that the inventory's form wraps that part in.
pub fn write_linkset(
    object: &Object,
    out: &mut Writer,
    write_part: impl Fn(&str, &mut Writer, &Part),
) {
    let write = |wrapper, out: &mut Writer, index, prim: &Prim| {
        out.prim = prim.id;
        write_part(wrapper, out, &Part::of(object, index, prim));
    };
    out.element(GROUP, |out| {
        write("RootPart", out, 0, object.root());
        out.element("OtherParts", |out| {
            for (index, prim) in object.prims().iter().enumerate().skip(1) {
                write("Part", out, index, prim);
            }
        });
        out.kept(&object.unknown);
    });
}

//! The asset of an object in inventory: one linkset, or several as a `CoalescedObject`.

use super::object::{GROUP, MAX_LINKED_PRIMS, linkset, write_linkset};
use super::tree::{MAX_ELEMENTS, with_any_root};
use super::value::number;
use super::{Dialect, Element, Notes, Writer, XmlError};
use crate::Object;
use crate::warnings::Warnings;
use glam::{Mat3, Vec3};

const COALESCED: &str = "CoalescedObject";
const OFFSETS: [&str; 3] = ["offsetx", "offsety", "offsetz"];

/// At least one object. A lone one is where it was saved. Each member of a coalesced object is at
/// its offset from the lowest corner of the box around them all.
pub fn read_asset(xml: &[u8]) -> Result<Vec<Object>, XmlError> {
    let notes = &mut Notes { source: "", warnings: &mut Warnings::default() };
    with_any_root(xml, GROUP, |root| match root.name() {
        GROUP => Some(linkset(root, notes).map(|object| vec![object])),
        COALESCED => Some(members(root, notes)),
        _ => None,
    })?
}

fn members(root: Element<'_>, notes: &mut Notes<'_>) -> Result<Vec<Object>, XmlError> {
    let (mut objects, mut prims) = (Vec::new(), 0);
    for group in root.children().filter(|child| child.name() == GROUP) {
        let mut object = linkset(group, notes)?;
        prims += object.prims().len();
        if prims > MAX_LINKED_PRIMS {
            return Err(XmlError::TooManyPrims(MAX_LINKED_PRIMS));
        }
        let offset = OFFSETS.map(|name| number(group.attribute(name)?.trim()));
        object.root_mut().position = offset.map(Option::unwrap_or_default).into();
        objects.push(object);
    }
    if objects.is_empty() { Err(XmlError::NoPrims) } else { Ok(objects) }
}

/// Objects as they stand in a region. Fails for none, or for more than `read_asset` would read.
pub fn write_asset<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Result<Vec<u8>, XmlError> {
    let objects: Vec<_> = objects.into_iter().collect();
    if objects.iter().map(|object| object.prims().len()).sum::<usize>() > MAX_LINKED_PRIMS {
        return Err(XmlError::TooManyPrims(MAX_LINKED_PRIMS));
    }
    let mut out = Writer::new(Dialect::Object);
    let write = |object, out: &mut Writer| {
        write_linkset(object, out, |wrapper, out, part| {
            out.element(wrapper, |out| out.field("SceneObjectPart", part));
        });
    };
    match objects[..] {
        [] => return Err(XmlError::NoPrims),
        [object] => write(object, &mut out),
        _ => {
            let (low, high) = bounds(&objects);
            let [x, y, z] = (high - low).to_array();
            out.markup(format_args!(r#"<{COALESCED} x="{x}" y="{y}" z="{z}">"#));
            for object in objects {
                let [x, y, z] = (object.position() - low).to_array();
                out.markup(format_args!(r#"<{GROUP} offsetx="{x}" offsety="{y}" offsetz="{z}">"#));
                write(object, &mut out);
                out.markup(format_args!("</{GROUP}>"));
            }
            out.markup(format_args!("</{COALESCED}>"));
        }
    }
    let xml = out.finish();
    if xml.matches('<').count() - xml.matches("</").count() > MAX_ELEMENTS {
        return Err(XmlError::TooManyElements);
    }
    Ok(xml.into_bytes())
}

/// The lowest and highest corners of the box around every prim's box.
pub fn bounds(objects: &[&Object]) -> (Vec3, Vec3) {
    let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
    for object in objects {
        for (index, prim) in object.prims().iter().enumerate() {
            let (centre, rotation) = object.world_pose(index);
            let reach = Mat3::from_quat(rotation).abs() * prim.scale / 2.0;
            (low, high) = (low.min(centre - reach), high.max(centre + reach));
        }
    }
    (low, high)
}

//! A prim's extra parameters: a count, then entries of a type, a length and so many bytes.

use crate::protocol::field::take;
use region_format::AssetId;
use std::iter;

pub const FLEXIBLE: u16 = 0x10;
pub const LIGHT: u16 = 0x20;
pub const SCULPT: u16 = 0x30;
pub const PROJECTOR: u16 = 0x40;
const MESH: u16 = 0x60;
pub const EXTENDED_MESH: u16 = 0x70;
pub const RENDER_MATERIAL: u16 = 0x80;
pub const REFLECTION_PROBE: u16 = 0x90;
const SCULPT_TYPE_MESH: u8 = 5;
const HEADER: usize = 6;
/// The size of the viewer's buffer for one entry.
const MAX_DATA: usize = 1024;

/// Each entry's type and all its bytes, up to the first that is damaged.
fn entries(params: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let (&count, mut rest) = params.split_first().unwrap_or((&0, &[]));
    let next = move || {
        let mut header = rest;
        let kind = take::<u16>(&mut header).ok()?;
        let length = take::<u32>(&mut header).ok()? as usize;
        (length <= MAX_DATA).then_some(())?;
        Some((kind, rest.split_off(..HEADER + length)?))
    };
    iter::from_fn(next).take(count.into())
}

/// Writes the sound entries that fit in `room` bytes under a true count. Nothing else delimits them
/// in a compressed update, so damaged ones from an archive would garble the shape that follows.
pub(super) fn put(out: &mut Vec<u8>, params: &[u8], room: usize) {
    let start = out.len();
    out.push(0);
    for (_, entry) in entries(params) {
        if out.len() - start + entry.len() <= room {
            out.extend_from_slice(entry);
            out[start] += 1;
        }
    }
}

/// The data of the entry of one kind.
pub fn extra_param(params: &[u8], kind: u16) -> Option<&[u8]> {
    entries(params).find(|(other, _)| *other == kind).map(|(_, entry)| &entry[HEADER..])
}

/// Those of a prim that is this mesh and no more.
pub fn mesh_params(mesh: AssetId) -> Vec<u8> {
    let data = [&mesh.0.as_bytes()[..], &[SCULPT_TYPE_MESH]].concat();
    with_extra_param(&[], SCULPT, Some(&data)).unwrap_or_default()
}

/// `params` with the entry of one kind set, or removed. `None` if viewers could not read the
/// entry, or if a full update has no room for the result.
pub fn with_extra_param(params: &[u8], kind: u16, data: Option<&[u8]>) -> Option<Vec<u8>> {
    let same = |other| other == kind || matches!((kind, other), (SCULPT, MESH) | (MESH, SCULPT));
    let mut changed = vec![0];
    for (_, entry) in entries(params).filter(|(other, _)| !same(*other)) {
        changed.extend_from_slice(entry);
        changed[0] += 1;
    }
    if let Some(data) = data {
        is_whole(kind, data).then_some(())?;
        changed.extend(kind.to_le_bytes());
        changed.extend((data.len() as u32).to_le_bytes());
        changed.extend_from_slice(data);
        changed[0] = changed[0].checked_add(1)?;
    }
    (changed.len() <= u8::MAX.into()).then_some(changed)
}

fn is_whole(kind: u16, data: &[u8]) -> bool {
    let needed = match kind {
        FLEXIBLE | EXTENDED_MESH => 4,
        LIGHT => 16,
        SCULPT | MESH => 17,
        PROJECTOR => 28,
        // A count, then a face and an asset for each.
        RENDER_MATERIAL => 1 + 17 * data.first().map_or(0, |&count| usize::from(count)),
        REFLECTION_PROBE => 9,
        _ => return false,
    };
    data.len() >= needed
}

/// The sculpt map or mesh that gives a prim its form, and the sculpt type with its flags.
pub fn sculpt_of(params: &[u8]) -> Option<(AssetId, u8)> {
    let (_, entry) = entries(params).find(|(kind, _)| matches!(*kind, SCULPT | MESH))?;
    let data = &mut &entry[HEADER..];
    Some((take(data).ok()?, take(data).ok()?))
}

pub fn is_mesh(params: &[u8]) -> bool {
    sculpt_of(params).is_some_and(|(_, kind)| kind == SCULPT_TYPE_MESH)
}

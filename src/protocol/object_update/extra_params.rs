//! A prim's extra parameters: a count, then entries of a type, a length and so many bytes.

use crate::protocol::field::take;
use region_format::AssetId;
use std::iter;

const SCULPT: u16 = 0x30;
const MESH: u16 = 0x60;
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

/// The sculpt map or mesh that gives a prim its form, and the sculpt type with its flags.
pub fn sculpt_of(params: &[u8]) -> Option<(AssetId, u8)> {
    let (_, entry) = entries(params).find(|(kind, _)| matches!(*kind, SCULPT | MESH))?;
    let data = &mut &entry[HEADER..];
    Some((take(data).ok()?, take(data).ok()?))
}

pub fn is_mesh(params: &[u8]) -> bool {
    sculpt_of(params).is_some_and(|(_, kind)| kind == SCULPT_TYPE_MESH)
}

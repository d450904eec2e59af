//! An avatar's full update.

use super::{Motion, NO_JOINT};
use crate::protocol::field::{Field, Long, Short};
use glam::{Vec3, Vec4};
use region_format::{AgentId, LocalId};

pub const PCODE_AVATAR: u8 = 47;
const MATERIAL_FLESH: u8 = 4;
/// In bytes. Viewers copy a name-value line into a buffer of 2,048 without a check, and three of
/// this length leave the block well inside one datagram.
const MAX_NAME_VALUE: usize = 255;

#[derive(Clone, Copy, Debug, Default)]
pub struct AvatarUpdate<'a> {
    pub id: AgentId,
    pub local_id: LocalId,
    /// The root of what it sits on.
    pub parent: Option<LocalId>,
    /// The typing and editing bits of its `AgentUpdate`.
    pub state: u8,
    pub first_name: &'a str,
    pub last_name: &'a str,
    pub title: &'a str,
    pub scale: Vec3,
    /// The normal and the distance of the surface underfoot; `Vec4::W` in the air.
    pub foot_plane: Vec4,
    pub motion: Motion,
}

impl AvatarUpdate<'_> {
    /// Appends a whole `ObjectData` block of `ObjectUpdate`.
    pub fn write_full_block(&self, out: &mut Vec<u8>) {
        self.local_id.put(out);
        self.state.put(out);
        self.id.put(out);
        out.extend([0; 4]); // CRC: avatars are never cached.
        out.extend([PCODE_AVATAR, MATERIAL_FLESH, 0]);
        self.scale.put(out);
        Short::put_with(out, |out| {
            self.foot_plane.put(out);
            self.motion.write_full(out);
        });
        self.parent.unwrap_or_default().put(out);
        out.extend([0; 4 + 23 + 2 + 1]); // Flags, shape, texture entry and its animation.
        Long::put_with(out, |out| {
            put_name_value(out, "FirstName", self.first_name);
            out.push(b'\n');
            put_name_value(out, "LastName", self.last_name);
            out.push(b'\n');
            put_name_value(out, "Title", self.title);
            out.push(0);
        });
        out.extend([0; 2 + 1 + 4 + 1 + 1 + 1]); // Data, text, colour, media, particles, parameters.
        out.extend([0; 16 + 16 + 4 + 1 + 4]); // Sound, its owner, gain, flags and radius.
        out.extend(NO_JOINT);
    }
}

/// The format has no escapes, so control characters, which could begin a line, become spaces.
pub(super) fn put_name_value(out: &mut Vec<u8>, name: &str, value: &str) {
    out.extend_from_slice(name.as_bytes());
    out.extend_from_slice(b" STRING RW SV ");
    let value = &value[..value.floor_char_boundary(MAX_NAME_VALUE)];
    out.extend(value.bytes().map(|byte| if byte.is_ascii_control() { b' ' } else { byte }));
}

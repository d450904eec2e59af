//! A prim's compressed, full and terse updates.

use super::avatar::put_name_value;
use super::{Motion, NO_JOINT, Terse, extra_params, has};
use crate::protocol::field::{Field, Long, Short, put_terminated};
use glam::Vec3;
use region_format::{AgentId, HoverText, ItemId, LocalId, Prim, PrimFlags, PrimShape, PrimSound};
use uuid::Uuid;

// The sizes of the viewer's buffers, in bytes.
pub const MAX_COMPRESSED: usize = 2048;
const MAX_TEXTURE_ENTRY: usize = 4095;
/// Of text, a media address or the extra parameters, as the full form counts them in one byte.
const MAX_SHORT: usize = u8::MAX as usize;

const TEXTURE_ANIMATION_SIZE: usize = 16;
const OLD_PARTICLES_SIZE: usize = 86;
const MAX_PARTICLES_SIZE: usize = 98;

const COMPRESSED_LOCAL_ID_AT: usize = 16;
const COMPRESSED_CRC_AT: usize = 22;
const FULL_MOTION_AT: usize = 41;
const FULL_FLAGS_AT: usize = 105;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a compressed update of {0} bytes is more than a viewer reads")]
pub struct TooLarge(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub point: u8,
    /// The inventory item that is worn. Only the root prim names it.
    pub item: Option<ItemId>,
}

/// A prim with what only the scene knows of it.
#[derive(Clone, Copy, Debug)]
pub struct PrimUpdate<'a> {
    pub prim: &'a Prim,
    /// A child's root, or the wearer of an attachment's root.
    pub parent: Option<LocalId>,
    /// For every prim of a worn object.
    pub attachment: Option<Attachment>,
}

impl<'a> PrimUpdate<'a> {
    /// A prim that is not worn.
    pub fn new(prim: &'a Prim, parent: Option<LocalId>) -> Self {
        Self { prim, parent, attachment: None }
    }

    /// Appends the `data` of a compressed block, the same for all viewers, and returns its CRC.
    /// On failure nothing is appended, and the prim needs a full block.
    ///
    /// This form can neither set a velocity nor clear a spin: that takes a terse update. A viewer
    /// ignores it if the CRC is the one it last cached, whatever other updates came since.
    pub fn write_compressed(&self, out: &mut Vec<u8>) -> Result<u32, TooLarge> {
        let start = out.len();
        self.put_compressed(out);
        let length = out.len() - start;
        if length > MAX_COMPRESSED {
            out.truncate(start);
            return Err(TooLarge(length));
        }
        // Each viewer's flags travel beside the data, and would be ignored with it. So what they
        // are worked out from counts as content too.
        let Prim { flags, permissions: masks, owner, group, inventory, .. } = self.prim;
        flags.bits().put(out);
        for mask in [masks.base, masks.owner, masks.group, masks.everyone] {
            mask.bits().put(out);
        }
        owner.put(out);
        group.put(out);
        inventory.is_empty().put(out);
        let crc = crc32fast::hash(&out[start..]);
        out.truncate(start + length);
        out[start + COMPRESSED_CRC_AT..][..4].copy_from_slice(&crc.to_le_bytes());
        Ok(crc)
    }

    fn put_compressed(&self, out: &mut Vec<u8>) {
        let prim = self.prim;
        let parts = self.compressed_parts();
        prim.id.put(out);
        prim.local_id.put(out);
        out.extend([self.pcode(), self.state(), 0, 0, 0, 0, prim.material, prim.click_action]);
        prim.scale.put(out);
        prim.position.put(out);
        prim.rotation.put(out);
        parts.put(out);
        self.owner_to_mute().put(out);
        if parts & has::SPIN != 0 {
            prim.angular_velocity.put(out);
        }
        if let Some(parent) = self.parent {
            parent.put(out);
        }
        if parts & has::TREE != 0 {
            out.push(prim.shape.state);
        }
        if let Some(text) = self.text() {
            put_terminated(out, &text.text, MAX_SHORT);
            out.extend(wire_color(text));
        }
        if parts & has::MEDIA_URL != 0 {
            put_terminated(out, &prim.media_url, MAX_SHORT);
        }
        if parts & has::OLD_PARTICLES != 0 {
            out.extend_from_slice(&prim.particles);
        }
        extra_params::put(out, &prim.extra_params, usize::MAX);
        if let Some(sound) = self.sound() {
            sound.asset.put(out);
            put_playback(out, sound);
        }
        self.put_name_values(out);
        let shape = self.shape();
        out.push(shape.path_curve);
        put_path(out, &shape);
        out.push(shape.profile_curve);
        put_profile(out, &shape);
        put_sized(out, self.texture_entry());
        if parts & has::TEXTURE_ANIMATION != 0 {
            put_sized(out, &prim.texture_animation);
        }
        if parts & has::NEW_PARTICLES != 0 {
            out.extend_from_slice(&prim.particles);
        }
    }

    fn compressed_parts(&self) -> u32 {
        let part = |bit, present| if present { bit } else { 0 };
        part(has::SPIN, self.prim.angular_velocity != Vec3::ZERO)
            | part(has::PARENT, self.parent.is_some())
            | part(has::TREE, self.prim.shape.is_foliage())
            | part(has::TEXT, self.text().is_some())
            | part(has::MEDIA_URL, !self.prim.media_url.is_empty())
            | part(has::OLD_PARTICLES, self.particles().len() == OLD_PARTICLES_SIZE)
            | part(has::SOUND, self.sound().is_some())
            | part(has::NAME_VALUES, self.item().is_some())
            | part(has::TEXTURE_ANIMATION, !self.texture_animation().is_empty())
            | part(has::NEW_PARTICLES, self.particles().len() > OLD_PARTICLES_SIZE)
    }

    /// Appends a whole `ObjectData` block of `ObjectUpdate`, with one viewer's flags.
    pub fn write_full_block(&self, flags: PrimFlags, out: &mut Vec<u8>) {
        let prim = self.prim;
        prim.local_id.put(out);
        self.state().put(out);
        prim.id.put(out);
        out.extend([0; 4]); // CRC: this form bypasses the viewer's cache.
        out.extend([self.pcode(), prim.material, prim.click_action]);
        prim.scale.put(out);
        Short::put_with(out, |out| Motion::of(prim).write_full(out));
        self.parent.unwrap_or_default().put(out);
        flags.bits().put(out);
        let shape = self.shape();
        out.extend([shape.path_curve, shape.profile_curve]);
        put_path(out, &shape);
        put_profile(out, &shape);
        Long::put_bytes(out, self.texture_entry());
        Short::put_bytes(out, self.texture_animation());
        Long::put_with(out, |out| self.put_name_values(out));
        Long::put_with(out, |out| out.extend(shape.is_foliage().then_some(shape.state)));
        Short::put_text(out, self.text().map_or("", |text| &text.text));
        out.extend(self.text().map_or([0; 4], wire_color));
        Short::put_text(out, &prim.media_url);
        Short::put_bytes(out, self.particles());
        Short::put_with(out, |out| extra_params::put(out, &prim.extra_params, MAX_SHORT));
        let silence = PrimSound::default();
        let sound = self.sound().unwrap_or(&silence);
        sound.asset.put(out);
        self.owner_to_mute().put(out);
        put_playback(out, sound);
        out.extend(NO_JOINT);
    }

    pub fn terse(&self) -> Terse {
        Terse {
            local_id: self.prim.local_id,
            state: self.state(),
            foot_plane: None,
            motion: Motion::of(self.prim),
        }
    }

    /// Only the codes that viewers draw, whatever an archive held.
    fn pcode(&self) -> u8 {
        match self.prim.shape.pcode {
            PrimShape::PCODE_GRASS => PrimShape::PCODE_GRASS,
            PrimShape::PCODE_TREE | PrimShape::PCODE_NEW_TREE => PrimShape::PCODE_TREE,
            _ => PrimShape::PCODE_PRIM,
        }
    }

    /// A viewer takes any prim with a state for an attachment, so a stored point is not sent.
    fn state(&self) -> u8 {
        match self.attachment {
            _ if self.prim.shape.is_foliage() => self.prim.shape.state,
            Some(attachment) => attachment.point.rotate_left(4),
            None => 0,
        }
    }

    /// OpenSimulator gives a mesh a shape with the same number of faces. Its older versions stored
    /// token cuts that confuse viewers, which it corrects only as it sends, so archives have them.
    fn shape(&self) -> PrimShape {
        let mut shape = self.prim.shape;
        if extra_params::is_mesh(&self.prim.extra_params) {
            shape.profile_curve &= 0x0F;
            if shape.profile_begin == 1 {
                shape.profile_begin = 9375;
            }
            if shape.profile_hollow == 1 {
                shape.profile_hollow = 27500;
            }
            if shape.profile_curve == PrimShape::PROFILE_CIRCLE {
                shape.path_scale_y = shape.path_scale_y.max(150);
            }
        }
        shape
    }

    /// Viewers want the owner here only to silence the sounds and particles of people they mute.
    fn owner_to_mute(&self) -> AgentId {
        let emits = self.sound().is_some() || !self.particles().is_empty();
        if emits { self.prim.owner } else { AgentId::NIL }
    }

    fn text(&self) -> Option<&'a HoverText> {
        self.prim.hover_text.as_deref().filter(|text| !text.text.is_empty())
    }

    /// Flags without a sound can still stop the one that is playing.
    fn sound(&self) -> Option<&'a PrimSound> {
        self.prim.sound.as_deref().filter(|sound| !sound.asset.is_nil() || sound.flags != 0)
    }

    fn item(&self) -> Option<ItemId> {
        self.attachment?.item
    }

    fn texture_entry(&self) -> &'a [u8] {
        let entry = &self.prim.texture_entry;
        &entry[..entry.len().min(MAX_TEXTURE_ENTRY)]
    }

    // A viewer reads these two by their known sizes, so any other size counts as none.

    fn particles(&self) -> &'a [u8] {
        let bytes = &self.prim.particles;
        if (OLD_PARTICLES_SIZE..=MAX_PARTICLES_SIZE).contains(&bytes.len()) { bytes } else { &[] }
    }

    fn texture_animation(&self) -> &'a [u8] {
        let bytes = &self.prim.texture_animation;
        if bytes.len() == TEXTURE_ANIMATION_SIZE { bytes } else { &[] }
    }

    fn put_name_values(&self, out: &mut Vec<u8>) {
        if let Some(item) = self.item() {
            let mut buffer = Uuid::encode_buffer();
            put_name_value(out, "AttachItemID", item.0.hyphenated().encode_lower(&mut buffer));
            out.push(0);
        }
    }
}

/// Appends a whole `ObjectData` block of `ObjectUpdateCompressed`: one viewer's flags and the data.
///
/// The flags are mixed into the CRC. With a CRC that it knows, Firestorm notes the flags in its
/// cache and leaves those of the object that it is showing as they were.
pub fn write_compressed_block(flags: PrimFlags, data: &[u8], out: &mut Vec<u8>) {
    flags.bits().put(out);
    Long::put_bytes(out, data);
    let crc_at = out.len() - data.len() + COMPRESSED_CRC_AT;
    out[crc_at..].iter_mut().zip(flags.bits().to_le_bytes()).for_each(|(crc, flag)| *crc ^= flag);
}

/// Appends the block of `ObjectUpdateCached` that asks whether a viewer has that compressed block.
pub fn write_cached_block(flags: PrimFlags, data: &[u8], out: &mut Vec<u8>) {
    let flags = flags.bits().to_le_bytes();
    out.extend(&data[COMPRESSED_LOCAL_ID_AT..][..4]);
    out.extend(data[COMPRESSED_CRC_AT..].iter().zip(flags).map(|(crc, flag)| crc ^ flag));
    out.extend(flags);
}

/// Readies a copy of a prim's full block for another viewer.
pub fn set_full_block_flags(block: &mut [u8], flags: PrimFlags) {
    block[FULL_FLAGS_AT..][..4].copy_from_slice(&flags.bits().to_le_bytes());
}

/// Brings a copy of a prim's full block up to date with where the prim has moved.
pub fn set_full_block_motion(block: &mut Vec<u8>, motion: &Motion) {
    let end = block.len();
    motion.write_full(block);
    block.copy_within(end.., FULL_MOTION_AT);
    block.truncate(end);
}

fn wire_color(text: &HoverText) -> [u8; 4] {
    let [red, green, blue, opacity] = text.color;
    [red, green, blue, u8::MAX - opacity]
}

fn put_playback(out: &mut Vec<u8>, sound: &PrimSound) {
    sound.gain.put(out);
    sound.flags.put(out);
    sound.radius.put(out);
}

fn put_path(out: &mut Vec<u8>, shape: &PrimShape) {
    out.extend(shape.path_begin.to_le_bytes());
    out.extend(shape.path_end.to_le_bytes());
    out.extend([
        shape.path_scale_x,
        shape.path_scale_y,
        shape.path_shear_x,
        shape.path_shear_y,
        shape.path_twist as u8,
        shape.path_twist_begin as u8,
        shape.path_radius_offset as u8,
        shape.path_taper_x as u8,
        shape.path_taper_y as u8,
        shape.path_revolutions,
        shape.path_skew as u8,
    ]);
}

fn put_profile(out: &mut Vec<u8>, shape: &PrimShape) {
    out.extend(shape.profile_begin.to_le_bytes());
    out.extend(shape.profile_end.to_le_bytes());
    out.extend(shape.profile_hollow.to_le_bytes());
}

fn put_sized(out: &mut Vec<u8>, bytes: &[u8]) {
    (bytes.len() as u32).put(out);
    out.extend_from_slice(bytes);
}

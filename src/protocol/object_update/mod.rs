//! Prims and avatars in the three forms in which a viewer is told of them.
//!
//! | Form | Message | For |
//! |---|---|---|
//! | compressed | `ObjectUpdateCompressed` | a prim; viewers cache it by its CRC |
//! | full | `ObjectUpdate` | an avatar, or a prim that moves, has changed or is too large |
//! | terse | `ImprovedTerseObjectUpdate` | the motion of something that the viewer already has |
//!
//! This is the hot path: writers append to the caller's buffer and allocate nothing themselves.

mod avatar;
mod edit;
mod extra_params;
mod motion;
mod prim;
mod summary;
#[cfg(test)]
mod tests;

pub use avatar::{AvatarUpdate, PCODE_AVATAR};
pub use edit::Transform;
pub use extra_params::{
    EXTENDED_MESH, FLEXIBLE, LIGHT, PROJECTOR, REFLECTION_PROBE, RENDER_MATERIAL, SCULPT,
    extra_param, is_mesh, mesh_params, sculpt_of, with_extra_param,
};
pub use motion::{Motion, Terse};
pub use prim::{Attachment, MAX_COMPRESSED, PrimUpdate, TooLarge, write_cached_block};
pub use prim::{set_full_block_flags, set_full_block_motion, write_compressed_block};
pub use summary::Summary;

/// The bits that say which optional parts a compressed update has.
mod has {
    pub const TREE: u32 = 0x02;
    pub const TEXT: u32 = 0x04;
    pub const OLD_PARTICLES: u32 = 0x08;
    pub const SOUND: u32 = 0x10;
    pub const PARENT: u32 = 0x20;
    pub const TEXTURE_ANIMATION: u32 = 0x40;
    pub const SPIN: u32 = 0x80;
    pub const NAME_VALUES: u32 = 0x100;
    pub const MEDIA_URL: u32 = 0x200;
    pub const NEW_PARTICLES: u32 = 0x400;
}

/// The joint fields that end a full block, which no viewer reads.
const NO_JOINT: [u8; 25] = [0; 25];
